//! Scenes as textures of other scenes.

use crate::desktop::Window;
use crate::support::{GREEN, Project, assert_green, judging, painting};

/// Its red counts its frames.
pub const COUNTER: &str = "/*\nsum = { buffer = true }\ngain = { uniform = 1.0 }\n[[pass]]\nbuffer = 'sum'\nsum = 'sum'\n[[pass]]\nsum = 'sum'\n*/
    void mainImage(out vec4 c, vec2 p) {
        c = texelFetch(sum, ivec2(0), 0);
    #ifdef GRIM_PASS_0
        c.r += gain;
    #else
        c = vec4(c.r / 255., p.y < 1., 0, 1);
    #endif
    }";

fn mixer(decks: &str, shader: &str) -> Project {
    Project::single(&format!("{decks}\n[[pass]]\na = 'a'\nb = 'b'"), shader).with("counter.glsl", COUNTER)
}

const TWO: &str = "a = { scene = 'counter.glsl' }\nb = { scene = 'counter.glsl', width = 2, height = 3 }";

#[test]
fn each_deck_has_its_own_state_size_and_values_and_is_upright() {
    let condition = "round(255. * texelFetch(a, ivec2(0), 0)) == vec4(5, 255, 0, 255) && texelFetch(a, ivec2(0, 1), 0).g == 0.
        && round(255. * texelFetch(b, ivec2(0), 0).r) == 15. && a_Resolution.xy == iResolution.xy && b_Resolution.y == 3.";
    let project = mixer(TWO, &judging(condition));
    for options in
        ["--frames 5", "--frames 4..5", "--frames 5 --samples 4 --shutter 180", "--frames 5 --tile 4"]
    {
        assert_green(&project, &format!("scene.glsl --set b.gain=3 {options}"));
    }
}

#[test]
fn a_scene_that_contains_itself_is_refused() {
    let shader = painting("texture(a, p).rgb + texture(b, p).rgb");
    let project = mixer("a = { scene = 'counter.glsl' }\nb = { scene = 'sub' }", &shader)
        .with("sub/grim.toml", "back = { scene = '../scene.glsl' }\n[[pass]]\nfragment = 'a.frag'")
        .with("sub/a.frag", painting("vec3(1)"));
    let run = project.run("check scene.glsl");
    assert!(
        run.stderr.contains("sub/grim.toml:1:") && run.stderr.contains("in the deck `b`"),
        "{}",
        run.stderr
    );
    run.fails_with(1, "contains itself");
    project.run("check sub --untrusted").fails_with(1, "which `--untrusted` forbids");
    mixer("a = { scene = 'scene.glsl' }\nb = { scene = 'scene.glsl' }", &shader)
        .run("render scene.glsl -o a.png")
        .fails_with(1, "contains itself");
}

#[test]
fn decks_that_multiply_are_refused_at_once() {
    let project = Project::new().with("30.glsl", painting("vec3(1)"));
    for level in 0..30 {
        let toml = format!("a = {{ scene = '{0}.glsl' }}\nb = {{ scene = '{0}.glsl' }}\n[[pass]]", level + 1);
        project.write(&format!("{level}.glsl"), format!("/*\n{toml}\n*/\n{}", painting("vec3(1)")));
    }
    project.run("check 0.glsl").fails_with(1, "limit of 64 decks");
}

#[test]
fn a_deck_is_reloaded_by_itself_and_keeps_its_state() {
    let once = COUNTER.replace("c.r += gain", "c.r += iFrame == 0. ? 40. : 0.");
    let project = mixer(TWO, &painting("texelFetch(a, ivec2(0), 0).rgb")).with("counter.glsl", &once);
    let window = Window::open(project.command("scene.glsl --width 200 --height 100"));
    window.shows([190, 95], [40, 255, 0]);
    project.save("counter.glsl", once.replace("p.y < 1.", "0"));
    window.shows([190, 95], [40, 0, 0]);
    project.save("counter.glsl", "oops");
    window.prints("in the deck `a`");
    project.save("counter.glsl", painting("vec3(0, 1, 0)"));
    window.shows([190, 95], GREEN);
    window.quit();
}

#[test]
fn a_tempo_counts_the_beats_of_the_time() {
    let project = Project::single("beat = { tempo = 90 }\n[[pass]]", &painting("vec3(beat / 255.)"));
    assert_eq!(project.reds("--start 10 --fps 0.5 --frames 3"), [15, 18, 21]);
}

#[test]
fn a_deck_that_is_never_sampled_still_has_its_size() {
    let project = mixer(TWO, &judging("a_Resolution.xy == iResolution.xy && b_Resolution.xy == vec2(2, 3)"));
    for options in ["--size 8x6", "--size 8x6 --samples 2", "--size 8x6 --tile 4"] {
        project.run(&format!("render scene.glsl {options} -o a.png")).succeeds();
        assert!(project.png("a.png").pixels().all(|pixel| pixel.0[..3] == GREEN), "{options}");
    }
}
