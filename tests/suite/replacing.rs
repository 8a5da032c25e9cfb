//! A run replaces only what the user named, or what an earlier run wrote.

use std::os::unix::fs::{PermissionsExt, symlink};

use image::ImageFormat;

use crate::support::{Project, encoded, painting};
use crate::written_take::WrittenTake;

const FOREIGN: &str = "nothing shows that grimoire wrote it";

fn noisy() -> Project {
    Project::new().with("a.glsl", painting("fract(sin(p.xyx * p.yxx + iTime) * 999.)"))
}

fn photo(format: ImageFormat) -> Vec<u8> {
    let picture = image::RgbImage::from_fn(40, 30, |x, y| [(x * y) as u8, x as u8, y as u8].into());
    let picture = image::DynamicImage::from(picture);
    encoded(&if format == ImageFormat::OpenExr { picture.into_rgb32f().into() } else { picture }, format)
}

#[test]
fn a_frame_replaces_no_picture_of_the_user_s() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tiff, ImageFormat::OpenExr] {
        let extension = match format.extensions_str()[0] {
            "tiff" => "tif",
            other => other,
        };
        let name = format!("out/00001.{extension}");
        let project = noisy().with(&name, photo(format));
        let render = format!("render a.glsl --size 8x8 --frames 3 --format {extension} -o out");
        project.run(&render).fails_with(1, FOREIGN);
        project.run(&format!("{render} --shard 2/3")).fails_with(1, FOREIGN);
        assert!(project.contents("out") == [(name[4..].into(), photo(format))], "{name}");
        project.run(&format!("{render} --shard 3/3")).succeeds();
        project.run(&format!("{render} --overwrite")).succeeds();
        project.run(&format!("{render} --start 1")).succeeds();
    }
}

#[test]
fn a_frame_that_was_edited_and_kept_its_label_is_the_user_s() {
    for format in ["png", "png16", "jpg", "tiff", "exr"] {
        let project = noisy();
        let render = format!("render a.glsl --size 400x300 --frames 2 --format {format} -o out");
        project.run(&render).succeeds();
        project.run(&render).succeeds();
        let (name, mut bytes) = project.contents("out").remove(1);
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        let file = format!("out/{name}");
        project.write(&file, &bytes);
        project.run(&render).fails_with(1, FOREIGN);
        project.run(&format!("{render} --skip-existing")).succeeds();
        assert!(project.read(&file) == bytes, "{format}");
        project.run(&format!("{render} --overwrite")).succeeds();
    }
}

#[test]
fn what_is_no_whole_picture_is_not_replaced_either() {
    let half = &photo(ImageFormat::Png)[..200];
    for contents in [half, b"notes", b"II am a text", b"\0\0\0\x18ftyp"] {
        let project = noisy().with("out/00000.png", contents);
        for option in ["", "--skip-existing"] {
            project.run(&format!("render a.glsl --size 8x8 --frames 1 -o out {option}"));
            assert_eq!(project.read("out/00000.png"), contents);
        }
    }
    let project = noisy().with("notes", "mine").with("out/00001.png", [0; 999]);
    symlink("../notes", project.path("out/00000.png")).unwrap();
    project.run("render a.glsl --size 8x8 --frames 1 -o out").fails_with(1, FOREIGN);
    assert_eq!(project.read("notes"), b"mine");
    // A power cut can leave a frame that is all zeros.
    project.run("render a.glsl --size 8x8 --frames 1..2 -o out --skip-existing").succeeds();
    assert_eq!(project.png("out/00001.png").width(), 8);
}

