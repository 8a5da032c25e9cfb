//! Which passes are merged or share memory, and what they then draw.

use super::{NOISE, bench, difference, difference_in};
use crate::support::{Project, Run, painting};

pub const FETCH: &str = "texelFetch(s, ivec2(p), 0)";
pub const SAMPLE: &str = "texture(s, p / iResolution.xy)";

pub fn shader(colour: &str) -> String {
    format!("{NOISE}void mainImage(out vec4 c, in vec2 p) {{ c = {colour}; }}")
}

/// Moving noise in the buffer `a`, under a screen of this colour. The other arguments are keys of the buffer and of the
/// first pass.
pub fn pair(buffer: &str, first_pass: &str, colour: &str) -> Project {
    let toml = format!(
        "[a]\n{buffer}\n[[pass]]\nbuffer = 'a'\nfragment = 'a.glsl'\ndialect = 'grimoire'\n{first_pass}
        [[pass]]\nfragment = 'b.glsl'\ndialect = 'grimoire'\ns = 'a'"
    );
    Project::new()
        .with("grim.toml", toml)
        .with("a.glsl", shader("noise(p + iFrame)"))
        .with("b.glsl", shader(colour))
}

/// The names of the passes that are merged into others, and the reasons why others are not.
fn merges(project: &Project) -> [Vec<String>; 2] {
    let report = bench(project, "");
    let passes = report["passes"].as_array().unwrap();
    let merged = passes.iter().filter(|pass| pass["merged_into"].is_string() && pass["is_copy"] == false);
    let reasons = passes.iter().filter_map(|pass| pass["not_merged"].as_str());
    [merged.map(|pass| pass["name"].as_str().unwrap().into()).collect(), reasons.map(Into::into).collect()]
}

#[track_caller]
fn assert_merged(project: &Project, count: usize, most_levels: f32, subject: &str) {
    let [merged, reasons] = merges(project);
    assert_eq!(merged.len(), count, "{subject}: {merged:?}, {reasons:?}");
    let levels = difference(project);
    assert!(levels <= most_levels, "{subject}: {levels}");
}

#[track_caller]
fn assert_missed(project: &Project, reason: &str) {
    let [merged, reasons] = merges(project);
    assert!(
        merged.is_empty() && reasons.iter().any(|given| given.contains(reason)),
        "{reason}: {merged:?}, {reasons:?}"
    );
    let levels = difference(project);
    assert!(levels < 0.1, "{reason}: {levels}");
}

#[test]
fn each_way_of_reading_the_own_pixel_is_merged() {
    for colour in [
        FETCH,
        SAMPLE,
        "textureLod(s, p / s_Resolution.xy, 0.)",
        "texelFetch(s, ivec2(p - .5), 0)",
        "texelFetch(s, clamp(ivec2(p), ivec2(0), ivec2(iResolution.xy) - 1), 0)",
        "texture(s, p * (1. / iResolution.xy))",
        "texture(s, (floor(p) + .5) / vec2(textureSize(s, 0)))",
        "texture(s, clamp(p / iResolution.xy, 0., 1.))",
        "texture(s, ((2. * p - iResolution.xy) / iResolution.y * vec2(1. / iResolution.z, 1) + 1.) / 2.)",
        "texelFetch(s, ivec2(p / iResolution.xy * vec2(textureSize(s, 0))), 0)",
        "texelFetch(s, ivec2(p.yx).yx + 1 - 1, 0) * texture(s, gl_FragCoord.xy / iResolution.xy)",
        "p.x < 9. ? texelFetch(s, ivec2(p), 0) : vec4(textureSize(s, 0), 0, 1)",
    ] {
        assert_merged(&pair("", "", colour), 1, 0.1, colour);
    }
}

