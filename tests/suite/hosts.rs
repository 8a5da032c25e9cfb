//! Bonzomatic, twigl, gl-transitions and VS Code's directives, and how each claims a shader.

use crate::support::{Project, assert_green, dialect_of, judging, main_judging, painting};

fn shader(text: impl AsRef<[u8]>) -> Project {
    Project::new().with("a.glsl", text)
}

fn bonzomatic(declarations: &str, condition: &str) -> Project {
    shader(format!(
        "#version 410 core\nuniform float fGlobalTime; {declarations} layout(location = 0) out vec4 out_color;
        void main() {{ out_color = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }}"
    ))
}

#[test]
fn a_dialect_claims_what_is_its_own_and_leaves_what_ran_before() {
    for (source, dialect) in [
        ("o = vec4(FC.xy / r, t, 1);".into(), "twigl"),
        ("void main() { gl_FragColor = vec4(gl_FragCoord.xy / r, t, 1); }".into(), "twigl"),
        ("uniform vec2 r; uniform float t; void main() { gl_FragColor = vec4(r, t, 1); }".into(), "twigl"),
        ("uniform float time, frame; void main() { gl_FragColor = vec4(time + frame); }".into(), "twigl"),
        ("uniform vec2 v2Resolution; out vec4 c; void main() { c = v2Resolution.xyxy; }".into(), "bonzomatic"),
        ("vec4 transition(vec2 uv) { return getToColor(uv); }".into(), "gl-transitions"),
        ("vec4 mainImage(vec2 p) { return getToColor(p); } vec4 transition(vec2 p) { return mainImage(p); }".into(), "gl-transitions"),
        ("void main() { gl_FragColor = vec4(isf_FragNormCoord, TIME, 1); }".into(), "isf"),
        (format!("#iUniform float a = 1.0\n{}", painting("vec3(a)")), "vscode"),
        ("uniform float time; void main() { vec2 r = vec2(time); gl_FragColor = r.xyxy; }".into(), "glslsandbox"),
        ("uniform float r = 1.0; out vec4 o; void main() { o = vec4(r * iTime); }".into(), "grimoire"),
        (format!("/* \"INPUTS\": none */\n#define TIME iTime\n{}", painting("vec3(TIME)")), "shadertoy"),
        (format!("// #iChannel0 \"self\"\nvec4 transition(vec2 p) {{ return p.xyxy; }} {}", judging("true")), "shadertoy"),
    ] {
        assert_eq!(dialect_of(&shader(&source), "a.glsl"), dialect, "{source}");
    }
}

#[test]
fn a_mistake_is_reported_in_the_shader_s_own_dialect() {
    for source in [
        "o = vec4(FC.xy / r, t, oops);",
        "vec4 transition(vec2 uv) { return getToColor(uv) * progress * oops; }",
        "/*{ \"INPUTS\": [] }*/ void main() { gl_FragColor = vec4(RENDERSIZE, TIME, oops); }",
    ] {
        let faults = shader(source).run("check a.glsl --json").stdout;
        assert!(faults.matches("\"message\"").count() == 1 && faults.contains("`oops`"), "{faults}");
    }
}

#[test]
fn bonzomatic_loads_the_pictures_of_its_config_as_srgb_and_from_the_top() {
    let condition = "abs(texelFetch(texLogo, ivec2(0), 0).r - .216) < .002 && fMidiKnob == 0.";
    let project = bonzomatic("uniform sampler2D texLogo; uniform float fMidiKnob;", condition)
        .with("config.json", "{ // Mine.\n \"textures\": { \"texLogo\": \"art/logo.png\", },\n}")
        .with_picture("art/logo.png", &[[128; 3], [0; 3]]);
    assert_green(&project, "a.glsl");
    std::fs::remove_file(project.path("config.json")).unwrap();
    assert_green(&project, "a.glsl --input art/logo.png");
    assert!(project.run("render a.glsl -o a.png").succeeds().stderr.contains("--input texLogo=FILE"));
}

#[test]
#[cfg(feature = "media")]
fn bonzomatic_s_spectra_are_plain_magnitudes() {
    // A sine of amplitude 0.25 sums to 256 over 2,048 samples. These are the values after two frames.
    let condition = "distance(vec4(0.5, 0.095, 0.52, 0), vec4(texelFetch(texFFT, 100, 0).r, texelFetch(texFFTSmoothed, 100, 0).r,
        texelFetch(texFFTIntegrated, 100, 0).r, texture(texFFT, 0.5).r)) < .002";
    let project = bonzomatic("uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;", condition);
    let pitch = std::f64::consts::TAU * 100.0 * 44_100.0 / 2048.0;
    crate::clips::make_sound(&project, "tone.wav", 2.0, |time| 0.25 * (pitch * time).sin());
    assert_green(&project, "a.glsl --input tone.wav --start 1 --frames 2");
}

