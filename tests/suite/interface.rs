//! The interface as data, and the rest of `grimoire inspect`.

use std::process::Command;

use grimoire::{Language, LoadOptions, Scene};
use serde_json::{Value, json};

use crate::support::{Project, Run, entries};

fn stage(name: &str, source: &str) -> Value {
    Project::new().with(name, source).json(&format!("inspect {name} --json"))[0]["stages"][0].clone()
}

fn columns(list: &Value, pointers: &[&str]) -> Value {
    let row = |item: &Value| {
        pointers.iter().map(|pointer| item.pointer(pointer).cloned().unwrap_or_default()).collect::<Value>()
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn offsets_and_sizes_are_those_worked_out_by_hand() {
    let source = "struct Light { vec3 colour; mat2 turn; float levels[2]; };
        uniform float a; uniform vec2 b; uniform vec3 c; uniform int d; uniform bool e; uniform mat3 f; uniform mat2x3 g[2]; uniform Light h;
        void main() { gl_FragColor = vec4(a + b.x + c.x + float(d) + float(e) + f[0].x + g[d][0].x + h.levels[d]); }";
    let scene = Project::new().with("a.glsl", source).load("a.glsl").unwrap();
    let interface = scene.interface().remove(0).stages.remove(1).interface;
    let found: Vec<_> = interface
        .constants()
        .map(|constant| (&*constant.name, constant.offset_bytes, constant.ty.size()))
        .collect();
    // Scalars and vectors are packed as in std140. All else starts a 16-byte line, and has one for each vector in it.
    let expected = [
        ("a", 0, 4),
        ("b", 8, 8),
        ("c", 16, 12),
        ("d", 28, 4),
        ("e", 32, 4),
        ("f", 48, 2 * 16 + 12),
        ("g", 96, 32 + 16 + 12),
        ("h.colour", 160, 12),
        ("h.turn", 176, 16 + 8),
        ("h.levels", 208, 16 + 4),
    ];
    assert_eq!((found, interface.constant_buffer().unwrap().size_bytes), (expected.into(), 240));
    let matrix = json!({ "matrix": { "columns": 2, "rows": 3, "majorness": "column-major", "line_stride_bytes": 16 } });
    assert_eq!(
        json!(interface.constants().nth(6).unwrap().ty),
        json!({ "array": { "element": matrix, "length": 2, "stride_bytes": 32 } })
    );
}

#[test]
fn varyings_have_their_label_system_value_type_interpolation_and_use() {
    let source = "flat in ivec2 cell;\ncentroid noperspective in float fog[2];\nin vec3 idle;\nlayout(location = 1) out vec4 glow;
        void main() { glow = vec4(cell, fog[1], gl_FragCoord.x); }";
    let stage = stage("a.frag", source);
    let pointers = [
        "/label/name",
        "/label/index",
        "/system",
        "/value/width",
        "/interpolation/mode",
        "/interpolation/sampling",
        "/used",
        "/declared/line",
    ];
    let expected = json!([
        ["cell", 0, null, 2, "flat", "centre", true, 1],
        ["fog", 0, null, 1, "linear", "centroid", true, 2],
        ["fog", 1, null, 1, "linear", "centroid", true, 2],
        ["idle", 0, null, 3, null, null, false, 3],
        ["gl_FragCoord", 0, "frag-coord", 4, null, null, true, null],
    ]);
    assert_eq!(columns(&stage["inputs"], &pointers), expected);
    assert_eq!(columns(&stage["outputs"], &["/label/name", "/system"]), json!([["glow", { "target": 1 }]]));
    assert_eq!((&stage["stage"], &stage["format"]), (&json!("fragment"), &json!({ "glsl": 410 })));
    assert!(stage["instruction_count"]["spirv"].as_u64().unwrap() > 10);
}

#[test]
fn resources_and_state_name_what_the_user_wrote() {
    let toml = "[a]\nattachments = 2\n[[pass]]\nbuffer = 'a'\ns = { resource = 'a', attachment = 1, wrap = 'clamp' }\n\
                blend = { src = 'src-alpha', dst = 'one' }\ndepth = 'less'\ndraw.mode = 'lines'";
    let project = Project::single(toml, "#include \"lib.glsl\"\nout vec4 c; void main() { c = texture(s, vec2(0)) + textureLod(sky, vec3(1), 0.); }")
        .with("lib.glsl", "\nuniform samplerCube sky;");
    let pass = &project.json("inspect scene.glsl --json --stage fragment")[0];
    let pointers = [
        "/kind/texture/dimension",
        "/count",
        "/provenance/name",
        "/provenance/file",
        "/provenance/line",
        "/provenance/binding",
    ];
    let expected = json!([
        ["plane", 1, "s", null, null, 1],
        [null, 1, "s", null, null, 2],
        ["cube", 1, "sky", "lib.glsl", 2, 3],
        [null, 1, "sky", "lib.glsl", 2, 4]
    ]);
    assert_eq!(columns(&pass["stages"][0]["resources"], &pointers), expected);
    let samplers =
        columns(&pass["state"]["samplers"], &["/name", "/resource", "/attachment", "/filter", "/wrap"]);
    assert_eq!(samplers, json!([["s", "a", 1, "mipmap", "clamp"], ["sky", null, 0, "nearest", "clamp"]]));
    let pointers = [
        "/target",
        "/state/topology",
        "/state/depth/comparison",
        "/state/blend/colour/0",
        "/stages/0/facts/outputs/0/blend_weighs_by_alpha",
    ];
    assert_eq!(columns(&json!([pass]), &pointers), json!([["a", "lines", "less", "source-alpha", true]]));
    assert!(
        project.run("inspect scene.glsl").succeeds().stdout.contains("bindings 1 and 2, `a`, mipmap, clamp")
    );
}

#[test]
fn a_matrix_is_said_to_be_applied_by_rows_or_columns_only_where_the_code_shows_it() {
    let source = "uniform mat4 a, b, c, d, e, f, g, h[2], i; in vec4 v;
        vec4 apply(mat4 m) { return m * v; }
        void main() { mat4 both = a * b; gl_Position = both * v + v * c + transpose(d) * v + e * (v * e) + apply(f) + g[3] + h[gl_VertexID] * v + dot(i[0], v); }";
    let found = columns(&stage("a.vert", source)["facts"]["matrices"], &["/constant", "/lines/shown"]);
    let expected = json!([
        ["a", "columns"],
        ["b", "columns"],
        ["c", "rows"],
        ["d", "rows"],
        ["e", null],
        ["f", null],
        ["g", null],
        ["h", "columns"],
        ["i", "rows"]
    ]);
    assert_eq!(found, expected);
}

#[test]
fn a_discard_shows_what_it_compares_and_which_lanes_it_tests() {
    let facts = |body: &str| {
        stage("a.frag", &format!("uniform vec2 cut; in vec4 v; out vec4 c; void main() {{ {body} }}"))["facts"].clone()
    };
    for (body, comparison, lanes) in [
        (
            "vec4 t = v; t.rgb *= 2.; if (t.a < 0.1) discard; c = t;",
            json!(["t.a", "<", { "literal": 0.1 }]),
            json!([3]),
        ),
        (
            "float g = v.x; if (cut.y <= g) c = vec4(0, g, g, 1); else discard;",
            json!(["g", "<", { "constant": "cut.y" }]),
            json!([1, 2]),
        ),
        ("c = v; if (!(c[0] == 2.)) discard;", json!(["c[0]", "!=", { "literal": 2.0 }]), json!([0])),
        (
            "vec4 t = v; if (t.a > 1.) discard; t.a = 0.; c = t;",
            json!(["t.a", ">", { "literal": 1.0 }]),
            Value::Null,
        ),
        ("c = v; c.a *= 2.; if (c.a < 1.) discard;", json!(["c.a", "<", { "literal": 1.0 }]), json!([3])),
        ("c = v; if (c.a < 1.) discard; c = c.abgr;", json!(["c.a", "<", { "literal": 1.0 }]), Value::Null),
        ("c = v; if (v.x < v.y) discard;", json!([null, null, null]), Value::Null),
    ] {
        let facts = facts(body);
        let pointers =
            ["/comparisons/shown/0/value", "/comparisons/shown/0/operator", "/comparisons/shown/0/threshold"];
        assert_eq!(
            (&columns(&facts["discards"], &pointers)[0], &facts["outputs"][0]["discard_lanes"]["shown"]),
            (&comparison, &lanes),
            "{body}"
        );
    }
    assert_eq!(facts("c = v;")["outputs"][0]["discard_lanes"], json!({ "shown": [] }));
    let through_host =
        stage("a.frag", "void mainImage(out vec4 o, vec2 p) { o = p.xyxy; if (o.g < 0.5) discard; }");
    assert_eq!(through_host["facts"]["discards"][0]["place"], json!({ "file": "a.frag", "line": 1 }));
}

#[test]
fn the_graph_marks_feedback_and_keeps_names_as_text() {
    let toml =
        "['a\"\\N']\n[[pass]]\nname = '\"]; x'\nbuffer = 'a\"\\N'\ns = 'a\"\\N'\n[[pass]]\ns = 'a\"\\N'";
    let dot = Project::single(toml, "void main() { gl_FragColor = texture(s, vec2(0)); }")
        .run("inspect scene.glsl --emit graph")
        .succeeds()
        .stdout;
    for line in [
        r#"pass0 [label="pass 0 (\"]; x)", shape=box"#,
        r#"resource0 [label="a\"\\N", shape=ellipse"#,
        r#"resource0 -> pass0 [label="s", style=dashed]"#,
        r#"resource0 -> pass1 [label="s", style=solid]"#,
        "pass1 -> screen",
    ] {
        assert!(dot.contains(line), "no {line} in {dot}");
    }
}

#[test]
fn all_spirv_of_the_cases_passes_spirv_val() {
    let project = Project::new().with("a.glsl", "void main() {}");
    project.run("inspect a.glsl --emit spirv --out modules").succeeds();
    assert_eq!(project.names("modules"), ["pass-0.fragment.spv", "pass-0.vertex.spv"]);
    let cases = ["glsl", "scenes", "shadertoy"].map(|kind| entries(format!("tests/cases/{kind}"))).concat();
    let translate =
        |path| Scene::load(path, &LoadOptions::default()).unwrap().translate(Language::SpirV).unwrap();
    let modules: std::collections::BTreeSet<_> =
        cases.iter().flat_map(translate).chain([project.read("modules/pass-0.vertex.spv")]).collect();
    for module in modules {
        project.write("module.spv", module);
        let mut validator = Command::new("spirv-val");
        validator.args(["--target-env", "vulkan1.1"]).arg(project.path("module.spv"));
        Run::of(validator).succeeds();
    }
}
