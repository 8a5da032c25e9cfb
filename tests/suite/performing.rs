//! OSC and MIDI in the window, learning, snapshots, and switches between scenes.

use grimoire_harness::desktop::{Window, eventually};
use grimoire_harness::osc::{Osc, message};
use rosc::{OscBundle, OscMidiMessage, OscPacket, OscType};

use crate::support::{GREEN, Project, painting};

const SPOT: [i16; 2] = [9, 300];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn open(project: &Project, arguments: &str) -> (Window, Osc) {
    let window = Window::open(project.command(&format!("{arguments} --osc 0 --width 700 --height 400")));
    window.prints("compiled");
    let osc = Osc::to(&window);
    (window, osc)
}

fn bundle(content: Vec<OscPacket>) -> OscPacket {
    OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content })
}

#[test]
fn osc_sets_uniforms_and_the_time_whatever_else_comes() {
    let toml = "level = { uniform = 0.0, osc = '/1/fader1' }\npair = { uniform = [0.0, 0.0] }\n[[pass]]";
    let project = Project::single(toml, &painting("iTime > 1e3 ? vec3(1) : vec3(level, pair)"));
    let (window, osc) = open(&project, "scene.glsl");
    osc.send("/uniform/level", [0.2f32]);
    window.shows(SPOT, [51, 0, 0]);
    osc.send_packet(&bundle(vec![
        message("/1/fader1", [1]),
        bundle(vec![message("/uniform/pair", [0.4f64, 0.6])]),
    ]));
    window.shows(SPOT, [255, 102, 153]);

    let mut nested = rosc::encoder::encode(&message("/uniform/level", [0.4f32])).unwrap();
    for _ in 0..3000 {
        nested =
            [&b"#bundle\0\0\0\0\0\0\0\0\x01"[..], &(nested.len() as u32).to_be_bytes(), &nested].concat();
    }
    osc.send_bytes(&nested);
    window.shows(SPOT, [102, 102, 153]);
    let arrays = format!("/a\0\0,{}{}\0\0\0", "[".repeat(30_000), "]".repeat(30_000));
    for bytes in
        [&b""[..], b"/", b"#bundle\0", b"/a\0\0,b\0\0\xff\xff\xff\xff", arrays.as_bytes(), &nested[..999]]
    {
        osc.send_bytes(bytes);
    }
    osc.send("/uniform/level", [f32::NAN]);
    osc.send("/scene", ["../../etc/passwd"]);
    osc.send("/pause", [1]);
    osc.send("/uniform/pair", [0.0f32]);
    window.shows(SPOT, [102, 0, 0]);
    osc.send("/time", [2000]);
    window.shows(SPOT, [255; 3]);
    window.quit();
}

#[test]
fn midi_is_scaled_from_min_to_max_and_recalls_snapshots() {
    let toml = "level = { uniform = 0.0, min = 0.2, max = 0.6, midi = { cc = 21, channel = 2 } }\n\
                lit = { uniform = false, midi = { note = 60 } }\nblue = { uniform = 0.0 }\n\
                [[snapshot]]\nname = 'sea'\nvalues = { level = 0, blue = 1 }\nmidi = { note = 36 }\n\
                [[snapshot]]\nname = 'fire'\nvalues = { level = 1, blue = 0 }\n[[pass]]";
    let project = Project::single(toml, &painting("vec3(level, lit, blue)"));
    let (window, osc) = open(&project, "scene.glsl");
    osc.midi([0xb1, 21, 0]);
    osc.midi([0xb0, 21, 127]);
    osc.midi([0x95, 60, 9]);
    window.shows(SPOT, [51, 255, 0]);
    osc.midi([0xb1, 21, 127]);
    osc.midi([0x85, 60, 0]);
    window.shows(SPOT, [153, 0, 0]);
    osc.midi([0x90, 36, 100]);
    window.shows(SPOT, BLUE);
    window.xdotool("key shift+2");
    window.shows(SPOT, RED);
    osc.send("/snapshot", ["sea"]);
    window.shows(SPOT, BLUE);
    window.quit();
}

