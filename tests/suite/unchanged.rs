//! Passes are left out when nothing that they read has changed, and the picture never shows it.

use std::time::Duration;

use grimoire::{Clock, Inputs, Moment, RenderOptions, Renderer, View};
use grimoire_harness::desktop::{Window, eventually};

use crate::random_graph::{random_graph, seeds};
use crate::spy::{noted, spied};
use crate::support::{GPU, GREEN, Project, Run, painting};

fn count(project: &Project, call: &str) -> usize {
    noted(project, "calls").iter().filter(|name| *name == call).count()
}

fn draws(project: &Project, arguments: &str) -> usize {
    project.write("calls", "");
    Run::of(spied(project, &format!("render {arguments} --size 4x4 -o out"))).succeeds();
    count(project, "vkCmdDraw")
}

/// A buffer whose colour is `heavy`, under a screen that changes. The screen mirrors it, so the two are not merged.
fn with_buffer(heavy: &str) -> Project {
    let toml = "[a]\n[keys]\nkeyboard = true\n[[pass]]\nbuffer = 'a'\nfragment = 'a.glsl'\nk = 'keys'
        [[pass]]\nfragment = 'b.glsl'\ns = 'a'";
    let screen = painting("texelFetch(s, ivec2(p.yx), 0).rgb + iTime");
    Project::new().with("grim.toml", toml).with("a.glsl", heavy).with("b.glsl", screen)
}

#[test]
fn a_buffer_that_depends_on_nothing_that_changes_is_drawn_once() {
    let uncalled = "float now() { return iTime; }";
    let still = painting("p / iResolution.xy + iMouse.xy, texelFetch(k, ivec2(0), 0).r");
    assert_eq!(draws(&with_buffer(&format!("{uncalled} {still}")), ". --frames 300"), 300 + 1);
    assert_eq!(draws(&with_buffer(&painting("p, iTime")), ". --frames 300"), 300 + 300);
}

#[test]
fn a_still_deck_is_drawn_and_copied_once() {
    let toml = "[deck]\nscene = 'deck.glsl'\n[[pass]]\ns = 'deck'";
    let project = Project::single(toml, &painting("texelFetch(s, ivec2(p.yx), 0).rgb"));
    project.write("deck.glsl", painting("0, 1, 0"));
    assert_eq!(draws(&project, "scene.glsl --frames 20"), 3);
    assert_eq!(project.png("out/00019.png")[(0, 0)].0[..3], GREEN);
    project.write("deck.glsl", painting("iTime, 1, 0"));
    assert_eq!(draws(&project, "scene.glsl --frames 20"), 3 * 20);
}

#[test]
fn a_still_window_submits_nothing_until_its_picture_changes() {
    let project = Project::new().with("a.glsl", painting("iMouse.z > 0., 1, 0"));
    let window = Window::open(spied(&project, "a.glsl --width 64 --height 64"));
    window.shows([9, 9], GREEN);
    let rests = || {
        project.write("calls", "");
        std::thread::sleep(Duration::from_millis(300));
        (count(&project, "vkQueueSubmit") == 0).then_some(())
    };
    eventually(rests).expect("it goes on submitting");
    window.xdotool("mousemove 30 30 mousedown 1");
    window.shows([9, 9], [255, 255, 0]);
    eventually(rests).expect("it goes on submitting");
    project.save("a.glsl", "broken");
    eventually(|| window.area([0, 0], [64, 64]).iter().any(|pixel| *pixel != [255, 255, 0]).then_some(()))
        .unwrap();
    project.save("a.glsl", painting("0, 0, 1"));
    window.shows([9, 9], [0, 0, 255]);
    window.quit();
}

#[test]
fn a_benchmark_draws_every_pass_unless_told_and_says_which_were_unchanged() {
    let project = with_buffer(&painting("p, 0"));
    let report = project.json("bench . --size 8x8 --frames 6 --json");
    let [still, moving] = [0, 1].map(|pass| &report["passes"][pass]);
    assert_eq!((&still["unchanged_frames"], &moving["unchanged_frames"]), (&6.into(), &0.into()));
    assert!(still["gpu_ms"].is_object());
    project.write("all.json", report.to_string());

    let skipping = "bench . --size 8x8 --frames 6 --skip-unchanged";
    assert!(project.json(&format!("{skipping} --json"))["passes"][0]["gpu_ms"].is_null());
    assert!(project.run(skipping).succeeds().stdout.contains("had changed:\n  pass 0, in 6 of 6 frames"));
    project
        .run(&format!("{skipping} --baseline all.json"))
        .fails_with(1, "measured without `--skip-unchanged`");
}

#[test]
fn random_scenes_look_the_same_as_when_every_pass_is_drawn() {
    for seed in seeds(40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = random_graph(&mut random).project;
        let scene = project.load(".").unwrap_or_else(|report| panic!("{report}"));
        let mut renderers = [true, false].map(|skips_unchanged| {
            let options = RenderOptions { size: [4, 1], skips_unchanged, ..RenderOptions::default() };
            Renderer::new(&GPU, &scene, options).unwrap()
        });
        let mut inputs = Inputs::from(Clock::default().frame(0));
        for frame in 0..24 {
            if random.usize(..3) == 0 {
                inputs.values.insert(format!("u{}", random.usize(..3)), vec![random.u8(..3).into()]);
            }
            let mut view = View::whole([4, 1]);
            view.moment = *[Moment::First, Moment::Same].get(random.usize(..10)).unwrap_or(&Moment::Next);
            let [skipping, drawing] = renderers.each_mut().map(|renderer| {
                renderer.draw_view(&inputs, &view).unwrap();
                renderer.picture().unwrap().pixels.into_flattened()
            });
            assert_eq!(skipping, drawing, "seed {seed}, frame {frame}");
        }
    }
}
