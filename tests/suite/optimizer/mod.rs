//! The optimiser does less work, and draws the same picture.

mod filters;
mod hoisting;
mod merging;
mod random_chain;
mod routes;
mod tools;

use std::path::Path;

use grimoire::{Clock, LoadOptions, RenderOptions, Renderer, Scene};

use crate::support::{GPU, Project, entries};

/// Odd on both sides, so that some 2x2 quads hang over the edges.
const SIZE: [u32; 2] = [37, 21];
/// A function `noise(p)` whose four components differ in every pixel, and lie from -0.25 to 1.25.
const NOISE: &str = "vec4 noise(vec2 p) {
    uvec4 h = (uvec4(p.xyxy) + 1u) * uvec4(2654435761u, 2246822519u, 3266489917u, 668265263u);
    h ^= h.yzwx >> 13; h *= 2654435761u; h ^= h.wxyz >> 15;
    return vec4(h >> 8) / 16777216. * 1.5 - .25;
}\n";

/// The last of three frames, as floats of a screen that is not rounded.
fn drawn(scene: &Scene, options: RenderOptions) -> Vec<f32> {
    let mut renderer = Renderer::new(&GPU, scene, options).unwrap_or_else(|report| panic!("{report}"));
    for number in 70..73 {
        renderer.draw(&Clock::default().frame(number)).unwrap();
    }
    renderer.float_picture().unwrap().pixels.into_flattened()
}

/// The largest difference that the optimiser makes to a scene, in 8-bit levels.
fn difference_in(scene: &Scene, is_float: bool) -> f32 {
    let options = RenderOptions { size: SIZE, is_float, ..RenderOptions::default() };
    let [optimized, written] =
        [true, false].map(|optimizes| drawn(scene, RenderOptions { optimizes, ..options }));
    let levels = |(one, other): (&f32, &f32)| match (one - other).abs() {
        _ if one == other || one.is_nan() && other.is_nan() => 0.0,
        difference if difference.is_nan() => f32::INFINITY,
        difference => 255.0 * difference,
    };
    optimized.iter().zip(&written).map(levels).fold(0.0, f32::max)
}

#[track_caller]
fn difference(project: &Project) -> f32 {
    difference_in(&project.load(".").unwrap_or_else(|report| panic!("{report}")), true)
}

fn bench(project: &Project, options: &str) -> serde_json::Value {
    project.json(&format!("bench . --size {}x{} --frames 1 --warm-up 1 --json {options}", SIZE[0], SIZE[1]))
}

#[test]
fn the_examples_the_benchmarks_and_the_cases_of_scenes_stay_within_one_level() {
    let is_scene =
        |path: &Path| path.join("grim.toml").exists() || path.extension().is_some_and(|end| end == "glsl");
    let paths: Vec<_> = ["examples", "benches/scenes", "tests/cases/scenes"]
        .into_iter()
        .flat_map(entries)
        .filter(|path| is_scene(path))
        .collect();
    assert!(paths.len() > 15);
    for path in paths {
        let scene = Scene::load(&path, &LoadOptions::default()).unwrap();
        let levels = difference_in(&scene, false);
        assert!(levels < 1.5, "{}: {levels}", path.display());
    }
}