#[test]
fn a_read_that_may_be_of_another_pixel_is_not_merged() {
    for colour in [
        "texelFetch(s, ivec2(p) + ivec2(1, 0), 0)",
        "texelFetch(s, ivec2(p.yx), 0)",
        "texelFetch(s, ivec2(p), 1)",
        "texelFetch(s, ivec2(p - .6), 0)",
        "texelFetch(s, ivec2(p - .1 - .4), 0)",
        "texelFetch(s, ivec2(floor(p) / iResolution.xy * iResolution.xy), 0)",
        "texelFetchOffset(s, ivec2(p), 0, ivec2(0, 1))",
        "textureOffset(s, p / iResolution.xy, ivec2(1, 0))",
        "texture(s, floor(p) / iResolution.xy)",
        "texture(s, p / iResolution.xx)",
        "texture(s, p / vec2(37, 21))",
        "texture(s, p / iResolution.xy + iMouse.xy)",
        "texture(s, clamp(p / iResolution.xy, .1, 1.))",
        "texture(s, p / iResolution.xy, 1.)",
        "textureLod(s, p / iResolution.xy, 1.)",
        "textureGather(s, p / iResolution.xy)",
        "texture(s, p / iResolution.xy) + texture(s, vec2(.5))",
        "texture(s, (p.x < 9. ? p : p.yx) / iResolution.xy)",
        "vec4(textureSize(s, 1), 0, 1)",
    ] {
        assert_missed(&pair("", "", colour), "may read `a` at other pixels than its own");
    }
    for body in [
        "for (int i = 0; i < 2; i++) { c += texelFetch(s, q, 0); q.x++; }",
        "for (int i = 0; i < 2; i++) c += texelFetch(s, q + i, 0);",
        "if (iFrame > 71.) q.y--; c = texelFetch(s, q, 0);",
        "shift(q); c = texelFetch(s, q, 0);",
        "g = q; shift_global(); c = texelFetch(s, g, 0);",
        "switch (q.x) { case 3: q.y++; break; default: break; } c = texelFetch(s, q, 0);",
    ] {
        let project = pair("", "", "");
        let functions = "ivec2 g; void shift(inout ivec2 q) { if (q.x > 3) return; q.x++; } void shift_global() { g.y++; }";
        project.write(
            "b.glsl",
            format!("{functions} void mainImage(out vec4 c, vec2 p) {{ ivec2 q = ivec2(p); {body} }}"),
        );
        assert_missed(&project, "other pixels");
    }
}

#[test]
fn a_merged_buffer_still_rounds_clamps_and_lacks_components() {
    let wild = "noise(p + iFrame) * (p.y < 9. ? 1. : 9e4) / (p.x < 3. ? vec4(0, 1, 1, 0) : vec4(1)) * min(floor(p.x), 1.)";
    for format in ["u8", "f16", "f32"] {
        for components in 1..=4 {
            let buffer = format!("format = '{format}'\ncomponents = {components}");
            let project = pair(&buffer, "", &format!("{FETCH} * 1e3")).with("a.glsl", shader(wild));
            assert_merged(&project, 1, 0.0, &buffer);
        }
    }
}

#[test]
fn attachments_and_a_buffer_that_two_merged_passes_read_are_merged() {
    let toml = "a.format = ['u8', 'f16']\nb.format = 'f16'
        [[pass]]\nbuffer = 'a'\nfragment = 'a.glsl'
        [[pass]]\nbuffer = 'b'\nfragment = 'b.glsl'\ns = { resource = 'a', attachment = 1 }
        [[pass]]\nfragment = 'c.glsl'\ns = 'a'\nt = 'b'";
    let both = "out vec4 c[2]; void main() { c[0] = noise(gl_FragCoord.xy + iFrame); c[1] = noise(gl_FragCoord.yx); }";
    let project = Project::new()
        .with("grim.toml", toml)
        .with("a.glsl", format!("{NOISE}{both}"))
        .with("b.glsl", shader(&format!("{FETCH}.gbra * 3.")))
        .with("c.glsl", shader(&format!("fract(9. * {FETCH} + texelFetch(t, ivec2(p), 0))")));
    assert_merged(&project, 2, 0.0, "diamond");
}

