//! `grimoire probe --watch` and `--cost`, with values that are worked out by hand.

use grimoire_harness::desktop::{Window, eventually};
use serde_json::{Value, json};

use crate::support::{Project, entries};

const SHADER: &str = r#"#include "lib.glsl"
struct Pair { int count; bool is_odd; };
void mainImage(out vec4 c, vec2 p) {
    float sum = 0.0;
    for (int i = 0; i < int(p.x); i++) {
        sum += twice(float(i));
    }
    float list[3];
    int n = 0;
    halve(sum, list[n++]);
    if (sum > 5.0) n++;
    Pair pair = Pair(n, n % 2 == 1);
    c = vec4(
        dFdx(p.x * p.y),
        SQUARE(p.y), list[0], mat2(p, 1, 2)[1].x);
}
"#;
const LIBRARY: &str = "#define SQUARE(x) ((x) * (x))\nfloat twice(float x) {\n    return 2.0 * x;\n}\nvoid halve(float x, out float y) { y = x / 2.0; }\n";

fn project() -> Project {
    Project::new().with("a.glsl", SHADER).with("lib.glsl", LIBRARY)
}

/// By their names.
fn values(project: &Project, arguments: &str) -> Value {
    let answer = project.json(&format!("probe --json --size 8x4 {arguments}"));
    let watches = answer["watches"].as_array().unwrap().iter();
    watches.map(|watch| (watch["name"].as_str().unwrap().to_owned(), watch["values"].clone())).collect()
}

#[test]
fn a_line_gives_its_values_in_order_through_loops_calls_macros_and_includes() {
    let project = project();
    for (line, expected) in [
        ("a.glsl:5", json!({ "i": [0, 1, 2, 3] })),
        ("a.glsl:6", json!({ "sum": [0.0, 2.0, 6.0] })),
        ("lib.glsl:2", json!({ "x": [0.0, 1.0, 2.0] })),
        ("lib.glsl:3", json!({ "return": [0.0, 2.0, 4.0] })),
        ("lib.glsl:1", json!({ "(x) * (x)": [6.25] })),
        ("a.glsl:10:5", json!({ "n": [1], "list[n++]": [3.0] })),
        ("a.glsl:11", json!({ "sum > 5.0": [true], "n": [2] })),
        ("a.glsl:12", json!({ "pair": [{ "count": 2, "is_odd": false }] })),
        ("a.glsl:13", json!({ "c": [[2.5, 6.25, 3.0, 1.0]] })),
        ("a.glsl:14", json!({ "dFdx(p.x * p.y)": [2.5] })),
    ] {
        assert_eq!(values(&project, &format!("a.glsl --pixel 3,2 --watch {line}")), expected, "{line}");
    }
}

#[test]
fn watching_every_line_changes_no_colour_and_adds_no_names() {
    let project = project();
    let lines: String =
        [4, 5, 6, 9, 10, 11, 12, 13, 14, 15].map(|line| format!(" --watch a.glsl:{line}")).concat();
    let answer =
        project.json(&format!("probe a.glsl --json --size 8x4 --pixel 3,2 --watch lib.glsl:1 {lines}"));
    assert_eq!(answer["colour"], json!([2.5, 6.25, 3.0, 1.0]));
    let on_line = |line: usize| {
        answer["watches"].as_array().unwrap().iter().filter(|watch| watch["line"] == line).count()
    };
    assert_eq!([12, 13, 14].map(on_line), [1, 1, 1]);
}

#[test]
fn every_instrument_leaves_the_cases_green() {
    let cases = ["glsl", "compute"].map(|kind| entries(format!("tests/cases/{kind}"))).concat();
    for case in cases.iter().step_by(5) {
        let case = case.canonicalize().unwrap();
        let answer = Project::new().json(&format!(
            "probe {} --json --size 64x36 --frame 3 --pixel 9,9 --nan --cost",
            case.display()
        ));
        assert_eq!(answer["colour"].as_array().unwrap()[..3], [0.0, 1.0, 0.0], "{}", case.display());
    }
}

