//! A scene does nothing that needs a permission until it has that permission, by whatever way it is opened.

use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::process::Command;

use grimoire::{LoadOptions, Permission, Scene};
use grimoire_harness::desktop::{Window, eventually};

use crate::support::{GREEN, Project, Run, draw, painting, pixels};
use crate::written_take::WrittenTake;

/// A pipeline that shows green, and writes a file as soon as it starts.
const WRITER: &str = "pipeline = 'videotestsrc pattern=green ! video/x-raw,format=RGBA ! appsink name=appsink \
    audiotestsrc num-buffers=1 ! filesink location=written'";
const SPOT: [i16; 2] = [9, 9];
/// Where the question's buttons are in a window of 700x400.
const ONCE: [i16; 2] = [160, 362];
const ALWAYS: [i16; 2] = [350, 362];
const NO: [i16; 2] = [540, 362];

fn scene(resource: &str) -> String {
    format!("/*\n[r]\n{resource}\n[[pass]]\nr = 'r'\n*/\n{}", painting("texture(r, p / iResolution.xy).rgb"))
}

fn with_resource(resource: &str) -> Project {
    Project::new().with("scene.glsl", scene(resource))
}

/// Each device leaves a file if it is opened.
fn with_devices(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    let trace = "fakesrc num-buffers=1 ! filesink location=written";
    command.env(
        "GRIMOIRE_WEBCAM",
        format!("{trace} videotestsrc pattern=green ! video/x-raw,format=RGBA ! queue"),
    );
    command.env("GRIMOIRE_MICROPHONE", format!("{trace} audiotestsrc"));
    command
}

#[track_caller]
fn assert_refused(project: &Project, arguments: &str, flag: &str) {
    Run::of(with_devices(project, arguments)).fails_with(1, &format!("add `--allow {flag}`"));
    assert!(!project.path("written").exists() && !project.path("a.png").exists(), "{arguments}");
}

#[test]
fn each_resource_is_refused_with_its_flag_and_plays_with_it() {
    for (resource, permission) in [
        (WRITER, "pipeline"),
        ("webcam = true", "camera"),
        ("microphone = true", "microphone"),
        ("texture2D = '../secret'\nwidth = 2\nheight = 2\nformat = 'ru8'", "read"),
        ("texture2D = 'link'\nwidth = 2\nheight = 2\nformat = 'ru8'", "read"),
        ("texture2D = '.ssh/key'\nwidth = 2\nheight = 2\nformat = 'ru8'", "read"),
    ] {
        let project = Project::new().with("secret", "1234").with("piece/.ssh/key", "1234");
        project.write("piece/a.glsl", scene(resource));
        symlink("../secret", project.path("piece/link")).unwrap();
        let render = "render piece/a.glsl --size 4x4 -o a.png";
        assert_refused(&project, render, permission);
        let others: Vec<_> =
            Permission::ALL.iter().map(|other| other.name()).filter(|name| *name != permission).collect();
        assert_refused(&project, &format!("{render} --allow {}", others.join(",")), permission);
        if !resource.contains(".ssh") {
            let untrusted = with_devices(&project, &format!("{render} --allow all --untrusted"));
            Run::of(untrusted).fails_with(1, "`--untrusted` forbids");
        }
        Run::of(with_devices(&project, &format!("{render} --allow {permission}"))).succeeds();
        assert_eq!(project.path("written").exists(), permission != "read", "{resource}");
    }
}

#[test]
fn no_connection_is_opened_without_permission() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/a.ts", listener.local_addr().unwrap());
    let project = Project::new()
        .with("a.m3u8", format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"));
    let playlist = project.path("a.m3u8").display().to_string();
    project.write("a.m3u8.mp4", project.read("a.m3u8"));
    for (resource, refusal) in [
        (format!("video = '{address}'"), "`--allow network`"),
        (format!("audio = '{}'", address.replace("http", "HTTP")), "`--allow network`"),
        (format!("video = 'file://elsewhere{playlist}'"), "`--allow network`"),
        ("video = 'v4l2:///dev/null'".into(), "`--allow camera,network`"),
        (format!("pipeline = '{address} ! decodebin ! appsink name=appsink'"), "`--allow pipeline`"),
        (
            format!("pipeline = 'playbin uri={address} video-sink=\"appsink name=appsink\"'"),
            "`--allow pipeline`",
        ),
        ("video = 'a.m3u8'".into(), "it is a playlist"),
        (format!("video = 'file://{playlist}'"), "`--allow network`"),
        (format!("video = 'file://{playlist}.mp4'"), "it is a playlist"),
    ] {
        project.write("scene.glsl", scene(&resource));
        project.run("check scene.glsl").succeeds();
        for output in ["a.png", "a.mp4", "a.wav"] {
            let run = project.run(&format!("render scene.glsl --size 16x16 --frames 1 -o {output}"));
            run.fails_with(1, if output == "a.wav" { "error" } else { refusal });
        }
        assert!(listener.accept().is_err(), "{resource}");
    }
    project.write("scene.glsl", scene(&format!("video = '{address}'")));
    let mut command = project.command("render scene.glsl --allow network -o a.png");
    let _running = grimoire_harness::desktop::Process(command.env("no_proxy", "127.0.0.1").spawn().unwrap());
    assert!(eventually(|| listener.accept().ok()).is_some());
}

