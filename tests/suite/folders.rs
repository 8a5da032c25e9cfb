//! A folder as a set: its scenes come and go, are browsed and searched, and move on by themselves.

use grimoire_harness::desktop::{Window, eventually};
use grimoire_harness::osc::Osc;
use grimoire_harness::process::count_of;

use crate::decks::COUNTER;
use crate::spy::spied;
use crate::support::{GREEN, Project, painting};
use crate::takes::{assert_same, recorded, rendered};

const SMALL: &str = "--width 200 --height 100";
const SPOT: [i16; 2] = [150, 90];
pub const RED: [u8; 3] = [255, 0, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub fn plain([red, green, blue]: [u8; 3]) -> String {
    painting(&format!("vec3({red}, {green}, {blue}) / 255."))
}

/// Takes many seconds for a frame of the whole display, from this time on.
pub fn slow_from(seconds: f64) -> String {
    format!(
        "void mainImage(out vec4 c, vec2 p) {{
            vec4 sum = p.xyxy;
            for (int i = 0; i < (iTime >= {seconds:?} ? 8000 : 0); i++) sum = sin(sum + iTime);
            c = vec4(1, 1, sum.x < 1e9, 1);
        }}"
    )
}

/// The names of the scenes that the log says have played, once there are so many.
pub fn played(window: &Window, count: usize) -> Vec<String> {
    let so_far = || {
        Vec::from_iter(
            window.log().lines().filter_map(|line| Some(line.split_once(" playing ")?.1.to_owned())),
        )
    };
    eventually(|| Some(so_far()).filter(|names| names.len() >= count))
        .unwrap_or_else(|| panic!("{}", window.log()))
}

#[test]
fn of_thousands_of_scenes_only_those_that_are_needed_are_compiled() {
    let project = Project::new();
    for number in 0..3000 {
        project
            .write(&format!("set/{number:04}.glsl"), plain([(number / 100) as u8, (number % 100) as u8, 9]));
    }
    let window = Window::open(project.command(&format!("set {SMALL} --osc 0")));
    window.shows(SPOT, [0, 0, 9]);
    window.prints("for 0001.glsl");
    assert_eq!(window.log().matches("compiled").count(), 2);
    let osc = Osc::to(&window);
    osc.send("/scene", ["2750"]);
    window.shows(SPOT, [27, 50, 9]);
    osc.send("/scene/0", [1]);
    window.shows(SPOT, [0, 0, 9]);
    window.xdotool("key Prior");
    window.shows(SPOT, [29, 99, 9]);
    let process = window.program.0.id();
    let held = || [count_of(process, "fd"), count_of(process, "task")];
    let mut early = [0; 2];
    for number in 0..40 {
        window.xdotool("key Next");
        window.shows(SPOT, [0, number, 9]);
        early = if number == 9 { held() } else { early };
    }
    let is_flat = || held().iter().zip(early).all(|(now, early)| *now <= early + 4);
    assert!(eventually(|| is_flat().then_some(())).is_some(), "{early:?} {:?}", held());
    window.quit();
}

#[test]
fn files_that_are_added_removed_or_mended_count_at_once() {
    let included = format!("#include \"lib/tint.h\"\n{}", painting("TINT"));
    let project = Project::new()
        .with("set/a.glsl", "float helper() { return 1.; }")
        .with("set/b.glsl", plain(RED))
        .with("set/c.glsl", included)
        .with("set/lib/tint.h", "oops")
        .with("set/notes.txt", "no scene")
        .with("set/.hidden.glsl", plain([9; 3]));
    let window = Window::open(project.command(&format!("set {SMALL}")));
    // The file that is no whole shader leaves no error over the picture.
    window.shows([20, 20], RED);
    window.prints("set/c.glsl:2");
    project.save("set/lib/tint.h", "const vec3 TINT = vec3(0, 1, 0);");
    window.prints("for c.glsl");
    window.xdotool("key Next");
    window.shows(SPOT, GREEN);
    project.write("set/d/grim.toml", "[[pass]]\nfragment = 'a.frag'");
    project.write("set/d/a.frag", plain(BLUE));
    window.prints("for d ");
    std::fs::remove_file(project.path("set/c.glsl")).unwrap();
    window.shows([20, 20], BLUE);
    assert!(
        eventually(|| (window.xdotool("getwindowname WINDOW") == "d - grimoire").then_some(())).is_some()
    );
    project.save("set/d/a.frag", plain([255; 3]));
    window.shows(SPOT, [255; 3]);
    window.xdotool("key Next");
    window.shows([20, 20], RED);
    assert!(!window.log().contains("cannot read `set/c"), "{}", window.log());
    window.quit();
}

