//! Renders frames offscreen, to files.
//!
//! Start with [`export_scene`]. A `job` holds the settings, and a `source` says what to draw: a scene or a
//! take. The `exporter` draws the frames, in samples and parts if need be, and a `sink` writes them.
//! `buffers` reads back other outputs than the screen, and `loop_fade` closes the seam of a loop.
//! `existing_files` keeps the export from overwriting what it should not.
//!
//! To add a kind of output, add a sink, a variant of [`OutputKind`] that names it, and an arm in [`write()`].

mod batch;
mod buffers;
pub mod code;
mod existing_files;
mod exporter;
mod filter;
mod fingerprint;
mod job;
mod kind;
mod label;
mod loop_fade;
mod nan_check;
mod parts;
mod probe_command;
mod redraw;
mod references;
mod sampler;
mod samples;
pub mod sink;
mod source;
mod variants;

pub use batch::{BatchItem, batch_items};
pub use existing_files::is_own_picture;
pub use exporter::PipelineCache;
pub use filter::filtered_input;
pub use job::{Job, Shard};
pub use kind::{Destination, OutputKind};
pub use nan_check::NanCheck;
pub use references::References;
pub use samples::Supersampling;
pub use variants::{Variant, Variation, folder_of_template, jobs_of_variants, variants_of};

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use grimoire_diagnostics::{Diagnostic, Report};
use grimoire_media::code::INCOMPLETE_OUTPUT;
use grimoire_media::encode::{GifWriter, MovieSettings, PictureSettings, Wave};
use grimoire_media::files::{PendingFile, create_folder};

use super::code::WRONG_USAGE;
use super::take::Take;
use crate::Result;
use crate::build::{Need, Scene};
use crate::render::Soundtrack;
use crate::render::code::INTERRUPTED;
use crate::render::gpu::RenderOptions;
use exporter::Exporter;
use fingerprint::Fingerprint;
use label::RunLabel;
use loop_fade::{FadingSink, FadingSound};
use sink::{ComparisonSink, Gif, Movie, Pictures, ReadbackQueue, Sink};
use source::{FrameSource, OpenGpu, SceneSource, TakeSource, TakeSurvey};

/// How long an interrupted run goes on encoding the frames that it has drawn.
const TIME_TO_ENCODE: Duration = Duration::from_secs(1);

/// What a count of finished frames counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Drawing,
    /// A GIF is encoded after its last frame is drawn.
    Encoding,
}

/// The callbacks through which an export reports to its caller, and is interrupted.
pub struct Observer<'a> {
    pub tell: &'a dyn Fn(&Report),
    /// Gets the number of finished frames, with a fraction for the current frame, and the total number.
    pub progress: &'a dyn Fn(Activity, f64, u64),
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Observer<'_> {
    /// Fails once the user has interrupted the export.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if (self.is_interrupted)() { Err(Diagnostic::error(INTERRUPTED, "interrupted")) } else { Ok(()) }
    }

    /// After an interruption, any error is only a consequence of the interruption.
    fn stop_for(&self, error: crate::Error) -> Stop {
        if (self.is_interrupted)() { Stop::Interrupted } else { Stop::Failed(error) }
    }

    fn warn(&self, warning: Option<Diagnostic>) {
        (self.tell)(&Report::default().with(warning));
    }
}

/// Why an export ends before its last frame.
enum Stop {
    Interrupted,
    Failed(crate::Error),
}

impl From<crate::Error> for Stop {
    fn from(report: crate::Error) -> Self {
        Self::Failed(report)
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error.into())
    }
}

/// Makes the output's folder, and refuses an output that would replace what it must not.
pub fn prepare_output(job: &Job, inputs: Vec<PathBuf>) -> Result<(), Diagnostic> {
    job.check_frames()?;
    if job.references.is_some() {
        return Ok(());
    }
    create_folder(job.folder())?;
    existing_files::protect(job, inputs)
}

/// What every export needs besides its job and its source.
pub struct Context<'a> {
    pub open_gpu: OpenGpu<'a>,
    pub options: RenderOptions,
    pub pipelines: &'a mut PipelineCache,
    pub observer: &'a Observer<'a>,
}

/// Returns how many frames were written. An interruption is an error.
pub fn export_scene(job: &Job, scene: &Scene, context: Context) -> Result<u64> {
    let job = &Job { buffer_size: buffers::size_of_outputs(scene.plan(), job)?, ..job.clone() };
    prepare_output(job, scene.input_files())?;
    let mut fingerprint = Fingerprint::new(job, context.options);
    fingerprint.add_scene(scene);
    export(job, SceneSource::new(scene), &fingerprint, context)
}

