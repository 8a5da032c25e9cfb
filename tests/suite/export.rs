//! `grimoire render`: which files it writes, and what is in them.

use crate::support::{Project, entries, judging, painting};

fn names(project: &Project, folder: &str) -> Vec<String> {
    entries(project.path(folder)).iter().map(|path| path.file_name().unwrap().display().to_string()).collect()
}

#[test]
fn a_picture_of_odd_size_is_upright_opaque_and_unconverted() {
    let project = Project::new()
        .with("a.frag", "void main() { gl_FragColor = vec4(floor(gl_FragCoord.xy) / 255, 0.5, 0.25); }");
    project.run("render a.frag --size 33x17 --out deep/down/a.png").succeeds();
    let picture = project.png("deep/down/a.png");
    assert_eq!(picture.dimensions(), (33, 17));
    for (x, y, pixel) in picture.enumerate_pixels() {
        assert!(
            matches!(pixel.0, [red, green, 127 | 128, 255] if u32::from(red) == x && u32::from(green) == 16 - y),
            "{x} {y}: {pixel:?}"
        );
    }
}

#[test]
fn a_range_has_the_bytes_of_a_whole_run_with_feedback() {
    let toml = "[sum]\n[[pass]]\nbuffer = 'sum'\nbefore = 'sum'\n[[pass]]\nbefore = 'sum'";
    let project = Project::single(toml, &painting("texelFetch(before, ivec2(p), 0).rgb + iFrame / 255"));
    project.run("render scene.glsl --size 4x4 --frames 9 --out whole").succeeds();
    project.run("render scene.glsl --size 4x4 --frames 5..8 --out part").succeeds();
    project.run("render scene.glsl --size 4x4 --frames 8 --out last.png").succeeds();
    assert_eq!(names(&project, "part"), ["00005.png", "00006.png", "00007.png"]);
    for name in names(&project, "part") {
        assert_eq!(project.read(&format!("part/{name}")), project.read(&format!("whole/{name}")));
    }
    // 0 + 1 + ... + 7 in the buffer, and 7 more on the screen.
    assert_eq!(project.png("part/00007.png")[(0, 0)].0, [35, 35, 35, 255]);
    assert_eq!(project.read("last.png"), project.read("part/00007.png"));
}

#[test]
fn a_folder_gets_five_seconds_and_the_default_size_is_768x432() {
    let project = Project::new().with("a.glsl", painting("vec3(0)"));
    project.run("render a.glsl --fps 2 --out frames").succeeds();
    assert_eq!(names(&project, "frames").len(), 10);
    assert_eq!(project.png("frames/00009.png").dimensions(), (768, 432));
}

#[test]
fn time_and_date_follow_the_frame_number_by_each_dialect() {
    for (dialect, month) in [("grimoire", 3), ("shadertoy", 2)] {
        let condition = format!(
            "vec4(iTime, iTimeDelta, iFrameRate, iFrame) == vec4(-0.5, 0.25, 4, 6) && iDate == vec4(2020, {month}, 1, 0.5)"
        );
        let project = Project::new().with("a.glsl", judging(&condition));
        project.run(&format!("render a.glsl --dialect {dialect} --size 1x1 --frames 7 --fps 4 --start -2 --date 2020-02-29T23:59:59 -o a.png")).succeeds();
        assert_eq!(project.png("a.png")[(0, 0)].0, [0, 255, 0, 255], "{dialect}");
    }
}

#[test]
fn a_destination_that_cannot_be_written_is_an_error() {
    let project = Project::new().with("a.glsl", painting("vec3(0)"));
    project.run("render a.glsl --out a.glsl").fails_with(1, "it is a file, not a folder");
    project.run("render a.glsl --out a.glsl/below").fails_with(1, "cannot write");
    project.run("render a.glsl --out a.jpg").fails_with(1, "cannot write `.jpg` files");
}
