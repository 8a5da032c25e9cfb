//! `grimoire bench`. The scenes differ a hundredfold in their work, so no outcome hangs on the machine's speed.

use serde_json::Value;

use crate::support::Project;

const PASSES: &str = "[a]\n[b]\n[idle]\n\
    [[pass]]\nname = 'light'\nbuffer = 'a'\ns = 'b'\ndefines.TURNS = 1\n\
    [[pass]]\nname = '\"heavy\"'\nbuffer = 'b'\ns = 'a'\ndefines.TURNS = 3000\n\
    [[pass]]\nname = 'unread'\nbuffer = 'idle'\ns = 'a'\ndefines.TURNS = 1\n\
    [[pass]]\nname = 'last'\ns = 'b'\ndefines.TURNS = 1";
const SHADER: &str = "void mainImage(out vec4 c, vec2 p) { c = texture(s, p); for (int i = 0; i < TURNS; i++) c = sin(c + p.xyxy); }";

fn scenes() -> Project {
    Project::single(PASSES, SHADER)
        .with("quick.glsl", Project::single(&PASSES.replace("3000", "1"), SHADER).read("scene.glsl"))
}

fn bench(project: &Project, arguments: &str) -> crate::support::Run {
    project.run(&format!("bench --size 64x64 --frames 9 --warm-up 2 {arguments}"))
}

fn json(project: &Project, arguments: &str) -> Value {
    serde_json::from_str(&bench(project, &format!("{arguments} --json")).succeeds().stdout).unwrap()
}

#[test]
fn it_names_the_heavy_pass() {
    let project = scenes();
    let table = bench(&project, "scene.glsl").succeeds().stdout;
    assert!(
        table.contains("Heaviest: pass 1 (\"heavy\")") && table.contains("not run, since nothing reads it"),
        "{table}"
    );
    let results = json(&project, "scene.glsl --all-passes");
    assert_eq!(results["heaviest_pass"], "pass 1 (\"heavy\")");
    assert!(
        results["passes"][2]["gpu_ms"]["p95"].is_f64()
            && results["passes"][1]["mipmaps_ms"]["median"].is_f64()
    );
    // The screen has 4 bytes a pixel and the three buffers 16. Two of them have a third more for mipmaps.
    assert_eq!(results["target_bytes"], 4096 * (4 + 3 * 16) + 2 * (4096 * 16 / 3));
}

#[test]
fn without_timestamps_it_says_so_and_times_whole_frames() {
    let project = scenes();
    assert!(
        bench(&project, "scene.glsl --no-timestamps")
            .succeeds()
            .stdout
            .contains("only whole frames are timed")
    );
    let results = json(&project, "scene.glsl --no-timestamps");
    assert!(
        results["frame_ms"]["median"].as_f64().unwrap() > 0.0 && results["passes"][1]["gpu_ms"].is_null()
    );
}

#[test]
fn two_scenes_have_a_ratio_and_a_timeline() {
    let project = scenes();
    let results = json(&project, "quick.glsl --vs scene.glsl --trace trace.json");
    let [low, median, high] =
        ["low", "median", "high"].map(|key| results["versus"]["ratio"][key].as_f64().unwrap());
    assert!(low <= median && median <= high && median > 1.0, "{low} {median} {high}");
    let trace: Value = serde_json::from_slice(&project.read("trace.json")).unwrap();
    let is_heavy_slice =
        |event: &&Value| event["ph"] == "X" && event["name"] == "pass 1 (\"heavy\")" && event["dur"].is_f64();
    assert_eq!(trace["traceEvents"].as_array().unwrap().iter().filter(is_heavy_slice).count(), 2 * 9);
}

#[test]
fn a_stored_baseline_of_format_1_passes_or_fails_the_run() {
    let stored = include_str!("../cases/baseline-1.json");
    let project =
        scenes().with("slow.json", stored).with("fast.json", stored.replace("900000.0", "0.000001"));
    bench(&project, "scene.glsl --baseline slow.json --max-slowdown 5%").succeeds();
    bench(&project, "scene.glsl --baseline fast.json").fails_with(1, "pass 1 (\"heavy\") grew most");
    project.run("bench scene.glsl --baseline slow.json").fails_with(1, "give `--size 64x64`");
    bench(&project, "scene.glsl --baseline scene.glsl")
        .fails_with(1, "cannot use `scene.glsl` as a baseline");
    project.write("own.json", json(&project, "scene.glsl").to_string());
    bench(&project, "quick.glsl --baseline own.json").succeeds();
}

#[test]
fn the_other_scene_fails_the_run_only_if_it_is_slower_than_allowed() {
    let project = scenes();
    bench(&project, "scene.glsl --vs quick.glsl --max-slowdown 0%").succeeds();
    bench(&project, "quick.glsl --vs scene.glsl").succeeds();
    bench(&project, "quick.glsl --vs scene.glsl --max-slowdown 1000000%").succeeds();
    project
        .run("bench quick.glsl --vs scene.glsl --size 64x64 --frames 30 --max-slowdown 5%")
        .fails_with(1, "(\"heavy\") grew most");
    bench(&project, "scene.glsl --max-slowdown 5%").fails_with(2, "--vs");
}