#[test]
fn each_dialects_own_words_for_this_pixel_are_merged() {
    let isf = |colour: &str| {
        format!(
            "/*{{ \"INPUTS\": [{{ \"NAME\": \"s\", \"TYPE\": \"image\" }}] }}*/ void main() {{ gl_FragColor = {colour}.gbra; }}"
        )
    };
    for (dialect, sampler, code) in [
        ("isf", "s", isf("IMG_THIS_PIXEL(s)")),
        ("isf", "s", isf("IMG_NORM_PIXEL(s, isf_FragNormCoord)")),
        ("isf", "s", isf("IMG_PIXEL(s, gl_FragCoord.xy)")),
        ("isf", "s", isf("IMG_NORM_PIXEL(s, gl_FragCoord.xy / RENDERSIZE)")),
        ("shadertoy", "iChannel1", painting("texture(iChannel1, p / iChannelResolution[1].xy).rgb")),
        ("shadertoy", "iChannel0", painting("texture(iCh0.sampler, p / iCh0.size.xy).rgb")),
        (
            "bookofshaders",
            "u_tex0",
            "uniform sampler2D u_tex0; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(u_tex0, v_texcoord); }"
                .into(),
        ),
        (
            "bonzomatic",
            "s",
            "#version 410\nuniform sampler2D s; in vec2 out_texcoord; out vec4 c; void main() { c = texture(s, out_texcoord); }"
                .into(),
        ),
    ] {
        let toml = format!(
            "[a]\n[[pass]]\nbuffer = 'a'\nfragment = 'a.glsl'\n[[pass]]\nfragment = 'b.glsl'\ndialect = '{dialect}'\n{sampler} = 'a'"
        );
        let first = shader("noise(p + float(iFrame))");
        let project = Project::new().with("grim.toml", toml).with("a.glsl", first).with("b.glsl", &code);
        assert_merged(&project, 1, 0.1, &code);
    }
}

/// Two decks and the scene, each of which sets `gain` for itself. The inner deck hashes its varying.
fn nested_decks() -> Project {
    let hashing = "/*{ \"INPUTS\": [] }*/ void main() {
        gl_FragColor = fract(sin(dot(isf_FragNormCoord, vec2(12.9, 78.2)) + TIME + vec4(0, 1, 2, 3)) * 43758.5) * 1.5 - .25; }";
    let outer = |deck: &str, gain: f32| {
        format!("gain.uniform = {gain:?}\nd.scene = '{deck}'\n[[pass]]\nfragment = 'b.glsl'\ns = 'd'")
    };
    Project::new()
        .with("grim.toml", outer("middle.toml", 3.0))
        .with("middle.toml", outer("inner.fs", 1.7))
        .with("inner.fs", hashing)
        .with("b.glsl", shader(&format!("fract({FETCH} * gain)")))
}

#[test]
fn decks_are_merged_with_their_own_uniforms_varyings_and_rounding() {
    let project = nested_decks();
    assert_merged(&project, 2, 0.0, "floats");
    assert_eq!(difference_in(&project.load(".").unwrap(), false), 0.0);
    for options in ["--size 37x21 --set d.gain=5", "--size 37x21 --samples 3"] {
        project.run(&format!("render . {options} --frames 2 -o merged")).succeeds();
        project.run(&format!("render . {options} --frames 2 -o written --no-optimize")).succeeds();
        assert!(project.contents("merged") == project.contents("written"), "{options}");
    }
}

#[test]
fn nan_in_a_merged_deck_is_still_reported() {
    let project =
        nested_decks().with("inner.fs", "/*{}*/ void main() { gl_FragColor = vec4(sqrt(1. - TIME * 30.)); }");
    assert_eq!(merges(&project)[0].len(), 2);
    let warnings = project.run("render . --size 8x8 --frames 4 -o out").succeeds().stderr;
    assert!(warnings.contains("NaN") && warnings.contains("`d.d`"), "{warnings}");
}