#[test]
fn permissions_hold_for_decks_takes_and_every_command() {
    let project = with_resource(WRITER).with("outer.glsl", scene("scene = 'scene.glsl'"));
    let late = WrittenTake::new(".", "b.glsl").load([("b.glsl", painting("vec3(1)"))]).play(0..3, [4, 4]);
    project.write("a.take", late.load([("b.glsl", scene(WRITER))]).play(3..6, [4, 4]).bytes());
    project.write("fine.glsl", painting("vec3(1)"));
    for arguments in [
        "render outer.glsl -o a.png",
        "render scene.glsl -o a.wav",
        "render --take a.take -o out",
        "bench fine.glsl --vs outer.glsl",
        "probe scene.glsl --pixel 0,0",
    ] {
        assert_refused(&project, arguments, "pipeline");
    }
    assert!(!project.path("out").exists());
    project.run("render --take a.take --frames 3 -o out").succeeds();
    assert!(project.run("check a.take").succeeds().stdout.contains("a.take: asks to run the pipeline"));
    project.run("inspect a.take").fails_with(1, "is a take, not a scene");
    project.run("inspect outer.glsl --emit glsl --out code").succeeds();
    let listed = project.run("check outer.glsl").succeeds().stdout;
    assert!(
        listed.contains("asks to run the pipeline `videotestsrc") && listed.contains("`--allow pipeline`"),
        "{listed}"
    );
    assert_eq!(project.json("check outer.glsl --json")[0]["line"], 2);
    assert!(!project.path("written").exists());
    let mut command = project.command("render outer.glsl --allow camera --size 4x4 -o a.png");
    command.env("GRIMOIRE_ALLOW", "read, Pipeline");
    Run::of(command).succeeds();
    assert!(project.path("written").exists());
    project.run("render outer.glsl --allow camrea -o a.png").fails_with(2, "did you mean `camera`?");
}

#[test]
fn a_take_cannot_claim_another_folder_as_its_own() {
    let project = Project::new().with("mine/secret", "1234");
    let raw = |path: &str| scene(&format!("texture2D = '{path}'\nwidth = 2\nheight = 2\nformat = 'ru8'"));
    let at_home = WrittenTake::new("../mine", "a.glsl").load([("a.glsl", raw("secret"))]);
    let mut with_folder = WrittenTake::new(".", "a.glsl").load([("a.glsl", raw("../mine/secret"))]);
    with_folder.header["include_folders"] = serde_json::json!(["../mine"]);
    let through_nothing = WrittenTake::new("gone", "a.glsl").load([("a.glsl", raw("../../mine/secret"))]);
    for take in [at_home, with_folder, through_nothing] {
        project.write("theirs/a.take", take.play(0..1, [4, 4]).bytes());
        assert_refused(&project, "render --take theirs/a.take -o a.png", "read");
    }
    // The file is not looked into, so its wrong length is not found either.
    project.write("theirs/a.glsl", raw("../mine/secret").replace("width = 2", "width = 3"));
    assert!(project.run("check theirs/a.glsl").succeeds().stdout.contains("asks to read the file"));
    project.run("allow theirs/a.take").succeeds();
    project.run("render --take theirs/a.take -o a.png").succeeds();
}

#[test]
fn what_is_harmless_or_named_by_the_user_needs_no_permission() {
    let project =
        with_resource("pipeline = 'videotestsrc name=filesink pattern=smpte ! queue ! appsink name=appsink'");
    project.run("render scene.glsl --size 4x4 -o a.png").succeeds();
    project.write("scene.glsl", scene("webcam = true"));
    assert_eq!(project.run("render scene.glsl --input a.png -o b.png").succeeds().stderr, "");
    project.write("deck/bytes", "1234");
    project.write("deck/a.glsl", scene("texture2D = 'bytes'\nwidth = 2\nheight = 2\nformat = 'ru8'"));
    project.write("outer/a.glsl", scene("scene = '../deck/a.glsl'"));
    project.run("render outer/a.glsl --size 4x4 -o a.png").succeeds();
}

