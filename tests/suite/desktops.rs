//! What real desktops do to the windows: a desk that is held up or hidden, screensavers, rotation and full screen.

use std::time::Duration;

use grimoire_harness::desktop::{Display, Process, Window, eventually};
use grimoire_harness::osc::Osc;
use grimoire_harness::wayland::Sway;

use crate::folders::{BLUE, RED, plain};
use crate::spy::{noted, spied};
use crate::support::{GREEN, Project, painting};

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    assert!(eventually(|| condition().then_some(())).is_some());
}

#[cfg(feature = "media")]
const INTO_FILE: &str =
    "video/x-raw,format=RGB,width=4,height=4 ! filesink buffer-mode=unbuffered location=sent";

/// Waits until the middle of the newest frame of [`INTO_FILE`] has this colour.
#[cfg(feature = "media")]
#[track_caller]
fn is_sent(project: &Project, colour: [u8; 3]) {
    let newest = || {
        std::fs::read(project.path("sent"))
            .ok()?
            .as_chunks::<48>()
            .0
            .last()
            .map(|frame| frame[18..21] == colour)
    };
    wait_until(|| newest() == Some(true));
}

#[test]
fn a_desk_that_is_held_up_stops_neither_the_output_nor_edits_nor_switches() {
    let project = Project::new().with("a.glsl", plain(RED)).with("b.glsl", plain(GREEN));
    let mut window =
        Window::open(spied(&project, "a.glsl b.glsl --output 0 --osc 0 --fade 0.2 --width 300 --height 200"));
    window.turn_to("output");
    window.shows([900, 600], RED);
    // A desk that is covered draws nothing.
    window.xdotool("search --name a.glsl windowraise");
    project.write("hold-desk", "");
    wait_until(|| project.path("holding").exists());
    window.plays(30);
    Osc::to(&window).send("/scene/1", [1]);
    window.shows([900, 600], GREEN);
    project.save("b.glsl", plain(BLUE));
    window.shows([900, 600], BLUE);
    std::fs::remove_file(project.path("holding")).unwrap();
    window.turn_to("b.glsl");
    window.quit();
}

#[test]
#[cfg(feature = "media")]
fn a_desk_that_is_held_up_does_not_stop_the_stream() {
    let project = Project::new().with("a.glsl", plain(RED));
    let mut command = spied(&project, "a.glsl --width 100 --height 100 --send");
    command.arg(INTO_FILE);
    let window = Window::open(command);
    is_sent(&project, RED);
    project.write("hold-desk", "");
    wait_until(|| project.path("holding").exists());
    project.save("a.glsl", plain(BLUE));
    is_sent(&project, BLUE);
    std::fs::remove_file(project.path("holding")).unwrap();
    window.shows([9, 9], BLUE);
    window.quit();
}

