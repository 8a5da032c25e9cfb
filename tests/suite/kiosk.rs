//! `--kiosk` and `--scale auto`: a show that is left alone.

use grimoire_harness::desktop::{Display, Window, eventually};

use crate::folders::{BLUE, RED, plain, played, slow_from};
use crate::spy::spied;
use crate::support::{GREEN, Project, painting};

const SIZE: [u16; 2] = [400, 300];

fn display() -> Display {
    Display::new("400x300")
}

#[track_caller]
fn is_filled_with(window: &Window, colour: [u8; 3]) {
    let is_filled = || window.area([0, 0], SIZE).iter().all(|pixel| *pixel == colour);
    assert!(
        eventually(|| is_filled().then_some(())).is_some(),
        "{:?}\n{}",
        window.pixel([0, 0]),
        window.log()
    );
}

#[test]
fn a_kiosk_shows_only_the_picture_with_or_without_a_window_manager() {
    for has_manager in [false, true] {
        let toml = "keys = { keyboard = true }\ncamera = { webcam = true }\n[[pass]]\nkeys = 'keys'\ncamera = 'camera'";
        let colour =
            "vec3(texelFetch(keys, ivec2(65, 2), 0).r, iResolution.xy == vec2(400, 300), iMouse.x > 99.)";
        let project = Project::single(toml, &painting(colour));
        let display = display();
        let _manager = has_manager.then(|| display.start_window_manager());
        let mut window = Window::start_on(display, project.command("scene.glsl --kiosk"));
        is_filled_with(&window, GREEN);
        window.prints("a kiosk asks nothing");
        project.save("scene.glsl", "oops");
        window.prints("error");
        window.xdotool("mousemove 200 100 mousedown 1 mouseup 1 key Escape F1 F5 F7 F11 F12 a");
        is_filled_with(&window, [255; 3]);
        assert!(!window.display.shows_pointer() && window.program.0.try_wait().unwrap().is_none());
        assert_eq!(project.names("."), ["scene.glsl"]);
        let log = window.log();
        let (time, _) = log.lines().find_map(|line| line.split_once(" error")).unwrap();
        assert!(time.parse::<jiff::Timestamp>().is_ok(), "{log}");
        window.xdotool("key ctrl+q");
        window.ends_well();
    }
}

