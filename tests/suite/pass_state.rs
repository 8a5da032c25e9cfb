//! Blending, depth and topologies, against values worked out by hand.

use crate::support::Project;

#[test]
fn each_blend_factor_weighs_as_opengl_does() {
    // The shader writes (0.2, 0.4, 0.6, 0.8) over (0.8, 0.6, 0.2, 0.4).
    let weights: [(&str, [f32; 3]); 10] = [
        ("zero", [0.0; 3]),
        ("one", [1.0; 3]),
        ("src-color", [0.2, 0.4, 0.6]),
        ("one-minus-src-color", [0.8, 0.6, 0.4]),
        ("dst-color", [0.8, 0.6, 0.2]),
        ("one-minus-dst-color", [0.2, 0.4, 0.8]),
        ("src-alpha", [0.8; 3]),
        ("one-minus-src-alpha", [0.2; 3]),
        ("dst-alpha", [0.4; 3]),
        ("one-minus-dst-alpha", [0.6; 3]),
    ];
    for (factor, weight) in weights {
        for (source, target, colour) in [(factor, "zero", [0.2, 0.4, 0.6]), ("zero", factor, [0.8, 0.6, 0.2])]
        {
            let toml = format!(
                "[[pass]]\nclear = [0.8, 0.6, 0.2, 0.4]\nblend = {{ src = '{source}', dest = '{target}' }}"
            );
            let drawn = Project::single(
                &toml,
                "void mainImage(out vec4 c, vec2 p) { c = vec4(0.2, 0.4, 0.6, 0.8); }",
            )
            .draw([1, 1])[0];
            let is_near = |n: usize| (f32::from(drawn[n]) - 255.0 * weight[n] * colour[n]).abs() <= 1.0;
            assert!((0..3).all(is_near), "{source}, {target}: {drawn:?}");
        }
    }
}

/// Three columns at depths 0.25, 0.5 and 0.75. Pass n is drawn in channel n.
const LAYERS: &str = "
    #ifdef GRIM_VERTEX
    void main() {
        int column = gl_VertexID / 6;
        vec2 corner = vec2(ivec2(0x16, 0x34) >> gl_VertexID % 6 & 1);
        gl_Position = vec4((column + corner.x) / 1.5 - 1, corner.y * 2 - 1, (column - 1) * 0.5, 1);
    }
    #elif defined GRIM_PASS_0
    void main() { gl_FragColor = vec4(1, 0, 0, 1); }
    #else
    void main() { gl_FragColor = vec4(0, 1, 0, 1); }
    #endif";

#[test]
fn each_depth_function_compares_with_the_cleared_depth() {
    let expected = [
        ("never", [0, 0, 0]),
        ("less", [255, 0, 0]),
        ("equal", [0, 255, 0]),
        ("less-equal", [255, 255, 0]),
        ("greater", [0, 0, 255]),
        ("not-equal", [255, 0, 255]),
        ("greater-equal", [0, 255, 255]),
        ("always", [255, 255, 255]),
    ];
    for (function, passes) in expected {
        let toml =
            format!("[[pass]]\ndraw = {{ count = 6 }}\nclear = [0, 0, 0, 1, 0.5]\ndepth = '{function}'");
        let reds: Vec<u8> =
            Project::single(&toml, LAYERS).draw([3, 1]).iter().map(|pixel| pixel[0]).collect();
        assert_eq!(reds, passes, "{function}");
    }
}

#[test]
fn depth_is_written_only_when_asked() {
    for (writes, second_pass_shows) in [(true, false), (false, true)] {
        let pass = "[[pass]]\ndraw = { count = 6 }\ndepth = ";
        let toml = format!("{pass}{{ func = 'less', write = {writes} }}\n{pass}'less'");
        assert_eq!(Project::single(&toml, LAYERS).draw([3, 1])[1] == [0, 255, 0], second_pass_shows);
    }
}

