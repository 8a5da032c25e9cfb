//! What users made with the release still works: a program, scenes, a preset, a benchmark baseline, takes and a frame.

use std::path::Path;

use grimoire::{LoadOptions, Scene};

use crate::ffmpeg::assert_near;
use crate::support::{Project, draw, pixels};

/// The program that the release's manual shows, unedited.
#[allow(dead_code, clippy::field_reassign_with_default)]
mod program {
    include!("../released/4b20419/thumbnail.rs");

    #[test]
    fn the_released_program_saves_a_picture() {
        let project = crate::support::Project::new();
        thumbnail("tests/released/scene", project.path("a.png").to_str().unwrap()).unwrap();
        assert_eq!(project.png("a.png").dimensions(), (320, 180));
    }
}

#[test]
fn the_released_scene_draws_with_its_preset() {
    let scene = Scene::load("tests/released/scene", &LoadOptions::default()).unwrap();
    assert!(scene.warnings().is_empty(), "{}", scene.warnings());
    assert_eq!(pixels(&draw(&scene, [2, 1], 3).unwrap()), [[153, 153, 0], [153, 153, 204]]);
}

#[test]
fn a_released_baseline_is_compared_with_and_its_keys_are_still_written() {
    let stored = std::fs::read("tests/released/baseline.json").unwrap();
    let project = Project::new().with("baseline.json", &stored);
    std::os::unix::fs::symlink(
        Path::new("tests/released/scene").canonicalize().unwrap(),
        project.path("scene"),
    )
    .unwrap();
    let command =
        "bench scene --size 64x36 --frames 5 --json --baseline baseline.json --max-slowdown 100000000%";
    let run = project.run(command).succeeds();
    assert!(run.stderr.contains("the baseline"), "{}", run.stderr);
    let old: serde_json::Value = serde_json::from_slice(&stored).unwrap();
    let new: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    for (old, new) in [(&old, &new), (&old["passes"][0], &new["passes"][0])] {
        for key in old.as_object().unwrap().keys() {
            assert!(new.get(key).is_some(), "{key} is gone");
        }
    }
    assert_eq!(new["format_version"], old["format_version"]);
}

/// A copy of what commit 4b20419 stored.
fn stored() -> Project {
    let project = Project::new();
    let folder = Path::new("tests/released/4b20419");
    for file in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(folder).unwrap();
        project.write(&name.to_string_lossy(), std::fs::read(file.path()).unwrap());
    }
    project
}

#[track_caller]
fn assert_alike(project: &Project, drawn: &str, stored: &str) {
    assert_near(project.png(drawn).as_raw(), project.png(stored).as_raw(), 1, stored);
}

#[test]
#[cfg(feature = "media")]
fn a_released_take_with_an_edit_a_deck_and_a_microphone_gives_its_frames_and_sound() {
    let project = stored();
    let run = project.run("render --take show.take -o out").succeeds();
    assert_eq!([run.stdout, run.stderr], ["wrote 32 frames to out\n", ""]);
    assert_alike(&project, "out/00008.png", "show-8.png");
    assert_alike(&project, "out/00028.png", "show-28.png");
    project.run("render --take show.take -o a.wav").succeeds();
    let samples = crate::ffmpeg::samples(&project, "a.wav");
    let level = samples[22_050..44_100].iter().map(|[left, _]| left.abs()).sum::<f32>() / 22_050.0;
    assert!((level - 0.4).abs() < 0.02, "{level}");
}

#[test]
fn a_released_take_finds_its_texts_through_today_s_links_with_a_warning() {
    let project = stored().with("library/level.glsl", "edited since").with("linked/a.glsl", "edited since");
    std::os::unix::fs::symlink("../library", project.path("linked/lib")).unwrap();
    let said = project.run("render --take linked.take -o a.png").succeeds().stderr;
    assert!(said.contains("today's links are followed"), "{said}");
    assert_eq!(project.png("a.png")[(0, 0)][0], 51);
}

#[test]
fn a_released_scene_draws_its_released_frame_which_still_counts_as_ours() {
    let project = stored();
    let render = |rest: &str| project.run(&format!("render scene --size 6x2 {rest}"));
    assert_eq!(render("--fps 4 --frames 3 -o a.png").succeeds().stderr, "");
    assert_alike(&project, "a.png", "frames/00002.png");
    let before = project.read("frames/00002.png");
    render("--fps 5 --frames 4 -o frames --skip-existing").fails_with(1, "at a rate of 4 frames a second");
    assert_eq!(
        render("--fps 4 --frames 4 -o frames --skip-existing").succeeds().stdout,
        "wrote 3 frames to frames\n"
    );
    assert_eq!(project.read("frames/00002.png"), before);
    render("--fps 4 --frames 4 -o frames").succeeds();
}

#[test]
fn a_released_exr_holds_levels_and_still_passes_a_comparison() {
    let project = stored();
    let compare = |rest: &str| {
        project.run(&format!("render plate.glsl --samples 4 --alpha --compare plate.exr {rest}"))
    };
    compare("").succeeds();
    compare("--colorspace auto").fails_with(1, "differs");
    project.write("plates/0.exr", project.read("plate.exr"));
    let resume =
        "render plate.glsl --size 4x4 --samples 4 --alpha --frames 2 -o plates/%d.exr --skip-existing";
    project.run(resume).fails_with(1, "`--colorspace raw`");
    project.run(&format!("{resume} --colorspace raw")).succeeds();
}

/// If this fails, raise the version of a frame's label, so that `--skip-existing` does not take earlier frames for another scene's.
#[test]
fn the_fingerprint_of_a_scene_changes_only_with_the_version_of_the_label() {
    let project = stored();
    project.run("render scene --size 6x2 --fps 4 -o a.png").succeeds();
    let bytes = project.read("a.png");
    let text = String::from_utf8_lossy(&bytes);
    let start = text.find("{\"format_version\"").unwrap();
    let label: serde_json::Value =
        serde_json::Deserializer::from_str(&text[start..]).into_iter().next().unwrap().unwrap();
    assert_eq!(
        (label["format_version"].as_u64(), label["fingerprint"].as_str()),
        (Some(7), Some("6862c4d4c06eea5f"))
    );
}
