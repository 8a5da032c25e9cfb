//! What goes wrong around an export: nothing may be lost, and the cause must be told.

use std::process::{Command, Stdio};

use grimoire_harness::desktop::{Process, eventually};

use crate::support::{Project, Run, painting};

fn noisy() -> Project {
    Project::new().with("a.glsl", painting("fract(sin(p.xyx * p.yyx + iTime) * 999.) * float(iFrame > 2)"))
}

#[test]
fn ctrl_c_leaves_whole_frames_with_none_missing() {
    let project = noisy();
    let mut running = Process(
        project
            .command("render a.glsl --size 64x64 --frames 9999999 -o out")
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually(|| project.path("out/00005.png").exists().then_some(())).unwrap();
    running.interrupt();
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    for (name, number) in project.names("out").iter().zip(0..) {
        assert_eq!((name, project.png(&format!("out/{name}")).width()), (&format!("{number:05}.png"), 64));
    }
}

/// A limit on the size of files makes writes fail part of the way through, as a full disk does.
#[test]
fn a_write_that_fails_leaves_no_half_file_and_the_rest_can_be_added() {
    let project = noisy();
    let outputs = ["out", "films/a.gif", "films/a.mp4"];
    for output in &outputs[..if cfg!(feature = "media") { 3 } else { 2 }] {
        let script = format!(
            "trap '' XFSZ; ulimit -f 16; exec \"$0\" render a.glsl --size 128x128 --frames 9 --fps 25 -o {output}"
        );
        let mut limited = Command::new("sh");
        limited
            .args(["-c", &script, env!("CARGO_BIN_EXE_grimoire")])
            .current_dir(project.path("."))
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        Run::of(limited).fails_with(1, &format!("error: cannot write `{output}"));
    }
    assert_eq!(
        (project.names("out"), project.names("films")),
        (["00000.png", "00001.png", "00002.png"].map(String::from).into(), vec![])
    );
    assert_eq!(
        project.run("render a.glsl --size 128x128 --frames 9 --fps 25 -o out --skip-existing").stdout,
        "wrote 6 frames to out\n"
    );
}

#[test]
fn a_closed_standard_output_is_no_panic() {
    let project = noisy();
    for arguments in [
        "inspect a.glsl",
        "inspect a.glsl --emit wgsl",
        "check a.glsl --json",
        "schema",
        "completions bash",
        "adapters",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(arguments);
        command.stdout(writer);
        assert!(!Run::of(command).succeeds().stderr.contains("panicked"), "{arguments}");
    }
}

#[test]
fn results_that_cannot_be_written_are_a_fault() {
    let project = noisy();
    for arguments in ["inspect a.glsl --emit spirv --stage fragment", "check a.glsl --json", "schema"] {
        let mut command = project.command(arguments);
        command.stdout(std::fs::File::create("/dev/full").unwrap());
        Run::of(command).fails_with(1, "cannot write to standard output");
    }
}
