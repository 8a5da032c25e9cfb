//! Presets: each field of the schema, and what each bundled dialect gives its shaders.

use grimoire_harness::desktop::Window;
use serde_json::{Value, json};

use crate::support::{GREEN, Project, assert_green, dialect_of, encoded, entries, judging, main_judging};

#[test]
fn preludes_go_by_stage_and_the_epilogue_only_stands_in_for_a_main() {
    let preset = "name = 'own'\nprelude = 'const int WHERE = 1;'\nprelude_vertex = 'const int WHERE = 2;'\n\
                  epilogue = 'void main() { gl_FragColor = PAINT; }'";
    let vertex = "flat out int from; void main() { from = WHERE; gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }";
    let project = Project::new()
        .with("presets/own.toml", preset)
        .with("grim.toml", "[[pass]]\ndialect = 'presets/own.toml'\nvertex = 'a.vert'\nfragment = 'a.frag'")
        .with("a.vert", vertex)
        .with("a.frag", format!("flat in int from;\n{}", main_judging("from == 2 && WHERE == 1")))
        .with("b.glsl", "#define PAINT vec4(0, WHERE, 0, 1)");
    assert_green(&project, ".");
    assert_green(&project, "b.glsl --dialect presets/own.toml");
}

#[test]
fn a_project_s_preset_outranks_the_bundled_ones_where_it_detects_the_shader() {
    let preset = "name = 'own'\n[detect]\nsource_contains = ['MINE']\nsibling_files = ['marker']";
    let sandbox = "uniform float time; void main() {}";
    let project = Project::new()
        .with("glslint.toml", preset)
        .with("x/y/plain.frag", sandbox)
        .with("z/marker", "")
        .with("z/a.frag", sandbox);
    project.write("x/y/marked.frag", format!("{sandbox} // MINE"));
    for (arguments, dialect) in [
        ("x/y/plain.frag", "glslsandbox"),
        ("x/y/marked.frag", "own"),
        ("z/a.frag", "own"),
        ("x/y/plain.frag --dialect own", "own"),
        ("z/a.frag --dialect BookOfShaders", "bookofshaders"),
    ] {
        assert_eq!(dialect_of(&project, arguments), dialect, "{arguments}");
    }
}

#[test]
fn bundled_dialects_are_detected_in_their_order() {
    let image = judging("true");
    for (source, dialect) in [
        ("#pragma mapbox: define lowp float a\nuniform float u_time; void main() {}".into(), "maplibre"),
        ("uniform float u_time, time; void main() {}".into(), "bookofshaders"),
        (format!("uniform  highp vec2\tresolution; {image} void main() {{}}"), "glslsandbox"),
        (format!("uniform float time; {image}"), "shadertoy"),
        ("// uniform float time;\nvoid main() { float time; }".into(), "grimoire"),
        ("uniform float time;\n#ifdef GRIM_FRAGMENT\nvoid main() {}\n#endif".into(), "grimoire"),
    ] {
        assert_eq!(dialect_of(&Project::new().with("a.glsl", &source), "a.glsl"), dialect, "{source}");
    }
}

#[test]
fn defines_are_1_unless_given_and_can_be_discovered() {
    let project = Project::new()
        .with("glslint.toml", "name = 'own'\ndefines = ['A', 'B', 'C']\ndiscover_defines = true\nprelude = 'const int SEEN = B;'")
        .with("src/draw.ts", "const head = [`#define FOUND ${lights.length}`, '#define FIXED 3'];")
        .with("node_modules/x/a.js", "`#define FOREIGN ${1}`")
        .with("a.glsl", format!("#define C 3\n#if defined(FIXED) || defined(FOREIGN)\n#error\n#endif\n{}", main_judging("ivec4(A, SEEN, C, FOUND) == ivec4(1, 2, 3, 1)")));
    assert_green(&project, "a.glsl --dialect own -D B=2");
}

