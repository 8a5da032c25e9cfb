//! The Interactive Shader Format.

use grimoire_harness::desktop::{Window, eventually};

use crate::support::{Project, assert_green, dialect_of, main_judging};

fn isf(header: &str, code: &str) -> Project {
    Project::new().with("a.fs", format!("/*{{ {header} }}*/\n{code}"))
}

const INPUTS: &str = r#""INPUTS": [
    { "NAME": "level", "TYPE": "float", "DEFAULT": 0.25, "MIN": 0, "MAX": 1 },
    { "NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["Few", "Many"] },
    { "NAME": "flash", "TYPE": "event" },
    { "NAME": "lit", "TYPE": "bool", "DEFAULT": 1 },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0.5, 1, 1] },
    { "NAME": "centre", "TYPE": "point2D" }
]"#;

#[test]
fn each_input_has_its_default_until_it_is_set() {
    let defaults =
        "level == .25 && mode == 3 && !flash && lit && tint == vec4(0, .5, 1, 1) && centre == vec2(0)";
    assert_green(&isf(INPUTS, &main_judging(defaults)), "a.fs");
    let set =
        "level == 2. && mode == 7 && flash && !lit && tint == vec4(1, 0, 0, .5) && centre == vec2(3, 4)";
    let options =
        "--set level=2 --set mode=7 --set flash=true --set lit=0 --set tint=1,0,0,0.5 --set centre=3,4";
    assert_green(&isf(INPUTS, &main_judging(set)), &format!("a.fs {options}"));
}

#[test]
fn a_header_may_be_as_editors_leave_it() {
    let code = main_judging("level == 2.");
    for header in [
        "\u{feff}/*{\r\n\t\"INPUTS\": [{\"NAME\": \"level\", \"TYPE\": \"float\", \"DEFAULT\": 2}]\r\n}*/\r\n",
        "// Mine.\n/*\n{ \"ISFVSN\": 2, \"INPUTS\": [{\"NAME\": \"level\", \"TYPE\": \"float\", \"DEFAULT\": \"2\",},], }\n*/",
    ] {
        let project = Project::new().with("a.fs", format!("{header}{code}"));
        assert_eq!(dialect_of(&project, "a.fs"), "isf");
        assert_green(&project, "a.fs");
    }
}

#[test]
fn a_target_s_size_follows_the_screen_and_an_input() {
    let header = r#""INPUTS": [{ "NAME": "blocks", "TYPE": "float", "DEFAULT": 2 }],
        "PASSES": [{ "TARGET": "small", "WIDTH": "floor($WIDTH / $blocks)", "HEIGHT": 3 }, {}]"#;
    let project = isf(header, &main_judging("IMG_SIZE(small) == vec2(floor(8. / blocks), 3)"));
    assert_green(&project, "a.fs");
    assert_green(&project, "a.fs --set blocks=3");
    assert_green(&isf(header, &main_judging("IMG_SIZE(small).x == 2.")), "a.fs --set blocks=4");
    project.run("render a.fs --set blocks=0 -o a.png").fails_with(1, "divides by zero\n  ┌─ a.fs:2:");
}

