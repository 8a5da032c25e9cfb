//! Random scenes look the same with and without the optimiser: paused, resized, in parts, samples and shards, and from a
//! take with edits.

use fastrand::Rng;
use grimoire::{Clock, Inputs, LoadOptions, Moment, RenderOptions, Renderer, Scene, View};

use super::random_chain::random_chain;
use super::{SIZE, bench};
use crate::random_graph::{random_graph, seeds};
use crate::support::{GPU, Project};
use crate::written_take::WrittenTake;

/// Draws frames with changing uniforms, pauses, restarts and sizes. `allows_views` adds parts and offsets.
fn assert_same_while_played(project: &Project, allows_views: bool, random: &mut Rng, seed: u64) {
    let scene = Scene::load(project.path("."), &LoadOptions { allows_views, ..LoadOptions::default() });
    let scene = scene.unwrap_or_else(|report| panic!("{report}"));
    let mut renderers = [true, false].map(|optimizes| {
        let options =
            RenderOptions { size: SIZE, optimizes, skips_unchanged: optimizes, ..RenderOptions::default() };
        Renderer::new(&GPU, &scene, options).unwrap()
    });
    let mut inputs = Inputs::from(Clock::default().frame(0));
    for step in 0..16 {
        if random.usize(..3) == 0 {
            let name = random.choice(["u0", "u1", "deck.u0", "deck.u1"]).unwrap();
            inputs.values.insert(name.into(), vec![random.u8(..3).into()]);
        }
        let mut view = View::whole(if step < 12 { SIZE } else { [20, 30] });
        view.moment =
            *[Moment::First, Moment::Same, Moment::Same].get(random.usize(..9)).unwrap_or(&Moment::Next);
        if view.moment != Moment::Same {
            inputs.frame = Clock::default().frame(step);
        }
        if allows_views && step > 2 {
            (view.part_origin, view.part_size) = ([4, 6], [10, 8]);
            view.pixel_offset = if step > 8 { [0.25, -0.125] } else { [0.0; 2] };
        }
        let [optimized, written] = renderers.each_mut().map(|renderer| {
            renderer.draw_view(&inputs, &view).unwrap();
            renderer.picture().unwrap()
        });
        assert!(optimized == written, "seed {seed}, step {step}");
    }
}

#[test]
fn random_scenes_are_the_same_when_optimised() {
    for seed in seeds(24) {
        let random = &mut Rng::with_seed(seed);
        assert_same_while_played(&random_chain(random, seed % 2 == 0), seed % 3 == 0, random, seed);
        assert_same_while_played(&random_graph(random).project, false, random, seed);
    }
}

#[test]
fn the_random_chains_do_merge_passes_and_share_memory() {
    let [mut merged, mut shared] = [0; 2];
    for seed in 0..24 {
        let project = random_chain(&mut Rng::with_seed(seed), seed % 2 == 0);
        let report = bench(&project, "");
        let passes = report["passes"].as_array().unwrap();
        merged += passes.iter().filter(|pass| pass["merged_into"].is_string()).count();
        let is_unmerged = passes.iter().all(|pass| pass["merged_into"].is_null());
        shared += usize::from(
            is_unmerged && report["target_bytes"] != bench(&project, "--no-optimize")["target_bytes"],
        );
    }
    assert!(merged > 20 && shared > 0, "{merged} passes are merged, and {shared} scenes only share");
}

fn texts(project: &Project) -> Vec<(String, String)> {
    project.contents(".").into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
}

#[test]
fn random_scenes_are_exported_the_same_when_optimised() {
    for seed in seeds(6) {
        let random = &mut Rng::with_seed(seed);
        let has_deck = seed % 2 == 0;
        let project = random_chain(random, has_deck);
        // The edit replaces every pass, so buffers that were merged or shared become feedback, and the reverse.
        let take = WrittenTake::new(".", "grim.toml").load(texts(&project)).play(0..3, SIZE);
        project.write("a.take", take.load(texts(&random_chain(random, has_deck))).play(3..6, SIZE).bytes());
        let jobs = [
            ". --size 37x21 --frames 1..5 --shard 2/2 --tile 16",
            ". --size 37x21 --frames 2 --samples 3 --shutter 180",
            ". --size 37x21 --frames 2 --format exr",
            "--take a.take",
        ];
        for job in jobs {
            let [optimized, written] = ["", "--no-optimize"].map(|option| {
                _ = std::fs::remove_dir_all(project.path("out"));
                project.run(&format!("render {job} {option} --out out")).succeeds();
                project.contents("out")
            });
            assert!(optimized == written, "seed {seed}: {job}");
        }
    }
}