#[test]
fn endless_and_14_bit_knobs_pitch_bend_scaled_faders_and_patterns_reach_their_uniforms() {
    let toml = "red = { uniform = 0.0, max = 0.996, midi = { cc = 7, relative = true } }\n\
                green = { uniform = 0.0, max = 64.247, midi = { cc = 1, fine = true } }\n\
                blue = { uniform = 0.0, min = 0.2, max = 0.6, midi = { bend = true }, osc = { address = '/1/a', scaled = true } }\n[[pass]]";
    let project = Project::single(toml, &painting("vec3(red, green, blue)"));
    let (window, osc) = open(&project, "scene.glsl");
    // All of these fall into one frame.
    let midi =
        |[status, data1, data2]: [u8; 3]| message("/m", [OscMidiMessage { port: 0, status, data1, data2 }]);
    let messages =
        [[0xb0, 7, 1]; 40].into_iter().chain([[0xb0, 7, 126], [0xb0, 1, 1], [0xb0, 33, 5], [0xe0, 0, 64]]);
    osc.send_packet(&bundle(messages.map(midi).collect()));
    window.shows(SPOT, [76, 133, 102]);
    osc.send("/[0-9]/?", [1.0f32]);
    window.shows(SPOT, [76, 133, 153]);
    osc.send("/uniform/{red,gr}*", [0.2f32]);
    window.shows(SPOT, [51, 51, 153]);
    window.quit();
}

#[test]
fn a_scene_button_stays_when_it_is_let_go_and_a_knob_makes_no_jump_after_it() {
    let scene = |blue| {
        format!(
            "/*\nred = {{ uniform = 0.8, midi = {{ cc = 7 }} }}\ngreen = {{ uniform = 0.0 }}\n[[pass]]\n*/\n{}",
            painting(&format!("vec3(red, green, {blue})"))
        )
    };
    let project = Project::new().with("a.glsl", scene(0)).with("b.glsl", scene(1));
    let (window, osc) = open(&project, "a.glsl b.glsl");
    osc.send_packet(&bundle(vec![message("/scene/1", [1.0f32]), message("/scene/1", [0.0f32])]));
    window.shows(SPOT, [204, 0, 255]);
    osc.midi([0xb0, 7, 10]);
    osc.send("/uniform/green", [1]);
    window.shows(SPOT, [204, 255, 255]);
    osc.midi([0xb0, 7, 127]);
    window.shows(SPOT, [255; 3]);
    window.quit();
}

#[test]
fn stop_holds_the_beat_and_a_rewind_never_makes_it_negative() {
    let colour = "vec3(beat < 0., iTime > 1., beat > 2. * iTime - 1.)";
    let project = Project::single("beat = { tempo = 120 }\n[[pass]]", &painting(colour));
    let (window, osc) = open(&project, "scene.glsl");
    osc.midi([0xfc, 0, 0]);
    window.shows(SPOT, GREEN);
    osc.send_packet(&bundle(vec![message("/pause", [1]), message("/time", [0])]));
    window.shows(SPOT, BLUE);
    window.quit();
}

#[test]
fn a_huge_value_does_not_widen_the_panel() {
    let project = Project::single(
        "a = { uniform = [0.0, 0.0, 0.0, 0.0] }\n[[pass]]",
        &painting("vec3(0, a.x > 1., 1)"),
    );
    let (window, osc) = open(&project, "scene.glsl");
    window.open_panel();
    osc.send("/time", [3e38f32]);
    osc.send("/uniform/a", [3e38f32; 4]);
    window.shows(SPOT, [0, 255, 255]);
    window.settle();
    assert_eq!(window.pixel([468, 200]), [0, 255, 255]);
    window.quit();
}

#[test]
fn bindings_that_cannot_work_are_refused_with_their_cause() {
    for (binding, cause) in [
        ("midi = { cc = 40, fine = true }", "from 0 to 31"),
        ("midi = { cc = 1, fine = true, relative = true }", "either `relative` or `fine`"),
        ("midi = { note = 1, relative = true }", "a table with `cc`"),
        ("midi = { cc = 1, bend = true }", "one of `cc`, `note` and `bend`"),
        ("midi = { cc = 1, relative = 'yes' }", "sign-bit"),
        ("osc = { scaled = true }", "address"),
    ] {
        let project =
            Project::single(&format!("a = {{ uniform = 0.0, {binding} }}\n[[pass]]"), &painting("vec3(a)"));
        let run = project.run("check scene.glsl");
        assert!(run.status == 1 && (run.stdout + &run.stderr).contains(cause), "{binding}");
    }
}

#[test]
fn what_the_panel_learns_and_keeps_is_saved_among_the_comments() {
    let toml = "# Mine.\n[level]\nuniform = 0.0 # dark\nmin = 0\nmax = 1\n\n[[pass]]\nfragment = 'a.frag'\n";
    let project = Project::new().with("grim.toml", toml).with("a.frag", painting("vec3(level, 0, 0)"));
    let (window, osc) = open(&project, ".");
    window.open_panel();
    window.click(675, 90);
    window.settle();
    osc.midi([0xb3, 7, 127]);
    window.shows(SPOT, RED);
    window.click(540, 162);
    window.act(&["type a*/1", "key Return"]);
    window.click(520, 112);
    let saved = eventually(|| {
        Some(String::from_utf8(project.read("grim.toml")).unwrap()).filter(|text| text != toml)
    });
    let learnt = toml.replace("0.0 # dark", "1.0 # dark\nmidi = { cc = 7, channel = 4 }");
    assert_eq!(saved.unwrap(), learnt + "\n[[snapshot]]\nname = \"a*\\u002F1\"\nvalues = { level = 1.0 }\n");
    project.run("check").succeeds();
    window.quit();
}

