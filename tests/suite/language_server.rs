//! `grimoire lsp`, and `check` on one file of a scene.

use std::process::Command;

use grimoire_harness::editor::Editor;
use serde_json::{Value, json};

use crate::support::{Project, Run};

const SCENE: &str = "[glow]\nuniform = 0.5\n\n[trail]\n\n[[pass]]\nbuffer = 'trail'\ncommon = 'common.glsl'\nfragment = 'trail.frag'\n\n\
    [[pass]]\ncommon = 'common.glsl'\nfragment = 'shaders/image.frag'\nbefore = 'trail'\n";
const COMMON: &str =
    "#include \"lib/shapes.glsl\"\n#define TWICE(x) (2.0 * (x))\nconst float TAU = 2.0 * 3.25;\n";
const SHAPES: &str = "struct Ball { vec3 centre; float radius; };\n\n// How far a point is from a ball.\n\
    float gap(Ball ball, vec3 point) {\n    return length(point - ball.centre) - ball.radius;\n}\n\
    #ifdef NEVER\nfloat other(Ball b) { return gap(b, b.centre); }\n#endif\n";
const IMAGE: &str = "shaders/image.frag";

fn image(body: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{\n    Ball balls[2];\n    {body}\n}}\n")
}

fn project() -> Project {
    Project::new()
        .with("grim.toml", SCENE)
        .with("common.glsl", COMMON)
        .with("lib/shapes.glsl", SHAPES)
        .with(
            "trail.frag",
            "void mainImage(out vec4 c, vec2 p) { c = vec4(gap(Ball(vec3(0), 1.0), p.xyy)); }\n",
        )
        .with(IMAGE, image("c = texture(before, p) * TWICE(glow);"))
}

fn ask(editor: &mut Editor, method: &str, body: &str) -> Value {
    editor
        .ask(
            method,
            IMAGE,
            &image(body),
            json!({ "context": { "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false } }),
        )
        .unwrap()
}

/// Each as `file:line:column`, from 0.
fn places(locations: &Value) -> Vec<String> {
    let place = |location: &Value| {
        let name = location["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name}:{}:{}", location["range"]["start"]["line"], location["range"]["start"]["character"])
    };
    locations.as_array().unwrap().iter().map(place).collect()
}

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn one_file_of_a_scene_is_checked_as_a_part_of_it() {
    let project = project();
    for file in [IMAGE, "common.glsl", "lib/shapes.glsl"] {
        assert_eq!(project.run(&format!("check {file}")).succeeds().stderr, "");
    }
    project.write("lib/shapes.glsl", SHAPES.replace("ball.radius;", "ball.size;"));
    project.run("check common.glsl").fails_with(1, "lib/shapes.glsl:5:47");
    project.run(&format!("check {IMAGE}")).fails_with(0, "its scene has 1 error in other files");
    let mut from_inside = project.command("check image.frag --untrusted");
    from_inside.current_dir(project.path("shaders"));
    Run::of(from_inside).fails_with(1, "`before` is not declared");
}

#[test]
fn an_include_of_a_lone_shader_is_checked_within_that() {
    let project = Project::new()
        .with("main.glsl", "#define SIZE 2.0\n#include \"lib/a.glsl\"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(f()); }")
        .with("lib/a.glsl", "#include \"b.glsl\"\n")
        .with("lib/b.glsl", "float f() { return SIZE * iTime; }\n")
        .with("lib/unused.glsl", "float g() { return SIZE; }\n");
    assert_eq!(project.run("check lib/b.glsl").succeeds().stderr, "");
    project.run("check lib/unused.glsl").fails_with(1, "`SIZE` is not declared");
}

#[test]
fn faults_follow_unsaved_text_and_count_columns_as_editors_do() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    assert_eq!(editor.diagnostics(IMAGE, &image("c = texture(before, p) * glow;")), [] as [Value; 0]);
    let faults = editor.diagnostics(IMAGE, &image("/* 🌈 */ c = vec4(glov);").replace('\n', "\r\n"));
    assert_eq!(
        faults[0]["range"],
        json!({ "start": { "line": 2, "character": 22 }, "end": { "line": 2, "character": 26 } })
    );
    assert!(faults[0]["message"].as_str().unwrap().contains("did you mean `glow`?"));
    assert_eq!(faults[0]["code"], "unknown-name");
    editor.write("grim.toml", &SCENE.replace("glow", "glov"));
    assert_eq!(editor.diagnostics(IMAGE, &image("c = vec4(glov);")), [] as [Value; 0]);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("grim.toml") } }));
    assert_eq!(editor.diagnostics(IMAGE, &image("c = vec4(glov);")).len(), 1);
    assert_eq!(
        editor.diagnostics("never saved.glsl", "void mainImage(out vec4 c, vec2 p) { c = iTime; }").len(),
        1
    );
    assert!(editor.request("textDocument/formatting", json!({})).unwrap_err().contains("does not offer"));
    editor.quit();
}

#[test]
fn a_hover_has_the_types_and_a_line_about_the_name() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    for (body, expected) in [
        ("c.rgb = mi‸x(c.rgb, p.xyy, 0.5);", "vec3 mix(vec3 x, vec3 y, float a)\n```\nBlends from x"),
        (
            "c.x = g‸ap(balls[0], p.xyy);",
            "float gap(Ball ball, vec3 point)\n```\nHow far a point is from a ball.",
        ),
        ("c.x = TA‸U;", "const float TAU = 6.5"),
        ("c.x = TWI‸CE(1.0);", "#define TWICE(x) (2.0 * (x))"),
        ("c.x = iTi‸me;", "uniform float iTime\n```\nSeconds since"),
        ("c = texture(bef‸ore, p);", "uniform sampler2D before\n```\nThe scene binds `trail`"),
        ("c.xy = balls[0].centre.z‸x;", "vec2 zx"),
        ("c.x = balls[0].rad‸ius +", "float radius"),
        ("c = gl_Frag‸Coord;", "vec4 gl_FragCoord"),
    ] {
        let hover = ask(&mut editor, "hover", body);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)),
            "{body}: {hover}"
        );
    }
}