/// Like [`export_scene`], for a take. `permit` checks the permissions that the take's scenes need, before
/// anything is written.
pub fn export_take(
    job: &Job,
    take: &Take,
    permit: impl FnOnce(&[Need]) -> Result<()>,
    mut context: Context,
) -> Result<u64> {
    context.options.samples = context.options.samples.max(take.header.multisamples);
    let mut fingerprint = Fingerprint::new(job, context.options);
    fingerprint.add_take(&take.path, &take.overridden);
    let mut inputs = BTreeSet::from_iter(take.files.clone());
    let mut survey = TakeSurvey::default();
    let mut buffer_sizes = BTreeSet::new();
    let needs = take.load_all_scenes(job.clock.frame(job.whole_range().end - 1).time, |scene| {
        buffer_sizes.insert(buffers::size_of_outputs(scene.plan(), job)?);
        fingerprint.add_scene(scene);
        inputs.extend(scene.input_files());
        survey.add(scene);
        Ok(context.observer.check()?)
    })?;
    if buffer_sizes.len() > 1 {
        let error =
            Diagnostic::error(WRONG_USAGE, "`--buffer` needs a buffer that has one size throughout the take");
        return Err(error
            .note("its scenes and edits must agree on the size, and a transition has no such buffer")
            .into());
    }
    let job = &Job { buffer_size: buffer_sizes.pop_first().flatten(), ..job.clone() };
    permit(&needs)?;
    prepare_output(job, Vec::from_iter(inputs))?;
    let checks_nan = job.kind != OutputKind::Wave && NanCheck::works_on(&(context.open_gpu)()?);
    let probe = checks_nan.then(|| NanCheck::probe(job, take.has_fades || !take.options.effects.is_empty()));
    export(job, TakeSource::new(take, job, probe, survey)?, &fingerprint, context).map_err(|report| {
        let explain = |error: &Diagnostic| {
            let note = "this text is in the take, so an edit of the file does not change it";
            error.clone().hint(error.span.map(|_| note))
        };
        report.with(report.diagnostics.iter().map(explain)).into()
    })
}

fn export(job: &Job, source: impl FrameSource, fingerprint: &Fingerprint, context: Context) -> Result<u64> {
    let Context { open_gpu, options, pipelines, observer } = context;
    if job.kind == OutputKind::Wave {
        return export_sound(
            job,
            looped(source.sound(job, &Wave::takes_sample_rate, open_gpu)?, job),
            observer,
        );
    }
    let label = RunLabel::new(job, fingerprint);
    if job.skips_existing && job.references.is_none() {
        observer.warn(existing_files::check_existing(job, &label)?);
    }
    let mut exporter = Exporter::new(job, source, open_gpu()?, options, pipelines, observer)?;
    if let Some(references) = &job.references {
        return compare(job, references, &mut exporter, observer);
    }
    let unfinished = existing_files::unfinished_pictures(job);
    observer.warn(job.warning());
    let written = write(job, &label, &mut exporter, open_gpu, observer)?;
    for hidden in unfinished {
        _ = std::fs::remove_file(hidden);
    }
    observer.warn(existing_files::check_finished(job, &label)?);
    Ok(written)
}

fn looped<'a>(sound: Box<dyn Soundtrack + 'a>, job: &Job) -> Box<dyn Soundtrack + 'a> {
    match job.loop_fade() {
        Some(fade) => Box::new(FadingSound::new(sound, fade)),
        None => sound,
    }
}

/// Makes the sink for the job's kind of output, and fills it.
fn write(
    job: &Job,
    label: &RunLabel,
    exporter: &mut Exporter<impl FrameSource>,
    open_gpu: OpenGpu,
    observer: &Observer,
) -> Result<u64> {
    let Job { compression, quality, dpi, colorspace, .. } = *job;
    let rate = job.clock.rate;
    match job.kind {
        OutputKind::Folder(format) | OutputKind::Picture(format) => {
            let file_of = Box::new(|number| job.file_of(number));
            let metadata = job.metadata.clone();
            let label = Some(label.text().into());
            let settings = PictureSettings { format, compression, quality, dpi, colorspace, metadata, label };
            deliver(job, exporter, Pictures { file_of, settings }, observer)
        }
        OutputKind::Movie(container) => {
            let sound = exporter.source().sound(job, &|rate| container.takes_sample_rate(rate), open_gpu)?;
            let sample_rate = sound.rate();
            let has_alpha = job.keeps_alpha;
            let settings = MovieSettings {
                container,
                size: job.movie_size(),
                rate,
                seconds: job.seconds(),
                has_alpha,
                sample_rate,
                compression,
                quality,
                metadata: job.metadata.after(job.range().start),
                comment: job.comment(),
            };
            deliver(
                job,
                exporter,
                Movie::create(&job.path, &settings, looped(sound, job), job.clock)?,
                observer,
            )
        }
        OutputKind::Gif => deliver(
            job,
            exporter,
            Gif(GifWriter::create(&job.path, job.saved_size(), rate)?.with_comment(job.comment())),
            observer,
        ),
        OutputKind::Wave | OutputKind::Page => unreachable!("neither is made of frames"),
    }
}