#[test]
fn escape_closes_the_colour_picker_and_not_the_window() {
    let project = Project::single("tint = { uniform = [1.0, 0.0, 0.0] }\n[[pass]]", &painting("tint"));
    let (window, osc) = open(&project, "scene.glsl");
    window.open_panel();
    let picker = || window.area([490, 130], [100, 100]);
    window.settle();
    let closed = picker();
    window.click(500, 88);
    let is_open = || picker().iter().zip(&closed).filter(|(now, before)| now != before).count() > 5000;
    assert!(eventually(|| is_open().then_some(())).is_some());
    window.xdotool("key Escape");
    assert!(eventually(|| (!is_open()).then_some(())).is_some());
    osc.send("/uniform/tint", [0, 1, 0]);
    window.shows(SPOT, GREEN);
    window.quit();
}

fn set() -> Project {
    Project::new()
        .with("red/grim.toml", "[[pass]]\nfragment = 'a.frag'")
        .with("red/a.frag", painting("vec3(1, 0, 0)"))
        .with("broken.glsl", "oops")
        .with("green.glsl", painting("vec3(0, 1, 0)"))
        .with("blue.glsl", painting("vec3(0, 0, 1)"))
}

#[test]
fn keys_osc_and_programs_switch_and_a_broken_scene_is_skipped() {
    let project = set();
    let (window, osc) = open(&project, "red broken.glsl green.glsl blue.glsl");
    window.shows(SPOT, RED);
    assert_eq!(window.xdotool("getwindowname WINDOW"), "red - grimoire");
    window.xdotool("key Next");
    window.shows(SPOT, GREEN);
    window.prints("`broken.glsl` is broken, so it was skipped");
    assert_eq!(window.xdotool("getwindowname WINDOW"), "green.glsl - grimoire");
    window.xdotool("key Prior");
    window.shows(SPOT, RED);
    window.xdotool("key 4");
    window.shows(SPOT, BLUE);
    osc.send("/scene", ["green"]);
    window.shows(SPOT, GREEN);
    osc.midi([0xc0, 3, 0]);
    window.shows(SPOT, BLUE);
    project.save("broken.glsl", painting("vec3(1)"));
    window.prints("for broken.glsl");
    osc.send("/scene", [OscType::Int(1)]);
    window.shows(SPOT, [255; 3]);
    window.quit();
}

#[test]
fn a_switch_goes_through_every_step_of_its_fade_or_its_transition() {
    let isf = r#"/*{ "INPUTS": [{ "NAME": "startImage", "TYPE": "image" }, { "NAME": "endImage", "TYPE": "image" },
        { "NAME": "progress", "TYPE": "float" }] }*/
        void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(startImage).r, progress, IMG_THIS_PIXEL(endImage).b, 1); }"#;
    for (option, halfway) in [("", [153, 0, 102]), ("--transition t.fs", [255, 102, 255])] {
        let project = set().with("t.fs", isf);
        let arguments =
            format!("red blue.glsl --fade 0.25 --fps 20 --record --width 64 --height 36 {option}");
        let window = Window::open(project.command(&arguments));
        window.prints("for the transition");
        window.xdotool("key 2");
        window.shows([9, 9], BLUE);
        assert!(!window.log().contains("warning"), "{}", window.log());
        window.quit();
        let mut seen: Vec<_> =
            crate::takes::recorded(&project, "red").iter().map(|frame| frame[(0, 0)].0).collect();
        seen.dedup();
        assert_eq!((seen.len(), &seen[2][..3]), (6, &halfway[..]), "{seen:?}");
    }
    let project = set();
    let window = Window::open(project.command("red blue.glsl --transition green.glsl"));
    window.prints("`green.glsl` is no transition");
    window.quit();
}

#[test]
fn an_override_is_unused_only_if_no_scene_of_the_set_reads_it() {
    let project =
        set().with("grey.glsl", "uniform float level = 1.;\n".to_owned() + &painting("vec3(level)"));
    let (window, _) = open(&project, "red grey.glsl blue.glsl --set level=0.2 --set other=1");
    window.prints("for blue.glsl");
    let log = window.log();
    assert_eq!((log.matches("`other`").count(), log.contains("`level`")), (1, false), "{log}");
    window.quit();
}
