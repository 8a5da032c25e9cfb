//! What samples cost, beside as many plain frames. Run it as `cargo bench --bench samples`.

use std::process::{Command, Stdio};
use std::time::Instant;

use grimoire_harness::process::median;

const SCENES: [&str; 5] = [
    "benches/scenes/plasma",
    "benches/scenes/bloom",
    "examples/tunnel",
    "examples/arcade",
    "examples/crystals",
];
const RUNS: [&str; 2] = ["--frames 64", "--frames 4 --samples 16 --shutter 180"];
const ROUNDS: usize = 3;

fn seconds(scene: &str, options: &str) -> f64 {
    let folder = tempfile::tempdir().expect("there is a place for temporary files");
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    command
        .args(["render", scene, "--size", "1280x720", "--out"])
        .arg(folder.path())
        .args(options.split(' '));
    let started = Instant::now();
    assert!(command.stdout(Stdio::null()).status().is_ok_and(|status| status.success()), "{scene} failed");
    started.elapsed().as_secs_f64()
}

fn main() {
    for scene in SCENES {
        let rounds: Vec<_> = (0..ROUNDS).map(|_| RUNS.map(|options| seconds(scene, options))).collect();
        let [plain, sampled] = [0, 1].map(|run| median(rounds.iter().map(|round| round[run]).collect()));
        println!("{scene:24} plain {plain:5.2} s, sampled {sampled:5.2} s, ratio {:.2}", sampled / plain);
    }
}
