//! Shaders of p5.js and Processing, with and without their vertex shaders.

use grimoire_harness::desktop::Window;
use image::imageops::flip_vertical;
use image::{ImageFormat, RgbaImage};

use crate::support::{Project, assert_green, dialect_of, encoded, main_judging};
use crate::takes::{assert_same, recorded, rendered};

const P5_FILTER: &str = "precision mediump float; varying vec2 vTexCoord; uniform sampler2D other, tex0;
    void main() { gl_FragColor = texture2D(tex0, vTexCoord) + 0.0 * texture2D(other, vTexCoord); }";
const PROCESSING_FILTER: &str = "varying vec4 vertColor, vertTexCoord; uniform sampler2D texture;
    void main() { gl_FragColor = texture2D(texture, vertTexCoord.st) * vertColor; }";

fn p5_vertex(position: &str) -> String {
    format!(
        "attribute vec3 aPosition; attribute vec2 aTexCoord; varying vec2 vTexCoord; uniform mat4 uModelViewMatrix;
        uniform mat4 uProjectionMatrix; void main() {{ vTexCoord = aTexCoord; vec4 p = vec4(aPosition, 1.0); {position} }}"
    )
}

const UNIT_SQUARE: &str = "p.xy = p.xy * 2.0 - 1.0; gl_Position = p;";
const CAMERA: &str = "gl_Position = uProjectionMatrix * uModelViewMatrix * p;";

fn noise() -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(5);
    RgbaImage::from_fn(16, 8, |_, _| [random.u8(..), random.u8(..), random.u8(..), 255].into())
}

fn project() -> Project {
    Project::new().with("in.png", encoded(&noise().into(), ImageFormat::Png))
}

#[track_caller]
fn assert_draws(project: &Project, arguments: &str, expected: &RgbaImage) {
    project.run(&format!("render {arguments} -o out.png")).succeeds();
    let drawn = project.png("out.png");
    let is_near = drawn.iter().zip(expected.iter()).all(|(one, other)| one.abs_diff(*other) <= 1);
    assert!(is_near && drawn.dimensions() == expected.dimensions(), "{arguments}: {drawn:?}");
}

#[test]
fn a_shader_with_no_varyings_is_known_by_its_uniforms_or_its_neighbour() {
    let shader = |size: &str| {
        format!(
            "uniform vec2 {size}; uniform sampler2D tex0;
            void main() {{ vec2 uv = gl_FragCoord.xy / {size}; gl_FragColor = texture2D(tex0, vec2(uv.x, 1.0 - uv.y)); }}"
        )
    };
    assert_draws(&project().with("a.frag", shader("canvasSize")), "a.frag --input in.png", &noise());
    let project = project().with("a.frag", shader("resolution")).with("base.vert", p5_vertex(UNIT_SQUARE));
    assert_draws(&project, "a.frag --input in.png", &noise());
}

#[test]
fn a_point_or_line_shader_of_processing_is_valid_but_not_drawn() {
    for kind in ["POINT", "LINE"] {
        let project =
            project().with("a.glsl", format!("#define PROCESSING_{kind}_SHADER\n{PROCESSING_FILTER}"));
        project.run("check a.glsl").fails_with(0, "cannot be drawn without its sketch");
        project.run("render a.glsl -o a.png").fails_with(1, "cannot be drawn without its sketch");
    }
}

#[test]
fn a_broken_shader_is_not_said_to_lack_the_picture_that_it_was_given() {
    let project = project().with("a.frag", P5_FILTER).with("a.vert", p5_vertex("gl_Position = oops;"));
    let run = project.run("render a.frag --input in.png -o a.png");
    assert!(!run.stderr.contains("has no picture"), "{}", run.stderr);
    run.fails_with(1, "`oops` is not declared");
}

#[test]
fn a_filter_passes_a_picture_through_alone_in_parts_and_as_an_effect() {
    let fetching =
        "#version 300 es\nin vec2 vTexCoord; uniform sampler2D tex0; uniform vec2 canvasSize; out vec4 c;
        void main() { c = texelFetch(tex0, ivec2(vTexCoord * canvasSize), 0); }";
    let newer = PROCESSING_FILTER.replace("texture2D(", "texture(");
    for (text, dialect) in
        [(P5_FILTER, "p5"), (fetching, "p5"), (PROCESSING_FILTER, "processing"), (&newer, "processing")]
    {
        let project = project().with("a.frag", text);
        project.write(
            "copy.glsl",
            "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0); }",
        );
        assert_eq!(dialect_of(&project, "a.frag"), dialect);
        assert_eq!(project.run("check a.frag").succeeds().stderr, "");
        for arguments in ["a.frag", "a.frag --tile 8", "copy.glsl --effect a.frag"] {
            assert_draws(&project, &format!("{arguments} --input in.png"), &noise());
        }
    }
}

#[test]
fn a_vertex_shader_beside_it_gets_the_rectangle_that_it_was_written_for() {
    // With no camera to turn y over, p5.js shows a picture upside down, and its shaders make up for that.
    for (position, expected) in [
        (UNIT_SQUARE, flip_vertical(&noise())),
        ("gl_Position = p;", flip_vertical(&noise())),
        ("p.xy *= vec2(2, -2); gl_Position = p;", noise()),
        (CAMERA, noise()),
    ] {
        for name in ["a.vert", "base.vert"] {
            let project = project().with("a.frag", P5_FILTER).with(name, p5_vertex(position));
            assert_draws(&project, "a.frag --input in.png", &expected);
            assert_draws(&project, "a.frag --input in.png --tile 8", &expected);
            assert_eq!(project.run(&format!("check a.frag {name}")).succeeds().stderr, "");
        }
    }
    let vertex = "uniform mat4 transform, texMatrix; attribute vec4 position, color; attribute vec2 texCoord;
        varying vec4 vertColor, vertTexCoord;
        void main() { gl_Position = transform * position; vertColor = color; vertTexCoord = texMatrix * vec4(texCoord, 1, 1); }";
    let project = project().with("TexFrag.glsl", PROCESSING_FILTER).with("TexVert.glsl", vertex);
    assert_draws(&project, "TexFrag.glsl --input in.png", &noise());
    project.write("TexVert.glsl", vertex.replace("= color", "= vec4(0, 0, 0, 1)"));
    assert_draws(
        &project,
        "TexFrag.glsl --input in.png",
        &RgbaImage::from_pixel(16, 8, [0, 0, 0, 255].into()),
    );
}