#[test]
fn twigl_keeps_two_float_targets_and_counts_frames_from_1() {
    let body = "o1 = texelFetch(b1, ivec2(FC), 0) + f; o0 = vec4(0, texture(b1, m).r == 6., 0, 1);";
    assert_green(&shader(body), "a.glsl --frames 4");
}

#[test]
fn twigl_s_helpers_have_the_site_s_values() {
    let body = "vec3 p = vec3(1, 0, 0) * rotate3D(PI / 2., vec3(0, 0, 2));
        o.g = float(distance(p, vec3(0, -1, 0)) + distance(rotate2D(PI2 / 4.)[0], vec2(0, 1))
            + distance(hsv(.5, .5, .8), vec3(.4, .8, .8)) + distance(vec3(-0.4889, 0.3981, 0.0655), vec3(snoise2D(vec2(.3, -7.1)),
                snoise3D(vec3(.3, -7.1, 2.2)), snoise4D(vec4(.3, -7.1, 2.2, 40.6)))) < .002 + 0. * FC.x);";
    assert_green(&shader(body), "a.glsl");
}

#[test]
fn a_transition_goes_from_its_first_input_to_its_second_with_the_defaults_of_its_comments() {
    let transition = "uniform float a, b; // = 0.5\nuniform vec2 c /* = vec2(1., 2.) */, d /* = vec2(3) */;\n\
        uniform bool e; // = true;\nuniform ivec2 g; // = ivec2(4, -5)\n\
        vec4 transition(vec2 uv) { bool isRight = a + b == 1. && c + d == vec2(4, 5) && e && g.y == -5 && ratio == 2.;
            return mix(getFromColor(uv), getToColor(uv), progress) * float(isRight); }";
    let project =
        shader(transition).with_picture("red.png", &[[255, 0, 0]]).with_picture("green.png", &[[0, 255, 0]]);
    assert_green(&project, "a.glsl --input green.png --input red.png");
    assert_green(&project, "a.glsl --input red.png --input green.png --start 1");
    assert_green(&project, "a.glsl --input to=green.png --input red.png --set progress=1");
}

#[test]
fn directives_make_passes_samplers_and_controls() {
    let image = "#iChannel0 \"file://sub/count.glsl\"\n#iChannel7 'file://two.png'\n#iChannel7::WrapMode \"Mirror\"\n\
                 #iChannel7::MagFilter \"Nearest\"\n#iUniform color3 tint = color3(1, 0, 0.5)\n\
                 #iUniform float level in { 2.0, 4.0 } step 0.5\n#iKeyboard\n";
    let condition = "texture(iChannel0, vec2(.5)).r == 3. && texture(iChannel7, vec2(.5, 1.4)).r == 1. && iGlobalTime == iTime
        && iChannelResolution[7].y == 2. && tint.b == .5 && level == 2. && !isKeyDown(Key_A)";
    let project = shader(format!("{image}{}", main_judging(condition)))
        .with(
            "sub/count.glsl",
            format!("#iChannel0 \"self\"\n{}", painting("texture(iChannel0, vec2(.5)).rgb + 1.")),
        )
        .with_picture("two.png", &[[255; 3], [0; 3]]);
    assert_green(&project, "a.glsl --frames 3");
}

#[test]
fn a_stranger_s_headers_and_directives_reach_no_file_outside_their_folder() {
    let import = "/*{ \"IMPORTED\": { \"a\": { \"PATH\": \"../secret.png\" } } }*/ void main() { gl_FragColor = IMG_THIS_PIXEL(a); }";
    let reading = painting("texture(iChannel0, p).rgb");
    for source in [
        import.into(),
        format!("#iChannel0 \"file://../secret.png\"\n{reading}"),
        format!("#iChannel0 \"file://../secret.glsl\"\n{reading}"),
    ] {
        let project = Project::new().with("theirs/a.glsl", &source).with_picture("secret.png", &[[9; 3]]);
        project.write("secret.glsl", painting("vec3(1)"));
        project.run("render theirs/a.glsl -o a.png").succeeds();
        project.run("render theirs/a.glsl -o a.png --untrusted").fails_with(1, "--untrusted");
    }
}
