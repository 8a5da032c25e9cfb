//! Shader files with no scene: their stage, libraries, and the files that are valid but cannot be drawn.

use crate::support::{Project, assert_green, dialect_of, painting};

const VERTEX: &str = "#version 330\nlayout(location = 0) in vec3 place; uniform mat4 view; out vec2 uv;
    void main() { uv = place.xy; gl_Position = view * vec4(place, 1); }";
const COMPUTE: &str =
    "#version 430\nlayout(local_size_x = 8) in; shared float sum; void main() { sum = 1.0; }";
const GEOMETRY: &str = "#version 330\nlayout(triangles) in; layout(line_strip, max_vertices = 3) out;
    in Surface { vec3 normal; } corners[]; out vec3 normal;
    void main() {
        for (int i = 0; i < 3; i++) { gl_Layer = i; normal = corners[i].normal; gl_Position = gl_in[i].gl_Position; EmitVertex(); }
        EndPrimitive();
    }";
const TESSELLATION: &str =
    "#version 410\nlayout(vertices = 4) out; in vec2 uv[]; out vec2 at[]; patch out float size;
    void main() { at[gl_InvocationID] = uv[gl_InvocationID]; barrier(); gl_TessLevelOuter[0] = size = 2.0; }";

fn codes(project: &Project, file: &str) -> Vec<String> {
    let found = project.json(&format!("check {file} --json"));
    found.as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap().into()).collect()
}

#[test]
fn a_stage_comes_from_the_name_or_else_from_the_code() {
    for (names, text, stage) in
        [("a.vs a.vsh a.vs.glsl a.glsl", VERTEX, "vertex"), ("a.cs a.glsl", COMPUTE, "compute")]
    {
        for name in names.split(' ') {
            let project = Project::new().with(name, text);
            if name == "a.glsl" {
                assert_eq!(codes(&project, name), ["needs-partner"]);
                project.run("render a.glsl -o a.png").fails_with(1, &format!("this is a {stage} shader"));
            } else {
                assert_eq!(project.run(&format!("check {name}")).succeeds().stderr, "");
            }
            assert_eq!(
                project.json(&format!("inspect {name} --json"))[0]["stages"][0]["stage"],
                stage,
                "{name}"
            );
        }
    }
    Project::new()
        .with("a.fs", VERTEX)
        .run("check a.fs")
        .fails_with(1, "cannot be used in the fragment stage");
    let art = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
    let project = Project::new().with("scene.glsl", art);
    assert_eq!(project.reds("--frames 1"), [255]);
    let unused =
        "out vec4 c; void project() { gl_Position = vec4(1); } void main() { c = vec4(0, 1, 0, 1); }";
    assert_green(&Project::new().with("a.glsl", unused), "a.glsl");
}

#[test]
fn check_says_so_if_render_will_want_a_partner() {
    for (name, uniform) in [("a.fs", "gain"), ("a.frag", "time"), ("a.glsl", "gain"), ("a.glsl", "u_time")] {
        let text = format!(
            "#version 330\nin vec3 at; uniform float {uniform}; uniform sampler2D map; out vec4 c;
            void main() {{ c = texture(map, at.xy) * {uniform}; }}"
        );
        let project = Project::new().with(name, text);
        assert_eq!(codes(&project, name), ["needs-partner"], "{name} with {uniform}");
        project.run(&format!("check {name}")).fails_with(0, "without a vertex shader that writes `at`");
        project.run(&format!("render {name} -o a.png")).fails_with(1, "no output named `at`");
    }
    let image = "layout(local_size_x = 1) in; layout(rgba32f) uniform image2D canvas;
        void main() { imageStore(canvas, ivec2(0), vec4(1)); }";
    assert_eq!(codes(&Project::new().with("a.cs", image), "a.cs"), ["needs-partner"]);
}

