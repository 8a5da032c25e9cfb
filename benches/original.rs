//! Exports the scenes beside this file with this program and with the original grimoire, in turns.
//!
//! Run it as `cargo bench --bench original -- PATH`, with the path of the original's program. That records in a
//! window, under Xvfb, and is timed until it begins the file of frame 60.

#[allow(dead_code)]
#[path = "../tests/suite/desktop.rs"]
mod desktop;
mod process;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use desktop::{Display, Process};
use process::{median, megabytes};

const SCENES: [&str; 4] = ["plasma", "bloom", "reaction", "particles"];
const ROUNDS: usize = 3;

/// Seconds until the program ends or is done, and its peak memory in megabytes.
fn watch(command: &mut Command, is_done: impl Fn() -> bool) -> (f64, f64) {
    let started = Instant::now();
    let mut peak = 0.0;
    let mut running =
        Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the program starts"));
    while running.0.try_wait().unwrap().is_none() && !is_done() {
        peak = megabytes(running.0.id(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    (started.elapsed().as_secs_f64(), peak)
}

fn ours(scene: &str, frames: u32) -> (f64, f64) {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    command.args([
        "render",
        &format!("benches/scenes/{scene}"),
        "--size",
        "1920x1080",
        "--frames",
        &frames.to_string(),
        "--out",
    ]);
    let measured = watch(command.arg(out.path()), || false);
    assert_eq!(out.path().read_dir().unwrap().count(), frames as usize);
    measured
}

/// It writes into the scene's folder, so it gets a copy.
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
    let (seconds, _) = watch(&mut command, is_done);
    assert!(is_done(), "the original ended early");
    seconds
}

fn main() {
    let Some(program) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        return eprintln!("name the original's program: cargo bench --bench original -- PATH");
    };
    let program = PathBuf::from(program).canonicalize().expect("the program is there");
    let display = Display::new("1920x1080");
    let mut product = 1.0;
    for scene in SCENES {
        let (original, own): (Vec<_>, Vec<_>) =
            (0..ROUNDS).map(|_| (theirs(&program, scene, &display), ours(scene, 60).0)).unzip();
        let [original, own] = [original, own].map(median);
        product *= original / own;
        println!(
            "{scene:10} original {original:5.2} s   this {own:5.2} s   {:.2} times as fast",
            original / own
        );
    }
    println!("geometric mean: {:.2} times as fast", product.powf(1.0 / SCENES.len() as f64));
    for frames in [60, 600] {
        println!("peak memory for {frames} frames of plasma: {:.0} MB", ours("plasma", frames).1);
    }
}
