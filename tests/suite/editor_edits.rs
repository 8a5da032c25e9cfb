//! The edits that the language server offers: renames, quick fixes and picked colours.

use grimoire_harness::editor::Editor;
use serde_json::{Value, json};

use crate::support::{Project, painting};

fn editor_in(project: &Project) -> Editor {
    Editor::start(env!("CARGO_BIN_EXE_grimoire"), project.path(""))
}

fn text_of(project: &Project, name: &str) -> String {
    String::from_utf8(project.read(name)).unwrap()
}

/// Applies a workspace edit to files of ASCII text.
fn apply(project: &Project, edit: &Value) {
    for (uri, edits) in edit["changes"].as_object().unwrap() {
        let name = uri.split_once(project.path("").to_str().unwrap()).unwrap().1;
        let mut lines = Vec::from_iter(text_of(project, name).split('\n').map(String::from));
        let number = |edit: &Value, end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
        let mut edits = edits.as_array().unwrap().clone();
        edits.sort_by_key(|edit| std::cmp::Reverse(number(edit, "start", "character")));
        for edit in edits {
            let columns = number(&edit, "start", "character")..number(&edit, "end", "character");
            lines[number(&edit, "start", "line")].replace_range(columns, edit["newText"].as_str().unwrap());
        }
        project.write(name, lines.join("\n"));
    }
}

fn rename(project: &Project, name: &str, marked: &str, new_name: &str) -> Result<Value, String> {
    project.write(name, marked.replace('‸', ""));
    editor_in(project).ask("rename", name, marked, json!({ "newName": new_name }))
}

#[test]
fn a_rename_reaches_snapshots_disabled_passes_metadata_and_outer_scenes() {
    let files = [
        (
            "inner/grim.toml",
            "[[pass]]\ncommon = 'common.glsl'\nfragment = 'a.frag'\n[[pass]]\ncommon = 'common.glsl'\nfragment = 'off.frag'\n\
             disable = true\n[[snapshot]]\nname = 'calm'\nvalues = { gain = 0.25, again = 1 }\n"
                .to_owned(),
        ),
        ("inner/a.frag", painting("vec3(gain * again)")),
        ("inner/off.frag", painting("vec3(gain)")),
        ("inner/common.glsl", "// <meta id=\"gain_max\">4</meta>\nuniform float gain = 0.5, again = 1.0;".into()),
        (
            "outer.glsl",
            "/*\n[left]\nscene = 'inner'\nset.gain = 2\n[[pass]]\nleft = 'left'\n\
             [[snapshot]]\nname = 'a'\nvalues = { 'left.gain' = 3 }\n[[snapshot]]\nname = 'b'\n[snapshot.values.left]\ngain = 4\n*/\n"
                .to_owned()
                + &painting("texture(left, p).rgb"),
        ),
        ("show/grim.toml", "[d]\nscene = '../inner'\nset.gain = 2\n[[pass]]\nfragment = 'a.frag'\nd = 'd'".into()),
        ("show/a.frag", painting("texture(d, p).rgb")),
    ];
    let other_scene = "[[pass]]\nfragment = 'b.frag'\n[[snapshot]]\nname = 'a'\nvalues.gain = 1";
    let project = files
        .iter()
        .fold(Project::new(), |project, (name, text)| project.with(name, text))
        .with("other.toml", other_scene);
    apply(&project, &rename(&project, "inner/a.frag", &painting("vec3(ga‸in * again)"), "level").unwrap());
    for (name, text) in files {
        assert_eq!(text_of(&project, name), text.replace("gain", "level").replace("alevel", "again"));
    }
    assert_eq!(text_of(&project, "other.toml"), other_scene);
    assert_eq!(project.run("check outer.glsl").succeeds().stderr, "");
}

#[test]
fn a_varying_is_renamed_in_both_files_of_a_sketch() {
    let project = Project::new().with("a.frag", "varying vec2 uv; void main() { gl_FragColor = uv.xyxy; }");
    let vertex = "attribute vec3 aPosition; varying vec2 ‸uv; void main() { uv = aPosition.xy; gl_Position = vec4(aPosition, 1); }";
    apply(&project, &rename(&project, "a.vert", vertex, "at").unwrap());
    assert_eq!(text_of(&project, "a.frag"), "varying vec2 at; void main() { gl_FragColor = at.xyxy; }");
}

#[test]
fn a_lone_stage_s_varying_keeps_its_name_and_its_other_names_may_change() {
    let vertex = "in vec4 place; out vec4 tint; void main() { gl_Position = tint = place; }";
    let fragment = "in vec4 tint; out vec4 colour; void main() { colour = tint; }";
    for (name, text, own) in [("a.vs", vertex, "place"), ("a.fs", fragment, "colour")] {
        let renamed =
            |word: &str| rename(&Project::new(), name, &text.replacen(word, &format!("‸{word}"), 1), "other");
        assert!(renamed("tint").unwrap_err().contains("in the other stage too"), "{name}");
        assert!(renamed(own).is_ok(), "{name}");
    }
}