#[test]
fn library_files_come_first_and_deck_fills_what_the_preset_leaves() {
    let preset = "name = 'own'\ndeck = true\nprelude = 'vec2 project_pixel_size_to_clipspace(vec2 s) { return 2.0 * s; }'\n\
                  [library]\nfragment = ['one.glsl', 'two.glsl']\nvertex = ['nothing.glsl']";
    let condition = "TWO == 2 && project_pixel_size_to_clipspace(vec2(1)).x == 2.0 && project_position(vec3(3)).z == 3.0 \
                     && project_common_position_to_clipspace(project_position_to_clipspace(vec3(1), vec3(2), vec3(4))) == vec4(7, 7, 7, 1)";
    let project = Project::new()
        .with("own.toml", preset)
        .with("in/one.glsl", "const int ONE = 1;")
        .with("in/two.glsl", "const int TWO = 2 * ONE;")
        .with("in/a.glsl", main_judging(condition));
    assert_green(&project, "in/a.glsl --dialect own.toml");
}

#[test]
fn pragmas_expand_by_namespace_verb_and_stage() {
    let preset = r##"name = "own"
        [[expand]]
        pragma = ["one", "my-two"]
        verb = "fn"
        args = ["name", "value"]
        emit = "#error not for this stage"
        fragment = "#ifndef NO_{name}\nint {name}() {return {value};}\n#endif"
        compute = "nothing"
        [[expand]]
        pragma = "bare"
        args = ["name"]
        emit = "const int {name} = 5;"
        [[expand]]
        pragma = "again"
        emit = "#pragma again:"
    "##;
    let pragmas = "#pragma one: fn a 1+2 // three\n  #  pragma my-two:fn b 4\n#pragma bare: c\n#pragma other: fn d\n#pragma optimize(on)\n";
    let project = Project::new()
        .with("own.toml", preset)
        .with("a.glsl", format!("{pragmas}{}", main_judging("ivec3(a(), b(), c) == ivec3(3, 4, 5)")));
    assert_green(&project, "a.glsl --dialect own.toml");
    for (source, message) in
        [("\n#pragma one: fn a", "needs `name` and `value`"), ("\n#pragma again:", "limit of 64")]
    {
        project.write("b.glsl", source);
        let run = project.run("check b.glsl --dialect own.toml");
        assert!(run.stderr.contains("b.glsl:2:1"), "{}", run.stderr);
        run.fails_with(1, message);
    }
}

#[test]
fn glsl_sandbox_has_its_uniforms_its_surface_and_its_last_frame() {
    let head = "uniform float time; uniform vec2 mouse, resolution, surfaceSize; varying vec2 surfacePosition; uniform sampler2D backbuffer;";
    let condition = "mouse == vec2(0.5) && surfaceSize == vec2(2, 1) && distance(surfacePosition, (gl_FragCoord.xy - 0.5 * resolution) / 4.0) < 1e-4 \
                     && texture2D(backbuffer, vec2(9)).g == sign(time)";
    assert_green(
        &Project::new().with("a.frag", format!("{head}{}", main_judging(condition))),
        "a.frag --frames 3",
    );
}

#[test]
fn the_book_of_shaders_makes_a_pass_for_each_buffer() {
    let condition = "texture2D(u_buffer0, v_texcoord).xy == vec2(4, 2) && texture2D(u_doubleBuffer0, v_texcoord).x == 12.0 \
                     && u_doubleBuffer0Resolution == vec2(5, 3) && u_frame == 2 && u_date.y == 0.0 && u_pixelDensity == 1.0";
    let source = format!(
        "uniform vec2 u_resolution, u_doubleBuffer0Resolution; uniform int u_frame; uniform vec4 u_date; uniform float u_pixelDensity;
        uniform sampler2D u_doubleBuffer0; // 5x3\nuniform sampler2D u_buffer0; // 0.5\nvarying vec2 v_texcoord;
        #if defined(BUFFER_0)\nvoid main() {{ gl_FragColor.xy = u_resolution; }}
        #elif defined(DOUBLE_BUFFER_0)\nvoid main() {{ gl_FragColor = texture2D(u_doubleBuffer0, v_texcoord) + texture2D(u_buffer0, v_texcoord); }}
        #else\n{}\n#endif",
        main_judging(condition)
    );
    assert_green(&Project::new().with("a.frag", source), "a.frag --frames 3");
}

fn piece(mode: &str, count: u32, shader: &str) -> Project {
    let settings = json!({ "shader": shader, "num": count, "mode": mode, "sound": "", "backgroundColor": [0, 0.2, 0, 1] });
    Project::new().with("art.json", json!({ "name": "a", "settings": settings }).to_string())
}

