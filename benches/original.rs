//! Exports the scenes beside this file with this program and with the original grimoire, in turns.
//!
//! Run it as `cargo bench --bench original -- PATH`, with the path of the original's program. That records in a
//! window, under Xvfb, and is timed until it begins the file of frame 60.

mod race;

use std::path::Path;
use std::process::Command;

use grimoire_harness::desktop::Display;
use grimoire_harness::process::geometric_mean;

use race::{export, other_program, race, watch};

const SCENES: [&str; 5] = ["plasma", "bloom", "reaction", "particles", "chain"];

/// Times OpenGL grimoire. That program writes into the scene's folder, so it gets a copy of the scene.
fn theirs(program: &Path, scene: &str, display: &Display) -> f64 {
    let copy = tempfile::tempdir().unwrap();
    assert!(Command::new("cp").args(["-r", "benches/scenes"]).arg(copy.path()).status().unwrap().success());
    let folder = copy.path().join("scenes").join(scene);
    let mut command = Command::new(program);
    command
        .args("--record --fps 60 --width 1920 --height 1080".split(' '))
        .current_dir(&folder)
        .env("DISPLAY", &display.name);
    let is_done = || folder.read_dir().unwrap().flatten().any(|entry| entry.path().join("60.png").exists());
    let seconds = watch(&mut command, is_done).seconds;
    assert!(is_done(), "the original ended early");
    seconds
}

fn main() {
    let Some(program) = other_program() else {
        return eprintln!("name the original's program: cargo bench --bench original -- PATH");
    };
    let display = Display::new("1920x1080");
    let ratios = SCENES.map(|scene| race(scene, || theirs(&program, scene, &display)));
    println!(
        "geometric mean: {:.2} times as fast, or {:.2} without chain",
        geometric_mean(&ratios),
        geometric_mean(&ratios[..4])
    );
    for frames in [60, 600] {
        println!(
            "peak memory for {frames} frames of plasma: {:.0} MB",
            export("plasma", frames).peak_megabytes
        );
    }
}