#[test]
fn a_long_loop_is_cut_off_with_its_count_and_its_last_value() {
    let project = project();
    let arguments = "probe a.glsl --size 3000x1 --pixel 2500,0 --watch a.glsl:6";
    let watch = &project.json(&format!("{arguments} --json"))["watches"][0];
    assert_eq!(
        [&watch["file"], &watch["line"], &watch["count"]],
        [&json!("a.glsl"), &json!(6), &json!(2500)]
    );
    assert_eq!(watch["values"].as_array().unwrap().len(), 1000);
    assert_eq!(watch["last"], 2500.0 * 2499.0);
    let text = project.run(&format!("{arguments} --limit 2")).succeeds().stdout;
    assert!(text.contains("     2  2.0\n        and 2497 more, past `--limit`\n  2500  6247500.0"), "{text}");
}

#[test]
fn any_pass_frame_and_turn_can_be_watched() {
    let toml = "[state]\n[idle]\n[[pass]]\nbuffer = 'state'\nloop = 2\ns = 'state'\n[[pass]]\nbuffer = 'idle'\ns = 'state'\n[[pass]]\ns = 'state'";
    let project = Project::single(
        toml,
        "void mainImage(out vec4 c, vec2 p) {\n c.x = texelFetch(s, ivec2(p), 0).x + 1.0;\n}",
    );
    let at = |options: &str| {
        values(&project, &format!("scene.glsl --pixel 1,1 --watch scene.glsl:15 --frame 2 {options}"))
    };
    assert_eq!(at("--pass 0"), json!({ "c.x": [5.0, 6.0] }));
    assert_eq!(at("--pass 1"), json!({ "c.x": [7.0] }));
    let text = project.run("probe scene.glsl --pixel 1,1 --watch scene.glsl:15").succeeds().stdout;
    assert!(text.contains("c.x = 3.0  (in pass 2; `--pass` chooses pass 0, pass 1)"), "{text}");
}

#[test]
fn invocations_vertices_samples_and_other_dialects_can_be_watched() {
    let compute = "[s]\nstorage = 64\n[[pass]]\ncompute = 'a.comp'\ndispatch = [2]\nS = 's'\n[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'\n\
        draw = { mode = 'points', count = 4 }\nS = 's'\n";
    let project = Project::new()
        .with("grim.toml", compute)
        .with("a.comp", "layout(local_size_x = 4) in; buffer S { uint n[]; };\nvoid main() { n[gl_GlobalInvocationID.x] = 3u * gl_GlobalInvocationID.x; }")
        .with("a.vert", "buffer S { uint n[]; };\nvoid main() { gl_Position = vec4(n[gl_VertexID], 0, 0, 1); }")
        .with("a.frag", "void main() { gl_FragColor = vec4(1); }")
        .with("sound.json", r#"{"renderpass": [{"type": "image", "name": "Image", "inputs": [], "outputs": [], "code": "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }"},
            {"type": "sound", "name": "Sound", "inputs": [], "outputs": [], "code": "vec2 mainSound(int n, float t) {\nreturn vec2(n, 0);\n}"}]}"#)
        .with("isf.fs", "/*{ \"INPUTS\": [{ \"NAME\": \"gain\", \"TYPE\": \"float\", \"DEFAULT\": 2 }] }*/\nvoid main() {\n gl_FragColor.x = gain * isf_FragNormCoord.x; }");
    assert_eq!(
        values(&project, "--pixel 5,0 --watch a.comp:2"),
        json!({ "n[gl_GlobalInvocationID.x]": [15] })
    );
    assert_eq!(
        values(&project, "--vertex 2 --watch a.vert:2"),
        json!({ "gl_Position": [[6.0, 0.0, 0.0, 1.0]] })
    );
    assert_eq!(
        values(&project, "sound.json --sample 40000 --watch sound:2"),
        json!({ "return": [[40000.0, 0.0]] })
    );
    assert_eq!(
        values(&project, "isf.fs --pixel 3,0 --watch isf.fs:3 --set gain=4"),
        json!({ "gl_FragColor.x": [1.75] })
    );
    project.run("probe --pixel 1,1 --watch a.vert:2").fails_with(1, "so it takes `--vertex N`");
}

