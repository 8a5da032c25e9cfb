//! A performance is recorded in the window, and drawn again offscreen.

use grimoire_harness::desktop::{Window, eventually};
use grimoire_harness::osc::Osc;
use image::RgbaImage;

use crate::decks::COUNTER;
use crate::support::{Project, entries, painting};

/// The frames of `--record`, whose folder is the only one in that of the scene.
pub fn recorded(project: &Project, scene_folder: &str) -> Vec<RgbaImage> {
    let folder = entries(project.path(scene_folder)).into_iter().find(|path| path.is_dir()).unwrap();
    (0..entries(&folder).len())
        .map(|number| image::open(folder.join(format!("{number}.png"))).unwrap().into_rgba8())
        .collect()
}

pub fn rendered(project: &Project, arguments: &str) -> Vec<RgbaImage> {
    _ = std::fs::remove_dir_all(project.path("out"));
    project.run(&format!("render {arguments} --out out")).succeeds();
    project.names("out").iter().map(|name| project.png(&format!("out/{name}"))).collect()
}

#[track_caller]
pub fn assert_same(replayed: &[RgbaImage], recorded: &[RgbaImage]) {
    assert_eq!(replayed.len(), recorded.len());
    assert_eq!(replayed.iter().zip(recorded).position(|(one, other)| one != other), None);
}

/// Each input has a column, and the deck has the rest.
fn everything(tint: &str) -> String {
    let toml = "beat = { tempo = 120 }\nlevel = { uniform = 0.0 }\nkeys = { keyboard = true }\n\
                deck = { scene = 'counter.glsl' }\n[[pass]]\nkeys = 'keys'\ndeck = 'deck'";
    let columns = format!(
        "p.x < 6. ? vec3(fract(float[](iTime, beat, level, iMouse.x / 64., iDate.w, texelFetch(keys, ivec2(65, 2), 0).r / 2.)[int(p.x)]))
            : texelFetch(deck, ivec2(p), 0).rgb + {tint}"
    );
    format!("/*\n{toml}\n*/\n{}", painting(&columns))
}

#[test]
fn a_take_gives_the_recorded_frames_byte_for_byte() {
    let project = Project::new().with("set/a.glsl", everything("0.")).with("set/counter.glsl", COUNTER);
    let arguments = "set/a.glsl set/counter.glsl --fade 0.2 --record --fps 30 --take show.take --osc 0 --width 64 --height 36";
    let window = Window::open(project.command(arguments));
    window.prints("for the transition");
    let osc = Osc::to(&window);
    window.act(&["mousemove 20 20 mousedown 1", "mousemove 40 9", "mouseup 1 key a F6 sleep 0.3 key F6"]);
    osc.send("/uniform/level", [0.3f32]);
    osc.send("/uniform/deck/gain", [2]);
    project.save("set/a.glsl", everything("vec3(0, 0, 1)"));
    window.until([50, 9], |pixel| pixel[2] == 255);
    window.xdotool("key 2");
    window.plays(15);
    window.xdotool("key F1");
    project.save("set/counter.glsl", COUNTER.replace("p.y < 1.", "0.2"));
    window.until([50, 9], |pixel| pixel[1] == 51);
    window.act(&["key F3", "key F2"]);
    for (keys, frames) in [("F1 1", 3), ("2", 3), ("1", 12), ("F4", 6)] {
        window.xdotool(&format!("key {keys}"));
        window.plays(frames);
    }
    project.save("set/a.glsl", "oops");
    window.prints("error");
    window.quit();

    let frames = recorded(&project, "set");
    assert!(frames.len() > 30);
    assert_same(&rendered(&project, "--take show.take"), &frames);
    assert_same(&rendered(&project, "--take show.take --frames 20..30"), &frames[20..30]);
    std::fs::rename(project.path("set"), project.path("moved")).unwrap();
    assert_same(&rendered(&project, "moved/a.glsl --take show.take --untrusted"), &frames);
    project
        .run("render moved/a.glsl --take show.take --frames 9999 -o a.png")
        .fails_with(1, "it runs from 0 to");
}

#[test]
fn what_is_drawn_again_after_the_last_recorded_frame_adds_no_frame() {
    let project = Project::new().with("set/a.glsl", painting("vec3(iFrame / 255., 0, 0)"));
    let arguments = "set/a.glsl --record --fps 30 --take show.take --width 64 --height 36";
    let window = Window::open(project.command(arguments));
    window.until([9, 9], |pixel| pixel[0] > 5);
    window.xdotool("key F1");
    project.save("set/a.glsl", painting("vec3(iFrame / 255., 0, 1)"));
    window.until([9, 9], |pixel| pixel[2] == 255);
    window.quit();
    assert_same(&rendered(&project, "--take show.take"), &recorded(&project, "set"));
}

#[test]
fn a_slow_show_is_smooth_at_any_size_and_with_samples() {
    let project =
        Project::new().with("a.glsl", painting("vec3(iTime / 2., iMouse.x / iResolution.x, p.x < 2.5)"));
    let window = Window::open(project.command("a.glsl --fps 5 --take show.take --width 64 --height 36"));
    window.prints("compiled");
    window.xdotool("mousemove 16 9 click 1");
    window.until([9, 9], |pixel| pixel[1] > 0);
    window.plays(8);
    window.quit();
    let frames = rendered(&project, "--take show.take --fps 25 --size 256x8 --samples 4");
    let mut reds: Vec<_> = frames.iter().map(|frame| frame[(0, 0)][0]).collect();
    reds.dedup();
    // The window had only 11 levels, five a second.
    assert!(reds.is_sorted() && reds.len() > 22, "{reds:?}");
    let [_, green, blue, _] = frames[frames.len() - 1][(2, 0)].0;
    assert!(green == 64 && blue.abs_diff(128) <= 1, "{green} {blue}");
}

