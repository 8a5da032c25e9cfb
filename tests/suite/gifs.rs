//! Exported GIFs, as ffmpeg decodes them and beside those that it makes.

use crate::ffmpeg::{decoded, ffmpeg};
use crate::support::{Project, painting};

const PIXELS: usize = 96 * 64;

/// Returns the frames of the GIF, and the same frames without loss.
fn export(project: &Project, options: &str) -> [Vec<[u8; 4]>; 2] {
    for output in ["frames", "a.gif"] {
        project
            .run(&format!("render a.glsl --size 96x64 --fps 10 --frames 12 {options} -o {output}"))
            .succeeds();
    }
    [decoded(project, "a.gif"), decoded(project, "frames/%05d.png")]
}

#[test]
fn a_gif_is_steady_true_and_about_as_small_as_that_of_ffmpeg() {
    for colour in [
        "p.y < 24. && abs(p.x - 70. * iTime) < 9. ? sin(p.xyx + iTime * vec3(5, 7, 9)) : vec3(p / 96., 0.3)",
        "p.y < 32. ? 0.5 + 0.5 * sin(p.xyx / 20. + iTime + vec3(0, 2, 4)) : vec3(0.1, 0.2, 0.3)",
        "vec3(p.y < 32. ? fract(p.x / 96. + iTime) : p.x / 96.)",
    ] {
        let project = Project::new().with("a.glsl", painting(colour));
        let [got, right] = export(&project, "");
        assert_eq!(got.len(), 12 * PIXELS);
        assert!(got.chunks(PIXELS).all(|frame| frame[..PIXELS / 2] == got[..PIXELS / 2]), "{colour}");
        let differences = got.as_flattened().iter().zip(right.as_flattened());
        let error: f64 = differences.map(|(got, right)| f64::from(got.abs_diff(*right))).sum();
        let mean_error = error / (3 * got.len()) as f64;
        assert!(mean_error < 5.0, "{colour}: {mean_error}");
        ffmpeg(&project, "-r 10 -i frames/%05d.png -vf split[a][b];[a]palettegen[p];[b][p]paletteuse b.gif");
        let ratio = project.read("a.gif").len() as f64 / project.read("b.gif").len() as f64;
        assert!(ratio <= 1.5, "{colour}: {ratio}");
    }
}

#[test]
fn what_moves_over_transparency_leaves_no_trail() {
    let shader =
        "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0.6, 0, distance(p, vec2(80. * iTime)) < 9.); }";
    let project = Project::new().with("a.glsl", shader);
    let [got, right] = export(&project, "--alpha");
    assert_eq!(got.len(), right.len());
    assert!(got.iter().zip(&right).all(|(got, right)| got == right || got[3] == 0 && right[3] == 0));
}

#[test]
fn a_gif_has_the_same_bytes_every_time() {
    let project = Project::new().with("a.glsl", painting("fract(sin(p.xyx * p.yxx + iTime) * 999.)"));
    for name in ["a.gif", "b.gif"] {
        project.run(&format!("render a.glsl --size 96x64 --fps 10 --frames 14 -o {name}")).succeeds();
    }
    assert!(project.read("a.gif") == project.read("b.gif"));
}