/// Compares the frames with their references, and returns how many were compared. Any mismatch is an error.
fn compare(
    job: &Job,
    references: &References,
    exporter: &mut Exporter<impl FrameSource>,
    observer: &Observer,
) -> Result<u64> {
    const MAX_MISMATCHES_NAMED: usize = 10;
    let mut mismatches = Vec::new();
    let sink = ComparisonSink {
        files_of: Box::new(|number| references.files_of(number - job.warm_up(), &job.path)),
        tolerance: references.tolerance,
        counts_alpha: job.keeps_alpha,
        keeps_range: job.keeps_range(),
        is_linear: job.is_linear(),
        overwrites: job.overwrites,
        mismatches: &mut mismatches,
    };
    let compared = deliver(job, exporter, sink, observer)?;
    if mismatches.is_empty() {
        return Ok(compared);
    }
    let summary = Diagnostic::error(
        code::FRAME_MISMATCH,
        format!("frames that differ: {} of {compared}", mismatches.len()),
    );
    mismatches.truncate(MAX_MISMATCHES_NAMED);
    Err(Report::default().with(mismatches.into_iter().chain([summary])).into())
}

/// Draws the frames into a sink, closes the sink, and returns how many frames it took.
fn deliver(
    job: &Job,
    exporter: &mut Exporter<impl FrameSource>,
    sink: impl Sink,
    observer: &Observer,
) -> Result<u64> {
    match job.loop_fade() {
        Some(fade) => fill(job, exporter, FadingSink::new(sink, fade, job.folder())?, observer),
        None => fill(job, exporter, sink, observer),
    }
}

fn fill(
    job: &Job,
    exporter: &mut Exporter<impl FrameSource>,
    sink: impl Sink,
    observer: &Observer,
) -> Result<u64> {
    let [width, height] = job.saved_size().map(u64::from);
    let bytes_per_pixel = match job.buffer_size {
        // Several layers of floats.
        Some(_) => 192,
        None if job.is_float() => 48,
        None => 12,
    };
    let mut queue = ReadbackQueue::new(sink, job.keeps_alpha, width * height * bytes_per_pixel);
    let drawn = exporter.run(&mut queue).map_err(|error| observer.stop_for(error));
    let drained = queue.drain().map(drop).map_err(|error| observer.stop_for(error));
    let written = queue.written;
    // A GIF is encoded only when its sink closes. If the run is already interrupted, allow a moment to encode
    // some of the frames.
    let deadline = Instant::now() + if (observer.is_interrupted)() { TIME_TO_ENCODE } else { Duration::ZERO };
    let cut_short_at = Cell::new(None);
    let should_continue = |done, total| {
        (observer.progress)(Activity::Encoding, done as f64, total);
        let stops = done < total && (observer.is_interrupted)() && Instant::now() >= deadline;
        cut_short_at.set(stops.then_some(done));
        !stops
    };
    let closed = queue.close(&should_continue);
    let encoded = if cut_short_at.get().is_some() { Err(Stop::Interrupted) } else { Ok(()) };
    conclude(job, drawn.and(drained).and(encoded), closed, cut_short_at.get().unwrap_or(written))?;
    Ok(written)
}

/// Gives a movie or a sound file its final name if it is complete, and otherwise sets the partial file aside.
fn conclude(
    job: &Job,
    run: Result<(), Stop>,
    closed: Result<Option<PendingFile>, Diagnostic>,
    written: u64,
) -> Result<()> {
    let Err(stop) = run else {
        let Some(mut pending_file) = closed? else { return Ok(()) };
        pending_file.count("frames", job.range().end - job.range().start, written);
        return Ok(pending_file.finish()?);
    };
    let kept = closed.ok().flatten().and_then(|pending_file| pending_file.set_aside().ok());
    Err(match stop {
        Stop::Interrupted => {
            let error = Diagnostic::error(
                INTERRUPTED,
                format!("interrupted, with {} written", job.describe(written)),
            );
            let is_folder = matches!(job.kind, OutputKind::Folder(_));
            error.hint(is_folder.then_some("`--skip-existing` carries on from there")).hint(kept).into()
        }
        Stop::Failed(mut report) => {
            report.diagnostics.extend(kept.map(|text| Diagnostic::warning(INCOMPLETE_OUTPUT, text)));
            report
        }
    })
}

fn export_sound(job: &Job, mut mix: Box<dyn Soundtrack + '_>, observer: &Observer) -> Result<u64> {
    let Some(rate) = mix.rate() else {
        let error = Diagnostic::error(code::NO_SOUND, "the scene makes no sound");
        return Err(error.note("that takes a sound pass, or an `audio` or `video` resource").into());
    };
    let range = job.range();
    let count = range.end - range.start;
    let mut wave = Wave::create(&job.path, job.seconds(), rate)?;
    let mut written = 0;
    let run = range.into_iter().try_for_each(|number| {
        if (observer.is_interrupted)() {
            return Err(Stop::Interrupted);
        }
        wave.push(&mix.samples_of(&job.clock, number)?)?;
        written += 1;
        (observer.progress)(Activity::Drawing, written as f64, count);
        Ok(())
    });
    let closed = wave.close().map(|pending_file| (written > 0).then_some(pending_file));
    conclude(job, run, closed, written).map(|()| written)
}
