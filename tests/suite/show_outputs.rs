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
fn a_stream_has_the_rate_that_it_declares_and_h264_is_4_2_0() {
    use crate::ffmpeg::tool;

    let project =
        Project::new().with("a.glsl", painting("vec3(0.8, 0.4, fract(p.x / 7.) < 2.) * vec3(1, 1, 0.2)"));
    for (wish, format) in
        [("", "yuv420p"), ("videoconvert !", "yuv420p"), ("video/x-raw,format=Y444 !", "yuv444p")]
    {
        let mut command = project.command("a.glsl --width 321 --height 181 --send");
        command.arg(format!("{wish} x264enc tune=zerolatency ! matroskamux ! filesink location=a.mkv"));
        let window = Window::open(command);
        window.plays(20);
        // The show loses frames, which the stream must make up for.
        window.program.signal("STOP");
        std::thread::sleep(std::time::Duration::from_millis(300));
        window.program.signal("CONT");
        window.plays(20);
        window.quit();
        let ask = |what| {
            String::from_utf8(tool(
                &project,
                "ffprobe",
                &format!("-v error -show_entries {what} -of csv=p=0 a.mkv"),
            ))
            .unwrap()
        };
        assert_eq!(ask("stream=pix_fmt,r_frame_rate").trim(), format!("{format},60/1"));
        let times: Vec<f64> = ask("packet=pts_time")
            .split_whitespace()
            .map(|time| time.trim_matches(',').parse().unwrap())
            .collect();
        assert!(
            times.len() > 40 && times.windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 60.0).abs() < 0.0015),
            "{times:?}"
        );
        let pixel = crate::ffmpeg::decoded(&project, "a.mkv")[999];
        assert!(
            pixel.iter().zip([204, 102, 51]).all(|(seen, wanted)| seen.abs_diff(wanted) <= 4),
            "{pixel:?}"
        );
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
