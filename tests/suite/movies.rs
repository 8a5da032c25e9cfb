//! Exported movies, decoded again.

use crate::clips::{hear, make, watch};
use crate::support::{Project, Run, painting};

/// Red counts the frames. The sound begins with frame 25, at 25 frames a second.
fn scene() -> Project {
    let sound = "vec2 mainSound(float time) { return vec2(time < 1. ? 0. : 0.5 * sin(3000. * time)); }";
    Project::single(
        "[[pass]]\n[[pass]]\noptions.sound = true",
        &format!("{}\n{sound}", painting("vec3(iFrame * 5. / 255., 0.8, 0.2)")),
    )
}

fn onset_seconds(samples: &[f32]) -> f64 {
    samples.iter().position(|level| level.abs() > 0.2).unwrap() as f64 / 44_100.0
}

fn assert_is_frames_10_to_50(project: &Project, name: &str) {
    let (frames, seconds) = watch(project, name);
    assert_eq!((frames.len(), (seconds * 100.0).round()), (40, 160.0), "{name}");
    for (pixel, number) in frames.iter().zip(10..) {
        assert!(
            pixel.iter().zip([5 * number, 204, 51]).all(|(got, wanted)| got.abs_diff(wanted) <= 4),
            "{name} {number}: {pixel:?}"
        );
    }
    let sound = hear(project, name);
    assert!((onset_seconds(&sound) - 0.6).abs() < 0.01, "{name}: {}", onset_seconds(&sound));
    assert!((sound.len() as f64 / 44_100.0 - 1.6).abs() < 0.05, "{name}: {}", sound.len());
}

#[test]
fn a_movie_decodes_to_its_frames_colours_duration_and_sound() {
    let project = scene();
    for (name, size) in
        [("a.mp4", "64x48"), ("odd.mp4", "33x17"), ("it's!é.webm", "64x48"), ("odd.webm", "33x17")]
    {
        project
            .run(&format!("render scene.glsl --size {size} --fps 25 --frames 10..50 -o {name}"))
            .succeeds();
        assert_is_frames_10_to_50(&project, name);
    }
}

#[test]
fn the_sound_of_a_video_loops_with_its_picture() {
    let project = Project::single("[clip]\nvideo = 'a.mkv'\n[[pass]]", &painting("vec3(0)"));
    let picture = "videotestsrc num-buffers=30 ! video/x-raw,width=16,height=16,framerate=30/1 ! m.";
    make(
        &project,
        "a.mkv",
        &format!("{picture} audiotestsrc num-buffers=5 samplesperbuffer=4410 ! matroskamux name=m"),
    );
    project.run("render scene.glsl --frames 45..90 -o a.wav").succeeds();
    assert!((onset_seconds(&hear(&project, "a.wav")) - 0.25).abs() < 0.001);
}

/// Runs the program with all of the machine's plugins but these.
fn run_without(project: &Project, hidden: &[&str], arguments: &str) -> Run {
    gstreamer::init().unwrap();
    std::fs::create_dir_all(project.path("plugins")).unwrap();
    for plugin in gstreamer::Registry::get().plugins() {
        let Some(file) = plugin.filename().filter(|_| !hidden.contains(&plugin.plugin_name().as_str()))
        else {
            continue;
        };
        _ = std::os::unix::fs::symlink(&file, project.path("plugins").join(file.file_name().unwrap()));
    }
    let mut command = project.command(arguments);
    command
        .env("GST_PLUGIN_SYSTEM_PATH_1_0", project.path("plugins"))
        .env("GST_REGISTRY_1_0", project.path("registry"));
    Run::of(command)
}

#[test]
fn without_x264_another_encoder_writes_the_mp4() {
    let project = scene();
    let render = |size| {
        run_without(
            &project,
            &["x264"],
            &format!("render scene.glsl --size {size} --fps 25 --frames 10..50 -o a.mp4"),
        )
    };
    render("33x17").fails_with(1, "takes no frames of 33x17");
    render("64x48").succeeds();
    assert_is_frames_10_to_50(&project, "a.mp4");
}

#[test]
fn a_missing_encoder_is_named_with_its_package() {
    let project = scene();
    let encoders = ["x264", "openh264", "nvcodec", "va"];
    let run = run_without(&project, &encoders, "render scene.glsl -o a.mp4");
    assert!(run.stderr.contains("Fedora `gstreamer1-plugin-openh264`"), "{}", run.stderr);
    run.fails_with(1, "`gstreamer1.0-plugins-ugly`");
    assert!(!project.names(".").iter().any(|name| name.contains("mp4") || name.contains("partial")));
}

#[test]
fn the_self_test_lists_the_elements_that_are_missing_and_passes_without_them() {
    let run = run_without(&Project::new(), &["vpx"], "adapters --test --json --backend vulkan --adapter 0");
    let results: serde_json::Value = serde_json::from_str(&run.succeeds().stdout).unwrap();
    let missing = results["gstreamer"]["missing"].as_array().unwrap();
    assert_eq!(missing.iter().map(|entry| &entry["element"]).collect::<Vec<_>>(), ["vp9dec", "vp9enc"]);
    assert!(missing[0]["advice"].as_str().unwrap().contains("gstreamer1.0-plugins-good"));
    assert!(results["gstreamer"]["found"].as_array().unwrap().contains(&"x264enc".into()));
}

#[test]
fn frames_that_the_muxer_would_drop_are_refused() {
    let project = Project::new().with("a.glsl", painting("vec3(1)"));
    for name in ["a.mp4", "a.mov"] {
        project
            .run(&format!("render a.glsl --size 64x8 --frames 3 -o {name}"))
            .fails_with(1, "no frames of 64x8");
    }
    assert_eq!(project.names("."), ["a.glsl"]);
}
