//! A scene in another program: on its device, with its textures and its values.

#[allow(dead_code)]
#[path = "../../examples/embed.rs"]
mod example;

use grimoire::wgpu::{self, TextureFormat, TextureUsages};
use grimoire::{Clock, Inputs, LoadOptions, RenderOptions, Renderer, Scene};

use crate::ffmpeg::assert_near;
use crate::support::{GPU, Project, painting, pixels};
use example::{Host, texture};

#[test]
fn the_example_shows_the_fed_texture_and_the_set_uniform_on_a_turning_quad() {
    let mut host = Host::new().unwrap();
    host.draw(0).unwrap();
    let upright = host.screenshot().unwrap();
    for (place, right) in [
        ((128, 52), [255, 0, 0]),
        ((128, 204), [0, 0, 255]),
        ((128, 128), [255; 3]),
        ((128, 82), [255, 0, 0]),
        ((128, 40), [0; 3]),
    ] {
        assert_near(&upright[place].0[..3], &right, 1, &format!("frame 0, {place:?}"));
    }
    for number in 1..=90 {
        host.draw(number).unwrap();
    }
    let turned = host.screenshot().unwrap();
    for (place, right) in [((52, 60), [255, 90, 0]), ((204, 60), [0, 90, 255]), ((128, 82), [255; 3])] {
        assert_near(&turned[place].0[..3], &right, 1, &format!("frame 90, {place:?}"));
    }
}

fn renderer(colour: &str) -> Renderer {
    let toml = "[gain]\nuniform = 0.2\n[unread]\nuniform = [1, 2]\n[b]\n[keys]\nkeyboard = true\n[[pass]]\nt = 'keys'";
    let scene = Project::single(toml, &painting(colour)).load("scene.glsl").unwrap();
    let options = RenderOptions { size: [1, 1], ..RenderOptions::default() };
    Renderer::new(&GPU, &scene, options).unwrap()
}

fn pixel(renderer: &mut Renderer, inputs: &Inputs) -> [u8; 3] {
    renderer.draw_inputs(inputs).unwrap();
    pixels(&renderer.picture().unwrap())[0]
}

