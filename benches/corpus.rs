//! Compiles a folder of saved Shadertoy shaders: how long each takes, and how many each language can express.
//!
//! Run it as `cargo bench --bench corpus -- FOLDER [COUNT]`. The files are spread evenly over the folder.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use grimoire::{Language, LoadOptions, Scene};
use grimoire_harness::process::bench_arguments;
use grimoire_harness::shadertoy::{copy_without_media, files_in};

const LANGUAGES: [Language; 4] = [Language::SpirV, Language::Msl, Language::Hlsl, Language::Wgsl];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = bench_arguments();
    let folder = PathBuf::from(arguments.next().unwrap_or("tests/cases/shadertoy".into()));
    let count: usize = arguments.next().map_or(Ok(2000), |count| count.parse())?;
    let files = files_in(&folder)?;
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("shader.json");
    let mut times = Vec::<Duration>::new();
    let mut modules = 0;
    let mut accepted = [0; LANGUAGES.len()];
    for path in files.iter().step_by((files.len() / count).max(1)).take(count) {
        if !copy_without_media(path, &copy)? {
            continue;
        }
        let started = Instant::now();
        let Ok(scene) = Scene::load(&copy, &LoadOptions::default()) else { continue };
        times.push(started.elapsed());
        modules += scene.translate(Language::Glsl)?.len();
        for (language, accepted) in LANGUAGES.into_iter().zip(&mut accepted) {
            match scene.translate(language) {
                Ok(_) => *accepted += 1,
                Err(report) => eprintln!("{}: {report}", path.display()),
            }
        }
    }
    times.sort();
    let percentile = |share: usize| times.get(times.len() * share / 100).ok_or("no shader compiled");
    println!("{} shaders compiled, to {modules} modules", times.len());
    println!(
        "JSON to validated modules, all passes: median {:.2?}, 99th percentile {:.2?}",
        percentile(50)?,
        percentile(99)?
    );
    for (language, accepted) in LANGUAGES.into_iter().zip(accepted) {
        println!(
            "{language:?} expresses every module of {accepted} shaders ({:.2}%)",
            100.0 * f64::from(accepted) / times.len() as f64
        );
    }
    Ok(())
}