#[test]
fn only_a_persistent_target_remembers_and_only_a_float_one_passes_1() {
    for (flags, last) in [
        ("", 1),
        (r#", "PERSISTENT": true"#, 1),
        (r#", "FLOAT": 1"#, 2),
        (r#", "PERSISTENT": 1, "FLOAT": true"#, 6),
    ] {
        let code = format!(
            "void main() {{ float kept = IMG_THIS_PIXEL(sum).r;
                gl_FragColor = PASSINDEX == 0 ? vec4(kept + 2.) : vec4(0, kept == {last}., 0, 1); }}"
        );
        assert_green(
            &isf(&format!(r#""PASSES": [{{ "TARGET": "sum" {flags} }}, {{}}]"#), &code),
            "a.fs --frames 3",
        );
    }
}

#[test]
fn version_1_has_its_own_spellings() {
    let header = r#""PERSISTENT_BUFFERS": ["sum"], "PASSES": [{ "TARGET": "sum" }]"#;
    let code = "void main() { gl_FragColor = IMG_NORM_PIXEL(sum, vv_FragNormCoord) + vec4(0, .4, 0, 1); }";
    assert_green(&isf(header, code), "a.fs --frames 3");
}

#[test]
fn given_pictures_go_to_a_transition_s_own_inputs_first_and_imports_are_upright() {
    let header = r#""IMPORTED": { "logo": { "PATH": "art/logo.png" } }, "INPUTS": [
        { "NAME": "mask", "TYPE": "image" }, { "NAME": "endImage", "TYPE": "image" }, { "NAME": "startImage", "TYPE": "image" }]"#;
    let condition = "IMG_THIS_PIXEL(startImage).r == 1. && IMG_THIS_PIXEL(endImage).g == 1. && IMG_THIS_PIXEL(mask).b == 1.
        && IMG_PIXEL(logo, vec2(.5, 1.5)).r == 1. && IMG_SIZE(logo) == vec2(1, 2)";
    let project = isf(header, &main_judging(condition))
        .with_picture("red.png", &[[255, 0, 0]])
        .with_picture("green.png", &[[0, 255, 0]])
        .with_picture("blue.png", &[[0, 0, 255]])
        .with_picture("art/logo.png", &[[255, 0, 0], [0, 0, 0]]);
    assert_green(&project, "a.fs --input red.png --input green.png --input blue.png");
    assert_green(&project, "a.fs --input mask=blue.png --input red.png --input green.png");
    assert_eq!(project.run("check a.fs").succeeds().stderr, "");
    assert!(project.run("render a.fs -o a.png").succeeds().stderr.contains("--input startImage=FILE"));
}

#[test]
fn a_vertex_shader_beside_it_runs_with_the_inputs() {
    let vertex =
        "varying vec2 shifted; void main() { isf_vertShaderInit(); shifted = isf_FragNormCoord + level; }";
    let code = main_judging("distance(shifted, gl_FragCoord.xy / RENDERSIZE + .25) < 1e-4");
    assert_green(&isf(INPUTS, &format!("varying vec2 shifted; {code}")).with("a.vs", vertex), "a.fs");
}

#[test]
fn the_power_of_a_negative_number_has_its_true_value_or_else_zero() {
    let condition =
        "distance(pow(vec4(-2, -2, -2, 4), vec4(8, 12, 10, 2) * level), vec4(4, -8, 0, 2)) < 1e-3";
    assert_green(&isf(INPUTS, &main_judging(condition)), "a.fs");
}

#[test]
#[cfg(feature = "media")]
fn sound_inputs_have_the_given_sound_or_else_silence() {
    let header = r#""INPUTS": [{ "NAME": "wave", "TYPE": "audio", "MAX": 64 }, { "NAME": "bands", "TYPE": "audioFFT", "MAX": 16 }]"#;
    let hearing = |wave: f64, lowest_band: &str| {
        let condition = format!(
            "abs(IMG_THIS_PIXEL(wave).r - {wave:?}) < .01 && IMG_PIXEL(bands, vec2(.5)).r {lowest_band}
                && IMG_SIZE(wave) == vec2(64, 2) && IMG_SIZE(bands) == vec2(16, 2)"
        );
        isf(header, &main_judging(&condition))
    };
    assert_green(&hearing(0.5, "== 0."), "a.fs");
    let project = hearing(0.75, "> .5");
    crate::clips::make_sound(&project, "steady.wav", 2.0, |_| 0.5);
    assert_green(&project, "a.fs --input steady.wav --start 1 --frames 1");
}

#[test]
#[cfg(feature = "media")]
fn max_is_a_number_of_columns_over_the_usual_analysis() {
    let header = r#""INPUTS": [{ "NAME": "volume", "TYPE": "audio", "MAX": 1 }, { "NAME": "bands", "TYPE": "audioFFT", "MAX": 4 }]"#;
    // The four columns end at 2.8, 5.5, 8.3 and 11 kHz.
    for (hertz, loudest) in [(60.0, 0), (2_500.0, 0), (3_000.0, 1), (10_000.0, 3)] {
        let band = |column: u32| {
            format!(
                "IMG_PIXEL(bands, vec2({column}.5, .5)).r {}",
                if column == loudest { "> .5" } else { "< .1" }
            )
        };
        let condition =
            format!("abs(IMG_THIS_PIXEL(volume).r - .75) < .01 && {}", [0, 1, 2, 3].map(band).join(" && "));
        let project = isf(header, &main_judging(&condition));
        crate::ffmpeg::generate(
            &project,
            &format!("aevalsrc=0.5*sin(2*PI*{hertz}*t):d=2"),
            "-c:a pcm_f32le tone.wav",
        );
        for frames in [10, 11, 12] {
            assert_green(&project, &format!("a.fs --input tone.wav --start 1 --frames {frames}"));
        }
    }
}

#[test]
#[cfg(feature = "media")]
fn a_large_max_makes_a_sound_no_later() {
    let header = r#""INPUTS": [{ "NAME": "wave", "TYPE": "audio", "MAX": 8192 }, { "NAME": "bands", "TYPE": "audioFFT", "MAX": 8192 }]"#;
    let project =
        isf(header, &main_judging("IMG_THIS_PIXEL(wave).r > .7 && IMG_PIXEL(bands, vec2(.5)).r > .9"));
    crate::ffmpeg::generate(&project, "aevalsrc=0.5*gt(t\\,1):d=2", "step.wav");
    assert_green(&project, "a.fs --input step.wav --start 1.05");
}

#[test]
fn a_scene_feeds_a_filter_its_buffer_and_its_uniforms() {
    let header =
        r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }, { "NAME": "level", "TYPE": "float" }]"#;
    let scene = "level = { uniform = 0.5 }\nsource = { buffer = true }\n[[pass]]\nbuffer = 'source'\nfragment = 'b.frag'\n\
                 [[pass]]\nfragment = 'a.fs'\ninputImage = 'source'";
    let project = isf(header, &main_judging("IMG_THIS_PIXEL(inputImage).r == 3. && level == .5"))
        .with("b.frag", crate::support::painting("vec3(3)"))
        .with("grim.toml", scene);
    assert_green(&project, ".");
}