#[test]
fn a_question_that_has_no_answer_says_why() {
    let project = project();
    for (arguments, status, message) in [
        ("--pixel 8,0 --size 8x4", 1, "pass 0 draws 8x4 pixels, so it has no 8,0"),
        ("--pixel 0,0 --watch a.glsl:2", 1, "no pass computes a value on this line"),
        ("--pixel 0,0 --watch a.glsl:99", 1, "has 16 lines"),
        ("--pixel 0,0 --watch lob.glsl:1", 1, "did you mean `lib.glsl`?"),
        ("--pixel 0,0 --pass 3", 1, "the scene runs no pass 3"),
        ("--sample 3", 1, "no sound pass"),
        ("--pixel 0,0 --watch a.glsl", 2, "as in image.frag:12"),
        ("--watch a.glsl:6", 2, "--pixel"),
        ("--cost --out heat.mp4", 2, "a `.png` file"),
    ] {
        project.run(&format!("probe a.glsl {arguments}")).fails_with(status, message);
    }
}

#[test]
fn the_cost_counts_each_turn_even_of_a_pixel_that_is_discarded() {
    let shader = "float f(float x) {\n  do { x -= 1.0; } while (x > 0.0);\n  return x;\n}\nvoid mainImage(out vec4 c, vec2 p) {\n  \
        for (int i = 0; i < int(p.x); i++) c.x += f(2.0);\n  if (p.y > 1.0) discard;\n}";
    let project = Project::new().with("a.glsl", shader);
    let cost = &project.json("probe a.glsl --size 5x2 --cost --json --out heat.png")["cost"];
    let rows = |kind: &str| {
        cost[kind].as_array().unwrap().iter().map(|row| json!([row["line"], row["times"]])).collect::<Value>()
    };
    assert_eq!([rows("loops"), rows("functions")], [json!([[2, 40], [6, 20]]), json!([[1, 20], [5, 10]])]);
    assert_eq!(
        [&cost["heat"]["most"], &cost["heat"]["mean"], &cost["heat"]["pixel"]],
        [&json!(12), &json!(6.0), &json!([4, 0])]
    );
    let heat = project.png("heat.png");
    assert_eq!([0, 2, 4].map(|x| heat[(x, 0)].0), [[0, 0, 8, 255], [190, 50, 90, 255], [255, 255, 200, 255]]);
}

#[test]
fn the_window_shows_a_line_as_the_picture_and_marks_its_nan() {
    let shader = "void mainImage(out vec4 c, vec2 p) {\n    float level = p.y < 100.0 ? sqrt(-p.x) : 0.2;\n    c = vec4(0, 0, level > 0.0, 1);\n}\n";
    let project = Project::new().with("a.glsl", shader);
    let window = Window::open(project.command("a.glsl --width 700 --height 400"));
    window.shows([600, 200], [0, 0, 255]);
    window.xdotool("key F7");
    window.until([200, 20], |[red, _, blue]| red == blue);
    window.click(120, 88);
    // The button is there only once the scene has been built again, and its values have been read.
    let paint = || {
        window.click(168, 193);
        (window.pixel([600, 200]) == [51; 3]).then_some(())
    };
    assert!(eventually(paint).is_some());
    window.until([600, 350], |[red, _, blue]| red == 255 && blue == 255);
    window.xdotool("key Escape");
    window.shows([600, 200], [0, 0, 255]);
    window.quit();
}

#[test]
fn the_cost_of_a_dispatch_is_mapped_by_its_own_invocations() {
    let compute = "layout(local_size_x = 8, local_size_y = 2) in;
        layout(std430) buffer Sums { uint sums[]; };
        void main() { for (uint i = 0u; i <= gl_GlobalInvocationID.x; i++) atomicAdd(sums[0], 1u); }";
    let toml = "sums = { storage = 16 }\n[[pass]]\ncompute = 'a.comp'\ndispatch = [5, 2]\nSums = 'sums'";
    let project = Project::new().with("grim.toml", toml).with("a.comp", compute);
    let heat = &project.json("probe --cost --pass 0 --size 16x9 --json")["cost"]["heat"];
    assert_eq!(heat["size"], serde_json::json!([40, 4]));
    assert_eq!((&heat["least"], &heat["mean"], &heat["most"]), (&1.into(), &20.5.into(), &40.into()));
}
