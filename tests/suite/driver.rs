//! What the program asks of the driver, and what it does when the device is lost.

use std::collections::BTreeMap;

use grimoire_harness::desktop::{Process, Window, eventually};
use grimoire_harness::process::megabytes;

use crate::spy::{noted, spied};
use crate::support::{GREEN, Project, Run, painting};

/// The calls that 10 further frames add, when each is drawn whole and none is read back.
fn steady_calls(project: &Project) -> BTreeMap<String, i64> {
    calls_of_ten_frames(project, "bench scene.glsl --size 8x8 --no-timestamps --skip-unchanged")
}

fn calls_of_ten_frames(project: &Project, command: &str) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    for (frames, sign) in [(20, 1), (10, -1)] {
        project.write("calls", "");
        Run::of(spied(project, &format!("{command} --frames {frames}"))).succeeds();
        let log = String::from_utf8(project.read("calls")).unwrap();
        for name in log.lines() {
            *counts.entry(name.to_owned()).or_default() += sign;
        }
    }
    counts.retain(|_, count| *count != 0);
    counts
}

const FEEDBACK: &str = "[a]\n[keys]\nkeyboard = true\n[[pass]]\nbuffer = 'a'\ns = 'a'\nk = 'keys'\n[[pass]]\ns = 'a'\nk = 'keys'";

#[test]
fn a_steady_frame_makes_nothing_and_is_one_submission() {
    let project = Project::single(
        FEEDBACK,
        &painting("texelFetch(s, ivec2(p), 0).rgb + textureLod(k, p, 0.0).r + iTime"),
    );
    assert_eq!(steady_calls(&project), [("vkCmdDraw".into(), 20), ("vkQueueSubmit".into(), 10)].into());
}

#[test]
fn a_frame_that_only_warms_up_feedback_does_not_draw_the_screen() {
    let project = Project::single(FEEDBACK, &painting("texelFetch(s, ivec2(p), 0).rgb + iTime"));
    let calls = calls_of_ten_frames(&project, "render scene.glsl --size 8x8 -o last.png");
    assert_eq!(calls, [("vkCmdDraw".into(), 10), ("vkQueueSubmit".into(), 10)].into());
}

#[test]
fn mipmaps_are_made_only_where_they_can_be_read_and_only_after_a_change() {
    // An 8x8 buffer has three further levels. Both passes read it between two changes, and the keyboard never changes.
    let project = Project::single(FEEDBACK, &painting("texture(s, p).rgb + texture(k, p).r"));
    assert_eq!(steady_calls(&project)["vkCmdDraw"], 10 * (2 + 3));
}

#[test]
fn a_pass_whose_result_nothing_reads_is_not_run() {
    let toml = format!(
        "[idle]\n[[pass]]\nbuffer = 'idle'\ns = 'a'\nk = 'idle'\n[[pass]]\ns = 'a'\nk = 'idle'\n{FEEDBACK}"
    );
    let project =
        Project::single(&toml, &painting("texelFetch(s, ivec2(p), 0).rgb + texelFetch(k, ivec2(p), 0).rgb"));
    assert_eq!(steady_calls(&project)["vkCmdDraw"], 20);
}

#[test]
fn a_scene_without_state_jumps_to_its_range() {
    let project =
        Project::single("[a]\n[[pass]]\nbuffer = 'a'\n[[pass]]", &painting("vec3(iFrame == 4000000.0)"));
    Run::of(spied(&project, "render scene.glsl --size 1x1 --frames 4000000..4000002 -o out")).succeeds();
    assert_eq!(String::from_utf8(project.read("calls")).unwrap().matches("vkCmdDraw").count(), 2);
    assert_eq!(project.png("out/4000000.png")[(0, 0)].0, [255; 4]);
}

#[test]
fn an_edit_compiles_only_the_passes_that_it_changes() {
    let source = |red| {
        format!(
            "#ifdef GRIM_PASS_0\n{}\n#else\n{}\n#endif",
            painting("vec3(0, 1, 0)"),
            painting(&format!("vec3({red}, 0, 0) + texture(s, p).rgb"))
        )
    };
    let toml = "[a]\n[[pass]]\nbuffer = 'a'\n[[pass]]\ns = 'a'";
    let project = Project::single(toml, &source(0));
    let mut command = spied(&project, "scene.glsl --width 64 --height 64");
    // Only the calls for the window's own device count.
    command.env("GRIMOIRE_QUIRKS", "-compile-ahead");
    let window = Window::open(command);
    window.shows([9, 9], GREEN);
    project.write("calls", "");
    project.save("scene.glsl", format!("// moved down\n/*\n{toml}\n*/\n{}", source(1)));
    window.shows([9, 9], [255, 255, 0]);
    let log = String::from_utf8(project.read("calls")).unwrap();
    assert_eq!(
        (log.matches("vkCreateGraphicsPipelines").count(), log.matches("vkCreateImage").count()),
        (1, 0)
    );
}