#[test]
fn a_take_outlives_a_crash_and_a_second_start() {
    let project = Project::new().with("a.glsl", painting("vec3(iFrame / 255.)"));
    let arguments = "a.glsl --record --fps 30 --take show.take --width 64 --height 36";
    let mut window = Window::open(project.command(arguments));
    let seen = window.until([9, 9], |pixel| pixel[0] > 75)[0];
    // With no more frames to push them out, the last ones reach the file only if it is flushed.
    window.xdotool("key F1");
    let has_frame = || project.run(&format!("render --take show.take --frames {seen} -o a.png")).status == 0;
    assert!(eventually(|| has_frame().then_some(())).is_some());
    window.program.0.kill().unwrap();
    window.program.0.wait().unwrap();
    let window = Window::open(project.command(arguments));
    window.prints("the earlier take is now show.1.take");
    window.quit();
    assert!(project.run("render --take show.1.take -o a.png").succeeds().stderr.contains("is cut off"));
    let frames = rendered(&project, "--take show.1.take");
    assert!(frames.len() >= usize::from(seen), "{} of {seen}", frames.len());
    assert_eq!(frames[40][(0, 0)][0], 40);

    let whole = project.read("show.1.take");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let mut damaged = whole[..random.usize(1..whole.len())].to_vec();
        let place = random.usize(..damaged.len());
        damaged[place] ^= random.u8(..);
        project.write("bad.take", damaged);
        let run = project.run("render --take bad.take -o a.png");
        assert!(run.status == 0 || run.status == 1 && run.stderr.contains("error"), "{}", run.stderr);
    }
    project.run("render --take a.glsl -o a.png").fails_with(1, "it is not one that `grimoire --take` wrote");
}

#[test]
fn a_stranger_s_take_reads_nothing_outside_its_folder() {
    let project = Project::new()
        .with("theirs/a.glsl", painting("texture(iChannel0, p).rgb"))
        .with_picture("mine/secret.png", &[[9; 3]]);
    for (number, arguments) in
        ["theirs/a.glsl --input mine/secret.png", "mine/a.glsl"].into_iter().enumerate()
    {
        project.write("mine/a.glsl", painting("vec3(9) / 255."));
        let window = Window::open(
            project.command(&format!("{arguments} --take theirs/{number}.take --width 64 --height 36")),
        );
        window.shows([9, 9], [9; 3]);
        window.quit();
        let render = format!("render --take theirs/{number}.take -o a.png");
        project.run(&render).succeeds();
        project.run(&format!("{render} --untrusted")).fails_with(1, "`--untrusted` forbids this");
    }
}

#[test]
#[cfg(feature = "media")]
fn what_the_microphone_gave_is_seen_and_heard_again() {
    let toml = "mic = { microphone = true }\nloud = { uniform = 0.0, follow = { audio = 'mic' } }\n[[pass]]\nmic = 'mic'";
    let project =
        Project::single(toml, &painting("vec3(texture(mic, p / iResolution.xy).r, loud, iFrame / 255.)"));
    let mut command = project.command("scene.glsl --record --fps 30 --take show.take --width 64 --height 36");
    command.args(["--allow", "microphone"]);
    command.env("GRIMOIRE_MICROPHONE", "audiotestsrc is-live=true wave=white-noise volume=0.5");
    let window = Window::open(command);
    window.until([9, 9], |pixel| pixel[2] > 40);
    window.quit();
    let frames = recorded(&project, ".");
    assert!(frames[30][(9, 9)][1] > 60);
    assert_same(&rendered(&project, "--take show.take"), &frames);
    project.run("render --take show.take -o a.mov").succeeds();
    let samples = crate::ffmpeg::samples(&project, "a.mov");
    assert_eq!(samples.len(), frames.len() * 1470);
    let power = samples[9000..50_000].iter().map(|[left, _]| left * left).sum::<f32>() / 41_000.0;
    assert!((0.05..0.1).contains(&power), "{power}");
}

#[test]
#[cfg(feature = "media")]
fn a_take_s_sound_follows_its_switches() {
    let scene =
        |file: &str, colour| format!("/*\ns = {{ audio = '{file}' }}\n[[pass]]\n*/\n{}", painting(colour));
    let project = Project::new()
        .with("a.glsl", scene("a.wav", "vec3(iFrame / 255., 0, 0)"))
        .with("b.glsl", scene("b.wav", "vec3(0, iFrame / 255., 0)"));
    crate::clips::make_sound(&project, "a.wav", 30.0, |_| 0.5);
    crate::clips::make_sound(&project, "b.wav", 30.0, |time| -time / 10.0);
    let window = Window::open(
        project.command("a.glsl b.glsl --record --fps 30 --take show.take --width 64 --height 36"),
    );
    assert!(
        eventually(|| (window.pixel([9, 9])[0] > 20 && window.log().contains("for b.glsl")).then_some(()))
            .is_some()
    );
    window.xdotool("key 2");
    window.until([9, 9], |pixel| pixel[1] > 35);
    window.quit();
    let frames = recorded(&project, ".");
    project.run("render --take show.take -o show.wav").succeeds();
    let samples = crate::ffmpeg::samples(&project, "show.wav");
    let level_at = |number: usize| samples[number * 1470][0];
    let second_of_b = frames.iter().position(|frame| frame[(0, 0)][1] == 30).unwrap();
    assert!(
        (level_at(10) - 0.5).abs() < 0.002 && (level_at(second_of_b) + 0.1).abs() < 0.002,
        "{}",
        level_at(second_of_b)
    );
}