#[test]
fn a_saved_shadertoy_shader_gets_a_placeholder_for_the_camera() {
    let input = r#"{"channel": 0, "ctype": "webcam", "id": 1, "src": "", "sampler": {}}"#;
    let code = painting("texture(iChannel0, p / iResolution.xy).rgb");
    let export = format!(
        r#"{{"info": {{}}, "renderpass": [{{"type": "image", "inputs": [{input}], "outputs": [], "code": "{code}"}}]}}"#
    );
    let project = Project::new().with("a.json", export);
    let said = Run::of(with_devices(&project, "render a.json --size 4x4 -o a.png")).succeeds().stderr;
    assert!(said.contains("warning") && said.contains("`--allow camera`"), "{said}");
    assert!(project.png("a.png")[(0, 0)][0] > 50 && !project.path("written").exists());
}

#[test]
fn a_remembered_permission_is_for_that_path_and_those_requests() {
    let project = with_resource(WRITER)
        .with("copy.glsl", scene(WRITER))
        .with("outer.glsl", scene("scene = 'scene.glsl'"));
    assert!(project.run("allow scene.glsl").succeeds().stdout.contains("may now run the pipeline"));
    let store = project.configuration().join("grimoire/permissions.json");
    assert!(store.exists());
    assert_refused(&project, "render copy.glsl -o a.png", "pipeline");
    assert_refused(&project, "render outer.glsl -o a.png", "pipeline");
    project.run("render scene.glsl --untrusted -o a.png").fails_with(1, "`--untrusted` forbids");
    project.write("scene.glsl", scene(&WRITER.replace("green", "red")));
    assert_refused(&project, "render scene.glsl -o a.png", "pipeline");
    project.write("scene.glsl", scene(WRITER).replace(".rgb", ".bgr"));
    project.run("render ./scene.glsl --size 4x4 -o b.png").succeeds();
    assert!(project.run("check scene.glsl").succeeds().stdout.contains("(allowed)"));
    let remembered = std::fs::read_to_string(&store).unwrap();
    let edited = format!("\u{feff}// Mine\r\n{},}}", remembered.trim_end().strip_suffix('}').unwrap());
    std::fs::write(&store, edited).unwrap();
    assert!(project.run("check scene.glsl").succeeds().stdout.contains("(allowed)"));
    std::fs::remove_file(project.path("written")).unwrap();
    project.run("allow scene.glsl --forget").succeeds();
    assert_refused(&project, "render scene.glsl -o a.png", "pipeline");

    std::fs::write(&store, "{ oops").unwrap();
    assert_refused(&project, "render scene.glsl -o a.png", "pipeline");
    project.run("allow scene.glsl").fails_with(1, "cannot read the remembered permissions");
    assert_eq!(std::fs::read(store).unwrap(), b"{ oops");
}