#[test]
fn a_pass_that_just_misses_is_told_why() {
    let heavy = |colour: &str| {
        format!(
            "{NOISE}void mainImage(out vec4 c, vec2 p) {{ c = {colour}; for (int i = 0; i < 99; i++) c = cos(c); }}"
        )
    };
    let long_loop = |colour: &str| {
        let body = "for (int i = 0; i < 40000; i++) { c += 1.; if (c.x > 9e9 * iTime) break; }";
        format!("{NOISE}void mainImage(out vec4 c, vec2 p) {{ c = {colour}; {body} }}")
    };
    let discards = format!(
        "{NOISE}void mainImage(out vec4 c, vec2 p) {{ if (p.x < 4.) discard; c = noise(p + iFrame); }}"
    );
    let other_triangle =
        "void main() { gl_Position = vec4((gl_VertexID & 1) * 8 - 1, (gl_VertexID & 2) * 4 - 1, 0, 1); }";
    for (project, reason) in [
        (pair("scale = 0.5", "", FETCH), "may differ in size"),
        (pair("", "blend = { src = 'one', dst = 'one' }", FETCH), "it blends"),
        (pair("", "", FETCH).with("a.glsl", discards), "discards"),
        (pair("scale = 0.5", "", SAMPLE), "may differ in size"),
        (pair("", "loop = 2", FETCH), "it loops"),
        (
            pair("", "s = 'a'", FETCH).with("a.glsl", shader(&format!("{FETCH} + noise(p)"))),
            "feedback or storage",
        ),
        (pair("", "", &format!("dFdx({SAMPLE})")), "neighbouring pixels"),
        (pair("", "vertex = 'a.vert'", FETCH).with("a.vert", other_triangle), "another triangle"),
        (pair("", "", &format!("{FETCH} * iTime")).with("a.glsl", heavy("noise(p)")), "changes less often"),
        (
            pair("", "", "").with("a.glsl", heavy("noise(p + iFrame)")).with("b.glsl", heavy(FETCH)),
            "are long",
        ),
        (
            pair("", "", "").with("a.glsl", long_loop("noise(p)")).with("b.glsl", long_loop(FETCH)),
            "have loops",
        ),
    ] {
        assert_missed(&project, reason);
    }
    assert_eq!(merges(&pair("scale = 0.5", "loop = 2", FETCH)), [[""; 0]; 2]);
}

#[test]
fn the_reason_names_what_the_reader_does() {
    let project = pair("", "", &format!("texture(table, {FETCH}.xy)"));
    let toml = String::from_utf8(project.read("grim.toml")).unwrap();
    let table = "t.width = 64\n[[pass]]\nbuffer = 't'\nfragment = 't.glsl'\n";
    project.write("t.glsl", shader("noise(p)"));
    project.write("grim.toml", format!("{table}{toml}\ntable = 't'"));
    assert_missed(&project, "mipmap level of `table`");
    project.write("b.glsl", shader(FETCH));
    project.write("grim.toml", format!("{toml}\nloop = 2"));
    assert_missed(&project, "pass 1 loops");
}

#[test]
fn a_pass_is_not_moved_past_a_write_of_its_input() {
    let toml = "[a]\n[b]
        [[pass]]\nbuffer = 'a'\nfragment = 'first.glsl'
        [[pass]]\nbuffer = 'b'\nfragment = 'turn.glsl'\ns = 'a'
        [[pass]]\nbuffer = 'a'\nfragment = 'second.glsl'
        [[pass]]\nfragment = 'show.glsl'\ns = 'b'\nt = 'a'";
    let project = Project::new()
        .with("grim.toml", toml)
        .with("first.glsl", shader("noise(p + float(iFrame))"))
        .with("turn.glsl", shader("texelFetch(s, ivec2(p.yx), 0)"))
        .with("second.glsl", shader("noise(p * 2. + float(iFrame))"))
        .with("show.glsl", shader(&format!("{FETCH} - texelFetch(t, ivec2(p.yx), 0)")));
    assert_missed(&project, "it reads `a`, which a later pass overwrites");
}

