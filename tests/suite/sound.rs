//! Audio as a texture, the sound pass, and what is heard.

use std::f64::consts::TAU;

use grimoire_harness::desktop::{Window, eventually};

use crate::clips::{hear, make, make_sound};
use crate::support::{Project, Run, painting};

const BIN_64_HERTZ: f64 = 1378.125;
const TEXELS: &str = "vec3(texelFetch(a, ivec2(p), 0).r, a_Resolution.x == iResolution.x, a_Time / 2.55)";

fn listening(resource: &str) -> Project {
    Project::single(&format!("[music]\n{resource}\n[[pass]]\na = 'music'"), &painting(TEXELS))
}

/// The spectrum, and then the waveform.
fn rows(project: &Project, name: &str) -> [Vec<u8>; 2] {
    let picture = project.png(name);
    [1, 0].map(|y| (0..picture.width()).map(|x| picture[(x, y)][0]).collect())
}

#[test]
fn the_spectrum_matches_the_test_vector_of_web_audio() {
    let project = listening("audio = 'sine.wav'");
    make_sound(&project, "sine.wav", 4.0, |time| 0.01 * (TAU * BIN_64_HERTZ * time).sin());
    project.run("render scene.glsl --size 512x2 --start 1 --frames 60 -o out").succeeds();
    for (name, peak) in
        [("out/00000.png", [43, 101, 118, 101, 43]), ("out/00059.png", [94, 152, 169, 152, 94])]
    {
        assert_eq!(rows(&project, name)[0], [&[0; 62][..], &peak, &[0; 445]].concat());
    }
    assert_eq!(project.png("out/00000.png")[(0, 1)].0, [0, 255, 100, 255]);
}

#[test]
fn the_waveform_is_the_oldest_quarter_of_the_samples_up_to_the_time_and_loops() {
    let project = listening("audio = 'ramp.wav'\nbands = 100");
    make_sound(&project, "ramp.wav", 6.0, |time| ((time * 44_100.0).round() % 251.0 - 128.0) / 128.0);
    project.run("render scene.glsl --size 100x2 --fps 0.4 --frames 6 -o out").succeeds();
    assert_eq!(rows(&project, "out/00000.png"), [[0; 100], [128; 100]]);
    for number in 1..6 {
        let expected: Vec<u8> =
            (0..100).map(|n| ((number * 110_250 - 400 + n) % 264_600 % 251) as u8).collect();
        assert_eq!(rows(&project, &format!("out/0000{number}.png"))[1], expected, "frame {number}");
    }
    assert_eq!(project.png("out/00003.png")[(0, 0)][2], 150);
}

#[test]
fn a_range_has_the_bytes_of_a_whole_run_with_video_audio_and_feedback() {
    let resources = "[music]\naudio = 'both.webm'\n[clip]\nvideo = 'both.webm'\n[trail]\n";
    let colour = "0.3 * (texture(a, p / 64.).rrr + texture(v, p / 16.).rgb + texture(t, p / 16.).rgb)";
    for first_pass in ["[[pass]]\nbuffer = 'trail'\na = 'music'\nv = 'clip'\nt = 'trail'\n", ""] {
        let project = Project::single(
            &format!("{resources}{first_pass}[[pass]]\na = 'music'\nv = 'clip'\nt = 'trail'"),
            &painting(colour),
        );
        let picture =
            "videotestsrc pattern=snow num-buffers=20 ! video/x-raw,width=32,height=32 ! vp8enc ! m.";
        make(
            &project,
            "both.webm",
            &format!(
                "{picture} audiotestsrc wave=pink-noise volume=0.05 num-buffers=30 ! vorbisenc ! webmmux name=m"
            ),
        );
        for arguments in ["60 -o whole", "25 -o parts", "25..47 -o parts", "47..60 -o parts"] {
            project.run(&format!("render scene.glsl --size 16x16 --frames {arguments}")).succeeds();
        }
        assert_eq!(project.contents("parts"), project.contents("whole"));
        assert_ne!(project.read("whole/00050.png"), project.read("whole/00051.png"));
    }
}

