// Saves a scene's picture after one second: cargo run --example thumbnail -- SCENE OUT.png

use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Report, Scene};

fn thumbnail(scene: &str, out: &str) -> Result<(), Box<Report>> {
    let scene = Scene::load(scene, &LoadOptions::default())?;
    let options = RenderOptions { size: [320, 180], ..RenderOptions::default() };
    let mut renderer = Renderer::new(&Gpu::open(&AdapterChoice::default())?, &scene, options)?;
    for number in 0..60 {
        renderer.draw(&Clock::default().frame(number))?;
    }
    renderer.picture()?.save_png(out)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let outcome = match arguments.as_slice() {
        [_, scene, out] => thumbnail(scene, out).map_err(|report| report.to_string()),
        _ => Err("usage: thumbnail SCENE OUT.png".into()),
    };
    if let Err(message) = outcome {
        eprintln!("{message}");
        std::process::exit(1);
    }
}