/// Draws the four corners of a square, anticlockwise from the lower left, then the first two again. Gives the
/// symbol at the middle of the bottom, right, top and left sides, inside near each, and at the top right corner.
fn probe(mode: &str, vertices: u32, shade: &str) -> String {
    let glsl = format!(
        "#ifdef GRIM_VERTEX
        flat out int vertex;
        void main() {{
            const vec2 corners[] = vec2[](vec2(2, 2), vec2(14, 2), vec2(14, 14), vec2(2, 14));
            vertex = gl_VertexID;
            gl_Position = vec4((corners[gl_VertexID % 4] + 0.5) / 8.5 - 1, 0, 1);
        }}
        #else
        flat in int vertex;
        void main() {{ gl_FragColor = vec4({shade}) / 255; }}
        #endif"
    );
    let drawn =
        Project::single(&format!("[[pass]]\ndraw = {{ mode = '{mode}', vertices = {vertices} }}"), &glsl)
            .draw([17, 17]);
    let probes: &[(usize, usize)] = match mode {
        "points" => &[(2, 2), (14, 2), (14, 14), (2, 14), (8, 2)],
        _ if mode.starts_with("line") => &[(8, 2), (14, 8), (8, 14), (2, 8), (8, 8)],
        _ => &[(8, 4), (12, 8), (8, 12), (4, 8), (0, 8)],
    };
    probes.iter().map(|(x, y)| char::from(drawn[(16 - y) * 17 + x][0].max(b'.'))).collect()
}

#[test]
fn each_topology_covers_its_shape_and_takes_flat_values_from_the_last_vertex() {
    // For lines and triangles the places are bottom, right, top, left, and one that stays empty.
    let expected = [
        ("points", 3, "012..", "012.."),
        ("lines", 4, "1.3..", "0.1.."),
        ("line-strip", 4, "123..", "012.."),
        ("line-loop", 4, "1230.", "0123."),
        ("triangles", 5, "22...", "00..."),
        ("triangle-strip", 4, "233..", "011.."),
        ("triangle-fan", 4, "2233.", "0011."),
    ];
    for (mode, vertices, last_vertices, primitives) in expected {
        assert_eq!(probe(mode, vertices, "48 + vertex"), last_vertices, "{mode}");
        assert_eq!(probe(mode, vertices, "48 + gl_PrimitiveID"), primitives, "{mode}");
        assert_eq!(
            probe(mode, vertices, "88"),
            last_vertices.replace(|c: char| c.is_ascii_digit(), "X"),
            "{mode}"
        );
    }
}

#[test]
fn reordering_for_flat_values_keeps_the_winding() {
    // The second triangle of this strip folds back over the first.
    for shade in ["gl_FrontFacing ? 70 : 66", "(gl_FrontFacing ? 70 : 66) + min(vertex, 0)"] {
        assert_eq!(probe("triangle-strip", 4, shade), "FBB..");
        assert_eq!(probe("triangle-fan", 4, shade), "FFFF.");
        assert_eq!(probe("points", 1, shade), "F....");
    }
}

#[test]
fn count_means_primitives() {
    let vertices = [
        ("points", 5),
        ("lines", 10),
        ("line-strip", 10),
        ("line-loop", 10),
        ("triangles", 15),
        ("triangle-fan", 15),
        ("triangle-strip", 7),
    ];
    for (mode, count) in vertices {
        let glsl = "#ifdef GRIM_VERTEX
            void main() { gl_Position = vec4(3 * cos(2.1 * gl_VertexID + vec2(0, 1.57)) * min(gl_VertexID, 1), 0, 1); }
            #else
            void main() { gl_FragColor = vec4(iVertexCount) / 255; }
            #endif";
        let drawn =
            Project::single(&format!("[[pass]]\ndraw = {{ mode = '{mode}', count = 5 }}"), glsl).draw([9, 9]);
        assert_eq!(drawn.iter().max(), Some(&[count; 3]), "{mode}");
    }
}

#[test]
fn legacy_spellings_mean_the_same_as_the_usual_ones() {
    let usual = "[a]\nbuffer = true\nwidth = 2\n\
                 [fade]\nuniform = 0.0\nkeys = [{ time = -1, value = 0 }, { time = 3, value = 1, ease = 'out' }]\n\
                 [[pass]]\nunread = 'a'\nclear = { color = [0.8, 0.6, 0.2, 0.4] }\n\
                 blend = { src-rgb = 'one', dst-rgb = 'src-alpha', src-a = 'one', dst-a = 'zero' }";
    let shader = "void mainImage(out vec4 c, vec2 p) { c = vec4(fade / 2., 0, 0, 0.5); }";
    let expected = Project::single(usual, shader).draw([1, 1]);
    for (new, old) in [
        ("buffer = true\n", ""),
        ("buffer = true", "storage = 4"),
        ("'out'", "'ease_out'"),
        ("unread", "compute"),
        ("color", "colour"),
        ("dst-", "dest-"),
        ("src-", "SRC_"),
    ] {
        assert_eq!(Project::single(&usual.replace(new, old), shader).draw([1, 1]), expected, "{old}");
    }
}