#[test]
#[cfg(feature = "media")]
fn on_wayland_a_hidden_desk_stops_neither_the_stream_nor_the_end() {
    for sends in [true, false] {
        let (sway, project) =
            (Sway::start(), Project::new().with("a.glsl", painting("vec3(iTime >= 0., 0, 0)")));
        let mut command = sway.serve(project.command("a.glsl"));
        command.args(if sends { &["--send", INTO_FILE][..] } else { &[] });
        let (mut program, log) = Process::with_log(command);
        wait_until(|| sway.pixel() == RED);
        assert_eq!(sway.ask("-t get_tree").contains(r#""inhibit_idle": true"#), sends);
        sway.ask("workspace 2");
        project.save("a.glsl", plain(BLUE));
        wait_until(|| log.lock().unwrap().matches("compiled").count() == 2);
        if sends {
            is_sent(&project, BLUE);
            let length = project.read("sent").len();
            wait_until(|| project.read("sent").len() > length + 60 * 48);
        }
        program.signal("TERM");
        assert!(program.ends_well(), "{}", log.lock().unwrap());
    }
}

#[test]
fn on_wayland_a_rotated_output_has_its_own_shape_and_stays_awake() {
    let project = Project::new().with(
        "a.glsl",
        painting("vec3(iResolution.xy == vec2(400, 300), iResolution.xy == vec2(300, 400), 0)"),
    );
    for arguments in ["a.glsl --kiosk", "a.glsl --output 0"] {
        let sway = Sway::start();
        sway.ask("output HEADLESS-1 transform 90");
        let (mut program, log) = Process::with_log(sway.serve(project.command(arguments)));
        wait_until(|| sway.pixel() == GREEN);
        assert!(sway.ask("-t get_tree").contains(r#""inhibit_idle": true"#));
        sway.ask("output HEADLESS-1 transform 0");
        wait_until(|| sway.pixel() == RED);
        program.signal("TERM");
        assert!(program.ends_well(), "{}", log.lock().unwrap());
    }
}

#[test]
fn the_screensaver_stays_off_only_while_there_is_an_audience() {
    let project = Project::new().with("a.glsl", plain(GREEN));
    for (option, stays_off) in [("", false), ("--fullscreen", true), ("--output 0", true), ("--kiosk", true)]
    {
        let window =
            Window::open_on(Display::new("400x300"), project.command(format!("a.glsl {option}").trim()));
        window.prints("compiled");
        window.until([399, 299], |pixel| pixel != [0; 3]);
        window.display.run("xset", "s 1 s reset");
        if stays_off {
            std::thread::sleep(Duration::from_millis(2500));
            assert!(!window.display.is_screensaver_on(), "{option}");
            window.program.signal("TERM");
        }
        wait_until(|| window.display.is_screensaver_on());
    }
}

#[test]
fn full_screen_needs_no_window_manager() {
    let project = Project::new()
        .with("a.glsl", painting("vec3(iResolution.x == 200., iResolution.xy == vec2(1000, 700), 0)"));
    let window = Window::open(project.command("a.glsl --fullscreen --width 200 --height 100"));
    window.shows([999, 699], GREEN);
    window.xdotool("key F11");
    window.shows([9, 9], RED);
    window.xdotool("key F11");
    window.shows([999, 699], GREEN);
    window.quit();
}

#[test]
fn an_output_never_tears_and_an_unsuitable_surface_is_configured_once() {
    const FIFO: &str = "2";
    let project = Project::new().with("a.glsl", plain(GREEN));
    let window = Window::open_on(Display::new("400x300"), spied(&project, "a.glsl --kiosk"));
    window.shows([9, 9], GREEN);
    project.write("suboptimal", "");
    window.plays(20);
    assert_eq!(noted(&project, "swapchains"), [FIFO; 2]);
    window.terminate();
}

#[test]
fn a_resize_does_not_submit_each_pass_by_itself() {
    let toml = format!(
        "[a]\n[b]\n{}[[pass]]\ns = 'a'",
        "[[pass]]\nbuffer = 'a'\nclear = false\ns = 'b'\n".repeat(30)
    );
    let project = Project::single(
        &toml,
        &painting("vec3(0, iResolution.x > 150., 1) + 0. * texelFetch(s, ivec2(p), 0).rgb * iTime"),
    );
    let window = Window::open(spied(&project, "scene.glsl --width 100 --height 100 --no-optimize"));
    window.shows([9, 9], BLUE);
    let start = noted(&project, "calls").len();
    window.xdotool("windowsize WINDOW 200 100");
    window.shows([9, 9], [0, 255, 255]);
    let calls = noted(&project, "calls").split_off(start);
    let draws = calls
        .split(|call| call == "vkQueueSubmit")
        .map(|batch| batch.iter().filter(|call| *call == "vkCmdDraw").count());
    assert!(draws.filter(|count| *count == 1).count() < 10);
    window.quit();
}

#[test]
fn an_edit_is_first_drawn_on_another_device_where_the_driver_compiles_at_the_first_draw() {
    let project = Project::new().with("a.glsl", plain(RED));
    let window = Window::open(spied(&project, "a.glsl --width 100 --height 100 --no-optimize"));
    window.shows([9, 9], RED);
    window.xdotool("key F1");
    window.settle();
    let start = noted(&project, "calls").len();
    project.save("a.glsl", plain(BLUE));
    window.shows([9, 9], BLUE);
    let mut calls = noted(&project, "calls").split_off(start);
    calls
        .retain(|call| ["vkCreateDevice", "vkCreateGraphicsPipelines", "vkCmdDraw"].contains(&call.as_str()));
    let on_second_device = calls.iter().skip_while(|call| *call != "vkCreateDevice");
    assert_eq!(
        Vec::from_iter(on_second_device.take(3)),
        ["vkCreateDevice", "vkCreateGraphicsPipelines", "vkCmdDraw"]
    );
    window.quit();
}
