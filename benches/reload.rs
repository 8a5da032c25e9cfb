//! The real window, under Xvfb, on a scene of ten passes: from a save to its pixels, memory over many saves, and CPU while paused.

use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_harness::desktop::Window;
use grimoire_harness::process::{median, megabytes};

const PASSES: usize = 10;

/// The last pass has a level of its own. Every other adds nothing to the one before.
fn shader(level: u8, salt: u64) -> String {
    format!(
        "void main() {{ gl_FragColor = texelFetch(before, ivec2(gl_FragCoord.xy), 0) + vec4({level}.0 / 255.0, fract(iTime * {salt}.0), 0, 0); }}"
    )
}

/// User and system time together, in hundredths of a second.
fn cpu_ticks(process: u32) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mut toml = String::from("[b0]\nbuffer = 'u8'\n");
    for number in 1..=PASSES {
        let target = if number < PASSES {
            format!("buffer = 'b{number}'\n[b{number}]\nbuffer = 'u8'")
        } else {
            String::new()
        };
        toml += &format!("[[pass]]\nfragment = '{number}.frag'\nbefore = 'b{}'\n{target}\n", number - 1);
        std::fs::write(path(&format!("{number}.frag")), shader(0, number as u64)).unwrap();
    }
    std::fs::write(path("grim.toml"), toml).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
    command
        .arg(folder.path())
        .args(["--width", "320", "--height", "180"])
        .env("MESA_SHADER_CACHE_DIR", path("cache"));
    let window = Window::open(command);
    window.prints("compiled");
    let save = |level: u8, salt: u64| {
        std::fs::write(path("new"), shader(level, salt)).unwrap();
        let started = Instant::now();
        std::fs::rename(path("new"), path("5.frag")).unwrap();
        window.until([9, 9], |pixel| pixel[0] == level);
        1e3 * started.elapsed().as_secs_f64()
    };
    let times =
        |salt: fn(u64) -> u64| (0..100).map(|number| save(1 + number as u8 % 2, salt(number))).collect();
    println!(
        "save to pixels, median of 100, with a shader new to the driver: {:.1} ms",
        median(times(|number| 100 + number))
    );
    println!("the same with one that the driver has in its cache: {:.1} ms", median(times(|_| 7)));
    let after_a_pause = |number: u64| {
        std::thread::sleep(Duration::from_secs(3));
        save(1 + number as u8 % 2, 500 + number)
    };
    println!("a new one after a pause, median of 20: {:.1} ms", median((0..20).map(after_a_pause).collect()));

    let process = window.program.0.id();
    for number in 0..=1000 {
        save(1 + (number % 2) as u8, 1000 + number);
        if number % 250 == 0 {
            println!("memory after {number} more saves: {:.1} MB", megabytes(process, "RssAnon").unwrap());
        }
    }
    // The last save is optimised a second after it.
    window.xdotool("key F1 sleep 3");
    let before = cpu_ticks(process);
    std::thread::sleep(Duration::from_secs(10));
    println!("paused for 10 s: {:.1}% of one core", (cpu_ticks(process) - before) as f64 / 10.0);
}
