//! A scene gives the same picture by every route: plain, in samples, in parts, in shards, paused, as a deck and from a take.

use grimoire::{Clock, Inputs, Moment, RenderOptions, Renderer, View};
use grimoire_harness::desktop::Window;
use grimoire_harness::osc::Osc;

use crate::random_graph::{RandomGraph, random_graph, seeds};
use crate::support::{GPU, Project, painting, pixels};
use crate::written_take::WrittenTake;

const FRAMES: usize = 7;
/// More than lavapipe's widest texture, so it is drawn in parts.
const POSTER: &str = "--size 16400x1";

/// The last four pixels of a frame.
type Row = Vec<[u8; 3]>;

#[track_caller]
fn rendered(project: &Project, arguments: &str) -> Vec<Row> {
    _ = std::fs::remove_dir_all(project.path("out"));
    let size = if arguments.contains("--size") { "" } else { "--size 4x1" };
    project.run(&format!("render {arguments} {size} --out out")).succeeds();
    let row = |name: &String| {
        let frame = project.png(&format!("out/{name}"));
        frame.pixels().skip(frame.width() as usize - 4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
    };
    project.names("out").iter().map(row).collect()
}

/// Each frame is drawn again `pauses` times, as a paused window does, and must stay the same.
#[track_caller]
fn drawn(project: &Project, pauses: usize, subject: &str) -> Vec<Row> {
    let scene = project.load(".").unwrap_or_else(|report| panic!("{report}"));
    // Leaving out unchanged passes could hide a pass that would spoil the picture.
    let options = RenderOptions { size: [4, 1], skips_unchanged: false, ..RenderOptions::default() };
    let mut renderer = Renderer::new(&GPU, &scene, options).unwrap();
    let mut rows = Vec::new();
    for number in 0..FRAMES {
        let mut view = View::whole([4, 1]);
        let mut draw = |moment| {
            view.moment = moment;
            renderer.draw_view(&Inputs::from(Clock::default().frame(number as u64)), &view).unwrap();
            pixels(&renderer.picture().unwrap()).to_vec()
        };
        rows.push(draw(Moment::Next));
        for _ in 0..pauses {
            assert_eq!(draw(Moment::Same), rows[number], "{subject}: frame {number}, paused");
        }
    }
    rows
}

fn assert_routes_agree(graph: &RandomGraph, subject: &str) {
    let project = &graph.project;
    let plain = drawn(project, 0, subject);
    let texts =
        project.contents(".").into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap()));
    project.write(
        "a.take",
        WrittenTake::new(".", "grim.toml").load(texts).play(0..FRAMES as u64, [4, 1]).bytes(),
    );
    let outer = "/*\ndeck = { scene = '.', width = 4, height = 1 }\n[[pass]]\ndeck = 'deck'\n*/\n";
    project
        .write("outer.glsl", outer.to_owned() + &painting("texelFetch(deck, ivec2(int(p.x) % 4, 0), 0).rgb"));
    let agrees = |arguments: &str, wanted: &[Row]| {
        assert_eq!(rendered(project, arguments), wanted, "{subject}: {arguments}");
    };
    agrees(". --frames 7", &plain);
    agrees(". --frames 1..7 --shard 2/2 --tile 2", &plain[4..]);
    agrees(&format!("outer.glsl --frames 7 --samples 2 {POSTER}"), &plain);
    // At this rate, two recorded frames of three are not shown, and every other frame lies between two of them.
    agrees("--take a.take --fps 40", &[0, 1, 3, 4, 6].map(|number| plain[number].clone()));
    agrees("--take a.take --samples 2 --frames 3..7", &plain[3..]);
    if !graph.screen_writes_storage {
        agrees(". --frames 2..7 --samples 3", &plain[2..]);
        if !graph.may_keep_screen {
            agrees(&format!(". --frames 5..7 {POSTER}"), &plain[5..]);
        }
    }
}

#[test]
fn random_scenes_stay_the_same_while_paused() {
    for seed in seeds(60) {
        let project = random_graph(&mut fastrand::Rng::with_seed(seed)).project;
        let subject = format!("seed {seed}");
        assert_eq!(drawn(&project, 2, &subject), drawn(&project, 0, &subject), "{subject}");
    }
}

#[test]
fn random_scenes_give_the_same_frames_by_every_route() {
    for seed in seeds(10) {
        assert_routes_agree(&random_graph(&mut fastrand::Rng::with_seed(seed)), &format!("seed {seed}"));
    }
}

