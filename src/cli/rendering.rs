//! The `render` command.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Outcome;
use super::arguments::Render;
use super::console::{FineBar, exit_for_wrong_usage, is_interrupted, mention, on_interrupt, say, tell};
use super::main_loop::with_devices;
use super::values::Input;
use crate::encode::Container;
use crate::export::{Job, Kind, Leaf, Observer, References, Sampling, export, export_take, leaves};
use crate::gpu::{AdapterChoice, Gpu, RenderOptions};
use crate::input::{Clock, Given};
use crate::interface::Stage;
use crate::load::{LoadOptions, Scene};
use crate::program::Probe;
use crate::render::Prepared;
use crate::sink::Tolerance;
use crate::source::{Diagnostic, Report, count_of};
use crate::take::Take;

/// What all exports of one command share.
struct Studio {
    scene: PathBuf,
    load: LoadOptions,
    render: RenderOptions,
    adapter: AdapterChoice,
    /// Unless they are stated, these come from the inputs.
    size: Option<[u32; 2]>,
    rate: Option<f64>,
    gpu: OnceCell<Gpu>,
    pipelines: Prepared,
}

fn open_once(gpu: &OnceCell<Gpu>, adapter: &AdapterChoice) -> Result<Gpu, Box<Report>> {
    match gpu.get() {
        Some(open) => Ok(open.clone()),
        None => Gpu::open(adapter).map(|new| gpu.get_or_init(|| new).clone()),
    }
}

impl Studio {
    /// Completes the job with what a take says.
    fn open_take(&self, job: &mut Job, path: &Path, scene: Option<&Path>) -> Result<Take, Diagnostic> {
        let take = Take::open(path, scene, self.load.clone())?;
        job.size = self.size.unwrap_or(take.size);
        job.clock.rate = self.rate.unwrap_or(take.header.rate);
        let count = ((take.seconds - job.clock.start) * job.clock.rate + 1.0 + 1e-6) as u64;
        if job.clock.start < 0.0 || job.frames.as_ref().map_or(1, |frames| frames.end) > count {
            let error = Diagnostic::error(format!(
                "the take has {} from that start on",
                count_of(count as usize, "frame")
            ));
            return Err(error.note(format!("it runs from 0 to {:.2} seconds", take.seconds)));
        }
        if !matches!(job.kind, Kind::Picture(_)) {
            job.frames.get_or_insert(0..count);
        }
        Ok(take)
    }

    /// Loads the scene with its inputs, and completes the job with what they say.
    fn load(&self, job: &mut Job, inputs: &[Input]) -> Result<Scene, Box<Report>> {
        let mut given = examine(inputs)?;
        job.size = self.size.or(given.iter().find_map(|given| given.facts.size)).unwrap_or(job.size);
        job.clock.rate =
            self.rate.or(given.iter().find_map(|given| given.facts.rate)).unwrap_or(job.clock.rate);
        let lacks_length = job.frames.is_none() && !matches!(job.kind, Kind::Picture(_));
        let measure = given.iter().position(|given| given.facts.length.is_some()).filter(|_| lacks_length);
        if let Some(index) = measure {
            given[index].plays_once = true;
        }
        let probe = (job.kind != Kind::Wave).then_some(Probe::Alarm { is_alpha_dropped: !job.keeps_alpha });
        let mut options = LoadOptions { given, allows_views: job.needs_views(), probe, ..self.load.clone() };
        let mut scene = Scene::load(&self.scene, &options)?;
        let is_unable =
            || open_once(&self.gpu, &self.adapter).is_ok_and(|gpu| !gpu.can_probe(Stage::Fragment));
        if options.probe.take().is_some() && is_unable() {
            scene = Scene::load(&self.scene, &options)?;
        }
        if !job.is_in_album {
            tell(scene.warnings());
        }
        if let Some(index) = measure {
            let given = &options.given[index];
            let frames = given.frames(scene.given_cuts()[index], job.clock.start, job.clock.rate);
            let too_late =
                || Diagnostic::error(format!("`{}` has ended before the first frame", given.path.display()));
            job.frames = Some(0..frames.filter(|count| *count > 0).ok_or_else(too_late)?);
        }
        Ok(scene)
    }