#[test]
fn results_for_a_folder_and_differences_replace_nothing_of_the_user_s() {
    let project = Project::new()
        .with("a.glsl", painting("texture(iChannel0, p / iResolution.xy).bgr"))
        .with("in/a.png", photo(ImageFormat::Png))
        .with("in/b.png", photo(ImageFormat::Png))
        .with("out/a.png", photo(ImageFormat::Png));
    project.run("render a.glsl --input in -o out").fails_with(1, FOREIGN);
    assert!(project.read("out/a.png") == photo(ImageFormat::Png) && project.path("out/b.png").exists());
    project.run("render a.glsl --input in -o out --overwrite").succeeds();
    project.run("render a.glsl --input in -o out").succeeds();

    project.write("diff/a.difference.png", "mine");
    let compare = |reference: &str| {
        project.run(&format!("render a.glsl --input in/a.png --compare {reference} -o diff"))
    };
    compare("out/a.png").succeeds();
    compare("in/a.png").fails_with(1, FOREIGN);
    assert_eq!(project.read("diff/a.difference.png"), b"mine");
}

#[test]
fn a_read_only_file_is_replaced_only_with_overwrite() {
    for (command, file) in [
        ("render a.glsl --size 8x8 -o a.png", "a.png"),
        ("render a.glsl --size 8x8 --fps 10 --frames 2 -o a.gif", "a.gif"),
        ("render a.glsl --size 8x8 --frames 2 -o out", "out/00001.png"),
        ("probe a.glsl --size 8x8 --cost -o heat.png", "heat.png"),
        ("inspect a.glsl --emit wgsl -o code", "code/pass-0.fragment.wgsl"),
        ("bench a.glsl --size 8x8 --frames 2 --trace a.json", "a.json"),
    ] {
        let project = noisy();
        project.run(command).succeeds();
        project.run(command).succeeds();
        std::fs::set_permissions(project.path(file), std::fs::Permissions::from_mode(0o444)).unwrap();
        project.run(command).fails_with(1, "it is read-only");
        project.run(&format!("{command} --overwrite")).succeeds();
    }
}

#[test]
fn emitted_code_and_a_trace_replace_no_shader() {
    let project = noisy().with("pass-0.fragment.glsl", painting("vec3(1)"));
    let before = project.contents(".");
    project
        .run("inspect pass-0.fragment.glsl --emit glsl -o . --overwrite")
        .fails_with(1, "it is also an input");
    project.run("inspect a.glsl --emit glsl -o .").fails_with(1, FOREIGN);
    project.run("bench a.glsl --trace pass-0.fragment.glsl").fails_with(1, FOREIGN);
    assert!(project.contents(".") == before);
    project.run("inspect a.glsl --emit spirv -o code").succeeds();
    project.run("inspect a.glsl --emit spirv -o code").succeeds();
    project.run("inspect a.glsl --emit glsl -o code").succeeds();
    project.write(
        "code/pass-0.vertex.glsl",
        [b"// Mine.\n", &project.read("code/pass-0.vertex.glsl")[..]].concat(),
    );
    project.run("inspect a.glsl --emit glsl -o code").fails_with(1, FOREIGN);
}

#[test]
fn a_name_with_an_extension_is_no_folder() {
    let project = noisy();
    for name in ["a.avif", "a.M4V", "a.pgn", "a.h264", "b/a.pdf", "a.%04d.dpx"] {
        project
            .run(&format!("render a.glsl -o {name}"))
            .fails_with(2, "for a folder of this name, end it with `/`");
    }
    for name in ["a.%04d.mp4", "a%d"] {
        project.run(&format!("render a.glsl -o {name}")).fails_with(2, "is a pattern for numbered pictures");
    }
    assert_eq!(project.names("."), ["a.glsl"]);
    for name in ["a.avif/", "take.2", "shot.v12", "run.2026-01-01"] {
        project.run(&format!("render a.glsl --size 4x4 --frames 1 -o {name}")).succeeds();
        assert_eq!(project.names(name), ["00000.png"]);
    }
}

