//! Self-checking inputs: the fourth frame of each is green. A new case is a new file under `tests/cases`.

use std::path::Path;

use grimoire::{Language, LoadOptions, Scene};

use crate::support::{GREEN, draw, entries, pixels};

fn fault(path: &Path) -> Option<String> {
    let drawn = Scene::load(path, &LoadOptions::default()).and_then(|scene| {
        [Language::SpirV, Language::Msl, Language::Hlsl]
            .into_iter()
            .try_for_each(|language| scene.translate(language).map(drop))?;
        draw(&scene, [64, 36], 4)
    });
    let problem = match drawn {
        Ok(picture) => format!("drew {:?}", pixels(&picture).iter().find(|pixel| **pixel != GREEN)?),
        Err(report) => report.to_string(),
    };
    Some(format!("{}: {problem}", path.display()))
}

fn assert_all_green(folder: &str) {
    let cases = entries(Path::new("tests/cases").join(folder));
    let faults: Vec<String> = cases.iter().filter_map(|path| fault(path)).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn language_cases_are_green() {
    assert_all_green("glsl");
}

#[test]
fn scene_cases_are_green() {
    assert_all_green("scenes");
}

#[test]
fn shadertoy_cases_are_green() {
    assert_all_green("shadertoy");
}

#[test]
fn compute_cases_are_green() {
    assert_all_green("compute");
}

#[test]
fn dialect_cases_are_green() {
    assert_all_green("dialects");
}

#[test]
fn examples_and_benchmark_scenes_draw_a_picture_without_warnings() {
    let is_scene = |path: &&std::path::PathBuf| {
        path.is_dir() || path.extension().is_some_and(|extension| extension == "glsl" || extension == "frag")
    };
    let paths = ["examples", "benches/scenes", "benches/by-hand"].map(entries).concat();
    for path in paths.iter().filter(is_scene) {
        let scene = Scene::load(path, &LoadOptions::default()).unwrap_or_else(|report| panic!("{report}"));
        assert!(scene.warnings().is_empty(), "{}", scene.warnings());
        let picture = draw(&scene, [160, 90], 3).unwrap();
        let colours: std::collections::HashSet<_> = pixels(&picture).iter().collect();
        assert!(colours.len() > 20, "{} has {} colours", path.display(), colours.len());
    }
}
