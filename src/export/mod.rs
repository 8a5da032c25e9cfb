//! Drives the renderer offscreen.

mod album;
mod camera;
mod fingerprint;
mod job;
mod kind;
mod label;
mod neighbours;
mod parts;
mod samples;

pub use album::{Leaf, leaves};
pub use job::{Job, Shard};
pub use kind::Kind;
pub use samples::Sampling;

use crate::encode::{Animation, Claim, MovieSettings, PictureSettings, Wave, create_folder};
use crate::gpu::{Gpu, Pipelines, RenderOptions};
use crate::handle::TargetId;
use crate::input::media::Pace;
use crate::load::Scene;
use crate::render::{Mix, Renderer, prepare};
use crate::sink::{Gif, Movie, Outlet, Pictures, Sink};
use crate::source::{Diagnostic, Report};
use camera::Camera;
use label::Label;
use parts::Parts;

type Outcome<T> = Result<T, Box<Report>>;

/// Whoever watches an export.
pub struct Observer<'a> {
    pub tell: &'a dyn Fn(&Report),
    /// Hears how many frames are through, and how many there are.
    pub progress: &'a dyn Fn(f64, u64),
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Observer<'_> {
    fn warn(&self, warning: Option<Diagnostic>) {
        (self.tell)(&Report::default().with(warning));
    }
}

/// Why an export ends before its last frame.
enum Stop {
    Interrupted,
    Failed(Box<Report>),
}

impl From<Box<Report>> for Stop {
    fn from(report: Box<Report>) -> Self {
        Self::Failed(report)
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error.into())
    }
}

/// Returns how many frames it wrote. To be interrupted is an error. The pipelines are kept for the next export.
pub fn export(
    job: &Job,
    scene: &Scene,
    open: impl FnOnce() -> Outcome<Gpu>,
    options: RenderOptions,
    pipelines: &mut Pipelines,
    observer: &Observer,
) -> Outcome<u64> {
    job.check_size()?;
    create_folder(job.folder())?;
    neighbours::protect_inputs(job, scene)?;
    if job.kind == Kind::Wave {
        return export_sound(job, Mix::open(scene, &job.clock, Wave::takes_sample_rate, open)?, observer);
    }
    let label = Label::new(job, scene, &options);
    if job.skips_existing {
        observer.warn(neighbours::check_existing(job, &label)?);
    }
    let unfinished = neighbours::unfinished_pictures(job);
    let gpu = open()?;
    let mut camera = set_up(job, scene, &gpu, options, pipelines)?;
    (observer.tell)(camera.renderer.warnings());
    observer.warn(job.warning());

    let Job { size, compression, quality, dpi, .. } = *job;
    let rate = job.clock.rate;
    let written = match job.kind {
        Kind::Folder(format) | Kind::Picture(format) => {
            let file_of = Box::new(|number| job.file_of(number));
            let settings =
                PictureSettings { format, compression, quality, dpi, label: Some(label.text().into()) };
            deliver(job, &mut camera, Pictures { file_of, settings }, observer)?
        }
        Kind::Movie(container) => {
            let mix =
                Mix::open(scene, &job.clock, |rate| container.takes_sample_rate(rate), || Ok(gpu.clone()))?;
            let sample_rate = (!mix.is_silent()).then_some(mix.rate);
            let has_alpha = job.keeps_alpha;
            let settings = MovieSettings {
                container,
                size,
                rate,
                seconds: job.seconds(),
                has_alpha,
                sample_rate,
                compression,
                quality,
            };
            deliver(job, &mut camera, Movie::create(&job.path, &settings, mix, job.clock)?, observer)?
        }
        Kind::Gif => deliver(job, &mut camera, Gif(Animation::create(&job.path, size, rate)?), observer)?,
        Kind::Wave => unreachable!("sound alone has no frames"),
    };
    for hidden in unfinished {
        _ = std::fs::remove_file(hidden);
    }
    observer.warn(neighbours::check_finished(job, &label)?);
    Ok(written)
}

fn set_up(
    job: &Job,
    scene: &Scene,
    gpu: &Gpu,
    options: RenderOptions,
    pipelines: &mut Pipelines,
) -> Outcome<Camera> {
    let keeps_screen = scene.plan().targets[TargetId::SCREEN].is_held;
    let parts = if keeps_screen { Parts::whole(job.size) } else { Parts::within(job.size, gpu.max_side) };
    let options = RenderOptions {
        size: job.size,
        part_size: parts.size(),
        tile_side: job.tile_side,
        is_float: job.is_float(),
        ..options
    };
    *pipelines = prepare(gpu, scene, &options, pipelines)?;
    let renderer = Renderer::with(gpu, scene, options, pipelines, Pace::default())?;
    Ok(Camera::new(job, renderer, parts)?)
}

