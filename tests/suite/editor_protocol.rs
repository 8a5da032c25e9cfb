//! The language server against the protocol: its life cycle, the editor's capabilities, and when and where it publishes.

use grimoire_harness::editor::Editor;
use serde_json::{Value, json};

use crate::support::{Project, painting};

const PROGRAM: &str = env!("CARGO_BIN_EXE_grimoire");
const BROKEN: &str = "float level() { return oops; }";
const MENDED: &str = "float level() { return 1.0; }";

fn including() -> String {
    format!("#include \"lib.glsl\"\n{}", painting("vec3(level())"))
}

fn is_about_library(news: &Value, count: usize) -> bool {
    news["uri"].as_str().unwrap().ends_with("lib.glsl")
        && news["diagnostics"].as_array().unwrap().len() == count
}

#[test]
fn the_life_cycle_is_as_specified() {
    let project = Project::new();
    let code = |editor: &mut Editor, method| editor.request(method, json!({})).unwrap_err()[..6].to_owned();
    let mut editor = Editor::connect(PROGRAM, project.path(""));
    assert_eq!(code(&mut editor, "workspace/symbol"), "-32002");
    editor.initialize(json!({}));
    assert_eq!(
        ["initialize", "textDocument/hover", "$/other"].map(|method| code(&mut editor, method)),
        ["-32600", "-32602", "-32601"]
    );
    editor.request("shutdown", Value::Null).unwrap();
    editor.write("a.glsl", "oops");
    assert_eq!(code(&mut editor, "workspace/symbol"), "-32600");
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(PROGRAM, project.path("")).exit(), Some(1));
    assert_eq!(Editor::connect(PROGRAM, project.path("")).exit(), Some(1));
}

#[test]
fn an_editor_with_no_capabilities_gets_the_plainest_forms() {
    let project = Project::new();
    let mut editor = Editor::connect(PROGRAM, project.path(""));
    let offered = editor.initialize(json!({}));
    assert_eq!([&offered["renameProvider"], &offered["codeActionProvider"]], [&json!(true), &Value::Null]);
    let text =
        "struct Ball { float size; };\n// Doubles.\nfloat twice(float x) { return twi‸ce(x); } float twice;";
    let mut ask = |method| editor.ask(method, "a.glsl", text, json!({})).unwrap();
    assert_eq!(
        ask("hover")["contents"],
        json!({ "kind": "plaintext", "value": "float twice(float x)\nDoubles." })
    );
    let symbols = ask("documentSymbol");
    assert!(symbols[0]["kind"] == 5 && symbols[1]["location"].is_object(), "{symbols}");
    let is_plain = |item: &Value| item["kind"].as_u64() <= Some(18) && !item["documentation"].is_object();
    assert!(ask("completion").as_array().unwrap().iter().all(is_plain));
    let help = editor.ask("signatureHelp", "a.glsl", &text.replace("twi‸ce(", "twice(‸"), json!({})).unwrap();
    assert_eq!(help["signatures"][0]["parameters"][0]["label"], "float x");
    assert!(editor.diagnostics("a.glsl", text)[0].get("relatedInformation").is_none());
    assert!(editor.requests.is_empty());
}

#[test]
fn an_error_goes_when_an_include_is_mended_or_made_on_disk() {
    let project = Project::new().with("lib.glsl", BROKEN);
    let mut editor = Editor::start(PROGRAM, project.path(""));
    editor.write("a.glsl", &including());
    editor.wait_for(|news| is_about_library(news, 1));
    project.save("lib.glsl", MENDED);
    editor.wait_for(|news| is_about_library(news, 0));

    let registration = &editor.requests[0].params["registrations"][0];
    assert_eq!(registration["method"], "workspace/didChangeWatchedFiles");
    for pattern in ["**/*.glsl", "**/*.toml"] {
        assert!(
            registration["registerOptions"]["watchers"]
                .as_array()
                .unwrap()
                .contains(&json!({ "globPattern": pattern }))
        );
    }
    assert_eq!(editor.diagnostics("a.glsl", &including().replace("lib.", "new.")).len(), 1);
    editor.published.clear();
    project.write("deep/new.glsl", MENDED);
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("deep/new.glsl"), "type": 1 }] }),
    );
    editor.wait_for(|news| news["diagnostics"] == json!([]));
}

#[test]
fn a_file_is_published_once_however_its_uri_is_spelt() {
    let project =
        Project::new().with("me@home (old)/lib.glsl", BROKEN).with("me@home (old)/a.glsl", including());
    let mut editor = Editor::start(PROGRAM, project.path("me@home (old)"));
    editor.write("a.glsl", &including());
    editor.wait_for(|news| is_about_library(news, 1));
    editor.published.clear();
    let escaped = editor.uri("lib.glsl").replace('@', "%40").replace('(', "%28").replace(')', "%29");
    let document = json!({ "uri": escaped, "languageId": "glsl", "version": 1, "text": BROKEN });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(editor.wait_for(|news| news["uri"] == escaped).len(), 1);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": escaped } }));
    editor.wait_for(|news| is_about_library(news, 1) && news["version"].is_null());
    editor.request("shutdown", Value::Null).unwrap();
    assert!(!editor.published.iter().any(|news| is_about_library(news, 0)), "{:?}", editor.published);
}

#[test]
fn valid_files_of_every_kind_are_not_underlined() {
    let project = Project::new();
    let mut editor = Editor::start(PROGRAM, project.path(""));
    for (name, text) in [
        ("a.vs", "in vec3 place; uniform mat4 view; void main() { gl_Position = view * vec4(place, 1); }"),
        ("b.fs", "in vec2 uv; uniform sampler2D map; out vec4 c; void main() { c = texture(map, uv); }"),
        ("c.gs", "layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }"),
        ("d.glsl", MENDED),
        ("Cargo.toml", "[package]\nname = 'other'"),
    ] {
        assert_eq!(editor.diagnostics(name, text), [] as [Value; 0], "{name}");
    }
    let told = editor.diagnostics("e.glsl", "//!HOOK MAIN\nvec4 hook() { return HOOKED_tex(HOOKED_pos); }");
    assert!(told.len() == 1 && told[0]["severity"] == 3, "{told:?}");
}

#[test]
fn an_editor_can_ask_for_a_file_s_scene() {
    let project = Project::new().with("grim.toml", "[[pass]]\nfragment = 'in/a.frag'").with("in/a.frag", "");
    let mut editor = Editor::start(PROGRAM, project.path(""));
    for (name, scene) in [("in/a.frag", "grim.toml"), ("b.frag", "b.frag"), ("grim.toml", "grim.toml")] {
        editor.write(name, &std::fs::read_to_string(project.path(name)).unwrap_or_default());
        assert_eq!(
            editor.request("grimoire/scene", json!({ "uri": editor.uri(name) })).unwrap()["uri"],
            editor.uri(scene)
        );
    }
}
