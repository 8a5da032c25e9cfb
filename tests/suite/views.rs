//! Parts and instants of a frame, and inputs that are saved and played again.

use grimoire::{Clock, Inputs, LoadOptions, Moment, RenderOptions, Renderer, Scene, View};

use crate::support::{GPU, Project, painting, pixels};

fn renderer(project: &Project) -> Renderer {
    let load = LoadOptions { allows_views: true, keeps_alpha: true, ..LoadOptions::default() };
    let options = RenderOptions { is_float: true, size: [12, 8], ..RenderOptions::default() };
    Renderer::new(&GPU, &Scene::load(project.path("scene.glsl"), &load).unwrap(), options).unwrap()
}

fn inputs(number: u64) -> Inputs {
    Clock::default().frame(number).into()
}

#[test]
fn the_parts_of_a_frame_add_up_to_the_whole_and_feedback_advances_once() {
    let glsl = "#if defined(GRIM_VERTEX) && defined(GRIM_VERTEX_PASS_2)
        void main() { gl_Position = vec4(float(gl_VertexID) * .61 - .7, gl_VertexID == 1 ? .83 : -.57, 0, 1); }
        #elif defined(GRIM_FRAGMENT_PASS_0)
        void mainImage(out vec4 c, vec2 p) { c = texelFetch(s, ivec2(p), 0) + p.y / 64.; }
        #elif defined(GRIM_FRAGMENT_PASS_1)
        void mainImage(out vec4 c, vec2 p) { c = vec4(p.x / iResolution.x, texelFetch(s, ivec2(p), 0).x, 0, 1); }
        #elif defined(GRIM_FRAGMENT_PASS_2)
        void mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, 1, 1); }
        #endif";
    let toml = "[sum]\nbuffer = 'f32'\n[[pass]]\nbuffer = 'sum'\ns = 'sum'\n[[pass]]\ns = 'sum'\n[[pass]]";
    let project = Project::single(toml, glsl);
    let mut whole = renderer(&project);
    let mut tiled = renderer(&project);
    for number in 0..3 {
        whole.draw_inputs(&inputs(number)).unwrap();
        let picture = whole.picture().unwrap();
        let blue = pixels(&picture).iter().filter(|pixel| pixel[2] == 255).count();
        assert!((10..40).contains(&blue), "{blue}");
        let mut view = View::whole([12, 8]);
        for (origin, size) in [([0, 0], [5, 8]), ([5, 0], [7, 3]), ([5, 3], [7, 5])] {
            view.part_origin = origin;
            view.part_size = size;
            tiled.draw_view(&inputs(number), &view).unwrap();
            view.moment = Moment::Same;
            let part = tiled.picture().unwrap();
            for (row, drawn) in (0..).zip(pixels(&part).chunks(size[0] as usize).rev()) {
                let start = 12 * (7 - origin[1] - row) + origin[0];
                assert_eq!(drawn, &pixels(&picture)[start as usize..][..drawn.len()], "{number} {origin:?}");
            }
        }
    }
}

#[test]
fn offsets_move_the_sample_and_the_time_and_floats_come_back_whole() {
    let project =
        Project::single("[[pass]]", "void mainImage(out vec4 c, vec2 p) { c = vec4(p, -iTime, 2); }");
    let mut renderer = renderer(&project);
    let mut view = View::whole([2, 1]);
    view.pixel_offset = [0.25, -0.125];
    view.time_offset = 0.5;
    renderer.draw_view(&inputs(60), &view).unwrap();
    assert_eq!(
        renderer.float_picture().unwrap().pixels.into_flattened(),
        [0.75, 0.375, -1.5, 2.0, 1.75, 0.375, -1.5, 2.0]
    );
    assert_eq!(renderer.rgba_picture().unwrap().pixels.into_flattened()[..4], [191, 96, 0, 255]);

    let plain = project.load("scene.glsl").unwrap();
    let refusal = Renderer::new(&GPU, &plain, RenderOptions::default()).unwrap().draw_view(&inputs(0), &view);
    assert!(refusal.unwrap_err().to_string().contains("`allows_views`"));
}

#[test]
fn saved_inputs_come_back_the_same_and_draw_the_same() {
    let toml = "[keys]\nkeyboard = true\n[gain]\nuniform = 0.0\n[[pass]]\nk = 'keys'";
    let project =
        Project::single(toml, &painting("iMouse.x + iTime, texelFetch(k, ivec2(65, 1), 0).x, gain"));
    let mut renderer = renderer(&project);
    let mut inputs = inputs(7);
    inputs.mouse.move_to([3.0, 2.0]);
    inputs.mouse.set_button(true);
    inputs.keyboard.set_key(65, true);
    inputs.values.insert("gain".into(), vec![0.1 + 0.2]);
    let mut restored: Inputs = serde_json::from_str(&serde_json::to_string(&inputs).unwrap()).unwrap();
    assert_eq!(restored, inputs);
    renderer.draw_inputs(&restored).unwrap();
    assert_eq!(renderer.float_picture().unwrap().pixels.into_flattened()[..3], [3.0 + 7.0 / 60.0, 1.0, 0.3]);
    restored.end_frame();
    renderer.draw_inputs(&restored).unwrap();
    assert_eq!(renderer.float_picture().unwrap().pixels.into_flattened()[1], 0.0);
}