/// Returns how many frames the sink took.
fn deliver(job: &Job, camera: &mut Camera, sink: impl Sink, observer: &Observer) -> Outcome<u64> {
    let [width, height] = job.size.map(u64::from);
    let bytes_per_pixel = if job.is_float() { 48 } else { 12 };
    let mut outlet = Outlet::new(sink, job.keeps_alpha, width * height * bytes_per_pixel);
    let drawn = draw(job, camera, &mut outlet, observer);
    let drained = outlet.drain().map(drop).map_err(Stop::from);
    let written = outlet.written;
    let closed = outlet.close(&|done, total| (observer.progress)(done as f64, total));
    conclude(job, drawn.and(drained), closed, written)?;
    Ok(written)
}

/// Gives a movie or a sound its name if it is whole, and otherwise sets it aside.
fn conclude(
    job: &Job,
    run: Result<(), Stop>,
    closed: Result<Option<Claim>, Diagnostic>,
    written: u64,
) -> Outcome<()> {
    let Err(stop) = run else { return Ok(closed?.map_or(Ok(()), Claim::finish)?) };
    let aside = closed.ok().flatten().and_then(|claim| claim.set_aside().ok());
    let kept = aside.map(|path| format!("what there is so far plays from `{}`", path.display()));
    Err(match stop {
        Stop::Interrupted => {
            let error = Diagnostic::error(format!("interrupted, with {} written", job.describe(written)));
            let is_folder = matches!(job.kind, Kind::Folder(_));
            error.hint(is_folder.then(|| "`--skip-existing` carries on from there".into())).hint(kept).into()
        }
        Stop::Failed(mut report) => {
            report.diagnostics.extend(kept.map(Diagnostic::warning));
            report
        }
    })
}

/// Frames that are not wanted are drawn only if later ones depend on them.
fn draw(
    job: &Job,
    camera: &mut Camera,
    outlet: &mut Outlet<impl Sink>,
    observer: &Observer,
) -> Result<(), Stop> {
    let range = job.range();
    let has_state = camera.renderer.scene().plan().has_state;
    let Some(last) = range.clone().rev().find(|&number| job.wants(number)) else { return Ok(()) };
    let first = if has_state || camera.renderer.playback.hears_skipped_frames() { 0 } else { range.start };
    let first_counted = if has_state { 0 } else { range.start };
    let mut told = Vec::new();
    for number in first..=last {
        if (observer.is_interrupted)() {
            return Err(Stop::Interrupted);
        }
        let tell_share = |share: f64| {
            let done = number as f64 + share - first_counted as f64;
            (observer.progress)(done.max(0.0), last + 1 - first_counted);
        };
        let watcher = |share| {
            tell_share(share);
            if (observer.is_interrupted)() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
        };
        let frame = job.clock.frame(number);
        let is_wanted = job.wants(number);
        if is_wanted || has_state {
            let drawn = camera.draw(number, &frame.into(), is_wanted.then_some(&mut *outlet), &watcher);
            drawn.map_err(
                |error| if (observer.is_interrupted)() { Stop::Interrupted } else { error.into() },
            )?;
            outlet.keep_up()?;
        } else {
            camera.renderer.playback.skip(&frame);
        }
        for warning in camera.renderer.media_faults() {
            if !warning.is_error() && !told.contains(&warning) {
                (observer.tell)(&camera.renderer.scene().report([warning.clone()]));
                told.push(warning);
            }
        }
        tell_share(1.0);
    }
    Ok(())
}

fn export_sound(job: &Job, mut mix: Mix, observer: &Observer) -> Outcome<u64> {
    if mix.is_silent() {
        let error = Diagnostic::error("the scene makes no sound");
        return Err(error.note("that takes a sound pass, or an `audio` or `video` resource").into());
    }
    let range = job.range();
    let count = range.end - range.start;
    let mut wave = Wave::create(&job.path, job.seconds(), mix.rate)?;
    let mut written = 0;
    let run = range.into_iter().try_for_each(|number| {
        if (observer.is_interrupted)() {
            return Err(Stop::Interrupted);
        }
        wave.push(&mix.samples_of(&job.clock, number)?)?;
        written += 1;
        (observer.progress)(written as f64, count);
        Ok(())
    });
    let closed = wave.close().map(|claim| Some(claim).filter(|_| written > 0));
    conclude(job, run, closed, written).map(|()| written)
}