#[test]
fn a_folder_with_no_scenes_is_an_error_and_one_with_a_broken_scene_waits() {
    let project = Project::new().with("set/notes.txt", "");
    project.run("set").fails_with(1, "there is no grim.toml in `set`");
    project.write("set/a.glsl", "oops");
    let window = Window::open(project.command(&format!("set {SMALL}")));
    window.prints("set/a.glsl:1");
    project.save("set/a.glsl", plain(GREEN));
    window.shows([20, 20], GREEN);
    window.quit();
}

#[test]
fn a_control_keeps_its_unsaved_value_while_its_scene_is_not_loaded() {
    let project = Project::new();
    for number in 0..7 {
        let shader =
            format!("uniform float level = 0.;\n{}", painting(&format!("vec3({number}. / 255., level, 0)")));
        project.write(&format!("set/{number}.glsl"), shader);
    }
    let window = Window::open(project.command(&format!("set {SMALL} --osc 0")));
    window.prints("compiled");
    Osc::to(&window).send("/uniform/level", [1]);
    window.shows(SPOT, GREEN);
    for number in 1..7 {
        window.xdotool("key Next");
        window.shows(SPOT, [number, 0, 0]);
    }
    window.xdotool("key Next");
    window.shows(SPOT, GREEN);
    assert_eq!(window.log().matches("for 0.glsl").count(), 2);
    window.quit();
}

#[test]
fn an_effect_keeps_its_values_across_switches_and_a_broken_choice_changes_nothing() {
    let effect = format!(
        "uniform float gain = 1.;\n{}",
        painting("gain * texture(iChannel0, p / iResolution.xy).rgb")
    );
    let project = Project::new().with("fx.glsl", effect).with("set/7.glsl", "oops");
    for number in 0..7 {
        project.write(&format!("set/{number}.glsl"), plain([20 * number + 20, 0, 0]));
    }
    let window = Window::open(project.command("set --effect fx.glsl --osc 0 --width 600 --height 400"));
    window.shows([590, 390], [20, 0, 0]);
    let osc = Osc::to(&window);
    osc.send("/uniform/fx/gain", [0.5f32]);
    for number in [1, 5] {
        osc.send("/scene", [number]);
        window.shows([590, 390], [10 * number as u8 + 10, 0, 0]);
    }
    osc.send("/scene", [7]);
    window.prints("`7.glsl` is broken");
    window.settle();
    assert_eq!(window.pixel([590, 390]), [60, 0, 0]);
    window.quit();
}

#[test]
fn the_desk_has_thumbnails_and_finds_a_scene_by_its_title() {
    let project =
        Project::new().with("set/00.glsl", plain(RED)).with("set/01.glsl", painting("vec3(0, p.y > 45., 1)"));
    for number in 2..60 {
        project.write(&format!("set/{number:02}.glsl"), plain([90, number, 0]));
    }
    project.write("set/57.glsl", format!("// Title: Évening Sea\n// Author: ada\n{}", plain(GREEN)));
    let window = Window::open(project.command("set --width 700 --height 400"));
    window.shows([9, 200], RED);
    window.open_panel();
    window.shows([630, 112], [0, 255, 255]);
    window.shows([630, 148], BLUE);
    project.save("set/01.glsl", plain([255; 3]));
    window.shows([630, 148], [255; 3]);
    window.click(630, 130);
    window.shows([9, 200], [255; 3]);
    window.click(560, 90);
    // The digit is for the search, and switches no scene.
    window.act(&["type SEA", "key space", "type 5"]);
    window.shows([520, 130], GREEN);
    assert_eq!(window.pixel([9, 200]), [255; 3]);
    window.act(&["key Return"]);
    window.shows([9, 200], GREEN);
    window.settle();
    window.quit();
}