#[test]
fn a_grid_that_is_wiped_and_then_added_to_shows_its_count_by_every_route() {
    let toml = "count.storage = 4\ngrid = { buffer = 'u32', width = 1, height = 1 }
        [[pass]]\ncompute = 'wipe.comp'\ndispatch = 'grid'\ngrid = 'grid'\nclear = true
        [[pass]]\ncompute = 'add.comp'\ndispatch = [1]\nCount = 'count'\ngrid = 'grid'
        [[pass]]\nfragment = 'a.frag'\ngrid = 'grid'";
    let head = "layout(local_size_x = 1) in; layout(r32ui) uniform uimage2D grid;";
    let project = Project::new()
        .with("grim.toml", toml)
        .with("wipe.comp", format!("{head} void main() {{ imageStore(grid, ivec2(0), uvec4(0)); }}"))
        .with("add.comp", format!("{head} buffer Count {{ uint n; }}; void main() {{ imageAtomicAdd(grid, ivec2(0), ++n); }}"))
        .with("a.frag", "uniform usampler2D grid; out vec4 c; void main() { c = vec4(texelFetch(grid, ivec2(0), 0).r) / 255.; }");
    assert_eq!(drawn(&project, 2, "grid")[2], [[3; 3]; 4]);
    assert_routes_agree(
        &RandomGraph { project, may_keep_screen: false, screen_writes_storage: false },
        "grid",
    );
}

#[test]
fn the_first_draw_into_a_buffer_clears_depth_although_a_compute_pass_wrote_its_colours() {
    let toml = "a = { buffer = true, width = 4, height = 1 }
        [[pass]]\ncompute = 'wipe.comp'\ndispatch = 'a'\ncanvas = 'a'\nclear = true
        [[pass]]\nfragment = 'draw.frag'\nbuffer = 'a'\ndepth = 'less'
        [[pass]]\nfragment = 'show.frag'\na = 'a'";
    let wipe = "layout(local_size_x = 1) in; layout(rgba32f) uniform image2D canvas;
        void main() { imageStore(canvas, ivec2(gl_GlobalInvocationID), vec4(0)); }";
    let project = Project::new()
        .with("grim.toml", toml)
        .with("wipe.comp", wipe)
        .with("draw.frag", painting("vec3(1)"))
        .with("show.frag", painting("texelFetch(a, ivec2(p), 0).rgb"));
    assert_eq!(drawn(&project, 1, "depth"), vec![vec![[255; 3]; 4]; FRAMES]);
}

#[test]
fn passes_keep_their_own_defaults_for_one_name_until_it_is_turned() {
    let isf = |default: f32, colour: &str| {
        let inputs = format!(r#"{{ "NAME": "level", "TYPE": "float", "DEFAULT": {default} }}"#);
        format!("/*{{ \"INPUTS\": [{inputs}] }}*/\nvoid main() {{ gl_FragColor = vec4({colour}, 1); }}")
    };
    let toml =
        "[[pass]]\nfragment = 'a.fs'\n[[pass]]\nfragment = 'b.fs'\nblend = { src = 'one', dst = 'one' }
        [[snapshot]]\nname = 'start'\nvalues.level = 0.2";
    let project = Project::new()
        .with("set/grim.toml", toml)
        .with("set/a.fs", isf(0.2, "level, 0, 0"))
        .with("set/b.fs", isf(0.8, "0, level, 0"));
    assert_eq!(rendered(&project, "set --frames 1")[0][0], [51, 204, 0]);
    let window = Window::open(project.command("set --osc 0 --take a.take --fps 30 --width 64 --height 36"));
    let osc = Osc::to(&window);
    let shows = |colour| {
        window.shows([9, 9], colour);
        // The take's clock is the wall's, and its render must have a frame within each state.
        std::thread::sleep(std::time::Duration::from_millis(100));
    };
    shows([51, 204, 0]);
    osc.send("/uniform/level", [0.2]);
    shows([51, 51, 0]);
    osc.send("/snapshot", ["start"]);
    shows([51, 204, 0]);
    window.quit();
    let mut seen: Vec<_> = rendered(&project, "--take a.take").iter().map(|row| row[0]).collect();
    seen.dedup();
    assert_eq!(seen, [[51, 204, 0], [51, 51, 0], [51, 204, 0]]);
}
