//! Videos, pipelines and the webcam.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use grimoire_harness::desktop::Window;

use crate::clips::{make, make_clip};
use crate::support::{GREEN, Project, Run, judging, painting};

const LOSSLESS: &str = "video/x-raw,format=BGR ! matroskamux";
const H264: &str =
    "video/x-raw,format=I420 ! x264enc pass=quant quantizer=4 key-int-max=25 bframes=2 ! mp4mux";

fn playing(resource: &str, colour: &str) -> Project {
    Project::single(
        &format!("[clip]\n{resource}\n[[pass]]\nv = {{ resource = 'clip', filter = 'nearest' }}"),
        &painting(colour),
    )
}

fn showing(resource: &str) -> Project {
    playing(resource, "texture(v, p / iResolution.xy).rgb")
}

#[test]
fn a_clip_stays_in_step_and_loops_at_any_rate() {
    let project = showing("video = 'clip.mkv'");
    make_clip(&project, "clip.mkv", LOSSLESS, 16, 40, |number, _| number as u8);
    for rate in [24, 30, 60] {
        let expected: Vec<u8> = (0..3 * rate).map(|number| (number * 30 / rate % 40) as u8).collect();
        assert_eq!(project.reds(&format!("--fps {rate} --frames {}", 3 * rate)), expected, "at {rate}");
    }
}

#[test]
fn a_range_far_into_a_compressed_clip_has_the_frames_of_a_whole_run() {
    let project = showing("video = 'clip.mp4'");
    make_clip(&project, "clip.mp4", H264, 32, 301, |number, _| (number % 25 * 10) as u8);
    let whole = project.reds("--fps 7 --frames 200");
    for (number, red) in whole.iter().enumerate() {
        assert!(red.abs_diff((number * 30 / 7 % 301 % 25 * 10) as u8) <= 3, "frame {number} is {red}");
    }
    for first in [45, 68, 190] {
        assert_eq!(
            project.reds(&format!("--fps 7 --frames {first}..{}", first + 5)),
            whole[first..first + 5]
        );
    }
}

#[test]
fn padded_rows_keep_a_vertical_line_vertical() {
    for (width, encoder) in [(33, LOSSLESS), (854, LOSSLESS), (854, H264), (33, "pngenc ! qtmux")] {
        let project = showing("video = 'clip'");
        make_clip(&project, "clip", encoder, width, 2, |_, x| if x == 20 { 255 } else { 0 });
        project.run(&format!("render scene.glsl --size {width}x16 -o a.png")).succeeds();
        assert!(
            project.png("a.png").enumerate_pixels().all(|(x, _, pixel)| (pixel[1] > 128) == (x == 20)),
            "{width} {encoder}"
        );
    }
}

#[test]
fn time_and_resolution_are_those_of_the_clip_and_an_odd_name_does_no_harm() {
    let name = "a \"b\" ! c'é #1 100%.mkv";
    let project = playing(
        &format!("video = {}", toml::Value::from(name)),
        "vec3(v_Resolution.xy, v_Time * 30.) / 255.",
    );
    make_clip(&project, name, LOSSLESS, 24, 30, |_, _| 0);
    for player in ["USE_PLAYBIN2", "USE_PLAYBIN3"] {
        let mut command = project.command("render scene.glsl --size 1x1 --start 2.5 -o a.png");
        command.env(player, "1");
        Run::of(command).succeeds();
        assert_eq!(project.png("a.png")[(0, 0)].0, [24, 16, 15, 255], "{player}");
    }
}

#[test]
fn the_top_row_is_at_v_0_unless_it_is_flipped() {
    // The lower part of this pattern has a black bar where the upper part has a cyan one.
    let source = "pipeline = 'videotestsrc ! video/x-raw,format=NV12 ! appsink name=appsink'";
    for (flip, v) in [("", 0.1), ("flipv = true", 0.9)] {
        let toml = format!("[clip]\n{source}\n{flip}\n[[pass]]\nv = 'clip'");
        let project = Project::single(
            &toml,
            &judging(&format!("distance(texture(v, vec2(0.35, {v})).rgb, vec3(0, 1, 1)) < 0.05")),
        );
        assert_eq!(project.draw([1, 1]), [GREEN], "{flip}");
    }
}

