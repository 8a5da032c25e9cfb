//! `--untrusted`.

use std::os::unix::fs::symlink;

use crate::support::{Project, painting};

fn project() -> Project {
    let project = Project::new()
        .with("secret.pgm", "P2 1 1 255 9 ")
        .with("secret.glsl", "// private words")
        .with("glslint.toml", "name = 'above'");
    project.write("scene/inner/a.frag", painting("vec3(1)"));
    symlink("../secret.glsl", project.path("scene/link.glsl")).unwrap();
    symlink("..", project.path("scene/up")).unwrap();
    project
}

#[test]
fn whatever_reaches_beyond_the_folder_is_refused() {
    let project = project();
    let outside = "outside the scene's folder";
    let pass = "[[pass]]\nfragment = 'inner/a.frag'";
    for (resource, more, refusal) in [
        ("pipeline = 'videotestsrc ! appsink name=appsink'", "", "is a pipeline"),
        ("video = 'http://127.0.0.1/a.mp4'", "", "is an address"),
        ("audio = 'file:///a.mp3'", "", "is an address"),
        ("webcam = true\noptional = true", "", "is a camera"),
        ("microphone = true", "", "is a microphone"),
        ("image = '../secret.pgm'", "", outside),
        ("image = 'up/secret.pgm'", "", outside),
        ("image = '../not-there.pgm'", "", outside),
        (&format!("video = '{}'", project.path("secret.pgm").display()), "", outside),
        ("", "common = 'link.glsl'", outside),
        ("", "common = 'inner\\..\\..\\secret.glsl'", outside),
        ("", "dialect = '../glslint.toml'", outside),
        ("", "dialect = 'above'", "no dialect named"),
    ] {
        project.write("scene/grim.toml", format!("[r]\n{resource}\n{pass}\n{more}"));
        project.run("render scene --untrusted -o a.png").fails_with(1, refusal);
    }
    for include in ["../secret.glsl", "link.glsl", "up/secret.glsl"] {
        project.write("scene/b.glsl", format!("#include \"{include}\"\nvoid main() {{}}"));
        project.run("check scene/b.glsl").succeeds();
        project.run("check scene/b.glsl --untrusted").fails_with(1, outside);
    }
}

#[test]
fn what_stays_inside_or_is_named_by_the_user_is_drawn() {
    let project = project()
        .with("lib/shared.glsl", "")
        .with("scene/b.glsl", "#include \"shared.glsl\"\n#include \"inner/../inner/a.frag\"");
    project.run("render scene/b.glsl --untrusted -I lib --size 1x1 -o a.png").succeeds();
    assert_eq!(project.png("a.png")[(0, 0)].0, [255; 4]);
}
