//! How the time and the peak memory of an export grow, from a tenth of a large job to all of it.
//!
//! Run it as `cargo bench --bench scale -- [WORD]`, for the jobs with that word in their names. It needs Linux, ffmpeg
//! and GNU time. It fails if a job grows by more than it may.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use grimoire_harness::process::bench_arguments;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// In kibibytes, for `ulimit`.
const MEMORY_CAP: u64 = 4 << 20;
const FLAT: f64 = 1.25;
const LINEAR: f64 = 12.0;
/// Seeking is so quick that the start of the program is most of the time, and that wanders.
const STEADY: f64 = 2.0;
const SAMPLING: &str = "void mainImage(out vec4 c, vec2 p) { c = texture(t, p / iResolution.xy); }";
const PLASMA: &str =
    "void mainImage(out vec4 c, vec2 p) { c = 0.5 + 0.5 * sin(p.xyxy / 9. + iTime * vec4(1, 2, 3, 4)); }";

struct Job {
    name: &'static str,
    /// The most that its time and its memory may be multiplied by.
    limits: [f64; 2],
    /// Writes `scene.glsl` for so many tenths into the working folder, and returns the options of `render`.
    prepare: fn(u32) -> Outcome<String>,
}

const JOBS: [Job; 14] = [
    Job { name: "100,000 frames to PNG", limits: [LINEAR, FLAT], prepare: |tenths| frames(tenths, "out") },
    Job {
        name: "100,000 frames to MP4",
        limits: [LINEAR, FLAT],
        prepare: |tenths| frames(tenths, "out.mp4"),
    },
    Job {
        name: "100,000 frames to GIF",
        limits: [LINEAR, FLAT],
        prepare: |tenths| frames(tenths, "out.gif"),
    },
    Job {
        name: "an hour of sound to WAV",
        limits: [LINEAR, FLAT],
        prepare: |tenths| sound(tenths, "out.wav"),
    },
    Job {
        name: "an hour of sound to MP4",
        limits: [LINEAR, FLAT],
        prepare: |tenths| sound(tenths, "out.mp4"),
    },
    Job { name: "a start late in a clip", limits: [STEADY, FLAT], prepare: |tenths| late(tenths, "video") },
    Job { name: "a start late in a track", limits: [STEADY, FLAT], prepare: |tenths| late(tenths, "audio") },
    Job { name: "1,000 passes", limits: [LINEAR; 2], prepare: passes },
    Job { name: "30 videos", limits: [LINEAR; 2], prepare: videos },
    Job { name: "an 8K picture", limits: [LINEAR; 2], prepare: picture },
    Job { name: "a million faces", limits: [LINEAR; 2], prepare: model },
    Job {
        name: "100,000 frames to WebM",
        limits: [LINEAR, FLAT],
        prepare: |tenths| frames(tenths, "out.webm"),
    },
    Job { name: "1,000 samples", limits: [LINEAR, FLAT], prepare: samples },
    Job { name: "a 20000x14000 PNG", limits: [LINEAR, FLAT], prepare: poster },
];

fn scene(toml: &str, glsl: &str) -> Outcome<()> {
    Ok(std::fs::write("scene.glsl", format!("/*\n{toml}\n*/\n{glsl}"))?)
}

fn ffmpeg(arguments: &str) -> Outcome<()> {
    let status = Command::new("ffmpeg").args(["-v", "error", "-y"]).args(arguments.split(' ')).status()?;
    if status.success() { Ok(()) } else { Err(format!("ffmpeg {arguments} failed").into()) }
}

/// An hour of picture and sound.
fn long_clip() -> Outcome<()> {
    if !Path::new("hour.mp4").exists() {
        ffmpeg("-f lavfi -i testsrc=s=160x90:d=10 -f lavfi -i sine=d=10 -pix_fmt yuv420p -g 50 part.mp4")?;
        ffmpeg("-stream_loop 359 -i part.mp4 -c copy hour.mp4")?;
    }
    Ok(())
}

fn frames(tenths: u32, output: &str) -> Outcome<String> {
    scene("[[pass]]", PLASMA)?;
    Ok(format!("--size 16x16 --fps 50 --frames {} -o {output}", 10_000 * tenths))
}

fn sound(tenths: u32, output: &str) -> Outcome<String> {
    long_clip()?;
    scene("[t]\naudio = 'hour.mp4'\n[[pass]]\nt = 't'", SAMPLING)?;
    Ok(format!("--size 16x16 --fps 2 --frames {} -o {output}", 720 * tenths))
}