const CORNERS: &str =
    "gl_Position = vec4(mod(vertexId, 2.) * 2. - 1., floor(vertexId / 2.) * 2. - 1., 0, 1);";

#[test]
fn a_piece_of_vertex_art_has_its_mode_background_blend_and_uniforms() {
    let condition = "vertexCount == 4. && background.g == 0.2 && soundRes == vec2(1024, 240) && resolution == vec2(8, 4) && mouse == vec2(0) \
                     && texture2D(sound, vec2(0)).a + texture2D(volume, vec2(0)).a + texture2D(touch, vec2(0)).z == 0. && texture2D(floatSound, vec2(0)).a < -100.";
    // Premultiplied green over the background makes full green. The site lets the last `;` be left out.
    let shader = format!(
        "mat2 inverse(mat2 m) {{ return m; }}\nvoid main() {{ {CORNERS} v_color = {condition} ? vec4(0, 0.8, 0, 0) : vec4(1) }}"
    );
    assert_green(&piece("TRI_STRIP", 4, &shader), "art.json");
    let lone = Project::new().with("a.glsl", "void main() { gl_Position = vec4(vertexId * 2. - 1., 0, 0, 1); v_color = vec4(vertexCount == 1e4); }");
    lone.run("render a.glsl --dialect vertexshaderart --size 1x1 -o a.png").succeeds();
    assert_eq!(lone.png("a.png")[(0, 0)].0, [255; 4]);
}

#[cfg(feature = "media")]
#[test]
fn vertex_art_hears_a_history_of_its_sound() {
    let row =
        |name, x: &str, frames_ago: u32| format!("texture2D({name}, vec2({x}, {frames_ago}.5 / 240.)).a");
    let [first, newest, before, decibels] = [("sound", 59), ("sound", 0), ("sound", 60), ("floatSound", 0)]
        .map(|(name, ago)| row(name, "64.5 / 1024.", ago));
    let condition = format!(
        "distance(255. * vec4({first}, {newest}, {before}, {}), vec4(118, 169, 0, 169)) < 0.5 && abs({decibels} + 53.56) < 0.05",
        row("volume", "0.875", 0)
    );
    let project = piece(
        "TRI_STRIP",
        4,
        &format!("void main() {{ {CORNERS} v_color = {condition} ? vec4(0, 1, 0, 1) : vec4(1); }}"),
    );
    crate::clips::make_sound(&project, "sound.wav", 3.0, |time| {
        0.01 * (std::f64::consts::TAU * 1378.125 * time).sin()
    });
    assert_green(&project, "art.json --start 1 --frames 60");
}

#[test]
fn the_pointer_is_followed_without_a_button_in_each_host_s_units() {
    let project = piece("TRI_STRIP", 4, &format!("void main() {{ {CORNERS} v_color = vec4(0.5 + 0.5 * mouse.x, 0.5 + 0.5 * texture2D(touch, vec2(0)).y, 0, 1); }}"))
        .with("book.frag", "uniform vec2 u_mouse; void main() { gl_FragColor.xy = u_mouse / 255.; }")
        .with("box.frag", "uniform vec2 mouse; void main() { gl_FragColor.xy = mouse; }");
    for scene in ["art.json", "book.frag", "box.frag"] {
        let window = Window::open(project.command(&format!("{scene} --width 255 --height 255")));
        window.xdotool("mousemove 40 54");
        window.shows([9, 9], [40, 200, 0]);
    }
}

