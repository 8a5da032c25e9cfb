//! A kiosk that is left alone, under Xvfb: its memory, its open files, and the gaps between the frames that reach the display.
//!
//! The kiosk plays 300 shaders from a folder, each of which starts shortly before its time wraps. Meanwhile files are added,
//! removed and saved again, and the device is lost twice.
//!
//! Run it as `cargo bench --bench soak -- FOLDER [MINUTES]`, with a folder of Shadertoy's JSON files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use grimoire_harness::desktop::{Display, Window};
use grimoire_harness::process::{bench_arguments, count_of, median, megabytes};

const SCENES: usize = 300;
const ARGUMENTS: &str = "set --kiosk --shuffle --advance 10 --scale auto --start 21295";
const CHANGE_SECONDS: u64 = 7;
/// The display gets one frame in several pieces, which come within this time.
const PIECE_TIME: Duration = Duration::from_millis(3);
/// A gap that ends within this time after a loss of the device counts as that loss's.
const RECOVERY_TIME: Duration = Duration::from_secs(10);
const LOSS: &str = "the graphics device was lost";

fn copy_into(set: &Path, shader: &Path) -> PathBuf {
    let file = set.join(shader.file_name().unwrap());
    std::fs::copy(shader, &file).unwrap();
    file
}

fn print_gaps(frames: &[Instant], losses: &[Instant]) {
    let is_of_loss =
        |pair: &&[Instant]| losses.iter().any(|loss| (*loss..*loss + RECOVERY_TIME).contains(&pair[1]));
    let (of_losses, others): (Vec<_>, Vec<_>) = frames.windows(2).partition(is_of_loss);
    for (name, pairs) in [("while playing", others), ("after a loss", of_losses)] {
        let mut gaps = Vec::from_iter(pairs.iter().map(|pair| 1e3 * (pair[1] - pair[0]).as_secs_f64()));
        gaps.sort_by(f64::total_cmp);
        let over = |limit: f64| gaps.iter().filter(|gap| **gap > limit).count();
        println!(
            "{name}: {} gaps, median {:.1} ms, 99th percentile {:.1} ms, {} over 100 ms, {} over 500 ms, longest {:.0?} ms",
            gaps.len(),
            median(gaps.clone()),
            gaps[gaps.len() * 99 / 100],
            over(100.0),
            over(500.0),
            &gaps[gaps.len().saturating_sub(5)..],
        );
    }
}

fn main() {
    let mut arguments = bench_arguments();
    let corpus = arguments.next().expect("name a folder of Shadertoy's JSON files");
    let seconds = 60 * arguments.next().map_or(60, |minutes| minutes.parse::<u64>().unwrap());
    let mut unused: Vec<_> = std::fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()).collect();
    unused.sort();
    let mut random = fastrand::Rng::with_seed(1);
    random.shuffle(&mut unused);
    let folder = tempfile::tempdir().unwrap();
    let (folder, set) = (folder.path(), folder.path().join("set"));
    std::fs::create_dir(&set).unwrap();
    let mut playing = Vec::from_iter(unused.drain(..SCENES).map(|shader| copy_into(&set, &shader)));

    // The driver that loses the device also logs every call, which is of no use here.
    std::os::unix::fs::symlink("/dev/null", folder.join("calls")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    command.args(ARGUMENTS.split(' ')).current_dir(folder).env("MESA_SHADER_CACHE_DIR", folder.join("cache"));
    command.env("VK_ICD_FILENAMES", grimoire_harness::spy::build(folder)).env("SPY_FOLDER", folder);
    command.env("GRIMOIRE_SPEAKER", "fakesink sync=true");
    let window = Window::open_on(Display::new("960x540"), command);
    window.prints("playing");
    let frames = Arc::new(Mutex::new(vec![Instant::now()]));
    let noted = frames.clone();
    window.display.watch_drawing(move || {
        let mut frames = noted.lock().unwrap();
        if frames.last().is_some_and(|last| last.elapsed() > PIECE_TIME) {
            frames.push(Instant::now());
        }
    });

    let process = window.program.0.id();
    let started = Instant::now();
    let mut losses = Vec::new();
    let mut samples = Vec::new();
    println!("minute  MB: least, median, most  open files  threads");
    for second in 1..=seconds {
        std::thread::sleep((started + Duration::from_secs(second)).saturating_duration_since(Instant::now()));
        match second % (2 * CHANGE_SECONDS) {
            0 => {
                std::fs::remove_file(playing.swap_remove(random.usize(..SCENES))).unwrap();
                playing.push(copy_into(&set, &unused.pop().unwrap()));
            }
            CHANGE_SECONDS => {
                let file = &playing[random.usize(..SCENES)];
                std::fs::write(file, [std::fs::read(file).unwrap(), b"\n".into()].concat()).unwrap();
            }
            _ => {}
        }
        // The device that compiles ahead may take a loss, which is then asked for again.
        if window.log().matches(LOSS).count() < (3 * second / seconds).min(2) as usize && second % 5 == 0 {
            losses.push(Instant::now());
            std::fs::write(folder.join("lose"), "").unwrap();
        }
        // Pages of libraries are left out, since the system may drop them at any time.
        let memory =
            megabytes(process, "RssAnon").unwrap_or_else(|| panic!("the kiosk has ended:\n{}", window.log()));
        samples.push([memory, count_of(process, "fd") as f64, count_of(process, "task") as f64]);
        if second % (seconds / 12) == 0 {
            let [memory, files, threads] =
                [0, 1, 2].map(|column| Vec::from_iter(samples.iter().map(|sample| sample[column])));
            let [least, most] =
                [f64::min, f64::max].map(|choose| memory.iter().copied().reduce(choose).unwrap());
            let [memory, files, threads] = [memory, files, threads].map(median);
            println!(
                "{:6.1}  {least:9.0} {memory:7.0} {most:5.0}  {files:10}  {threads:7}",
                second as f64 / 60.0
            );
            samples.clear();
        }
    }
    print_gaps(&frames.lock().unwrap(), &losses);
    let log = window.log();
    for (name, text) in [
        ("scenes played", " playing "),
        ("passed over as slow", "since a frame"),
        ("as harmful", "trial failed"),
        ("losses", LOSS),
    ] {
        println!("{name}: {}", log.matches(text).count());
    }
    let log_file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("soak.log");
    std::fs::write(&log_file, log).unwrap();
    println!("the kiosk's log is {}", log_file.display());
    window.terminate();
}