#[test]
fn a_window_outlives_its_device_and_waits_for_an_edit() {
    // The spy waits for a submission, and a still picture makes none.
    let moving = painting("vec3(0, iTime >= 0., 0)");
    for call in [
        "vkQueueSubmit",
        "vkGetSemaphoreCounterValue",
        "vkQueuePresentKHR",
        "vkWaitSemaphores",
        "vkAcquireNextImageKHR",
    ] {
        let project = Project::new().with("a.glsl", &moving);
        let window = Window::open(spied(&project, "a.glsl --width 600 --height 300"));
        window.shows([300, 290], GREEN);
        project.save("lose", call);
        window.prints("the graphics device was lost");
        window.shows([300, 290], [0; 3]);
        let shows_error = || window.area([0, 0], [600, 40]).iter().any(|pixel| pixel[0] > 200);
        assert!(eventually(|| shows_error().then_some(())).is_some(), "{call}\n{}", window.log());
        project.save("a.glsl", painting("vec3(0, 0, 1)"));
        window.shows([20, 20], [0, 0, 255]);
        window.quit();
    }
}

#[test]
fn a_window_that_loses_its_device_during_a_build_goes_on_and_then_shows_the_edit() {
    let project = Project::new().with("a.glsl", painting("vec3(0, iTime >= 0., 0)"));
    let window = Window::open(spied(&project, "a.glsl --width 600 --height 300"));
    window.shows([300, 290], GREEN);
    project.write("hang", "");
    project.save("a.glsl", painting("vec3(0, 0, 1)"));
    eventually(|| project.path("hanging").exists().then_some(())).unwrap();
    project.save("lose", "vkQueueSubmit");
    window.prints("the graphics device was lost");
    window.shows([300, 290], [0; 3]);
    std::fs::remove_file(project.path("hanging")).unwrap();
    window.shows([300, 290], [0, 0, 255]);
    window.quit();
}

/// A thread that is still in the driver can crash a process that exits.
#[test]
fn a_window_that_quits_during_a_build_closes_its_device_first() {
    let project = Project::new().with("a.glsl", painting("vec3(0, 1, 0)"));
    let window = Window::open(spied(&project, "a.glsl --width 64 --height 64"));
    window.shows([9, 9], GREEN);
    project.write("linger", "");
    project.save("a.glsl", painting("vec3(0, 0, 1)"));
    eventually(|| (!project.path("linger").exists()).then_some(())).unwrap();
    window.quit();
    assert_eq!(noted(&project, "calls").last().unwrap(), "vkDestroyDevice");
}

#[test]
fn an_export_that_loses_its_device_says_so_and_can_be_continued() {
    let project = Project::new().with("a.glsl", painting("vec3(iTime)"));
    let mut command = spied(&project, "render a.glsl --size 8x8 --frames 1000000 -o out");
    let mut running =
        Process(command.stderr(std::fs::File::create(project.path("said")).unwrap()).spawn().unwrap());
    eventually(|| project.path("out/00003.png").exists().then_some(())).unwrap();
    project.write("lose", "");
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    let said = String::from_utf8(project.read("said")).unwrap();
    assert!(said.starts_with("error: the graphics device was lost") && !said.contains("panicked"), "{said}");
    let count = project.names("out").len() + 5;
    project.run(&format!("render a.glsl --size 8x8 --frames {count} -o out --skip-existing")).succeeds();
    assert_eq!(project.names("out"), (0..count).map(|number| format!("{number:05}.png")).collect::<Vec<_>>());
}

/// Left to itself, lavapipe 22 keeps about half a megabyte for each frame of this.
#[test]
fn a_branch_on_a_uniform_takes_no_more_memory_as_frames_go_by() {
    let waves: String = (1..=8).map(|number| format!("c += sin(c.yzwx * {number}. + x);")).collect();
    let [some, more] = [2, 3].map(|count| waves.repeat(count));
    let shader = format!(
        "vec4 waves(float x) {{ vec4 c; if (fract(iTime) < .5) {{ {more} }} else {{ {some} }} {some} {some} return c; }}
        #ifdef GRIM_VERTEX
        void main() {{ gl_Position = waves(float(gl_VertexID)); }}
        #else
        void main() {{ gl_FragColor = waves(gl_FragCoord.x); }}
        #endif"
    );
    let project = Project::single("[[pass]]", &shader);
    let mut command = project.command("render scene.glsl --size 1x1 --frames 1000000 -o out");
    let running = Process(command.spawn().unwrap());
    let [early, late] = [50, 650].map(|frame| {
        eventually(|| project.path(&format!("out/{frame:05}.png")).exists().then_some(())).unwrap();
        megabytes(running.0.id(), "VmRSS").unwrap()
    });
    assert!(late < early + 30.0, "from {early} to {late} MB");
}