#[test]
fn check_takes_a_lone_stage_and_tells_editors_where_a_fault_is() {
    let pragmas = "#pragma maplibre: define lowp float opacity\nuniform float u_zoom;\nvoid main() {\n#pragma maplibre: initialize lowp float opacity\n";
    let project = Project::new()
        .with("map/_prelude.vertex.glsl", "vec4 place(vec2 at) { return vec4(at, 0, 1); }")
        .with("map/_projection_mercator.vertex.glsl", "")
        .with(
            "map/fill.vertex.glsl",
            format!("in vec2 a_pos;\n{pragmas}gl_Position = place(a_pos * opacity * u_zoom); }}"),
        )
        .with("a.frag", "in vec2 uv; out vec4 c; void main() { c = uv.xyxy; }")
        .with("a.vert", "in mat2 turn; out vec2 uv; void main() { uv = turn[1]; gl_Position = vec4(1); }")
        .with("bad.vert", "void main() {\n\t/* é */ discard; }");
    assert_eq!(project.json("check map/fill.vertex.glsl a.vert --json"), json!([]));
    assert_eq!(project.json("check a.frag --json")[0]["code"], "needs-partner");
    project.run("render a.frag -o a.png").fails_with(1, "no output named `uv`");
    let run = project.run("check a.vert bad.vert gone.frag --json");
    let faults: Value = serde_json::from_str(&run.stdout).unwrap();
    let place = ["file", "line", "column", "end_column", "severity"].map(|key| faults[0][key].clone());
    assert_eq!((run.status, &*run.stderr, json!(place)), (1, "", json!(["bad.vert", 2, 10, 17, "error"])));
    assert_eq!(
        (&faults[0]["message"], &faults[1]["file"]),
        (&json!("`discard` cannot be used in the vertex stage"), &json!("gone.frag"))
    );
}

#[test]
fn the_old_name_of_time_runs_and_gives_way_to_a_shader_s_own() {
    for (before, condition) in [
        ("", "iGlobalTime == 2."),
        ("uniform float iGlobalTime;", "iGlobalTime == 2."),
        ("#define iGlobalTime (iTime + 1.)", "iGlobalTime == 3."),
        ("#define iTime iGlobalTime", "iTime == 2."),
        ("float iGlobalTime = 7.;", "iGlobalTime == 7."),
        ("float iGlobalTime() { return 5.; }", "iGlobalTime() == 5."),
    ] {
        let project = Project::new().with("a.glsl", format!("{before}\n{}", judging(condition)));
        for dialect in ["shadertoy", "grimoire"] {
            assert_green(&project, &format!("a.glsl --start 2 --dialect {dialect}"));
        }
    }
}

#[test]
fn a_comment_after_a_sampler_names_its_picture() {
    let moss = image::RgbImage::from_fn(1, 2, |_, y| image::Rgb(if y == 1 { GREEN } else { [0; 3] }));
    let judge = main_judging("texture2D(u_tex0, vec2(0)).g == 1. && u_tex0Resolution == vec2(1, 2)");
    let shader = |comment: &str| {
        format!(
            "uniform float u_time;\nuniform sampler2D u_tex0; {comment}\nuniform vec2 u_tex0Resolution;\n{judge}"
        )
    };
    let project =
        Project::new().with("art/data/wet moss.png", encoded(&moss.into(), image::ImageFormat::Png));
    for comment in ["// data/wet moss.png", "//data\\wet moss.png \r", "// \"data/wet moss.png\""] {
        project.write("art/a.frag", shader(comment));
        assert_green(&project, "art/a.frag");
    }
    project.write("art/a.frag", shader("// data/wet mos.png"));
    let said = project.run("check art/a.frag").succeeds().stderr;
    assert!(said.contains("the comment names `data/wet mos.png`") && said.contains("wet moss.png"), "{said}");
}

#[test]
fn a_buffer_s_macro_is_not_found_inside_a_longer_name() {
    let shader = "uniform sampler2D u_buffer0, u_doubleBuffer0;
        void main() {
        #ifdef DOUBLE_BUFFER_0
            gl_FragColor = vec4(1);
        #else
            gl_FragColor = texture2D(u_doubleBuffer0, vec2(0)) + texture2D(u_buffer0, vec2(0));
        #endif
        }";
    let passes = Project::new().with("a.frag", shader).json("inspect a.frag --json");
    assert_eq!(passes.as_array().unwrap().len(), 2);
}

#[test]
fn every_prelude_is_valid_in_every_version() {
    let project = Project::new();
    for folder in entries("src/scene/dialect").iter().filter(|path| path.is_dir()) {
        let dialect = folder.file_name().unwrap().display();
        for version in ["100", "120", "300 es", "450"] {
            project.write("a.glsl", format!("#version {version}\nvoid main() {{}}"));
            let run = project.run(&format!("check a.glsl --dialect {dialect}"));
            assert!(run.status < 2 && !run.stderr.contains("┌─ <"), "{dialect}, {version}: {}", run.stderr);
        }
    }
}
