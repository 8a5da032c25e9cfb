//! Anti-aliasing and motion blur.

use crate::support::{Project, painting};

/// The reds of a picture of one row.
fn reds(project: &Project, arguments: &str) -> Vec<u8> {
    project.run(&format!("render scene.glsl -o a.png {arguments}")).succeeds();
    project.png("a.png").pixels().map(|pixel| pixel[0]).collect()
}

fn two_passes(toml: &str, first: &str, second: &str) -> Project {
    Project::single(
        toml,
        &format!("#ifdef GRIM_PASS_0\n{}\n#else\n{}\n#endif", painting(first), painting(second)),
    )
}

#[test]
fn an_edge_gets_the_share_of_the_pixel_that_it_covers() {
    for brightness in ["1.", "50."] {
        let project =
            Project::single("[[pass]]", &painting(&format!("vec3({brightness} * step(p.x, 1.25))")));
        assert_eq!(reds(&project, "--size 3x1"), [255, 0, 0]);
        assert_eq!(reds(&project, "--size 3x1 --samples 16"), [255, 64, 0]);
        assert_eq!(reds(&project, "--size 3x1 --samples 16 --format png16"), [255, 64, 0]);
    }
}

#[test]
fn samples_leave_a_gradient_and_the_sizes_as_they_are() {
    let project =
        Project::single("[[pass]]", &painting("vec3(10. * p.x + iResolution.x + iResolution.y) / 255."));
    assert_eq!(reds(&project, "--size 4x1 --samples 200"), [10, 20, 30, 40]);
}

#[test]
fn the_edges_of_triangles_are_smoothed_too() {
    let vertex = "void main() { gl_Position = vec4(gl_VertexID == 0 ? -9. : 0.125, gl_VertexID == 1 ? -9. : 9., 0, 1); }";
    let fragment = "out vec4 c; void main() { c = vec4(1); }";
    let project =
        Project::single("[[pass]]", &format!("#ifdef GRIM_VERTEX\n{vertex}\n#else\n{fragment}\n#endif"));
    assert_eq!(reds(&project, "--size 4x1 --samples 8"), [255, 255, 64, 0]);
}

#[test]
fn the_shutter_opens_at_the_frames_time_for_buffers_and_keys_too() {
    let toml = "[k]\nuniform = 0.0\nkeys = [{ time = 0, value = 0 }, { time = 9, value = 9 }]\n\
        [b]\n[[pass]]\nbuffer = 'b'\n[[pass]]\ns = 'b'";
    let shown = "vec3(p.x < 1. ? iTime : p.x < 2. ? k : texelFetch(s, ivec2(0), 0).r) * 100. / 255.";
    let project = two_passes(toml, "vec3(iTime)", shown);
    for (shutter, level) in [(0, 100), (180, 125), (360, 150)] {
        let arguments =
            format!("--size 3x1 --fps 1 --frames 2 --samples 10 --shutter {shutter} --format png16");
        assert_eq!(reds(&project, &arguments), [level; 3], "{shutter}");
    }
}

#[test]
fn feedback_advances_once_in_a_frame() {
    let toml = "[b]\n[[pass]]\nbuffer = 'b'\ns = 'b'\n[[pass]]\ns = 'b'";
    let project =
        two_passes(toml, "texelFetch(s, ivec2(0), 0).rgb + 1.", "texelFetch(s, ivec2(0), 0).rgb / 255.");
    assert_eq!(reds(&project, "--size 1x1 --frames 5 --samples 7 --shutter 180"), [5]);

    let adding = "[[pass]]\nclear = false\nblend = { src = 'one', dst = 'one' }";
    let project = Project::single(adding, &painting("vec3(10. / 255.)"));
    assert_eq!(reds(&project, "--size 1x1 --frames 5 --samples 7"), [50]);
}

#[test]
fn a_transparent_sample_does_not_darken_an_edge() {
    let project =
        Project::single("[[pass]]", "void mainImage(out vec4 c, vec2 p) { c = vec4(step(p.x, 0.25)); }");
    project.run("render scene.glsl --size 1x1 --samples 8 --alpha -o a.png").succeeds();
    assert_eq!(project.png("a.png")[(0, 0)].0, [255, 255, 255, 64]);
}

#[test]
fn shards_of_blurred_frames_equal_one_run_and_other_options_are_not_mixed_in() {
    let toml = "[b]\n[[pass]]\nbuffer = 'b'\ns = 'b'\n[[pass]]\ns = 'b'";
    let project = two_passes(
        toml,
        "texture(s, p / 9.).gbr + iTime",
        "fract(texture(s, p / 9.).rgb + p.x * p.y * iTime)",
    );
    let command = "render scene.glsl --size 9x9 --frames 6 --shutter 90 --samples";
    project.run(&format!("{command} 5 -o whole")).succeeds();
    for shard in [2, 3, 1] {
        project.run(&format!("{command} 5 -o parts --skip-existing --shard {shard}/3")).succeeds();
    }
    assert!(project.contents("whole") == project.contents("parts"));
    project.run(&format!("{command} 6 -o parts --skip-existing")).fails_with(1, "with other options");
}