#[test]
fn what_wgpu_lacks_is_checked_but_not_drawn() {
    for (name, text) in
        [("a.gs", GEOMETRY), ("a.glsl", GEOMETRY), ("a.tesc", TESSELLATION), ("a.glsl", TESSELLATION)]
    {
        let project = Project::new().with(name, text);
        assert_eq!(codes(&project, name), ["geometry-shader"]);
        project.run(&format!("render {name} -o a.png")).fails_with(1, "wgpu has no such stage");
    }
    let misspelt = GEOMETRY.replace("[i].normal", "[i].normel");
    Project::new().with("a.gs", misspelt).run("check a.gs").fails_with(1, "did you mean `normal`?");
    let layers = "uniform sampler2DArray layers; out vec4 c; void main() { c = texture(layers, at); }";
    let project = Project::new()
        .with("a.fs", format!("in vec3 at; {layers}"))
        .with("b.fs", format!("#define at vec3(iTime)\n{layers}"));
    assert_eq!(codes(&project, "a.fs"), ["unsupported-glsl"]);
    project.run("check b.fs").fails_with(1, "no resource can feed");
}

#[test]
fn what_another_program_has_and_grimoire_lacks_is_no_error() {
    let subgroups = "#extension GL_KHR_shader_subgroup_arithmetic : require\nout vec4 c; void main() { c = subgroupAdd(c); }";
    for (name, text, reason) in [
        ("a.frag", "out int id; void main() { id = 3; }", "cannot be an int"),
        ("a.frag", "void main() { gl_FragColor = gl_TexCoord[0]; }", "`gl_TexCoord` is not supported"),
        (
            "a.vsh",
            "void main() { gl_Position = gl_ModelViewMatrix[0]; }",
            "`gl_ModelViewMatrix` is not supported",
        ),
        ("a.frag", "uniform sampler2DMS all; void main() {}", "`sampler2DMS` is not supported"),
        ("a.frag", subgroups, "the extension `GL_KHR_shader_subgroup_arithmetic` is not supported"),
    ] {
        let project = Project::new().with(name, text);
        project.run(&format!("check {name}")).fails_with(0, "may be valid, but grimoire cannot draw it");
        project.run(&format!("render {name} -o a.png")).fails_with(1, reason);
    }
    // An extension that is provided, or is not used, excuses nothing and gets no warning.
    let provided = subgroups.replace("KHR_shader_subgroup_arithmetic", "ARB_separate_shader_objects");
    Project::new().with("a.frag", provided).run("check a.frag").fails_with(1, "no function named");
    assert!(
        codes(&Project::new().with("a.frag", subgroups.replace("subgroupAdd(c)", "vec4(1)")), "a.frag")
            .is_empty()
    );
}

#[test]
fn a_file_with_no_main_is_a_library_unless_that_looks_like_a_slip() {
    let library = "// Call this from mainImage.\nuniform float level; float gain(float x) { return level * x * iTime; }";
    let project = Project::new().with("a.glsl", library).with("b.frag", library);
    let run = project.run("check a.glsl").succeeds();
    assert_eq!([&*run.stdout, &*run.stderr], ["a.glsl: ok, as a library with no `main`\n", ""]);
    assert_eq!(codes(&project, "b.frag"), ["library"]);
    project.run("render a.glsl -o a.png").fails_with(1, "has neither `main` nor `mainImage`");
    project.run("inspect a.glsl").fails_with(1, "has neither `main` nor `mainImage`");
    Project::new().with("a.glsl", "void rain() {}").run("check a.glsl").succeeds();
    for (text, error) in [
        ("float twice(float x) { return 2.0 * y; }", "`y` is not declared"),
        ("void mian() {}", "must be declared as `void main()`"),
        ("void mainImgae(out vec4 c, vec2 p) { c = vec4(1); }", "must be declared as `void mainImage("),
    ] {
        Project::new().with("a.glsl", text).run("check a.glsl").fails_with(1, error);
    }
    project.write("deck/grim.toml", "[d]\nscene = '../a.glsl'\n[[pass]]\nfragment = 'c.frag'\nd = 'd'");
    project.write("deck/c.frag", painting("texture(d, p).rgb"));
    project.run("check deck").fails_with(1, "has neither `main` nor `mainImage`");
}