fn late(tenths: u32, kind: &str) -> Outcome<String> {
    long_clip()?;
    scene(&format!("[t]\n{kind} = 'hour.mp4'\n[[pass]]\nt = 't'"), SAMPLING)?;
    Ok(format!("--size 64x64 --start {} --frames 30 -o out.mp4", 350 * tenths))
}

fn passes(tenths: u32) -> Outcome<String> {
    let mut toml = String::from("[b0]\n");
    for number in 1..100 * tenths {
        writeln!(toml, "[b{number}]\n[[pass]]\nbuffer = 'b{number}'\nt = 'b{}'", number - 1)?;
    }
    writeln!(toml, "[[pass]]\nt = 'b{}'", 100 * tenths - 1)?;
    scene(&toml, SAMPLING)?;
    Ok("--size 64x64 --frames 10 -o out".into())
}

fn videos(tenths: u32) -> Outcome<String> {
    ffmpeg("-f lavfi -i testsrc=s=640x360:d=2 -f lavfi -i sine=d=2 -pix_fmt yuv420p clip.mp4")?;
    let mut toml = String::new();
    for number in 0..3 * tenths {
        writeln!(toml, "[v{number}]\nvideo = 'clip.mp4'")?;
        writeln!(toml, "[[pass]]\nt = 'v{number}'\nblend = {{ src = 'one', dst = 'one' }}")?;
    }
    scene(&toml, SAMPLING)?;
    Ok("--size 64x64 --fps 25 --frames 60 -o out.mp4".into())
}

fn picture(tenths: u32) -> Outcome<String> {
    let size = format!("7680x{}", 432 * tenths);
    ffmpeg(&format!("-f lavfi -i testsrc=s={size} -frames:v 1 large.png"))?;
    scene("[t]\nimage = 'large.png'\n[[pass]]\nt = 't'", SAMPLING)?;
    Ok(format!("--size {size} -o out.png"))
}

fn model(tenths: u32) -> Outcome<String> {
    let mut obj = String::new();
    for face in 0..100_000 * tenths {
        let [x, y] = [face % 1000, face / 1000].map(|step| f64::from(step) / 500.0 - 1.0);
        writeln!(
            obj,
            "v {x:.3} {y:.3} 0\nv {:.3} {y:.3} 0\nv {x:.3} {:.3} 0\nf -3 -2 -1",
            x + 0.002,
            y + 0.002
        )?;
    }
    std::fs::write("large.obj", obj)?;
    let vertex = "in vec3 position; void main() { gl_Position = vec4(position, 1); }";
    let glsl = format!("#ifdef GRIM_VERTEX\n{vertex}\n#else\n{PLASMA}\n#endif");
    scene("[m]\nmodel = 'large.obj'\n[[pass]]\ndraw = { model = 'm' }", &glsl)?;
    Ok("--size 256x256 --frames 2 -o out".into())
}

fn samples(tenths: u32) -> Outcome<String> {
    scene("[[pass]]", PLASMA)?;
    Ok(format!("--samples {} --shutter 180 -o out.png", 100 * tenths))
}

fn poster(tenths: u32) -> Outcome<String> {
    scene("[[pass]]", PLASMA)?;
    Ok(format!("--size 20000x{} -o out.png", 1400 * tenths))
}

/// Returns the seconds, and the peak in megabytes.
fn measure(options: &str) -> Outcome<[f64; 2]> {
    _ = std::fs::remove_dir_all("out");
    let script =
        format!("ulimit -d {MEMORY_CAP}; exec time -o peak -f %M \"$0\" render scene.glsl {options}");
    let started = Instant::now();
    let output = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_grimoire")]).output()?;
    let seconds = started.elapsed().as_secs_f64();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let kibibytes: f64 = std::fs::read_to_string("peak")?.trim().parse()?;
    Ok([seconds, kibibytes * 1024.0 / 1e6])
}

fn main() -> Outcome<()> {
    let word = bench_arguments().next().unwrap_or_default();
    let scratch = tempfile::tempdir()?;
    std::env::set_current_dir(&scratch)?;
    let mut excessive = Vec::new();
    for job in JOBS.iter().filter(|job| job.name.contains(&word)) {
        let small = measure(&(job.prepare)(1)?)?;
        let [seconds, megabytes] = measure(&(job.prepare)(10)?)?;
        let growth = [seconds / small[0], megabytes / small[1]];
        println!(
            "{:24} {seconds:6.1} s, {:4.1} times a tenth's; {megabytes:4.0} MB, {:4.2} times",
            job.name, growth[0], growth[1]
        );
        if growth[0] > job.limits[0] || growth[1] > job.limits[1] {
            excessive.push(job.name);
        }
    }
    if excessive.is_empty() { Ok(()) } else { Err(format!("these grew too much: {excessive:?}").into()) }
}
