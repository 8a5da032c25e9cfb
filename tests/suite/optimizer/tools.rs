//! What `bench`, the graph, the probe and the window show of an optimised scene.

use grimoire_harness::desktop::{Window, eventually};

use super::bench;
use super::merging::{FETCH, SAMPLE, pair, row, shader};
use crate::support::Project;
use crate::takes::recorded;

#[test]
fn bench_and_the_graph_show_what_is_merged() {
    let project = row(2, "noise(p + float(iFrame))", "ivec2(p)");
    let table = project.run("bench . --size 8x8 --frames 2").succeeds().stdout;
    assert!(table.contains("Merged into pass 2: pass 0, pass 1\n"), "{table}");
    let [merged, written] = ["", "--no-optimize"].map(|options| bench(&project, options));
    assert!(merged["passes"][0]["gpu_ms"].is_null() && merged["passes"][2]["gpu_ms"].is_object());
    assert!((0..3).all(|pass| written["passes"][pass]["gpu_ms"].is_object()));
    project.write("written.json", written.to_string());
    project
        .run("bench . --size 37x21 --baseline written.json")
        .fails_with(1, "measured with `--no-optimize`");

    let graph = project.run("inspect . --emit graph").succeeds().stdout;
    assert!(graph.contains("pass2; pass0; pass1; resource0; resource1; }"), "{graph}");
    assert_eq!(project.json("inspect . --emit graph --json")["nodes"][0]["merged_into"], "pass2");
    assert!(!project.run("inspect . --emit graph --no-optimize").succeeds().stdout.contains("cluster"));
}

#[test]
fn the_probe_sees_a_pass_that_would_be_merged() {
    let project = pair("", "", FETCH)
        .with("a.glsl", "void mainImage(out vec4 c, vec2 p) {\nc = vec4(p, sin(0. * iTime), 7);\n}");
    let values = project.run("probe . --size 8x8 --pixel 2,3 --watch a.glsl:2").succeeds().stdout;
    assert!(values.contains("2.5") && values.contains('7'), "{values}");
}

#[test]
fn the_window_optimises_after_a_pause_and_an_edit_can_keep_a_merged_buffer() {
    let project = pair("", "", FETCH).with("a.glsl", shader("vec4(0, 1, min(iTime, 0.), 1)"));
    let window = Window::open(project.command(". --width 400 --height 300"));
    window.shows([9, 9], [0, 255, 0]);
    window.prints("optimised");
    window.plays(5);
    window.shows([9, 9], [0, 255, 0]);
    // With no pass to draw it, the buffer keeps its last frame.
    project.write("c.glsl", shader(&format!("{FETCH}.grba")));
    project.save("grim.toml", "[a]\n[[pass]]\nfragment = 'c.glsl'\ns = 'a'");
    window.shows([9, 9], [255, 0, 0]);
    window.quit();
}

#[test]
fn the_panel_shows_a_buffer_that_was_merged_away() {
    let project =
        pair("", "", &format!("{FETCH}.bbba")).with("a.glsl", shader("vec4(1, .5 + min(iTime, 0.), 0, 1)"));
    let window = Window::open(project.command(". --width 700 --height 600"));
    window.prints("optimised");
    window.xdotool("key F1");
    window.open_panel();
    let is_shown = || window.area([480, 0], [200, 600]).contains(&[255, 128, 0]).then_some(());
    eventually(is_shown).expect("the panel does not show the buffer");
    window.quit();
}

/// Bright stars that are read at the own pixel. lavapipe's linear filter lets them into their neighbours.
fn stars() -> Project {
    let colour = format!("vec4(sqrt({SAMPLE}.rgb), 1)");
    pair("", "", &colour).with("a.glsl", shader("step(1.1, noise(p)) * 9e3 + min(iTime, 0.)"))
}

#[test]
fn the_window_shows_the_same_picture_before_and_after_it_optimises() {
    let project = stars();
    project.run("render . --size 401x301 -o still.png").succeeds();
    let still: Vec<[u8; 3]> =
        project.png("still.png").pixels().map(|pixel| [0, 1, 2].map(|at| pixel.0[at])).collect();
    let window = Window::open(project.command(". --width 401 --height 301"));
    let top = || window.area([0, 0], [401, 40]);
    let first = eventually(|| Some(top()).filter(|area| area.contains(&[255; 3]))).unwrap();
    window.prints("optimised");
    window.plays(3);
    assert!(first == still[..401 * 40] && top() == first);
    window.quit();
}

#[test]
fn a_take_gives_the_frames_that_were_recorded_around_a_save() {
    let project = stars();
    let window = Window::open(project.command(". --record --fps 20 --take a.take --width 101 --height 57"));
    window.prints("compiled");
    window.plays(3);
    project.save("b.glsl", shader(&format!("vec4(sqrt({SAMPLE}.gb), 1, 1)")));
    window.until([9, 9], |[.., blue]| blue == 255);
    window.plays(3);
    window.quit();
    let frames = recorded(&project, ".");
    project.run("render --take a.take --out replayed").succeeds();
    assert!(
        frames
            .iter()
            .enumerate()
            .all(|(number, frame)| *frame == project.png(&format!("replayed/{number:05}.png")))
    );
}
