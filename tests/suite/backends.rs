//! The built-in cases on other drivers and with other drivers' remedies, and `grimoire adapters --test` itself.

use serde_json::Value;

use crate::spy::{run_with_fault, spied};
use crate::support::{GREEN, Project, Run, entries};

/// Debian's `chromium-common` has it.
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";

fn first_adapter(run: &Run) -> Value {
    let mut results: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    results["adapters"][0].take()
}

/// Asserts that the backend's adapter drew every case, and returns its results.
fn test_adapter(backend: &str, environment: &[(&str, &str)]) -> Value {
    let project = Project::new();
    let mut command = project.command(&format!("adapters --test --json --backend {backend} --adapter 0"));
    command.envs(environment.iter().copied());
    let run = Run::of(command);
    let adapter = first_adapter(&run);
    assert_eq!(run.status, 0, "{adapter:#}");
    let kinds = ["glsl", "scenes", "shadertoy", "compute", "dialects"]
        .into_iter()
        .chain(cfg!(feature = "media").then_some("media"));
    let count: usize = kinds.map(|kind| entries(format!("tests/cases/{kind}")).len()).sum();
    assert_eq!(adapter["cases"], count);
    adapter
}

fn cases_not_right(adapter: &Value) -> Vec<&str> {
    adapter["faults"].as_array().unwrap().iter().map(|fault| fault["case"].as_str().unwrap()).collect()
}

#[test]
fn on_opengl_only_the_listed_cases_degrade() {
    let may_degrade = [
        "scenes/buffer-formats",
        "scenes/fetch-at-varying-levels.glsl",
        "compute/image-formats.glsl",
        "compute/shared-memory",
    ];
    let adapter = test_adapter("gl", &[]);
    assert!(cases_not_right(&adapter).iter().all(|case| may_degrade.contains(case)), "{adapter:#}");
}

#[test]
fn on_opengl_nothing_overtakes_a_draw() {
    const RUNS: usize = 30;
    let case = std::fs::read_to_string("tests/cases/compute/image-between-draws.glsl").unwrap();
    let project = Project::new().with("case.glsl", &case);
    let names = ["case.glsl"; RUNS].join(" ");
    let mut command = project.command(&format!("adapters --backend gl --draw-cases . {names}"));
    // With more threads than cores, the driver loses the race in about half of the runs.
    command.env("LP_NUM_THREADS", "16");
    let run = Run::of(command);
    assert_eq!(run.stdout.matches(r#""verdict":"right""#).count(), RUNS, "{}", run.stdout);
}

#[test]
fn the_cases_are_green_on_a_second_vulkan_driver() {
    let manifest = std::env::var("SWIFTSHADER_ICD").unwrap_or(SWIFTSHADER.into());
    assert!(std::path::Path::new(&manifest).exists(), "set SWIFTSHADER_ICD to a vk_swiftshader_icd.json");
    let adapter = test_adapter("vulkan", &[("VK_ICD_FILENAMES", &manifest)]);
    assert!(adapter["name"].as_str().unwrap().contains("SwiftShader"), "{adapter:#}");
    assert!(cases_not_right(&adapter).is_empty(), "{adapter:#}");
}

#[test]
fn the_cases_are_green_with_the_remedies_for_metal_and_direct3d() {
    for quirks in ["metal-code,mark-passes", "direct3d-code,-veil-uniforms"] {
        let adapter = test_adapter("vulkan", &[("GRIMOIRE_QUIRKS", quirks)]);
        let (first, _) = quirks.split_once(',').unwrap();
        assert!(adapter["quirks"].as_array().unwrap().contains(&first.into()), "{adapter:#}");
        assert!(cases_not_right(&adapter).is_empty(), "{adapter:#}");
    }
}

#[test]
fn wrong_pictures_fail_the_test_and_are_named_with_the_driver() {
    let run = run_with_fault(&Project::new(), "drop-draws", "adapters --test --backend vulkan");
    for expected in ["llvmpipe Mesa", "WRONG glsl/overloads.glsl: 2304 of 2304 pixels are not green"] {
        assert!(run.stdout.contains(expected), "{expected} is not in:\n{}", run.stdout);
    }
    run.fails_with(1, "please report this");
}

#[test]
fn a_driver_that_crashes_costs_the_test_one_case() {
    let project = Project::new().with("crash", "");
    let run = Run::of(spied(&project, "adapters --test --json --backend vulkan"));
    let adapter = first_adapter(&run);
    assert_eq!(run.status, 1);
    assert_eq!(cases_not_right(&adapter).len(), 1, "{adapter:#}");
    assert!(adapter["faults"][0]["detail"].as_str().unwrap().contains("SIGABRT"), "{adapter:#}");
    assert_eq!(adapter["right"].as_u64().unwrap() + 1, adapter["cases"]);
}

#[test]
fn the_scene_cases_are_clean_under_the_validation_layers() {
    let project = Project::new();
    let layers = ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    let mut command = project.command("adapters");
    command.envs([layers, ("VK_LOADER_DEBUG", "layer")]);
    assert!(Run::of(command).stderr.contains("VkLayer_khronos_validation"), "the layers are not installed");
    for path in ["scenes", "shadertoy", "compute", "dialects"]
        .into_iter()
        .flat_map(|kind| entries(format!("tests/cases/{kind}")))
    {
        let mut command =
            project.command("render --size 64x36 --frames 4 -o a.png --backend vulkan --msaa 4");
        command.arg(path.canonicalize().unwrap()).envs([layers, ("GRIMOIRE_QUIRKS", "mark-passes")]);
        let run = Run::of(command).succeeds();
        let said = run.stdout + &run.stderr;
        assert!(!said.contains("Validation"), "{}: {said}", path.display());
        assert!(project.png("a.png").pixels().all(|pixel| pixel.0[..3] == GREEN), "{}", path.display());
    }
}