#[test]
fn a_request_cannot_hide_a_part_of_itself() {
    let project = with_resource(r#"pipeline = "videotestsrc name=\"\u001b[8m\u202e\" !\r\n\n filesink""#);
    let listed = project.run("check scene.glsl").succeeds().stdout;
    assert!(listed.contains(r#"`videotestsrc name="\u{1b}[8m\u{202e}" ! filesink`"#), "{listed}");
}

#[test]
fn the_library_draws_only_what_its_host_allows() {
    let project = Project::new();
    project
        .write("scene.glsl", scene(&WRITER.replace("written", &project.path("written").to_string_lossy())));
    let refused = project.load("scene.glsl").unwrap();
    assert_eq!(refused.requests()[0].permission, Permission::Pipeline);
    let message = draw(&refused, [1, 1], 1).unwrap_err().to_string();
    assert!(message.contains("`Permission::Pipeline`") && !message.contains("--allow"), "{message}");
    assert!(!project.path("written").exists());
    let options = LoadOptions { allow: vec![Permission::Pipeline], ..LoadOptions::default() };
    let allowed = Scene::load(project.path("scene.glsl"), &options).unwrap();
    assert_eq!(pixels(&draw(&allowed, [1, 1], 1).unwrap()), [GREEN]);
}

fn is_placeholder([red, green, blue]: [u8; 3]) -> bool {
    red > green && green > blue && blue > 0
}

fn asks(window: &Window) -> bool {
    let [red, green, blue] = window.pixel([75, 382]);
    red > 0 && red == green && green == blue
}

/// The buttons take no click at first.
#[track_caller]
fn answer(window: &Window, [x, y]: [i16; 2]) {
    eventually(|| asks(window).then_some(())).expect("there is a question");
    let is_taken = || {
        window.click(x, y);
        window.settle();
        (!asks(window)).then_some(())
    };
    eventually(is_taken).expect("the question goes");
}

fn open(project: &Project, arguments: &str) -> Window {
    Window::open(with_devices(project, &format!("{arguments} --width 700 --height 400")))
}

#[test]
fn the_window_plays_a_placeholder_until_it_is_answered() {
    let project = with_resource(WRITER);
    let window = open(&project, "scene.glsl --take no.take");
    window.prints("needs permission to run the pipeline `videotestsrc");
    window.until(SPOT, is_placeholder);
    // The buttons take no input at all in their first half second.
    window.act(&["sleep 0.6", "key Tab", "key space", "key Tab", "key Right", "key Return"]);
    answer(&window, NO);
    project.save("scene.glsl", scene(WRITER).replace(".rgb", ".bgr"));
    window.until(SPOT, |[red, _, blue]| blue > red);
    assert!(!asks(&window));
    window.quit();
    // The master shows what the show did.
    project.run("render --take no.take --allow all -o a.png").succeeds();
    assert!(project.png("a.png")[(9, 9)][0] > 0 && !project.path("written").exists());

    let window = open(&project, "scene.glsl");
    answer(&window, ONCE);
    window.shows(SPOT, GREEN);
    project.save("scene.glsl", scene(WRITER).replace(".rgb", ".ggg"));
    window.shows(SPOT, [255; 3]);
    project.save("scene.glsl", scene("webcam = true"));
    window.until(SPOT, is_placeholder);
    assert!(!project.configuration().join("grimoire").exists());
    answer(&window, ALWAYS);
    window.shows(SPOT, GREEN);
    window.quit();

    let window = open(&project, "scene.glsl");
    window.shows(SPOT, GREEN);
    assert!(!asks(&window));
    window.quit();
}

#[test]
fn sets_transitions_drops_and_takes_open_nothing_while_a_question_waits() {
    let transition = format!(
        "/*\nr = {{ {WRITER} }}\n[[pass]]\ndialect = 'gl-transitions'\n*/
        vec4 transition(vec2 uv) {{ return mix(getFromColor(uv), getToColor(uv), progress); }}"
    );
    let project = Project::new()
        .with("a.glsl", scene("image = 'a.png'").replace("[r]", "m.microphone = true\n[r]"))
        .with("b.glsl", scene("webcam = true"))
        .with("t.glsl", transition)
        .with_picture("a.png", &[[9; 3]])
        .with_picture("b.png", &[GREEN]);
    let window = open(&project, "a.glsl b.glsl --transition t.glsl --take a.take");
    window.prints("for the transition");
    window.drop_file(&project.path("b.png"));
    window.shows(SPOT, GREEN);
    window.xdotool("key 2");
    window.until(SPOT, is_placeholder);
    assert!(asks(&window) && window.log().contains("run the pipeline"), "{}", window.log());
    window.quit();
    assert!(!project.path("written").exists());
}

#[test]
fn the_question_is_on_the_desk_and_never_in_what_the_audience_sees() {
    let project = Project::single("r.webcam = true\n[[pass]]", &painting("0, 1, 0"));
    let mut window = open(&project, "scene.glsl --output 0");
    window.turn_to("output");
    window.shows([999, 699], GREEN);
    window.prints("needs permission");
    window.settle();
    assert!(window.area([0, 0], [1000, 700]).iter().all(|pixel| *pixel == GREEN));
    window.turn_to("scene.glsl");
    // The desk's preview is green up to the question, which covers its lower part.
    window.until([240, 290], |[red, green, _]| red == green && red > 0);
    window.quit();
}

#[test]
fn a_request_that_does_not_fit_can_be_allowed_only_at_its_end() {
    let project =
        with_resource(&WRITER.replace("! appsink", &format!("{}! appsink", "! videoconvert ".repeat(150))));
    let window = open(&project, "scene.glsl");
    eventually(|| asks(&window).then_some(())).unwrap();
    window.xdotool("sleep 0.6");
    window.click(ONCE[0], ONCE[1]);
    window.settle();
    assert!(asks(&window) && !project.path("written").exists());
    window.act(&["mousemove 350 200", "click --repeat 40 --delay 5 5"]);
    answer(&window, ONCE);
    assert!(eventually(|| project.path("written").exists().then_some(())).is_some());
    window.quit();
}
