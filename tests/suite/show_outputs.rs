//! `--output` and `--send`.

use grimoire_harness::desktop::{Window, eventually};

use crate::support::{GREEN, Project, painting};

#[test]
fn the_output_shows_only_the_picture_and_outlives_its_monitor() {
    let shader = painting("vec3(0, iResolution.xy == vec2(1000, 700), 0)");
    let project = Project::new().with("a.glsl", &shader);
    let mut window = Window::open(project.command("a.glsl --output 0 --width 700 --height 400"));
    window.turn_to("a.glsl");
    window.shows([200, 200], GREEN);
    window.until([690, 390], |pixel| pixel != GREEN && pixel != [0; 3]);
    project.save("a.glsl", "oops");
    window.until([200, 45], |pixel| pixel != GREEN);
    window.turn_to("output");
    let is_clean =
        |window: &Window, colour| window.area([0, 0], [1000, 700]).iter().all(|pixel| *pixel == colour);
    assert!(eventually(|| is_clean(&window, GREEN).then_some(())).is_some());

    window.xrandr("--fb 1000x700 --output screen --off");
    window.prints("the monitor `screen` is gone");
    project.save("a.glsl", shader.replace("700), 0", "700), 1"));
    window.turn_to("a.glsl");
    window.shows([200, 200], [0, 255, 255]);
    window.xrandr("--output screen --mode 1000x700");
    window.turn_to("output");
    assert!(eventually(|| is_clean(&window, [0, 255, 255]).then_some(())).is_some());
    window.quit();
}

#[cfg(feature = "media")]
fn sending(project: &Project, description: &str) -> Window {
    let mut command = project.command("a.glsl --width 320 --height 180 --send");
    command.arg(description);
    Window::open(command)
}

#[test]
#[cfg(feature = "media")]
fn a_sent_file_is_whole_upright_and_free_of_the_panel() {
    let project = Project::new().with("a.glsl", painting("vec3(p.y < 90., 1, 0)"));
    let window =
        sending(&project, "video/x-raw,format=BGRx ! avenc_ffv1 ! matroskamux ! filesink location=a.mkv");
    window.shows([9, 9], GREEN);
    for step in ["key F5", "windowsize WINDOW 400 180"] {
        window.xdotool(step);
        window.plays(30);
    }
    window.quit();
    let pixels = crate::ffmpeg::decoded(&project, "a.mkv");
    assert!(pixels.len() > 5 * 320 * 180);
    for frame in pixels.chunks(320 * 180) {
        assert_eq!([frame[320 * 45 + 300], frame[320 * 135 + 300]], [[0, 255, 0, 255], [255, 255, 0, 255]]);
    }
}

#[test]
#[cfg(feature = "media")]
fn a_slow_or_dead_sink_is_reported_and_the_picture_goes_on() {
    let project = Project::new().with("a.glsl", painting("vec3(0, 1, iFrame > 200.)"));
    for (description, news) in [
        ("identity sleep-time=60000000 ! fakesink", "cannot keep up"),
        ("identity error-after=5 ! fakesink", "`--send` cannot send"),
    ] {
        let window = sending(&project, description);
        window.prints(news);
        window.shows([300, 170], [0, 255, 255]);
        window.quit();
    }
}
