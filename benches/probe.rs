//! Holds the probe against an export, on saved Shadertoy shaders: the colour that the watched lines give must be the exported pixel.
//!
//! Run it as `cargo bench --bench probe -- FOLDER [COUNT]`. The files are spread evenly over the folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use grimoire_harness::process::bench_arguments;
use grimoire_harness::shadertoy::{copy_without_media, files_in};
use serde_json::Value;

const SIZE: [u32; 2] = [96, 54];
const FRAME: u32 = 2;

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn image_code(export: &Value) -> Option<&str> {
    match export {
        Value::Object(fields) if export["type"] == "image" => fields.get("code")?.as_str(),
        Value::Object(fields) => fields.values().find_map(image_code),
        Value::Array(items) => items.iter().find_map(image_code),
        _ => None,
    }
}

/// `None` if it fails or takes over a minute.
fn run(folder: &Path, arguments: &str) -> Option<Vec<u8>> {
    let [width, height] = SIZE;
    let mut command = Command::new("timeout");
    command.args(["60", env!("CARGO_BIN_EXE_grimoire")]).args(arguments.split_whitespace());
    let output = command.args(["--size", &format!("{width}x{height}")]).current_dir(folder).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// The name of the colour parameter, and the lines of `mainImage` that name it. `None` if a macro hides that.
fn lines_with_colour(file: &Path, code: &str) -> Option<(String, Vec<usize>)> {
    let names = grimoire::Scene::names(file, &grimoire::LoadOptions::default());
    let in_image = |location: &grimoire::Location| location.file.ends_with("#image");
    let entry = names.iter().position(|name| name.name == "mainImage" && in_image(&name.declared))?;
    let colour = names.get(entry + 1).filter(|name| name.signature.starts_with("vec4 "))?;
    let is_code =
        |line: &usize| !code.lines().nth(line - 1).unwrap_or_default().trim_start().starts_with('#');
    let mut lines: Vec<_> =
        colour.uses.iter().filter(|used| in_image(used)).map(|used| used.start[0]).collect();
    lines.dedup();
    (!lines.is_empty() && lines.iter().all(is_code)).then(|| (colour.name.clone(), lines))
}

/// Plays the last value of each watch of the colour or a part of it, in the order of the text.
fn final_colour(watches: &[Value], parameter: &str) -> [f32; 4] {
    let mut colour = [0.0; 4];
    for watch in watches {
        let name = watch["name"].as_str().unwrap_or_default().replace(' ', "");
        let Some(part) = name.strip_prefix(parameter).filter(|rest| !rest.starts_with(is_word)) else {
            continue;
        };
        let letters = if part.is_empty() { "xyzw" } else { part.trim_matches(['.', '[', ']']) };
        let lane_of = |letter| ["xyzw", "rgba", "stpq", "0123"].iter().find_map(|set| set.find(letter));
        let Some(lanes) = letters.chars().map(lane_of).collect::<Option<Vec<_>>>() else { continue };
        let last = Some(&watch["last"])
            .filter(|last| !last.is_null())
            .or(watch["values"].as_array().unwrap().last());
        let Some(last) = last else { continue };
        for (lane, number) in lanes.into_iter().zip(last.as_array().unwrap_or(&vec![last.clone()])) {
            colour[lane] = number.to_string().trim_matches('"').parse().unwrap_or(f32::NAN);
        }
    }
    colour
}

fn watched_colour(folder: &Path, parameter: &str, lines: &[usize], [x, y]: [u32; 2]) -> Option<[f32; 4]> {
    let probe = |lines: &[usize]| {
        let watches: String = lines.iter().map(|line| format!(" --watch image:{line}")).collect();
        run(folder, &format!("probe shader.json --json --frame {FRAME} --pixel {x},{y}{watches}"))
    };
    // A line that only reads the colour may have no value of its own.
    let with_values = || lines.iter().copied().filter(|&line| probe(&[line]).is_some()).collect::<Vec<_>>();
    let answer: Value = serde_json::from_slice(&probe(lines).or_else(|| probe(&with_values()))?).ok()?;
    Some(final_colour(answer["watches"].as_array()?, parameter))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = bench_arguments();
    let folder = PathBuf::from(arguments.next().unwrap_or("tests/cases/shadertoy".into()));
    let count: usize = arguments.next().map_or(Ok(200), |count| count.parse())?;
    let files = files_in(&folder)?;
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("shader.json");
    let mut random = fastrand::Rng::with_seed(1);
    let [mut tried, mut equal, mut passed_over] = [0; 3];
    for path in files.iter().step_by((files.len() * 4 / 5 / count).max(1)) {
        if tried == count || !copy_without_media(path, &copy)? {
            continue;
        }
        let export: Value = serde_json::from_slice(&std::fs::read(&copy)?)?;
        let watchable = image_code(&export).and_then(|code| lines_with_colour(&copy, code));
        let render = format!("render shader.json --frames {} --colorspace raw --out frame.exr", FRAME + 1);
        let Some((parameter, lines)) = watchable.filter(|_| run(scratch.path(), &render).is_some()) else {
            passed_over += 1;
            continue;
        };
        let pixel @ [x, y] = SIZE.map(|side| random.u32(..side));
        let exported = image::open(scratch.path().join("frame.exr"))?.into_rgb32f()[(x, SIZE[1] - 1 - y)].0;
        let watched = watched_colour(scratch.path(), &parameter, &lines, pixel);
        let is_same =
            |(watched, exported): (f32, f32)| watched == exported || watched.is_nan() && exported.is_nan();
        tried += 1;
        if watched.is_some_and(|watched| watched.into_iter().zip(exported).all(is_same)) {
            equal += 1;
        } else {
            println!("{} at {x},{y}: watched {watched:?}, exported {exported:?}", path.display());
        }
    }
    println!("{equal} of {tried} are equal to the last bit; {passed_over} were passed over");
    Ok(())
}