#[test]
fn a_pattern_names_the_frames_for_shards_resuming_and_comparing() {
    let project = noisy();
    let render = |rest: &str| project.run(&format!("render a.glsl --size 8x8 --frames 9..12 {rest}"));
    render("-o shots/100%%.%04d.exr --shard 2/3").succeeds();
    assert_eq!(
        render("-o shots/100%%.%04d.exr --skip-existing").succeeds().stdout,
        "wrote 2 frames to shots\n"
    );
    assert_eq!(project.names("shots"), ["100%.0009.exr", "100%.0010.exr", "100%.0011.exr"]);
    render("--compare shots/100%%.%04d.exr").succeeds();
    render("-o shots/100%%.%04d.exr --skip-existing --fps 30").fails_with(1, "at a rate of 60");
    render("-o plain --format exr").succeeds();
    assert!(project.read("plain/00010.exr") == project.read("shots/100%.0010.exr"));
    render("-o other/%d.png").succeeds();
    render("-o other/100%done.png").succeeds();
    assert_eq!(project.names("other"), ["10.png", "100%done.png", "11.png", "9.png"]);
}

/// Draws two frames, makes a change, and tries to draw two more.
#[track_caller]
fn assert_not_mixed(project: &Project, scene: &str, change: impl FnOnce() -> &'static str) {
    _ = std::fs::remove_dir_all(project.path("out"));
    let render =
        |rest: &str| project.run(&format!("render {scene} --size 4x4 -o out --skip-existing {rest}"));
    render("--frames 1").succeeds();
    render("--frames 2").succeeds();
    render(&format!("--frames 4 {}", change())).fails_with(1, "which `--skip-existing` would mix");
}

#[test]
fn skip_existing_sees_into_decks_and_takes_and_past_samplers() {
    let with =
        |resource: &str, colour: &str| format!("/*\n{resource}\n[[pass]]\nr = 'r'\n*/\n{}", painting(colour));
    let triangle = "/*\n[[pass]]\n*/\n#ifdef GRIM_VERTEX
        void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID / 2, 0, 1); }
        #else\nvoid main() { gl_FragColor = vec4(1); }\n#endif";
    let project = Project::new().with("outer.glsl", with("r.scene = 'deck.glsl'", "texture(r, p).rgb"));
    project.write("deck.glsl", painting("iDate.www"));
    assert_not_mixed(&project, "outer.glsl", || "--date 2020-01-01T12:00:00");
    project.write("deck.glsl", triangle);
    assert_not_mixed(&project, "outer.glsl", || "--msaa 4");
    project.write(
        "a.take",
        WrittenTake::new(".", "a.glsl").load([("a.glsl", triangle)]).play(0..4, [4, 4]).bytes(),
    );
    assert_not_mixed(&project, "--take a.take", || "--msaa 4");

    let picture = |rows: usize| {
        project.write("0.png", encoded(&image::RgbImage::new(1, rows as u32).into(), ImageFormat::Png));
        ""
    };
    let sized = with("r.image = '0.png'", "r_Resolution");
    project.write("a.glsl", &sized);
    project.write(
        "a.take",
        WrittenTake::new(".", "a.glsl").load([("a.glsl", sized)]).play(0..4, [4, 4]).bytes(),
    );
    for scene in ["a.glsl", "--take a.take"] {
        picture(1);
        assert_not_mixed(&project, scene, || picture(2));
    }
    for [before, after, colour] in [
        ["r.width = 2", "r.width = 3", "r_Resolution"],
        ["r.video = '%d.png'", "r = { video = '%d.png', speed = 2 }", "vec3(r_Time)"],
    ] {
        project.write("a.glsl", with(before, colour));
        assert_not_mixed(&project, "a.glsl", || {
            project.write("a.glsl", with(after, colour));
            ""
        });
    }
}

#[test]
fn skip_existing_draws_a_frame_of_any_format_again_if_it_is_cut_off() {
    for format in ["png", "jpg", "tiff", "exr"] {
        let project = noisy();
        let render =
            format!("render a.glsl --size 32x32 --frames 3 --format {format} -o out --skip-existing");
        project.run(&render).succeeds();
        let whole = project.contents("out");
        let (name, bytes) = &whole[1];
        project.write(&format!("out/{name}"), &bytes[..bytes.len() * 3 / 4]);
        assert_eq!(project.run(&render).succeeds().stdout, "wrote 1 frame to out\n", "{format}");
        assert!(project.contents("out") == whole, "{format}");
    }
}