    fn export(
        &mut self,
        job: &Job,
        scene: &Scene,
        tell: &(dyn Fn(&Report) + Sync),
        progress: &(dyn Fn(f64, u64) + Sync),
    ) -> Result<u64, Box<Report>> {
        let Self { gpu, adapter, pipelines, render, .. } = self;
        with_devices([scene], move || {
            let open = || open_once(gpu, adapter);
            export(
                job,
                scene,
                open,
                *render,
                pipelines,
                &Observer { tell, progress, is_interrupted: &is_interrupted },
            )
        })
    }
}

pub fn examine(inputs: &[Input]) -> Result<Vec<Given>, Diagnostic> {
    inputs.iter().map(|input| Given::examine(input.name.clone(), input.path.clone())).collect()
}

fn references_of(arguments: &Render) -> Result<Option<References>, Diagnostic> {
    let comparing = &arguments.comparing;
    let tolerance = Tolerance { levels: comparing.tolerance, outliers: comparing.outliers };
    let open = |path: &PathBuf| References::open(path, tolerance, arguments.frames.is_none());
    comparing.compare.as_ref().map(open).transpose()
}

fn output_of(arguments: &Render, references: Option<&References>) -> Result<(Kind, PathBuf), Diagnostic> {
    let path = arguments.out.clone().or(references.map(References::usual_folder));
    let path = path.expect("one of the two options is required");
    let kind = Kind::of(&path, arguments.format)?;
    let Some(references) = references else { return Ok((kind, path)) };
    if !matches!(kind, Kind::Folder(_)) {
        return Err(Diagnostic::error("with `--compare`, `--out` is a folder for the differences"));
    }
    let format = arguments.format.unwrap_or(references.format);
    Ok((if references.range().is_some() { Kind::Folder(format) } else { Kind::Picture(format) }, path))
}

fn job_of(arguments: &Render, references: Option<References>) -> Result<Job, Diagnostic> {
    let albums = arguments.inputs.input.iter().filter(|input| input.path.is_dir()).count();
    if albums > 0 && references.is_some() {
        return Err(Diagnostic::error("`--compare` is for frames, so no `--input` can be a folder"));
    }
    let (kind, path) = output_of(arguments, references.as_ref())?;
    let job = Job {
        kind,
        path,
        size: RenderOptions::default().size,
        clock: Clock { start: arguments.start, date: arguments.date, ..Clock::default() },
        frames: arguments.frames.clone().or_else(|| references.as_ref()?.range()),
        shard: arguments.shard,
        skips_existing: arguments.skip_existing,
        keeps_alpha: arguments.alpha,
        compression: arguments.compression,
        quality: arguments.quality,
        dpi: arguments.dpi,
        sampling: Sampling { count: arguments.samples, shutter: arguments.shutter },
        tile_side: arguments.tile,
        is_in_album: false,
        references,
    };
    if albums > 1 {
        return Err(Diagnostic::error("only one `--input` can be a folder"));
    }
    if albums == 1 && !matches!(job.kind, Kind::Folder(_)) {
        let error = Diagnostic::error("a folder of pictures needs a folder to write to");
        return Err(
            error.note("to play them as a clip, name them by a pattern, as in `--input frames/%04d.png`")
        );
    }
    if job.kind == Kind::Movie(Container::Stream) && std::io::stdout().is_terminal() {
        let error = Diagnostic::error("`--out -` writes a movie, and standard output is a terminal");
        return Err(error.note("send it to a program, as in `--out - | ffmpeg -i - out.mkv`"));
    }
    // Where each picture keeps its own format, the quality is for the JPEGs among them.
    let has_mixed_formats = albums == 1 && arguments.format.is_none();
    Job { quality: job.quality.filter(|_| !has_mixed_formats), ..job.clone() }.check()?;
    Ok(job)
}

