//! The commands that play a scene and time it.

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::files::{Protection, write_whole};

use super::arguments::{Bench, Play};
use super::console::{mention, say, say_json, tell};
use super::main_loop::with_devices;
use super::permissions::{require, with_remembered};
use super::{Outcome, load};
use crate::app::bench::{self, Results, Run, Settings, Subject, Verdict};
use crate::build::LoadOptions;
use crate::render::gpu::{Gpu, RenderOptions, RunOptions};

const USUAL_MAX_SLOWDOWN: f64 = 0.1;

#[cfg(not(feature = "window"))]
pub fn play(_: Play) -> Outcome {
    let error = Diagnostic::error(
        grimoire_diagnostics::code::TODO,
        "this grimoire was built without the `window` feature",
    );
    Err(error.note("`grimoire render` needs no window").into())
}

#[cfg(feature = "window")]
pub fn play(arguments: Play) -> Outcome {
    use super::arguments::PerformingArguments;
    use super::console::{exit_at_once, on_interrupt};
    use crate::app::live;
    use crate::render::Clock;
    use crate::scene::main_file;

    let input_files = super::rendering::examine(&arguments.inputs.input)?;
    let PerformingArguments { osc, midi, output, send, take, transition, fade } = arguments.performing;
    if arguments.scenes.len() > live::MAX_SCENES {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("a set can have at most {} scenes", live::MAX_SCENES),
        )
        .into());
    }
    let input_colorspace = arguments.inputs.colorspace.unwrap_or_default();
    let options = live::Options {
        load: LoadOptions { awaits_media: true, input_files, input_colorspace, ..arguments.load.into() },
        run: RunOptions {
            prepares_culled_passes: true,
            ..arguments.device.options([arguments.width, arguments.height]).into()
        },
        adapter: arguments.device.adapter.into(),
        scenes: arguments.scenes,
        fade_seconds: fade.unwrap_or(if transition.is_some() { 1.0 } else { 0.0 }),
        transition,
        osc,
        midi,
        output,
        send,
        take,
        scale: arguments.scale,
        fixed_rate: arguments.fps.flatten().or(arguments.record.then_some(Clock::default().rate)),
        records: arguments.record,
        is_full_screen: arguments.fullscreen,
        tell,
        mention,
        exit_at_once,
    };
    // A missing path is a typo, so fail now. Other errors open the window, and wait for an edit to fix them.
    for path in options.scenes.iter().chain(&options.transition).filter(|path| !main_file(path).exists()) {
        load(path, &options.load)?;
    }
    live::play(options, on_interrupt)
}

pub fn bench(arguments: Bench) -> Outcome {
    let baseline = arguments
        .baseline
        .as_ref()
        .map(|path| Results::read_baseline(path, arguments.size, arguments.skip_unchanged))
        .transpose()?;
    let settings = Settings {
        render: RenderOptions {
            skips_unchanged: arguments.skip_unchanged,
            ..arguments.device.options(arguments.size)
        },
        warm_up_frames: arguments.warm_up,
        frames: arguments.frames,
        runs_culled_passes: arguments.all_passes,
        uses_timestamps: !arguments.no_timestamps,
    };
    let options = LoadOptions::from(arguments.load);
    let mut subjects = Vec::new();
    for path in std::iter::once(&arguments.scene).chain(&arguments.vs) {
        let started = Instant::now();
        let scene = load(path, &with_remembered(path, options.clone()))?;
        tell(&require(&scene, path)?);
        subjects.push(Subject { name: path.display().to_string(), scene, load_time: started.elapsed() });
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
            let run = Run::new(&gpu, subject, &settings)?;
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
        return verdict.map_or(Ok(()), pronounce);
    };
    // If the driver has no name, a stored baseline's adapter may end with the comma that would precede the name.
    let is_same_adapter = baseline.adapter.trim_end_matches([',', ' ']) == results.adapter;
    if !is_same_adapter || baseline.has_timestamps != results.has_timestamps {
        let how = if baseline.has_timestamps { "with" } else { "without" };
        let warning =
            Diagnostic::warning(grimoire_diagnostics::code::TODO, "the baseline was measured in another way");
        tell(&warning.note(format!("on {}, {how} timestamps", baseline.adapter)).into());
    }
    pronounce(results.against_baseline(
        &baseline,
        arguments.max_slowdown.unwrap_or(USUAL_MAX_SLOWDOWN),
        bench::free_share,
    ))
}

fn pronounce(verdict: Verdict) -> Outcome {
    match verdict {
        Verdict::Passes(news) => mention(&news),
        Verdict::TooNoisy(warning) => tell(&warning.into()),
        Verdict::Fails(error) => return Err(error.into()),
    }
    Ok(())
}
