//! Exports two of glslViewer's kind of shader with this program and with glslViewer, in turns.
//!
//! Run it as `cargo bench --bench viewer -- PATH`, with the path of glslViewer's program. That runs headless, under Xvfb.

#[allow(dead_code)]
mod race;

use std::path::Path;
use std::process::Command;

use grimoire_harness::desktop::Display;

use race::{other_program, race, watch};

const SCENES: [&str; 2] = ["plasma.frag", "ripples.frag"];

/// Times glslViewer, in a temporary folder, since it writes into its working folder.
fn theirs(program: &Path, scene: &str, display: &Display) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(program);
    command
        .arg(Path::new("benches/scenes").join(scene).canonicalize().unwrap())
        .args("-w 1920 -h 1080 --headless --noncurses -E sequence,0,0.99,60".split(' '))
        .current_dir(&folder)
        .env("DISPLAY", &display.name);
    let seconds = watch(&mut command, || false).seconds;
    assert_eq!(folder.path().read_dir().unwrap().count(), 60);
    seconds
}

fn main() {
    let Some(program) = other_program() else {
        return eprintln!("name glslViewer's program: cargo bench --bench viewer -- PATH");
    };
    let display = Display::new("1920x1080");
    for scene in SCENES {
        race(scene, || theirs(&program, scene, &display));
    }
}