pub fn render(arguments: Render) -> Outcome {
    let references = references_of(&arguments)?;
    let mut job = job_of(&arguments, references).unwrap_or_else(|mistake| exit_for_wrong_usage(mistake));
    let inputs = arguments.inputs.input;
    let mut studio = Studio {
        scene: arguments.scene.clone().unwrap_or(".".into()),
        load: LoadOptions { keeps_alpha: arguments.alpha, ..arguments.load.into() },
        render: arguments.device.options(job.size),
        adapter: arguments.device.adapter.into(),
        size: arguments.size.or(job.references.as_ref().map(|references| references.size)),
        rate: arguments.fps,
        gpu: OnceCell::new(),
        pipelines: Prepared::default(),
    };
    if let Some(index) = inputs.iter().position(|input| input.path.is_dir()) {
        let leaves = leaves(&inputs[index].path, &job, arguments.format)?;
        return filter_album(&mut studio, leaves, inputs, index, &job.path);
    }
    let written = if let Some(path) = &arguments.take {
        let take = studio.open_take(&mut job, path, arguments.scene.as_deref())?;
        tell(&Report::default().with(take.warnings.clone()));
        let open = || open_once(&studio.gpu, &studio.adapter);
        with_bar(|tell, progress| {
            export_take(
                &job,
                &take,
                open,
                studio.render,
                &Observer { tell, progress, is_interrupted: &is_interrupted },
            )
        })?
    } else {
        let scene = studio.load(&mut job, &inputs)?;
        with_bar(|tell, progress| studio.export(&job, &scene, tell, progress))?
    };
    if let Some(references) = &job.references {
        say(format_args!("{} as in {}", job.describe(written), references.path().display()));
    } else if job.kind == Kind::Movie(Container::Stream) {
        mention(&format!("wrote {} to standard output", job.describe(written)));
    } else {
        say(format_args!("wrote {} to {}", job.describe(written), job.path.display()));
    }
    Ok(())
}

fn with_bar<T>(work: impl FnOnce(&(dyn Fn(&Report) + Sync), &(dyn Fn(f64, u64) + Sync)) -> T) -> T {
    on_interrupt(Box::new(|| {}));
    let bar = FineBar::new("frames");
    work(&|report| bar.tell(report), &|done, total| bar.set(done, total))
}

/// A picture that fails does not keep the others from their results. `index` is that of the folder among the inputs.
fn filter_album(
    studio: &mut Studio,
    leaves: Vec<Leaf>,
    mut inputs: Vec<Input>,
    index: usize,
    out: &Path,
) -> Outcome {
    on_interrupt(Box::new(|| {}));
    let bar = FineBar::new("pictures");
    let total = leaves.len() as u64;
    let told = Mutex::new(HashSet::new());
    // What is wrong with the scene is wrong for every picture, and is said once.
    let is_news = |report: &Report| told.lock().is_ok_and(|mut told| told.insert(report.render(false)));
    let tell_once = |report: &Report| {
        if is_news(report) {
            bar.tell(report);
        }
    };
    let mut written = 0;
    let mut failures = 0;
    for (number, Leaf { input, mut job }) in leaves.into_iter().enumerate() {
        inputs[index].path = input;
        let progress = |done: f64, frames: u64| bar.set(number as f64 + done / frames as f64, total);
        let outcome = studio.load(&mut job, &inputs).and_then(|scene| {
            tell_once(scene.warnings());
            studio.export(&job, &scene, &tell_once, &progress)
        });
        if is_interrupted() {
            let error =
                Diagnostic::error(format!("interrupted, with {} written", count_of(written, "picture")));
            return Err(error.note("`--skip-existing` carries on from there").into());
        }
        match outcome {
            Ok(count) => written += count as usize,
            Err(report) if is_news(&report) => {
                bar.tell(&report);
                failures += 1;
            }
            Err(_) => return Err(Diagnostic::error("that fault keeps every picture from its result").into()),
        }
    }
    drop(bar);
    say(format_args!("wrote {} to {}", count_of(written, "picture"), out.display()));
    if failures > 0 {
        return Err(Diagnostic::error(format!("{} got no result", count_of(failures, "picture"))).into());
    }
    Ok(())
}