#[test]
fn the_panel_has_a_menu_and_a_button_and_saves_defaults() {
    let header = format!(r#"{INPUTS}, "PASSES": [{{ "TARGET": "sum", "PERSISTENT": true }}]"#);
    let code =
        "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + (flash ? .2 : 0.), mode == 7, 0, 1); }";
    let project = isf(&header, code);
    let before = String::from_utf8(project.read("a.fs")).unwrap();
    let window = Window::open(project.command("a.fs --width 700 --height 400"));
    window.prints("compiled");
    window.xdotool("key F5");
    window.until([690, 390], |pixel| pixel != [0; 3]);
    window.click(497, 138);
    window.shows([9, 200], [51, 0, 0]);
    window.click(540, 114);
    window.click(540, 160);
    window.shows([9, 200], [51, 255, 0]);
    window.click(520, 282);
    let saved =
        eventually(|| Some(String::from_utf8(project.read("a.fs")).unwrap()).filter(|text| *text != before));
    assert_eq!(saved.unwrap().replace(r#""DEFAULT": 7, "#, ""), before);
    window.quit();
}

#[test]
fn defaults_are_those_of_the_authors_host() {
    for (input, expected) in [
        (r#""TYPE": "float", "MIN": 2, "MAX": 5"#, "3.5"),
        (r#""TYPE": "float""#, "0.5"),
        (r#""TYPE": "float", "MIN": 2"#, "2."),
        (r#""TYPE": "int", "MIN": 2, "MAX": 5"#, "2"),
        (r#""TYPE": "float", "MIN": 2, "MAX": 5, "DEFAULT": 9"#, "5."),
        (r#""TYPE": "float", "MIN": 2, "MAX": 5, "DEFAULT": -9"#, "2."),
        (r#""TYPE": "float", "DEFAULT": 9"#, "9."),
        (r#""TYPE": "bool""#, "true"),
        (r#""TYPE": "bool", "DEFAULT": -1"#, "false"),
        (r#""TYPE": "int", "DEFAULT": 3"#, "3"),
        (r#""TYPE": "point3D", "DEFAULT": [1, 2, 3]"#, "vec3(1, 2, 3)"),
        (r#""TYPE": "Point2d", "DEFAULT": [1, 2]"#, "vec2(1, 2)"),
    ] {
        let header = format!(r#""INPUTS": [{{ "NAME": "x", {input} }}]"#);
        assert_green(&isf(&header, &main_judging(&format!("x == {expected}"))), "a.fs");
    }
}

#[test]
fn an_input_may_be_named_like_a_built_in() {
    for name in ["mix", "pow", "abs", "mod", "texture", "layout", "smooth", "TIME"] {
        let header = format!(r#""INPUTS": [{{ "NAME": "{name}", "TYPE": "float", "DEFAULT": 0.25 }}]"#);
        let condition = format!("{name} == 0.25 && abs(mix(0., pow(-2., 3.), mod({name}, 1.)) + 2.) < 0.001");
        assert_green(&isf(&header, &main_judging(&condition)), "a.fs");
    }
}

#[test]
fn an_import_with_no_path_is_an_input_and_reading_takes_a_bias() {
    let code = "void main() {
        gl_FragCoord.y = RENDERSIZE.y - gl_FragCoord.y;
        isf_FragNormCoord = vec2(0);
        gl_FragColor = vec4(IMG_PIXEL(paper, gl_FragCoord.xy, 1.).r, IMG_THIS_PIXEL(paper, -1.).gb, 1);
    }";
    let project = isf(r#""IMPORTED": [{ "NAME": "paper" }], "PASSES": {}"#, code)
        .with_picture("in.png", &[[10, 20, 30], [200, 210, 220]]);
    project.run("render a.fs --size 1x2 -o a.png").fails_with(0, "`paper` has no picture");
    project.run("render a.fs --input in.png -o a.png").succeeds();
    assert_eq!(project.png("a.png").into_raw(), [200, 20, 30, 255, 10, 210, 220, 255]);
}

#[test]
fn a_message_names_the_function_that_the_user_called() {
    for (call, expected) in [
        ("IMG_NORM_PIXEL(inputImage, 1.)", "`IMG_NORM_PIXEL` needs a vec2"),
        ("IMG_THIS_PIXEL(1.)", "`IMG_THIS_PIXEL` needs a sampler2D"),
        ("vec4(pow(vec4(1), 2.))", "`pow` needs"),
        ("grimoir_here.xyxy", "is not declared"),
    ] {
        let code = format!("void main() {{ gl_FragColor = {call}; }}");
        let errors =
            isf(r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }]"#, &code).run("check a.fs").stderr;
        assert!(errors.contains(expected) && !errors.contains("grimoire_"), "{errors}");
    }
}

#[test]
fn a_persistent_buffer_is_stretched_when_the_window_is_resized() {
    let code = "void main() {
        gl_FragColor = FRAMEINDEX == 0 ? vec4(step(0.5, isf_FragNormCoord), 1, 1) : IMG_THIS_PIXEL(kept);
    }";
    let project = isf(r#""PASSES": [{ "TARGET": "kept", "PERSISTENT": true, "FLOAT": true }]"#, code);
    let window = Window::open(project.command("a.fs --width 100 --height 60"));
    window.shows([60, 20], [255, 255, 255]);
    window.xdotool("windowsize WINDOW 400 240");
    window.shows([390, 100], [255, 255, 255]);
    window.shows([390, 130], [255, 0, 255]);
    window.shows([190, 130], [0, 0, 255]);
    window.quit();
}
