//! How long the language server takes to answer right after an edit, while it is also checking that edit.
//!
//! Run it as `cargo bench --bench lsp -- [SHADER]`. With no file, it makes a shader of 2,000 lines.

use std::time::Instant;

use grimoire_harness::editor::Editor;
use grimoire_harness::process::{bench_arguments, median};
use serde_json::json;

const EDITS: usize = 50;
const FUNCTIONS: usize = 200;

fn made_shader() -> String {
    let mut text = String::new();
    for number in 0..FUNCTIONS {
        let inner = if number == 0 { "length(q)".into() } else { format!("shape{}(q, t)", number - 1) };
        text += &format!(
            "// Shape {number}.\nfloat shape{number}(vec3 p, float t) {{\n    vec3 q = abs(p) - vec3(0.{number}, 0.5, 0.25);\n    \
             for (int i = 0; i < 3; i++) {{\n        q.xy = mat2(cos(t), sin(t), -sin(t), cos(t)) * q.xy;\n    }}\n    \
             float d = length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);\n    \
             return mix(d, {inner}, smoothstep(0.0, 1.0, p.z));\n}}\n\n"
        );
    }
    text + &format!(
        "void mainImage(out vec4 c, vec2 p) {{\n    c = vec4(shape{}(p.xyy, iTime));\n}}\n",
        FUNCTIONS - 1
    )
}

fn main() {
    let file = bench_arguments().next();
    let shader = file.map_or_else(made_shader, |file| std::fs::read_to_string(file).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), folder.path().into());
    let edited = |number: usize, code: &str| {
        format!("{shader}\nfloat typed(vec3 point) {{\n    float x = {number}.0;\n    {code}\n}}\n")
    };
    editor.diagnostics("a.glsl", &edited(0, "return x;"));
    println!("{} lines; milliseconds from an edit to the answer, of {EDITS}", shader.lines().count());
    let print = |what: &str, times: Vec<f64>| {
        println!(
            "{what:>16}: median {:5.1}, longest {:5.1}",
            median(times.clone()),
            times.into_iter().fold(0.0, f64::max)
        );
    };
    let time = |work: &mut dyn FnMut(usize)| -> Vec<f64> {
        let once = |number| {
            let started = Instant::now();
            work(number);
            1e3 * started.elapsed().as_secs_f64()
        };
        (1..=EDITS).map(once).collect()
    };
    for (method, code) in [
        ("hover", "return len‸gth(point);"),
        ("definition", "return poi‸nt.x;"),
        ("references", "return ty‸ped(point);"),
        ("completion", "return ‸"),
        ("completion", "return normalize(point).‸"),
        ("signatureHelp", "return mix(x, ‸"),
        ("documentSymbol", "return x;‸"),
        ("rename", "return poi‸nt.x;"),
    ] {
        let ask = &mut |number| {
            let answer = editor.ask(method, "a.glsl", &edited(number, code), json!({ "newName": "renamed" }));
            assert!(!answer.unwrap().is_null());
        };
        print(method, time(ask));
    }
    print(
        "a fault's message",
        time(&mut |number| _ = editor.diagnostics("a.glsl", &edited(number, "return y;"))),
    );
    print("its removal", time(&mut |number| _ = editor.diagnostics("a.glsl", &edited(number, "return x;"))));
    editor.quit();
}