#[test]
fn a_library_does_not_answer_for_a_broken_library_that_includes_it() {
    let project = Project::new()
        .with("good.glsl", "float twice(float o) { return 2.0 * o; }")
        .with("bad.glsl", "float a() { return one; } float b() { return two; } float c() { return three; }")
        .with("all.glsl", "#include \"good.glsl\"\n#include \"bad.glsl\"");
    let run = project.run("check good.glsl").succeeds();
    assert_eq!([&*run.stdout, &*run.stderr], ["good.glsl: ok, as a library with no `main`\n", ""]);
    // The word `o` makes twigl a candidate, whose one error would be that a function is inside `main`.
    project.run("check all.glsl").fails_with(1, "`three` is not declared");
}

#[test]
fn a_vertex_shader_that_its_neighbour_does_not_use_keeps_its_errors() {
    let project = Project::new().with("a.frag", "void main() { gl_FragColor = vec4(1); }");
    project.write("a.vert", VERTEX.replace("place.xy", "plaice.xy"));
    project.run("check a.vert").fails_with(1, "`plaice` is not declared");
}

#[test]
fn separate_textures_and_samplers_read_what_is_bound() {
    let text = "#version 450\nlayout(set = 0, binding = 0) uniform texture2D picture; layout(binding = 1) uniform sampler smoothly;
        layout(push_constant) uniform Push { float unused; } push; layout(location = 0) out vec4 c;
        vec4 read(texture2D from, sampler how) { return texture(sampler2D(from, how), gl_FragCoord.xy / textureSize(from, 0)); }
        void main() { c = read(picture, smoothly); }";
    let project = Project::new().with("a.frag", text).with_picture("in.png", &[[1, 2, 3], [200, 100, 50]]);
    assert_eq!(project.run("render a.frag --input in.png -o a.png").succeeds().stderr, "");
    assert_eq!(project.png("a.png"), project.png("in.png"));
}

#[test]
fn a_shift_jis_comment_that_swallows_a_line_is_reported() {
    let text = b"void mainImage(out vec4 c, vec2 p) {\r\nc = vec4(0); // \x90\xab\x94\x5c\r\nc.g = 1.0;\r\n}";
    Project::new().with("a.frag", text).run("check a.frag").fails_with(0, "save the file as UTF-8");
}

#[test]
fn a_file_for_mpv_or_retroarch_is_told_what_it_is() {
    let both = "#pragma parameter A \"A\" 1 0 2 1\n#if defined(VERTEX)\nvoid main() {}\n#elif defined(FRAGMENT)\nvoid main() {}\n#endif";
    for (name, text, host) in [
        (
            "a.glsl",
            "//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return HOOKED_tex(HOOKED_pos); }",
            "a user shader for mpv",
        ),
        ("a.glsl", both, "a shader for RetroArch"),
        (
            "a.slang",
            "#version 450\n#pragma stage vertex\nvoid main() {}\n#pragma stage fragment\nvoid main() {}",
            "a shader for RetroArch",
        ),
        ("a.slangp", "shaders = 1\nshader0 = a.slang", "a shader preset for RetroArch"),
    ] {
        let project = Project::new().with(name, text);
        for command in ["check", "render -o a.png"] {
            let run = project.run(&format!("{command} {name}"));
            assert_eq!(run.stderr.matches("error").count(), 1, "{}", run.stderr);
            run.fails_with(1, host);
        }
    }
    let ported =
        Project::new().with("a.glsl", format!("//!HOOK MAIN\n#pragma parameter A\n{}", painting("0, 1, 0")));
    assert_eq!(dialect_of(&ported, "a.glsl"), "shadertoy");
}
