//! A take is exported as a scene is: at any size, in samples, and with the warning about NaN.

use crate::support::{Project, painting};
use crate::written_take::WrittenTake;

/// Every pixel differs from its neighbours, and from itself in the frame before.
const NOISE: &str =
    "fract(sin(p.x * vec3(12.9, 3.1, 7.7) + p.y * vec3(7.8, 9.2, 1.3) + float(iFrame)) * 43.)";
const LARGE: &str = "--size 6x20001";

fn with_take_of(text: &str, frames: u64) -> Project {
    let take = WrittenTake::new(".", "a.glsl").load([("a.glsl", text)]).play(0..frames, [8, 4]);
    Project::new().with("a.glsl", text).with("a.take", take.bytes())
}

#[track_caller]
fn assert_take_equals_scene(project: &Project, options: &str) {
    for (source, out) in [("a.glsl", "scene"), ("--take a.take", "take")] {
        _ = std::fs::remove_dir_all(project.path(out));
        assert_eq!(project.run(&format!("render {source} {options} -o {out}")).succeeds().stderr, "");
    }
    assert_eq!(project.names("scene"), project.names("take"));
    for name in project.names("scene") {
        let [scene, take] = ["scene", "take"].map(|out| project.png(&format!("{out}/{name}")));
        assert!(scene == take, "{name} with {options}");
    }
}

#[test]
fn a_take_with_feedback_and_an_edit_is_drawn_in_parts_and_samples_as_its_scene_is() {
    let toml = "/*\nb = { buffer = true, width = 5, height = 7 }\n[[pass]]\nbuffer = 'b'\ns = 'b'\n[[pass]]\ns = 'b'\n*/\n";
    let text = toml.to_owned() + &painting(&format!("fract(texture(s, p / iResolution.xy).rgb + {NOISE})"));
    let take = WrittenTake::new(".", "a.glsl").load([("a.glsl", &text)]).play(0..2, [8, 4]);
    let take = take.load([("a.glsl", format!("{text}\n// edited"))]).play(2..4, [8, 4]);
    let project = Project::new().with("a.glsl", &text).with("a.take", take.bytes());
    for options in ["--frames 4", "--frames 4 --shard 2/2", "--frames 2..4 --samples 3 --shutter 180"] {
        assert_take_equals_scene(&project, &format!("{LARGE} {options}"));
    }
}

#[test]
fn a_screen_that_is_not_cleared_gets_its_samples_in_a_take_too() {
    let toml = "/*\n[[pass]]\nclear = false\nblend = { src = 'one', dst = 'one' }\n*/\n";
    let project = with_take_of(&(toml.to_owned() + &painting(&format!(".2 * {NOISE}"))), 4);
    assert_take_equals_scene(&project, "--size 9x7 --frames 2..4 --samples 5");
    let plain = project.png("take/00003.png");
    // With no edge to smooth, multisampling must change nothing.
    project.run("render a.glsl --size 9x7 --frames 4 --samples 5 --msaa 4 -o smooth.png").succeeds();
    assert!(project.png("smooth.png") == plain);
    project.run(&format!("render --take a.take {LARGE} -o large")).fails_with(1, "cannot be drawn in parts");
    assert!(project.names("large").is_empty());
}

#[test]
fn a_scene_that_cannot_be_sampled_does_not_stop_a_take() {
    let toml = "/*\n[[pass]]\nclear = false\ndepth = 'less-equal'\n*/\n";
    let project = with_take_of(&(toml.to_owned() + &painting(NOISE)), 2);
    project.run("render a.glsl --samples 4 -o a.png").fails_with(1, "cannot carry the screen's depth");
    project.run("render --take a.take --frames 2 -o plain.png").succeeds();
    let said = project.run("render --take a.take --frames 2 --samples 4 -o a.png").succeeds().stderr;
    assert!(said.contains("so `a.glsl` gets one sample"), "{said}");
    assert!(project.png("a.png") == project.png("plain.png"));
}

fn fading(second: &str, transition: Option<(&str, &str)>) -> Project {
    let first = painting(NOISE);
    let take = WrittenTake::new(".", "a.glsl").load([("a.glsl", &first)]).load_second("b.glsl", second);
    let take = take.load_transition(transition).play(0..1, [8, 4]).fade(1, 0.25, [8, 4]);
    Project::new().with("a.glsl", first).with("b.glsl", second).with("a.take", take.bytes())
}