/// A row of full-size buffers, each of which reads the one before at this place.
pub fn row(count: usize, first: &str, place: &str) -> Project {
    let mut toml = String::from_iter((0..count).map(|number| format!("b{number}.buffer = true\n")));
    toml += "[[pass]]\nbuffer = 'b0'\nfragment = 'first.glsl'\n";
    for number in 1..=count {
        let target = if number < count { format!("buffer = 'b{number}'") } else { String::new() };
        toml += &format!("[[pass]]\n{target}\nfragment = 'next.glsl'\ns = 'b{}'\n", number - 1);
    }
    let next = shader(&format!("texelFetch(s, {place}, 0).gbar * .9 + .1 * noise(p)"));
    Project::new().with("grim.toml", toml).with("first.glsl", shader(first)).with("next.glsl", next)
}

#[test]
fn a_long_row_is_split_into_groups_that_fit() {
    assert_merged(&row(40, "noise(p + float(iFrame))", "ivec2(p)"), 39, 0.0, "forty");
}

#[test]
fn buffers_that_cannot_be_merged_share_memory_unless_skipping_needs_them() {
    let buffers = |project: &Project, options: &str| {
        let pixels = u64::from(super::SIZE[0] * super::SIZE[1]);
        (bench(project, options)["target_bytes"].as_u64().unwrap() - 4 * pixels) / (16 * pixels)
    };
    let mirrored = "ivec2(iResolution.xy - p)";
    for first in ["noise(p + float(iFrame))", "noise(p)"] {
        let project = row(13, first, mirrored);
        assert_eq!([buffers(&project, ""), buffers(&project, "--no-optimize")], [2, 13]);
        assert_eq!(difference(&project), 0.0);
    }
    let baked = row(13, "noise(p)", mirrored);
    let toml = String::from_utf8(baked.read("grim.toml")).unwrap();
    baked.write("grim.toml", toml.replace("'next.glsl'\ns = 'b12'", "'moving.glsl'\ns = 'b12'"));
    baked.write("moving.glsl", shader(&format!("texelFetch(s, {mirrored}, 0) * iTime")));
    assert_eq!(buffers(&baked, ""), 3);
    let report = baked.json("bench . --size 8x8 --frames 5 --skip-unchanged --json");
    assert!((0..13).all(|pass| report["passes"][pass]["unchanged_frames"] == 5), "{report}");
}

#[test]
fn a_merged_buffer_may_be_past_the_adapters_limit() {
    let first = "noise(p) * (1. - p.x / iResolution.x)";
    let project = pair("", "", &format!("{SAMPLE}.gbra")).with("a.glsl", shader(first));
    project.write("by-hand.glsl", shader(&format!("({first}).gbra")));
    project.run("render . --size 40001x3 -o merged.png").succeeds();
    project.run("render by-hand.glsl --size 40001x3 -o by-hand.png").succeeds();
    assert!(project.png("merged.png") == project.png("by-hand.png"));
}

#[test]
fn the_case_for_adapters_does_merge() {
    let project =
        Project::new().with("a.glsl", std::fs::read("tests/cases/scenes/merged-passes.glsl").unwrap());
    let report = project.json("bench a.glsl --size 8x8 --frames 1 --json");
    assert_eq!(
        [0, 1, 2, 3].map(|pass| report["passes"][pass]["merged_into"].is_string()),
        [false, false, true, true]
    );
}

#[test]
fn without_the_quirk_a_merged_byte_is_the_nearest_float() {
    let nearest: Vec<_> =
        (0..=255u8).map(|byte| format!("{}u", (f32::from(byte) / 255.0).to_bits())).collect();
    let is_nearest = format!("floatBitsToUint({FETCH}.r) == uint[]({})[int(p.x)]", nearest.join(", "));
    let project = pair("format = 'u8'", "", &format!("vec4({is_nearest})"));
    project.write("a.glsl", shader("vec4(floor(p.x) / 255.)"));
    let mut command = project.command("render . --size 256x1 -o a.png");
    command.env("GRIMOIRE_QUIRKS", "-scale-bytes");
    Run::of(command).succeeds();
    assert!(project.png("a.png").pixels().all(|pixel| pixel.0[0] == 255));
}
