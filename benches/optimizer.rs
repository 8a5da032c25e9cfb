//! How far the optimiser changes pictures, on a folder of saved Shadertoy shaders.
//!
//! Run it as `cargo bench --bench optimizer -- FOLDER [COUNT]`. The files are spread evenly over the folder, and get
//! placeholders for their media. Each is drawn for three frames with and without the optimiser.

use std::error::Error;
use std::path::{Path, PathBuf};

use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Scene};
use grimoire_harness::process::bench_arguments;
use grimoire_harness::shadertoy::{copy_without_media, files_in};

const SIZE: [u32; 2] = [161, 90];
const FRAMES: std::ops::Range<u64> = 0..3;
const START_SECONDS: f64 = 7.3;

/// The last frame's bytes. `None` if the shader does not load or draw.
fn draw(path: &Path, gpu: &Gpu, optimizes: bool) -> Option<Vec<u8>> {
    let scene = Scene::load(path, &LoadOptions::default()).ok()?;
    let options = RenderOptions { size: SIZE, optimizes, ..RenderOptions::default() };
    let mut renderer = Renderer::new(gpu, &scene, options).ok()?;
    let mut clock = Clock::default();
    clock.start = START_SECONDS;
    for number in FRAMES {
        renderer.draw(&clock.frame(number)).ok()?;
    }
    Some(renderer.rgba_picture().ok()?.pixels.into_flattened())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = bench_arguments();
    let folder = PathBuf::from(arguments.next().unwrap_or("tests/cases/shadertoy".into()));
    let count: usize = arguments.next().map_or(Ok(500), |count| count.parse())?;
    let files = files_in(&folder)?;
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("shader.json");
    let gpu = Gpu::open(&AdapterChoice::default())?;
    // The largest difference in each shader's picture.
    let mut differences = Vec::new();
    for part in files.chunks((files.len() / count).max(1)).take(count) {
        for path in part {
            let written = if copy_without_media(path, &copy)? { draw(&copy, &gpu, false) } else { None };
            let Some(written) = written else { continue };
            let optimized = draw(&copy, &gpu, true).ok_or(format!("{} is not drawn", path.display()))?;
            let levels = written.iter().zip(&optimized).map(|(one, other)| one.abs_diff(*other));
            let largest = levels.clone().max().unwrap_or(0);
            if largest > 1 {
                let share = 100.0 * levels.filter(|&level| level > 1).count() as f64 / written.len() as f64;
                eprintln!("{}: {share:.3}% of the numbers differ, by up to {largest} levels", path.display());
            }
            differences.push(largest);
            break;
        }
    }
    let within = |levels: u8| differences.iter().filter(|&&largest| largest <= levels).count();
    println!(
        "of {} shaders, {} are equal and {} are within one level",
        differences.len(),
        within(0),
        within(1)
    );
    Ok(())
}
