//! A take plays after a power cut, and whatever has become of its scenes' folders.

use std::os::unix::fs::symlink;

use grimoire_harness::desktop::{Window, eventually};

use crate::support::{Project, painting};
use crate::written_take::WrittenTake;

#[test]
fn a_take_plays_up_to_its_damage() {
    let take = WrittenTake::new(".", "a.glsl").load([("a.glsl", painting("vec3(iFrame / 255.)"))]);
    let whole = take.play(0..250, [1, 1]).bytes();
    let project = Project::new();
    let reds = |bytes: &[u8]| -> Vec<u8> {
        project.write("a.take", bytes);
        _ = std::fs::remove_dir_all(project.path("out"));
        let said = project.run("render --take a.take -o out").succeeds().stderr;
        assert!(said.contains("the take is cut off, and plays up to"), "{said}");
        project.run("check a.take").fails_with(0, "the take is cut off");
        project.names("out").iter().map(|name| project.png(&format!("out/{name}"))[(0, 0)][0]).collect()
    };
    for end in [whole.len() / 2, whole.len() * 3 / 4 + 1, whole.len() - 9] {
        let cut_off = reds(&whole[..end]);
        assert!(cut_off.len() > 60 && cut_off.iter().copied().eq(0..cut_off.len() as u8));
        assert_eq!(reds(&[&whole[..end], &[0; 70_000]].concat()), cut_off);
        for filling in [0, 0xff, 0x55] {
            let damaged = reds(&[&whole[..end], &[filling; 600], &whole[end..]].concat());
            assert!(damaged.len() + 15 >= cut_off.len(), "{} of {}", damaged.len(), cut_off.len());
        }
    }
}

/// The show goes through each of the edits, which must each give their colour.
fn record(project: &Project, arguments: &str, edits: &[(&dyn Fn(), [u8; 3])]) {
    let window = Window::open(
        project.command(&format!("{arguments} --take takes/a.take --record --width 32 --height 32")),
    );
    for (edit, colour) in edits {
        edit();
        window.shows([9, 9], *colour);
        window.plays(2);
    }
    window.quit();
}

fn colours(project: &Project, arguments: &str) -> Vec<[u8; 3]> {
    _ = std::fs::remove_dir_all(project.path("out"));
    assert_eq!(project.run(&format!("render {arguments} --size 1x1 -o out")).succeeds().stderr, "");
    let colour = |name: &String| project.png(&format!("out/{name}"))[(0, 0)].0[..3].try_into().unwrap();
    let mut colours: Vec<_> = project.names("out").iter().map(colour).collect();
    colours.dedup();
    colours
}

#[test]
fn a_master_needs_none_of_the_folders_that_held_its_texts() {
    let toml = "deck.scene = '../deck'\npicture.image = '../media/a.png'
        [[pass]]\nfragment = 'a.frag'\ndeck = 'deck'\npicture = 'picture'";
    let project = Project::new()
        .with("show/grim.toml", toml)
        .with("show/deep/down/found.glsl", "const float FOUND = 10.;")
        .with("library/linked.glsl", "#include \"alias.glsl\"\nconst float LINKED = 20.;")
        .with("further/given.glsl", "const float GIVEN = 30.;")
        .with("fixed/absolute.glsl", "const float ABSOLUTE = 40.;")
        .with(
            "glslint.toml",
            "name = 'engine'\nprelude = 'const float PRESET = .2;'\ndetect.sibling_files = ['engine.txt']",
        )
        .with("deck/engine.txt", "")
        .with("deck/grim.toml", "[[pass]]\nfragment = 'a.frag'")
        .with("deck/a.frag", "out vec4 c; void main() { c = vec4(PRESET); }")
        .with_picture("media/a.png", &[[7; 3]]);
    symlink("../library", project.path("show/lib")).unwrap();
    symlink("linked.glsl", project.path("library/alias.glsl")).unwrap();
    let includes = [
        "found.glsl",
        "lib/linked.glsl",
        "given.glsl",
        &project.path("fixed/absolute.glsl").to_string_lossy(),
    ]
    .map(|path| format!("#include \"{path}\"\n"));
    let colour = "(FOUND + LINKED + GIVEN + ABSOLUTE) / 255., texture(deck, p).g, texture(picture, p).b";
    project.write("show/a.frag", includes.concat() + &painting(colour));
    record(&project, "show -I further", &[(&|| (), [100, 51, 7])]);

    std::fs::remove_file(project.path("glslint.toml")).unwrap();
    for folder in ["show", "library", "further", "fixed", "deck"] {
        std::fs::rename(project.path(folder), project.path(&format!("old-{folder}"))).unwrap();
    }
    assert_eq!(colours(&project, "--take takes/a.take"), [[100, 51, 7]]);
    std::fs::create_dir_all(project.path("archive/2026")).unwrap();
    for folder in ["takes", "media"] {
        std::fs::rename(project.path(folder), project.path(&format!("archive/2026/{folder}"))).unwrap();
    }
    assert_eq!(colours(&project, "--take archive/2026/takes/a.take"), [[100, 51, 7]]);
}

