//! `grimoire probe --nan`, and the warning of an export that leads to it.

use serde_json::{Value, json};

use crate::support::Project;

fn find(project: &Project, arguments: &str) -> Value {
    project.json(&format!("probe --nan --json --size 8x4 {arguments}"))["nan"].take()
}

/// Its first line is line 2.
fn in_body(body: &str) -> Value {
    let project = Project::new().with("a.glsl", format!("void mainImage(out vec4 c, vec2 p) {{\n{body}\n}}"));
    find(&project, "a.glsl --frame 0")
}

fn blamed(nan: &Value) -> Value {
    json!([nan["line"], nan["operation"], nan["operands"]])
}

#[test]
fn each_kind_of_operation_is_named_with_its_operands() {
    for (body, expected) in [
        ("c.x = pow(2.0 - p.x, 1.5);", json!([2, "pow", [-0.5, 1.5]])),
        ("c.xy = normalize(floor(p));", json!([2, "normalize", [[0.0, 0.0]]])),
        ("c.x = 3.0;\nc.x /= floor(p.x);", json!([3, "/", [3.0, 0.0]])),
        ("c.x = min(1.0 / floor(p.x), 4.0);\nc.x *= 1e38;", json!([3, "*", [4.0, 1e38]])),
        ("c.x = exp(p.x * 400.0);", json!([2, "exp", [200.0]])),
        ("c.xy = mod(p, floor(p.x));", json!([2, "mod", [[0.5, 0.5], 0.0]])),
        ("c.xy = inverse(mat2(p, 1, 1))[0];", json!([2, "inverse", [[[0.5, 0.5], [1.0, 1.0]]]])),
        ("c.x = p.x + 0.0 / 0.0;", json!([2, "0.0 / 0.0", []])),
    ] {
        assert_eq!(blamed(&in_body(body)), expected, "{body}");
    }
    let nan = in_body("c.x = 1.0 + sqrt(5.0 - p.x - p.y);");
    assert_eq!([&nan["file"], &nan["column"], &nan["pixel"]], [&json!("a.glsl"), &json!(13), &json!([5, 0])]);
}

#[test]
fn only_what_reaches_the_output_is_blamed() {
    let harmless =
        "vec2 inverse = 1.0 / floor(p * 0.01);\nfloat unused = sqrt(-p.x);\nc.y = min(inverse.x, 1.0);";
    assert_eq!(in_body(harmless), Value::Null);
    assert_eq!(
        blamed(&in_body(&format!("{harmless}\nc.x = log(-p.x);\nc.z = acos(p.x + 1.0);"))),
        json!([5, "log", [-0.5]])
    );
    let other_lane = "vec2 v = vec2(sqrt(-p.x), -p.y);\nc.x = log(v).y;";
    assert_eq!(in_body(other_lane)["line"], 3);
    let third_turn =
        "for (int i = 1; i < 6; i++) {\nfloat root = sqrt(-p.x * float(i));\nif (i == 3) c.x = root;\n}";
    assert_eq!(blamed(&in_body(third_turn)), json!([3, "sqrt", [-1.5]]));
    let by_infinity = "float far = 1.0 / floor(p.x);\nc.x = sin(far);";
    assert_eq!(json!([in_body(by_infinity)["line"], in_body(by_infinity)["made"]]), json!([2, "infinity"]));
}

const FEEDBACK: &str = "[state]\n[[pass]]\nbuffer = 'state'\ns = 'state'\n[[pass]]\ns = 'state'";
const SPREADING: &str = "vec4 read(sampler2D from, vec2 p) { return texelFetch(from, ivec2(p), 0); }
void mainImage(out vec4 c, vec2 p) {
#ifdef GRIM_PASS_0
    c = read(s, p) + read(s, p + vec2(1, 0));
    if (iFrame == 5 && p == vec2(6.5, 2.5)) c.x = log(-p.x);
#else
    c = SHOWN;
#endif
}";

#[test]
fn it_is_followed_through_feedback_into_the_frame_that_made_it() {
    let project = Project::single(FEEDBACK, SPREADING);
    let nan = find(&project, "scene.glsl --frame 9 -D SHOWN=read(s,p)");
    assert_eq!(blamed(&nan), json!([13, "log", [-6.5]]));
    assert_eq!([&nan["frame"], &nan["pixel"]], [&json!(9), &json!([2, 2])]);
    assert_eq!(nan["origin"], json!({ "frame": 5, "pass": 0, "stage": "fragment", "spot": [6, 2] }));
    let hidden = find(&project, "scene.glsl -D SHOWN=vec4(isnan(read(s,p)))");
    assert_eq!(json!([hidden["line"], hidden["frame"], hidden["reaches_screen"]]), json!([13, 5, false]));
    assert_eq!(find(&project, "scene.glsl --frame 4 -D SHOWN=read(s,p)"), Value::Null);
}

