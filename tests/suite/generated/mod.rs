//! Random programs of well-defined GLSL, whose results are also worked out on the CPU. Lowering must keep their values.
//!
//! `PROGRAMS=5000 scripts/test generated` is a longer run, and `PROGRAMS=17..18` is the program of one seed.

mod calls;
mod expressions;
mod program;
mod statements;
mod types;

use std::ops::Range;

use crate::support::{Project, draw};

fn seeds() -> Range<u64> {
    let stated = std::env::var("PROGRAMS").unwrap_or("48".into());
    let (first, end) = stated.split_once("..").unwrap_or(("0", &stated));
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn programs_give_on_the_device_what_they_give_on_the_cpu() {
    let project = Project::new();
    let mut wrong = Vec::new();
    for seed in seeds() {
        let (text, hash) = program::generate(seed);
        project.write("a.glsl", &text);
        let drawn = project.load("a.glsl").and_then(|scene| draw(&scene, [2, 1], 1));
        match drawn {
            Ok(picture) if picture.pixels.as_flattened()[..4] == hash.to_le_bytes() => {}
            Ok(_) => wrong.push((seed, text)),
            Err(report) => wrong.push((seed, format!("{text}\n{report}"))),
        }
    }
    let wrong_seeds: Vec<_> = wrong.iter().map(|(seed, _)| seed).collect();
    let shortest = wrong.iter().min_by_key(|(_, text)| text.len());
    assert!(wrong.is_empty(), "seeds {wrong_seeds:?} are wrong, such as\n{}", shortest.unwrap().1);
}