#[test]
fn a_fade_is_drawn_in_parts() {
    let project = fading(&painting(&format!("{NOISE}.gbr")), None);
    for options in ["", "--samples 3"] {
        for (source, out) in [("a.glsl", "a"), ("b.glsl", "b"), ("--take a.take", "mixed")] {
            project.run(&format!("render {source} {LARGE} {options} --frames 2 -o {out}.png")).succeeds();
        }
        let [a, b, mixed] = ["a.png", "b.png", "mixed.png"].map(|name| project.png(name).into_raw());
        for (place, level) in mixed.into_iter().enumerate() {
            let expected = 0.75 * f64::from(a[place]) + 0.25 * f64::from(b[place]);
            assert!((f64::from(level) - expected).abs() <= 2.0, "{level} at {place} with {options:?}");
        }
    }
}

#[test]
fn a_transition_that_may_read_any_pixel_is_drawn_whole_or_refused() {
    let flip =
        "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(1. - uv), step(.1, progress)); }";
    let project = fading(&painting(NOISE), Some(("flip.glsl", flip)));
    for source in ["b.glsl -o b.png", "--take a.take -o flipped.png"] {
        project.run(&format!("render {source} --size 4x4096 --frames 2")).succeeds();
    }
    assert!(project.png("flipped.png") == image::imageops::rotate180(&project.png("b.png")));
    project.run(&format!("render --take a.take {LARGE} -o out")).fails_with(1, "the transition `flip.glsl`");
}

#[test]
fn nan_in_a_take_is_reported_once_with_its_frame_and_scene() {
    let spoilt = "void mainImage(out vec4 c, vec2 p) { c = vec4(sqrt(2.5 - float(iFrame))); }";
    for options in ["", "--samples 2", LARGE] {
        let said =
            with_take_of(spoilt, 6).run(&format!("render --take a.take {options} -o out")).succeeds().stderr;
        assert_eq!(said.matches("NaN reaches the screen in frame 3").count(), 1, "{said}");
        assert!(said.contains("`grimoire probe a.glsl --nan --frame 3 "), "{said}");
    }
    assert_eq!(with_take_of(spoilt, 3).run("render --take a.take -o out").succeeds().stderr, "");
    let during_fade = fading(&painting("vec3(sqrt(-1. - iTime))"), None);
    let said = during_fade.run("render --take a.take -o out").succeeds().stderr;
    assert!(said.contains("in frame 1") && said.contains("probe b.glsl"), "{said}");
}

#[test]
fn the_probe_command_for_a_take_has_the_time_and_the_values_of_the_show() {
    let text = "uniform float level = 1.;\n".to_owned() + &painting("vec3(sqrt(level - iTime))");
    let take = WrittenTake::new(".", "a.glsl").load([("a.glsl", &text)]).play(0..3, [8, 4]);
    let take = take.set("level", 0.09).play(3..12, [8, 4]);
    let project = Project::new().with("a.glsl", &text).with("a.take", take.bytes());
    let render = || project.run("render --take a.take --fps 25 -o out").succeeds().stderr;
    let said = render();
    let command = said.split('`').nth(1).unwrap().strip_prefix("grimoire ").unwrap();
    assert!(project.run(command).succeeds().stdout.contains("`sqrt` makes a NaN"), "{command}");
    assert!(!said.contains("today's file differs"), "{said}");
    project.write("a.glsl", text.replace("level - iTime", "level"));
    let said = render();
    assert!(said.contains("level - iTime") && said.contains("today's file differs"), "{said}");
}

#[test]
fn an_override_is_unused_only_if_no_scene_of_the_take_reads_it() {
    let project = fading(&("uniform float level = 1.;\n".to_owned() + &painting("vec3(level)")), None);
    let said = project.run("render --take a.take --set level=0 --set other=1 -o out").succeeds().stderr;
    assert_eq!((said.matches("warning:").count(), said.contains("`other`")), (1, true), "{said}");
}

#[test]
fn an_error_in_the_text_of_a_take_says_that_an_edit_will_not_help() {
    let toml = "/*\nb = { buffer = true }\n[[pass]]\nbuffer = 'b'\ns = 'b'\n[[pass]]\ns = 'b'\n*/\n";
    let project = with_take_of(&(toml.to_owned() + &painting("texture(s, p).rgb")), 1);
    project.run(&format!("render --take a.take {LARGE} -o out")).fails_with(1, "this text is in the take");
}
