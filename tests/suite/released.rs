//! What users made with the release still works: a program, a scene, a preset and a benchmark baseline.

#[path = "../released/program.rs"]
mod program;

use std::path::Path;

use crate::support::{Project, pixels};

#[test]
fn the_released_program_draws_the_released_scene_with_its_preset() {
    let project = Project::new();
    let picture = program::run(Path::new("tests/released/scene"), &project.path("a.png")).unwrap();
    assert_eq!(pixels(&picture), [[153, 153, 0], [153, 153, 204]]);
    assert_eq!(project.png("a.png")[(1, 0)].0, [153, 153, 204, 255]);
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