#[test]
fn a_set_moves_on_by_itself_past_broken_and_slow_scenes_and_says_so_once() {
    let project = Project::new()
        .with("set/a.glsl", slow_from(0.0))
        .with("set/a-still.glsl", slow_from(0.0).replace("iTime", "1."))
        .with("set/b.glsl", plain(RED))
        .with("set/c.glsl", "oops")
        .with("set/d.glsl", plain(GREEN))
        .with(
            "set/fade.glsl",
            "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }",
        )
        .with("z.glsl", plain(BLUE));
    let window = Window::open(
        project.command("set z.glsl --advance 0.2 --transition set/fade.glsl --width 900 --height 600"),
    );
    assert_eq!(
        played(&window, 7)[..7],
        ["b", "d", "z", "b", "d", "z", "b"].map(|name| format!("{name}.glsl"))
    );
    let log = window.log();
    assert_eq!(
        ["`set/a.glsl` is passed over, since a frame would take", "set/c.glsl:1"]
            .map(|text| log.matches(text).count()),
        [1, 1]
    );
    project.save("set/a.glsl", plain([9; 3]));
    window.prints("playing a.glsl");
    window.xdotool("key F1");
    window.settle();
    let count = played(&window, 0).len();
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert!(played(&window, 0).len() <= count + 1);
    window.quit();
}

#[test]
fn a_scene_that_turns_slow_is_left_but_a_slow_scene_is_better_than_none() {
    let project = Project::new().with("set/a.glsl", slow_from(1.0)).with("set/b.glsl", plain(RED));
    let window = Window::open(project.command("set --advance 1000 --width 400 --height 300"));
    assert_eq!(played(&window, 2), ["a.glsl", "b.glsl"]);
    window.prints("`a.glsl` is passed over, since a frame takes");
    window.quit();
    let project = Project::new().with("set/a.glsl", slow_from(0.0));
    let window = Window::open(project.command("set --advance 1000 --width 400 --height 300"));
    window.prints("passed over");
    window.shows(SPOT, [255; 3]);
}

#[test]
fn a_shuffled_set_plays_each_scene_once_in_a_round() {
    let project = Project::new();
    for number in 0..9 {
        project.write(&format!("set/{number}.glsl"), plain([number; 3]));
    }
    let window = Window::open(project.command(&format!("set --shuffle --advance 0.05 {SMALL}")));
    let order = played(&window, 17);
    let mut first_round = order[..9].to_vec();
    first_round.sort();
    assert_eq!(first_round, project.names("set"));
    assert!(!order[..9].is_sorted() || order[..8] != order[9..17]);
    window.quit();
}

#[test]
fn a_scene_that_crashes_the_driver_costs_only_its_trial() {
    let project = Project::new().with("set/a.glsl", plain(RED));
    let window = Window::open(spied(&project, &format!("set --advance 0.2 --fade 0 --no-optimize {SMALL}")));
    window.shows(SPOT, RED);
    project.write("crash", "");
    project.save("set/b.glsl", plain(GREEN));
    window.prints("`set/b.glsl` is passed over, since its trial failed: the process ended");
    project.save("set/c.glsl", plain(BLUE));
    assert_eq!(played(&window, 4)[..4], ["a.glsl", "c.glsl", "a.glsl", "c.glsl"]);
    window.quit();
}

#[test]
fn a_take_of_a_folder_gives_the_recorded_frames_after_the_folder_is_gone() {
    let project = Project::new();
    for number in 0..6 {
        // Each scene has a buffer of the same name, which must start empty in a slot that another scene has had.
        project.write(
            &format!("set/{number}.glsl"),
            COUNTER.replace("p.y < 1.", &format!("fract(sin(p.x * p.y + {number}.) * 437.)")),
        );
    }
    let arguments = "set --advance 0.2 --fade 0.1 --start 21299.9 --record --fps 30 --take show.take --width 64 --height 36";
    let window = Window::open(project.command(arguments));
    played(&window, 3);
    project.save("set/6.glsl", plain(GREEN));
    played(&window, 10);
    window.quit();
    let frames = recorded(&project, "set");
    std::fs::remove_dir_all(project.path("set")).unwrap();
    assert_same(&rendered(&project, "--take show.take"), &frames);
    assert_same(&rendered(&project, "--take show.take --frames 40..50"), &frames[40..50]);
    assert_eq!(rendered(&project, "--take show.take --frames 40..44 --samples 2 --size 32x18").len(), 4);
}
