//! Times exports of 60 frames at 1920x1080, by this program and by another, in turns.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use grimoire_harness::desktop::Process;
use grimoire_harness::process::{bench_arguments, median, megabytes};

const ROUNDS: usize = 5;

pub struct Measured {
    pub seconds: f64,
    pub peak_megabytes: f64,
}

/// The one that the command line names.
pub fn other_program() -> Option<PathBuf> {
    let path = bench_arguments().next()?;
    Some(PathBuf::from(path).canonicalize().expect("the program is there"))
}

/// Until the program ends or is done.
pub fn watch(command: &mut Command, is_done: impl Fn() -> bool) -> Measured {
    let started = Instant::now();
    let mut peak_megabytes = 0.0;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut running = Process(command.spawn().expect("the program starts"));
    while running.0.try_wait().unwrap().is_none() && !is_done() {
        peak_megabytes = megabytes(running.0.id(), "VmHWM").unwrap_or(peak_megabytes);
        std::thread::sleep(Duration::from_millis(10));
    }
    Measured { seconds: started.elapsed().as_secs_f64(), peak_megabytes }
}

/// `scene` lies in `benches/scenes`.
pub fn export(scene: &str, frames: u32) -> Measured {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    let arguments = format!("render benches/scenes/{scene} --size 1920x1080 --frames {frames} --out");
    let measured = watch(command.args(arguments.split(' ')).arg(out.path()), || false);
    assert_eq!(out.path().read_dir().unwrap().count(), frames as usize);
    measured
}

/// Prints the median times, and returns how many times as fast this program is. `theirs` gives the other's seconds.
pub fn race(scene: &str, theirs: impl Fn() -> f64) -> f64 {
    let (other, own): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (theirs(), export(scene, 60).seconds)).unzip();
    let [other, own] = [other, own].map(median);
    println!("{scene:20} the other {other:5.2} s   this {own:5.2} s   {:.2} times as fast", other / own);
    other / own
}