#[test]
fn definitions_and_references_go_through_includes_macros_and_the_scene() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    for (body, expected) in [
        ("c.x = TWICE(ga‸p(balls[0], p.xyy));", "shapes.glsl:3:6"),
        ("c.x = TW‸ICE(1.0);", "common.glsl:1:8"),
        ("c.x = balls[1].ra‸dius;", "shapes.glsl:0:33"),
        ("c.x = gl‸ow;", "grim.toml:0:1"),
        ("{ float p = 1.0; } c.xy = ‸p;", "image.frag:0:32"),
    ] {
        assert_eq!(places(&ask(&mut editor, "definition", body)), [expected], "{body}");
    }
    let of_include =
        editor.ask("definition", "common.glsl", &COMMON.replace("lib/", "lib/‸"), json!({})).unwrap();
    assert_eq!(places(&of_include), ["shapes.glsl:0:0"]);
    let references = ask(&mut editor, "references", "c.x = ‸gap(balls[0], p.xyy);");
    assert_eq!(
        places(&references),
        ["shapes.glsl:3:6", "shapes.glsl:7:29", "image.frag:2:10", "trail.frag:0:46"]
    );
}

#[test]
fn completion_and_signature_help_work_in_broken_code() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    let names = ask(
        &mut editor,
        "completion",
        "{ float gone; }\n for (int i = 0; i < 2; i++) { float near = max(‸\n float later;",
    );
    let names = labels(&names);
    assert_eq!(names[..4], ["i", "balls", "p", "c"]);
    assert!(
        ["gap", "TWICE", "glow", "before", "iTime", "smoothstep", "vec3"]
            .iter()
            .all(|name| names.contains(name))
    );
    assert!(
        ["gone", "later", "ball", "gl_VertexID", "grimoire_alarm"].iter().all(|name| !names.contains(name))
    );
    assert_eq!(labels(&ask(&mut editor, "completion", "c.x = sin(balls[int(p.x)].‸")), ["centre", "radius"]);
    assert_eq!(
        labels(&ask(&mut editor, "completion", "if (normalize(p * 2.0).‸")),
        ["x", "y", "xy", "r", "g", "rg"]
    );
    for body in ["c.x = 1.‸", "// c‸"] {
        assert_eq!(ask(&mut editor, "completion", body), json!([]), "{body}");
    }
    let help = ask(&mut editor, "signatureHelp", "c.x = gap(Ball(vec3(0, 1, 2), 1.0), ‸");
    assert_eq!(help["signatures"][0]["label"], "float gap(Ball ball, vec3 point)");
    assert_eq!(
        [&help["activeParameter"], &help["signatures"][0]["parameters"][1]["label"]],
        [&json!(1), &json!([21, 31])]
    );
    let help = ask(&mut editor, "signatureHelp", "c = texture(before, p, (1.0 + ‸");
    assert_eq!(
        help["signatures"][help["activeSignature"].as_u64().unwrap() as usize]["label"],
        "texture(sampler, uv, bias)"
    );
}

#[test]
fn symbols_list_what_a_file_declares() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    let symbols = editor.ask("documentSymbol", "lib/shapes.glsl", SHAPES, json!({})).unwrap();
    assert_eq!(
        [&symbols[0]["name"], &symbols[0]["children"][1]["name"], &symbols[1]["name"]],
        ["Ball", "radius", "gap"]
    );
    assert_eq!(symbols[1]["range"]["end"]["line"], 5);
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "twi" })).unwrap()[0]["name"], "TWICE");
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    let project = project();
    let mut editor = Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""));
    for (body, name, reason) in [
        ("c.x = gl‸ow;", "shine", "the scene or its dialect knows `glow`"),
        ("c.x = ‸p.x;", "balls", "`balls` is already declared at"),
        ("c.x = ‸p.x;", "iTime", "already has a `iTime`"),
        ("c.x = ‸p.x;", "mix", "belongs to GLSL"),
        ("c.x = ‸p.x;", "two words", "is not a name"),
        ("c.x = ‸gap(balls[0], p.xyy);", "p", "`p` is already declared at"),
        ("\n#define K k\n{ float ‸k; c.x = K; } { float k; c.y = K; }", "m", "names other things too"),
    ] {
        let refusal = editor.ask("rename", IMAGE, &image(body), json!({ "newName": name })).unwrap_err();
        assert!(refusal.contains(reason), "{body}: {refusal}");
    }
}

#[test]
fn neovim_gets_faults_and_renames_across_files() {
    let project = project().with("drive.lua", include_str!("../editors/neovim.lua"));
    let mut neovim = Command::new("nvim");
    neovim
        .args(["--headless", "--clean", "-n", IMAGE, "-c", "luafile drive.lua"])
        .current_dir(project.path(""));
    neovim.env("GRIMOIRE", env!("CARGO_BIN_EXE_grimoire")).env("HOME", project.path(""));
    let seen: Value = serde_json::from_str(&Run::of(neovim).succeeds().stdout).unwrap();
    assert!(seen["fault"].as_str().unwrap().contains("did you mean `gap`?"), "{seen}");
    assert!(seen["hover"].as_str().unwrap().contains("How far a point is"), "{seen}");
    assert_eq!(
        String::from_utf8(project.read("lib/shapes.glsl")).unwrap(),
        SHAPES.replace("gap", "clearance")
    );
    assert_eq!(project.run("check . -D NEVER").succeeds().stderr, "");
}