#[test]
fn a_rename_that_would_break_a_swizzle_or_a_host_is_refused() {
    let field = "struct Cell { float ‸x; };\n#define X(v) v.x\n";
    for (text, reason) in [
        (format!("{field}{}", painting("vec3(X(Cell(1.)) + X(p))")), "names other things too"),
        (format!("{field}{}", painting("vec3(1)")), "may be another member"),
        (
            "varying vec2 ‸vTexCoord; void main() { gl_FragColor = vTexCoord.xyxy; }".into(),
            "knows `vTexCoord`",
        ),
        (
            "uniform vec2 ‸texOffset; void main() { gl_FragColor = texOffset.xyxy; }".into(),
            "knows `texOffset`",
        ),
        (
            format!(
                "/*\n[[pass]]\n[[pass]]\ndefines.N = 2\n*/\n#ifndef N\n#define ‸N 1\n#endif\n{}",
                painting("vec3(N)")
            ),
            "knows `N`",
        ),
    ] {
        let refusal = rename(&Project::new(), "a.glsl", &text, "other").unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
    let project = Project::new();
    apply(
        &project,
        &rename(&project, "a.glsl", &format!("{field}{}", painting("vec3(X(Cell(1.)) + p.x)")), "u").unwrap(),
    );
    assert_eq!(text_of(&project, "a.glsl").matches(".x").count(), 1);
}

#[test]
fn each_did_you_mean_is_a_quick_fix() {
    let scene = "[trail]\nbuffer = true\n[[pass]]\nbuffer = 'trail'\nfragment = 'a.frag'\n\
        [[pass]]\nfragment = 'a.frag'\ndialect = 'shadertoy'\nbefore = { resource = 'trail', filter = 'nearest' }\n";
    let shader = "#include \"lib/noise.glsl\"\n#define K 1.0\nstruct Ball { float radius; };\nuniform float iTime;\n\
        void mainImage(out vec4 c, vec2 p) { c = vec4(smoothstep(0., K, iTime), Ball(iTime).radius, p); }";
    let isf = "/*{ \"INPUTS\": [{ \"NAME\": \"tint\", \"TYPE\": \"color\" }], \"PASSES\": [{ \"TARGET\": \"t\", \"WIDTH\": \"$HEIGHT\" }] }*/ void main() { gl_FragColor = vec4(TIME); }";
    for (name, right, wrong) in [
        ("a.frag", "smoothstep", "smothstep"),
        ("a.frag", ".radius", ".radios"),
        ("a.frag", "#define", "#defnie"),
        ("a.frag", "noise.glsl", "nosie.glsl"),
        ("a.frag", "iTime", "iTmie"),
        ("grim.toml", "buffer = 'trail'", "buffer = 'trial'"),
        ("grim.toml", "dialect =", "dailect ="),
        ("grim.toml", "shadertoy", "shadretoy"),
        ("grim.toml", "nearest", "neerest"),
        ("grim.toml", "resource", "resorce"),
        ("grim.toml", "'a.frag'\ndialect", "'a.farg'\ndialect"),
        ("b.fs", "color", "colour"),
        ("b.fs", "HEIGHT", "HIEGHT"),
    ] {
        let project = Project::new()
            .with("grim.toml", scene)
            .with("a.frag", shader)
            .with("lib/noise.glsl", "")
            .with("b.fs", isf);
        let text = text_of(&project, name);
        project.write(name, text.replace(right, wrong));
        let mut editor = editor_in(&project);
        let found = editor.diagnostics(name, &text_of(&project, name));
        assert!(!found.is_empty(), "{wrong}");
        let asked = json!({ "textDocument": { "uri": editor.uri(name) }, "range": found[0]["range"], "context": { "diagnostics": found } });
        let actions = editor.request("textDocument/codeAction", asked).unwrap();
        assert_eq!(actions[0]["kind"], "quickfix", "{wrong}: {found:?}");
        apply(&project, &actions[0]["edit"]);
        assert_eq!(text_of(&project, name), text);
    }
}

#[test]
fn colours_have_swatches_and_keep_their_form_when_picked() {
    let project = Project::new();
    let mut editor = editor_in(&project);
    let shader = "/*\ntint = { uniform = [1, 0.5, 0] }\n[[pass]]\n*/ // vec3(1, 1, 1)\n\
        vec4 a = vec4(.25, 0., 1, 0.5f), b = vec4(vec3(0, 2, 0), 1), c = vec4(vec3(0.5), 1), d = ivec4(0, 1, 0, 1);";
    let scene =
        "[[pass]]\nclear = [0, 0, 1, 1,]\ndispatch = [1, 1, 1]\n[[snapshot]]\nvalues.tint = [0.5, 0, 0]";
    for (name, text, expected) in [
        (
            "a.glsl",
            shader,
            [
                ([0.25, 0.0, 1.0, 0.5], "vec4(0.2, 0.333, 1.0, 0.5)"),
                ([1.0, 0.5, 0.0, 1.0], "[0.2, 0.333, 1.0]"),
            ],
        ),
        (
            "grim.toml",
            scene,
            [([0.0, 0.0, 1.0, 1.0], "[0.2, 0.333, 1.0, 0.5]"), ([0.5, 0.0, 0.0, 1.0], "[0.2, 0.333, 1.0]")],
        ),
    ] {
        let swatches = editor.ask("documentColor", name, text, json!({})).unwrap();
        assert_eq!(swatches.as_array().unwrap().len(), 2, "{swatches}");
        for (swatch, (colour, picked)) in swatches.as_array().unwrap().iter().zip(expected) {
            assert_eq!(
                ["red", "green", "blue", "alpha"].map(|key| swatch["color"][key].as_f64().unwrap()),
                colour
            );
            let asked = json!({ "range": swatch["range"], "color": { "red": 0.2, "green": 0.33333, "blue": 1, "alpha": 0.5 } });
            assert_eq!(
                editor.ask("colorPresentation", name, text, asked).unwrap()[0]["textEdit"]["newText"],
                picked
            );
        }
    }
}
