//! glslViewer's models, camera and further passes.

use grimoire_harness::desktop::Window;

use crate::support::{GREEN, Project, assert_green, main_judging};

/// A blue square from -1 to 1, which faces the camera.
const SQUARE: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\n\
    end_header\n-1 -1 0 0 0 255\n1 -1 0 0 0 255\n1 1 0 0 0 255\n-1 1 0 0 0 255\n4 0 1 2 3\n";

fn with_model(shader: &str) -> Project {
    Project::new().with("a.frag", shader).with("square.ply", SQUARE)
}

#[test]
fn a_given_model_is_drawn_over_the_background_and_then_postprocessed() {
    let shader = "uniform sampler2D u_scene, u_sceneDepth; uniform vec2 u_resolution; varying vec4 v_color;
        uniform float u_cameraNearClip, u_cameraFarClip, u_cameraDistance;
        void main() {
        #if defined(BACKGROUND)
            gl_FragColor = vec4(1, 0, 0, 1);
        #elif defined(POSTPROCESSING)
            float depth = texture2D(u_sceneDepth, vec2(.5)).r;
            float away = 1. / mix(1. / u_cameraNearClip, 1. / u_cameraFarClip, depth);
            bool isRight = texture2D(u_scene, vec2(.5)).b == 1. && texture2D(u_scene, vec2(0)).r == 1.
                && abs(away - u_cameraDistance) < .01 && abs(away - 2. * sqrt(2.)) < .01;
            gl_FragColor = vec4(0, isRight, 0, 1);
        #else
            gl_FragColor = v_color;
        #endif
        }";
    assert_green(&with_model(shader), "a.frag --input square.ply");
}

#[test]
fn a_model_is_read_from_binary_ply_too_and_needs_no_uniform_to_be_drawn() {
    let header = SQUARE.split_inclusive("end_header\n").next().unwrap().replace("ascii", "binary_big_endian");
    let mut bytes = header.into_bytes();
    for corner in [[-1f32, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]] {
        bytes.extend(corner.into_iter().flat_map(f32::to_be_bytes).chain(GREEN));
    }
    bytes.push(4);
    bytes.extend((0..4).flat_map(i32::to_be_bytes));
    let shader = "#ifdef MODEL_VERTEX_COLOR\nvarying vec4 v_color;\n#endif\n\
                  void main() {\n#ifdef MODEL_VERTEX_COLOR\ngl_FragColor = v_color;\n#endif\n}";
    let project = with_model(shader).with("square.ply", &bytes);
    project.run("render a.frag --input square.ply --size 9x9 -o a.png").succeeds();
    assert_eq!(project.png("a.png")[(4, 4)].0[..3], GREEN);
    for broken in [&bytes[..bytes.len() - 9], SQUARE.replace("4 0 1 2 3", "3 0 1 9").as_bytes()] {
        project.write("square.ply", broken);
        project.run("render a.frag --input square.ply -o a.png").fails_with(1, "square.ply");
    }
}

#[test]
fn dragging_to_the_right_turns_the_camera_to_the_left() {
    let shader = "uniform vec3 u_camera; void main() {\n#ifdef BACKGROUND\n#endif\n\
                  gl_FragColor = vec4(u_camera.x < -1., u_camera.y > 1., u_camera.z > 0., 1); }";
    let project = with_model(shader);
    let window = Window::open(project.command("a.frag --input square.ply --width 400 --height 300"));
    window.shows([9, 9], [0, 0, 255]);
    window.act(&["mousemove 100 100", "mousedown 1", "mousemove 200 180", "mouseup 1"]);
    window.shows([9, 9], [255; 3]);
    window.quit();
}

#[test]
fn a_pyramid_fills_what_is_transparent() {
    let shader = "uniform sampler2D u_pyramid0; uniform vec2 u_resolution; void main() {
        #ifdef PYRAMID_0
            gl_FragColor = gl_FragCoord.x < 9. ? vec4(0, 1, 0, 1) : vec4(0);
        #else
            gl_FragColor = texture2D(u_pyramid0, gl_FragCoord.xy / u_resolution);
        #endif
        }";
    let project = Project::new().with("a.frag", shader);
    project.run("render a.frag --size 64x48 -o a.png").succeeds();
    assert!(project.png("a.png").pixels().all(|pixel| pixel.0[..3] == GREEN));
}

#[test]
fn a_flood_gives_each_texel_its_nearest_seed() {
    let nearest = "texture2D(u_flood0, gl_FragCoord.xy / u_resolution).xy * u_resolution";
    let judge =
        main_judging(&format!("distance({nearest}, vec2(gl_FragCoord.x < 4. ? 1.5 : 6.5, 2.5)) < .01"));
    let shader = format!(
        "uniform sampler2D u_flood0; uniform vec2 u_resolution;\n#ifdef FLOOD_0
        void main() {{ vec2 p = gl_FragCoord.xy;
            gl_FragColor = vec4(p / u_resolution, 0, 1) * float(p.y == 2.5 && abs(p.x - 4.) == 2.5); }}\n#else\n{judge}\n#endif"
    );
    assert_green(&Project::new().with("a.frag", shader), "a.frag");
}

#[test]
#[cfg(feature = "media")]
fn a_clip_tells_its_length_and_its_frame() {
    let uniforms = "uniform sampler2D u_tex0; uniform float u_time, u_tex0Duration, u_tex0Fps, u_tex0CurrentFrame, u_tex0TotalFrames;";
    let condition = "distance(vec4(u_tex0Duration, u_tex0Fps, u_tex0CurrentFrame, u_tex0TotalFrames), vec4(2, 10, 5, 20)) < .01
        && texture2D(u_tex0, vec2(.5)).r > 0.";
    let project = Project::new().with("a.frag", format!("{uniforms} {}", main_judging(condition)));
    crate::ffmpeg::generate(&project, crate::ffmpeg::COUNTER, "-pix_fmt yuv420p clip.mp4");
    assert_green(&project, "a.frag --input clip.mp4 --start 0.5 --frames 1");
}

#[test]
#[cfg(feature = "media")]
fn a_sound_has_its_waveform_in_green_and_its_past_peaks_in_blue() {
    let at = |x: u8| format!("texture2D(u_tex0, vec2({x}.5 / 256., .5))");
    let condition = format!("distance(vec3({}.gb, {}.b), vec3(.75, .75, 0)) < .01", at(253), at(252));
    let project = Project::new().with(
        "a.frag",
        format!("uniform sampler2D u_tex0; uniform float u_time; {}", main_judging(&condition)),
    );
    crate::clips::make_sound(&project, "steady.wav", 2.0, |_| 0.5);
    assert_green(&project, "a.frag --input steady.wav --start 1 --frames 3");
}