#[test]
fn the_microphone_runs_with_a_test_source_in_place_of_the_device() {
    let project = listening("microphone = true");
    let with_source = |arguments, source: &str| {
        let mut command = project.command(arguments);
        command.env("GRIMOIRE_MICROPHONE", source).args(["--allow", "microphone"]);
        command
    };
    let sine = format!("audiotestsrc is-live=true freq={BIN_64_HERTZ} volume=0.01");
    Run::of(with_source("render scene.glsl --size 512x2 --frames 60 -o a.png", &sine)).succeeds();
    assert_eq!(rows(&project, "a.png")[0][62..67], [94, 152, 169, 152, 94]);
    let window = Window::open(with_source("scene.glsl --width 512 --height 2", &sine));
    window.until([64, 1], |pixel| pixel[0] == 169);
    window.quit();

    Run::of(with_source("render scene.glsl -o a.png", "nosuchsrc")).fails_with(1, "cannot play `music`");
    project.write("scene.glsl", listening("microphone = true\noptional = true").read("scene.glsl"));
    Run::of(with_source("render scene.glsl --size 512x2 -o a.png", "nosuchsrc"))
        .fails_with(0, "a placeholder takes its place");
    assert_eq!(rows(&project, "a.png"), [[0; 512], [128; 512]]);
}

#[test]
fn a_window_plays_its_audio_and_its_sound_pass_and_needs_no_sound_device() {
    let from_file = listening("audio = 'a.wav'");
    make_sound(&from_file, "a.wav", 0.5, |_| 0.25);
    let from_pass = Project::single(
        "[[pass]]\noptions.sound = true",
        "vec2 mainSound(float time) { return vec2(0.25); }",
    );
    for project in [&from_file, &from_pass] {
        let mut command = project.command("scene.glsl --width 512 --height 2");
        command
            .env("GRIMOIRE_SPEAKER", "filesink location=heard append=true sync=true buffer-mode=unbuffered");
        let window = Window::open(command);
        let heard =
            eventually(|| std::fs::read(project.path("heard")).ok().filter(|bytes| bytes.len() > 8 * 44_100));
        assert!(heard.unwrap().as_chunks().0.iter().all(|&bytes| f32::from_le_bytes(bytes) == 0.25));
        window.quit();
    }
    let window = Window::open(from_file.command("scene.glsl --width 512 --height 2"));
    window.until([9, 0], |pixel| pixel[0] == 160);
    let said = window.log();
    assert!(
        ["ALSA", "AL lib", "ALSOFT", "GLib", "GStreamer"].iter().all(|name| !said.contains(name)),
        "{said}"
    );
    window.quit();
}

#[test]
fn a_wave_file_has_the_sum_of_the_sounds_in_its_range() {
    let toml =
        "[music]\naudio = 'a.wav'\n[silenced]\naudio = 'a.wav'\nmute = true\n[[pass]]\noptions.sound = true";
    let project = Project::single(
        toml,
        "vec2 mainSound(int n, float time) { return vec2(float(n % 100) / 32768., time / 8.); }",
    );
    make_sound(&project, "a.wav", 0.1, |_| 0.25);
    project.run("render scene.glsl --frames 30..120 -o out.wav").succeeds();
    let samples: Vec<i16> =
        hound::WavReader::open(project.path("out.wav")).unwrap().samples().map(Result::unwrap).collect();
    assert_eq!(samples.len(), 2 * 66_150);
    for (&[left, right], number) in samples.as_chunks().0.iter().zip(22_050..) {
        assert_eq!(i32::from(left), 8192 + number % 100);
        assert!((f64::from(right) - 8192.0 - f64::from(number) / 44_100.0 * 4096.0).abs() < 0.6);
    }
    project.write("quiet.glsl", painting("vec3(0)"));
    project.run("render quiet.glsl -o out.wav").fails_with(1, "the scene makes no sound");
}

#[test]
fn an_export_plays_its_music_and_its_sound_pass_and_so_does_its_import() {
    let input = serde_json::json!({ "ctype": "music", "src": "/media/a/song.wav", "channel": 0, "id": 1, "sampler": {} });
    let passes = serde_json::json!([
        { "type": "image", "inputs": [input], "outputs": [], "code": painting("vec3(texelFetch(iChannel0, ivec2(0, 1), 0).r, iChannelTime[0], 0)") },
        { "type": "sound", "inputs": [], "outputs": [], "code": "vec2 mainSound(in int n, float time) { return vec2(0.125); }" },
    ]);
    let project = Project::new()
        .with("a.json", serde_json::json!({ "ver": "0.1", "info": {}, "renderpass": passes }).to_string());
    make_sound(&project, "song.wav", 1.0, |_| 0.25);
    project.run("import a.json imported").succeeds();
    for scene in ["a.json", "imported"] {
        project.run(&format!("render {scene} --size 1x1 --start 0.2 -o a.png")).succeeds();
        assert_eq!(project.png("a.png")[(0, 0)].0, [160, 51, 0, 255]);
        project.run(&format!("render {scene} --frames 6 -o a.wav")).succeeds();
        assert_eq!(hear(&project, "a.wav"), [0.375; 4410]);
    }
}
