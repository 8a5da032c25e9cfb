//! The device's own points give the picture that quads do, and quads take over where they would not.

use crate::spy::{noted, spied};
use crate::support::{Project, Run};

const COLOUR: &str = "in vec3 tint; out vec4 colour; void main() { colour = vec4(tint, 1); }";

/// Some lie past each edge, some on the borders of pixels, and they differ in w and in depth.
fn scatter(size: &str, fragment: &str) -> Project {
    let toml = "[gain]\nuniform = 1.0\n[[pass]]\ndraw = { mode = 'points', count = 300 }
        blend = { src = 'one', dst = 'one' }\nvertex = 'a.vert'\nfragment = 'a.frag'";
    let vertex = format!(
        "out vec3 tint; void main() {{
            vec4 r = fract(float(gl_VertexID) * vec4(0.7548, 0.5698, 0.6180, 0.4142));
            vec2 place = 2.6 * r.xy - 1.3;
            if (gl_VertexID < 40) place = round(place * 16.) / 16.;
            gl_Position = vec4(place, 2.2 * r.w - 1.1, 1) * exp2(float(gl_VertexID % 3));
            gl_PointSize = {size};
            tint = (1. + floor(r.xyz * 4.)) / 255.;
        }}"
    );
    Project::new().with("grim.toml", toml).with("a.vert", vertex).with("a.frag", fragment)
}

fn picture(project: &Project, quirks: &str, arguments: &str) -> Vec<u8> {
    let mut command = spied(project, &format!("render . --size 96x64 -o a.png {arguments}"));
    command.env("GRIMOIRE_QUIRKS", quirks);
    project.write("calls", "");
    Run::of(command).succeeds();
    project.png("a.png").into_raw()
}

/// Returns whether the device's points were drawn, and how far the picture is from that of quads.
fn compare(project: &Project, quirks: &str, arguments: &str) -> (bool, u8) {
    let quads = picture(project, &format!("{quirks} quad-points"), arguments);
    assert!(quads.chunks(4).filter(|pixel| pixel[0] > 0).count() > 50);
    let own = picture(project, quirks, arguments);
    let has_quads = noted(project, "calls").iter().any(|call| call == "vkCmdDrawIndexed");
    (!has_quads, own.iter().zip(quads).map(|(own, quad)| own.abs_diff(quad)).max().unwrap())
}

#[test]
fn own_points_cover_the_pixels_of_quads() {
    for size in ["0.", "1.", "2.", "1. + 4. * r.z", "62. * r.z"] {
        assert_eq!(compare(&scatter(size, COLOUR), "", ""), (true, 0), "{size}");
    }
    let project = scatter("30. * r.z", COLOUR);
    for (quirks, arguments) in [("", "--tile 32"), ("", "--samples 3"), ("metal-code mark-passes", "")] {
        assert_eq!(compare(&project, quirks, arguments), (true, 0), "{quirks} {arguments}");
    }
}

#[test]
fn batches_of_points_keep_their_order_and_their_depth() {
    let project = scatter("2.", COLOUR);
    let toml = "[[pass]]\ndraw = { mode = 'points', count = 20000 }\nvertex = 'a.vert'\nfragment = 'a.frag'";
    for depth in ["", "depth = 'less'"] {
        project.write("grim.toml", format!("{toml}\n{depth}"));
        assert!(picture(&project, "batch-points", "") == picture(&project, "-batch-points", ""), "{depth}");
    }
}

#[test]
fn own_points_have_the_coordinates_and_numbers_of_quads() {
    let fragment = "out vec4 colour; void main() { colour = vec4(gl_PointCoord, gl_PrimitiveID % 7, 1) / vec4(2, 2, 255, 1); }";
    let (is_own, difference) = compare(&scatter("3. + 4. * r.z", fragment), "", "");
    assert!(is_own && difference <= 2, "{difference}");
}

#[test]
fn quads_take_over_for_what_may_be_too_large() {
    assert_eq!(compare(&scatter("1. / r.z", COLOUR), "", ""), (false, 0));
    let project = scatter("20. * gain * r.z", COLOUR);
    assert_eq!(compare(&project, "", "--set gain=3"), (true, 0));
    assert_eq!(compare(&project, "", "--set gain=4"), (false, 0));
    assert_eq!(compare(&project, "", "--msaa 4"), (false, 0));
}

#[test]
fn direct3d_has_own_points_of_one_pixel() {
    assert_eq!(compare(&scatter("r.z", COLOUR), "direct3d-code", ""), (true, 0));
    assert_eq!(compare(&scatter("2. * r.z", COLOUR), "direct3d-code", ""), (false, 0));
}
