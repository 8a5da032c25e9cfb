//! What Metal, Direct3D and real GPUs do to a program, with the spy driver in their part.

use grimoire_harness::desktop::{Window, eventually};

use crate::spy::{noted, run_with_fault, spied};
use crate::support::{GREEN, Project, Run, painting};

/// Without mipmaps. Its first frame begins three passes that clear, and then one for each of these.
fn three_passes() -> Project {
    let toml = "[a]\n[b]\n\
        [[pass]]\nname = 'first'\nbuffer = 'a'\ns = 'b'\ndefines.TURNS = 1\n\
        [[pass]]\nname = 'heavy'\nbuffer = 'b'\ns = 'a'\ndefines.TURNS = 60000\n\
        [[pass]]\nname = 'last'\ns = 'b'\ndefines.TURNS = 1";
    let shader = "void mainImage(out vec4 c, vec2 p) {
        c = texelFetch(s, ivec2(p), 0);
        for (int i = 0; i < TURNS; i++) c = sin(c + p.xyxy);
        c.r = iFrame / 255.;
    }";
    Project::single(toml, shader)
}

const PASSES_THAT_CLEAR: u32 = 3;

/// The spy's number for a pass of [`three_passes`].
fn pass_number(frame: u32, pass: u32) -> u32 {
    PASSES_THAT_CLEAR + 3 * frame + pass + 1
}

/// Each frame that was written is the one that its name says. There may be gaps, since workers finish in any order.
#[track_caller]
fn assert_written_before(project: &Project, frame: u8) {
    for name in project.names("out") {
        let number: u8 = name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap();
        assert!(number < frame, "{name}");
        assert_eq!(project.png(&format!("out/{name}"))[(0, 0)][0], number);
    }
}

#[test]
fn command_buffers_in_flight_stay_far_below_the_limit_of_metal() {
    let looped =
        "[a]\nwidth = 512\nheight = 512\n[[pass]]\nbuffer = 'a'\nloop = 200\ns = 'a'\n[[pass]]\ns = 'a'";
    let volume = "[a]\ntexture3D = 'v.raw'\nwidth = 1\nheight = 1\ndepth = 2048\nformat = 'ru8'\n\
        [[pass]]\ns = { resource = 'a', filter = 'mipmap' }";
    for (toml, place, command) in [
        (looped, "p", "render -o a.png --frames 2"),
        (looped, "p", "bench --frames 1 --warm-up 1"),
        (volume, "p.xyx", "render -o a.png"),
    ] {
        let project =
            Project::single(toml, &painting(&format!("texture(s, {place}).rgb"))).with("v.raw", [0; 2048]);
        let mut stalled = crate::spy::spied(&project, &format!("{command} scene.glsl --size 8x8"));
        // On Metal, submissions do not wait for one another.
        stalled.env("SPY_FAULT", "stall").env("GRIMOIRE_QUIRKS", "-await-submissions");
        crate::support::Run::of(stalled).succeeds();
        let in_flight = noted(&project, "in-flight");
        let most = in_flight.iter().map(|count| count.parse::<u32>().unwrap()).max().unwrap();
        assert!((1024..=2048).contains(&most), "{command}: {most}");
    }
}

#[test]
fn a_submission_that_is_dropped_in_silence_ends_the_export() {
    // Five submissions set up and draw the first frame, and a sixth reads it back.
    for frames in ["10", "9..10"] {
        let project = three_passes();
        let arguments = format!("render scene.glsl --size 1x1 --frames {frames} -o out");
        run_with_fault(&project, "drop-submission 11", &arguments)
            .fails_with(1, "the graphics device dropped its work");
        assert_written_before(&project, 5);
    }
}

#[test]
fn a_marked_pass_that_is_dropped_in_silence_is_named() {
    let project = three_passes();
    let mut command = spied(&project, "render scene.glsl --size 1x1 --frames 10 -o out");
    command
        .env("GRIMOIRE_QUIRKS", "mark-passes")
        .env("SPY_FAULT", format!("drop-pass {}", pass_number(4, 0)));
    Run::of(command).fails_with(1, "dropped its work while it drew pass 0 (first)");
    assert_written_before(&project, 4);
}

#[test]
fn a_dropped_pass_is_noticed_where_queries_are_never_reset() {
    let project = three_passes();
    let mut command = spied(&project, "render scene.glsl --size 1x1 --frames 30 -o out");
    let fault = format!("drop-pass-as-metal {}", pass_number(20, 0));
    command.env("GRIMOIRE_QUIRKS", "mark-passes").env("SPY_FAULT", fault);
    Run::of(command).fails_with(1, "dropped its work while it drew pass 0 (first)");
}

#[test]
fn a_lost_device_is_told_with_the_pass_the_cause_and_the_way_out() {
    let lose_in = |frame, pass| {
        let fault = format!("lose-in-pass {}", pass_number(frame, pass));
        run_with_fault(&three_passes(), &fault, "render scene.glsl --size 64x64 --frames 3 -o out")
    };
    lose_in(0, 0).fails_with(1, "was lost while it drew pass 0 (first)");
    lose_in(0, 2).fails_with(1, "was lost while it drew pass 2 (last)");
    let later = lose_in(1, 1);
    assert!(later.stderr.contains("2 seconds") && later.stderr.contains("`--size`"), "{}", later.stderr);
    later.fails_with(1, "most likely in pass 1 (heavy)");
}

