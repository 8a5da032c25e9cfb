//! `grimoire bench`: times a scene. The work is in [`crate::app::bench`].

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::files::{Protection, write_whole};

use super::arguments::BenchArguments;
use super::console::{mention, say, say_json, tell};
use super::load;
use super::main_loop::with_devices;
use super::permissions::{require, with_remembered};
use crate::Result;
use crate::app::bench::{self, BenchOptions, BenchResults, BenchScene, Benchmark, GateVerdict};
use crate::app::code;
use crate::build::BuildOptions;
use crate::render::gpu::{Gpu, RenderOptions};

const DEFAULT_MAX_SLOWDOWN: f64 = 0.1;

pub fn bench(arguments: BenchArguments) -> Result<()> {
    let settings = BenchOptions {
        render: RenderOptions {
            skips_unchanged: arguments.skip_unchanged,
            ..arguments.device.options(arguments.size)
        },
        warm_up_frames: arguments.warm_up,
        frames: arguments.frames,
        runs_culled_passes: arguments.all_passes,
        uses_timestamps: !arguments.no_timestamps,
    };
    let baseline =
        arguments.baseline.as_ref().map(|path| BenchResults::read_baseline(path, &settings)).transpose()?;
    let options = BuildOptions::from(arguments.load);
    let mut subjects = Vec::new();
    for path in std::iter::once(&arguments.scene).chain(&arguments.vs) {
        let started = Instant::now();
        let scene = load(path, &with_remembered(path, options.clone()))?;
        tell(&require(&scene, path)?);
        subjects.push(BenchScene { name: path.display().to_string(), scene, load_time: started.elapsed() });
    }
    if let Some(trace) = &arguments.trace {
        let inputs = subjects.iter().flat_map(|subject| subject.scene.input_files());
        // A user may type `--trace a.frag` in the belief that the option takes no file. The shader must survive that.
        Protection::new(inputs.chain(arguments.baseline), arguments.overwrite)
            .check_unnamed(trace, bench::is_trace)?;
    }
    let gpu = Gpu::open(&arguments.device.adapter.into())?;
    let mut runs = Vec::new();
    let results = with_devices(subjects.iter().map(|subject| &subject.scene), || {
        for subject in &subjects {
            let run = Benchmark::new(&gpu, subject, &settings)?;
            tell(run.renderer.warnings());
            runs.push(run);
        }
        bench::measure(&mut runs, &settings)
    })?;
    if arguments.json {
        say_json(&results)
    } else {
        say(&results)
    }
    if let Some(path) = arguments.trace {
        write_whole(&path, |file| Ok(serde_json::to_writer(file, &bench::trace(&runs))?))?;
    }
    let Some(baseline) = baseline else {
        let verdict = arguments.max_slowdown.and_then(|allowed| results.against_other(allowed));
        return verdict.map_or(Ok(()), report_verdict);
    };
    // If the driver has no name, a stored baseline's adapter may end with the comma that would precede the name.
    let is_same_adapter = baseline.adapter.trim_end_matches([',', ' ']) == results.adapter;
    if !is_same_adapter || baseline.has_timestamps != results.has_timestamps {
        let how = if baseline.has_timestamps { "with" } else { "without" };
        let warning =
            Diagnostic::warning(code::BASELINE_MISMATCH, "the baseline was measured in another way");
        tell(&warning.note(format!("on {}, {how} timestamps", baseline.adapter)).into());
    }
    report_verdict(results.against_baseline(
        &baseline,
        arguments.max_slowdown.unwrap_or(DEFAULT_MAX_SLOWDOWN),
        bench::free_share,
    ))
}

fn report_verdict(verdict: GateVerdict) -> Result<()> {
    match verdict {
        GateVerdict::Passes(summary) => mention(&summary),
        GateVerdict::TooNoisy(warning) => tell(&warning.into()),
        GateVerdict::Fails(error) => return Err(error.into()),
    }
    Ok(())
}