#[test]
fn a_kiosk_waits_for_its_monitor_and_its_scenes_and_outlives_both() {
    let project = Project::new().with("set/notes.txt", "");
    let display = display();
    display.run("xrandr", "--fb 400x300 --output screen --off");
    let window = Window::start_on(display, project.command("set --kiosk --message-format json"));
    window.prints("there is no monitor");
    window.xrandr("--output screen --mode 400x300");
    window.prints("there are no scenes");
    assert!(window.log().lines().next().unwrap().contains(r#""time":"20"#), "{}", window.log());
    project.save("set/a.glsl", plain(RED));
    is_filled_with(&window, RED);
    window.xrandr("--fb 400x300 --output screen --off");
    window.prints("is gone");
    window.xrandr("--output screen --mode 400x300");
    is_filled_with(&window, RED);
    // As when a drive is pulled out, and another is plugged in.
    std::fs::remove_dir_all(project.path("set")).unwrap();
    window.prints("cannot read `set`");
    is_filled_with(&window, RED);
    project.save("set/b.glsl", plain(BLUE));
    is_filled_with(&window, BLUE);
    window.terminate();
}

fn lose_device(project: &Project, window: &Window) {
    let losses = || window.log().matches("the graphics device was lost").count();
    let earlier = losses();
    project.write("lose", "");
    assert!(eventually(|| (losses() > earlier).then_some(())).is_some(), "{}", window.log());
}

#[test]
fn a_kiosk_comes_back_from_a_lost_device_and_passes_over_a_scene_that_loses_it_twice() {
    // Blue tells a scene that has played for a while from one that has just started again.
    let ageing = |red_and_green| painting(&format!("vec3({red_and_green}, iTime > 1.)"));
    let project = Project::new().with("set/a.glsl", ageing("1, 0")).with("set/b.glsl", ageing("0, 1"));
    for (scene, after_two_losses) in [("set/a.glsl", [255, 0, 255]), ("set", [0, 255, 255])] {
        let mut command = spied(&project, &format!("{scene} --kiosk"));
        // The second device would take the loss that is meant for the show.
        command.env("GRIMOIRE_QUIRKS", "-compile-ahead");
        let window = Window::open_on(display(), command);
        for _ in 0..2 {
            window.shows([9, 9], [255, 0, 255]);
            lose_device(&project, &window);
            window.until([9, 9], |[red, green, blue]| red != green && blue == 0);
        }
        is_filled_with(&window, after_two_losses);
        assert_eq!(window.log().contains("lost the device twice"), scene == "set");
        window.terminate();
    }
}

#[test]
fn a_kiosk_that_is_stuck_ends_so_that_it_can_be_started_again() {
    let project = Project::new().with("a.glsl", plain(GREEN));
    let mut window = Window::open_on(display(), spied(&project, "a.glsl --kiosk --no-optimize"));
    is_filled_with(&window, GREEN);
    project.write("hang-frame", "");
    window.prints("has been stuck");
    assert!(!window.program.ends_well());
}

#[test]
#[cfg(feature = "media")]
fn a_kiosk_comes_back_from_a_source_that_fails_or_stalls() {
    let pipeline = "filesrc location=a.png ! pngdec ! imagefreeze is-live=true ! identity eos-after=5 ! appsink name=appsink";
    let project = Project::single(
        &format!("a = {{ pipeline = '{pipeline}' }}\n[[pass]]\na = 'a'"),
        &painting("texture(a, p).rgb"),
    );
    let window = Window::open_on(display(), project.command("scene.glsl --kiosk --allow pipeline"));
    window.prints("cannot play `a`");
    let project = project.with_picture("a.png", &[GREEN]);
    is_filled_with(&window, GREEN);
    window.prints("it has stopped giving pictures");
    window.plays(3);
    assert_eq!(window.pixel([9, 9]), GREEN);
    let _project = project.with_picture("a.png", &[BLUE]);
    is_filled_with(&window, BLUE);
    window.terminate();
}

/// Red is the width that the scene is drawn at, as a fraction of the display's.
const WIDTH: &str = "iResolution.x / 400.";

#[test]
fn an_automatic_scale_falls_for_a_scene_that_turns_heavy_and_the_pointer_follows() {
    let colour = format!(
        "vec4({WIDTH}, iMouse.x / iResolution.x > 0.7 && iMouse.x / iResolution.x < 0.8, sum.x < 1e9, 1)"
    );
    let shader = slow_from(1.0).replace("8000", "1000").replace("vec4(1, 1, sum.x < 1e9, 1)", &colour);
    let project = Project::new().with("a.glsl", shader);
    let window = Window::open_on(display(), project.command("a.glsl --kiosk --scale auto --take show.take"));
    window.until([399, 299], |[width, _, blue]| width < 128 && blue == 255);
    window.xdotool("mousemove 300 100 mousedown 1");
    window.until([9, 9], |[_, is_pointed_at, _]| is_pointed_at == 255);
    window.plays(3);
    window.terminate();
    // The take has the full size.
    project.run("render --take show.take --frames 1 --out a.png").succeeds();
    assert_eq!((project.png("a.png").dimensions(), project.png("a.png")[(0, 0)][0]), ((400, 300), 255));
    project.run("a.glsl --scale auto --record").fails_with(2, "no use for `--scale auto`");
}

#[test]
fn a_heavy_picture_that_never_changes_gets_a_scale_at_which_it_is_soon_drawn() {
    let shader = slow_from(0.0)
        .replace("8000", "40000")
        .replace("iTime", "1.")
        .replace("vec4(1, 1,", &format!("vec4({WIDTH}, 1,"));
    let project = Project::new().with("a.glsl", shader);
    let window = Window::open_on(display(), project.command("a.glsl --kiosk --scale auto"));
    let first = window.until([9, 9], |[_, green, _]| green == 255);
    window.plays(240);
    assert!(first[0] < 255 && window.pixel([9, 9])[0] <= first[0], "{first:?}");
    window.terminate();
}

#[test]
fn a_simulation_gets_its_scale_before_it_starts_and_keeps_it_through_fades() {
    // Each texel counts the frames, and keeps the width of its first frame.
    let toml = "[state]\n[[pass]]\nbuffer = 'state'\ns = 'state'\n[[pass]]\ns = 'state'";
    let simulation = format!(
        "void mainImage(out vec4 c, vec2 p) {{
            c = texelFetch(s, ivec2(p), 0);
        #ifdef GRIM_PASS_0
            for (int i = 0; i < (iTime < 1. ? 1000 : 1); i++) c.zw = sin(c.zw + p);
            c.xy = iFrame == 0. ? vec2({WIDTH}, 0) : c.xy + vec2(0, 1);
        #else
            c = vec4({WIDTH}, c.x == {WIDTH} && c.y == iFrame, iTime > 5., 1);
        #endif
        }}"
    );
    let project = Project::new()
        .with("set/a.glsl", format!("/*\n{toml}\n*/\n{simulation}"))
        .with("set/b.glsl", plain([0; 3]));
    let window =
        Window::open_on(display(), project.command("set --kiosk --scale auto --advance 4 --fade 0.3"));
    let [width, ..] = window.until([9, 9], |[_, is_whole, _]| is_whole == 255);
    assert!(width < 200, "{width}");
    played(&window, 3);
    is_filled_with(&window, [width, 255, 255]);
    window.terminate();
}
