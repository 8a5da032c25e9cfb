//! Exports that are broken off, repeated or aimed at the wrong place lose nothing.

use std::process::{Command, Stdio};

use grimoire_harness::desktop::{Process, eventually};

use crate::ffmpeg::{COUNTER, decoded, ffmpeg, generate};
use crate::support::{Project, Run, painting};

const NOISE: &str = "fract(sin(p.xyx * p.yxx + iTime) * 999.)";
const ENDLESS: &str = "render scene.glsl --size 32x32 --fps 50 --frames 1000000";
const LONG_OUTPUTS: &[&str] =
    if cfg!(feature = "media") { &["a.gif", "a.wav", "a.mp4", "a.webm"] } else { &["a.gif", "a.wav"] };

fn with_sound() -> Project {
    let sound = "vec2 mainSound(float time) { return vec2(sin(3000. * time)); }";
    Project::single("[[pass]]\n[[pass]]\noptions.sound = true", &format!("{}\n{sound}", painting(NOISE)))
}

/// Returns when the run has written this much, wherever it keeps that.
fn start(project: &Project, arguments: &str, bytes: u64) -> Process {
    let running = Process(project.command(arguments).stderr(Stdio::null()).spawn().unwrap());
    let is_under_way = || {
        let files = std::fs::read_dir(format!("/proc/{}/fd", running.0.id())).ok()?.flatten();
        let mut own =
            files.filter(|file| file.path().read_link().is_ok_and(|to| to.starts_with(project.path("out"))));
        own.any(|file| file.path().metadata().is_ok_and(|file| file.len() >= bytes)).then_some(())
    };
    eventually(is_under_way).unwrap();
    running
}

#[test]
fn an_interrupted_run_keeps_the_earlier_file_and_sets_its_own_aside() {
    for name in LONG_OUTPUTS {
        let path = format!("out/{name}");
        let project = with_sound().with(&path, "earlier");
        let mut running = start(&project, &format!("{ENDLESS} -o {path}"), 10_000);
        running.interrupt();
        assert_eq!(running.0.wait().unwrap().code(), Some(1));
        assert_eq!(project.names("out"), [name.to_string(), format!("{name}.partial")]);
        assert_eq!(project.read(&path), b"earlier");
        ffmpeg(&project, &format!("-xerror -i {path}.partial -f null -"));
    }
}

#[test]
fn a_second_run_is_refused_and_what_a_killed_one_left_is_cleared_away() {
    for name in LONG_OUTPUTS {
        let path = format!("out/{name}");
        let project = with_sound().with(&path, "earlier");
        let short = format!("render scene.glsl --size 32x32 --fps 50 --frames 2 -o {path}");
        let running = start(&project, &format!("{ENDLESS} -o {path}"), 10_000);
        project.run(&short).fails_with(1, "another run is writing it");
        drop(running);
        assert_eq!(project.read(&path), b"earlier");
        assert!(project.names("out").iter().all(|left| left == name || left.starts_with('.')));
        project.run(&short).succeeds();
        assert_eq!(project.names("out"), [*name]);
    }
}

