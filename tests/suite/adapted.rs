//! The code that Metal and Direct3D get. `backends.rs` draws the cases with it too.

use grimoire::{Language, LoadOptions, Scene};

use crate::support::{GREEN, Project, Run, judging};

fn fragment_stages(case: &str, language: Language) -> String {
    let scene = Scene::load(format!("tests/cases/{case}"), &LoadOptions::default()).unwrap();
    let stages = scene.translate(language).unwrap();
    stages.into_iter().skip(1).step_by(2).map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn what_glsl_leaves_undefined_has_the_value_that_shaders_count_on() {
    let condition = "atan(iTime, iTime) == 0. && atan(vec2(iTime), vec2(iTime)) == vec2(0) \
        && pow(iTime - 2., 3.) == -8. && pow(vec2(iTime - 2.), vec2(8)) == vec2(256)";
    let project = Project::new().with("a.glsl", judging(condition));
    for quirk in ["metal-code", "direct3d-code"] {
        let mut command = project.command("render a.glsl --size 1x1 -o a.png");
        command.env("GRIMOIRE_QUIRKS", quirk);
        Run::of(command).succeeds();
        assert_eq!(project.png("a.png")[(0, 0)].0[..3], GREEN, "{quirk}");
    }
}

#[test]
fn tanh_never_sees_a_large_argument() {
    for (language, clamped) in [(Language::Hlsl, "tanh(clamp("), (Language::Msl, "tanh(metal::clamp(")] {
        let code = fragment_stages("glsl/hyperbolic-edges.glsl", language);
        assert!(code.contains(clamped));
        assert_eq!(code.matches("tanh(").count(), code.matches(clamped).count(), "{code}");
    }
}

#[test]
fn hlsl_stores_at_a_run_time_index_only_to_an_array_variable() {
    let code = fragment_stages("glsl/stores-at-run-time-indices.glsl", Language::Hlsl);
    // naga clamps each such index with `min`.
    let targets = code.lines().filter_map(|line| Some(line.split_once(" = ")?.0.trim()));
    let indexed: Vec<_> = targets.filter(|target| target.contains("[min(")).collect();
    assert!(!indexed.is_empty());
    for target in indexed {
        assert!(target.starts_with("shelf") && !target.ends_with("u)]"), "{target}");
    }
}

#[test]
fn hlsl_forbids_unrolling_and_has_the_registers_of_wgpu() {
    let code = fragment_stages("scenes/derivatives-in-open-loops.glsl", Language::Hlsl);
    assert_eq!(code.matches("while(").count(), 1);
    for expected in [
        "[loop] while(",
        "Texture2D<float4> image",
        ": register(t0);",
        "SamplerIndexArray : register(t1, space0)",
        "SamplerIndexArray[0]",
        "nagaSamplerHeap[2048]: register(s0, space0)",
    ] {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
}