#[test]
fn it_is_followed_through_storage_and_the_vertex_stage() {
    let toml = "[s]\nstorage = 64\n[[pass]]\ncompute = 'a.comp'\ndispatch = [1]\nS = 's'\n[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'\n\
        draw = { mode = 'points', count = 4 }\nS = 's'\n";
    let project = Project::new()
        .with("grim.toml", toml)
        .with("a.comp", "layout(local_size_x = 4) in; buffer S { float n[]; };\nvoid main() { uint i = gl_GlobalInvocationID.x; n[i] = sqrt(2.0 - float(i)); }")
        .with("a.vert", "buffer S { float n[]; }; out float tint;\nvoid main() { gl_Position = vec4(0.1, 0.1, 0, 1); tint = n[gl_VertexID]; }")
        .with("a.frag", "in float tint; void main() { gl_FragColor = vec4(tint); }");
    let nan = find(&project, "");
    assert_eq!(
        json!([nan["file"], nan["operands"], nan["origin"]["spot"]]),
        json!(["a.comp", [-1.0], [3, 0]])
    );
}

#[test]
fn a_number_too_large_for_a_buffer_of_halves_is_named_as_that() {
    let toml = "[half]\nbuffer = 'f16'\n[[pass]]\nbuffer = 'half'\ndefines.C = 'vec4(7e4)'\n[[pass]]\ns = 'half'\ndefines.C = 'texture(s, p) * 0.5'";
    let project = Project::single(toml, "void mainImage(out vec4 c, vec2 p) { c = C * (1.0 + iTime); }");
    let text = project.run("probe scene.glsl --nan --size 8x4").succeeds().stdout;
    assert!(text.contains("pass 0 gives `half` a number past 65504"), "{text}");
}

#[test]
fn an_export_warns_once_with_a_command_that_finds_the_cause() {
    let shader = "void mainImage(out vec4 c, vec2 p) {\n c = vec4(pow(1.0 - iTime, 2.2));\n}";
    let project = Project::new()
        .with("a.glsl", shader)
        .with("grim.toml", "[deck]\nscene = 'a.glsl'\n[[pass]]\nfragment = 'b.glsl'\ns = 'deck'");
    project.write("b.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(s, p); }");
    project.write("blended.toml", "[[pass]]\nfragment = 'a.glsl'\nblend = { src = 'one', dst = 'one' }");
    for (options, frame) in [
        ("a.glsl -o out", 21),
        ("a.glsl -o a.gif --samples 2", 21),
        ("a.glsl -o exr --format exr", 21),
        ("a.glsl -o alpha --alpha", 39),
        ("blended.toml -o blended", 39),
        (". -o deck", 39),
    ] {
        let said =
            project.run(&format!("render {options} --size 8x4 --fps 20 --frames 40")).succeeds().stderr;
        assert_eq!(said.matches(&format!(" in frame {frame}, and")).count(), 1, "{said}");
        assert_eq!(
            said.contains("NaN reaches the screen of the deck `"),
            options.ends_with("deck"),
            "{said}"
        );
        let command = said.split('`').find_map(|part| part.strip_prefix("grimoire ")).unwrap();
        assert!(project.run(command).succeeds().stdout.contains("`pow` makes a NaN"), "{command}");
    }
    assert_eq!(project.run("render a.glsl -o early --size 8x4 --frames 40").succeeds().stderr, "");
}

#[test]
fn what_is_cleared_hidden_or_infinite_raises_no_alarm() {
    let toml =
        "[[pass]]\nclear = [0, 0, 1, 1]\ndefines.C = 'sqrt(-p.x)'\n[[pass]]\ndefines.C = '1.0 / floor(p.y)'";
    let project = Project::single(
        toml,
        "out vec3 c; void main() { vec4 p = gl_FragCoord; if (p.x > 1.0) discard; c = vec3(C); }",
    );
    assert_eq!(project.run("render scene.glsl --size 2x1 -o a.png").succeeds().stderr, "");
    assert_eq!(project.png("a.png").into_raw(), [255, 255, 255, 255, 0, 0, 255, 255]);
}