#[test]
fn a_write_that_fails_is_an_error_and_keeps_the_earlier_file() {
    for name in LONG_OUTPUTS.iter().chain(&["a.png", "a.exr"]) {
        let path = format!("out/{name}");
        let project = with_sound().with(&path, "earlier");
        let mut limited = Command::new("sh");
        let arguments = format!("render scene.glsl --size 256x256 --fps 25 --frames 25 -o {path}");
        limited.args(["-c", &format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {arguments}")]);
        limited.arg(env!("CARGO_BIN_EXE_grimoire")).current_dir(project.path("."));
        Run::of(limited).fails_with(1, &format!("cannot write `{path}`"));
        assert_eq!(project.contents("out"), [(name.to_string(), b"earlier".into())]);
    }
}

#[test]
fn a_picture_that_fails_halfway_leaves_the_earlier_animation() {
    let project = Project::single("[t]\nvideo = '%d.png'\n[[pass]]\nt = 't'", &painting("texture(t, p).rgb"));
    generate(&project, COUNTER, "%d.png");
    project.write("6.png", "damaged");
    project.write("out/a.gif", "earlier");
    let run = project.run("render scene.glsl --size 1x1 --fps 10 --frames 9 -o out/a.gif");
    assert!(run.stderr.contains("plays from `out/a.gif.partial`"), "{}", run.stderr);
    run.fails_with(1, "6.png");
    assert_eq!(project.read("out/a.gif"), b"earlier");
    assert_eq!(decoded(&project, "out/a.gif.partial").len(), 5);
}

#[test]
fn closed_pipes_do_not_stop_an_export() {
    let project = with_sound();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command("render scene.glsl --size 4x4 --frames 3 --msaa 4 -o out");
    let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert!(status.success());
    assert_eq!(project.names("out").len(), 3);
}

#[test]
fn an_output_that_is_an_input_is_refused_under_any_name() {
    let reading = |resource: &str| {
        let project =
            Project::single(&format!("[t]\n{resource}\n[[pass]]\nt = 't'"), &painting("texture(t, p).rgb"));
        std::fs::create_dir(project.path("in")).unwrap();
        generate(&project, COUNTER, "-frames:v 2 in/%05d.png");
        std::os::unix::fs::symlink("in/00001.png", project.path("link.png")).unwrap();
        project
    };
    let mut resources = vec!["image = 'in/00001.png'", "image = 'link.png'", "video = 'in/%05d.png'"];
    if cfg!(feature = "media") {
        resources.push("pipeline = 'filesrc location=\"in/00001.png\" ! pngdec ! appsink name=appsink'");
    }
    for resource in resources {
        let project = reading(resource);
        let before = project.contents("in");
        for output in ["in/00001.png", "new/../in/00001.png", "link.png", "in", "./in/"] {
            project
                .run(&format!("render scene.glsl --allow pipeline --overwrite -o {output}"))
                .fails_with(1, "it is also an input");
        }
        project
            .run("bench scene.glsl --allow pipeline --trace scene.glsl")
            .fails_with(1, "it is also an input");
        assert!(project.contents("in") == before, "{resource}");
    }
}

#[test]
fn a_link_is_written_through_and_a_device_is_refused() {
    let project = with_sound().with("real.png", "earlier");
    std::os::unix::fs::symlink("real.png", project.path("link.png")).unwrap();
    project.run("render scene.glsl --size 3x2 -o link.png").succeeds();
    assert_eq!(project.png("real.png").dimensions(), (3, 2));
    assert!(Command::new("mkfifo").arg(project.path("pipe.gif")).status().unwrap().success());
    project.run("render scene.glsl -o pipe.gif").fails_with(1, "it is not a plain file");
}

#[test]
fn new_and_import_overwrite_nothing() {
    let export =
        r#"{"info": {}, "renderpass": [{"type": "image", "inputs": [], "outputs": [], "code": ""}]}"#;
    let project = Project::new().with("a.json", export).with("mine/grim.toml", "mine");
    for command in ["new", "import a.json"] {
        for folder in ["mine", "missing/../mine", ".", "missing/.."] {
            project.run(&format!("{command} {folder}")).fails_with(1, "is not empty");
        }
        project.run(&format!("{command} mine/grim.toml")).fails_with(1, "it is a file");
    }
    assert_eq!(project.names("."), ["a.json", "mine"]);
    assert_eq!(project.contents("mine"), [("grim.toml".into(), b"mine".into())]);
}

#[test]
fn skip_existing_refuses_frames_that_were_drawn_in_another_way() {
    for format in ["png", "exr"] {
        let shader = painting("glow * texture(t, p).rgb + iDate.w");
        let project =
            Project::single("[glow]\nuniform = 1\n[t]\nimage = 't.png'\n[[pass]]\nt = 't'", &shader);
        generate(&project, "color=red", "-frames:v 1 t.png");
        let render =
            |options: &str| project.run(&format!("render scene.glsl --format {format} -o out {options}"));
        render("--size 4x4 --frames 2").succeeds();
        let before = project.contents("out");
        let refuses = |options: &str, cause: &str| {
            render(&format!("--skip-existing --frames 2..4 {options}")).fails_with(1, cause);
            assert!(project.contents("out") == before);
        };
        refuses("--size 8x4", "at a size of 4x4, not 8x4");
        refuses("--size 4x4 --fps 30", "at a rate of 60 frames a second, not 30");
        refuses("--size 4x4 --start 1", "from a start at 0 seconds, not 1");
        for option in ["--alpha", "--set glow=2", "--date 2021-01-01T00:00:00"] {
            refuses(&format!("--size 4x4 {option}"), "with other options");
        }
        let original = String::from_utf8(project.read("scene.glsl")).unwrap();
        project.write("scene.glsl", original.replace("glow *", "glow +"));
        refuses("--size 4x4", "from another scene");
        project.write("scene.glsl", original.replace("glow *", "// brighter?\r\n glow *"));
        generate(&project, "color=blue", "-frames:v 1 t.png");
        refuses("--size 4x4", "from another scene");
        generate(&project, "color=red", "-frames:v 1 t.png");
        let run = render("--size 4x4 --frames 4 --skip-existing --compression best").succeeds();
        assert_eq!([run.stdout, run.stderr], ["wrote 2 frames to out\n", ""]);
    }
}

#[test]
fn skip_existing_draws_a_cut_off_frame_again_and_clears_away_a_hidden_half() {
    let project = with_sound();
    project.run("render scene.glsl --size 8x8 --frames 4 -o out").succeeds();
    let whole = project.contents("out");
    project.write("out/00001.png", "");
    project.write("out/00002.png", &whole[2].1[..whole[2].1.len() - 20]);
    project.write("out/.00003.png.partial-a1b2c3", "half");
    let run = project.run("render scene.glsl --size 8x8 --frames 4 -o out --skip-existing").succeeds();
    assert_eq!(run.stdout, "wrote 2 frames to out\n");
    assert!(project.contents("out") == whole);
}

#[test]
fn frames_left_by_a_longer_run_are_pointed_out_and_those_of_other_shards_are_not() {
    let project = with_sound();
    let said = |options: &str| {
        project.run(&format!("render scene.glsl --size 4x4 -o out {options}")).succeeds().stderr
    };
    assert_eq!(said("--frames 6"), "");
    assert_eq!(said("--frames 6 --shard 1/2 --fps 30"), "");
    assert_eq!(said("--frames 6 --shard 2/2 --fps 30"), "");
    for options in ["--frames 4 --fps 30", "--frames 4 --fps 30 --skip-existing", "--frames 4"] {
        let warning = said(options);
        assert!(warning.contains("holds 2 frames left by") && warning.contains("00004.png"), "{warning}");
    }
    assert_eq!(project.names("out").len(), 6);
}

#[test]
fn a_run_whose_frames_another_wrote_over_says_so() {
    let project = with_sound();
    let mut command = project.command("render scene.glsl --size 8x8 --frames 2000 -o out");
    let mut running = Process(command.stderr(Stdio::piped()).spawn().unwrap());
    eventually(|| project.path("out/00000.png").exists().then_some(())).unwrap();
    running.signal("STOP");
    project.run("render scene.glsl --size 8x8 --fps 30 --frames 1 -o out").succeeds();
    running.signal("CONT");
    let said = std::io::read_to_string(running.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("1 frame that another run wrote over ours"), "{said}");
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
}

#[cfg(feature = "media")]
#[test]
fn paths_with_signs_and_other_scripts_work_in_and_out() {
    for name in ["it's a \"take\"", "a ! b", "100% %d %20", "#1?x=y&z", "Пример 例 🎬"] {
        let project = Project::new();
        ffmpeg(&project, &format!("-f lavfi -i {COUNTER} -f lavfi -i sine=d=2 -pix_fmt yuv420p a.mp4"));
        generate(&project, "color=red", "-frames:v 1 a.png");
        let quoted = |extension: &str| serde_json::to_string(&format!("{name}.{extension}")).unwrap();
        let toml = format!(
            "[v]\nvideo = {0}\n[a]\naudio = {0}\n[i]\nimage = {1}\n[[pass]]\nfragment = {2}\nv = 'v'\na = 'a'\ni = 'i'",
            quoted("mp4"),
            quoted("png"),
            quoted("glsl")
        );
        project.write(&format!("{name}/grim.toml"), toml);
        project.write(
            &format!("{name}/{name}.glsl"),
            painting("texture(i, p).r, texture(v, p).g, texture(a, p).b"),
        );
        for extension in ["mp4", "png"] {
            project.write(&format!("{name}/{name}.{extension}"), project.read(&format!("a.{extension}")));
        }
        for ending in ["", ".png", ".exr", ".gif", ".mp4", ".webm", ".wav"] {
            let output = format!("{name}/out/{name}{ending}");
            let mut command = project.command("render --size 16x16 --fps 10 --frames 6 -o");
            command.args([&output, name]);
            assert_eq!(Run::of(command).succeeds().stderr, "", "{output}");
        }
        assert_eq!(project.names(&format!("{name}/out")).len(), 7);
        let pixel = project.png(&format!("{name}/out/{name}/00005.png"))[(0, 0)].0;
        crate::ffmpeg::assert_near(&pixel, &[255, 60, 0, 255], 3, name);
    }
}
