//! A long show in the real window, under Xvfb: its memory, and from its take the gaps between its frames.
//!
//! The example set plays undisturbed, then under a flood of OSC, and then for so many minutes with faders, switches and saves.
//! Each save is new to the driver, unless `known` is among the arguments.
//!
//! Run it as `cargo bench --bench show -- [MINUTES] [known]`.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_harness::desktop::Window;
use grimoire_harness::osc::Osc;
use grimoire_harness::process::{median, megabytes};

const PHASE_SECONDS: u32 = 15;
const EDITED: [&str; 2] = ["rings.glsl", "lattice.glsl"];

struct Shot {
    clock: f64,
    is_fading: bool,
}

fn shots(take: &Path) -> Vec<Shot> {
    let mut file = BufReader::new(std::fs::File::open(take).unwrap());
    file.skip_until(b'\n').unwrap();
    let mut records = flate2::bufread::GzDecoder::new(file);
    let mut shots = Vec::new();
    let mut head = [0; 5];
    while records.read_exact(&mut head).is_ok() {
        let [_kind, length @ ..] = head;
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        records.read_exact(&mut bytes).unwrap();
        let event: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        if let Some(clock) = event["shot"]["clock"].as_f64() {
            shots.push(Shot { clock, is_fading: !event["shot"]["mixed"].is_null() });
        }
    }
    shots
}

fn print_gaps<'a>(name: &str, pairs: impl Iterator<Item = &'a [Shot]>) {
    let gaps: Vec<f64> = pairs.map(|pair| 1e3 * (pair[1].clock - pair[0].clock)).collect();
    let longest = gaps.iter().copied().fold(0.0, f64::max);
    let count = gaps.len();
    let late = gaps.iter().filter(|&&gap| gap > 2e3 / 60.0).count();
    println!(
        "{name}: {count} gaps, median {:.1} ms, longest {longest:.1} ms, {late} over two frames",
        median(gaps)
    );
}

/// Calls `tick` so many times in each second, with the number of the call.
fn pace(seconds: u32, rate: u32, mut tick: impl FnMut(u32)) {
    let started = Instant::now();
    for number in 0..seconds * rate {
        let due = started + Duration::from_secs(number.into()) / rate;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        tick(number);
    }
}

/// Each seventh is broken. After `versions` saves, the same texts come again.
fn save(folder: &Path, number: u32, versions: u32) {
    let name = EDITED[number as usize % EDITED.len()];
    let text = std::fs::read_to_string(Path::new("examples/set").join(name)).unwrap();
    let edited = text.replace("exp(-light)", &format!("exp(-light * 1.{:06})", number % versions));
    let mistake = if number % 7 == 6 { "oops" } else { "" };
    std::fs::write(folder.join("new"), edited + mistake).unwrap();
    std::fs::rename(folder.join("new"), folder.join(name)).unwrap();
}

fn main() {
    let minutes: u32 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(30);
    let versions = if std::env::args().any(|argument| argument == "known") { 4 } else { u32::MAX };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for entry in std::fs::read_dir("examples/set").unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
    }
    // Mesa makes no missing parent of this folder, and would run without its cache.
    std::fs::create_dir(folder.join("cache")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    command.current_dir(folder).env("MESA_SHADER_CACHE_DIR", folder.join("cache/mesa"));
    command.args(EDITED).arg(".");
    command.args("--transition iris.glsl --osc 0 --take show.take --width 320 --height 180".split(' '));
    let window = Window::open(command);
    window.prints("compiled");
    let started = Instant::now();
    let osc = Osc::to(&window);
    let process = window.program.0.id();
    // Pages of libraries are left out, since the system may drop them at any time.
    let print_memory = |when: &str| println!("{when}: {:.1} MB", megabytes(process, "RssAnon").unwrap());
    // The take's clock starts a moment before this one, so a second at each end of a phase is not judged.
    let phase = |work: &dyn Fn()| -> Range<f64> {
        let start = started.elapsed().as_secs_f64();
        work();
        start + 1.0..started.elapsed().as_secs_f64() - 1.0
    };

    std::thread::sleep(Duration::from_secs(3));
    let quiet = phase(&|| std::thread::sleep(Duration::from_secs(PHASE_SECONDS.into())));
    print_memory("before the flood");
    let flood = phase(&|| {
        pace(PHASE_SECONDS, 10_000, |number| match number % 3 {
            0 => osc.send("/1/fader1", [fastrand::f32()]),
            1 => osc.send(&format!("/nobody/{number}"), [1]),
            _ => osc.send_bytes(b"/1/fader1\0\0\0,fff"),
        });
    });
    print_memory("after it");
    let show = phase(&|| {
        pace(60 * minutes, 30, |number| {
            osc.send("/1/fader1", [fastrand::f32()]);
            if number % 30 == 0 {
                save(folder, number / 30, versions);
            }
            if number % 90 == 45 {
                osc.send("/scene", [(number / 90 + 1) as i32 % 3]);
            }
            if number % 5400 == 5399 {
                print_memory(&format!("after {} minutes", (number + 1) / 1800));
            }
        });
    });
    window.quit();

    let take = folder.join("show.take");
    let shots = shots(&take);
    let within = |phase: Range<f64>| shots.windows(2).filter(move |pair| phase.contains(&pair[0].clock));
    print_gaps("undisturbed", within(quiet));
    print_gaps("10,000 packets a second", within(flood));
    print_gaps("the show", within(show));
    let switches = shots.windows(3).filter(|three| !three[0].is_fading && three[1].is_fading);
    print_gaps("after the first frame of a fade", switches.map(|three| &three[1..]));
    let hours = shots.last().unwrap().clock / 3600.0;
    println!("the take: {:.1} MB an hour", take.metadata().unwrap().len() as f64 / 1e6 / hours);
}
