//! Time that wraps: in a long show, and with a scene's `period`.

use grimoire_harness::desktop::Window;
use image::RgbaImage;

use crate::support::{Project, painting};
use crate::takes::{assert_same, recorded, rendered};

/// Records at least so many frames of the window, at 20 frames a second.
fn record(project: &Project, arguments: &str, frames: usize) -> Vec<RgbaImage> {
    let common = "--record --fps 20 --take show.take --width 64 --height 36";
    let window = Window::open(project.command(&format!("set/a.glsl {arguments} {common}")));
    window.prints("compiled");
    window.plays(frames + 3);
    window.quit();
    recorded(project, "set")
}

#[test]
fn after_ten_days_every_frame_has_its_own_time_and_beat_and_keys_keep_the_true_time() {
    let toml = "beat = { tempo = 120 }\nday = { uniform = 0.0, keys = [{ time = 0, value = 0 }, { time = 1728000, value = 0.8 }] }";
    let shader = painting("vec3(fract(iTime), fract(beat / 2.), day)");
    let project = Project::new().with("set/a.glsl", format!("/*\n{toml}\n[[pass]]\n*/\n{shader}"));
    for (number, frame) in record(&project, "--start 864000", 19)[..19].iter().enumerate() {
        let [time, beat, day, _] = frame[(0, 0)].0;
        let expected = (number as f64 * 12.75).round() as u8;
        assert!(time.abs_diff(expected) <= 1 && beat.abs_diff(expected) <= 1, "{number}: {time} {beat}");
        assert_eq!(day, 102);
    }
}

/// Red says whether the time is late, and green goes through a buffer. Blue is noise that moves.
fn across_a_wrap(feedback: &str) -> Project {
    let toml = "[a]\n[[pass]]\nbuffer = 'a'\ns = 'a'\n[[pass]]\ns = 'a'";
    let buffer = painting(&format!("vec3(iTime > 1e4) + {feedback}"));
    let noise = "fract(sin(dot(p, vec2(12.9, 78.2))) * 437.5 + iTime)";
    let screen = painting(&format!("vec3(iTime > 1e4, texelFetch(s, ivec2(p) ^ 1, 0).r, {noise})"));
    let text = format!("/*\n{toml}\n*/\n#ifdef GRIM_PASS_0\n{buffer}\n#else\n{screen}\n#endif");
    Project::new().with("set/a.glsl", text)
}

#[test]
fn a_wrap_dissolves_in_the_window_and_in_its_take() {
    let project = across_a_wrap("0.");
    let frames = record(&project, "--start 21299.75", 30);
    for (number, frame) in frames.iter().enumerate() {
        let expected = (255.0 * (1.0 - (number as f64 - 5.0) / 20.0).clamp(0.0, 1.0)).round() as u8;
        let [red, green, ..] = frame[(9, 9)].0;
        assert!(red.abs_diff(expected) <= 1 && green == red, "{number}: {red} {green}");
    }
    assert_same(&rendered(&project, "--take show.take"), &frames);
    assert_same(&rendered(&project, "--take show.take --frames 12..16"), &frames[12..16]);
    let smoothed = &rendered(&project, "--take show.take --frames 15..16 --samples 4")[0];
    assert!(smoothed.pixels().all(|pixel| pixel[0].abs_diff(128) <= 1 && pixel[1] == pixel[0]));
    // An export of the scene itself has the true time.
    assert_eq!(rendered(&project, "set/a.glsl --start 30000 --frames 1 --size 8x8")[0][(0, 0)][0], 255);
}

#[test]
fn a_simulation_is_not_drawn_twice_at_a_wrap() {
    let project = across_a_wrap("0. * texelFetch(s, ivec2(p), 0).rgb");
    let reds: Vec<_> =
        record(&project, "--start 21299.875", 6).iter().map(|frame| frame[(9, 9)][0]).collect();
    assert_eq!(reds[..6], [255, 255, 255, 0, 0, 0]);
}

/// A period of half a second, with keys, beats, a deck that has no period and a deck that has a shorter one.
pub fn looping() -> Project {
    let toml = "period = 0.5\nbeat = { tempo = 240 }\nramp = { uniform = 0.0, keys = [{ time = 0, value = 0 }, { time = 0.5, value = 1 }] }\n\
                plain = { scene = 'plain.glsl' }\nquick = { scene = 'quick.glsl' }\n[[pass]]\nplain = 'plain'\nquick = 'quick'";
    let columns =
        "p.x < 1. ? vec3(2. * iTime, ramp, beat / 2.) : vec3(texture(plain, p).r, texture(quick, p).r, 0)";
    let clock = painting("vec3(2. * iTime)");
    Project::new()
        .with("set/a.glsl", format!("/*\n{toml}\n*/\n{}", painting(columns)))
        .with("set/plain.glsl", &clock)
        .with("set/quick.glsl", format!("/*\nperiod = 0.25\n[[pass]]\n*/\n{clock}"))
}

#[test]
fn a_period_repeats_time_keys_beats_and_decks_in_the_window_and_in_render() {
    let project = looping();
    let one_period = rendered(&project, "set/a.glsl --fps 20 --size 64x36");
    assert_eq!(one_period.len(), 10);
    assert_eq!([0, 1].map(|x| one_period[6][(x, 0)][0]), [153; 2]);
    assert_eq!((one_period[6][(0, 0)].0, one_period[7][(1, 0)][1]), ([153, 153, 153, 255], 51));
    let is_near =
        |one: &RgbaImage, other: &RgbaImage| one.iter().zip(other.iter()).all(|(a, b)| a.abs_diff(*b) <= 1);
    let later = rendered(&project, "set/a.glsl --fps 20 --size 64x36 --frames 2000000..2000020");
    for frames in [later, record(&project, "", 25)] {
        let other =
            frames.iter().zip(one_period.iter().cycle()).position(|(one, first)| !is_near(one, first));
        assert_eq!(other, None);
    }
    let blurred = rendered(&project, "set/a.glsl --fps 20 --size 4x4 --frames 11 --samples 4 --shutter 180");
    assert!(is_near(&blurred[0], &blurred[10]));
}

#[test]
fn frames_of_another_period_are_not_kept() {
    let project = looping();
    let arguments = "render set/a.glsl --fps 20 --size 4x4 --frames 9 --out out --skip-existing";
    project.run(arguments).succeeds();
    let text = String::from_utf8(project.read("set/quick.glsl")).unwrap();
    project.write("set/quick.glsl", text.replace("0.25", "0.125"));
    project.run(arguments).fails_with(1, "");
}

#[test]
#[cfg(feature = "media")]
fn a_sound_pass_repeats_with_the_period() {
    let shader = format!("{}\nvec2 mainSound(float time) {{ return vec2(time); }}", painting("vec3(0)"));
    let project =
        Project::single("period = 0.5\nduration = 1.2\n[[pass]]\n[[pass]]\noptions.sound = true", &shader);
    project.run("render scene.glsl --out a.wav").succeeds();
    let mut reader = hound::WavReader::open(project.path("a.wav")).unwrap();
    let samples: Vec<i32> = reader.samples().map(Result::unwrap).collect();
    let period = reader.spec().sample_rate as usize;
    assert!(samples[period - 1] > 0 && samples[period] == 0);
    assert!(samples[..period] == samples[period..2 * period]);
}