#[test]
fn sixteen_bit_grey_is_unscaled() {
    for (format, bytes) in [("gray16-le", 4000u16.to_le_bytes()), ("gray16-be", 4000u16.to_be_bytes())] {
        let source = format!(
            "pipeline = 'filesrc location=depth ! rawvideoparse width=2 height=2 format={format} ! appsink name=appsink'"
        );
        let project =
            playing(&source, "vec3(texture(v, vec2(0.9)).r == 4000.)").with("depth", bytes.repeat(4));
        assert_eq!(project.reds("--frames 9 --allow pipeline"), [255; 9]);
    }
}

#[test]
fn frames_may_change_their_size() {
    let part = |width| {
        format!(
            "videotestsrc num-buffers=2 pattern=white ! video/x-raw,width={width},height=8,framerate=30/1 ! c."
        )
    };
    let source = format!("pipeline = 'concat name=c ! appsink name=appsink {} {}'", part(10), part(70));
    let project =
        playing(&source, "texelFetch(v, ivec2(v_Resolution.xy) - 1, 0).rgb * v_Resolution.x / 255.");
    assert_eq!(project.reds("--fps 30 --frames 6"), [10, 10, 70, 70, 10, 10]);
}

#[test]
fn a_uri_on_loopback_plays() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = showing(&format!("video = 'http://{}/clip.mkv'", server.local_addr().unwrap()));
    make_clip(&project, "served", LOSSLESS, 16, 5, |number, _| number as u8);
    let body = project.read("served");
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            let head = format!(
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nAccept-Ranges: none\r\nConnection: close\r\n\r\n",
                body.len()
            );
            _ = client.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    assert_eq!(project.reds("--fps 30 --frames 8 --allow network"), [0, 1, 2, 3, 4, 0, 1, 2]);
}

#[test]
fn the_webcam_runs_with_a_test_source_in_place_of_the_device() {
    let project = showing("webcam = true");
    let with_camera = |arguments| {
        let mut command = project.command(arguments);
        command.args(["--allow", "camera"]).env(
            "GRIMOIRE_WEBCAM",
            "videotestsrc is-live=true pattern=green ! video/x-raw,format=RGB ! jpegenc",
        );
        command
    };
    let is_green = |[red, green, blue]: [u8; 3]| red < 9 && green > 246 && blue < 9;
    Run::of(with_camera("render scene.glsl --size 1x1 --frames 3 -o a.png")).succeeds();
    assert!(is_green(project.png("a.png")[(0, 0)].0[..3].try_into().unwrap()));
    let window = Window::open(with_camera("scene.glsl --width 50 --height 50"));
    window.until([9, 9], is_green);
    window.quit();
}