#[test]
fn a_vertex_shader_with_normals_draws_the_near_side_of_a_sphere() {
    let fragment =
        "varying vec3 facing; void main() { gl_FragColor = vec4(0.5 + 0.5 * normalize(facing), 1); }";
    for vertex in [
        "attribute vec3 aPosition, aNormal; uniform mat4 uModelViewProjectionMatrix; uniform mat3 uNormalMatrix; varying vec3 facing;
        void main() { facing = uNormalMatrix * aNormal; gl_Position = uModelViewProjectionMatrix * vec4(aPosition, 1); }",
        "attribute vec4 vertex; attribute vec3 normal; uniform mat4 transformMatrix; uniform mat3 normalMatrix; varying vec3 facing;
        void main() { facing = normalMatrix * normal; gl_Position = transformMatrix * vertex; }",
    ] {
        let project = Project::new().with("a.frag", fragment).with("a.vert", vertex);
        assert_eq!(project.run("render a.frag --size 91x61 -o a.png").succeeds().stderr, "");
        let picture = project.png("a.png");
        let [middle, above, right, outside] = [(45, 30), (45, 15), (60, 30), (70, 30)].map(|place| picture[place].0);
        assert!(middle[2] == 255 && above[1] < 70 && right[0] > 185 && outside[..3] == [0; 3], "{middle:?} {above:?} {right:?}");
    }
}

#[test]
fn what_only_a_sketch_would_set_is_a_control() {
    let uniforms = "uniform float gain, time; uniform int count; uniform vec4 tint; uniform mat2 turn; uniform vec2 resolution;";
    let start = "gain == 0.5 && count == 1 && tint == vec4(0.5, 0.5, 0.5, 1) && turn == mat2(1) && resolution == vec2(8, 4)";
    for sign in ["varying vec2 vTexCoord;", "#define PROCESSING_COLOR_SHADER\n"] {
        let project = Project::new().with("a.glsl", format!("{sign} {uniforms} {}", main_judging(start)));
        assert_green(&project, "a.glsl");
        project.write("a.glsl", format!("{sign} {uniforms} {}", main_judging("gain == 3. && time == 2.")));
        assert_green(&project, "a.glsl --set gain=3 --start 2");
    }
}

#[test]
fn processing_has_its_texel_its_last_frame_and_its_sketch_folder() {
    let offset = format!(
        "uniform sampler2D texture; uniform vec2 texOffset; {}",
        main_judging("texOffset == 1. / vec2(16, 8)")
    );
    assert_green(&project().with("a.glsl", offset), "a.glsl --input in.png");
    let counting =
        "uniform sampler2D ppixels; void main() { gl_FragColor = texture2D(ppixels, vec2(0)) + 0.2; }";
    assert_eq!(Project::new().with("scene.glsl", counting).reds("--frames 3"), [51, 102, 153]);
    let plain = format!("uniform float time, gain; {}", main_judging("gain == 0.5"));
    let project = Project::new()
        .with("Glow/data/a.glsl", &plain)
        .with("Glow/Glow.pde", "")
        .with("Other/data/a.glsl", &plain);
    assert_eq!(dialect_of(&project, "Glow/data/a.glsl"), "processing");
    assert_eq!(dialect_of(&project, "Other/data/a.glsl"), "glslsandbox");
}

#[test]
fn other_programs_files_keep_their_dialects() {
    let sandbox = "uniform float time; void main() { gl_FragColor = vec4(time); }";
    let webgl = "attribute vec2 position; void main() { gl_Position = vec4(position, 0, 1); }";
    assert_eq!(
        dialect_of(&Project::new().with("a.frag", sandbox).with("a.vert", webgl), "a.frag"),
        "glslsandbox"
    );
    let own = "out vec2 vTexCoord; void main() { vTexCoord = vec2(0); gl_Position = vec4(0); }";
    let project = Project::new().with("a.frag", P5_FILTER).with("a.vert", own);
    project.write("grim.toml", "[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'");
    assert_eq!(dialect_of(&project, "."), "grimoire");
}

#[test]
fn the_vertex_shader_is_reloaded_and_a_take_holds_it() {
    let fragment = "varying vec2 vTexCoord; uniform float gain; void main() { gl_FragColor = vec4(step(0.5, vTexCoord), gain, 1); }";
    let project = Project::new().with("set/a.frag", fragment).with("set/base.vert", p5_vertex(UNIT_SQUARE));
    let window =
        Window::open(project.command("set/a.frag --record --fps 30 --take show.take --width 64 --height 36"));
    window.until([60, 3], |pixel| pixel[..2] == [255, 255]);
    project.save("set/base.vert", p5_vertex(CAMERA));
    window.until([60, 3], |pixel| pixel[..2] == [255, 0]);
    window.quit();
    let frames = recorded(&project, "set");
    std::fs::remove_dir_all(project.path("set")).unwrap();
    assert_same(&rendered(&project, "--take show.take"), &frames);
}
