//! Drives the renderer offscreen.

mod fingerprint;
mod job;
mod label;
mod neighbours;

pub use job::{Job, Kind, Shard};

use crate::encode::{Animation, Claim, MovieSettings, Wave, create_folder};
use crate::gpu::{Gpu, RenderOptions};
use crate::load::Scene;
use crate::render::{Mix, Renderer};
use crate::sink::{Gif, Movie, Outlet, Pictures, Sink};
use crate::source::{Diagnostic, Report};
use label::Label;

type Outcome<T> = Result<T, Box<Report>>;

/// Whoever watches an export.
pub struct Observer<'a> {
    pub tell: &'a dyn Fn(&Report),
    /// Hears how many frames are through, and how many there are.
    pub progress: &'a dyn Fn(u64, u64),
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

/// Returns how many frames it wrote. To be interrupted is an error.
pub fn export(
    job: &Job,
    scene: &Scene,
    open: impl FnOnce() -> Outcome<Gpu>,
    options: RenderOptions,
    observer: &Observer,
) -> Outcome<u64> {
    create_folder(job.folder())?;
    neighbours::protect_inputs(job, scene)?;
    if job.kind == Kind::Wave {
        return export_sound(job, Mix::open(scene, &job.clock, open)?, observer);
    }
    let label = Label::new(job, scene, &options);
    if job.skips_existing {
        observer.warn(neighbours::check_existing(job, &label)?);
    }
    let unfinished = neighbours::unfinished_pictures(job);
    let gpu = open()?;
    let mut renderer = Renderer::new(&gpu, scene, RenderOptions { is_float: job.is_float(), ..options })?;
    (observer.tell)(renderer.warnings());
    observer.warn(job.warning(options.size));

    let size = options.size;
    let rate = job.clock.rate;
    let compression = job.compression;
    let written = match job.kind {
        Kind::Folder(format) | Kind::Picture(format) => {
            let file_of = Box::new(|number| job.file_of(number));
            let pictures = Pictures { file_of, format, compression, label: Some(label.text().into()) };
            deliver(job, &mut renderer, pictures, observer)?
        }
        Kind::Movie(container) => {
            let mix = Mix::open(scene, &job.clock, || Ok(gpu.clone()))?;
            let settings = MovieSettings { container, size, rate, has_sound: !mix.is_silent(), compression };
            deliver(job, &mut renderer, Movie::create(&job.path, &settings, mix, job.clock)?, observer)?
        }
        Kind::Gif => deliver(job, &mut renderer, Gif(Animation::create(&job.path, size, rate)?), observer)?,
        Kind::Wave => unreachable!("sound alone has no frames"),
    };
    for hidden in unfinished {
        _ = std::fs::remove_file(hidden);
    }
    observer.warn(neighbours::check_finished(job, &label)?);
    Ok(written)
}

/// Returns how many frames the sink took.
fn deliver(job: &Job, renderer: &mut Renderer, sink: impl Sink, observer: &Observer) -> Outcome<u64> {
    let [width, height] = renderer.whole_view().size.map(u64::from);
    let bytes_per_pixel = if job.is_float() { 48 } else { 12 };
    let mut outlet = Outlet::new(sink, job.keeps_alpha, width * height * bytes_per_pixel);
    let drawn = draw(job, renderer, &mut outlet, observer);
    let drained = outlet.drain().map(drop).map_err(Stop::from);
    let written = outlet.written;
    conclude(job, drawn.and(drained), outlet.close(observer.progress), written)?;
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
    renderer: &mut Renderer,
    outlet: &mut Outlet<impl Sink>,
    observer: &Observer,
) -> Result<(), Stop> {
    let range = job.range();
    let has_state = renderer.scene().plan().has_state;
    let view = renderer.whole_view();
    let Some(last) = range.clone().rev().find(|&number| job.wants(number)) else { return Ok(()) };
    let first = if has_state || renderer.playback.hears_skipped_frames() { 0 } else { range.start };
    let first_counted = if has_state { 0 } else { range.start };
    let mut told = Vec::new();
    for number in first..=last {
        if (observer.is_interrupted)() {
            return Err(Stop::Interrupted);
        }
        let frame = job.clock.frame(number);
        let is_wanted = job.wants(number);
        if is_wanted || has_state {
            let mut commands = renderer.record(&frame.into(), &view)?;
            renderer.check_media()?;
            if is_wanted {
                outlet.take(number, &renderer.runner, &mut commands)?;
            }
            renderer.runner.submit(commands)?;
            outlet.keep_up()?;
        } else {
            renderer.playback.skip(&frame);
        }
        for warning in renderer.media_faults() {
            if !warning.is_error() && !told.contains(&warning) {
                (observer.tell)(&renderer.scene().report([warning.clone()]));
                told.push(warning);
            }
        }
        (observer.progress)((number + 1).saturating_sub(first_counted), last + 1 - first_counted);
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
    let mut wave = Wave::create(&job.path, count as f64 / job.clock.rate)?;
    let mut written = 0;
    let run = range.into_iter().try_for_each(|number| {
        if (observer.is_interrupted)() {
            return Err(Stop::Interrupted);
        }
        wave.push(&mix.samples_of(&job.clock, number)?)?;
        written += 1;
        (observer.progress)(written, count);
        Ok(())
    });
    let closed = wave.close().map(|claim| Some(claim).filter(|_| written > 0));
    conclude(job, run, closed, written).map(|()| written)
}
