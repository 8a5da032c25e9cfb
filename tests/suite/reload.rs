//! The window while its files are being edited.

use std::os::unix::fs::symlink;

use grimoire_harness::desktop::{Window, eventually};

use crate::support::{GREEN, Project, painting};

const BLUE: [u8; 3] = [0, 0, 255];
const SPOT: [i16; 2] = [300, 290];

fn open(project: &Project, scene: &str) -> Window {
    Window::open(project.command(&format!("{scene} --width 600 --height 300")))
}

fn shows_errors(window: &Window) -> bool {
    window.area([0, 0], [200, 30]).iter().any(|&[red, green, _]| red > 200 && green < 130)
}

#[test]
fn saves_by_rename_in_place_and_in_a_burst_all_arrive() {
    let project = Project::new().with("a.glsl", painting("vec3(0, 1, 0)"));
    let window = open(&project, "a.glsl");
    window.shows(SPOT, GREEN);
    project.save("a.glsl", painting("vec3(0, 0, 1)"));
    window.shows(SPOT, BLUE);
    std::fs::rename(project.path("a.glsl"), project.path("a.glsl~")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.write("a.glsl", painting("vec3(0, 1, 0)"));
    window.shows(SPOT, GREEN);
    for level in 10..20 {
        project.write("a.glsl", painting(&format!("vec3({level}) / 255.")));
    }
    window.shows(SPOT, [19; 3]);
    window.quit();
}

#[test]
fn a_broken_include_leaves_the_scene_playing_under_its_errors() {
    let main = |include| {
        format!("#include \"{include}\"\n{}", painting("vec3(p.x < 9. ? fract(iTime) / 2. : 0., TINT)"))
    };
    let project = Project::new()
        .with("a.glsl", main("lib/one.glsl"))
        .with("lib/one.glsl", "const vec2 TINT = vec2(1, 0);");
    let window = open(&project, "a.glsl");
    window.shows(SPOT, GREEN);
    project.save("lib/one.glsl", "const vec2 TINT = vec2(1, nought);");
    window.prints("lib/one.glsl:1:27");
    assert!(eventually(|| shows_errors(&window).then_some(())).is_some());
    let moving = window.pixel([2, 290]);
    window.until([2, 290], |pixel| pixel != moving);
    window.shows(SPOT, GREEN);
    project.save("lib/one.glsl", "const vec2 TINT = vec2(0, 1);");
    window.shows([20, 20], BLUE);

    project.save("a.glsl", main("new/deep/two.glsl"));
    window.prints("cannot find `new/deep/two.glsl`");
    project.write("new/deep/two.glsl", "const vec2 TINT = vec2(1, 0);");
    window.shows([20, 20], GREEN);
    window.quit();
}

#[test]
fn a_scene_that_is_broken_at_the_start_opens_and_waits() {
    let project = Project::new().with("grim.toml", "[[pass]]\nfragment = 'a.frag'");
    let window = open(&project, ".");
    window.prints("cannot read `a.frag`");
    assert!(eventually(|| shows_errors(&window).then_some(())).is_some());
    project.write("a.frag", painting("vec3(0, 1, 0)"));
    window.shows([20, 20], GREEN);
    window.quit();
}

#[test]
fn links_are_followed_to_their_files_and_may_be_pointed_elsewhere() {
    let project =
        Project::new().with("far/one.glsl", painting("vec3(0)")).with("two.glsl", painting("vec3(0, 0, 1)"));
    symlink("far/one.glsl", project.path("a.glsl")).unwrap();
    let window = open(&project, "a.glsl");
    window.prints("compiled");
    project.save("far/one.glsl", painting("vec3(0, 1, 0)"));
    window.shows(SPOT, GREEN);
    symlink("two.glsl", project.path("link")).unwrap();
    std::fs::rename(project.path("link"), project.path("a.glsl")).unwrap();
    window.shows(SPOT, BLUE);
}

#[test]
fn pictures_raw_data_and_models_reload() {
    let toml = "[still]\nimage = 'a.pgm'\n[raw]\ntexture2D = 'a.raw'\nwidth = 1\nheight = 1\nformat = 'ru8'\n[mesh]\nmodel = 'a.obj'\n\
                [[pass]]\nstill = 'still'\nraw = 'raw'\ndraw = { model = 'mesh' }";
    let glsl = "#ifdef GRIM_VERTEX\nin vec3 position; out float z; void main() { gl_Position = vec4(position.xy, 0, 1); z = position.z; }\n\
                #else\nin float z; out vec4 c; void main() { c = vec4(texture(still, vec2(0)).r, texture(raw, vec2(0)).r, z, 1); }\n#endif";
    let model = |z| format!("v -1 -1 {z}\nv 3 -1 {z}\nv -1 3 {z}\nf 1 2 3");
    let project = Project::single(toml, glsl)
        .with("a.pgm", "P2 1 1 255 10 ")
        .with("a.raw", [20])
        .with("a.obj", model(0));
    let window = open(&project, "scene.glsl");
    window.shows(SPOT, [10, 20, 0]);
    project.save("a.pgm", "P2 1 1 255 11 ");
    window.shows(SPOT, [11, 20, 0]);
    project.save("a.raw", [21]);
    window.shows(SPOT, [11, 21, 0]);
    project.save("a.obj", model(1));
    window.shows(SPOT, [11, 21, 255]);
}

#[test]
fn time_and_feedback_survive_an_edit_unless_the_scene_asks_to_restart() {
    // The buffer keeps the `SEED` of frame 0.
    let scene = |head: &str, seed: u8| {
        let toml = format!("{head}\n[kept]\n[[pass]]\nbuffer = 'kept'\ns = 'kept'\n[[pass]]\ns = 'kept'");
        let colour = format!(
            "vec3(iFrame == 0. ? {seed}. / 255. : texelFetch(s, ivec2(p), 0).r, {seed}. / 255., iFrame > 2.)"
        );
        format!("/*\n{toml}\n*/\n{}", painting(&colour))
    };
    let project = Project::new().with("a.glsl", scene("", 10));
    let window = open(&project, "a.glsl");
    window.shows(SPOT, [10, 10, 255]);
    project.save("a.glsl", scene("[another]", 20));
    assert_eq!(window.until(SPOT, |pixel| pixel[1] == 20), [10, 20, 255]);
    project.save("a.glsl", scene("restart-on-save = true", 30));
    window.shows(SPOT, [30, 30, 255]);
}
