//! Ghostty's custom shaders: the generated terminal, and its cursor.

use grimoire_harness::desktop::Window;

use crate::support::{Project, assert_green, dialect_of, judging, painting};
use crate::takes::{assert_same, recorded, rendered};

const COPY: &str = "texture(iChannel0, p / iResolution.xy).rgb + 0.0 * iCurrentCursor.x";

#[test]
fn the_terminal_has_text_and_a_cursor_unless_there_is_another_picture() {
    let project = Project::new().with("a.glsl", painting(COPY)).with_picture("in.png", &[[9, 90, 200]]);
    assert_eq!(dialect_of(&project, "a.glsl"), "ghostty");
    assert_eq!(project.run("render a.glsl --size 800x480 --start 0.8 -o a.png").succeeds().stderr, "");
    let picture = project.png("a.png");
    let lit = picture.pixels().filter(|pixel| pixel[1] > 100).count();
    assert!((2000..40_000).contains(&lit), "{lit}");
    // After one jump, the cursor is in column 33 of row 9.
    assert_eq!(
        [(329, 190), (330, 180), (339, 199), (335, 200)].map(|place| picture[place][0]),
        [30, 255, 255, 30]
    );
    project.run("render a.glsl --input in.png -o a.png").succeeds();
    assert_eq!(project.png("a.png"), project.png("in.png"));
}

#[test]
fn the_uniforms_are_those_of_ghostty() {
    let condition = "iFrame == 1 && iTimeCursorChange == 1.5 && iCurrentCursorStyle == CURSORSTYLE_BAR
        && iPreviousCursorStyle == CURSORSTYLE_BLOCK && distance(iPreviousCursor, vec4(3.3, 2.5, 0.1, 4. / 24.)) < 0.001
        && distance(iPalette[196], vec3(1, 0, 0)) == 0. && iFocus == 1 && iMouse == vec4(0) && iCursorColor.r == 1.";
    assert_green(&Project::new().with("a.glsl", judging(condition)), "a.glsl --start 1.6");
}

#[test]
fn a_trail_is_the_same_in_shards_and_in_parts() {
    let trail = format!("{COPY} + fract(iPreviousCursor.xyz * 0.1 + iTime - iTimeCursorChange) * 0.3");
    let project = Project::new().with("a.glsl", painting(&trail));
    let whole = rendered(&project, "a.glsl --size 64x36 --fps 4 --frames 8");
    assert_same(&rendered(&project, "a.glsl --size 64x36 --fps 4 --frames 5..8"), &whole[5..]);
    assert_same(&rendered(&project, "a.glsl --size 64x36 --fps 4 --frames 8 --tile 16"), &whole);
}

#[test]
fn the_cursor_follows_the_pointer_in_a_deck_across_a_reload_and_in_a_take() {
    let columns = |blue| painting(&format!("vec2(iCurrentCursor.x, iPreviousCursor.x) / 2. / 255., {blue}"));
    let project = Project::new().with("set/a.glsl", columns("iTime - iTimeCursorChange > 0.2"));
    project.write(
        "set/b.glsl",
        format!(
            "/*\n[d]\nscene = 'a.glsl'\n[[pass]]\nd = 'd'\n*/{}",
            painting("texelFetch(d, ivec2(p), 0).rgb")
        ),
    );
    let window = Window::open(
        project.command("set/b.glsl --record --fps 30 --take show.take --width 160 --height 48"),
    );
    window.prints("compiled");
    window.xdotool("mousemove 21 9");
    window.until([5, 5], |pixel| pixel[0] == 10 && pixel[2] == 255);
    window.act(&["key F1", "mousemove 100 9", "key F1"]);
    window.shows([5, 5], [50, 10, 255]);
    project.save("set/a.glsl", columns("0.2"));
    window.shows([5, 5], [50, 10, 51]);
    window.quit();
    assert_same(&rendered(&project, "--take show.take"), &recorded(&project, "set"));
}