#[test]
fn a_master_uses_no_file_that_came_after_the_show_or_went_during_it() {
    let isf = "/*{}*/\n#include \"level.glsl\"\nvoid main() { gl_FragColor = vec4(LEVEL, 1, 0, 1); }";
    let project = Project::new()
        .with("show/a.fs", isf)
        .with("show/level.glsl", "const float LEVEL = .2;")
        .with("show/lib/level.glsl", "const float LEVEL = .4;");
    let remove_nearer = || std::fs::remove_file(project.path("show/level.glsl")).unwrap();
    record(&project, "show/a.fs", &[(&|| (), [51, 255, 0]), (&remove_nearer, [102, 255, 0])]);
    project.write("show/level.glsl", "const float LEVEL = 1.;");
    project.write("show/a.vs", "void main() { gl_Position = vec4(0); }");
    project.write("show/glslint.toml", "oops");
    assert_eq!(colours(&project, "--take takes/a.take"), [[51, 255, 0], [102, 255, 0]]);
}

#[test]
fn a_master_keeps_the_placeholder_that_the_show_had_for_a_missing_picture() {
    let input = r#"{"channel": 0, "ctype": "texture", "id": 1, "src": "/media/a.png", "sampler": {}}"#;
    let code = painting("vec3(iChannelResolution[0].x == 1.)");
    let export = format!(
        r#"{{"info": {{}}, "renderpass": [{{"type": "image", "inputs": [{input}], "outputs": [], "code": "{code}"}}]}}"#
    );
    let project = Project::new().with("a.json", export);
    let window = Window::open(project.command("a.json --take a.take --width 32 --height 32"));
    window.prints("compiled");
    let has_frame = || (project.run("render --take a.take -o b.png").status == 0).then_some(());
    eventually(has_frame).unwrap();
    window.quit();
    let project = project.with_picture("a.png", &[[9; 3]]);
    project.run("render --take a.take -o b.png").succeeds();
    assert_eq!(project.png("b.png")[(0, 0)].0, [0, 0, 0, 255]);
}

#[test]
fn a_master_at_the_show_s_fixed_rate_has_each_frame_once() {
    let mut take = WrittenTake::new(".", "a.glsl").load([("a.glsl", painting("vec3(iFrame / 255.)"))]);
    // After the stall, the frames fall halfway between two of the master's.
    take.lateness = |number| 0.003 * (2.4 * number as f64).sin() + if number < 20 { 0.0 } else { 3.5 / 60.0 };
    let project = Project::new().with("a.take", take.play(0..60, [1, 1]).bytes());
    project.run("render --take a.take -o out").succeeds();
    let mut reds: Vec<_> =
        project.names("out").iter().map(|name| project.png(&format!("out/{name}"))[(0, 0)][0]).collect();
    reds.retain(|red| *red != 19);
    assert_eq!(reds, Vec::from_iter((0..19).chain(20..60)));
}

#[test]
fn a_master_plays_just_the_pictures_that_a_sequence_had_in_the_show() {
    let project = Project::single("s.video = 'in/%d.png'\n[[pass]]\ns = 's'", &painting("texture(s, p).rgb"))
        .with_picture("in/1.png", &[[9; 3]])
        .with_picture("in/2.png", &[[9; 3]]);
    record(&project, "scene.glsl", &[(&|| (), [9; 3])]);
    let project = project.with_picture("in/0.png", &[[99; 3]]).with_picture("in/3.png", &[[99; 3]]);
    assert_eq!(colours(&project, "--take takes/a.take"), [[9; 3]]);
    std::fs::remove_file(project.path("in/2.png")).unwrap();
    project.run("render --take takes/a.take -o out").fails_with(1, "`2.png` was part of it in the show");
}