#[test]
fn a_set_uniform_stays_and_a_value_of_the_inputs_outranks_it_for_one_frame() {
    let mut renderer = renderer("gain, iTime, 0");
    let plain = Inputs::from(Clock::default().frame(0));
    let mut valued = plain.clone();
    valued.values.insert("gain".into(), vec![1.0]);
    assert_eq!(pixel(&mut renderer, &plain)[0], 51);
    renderer.set_uniform("gain", &[0.4]).unwrap();
    renderer.set_uniform("unread", &[3.0, 4.0]).unwrap();
    let reds = [&plain, &valued, &plain].map(|inputs| pixel(&mut renderer, inputs)[0]);
    assert_eq!(reds, [102, 255, 102]);
    for (name, numbers, words) in [
        ("gian", &[1.0][..], "did you mean `gain`?"),
        ("gain", &[1.0, 2.0], "takes 1 number, not 2"),
        ("iTime", &[1.0], "follows from each frame's inputs"),
    ] {
        let said = renderer.set_uniform(name, numbers).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_bound_texture_has_its_size_and_mipmaps_until_it_is_unbound() {
    let mut renderer = renderer("textureLod(t, vec2(0.1), 9.).rg, t_Resolution.y / 255.");
    let inputs = Inputs::from(Clock::default().frame(0));
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let fed = texture(GPU.device(), [2, 1], TextureFormat::Bgra8Unorm, usage);
    let bytes = [0, 0, 200, 255, 0, 100, 0, 255];
    GPU.queue().write_texture(
        fed.as_image_copy(),
        &bytes,
        wgpu::TexelCopyBufferLayout::default(),
        fed.size(),
    );
    renderer.bind_texture("keys", &fed).unwrap();
    assert_eq!(pixel(&mut renderer, &inputs), [100, 50, 1]);
    renderer.unbind_texture("keys").unwrap();
    assert_eq!(pixel(&mut renderer, &inputs), [0, 0, 3]);
}

#[test]
fn a_bound_texture_takes_the_place_of_a_camera_with_no_permission() {
    let toml = "camera.webcam = true\n[[pass]]\nt = 'camera'";
    let scene = Project::single(toml, &painting("texture(t, p).rgb")).load("scene.glsl").unwrap();
    let options = RenderOptions { size: [1, 1], ..RenderOptions::default() };
    let mut renderer = Renderer::new(&GPU, &scene, options).unwrap();
    let inputs = Inputs::from(Clock::default().frame(0));
    let said = renderer.draw_inputs(&inputs).unwrap_err().to_string();
    assert!(said.contains("camera"), "{said}");
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let fed = texture(GPU.device(), [1, 1], TextureFormat::Rgba8Unorm, usage);
    let layout = wgpu::TexelCopyBufferLayout::default();
    GPU.queue().write_texture(fed.as_image_copy(), &[10, 200, 30, 255], layout, fed.size());
    renderer.bind_texture("camera", &fed).unwrap();
    assert_eq!(pixel(&mut renderer, &inputs), [10, 200, 30]);
}

#[test]
fn a_texture_that_does_not_fit_is_refused_and_the_scene_plays_on() {
    let mut renderer = renderer("gain, texture(t, p).x, 0");
    let inputs = Inputs::from(Clock::default().frame(0));
    let make = |format, usage| texture(GPU.device(), [4, 4], format, usage);
    let sampled = make(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let of_integers = make(TextureFormat::R32Uint, TextureUsages::TEXTURE_BINDING);
    let narrow = make(TextureFormat::R8Unorm, TextureUsages::RENDER_ATTACHMENT);
    for (outcome, words) in [
        (renderer.bind_texture("key", &sampled), "did you mean `keys`?"),
        (renderer.bind_texture("b", &sampled), "cannot take the place of `b`"),
        (renderer.bind_texture("keys", &of_integers), "does not hold colours"),
        (renderer.bind_texture("keys", &narrow), "TEXTURE_BINDING"),
        (renderer.draw_into(&inputs, &sampled), "RENDER_ATTACHMENT"),
        (renderer.draw_into(&inputs, &narrow), "must be one of"),
    ] {
        let said = outcome.unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(pixel(&mut renderer, &inputs), [51, 0, 0]);
}

#[test]
fn a_host_gets_a_code_and_no_flag_where_the_command_line_adds_one() {
    let project = Project::new().with("a.glsl", "#include \"gone.glsl\"\nvoid main() {}");
    let report = project.load("a.glsl").err().unwrap();
    assert_eq!(report.diagnostics().next().unwrap().code.name(), "include-not-found");
    assert!(!report.to_string().contains("-I"), "{report}");
    let found: serde_json::Value = serde_json::from_str(&project.run("check a.glsl --json").stdout).unwrap();
    assert_eq!(found[0]["code"], "include-not-found");
    assert_eq!(found[0]["notes"].as_array().unwrap().last().unwrap(), "`-I DIR` names another place");
}

#[test]
fn a_picture_with_alpha_is_saved_with_it() {
    let project = Project::new()
        .with("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(.2, .4, p.x / 2.5, .8); }");
    let scene =
        Scene::load(project.path("a.glsl"), &LoadOptions { keeps_alpha: true, ..LoadOptions::default() })
            .unwrap();
    let mut renderer =
        Renderer::new(&GPU, &scene, RenderOptions { size: [2, 1], ..RenderOptions::default() }).unwrap();
    renderer.draw(&Clock::default().frame(0)).unwrap();
    renderer.rgba_picture().unwrap().save_png(project.path("a.png")).unwrap();
    assert_eq!(project.png("a.png").into_raw(), [51, 102, 51, 204, 51, 102, 153, 204]);
}