#[test]
fn one_frame_with_false_timestamps_leaves_only_whole_frames_timed() {
    let project = three_passes();
    let arguments = "bench scene.glsl --size 1x1 --frames 8 --warm-up 1 --vs scene.glsl";
    for (fault, cause) in [
        ("zero-stamp 7", "the driver left out timestamps"),
        ("stale-stamps 7", "the driver left out timestamps"),
        ("overlap-stamps 7", "the passes overlap on this GPU"),
    ] {
        let table = run_with_fault(&project, fault, arguments).succeeds().stdout;
        assert!(table.contains(&format!("Since {cause}, only whole frames are timed")), "{table}");
        assert!(!table.lines().any(|line| line.starts_with("pass ")), "{table}");
        let json = run_with_fault(&project, fault, &format!("{arguments} --json")).succeeds().stdout;
        let results: serde_json::Value = serde_json::from_str(&json).unwrap();
        for results in [&results, &results["versus"]["other"]] {
            assert_eq!(results["timestamp_fault"], cause);
            assert!(results["has_timestamps"] == false && results["passes"][1]["gpu_ms"].is_null());
            assert!(results["frame_ms"]["median"].as_f64().unwrap() > 0.0);
        }
    }
}

/// Opens a window with a sound pass and an open panel, since both hold the device too.
fn playing(project: &Project) -> Window {
    let shader = format!("{}\nvec2 mainSound(float time) {{ return vec2(0); }}", painting("vec3(0, 1, 0)"));
    project.write("a.glsl", format!("/*\n[[pass]]\n[[pass]]\noptions.sound = true\n*/\n{shader}"));
    let mut command = spied(project, "a.glsl --width 600 --height 300");
    command.env("GRIMOIRE_SPEAKER", "fakesink");
    let window = Window::open(command);
    window.shows([590, 290], GREEN);
    window.xdotool("key F5");
    window.until([590, 290], |pixel| pixel != GREEN);
    window
}

fn lose_and_edit(project: &Project, window: &Window) {
    project.write("lose", "");
    window.prints("the graphics device was lost");
    window.shows([20, 220], [0; 3]);
    project.save("a.glsl", painting("vec3(0, 0, 1)"));
    window.shows([20, 220], [0, 0, 255]);
}

#[test]
fn a_lost_device_is_closed_before_another_is_opened() {
    let project = Project::new();
    let window = playing(&project);
    lose_and_edit(&project, &window);
    let mut calls = noted(&project, "calls");
    calls.retain(|call| call.ends_with("Device"));
    assert_eq!(calls, ["vkCreateDevice", "vkDestroyDevice", "vkCreateDevice"]);
    assert!(!window.log().contains("adapter did not come back"), "{}", window.log());
    window.quit();
}

/// Another thread may notice a loss at any moment. A buffer that cannot be made stands for that.
#[test]
fn a_device_may_be_lost_while_the_panel_is_drawn() {
    for is_panel_new in [false, true] {
        let project = Project::new().with("a.glsl", painting("vec3(0, iTime >= 0., 0)"));
        // A full screen shows no hint of keys, which would start egui before the panel does.
        let options = if is_panel_new { "--fullscreen" } else { "" };
        let window = Window::open(spied(&project, &format!("a.glsl --width 700 --height 400 {options}")));
        window.shows([9, 300], GREEN);
        if !is_panel_new {
            window.open_panel();
        }
        project.save("lose", "vkCreateBuffer");
        if is_panel_new {
            eventually(|| (!project.path("lose").exists()).then_some(())).unwrap();
            window.xdotool("key F5");
        }
        window.prints("the graphics device was lost");
        project.save("a.glsl", painting("vec3(0, 0, 1)"));
        window.shows([9, 300], [0, 0, 255]);
        window.quit();
    }
}

#[test]
fn another_adapter_after_a_loss_is_a_warning() {
    let project = Project::new();
    let window = playing(&project);
    project.write("gone", "");
    lose_and_edit(&project, &window);
    window.prints("warning: the adapter did not come back");
    window.prints("it is now gl");
    window.quit();
}

#[test]
fn hardware_with_only_opengl_comes_before_software() {
    let project = Project::new().with("a.glsl", painting("vec3(1)"));
    let run = |renderer: &str, arguments: &str| {
        let mut command = spied(&project, arguments);
        command.env("force_gl_renderer", renderer);
        Run::of(command).succeeds().stdout
    };
    assert!(run("Radeon HD 5450", "adapters").starts_with("0  gl  Radeon HD 5450"));
    assert!(run("Radeon HD 5450", "bench a.glsl --size 8x8 --frames 1").contains("gl  Radeon HD 5450"));
    assert!(run("softpipe", "adapters").starts_with("0  vulkan"));
}

#[test]
fn a_missing_dxc_and_a_misspelt_quirk_are_named() {
    let project = Project::new().with("a.glsl", painting("vec3(1)"));
    let mut command = project.command("render a.glsl -o a.png --backend dx12");
    command.env("WGPU_DX12_COMPILER", "dxc");
    Run::of(command).fails_with(1, "WGPU_DX12_COMPILER asks for DXC, so dx12 needs `dxcompiler.dll`");
    let mut command = project.command("render a.glsl -o a.png");
    command.env("GRIMOIRE_QUIRKS", "-veil");
    Run::of(command).fails_with(1, "names `veil`, which is not a quirk");
}
