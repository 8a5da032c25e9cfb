//! `grimoire render`: which files it writes, and what is in them.

use image::AnimationDecoder;

use crate::support::{Project, Run, judging, painting};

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
    assert_eq!(project.names("part"), ["00005.png", "00006.png", "00007.png"]);
    for name in project.names("part") {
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
    assert_eq!(project.names("frames").len(), 10);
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
    project.write("notes", "mine");
    project.run("render a.glsl --out notes").fails_with(1, "it is a file, not a folder");
    project.run("render a.glsl --out a.glsl/below").fails_with(1, "cannot write");
    project.run("render a.glsl --out a.bmp").fails_with(2, "cannot write `.bmp` files");
}

#[test]
fn alpha_and_deep_formats_keep_what_the_shader_wrote() {
    let project = Project::new()
        .with("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(-2.5, 1000.125, p.y / 300., 0.2); }");
    for arguments in [
        "-o a.png --alpha",
        "-o deep.png --format png16",
        "-o a.exr --alpha --colorspace raw",
        "-o many --format exr --frames 1",
    ] {
        project.run(&format!("render a.glsl --size 1x2 {arguments}")).succeeds();
    }
    let open = |name| image::open(project.path(name)).unwrap();
    assert_eq!(project.png("a.png")[(0, 0)].0, [0, 255, 1, 51]);
    assert_eq!(open("deep.png").as_rgb16().unwrap()[(0, 0)].0, [0, 65_535, 328]);
    let [red, green, blue, alpha] = open("a.exr").as_rgba32f().unwrap()[(0, 0)].0;
    assert_eq!([red, green, (blue * 1e6).round(), alpha], [-2.5, 1000.125, 5000.0, 0.2]);
    assert!(!open("many/00000.exr").has_alpha());
    project.run("render a.glsl -o a.png --format exr").fails_with(2, "not to a `.png` file");
    project.run("render a.glsl -o a.mp4 --alpha").fails_with(2, "`--alpha` needs");
}

#[test]
fn a_gif_has_its_frames_colours_and_duration() {
    let project = Project::new().with("a.glsl", painting("vec3(iFrame, 7, 200) / 255."));
    project.run("render a.glsl --size 5x3 --fps 30 --frames 30 -o a.gif").succeeds();
    let decoder = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(project.read("a.gif"))).unwrap();
    let frames = decoder.into_frames().collect_frames().unwrap();
    let colours: Vec<_> = frames.iter().map(|frame| frame.buffer()[(4, 2)].0).collect();
    assert_eq!(colours, (0..30).map(|number| [number, 7, 200, 255]).collect::<Vec<_>>());
    assert_eq!(
        frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).sum::<u128>(),
        1000
    );
}

#[test]
fn compression_changes_the_size_and_not_the_pixels() {
    let project = Project::new().with("a.glsl", painting("vec3(fract(p / 16.), 0)"));
    let sizes = ["none", "fast", "best"].map(|level| {
        project.run(&format!("render a.glsl --size 128x128 --compression {level} -o {level}.png")).succeeds();
        assert!(project.png(&format!("{level}.png")) == project.png("none.png"));
        project.read(&format!("{level}.png")).len()
    });
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{sizes:?}");
}

#[test]
fn multisampling_shades_an_edge_by_its_coverage() {
    // The triangle's edge runs down the middle of the second pixel.
    let glsl = "#ifdef GRIM_VERTEX\nvoid main() { gl_Position = vec4(vec2[](vec2(0, -9), vec2(0, 9), vec2(-9, 0))[gl_VertexID], 0, 1); }\n#else\n";
    let project =
        Project::single("[[pass]]\ndepth = 'less'", &format!("{glsl}{}\n#endif", painting("vec3(1)")));
    assert_eq!(project.run("render scene.glsl --size 3x1 --msaa 4 -o a.png").succeeds().stderr, "");
    assert!(matches!([0, 1, 2].map(|x| project.png("a.png")[(x, 0)][0]), [255, 127 | 128, 0]));
}

#[test]
fn shards_under_gnu_parallel_equal_one_run() {
    let feedback = "[sum]\n[[pass]]\nbuffer = 'sum'\ns = 'sum'\n[[pass]]\ns = 'sum'";
    for (toml, numbers) in [(feedback, "1 2 3 4"), ("[sum]\n[[pass]]\ns = 'sum'", "0 1 2 3")] {
        let project =
            Project::single(toml, &painting("fract(texelFetch(s, ivec2(p), 0).rgb + iTime + p.xyx / 9.)"));
        project.run("render scene.glsl --size 8x8 --frames 3..14 -o whole").succeeds();
        let mut parallel = std::process::Command::new("parallel");
        parallel.args(["--quote", env!("CARGO_BIN_EXE_grimoire")]).current_dir(project.path("."));
        parallel.args(
            format!("render scene.glsl --size 8x8 --frames 3..14 -o parts --shard {{}}/4 ::: {numbers}")
                .split(' '),
        );
        let said = Run::of(parallel).succeeds().stdout;
        assert_eq!((said.matches("wrote 3 frames").count(), said.matches("wrote 2 frames").count()), (3, 1));
        assert_eq!(project.contents("parts"), project.contents("whole"));
    }
}

#[test]
fn existing_frames_can_be_left_alone() {
    let project = Project::single(
        "[sum]\n[[pass]]\nbuffer = 'sum'\ns = 'sum'\n[[pass]]\ns = 'sum'",
        &painting("texture(s, p).rgb + 1. / 255."),
    );
    project.write("out/00001.png", "mine");
    assert_eq!(
        project.run("render scene.glsl --size 1x1 --frames 3 -o out --skip-existing").stdout,
        "wrote 2 frames to out\n"
    );
    assert_eq!((project.read("out/00001.png"), project.png("out/00002.png")[(0, 0)][0]), (b"mine".into(), 4));
}

#[test]
fn multisampling_that_can_change_nothing_says_so() {
    let project = Project::new().with("a.glsl", painting("vec3(1)"));
    let said = project.run("render a.glsl --size 3x1 --msaa 4 -o a.png").succeeds().stderr;
    assert!(said.contains("multisampling changes nothing in this scene"), "{said}");
}