#[test]
fn what_cannot_be_played_is_named_with_its_cause() {
    let project = Project::new().with("noise.mp4", [7; 5000]).with("empty.mp4", "");
    project.write(
        "list.m3u8",
        format!(
            "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n{}#EXT-X-ENDLIST\n",
            "#EXTINF:1,\nnoise.mp4\n".repeat(9)
        ),
    );
    make(&project, "sound.wav", "audiotestsrc num-buffers=9 ! wavenc");
    for (name, encoder) in
        [("cut.mkv", LOSSLESS), ("cut.mp4", H264), ("cut.avi", "videoconvert ! jpegenc ! avimux")]
    {
        make_clip(&project, name, encoder, 32, 90, |number, x| number as u8 + x as u8);
        project.write(name, &project.read(name)[..project.read(name).len() / 2]);
    }
    project.write("cut.wav", &project.read("sound.wav")[..999]);
    for (resource, cause) in [
        ("video = 'noise.mp4'", "it is empty, damaged"),
        ("video = 'cut.avi'", "it is cut off"),
        ("audio = 'cut.wav'", "it is cut off"),
        ("audio = 'empty.mp4'", "empty"),
        ("video = 'cut.mp4'", "the file may be cut off or damaged"),
        ("video = 'cut.mkv'", "it is cut off"),
        ("video = 'sound.wav'", "no picture"),
        ("audio = 'cut.mkv'", "no sound"),
        ("video = 'list.m3u8'", "playlist"),
        ("video = 'nonsense://a'", "NONSENSE protocol"),
        ("pipeline = 'videotestsrc ! ! appsink name=appsink'", "does not parse"),
        ("pipeline = 'nosuchsrc ! appsink name=appsink'", "no element `nosuchsrc`"),
        ("pipeline = 'videotestsrc ! fakesink name=appsink'", "no appsink named"),
        ("pipeline = 'videotestsrc ! jpegenc ! appsink name=appsink'", "image/jpeg, not raw video"),
        ("pipeline = 'appsrc ! appsink name=appsink'", "no picture came"),
        ("webcam = true", "/nowhere"),
    ] {
        project.write("scene.glsl", showing(resource).read("scene.glsl"));
        project.run("check scene.glsl").succeeds();
        let mut command = project.command("render scene.glsl --size 1x1 --frames 200 --allow all -o a.png");
        command.env("GRIMOIRE_WEBCAM", "v4l2src device=/nowhere");
        let run = Run::of(command);
        assert!(
            run.stderr.contains("error: cannot play `clip`") && run.stderr.contains("scene.glsl:2:2"),
            "{resource}: {}",
            run.stderr
        );
        run.fails_with(1, cause);
    }
    showing("video = 'gone.mp4'").run("check scene.glsl").fails_with(1, "there is no such file");
}

#[test]
fn gstreamer_starts_only_for_media_that_are_played() {
    let project =
        showing("pipeline = 'videotestsrc ! appsink name=appsink'").with("plain.glsl", painting("vec3(0)"));
    for (arguments, starts) in [
        ("check plain.glsl", false),
        ("inspect scene.glsl --emit glsl", false),
        ("render plain.glsl -o a.png", false),
        ("render scene.glsl -o a.png", true),
    ] {
        let mut command = project.command(arguments);
        command.env("GST_DEBUG", "GST_INIT:4");
        assert_eq!(Run::of(command).succeeds().stderr.contains("GST_INIT"), starts, "{arguments}");
    }
}

#[test]
fn in_a_window_a_clip_follows_the_keys_and_outlives_a_bad_save() {
    let project = playing("video = 'clip.mkv'", "vec3(texture(v, vec2(0.5)).r, 1, 0)");
    make_clip(&project, "clip.mkv", LOSSLESS, 16, 200, |number, _| 1 + number as u8);
    let window = Window::open(project.command("scene.glsl --width 600 --height 300 --fps 30"));
    let spot = [300, 290];
    window.until(spot, |pixel| pixel[0] > 5);
    for (keys, level) in [("F1 F4", 1), ("F3", 2), ("F3", 3), ("F2", 2)] {
        window.xdotool(&format!("key {keys}"));
        window.shows(spot, [level, 255, 0]);
    }
    project.save("clip.mkv", "no longer a clip");
    window.prints("cannot play `clip`");
    window.shows(spot, GREEN);
    std::fs::remove_file(project.path("clip.mkv")).unwrap();
    window.prints("cannot play `clip`: cannot read `clip.mkv`: there is no such file");
    make_clip(&project, "new.mkv", LOSSLESS, 20, 9, |number, _| 100 + number as u8);
    project.save("clip.mkv", project.read("new.mkv"));
    window.shows([20, 20], [101, 255, 0]);
    window.quit();
}

#[test]
fn frames_that_all_have_one_time_still_play() {
    let source = "videotestsrc pattern=green ! video/x-raw,format=RGB,width=4,height=4,framerate=0/1";
    let project = showing(&format!("pipeline = '{source} ! appsink name=appsink'"));
    project.run("render scene.glsl --size 1x1 --frames 9 -o a.png").succeeds();
    assert_eq!(project.png("a.png")[(0, 0)].0[..3], GREEN);
}
