//! Drives the renderer offscreen. Drawing, readback and encoding overlap, and memory stays bounded.

mod job;
mod mix;

use std::path::Path;

pub use job::{Job, Kind, Shard};

use crate::encode::{self, Animation, Movie, MovieSettings, Pool, Wave, create_folder};
use crate::gpu::{Capture, Gpu, Moment, Readback, RenderOptions, Renderer};
use crate::load::Scene;
use crate::source::{Diagnostic, Report};
use mix::Mix;

type Outcome<T> = Result<T, Box<Report>>;

/// Whoever watches an export.
pub struct Observer<'a> {
    pub tell: &'a dyn Fn(&Report),
    /// Hears how many frames are through, and how many there are.
    pub progress: &'a dyn Fn(u64, u64),
    pub is_interrupted: &'a dyn Fn() -> bool,
}

/// What is left to do for a frame once a worker is through with it. That must be done in order.
enum Prepared {
    Saved,
    Planes(Vec<u8>),
    Indexed(gif::Frame<'static>),
}

enum Output {
    Pictures,
    Movie(Movie),
    Gif(Animation),
}

struct Writer<'a> {
    job: &'a Job,
    output: Output,
    mix: Mix<'a>,
    pool: Pool<Result<Prepared, Diagnostic>>,
    written: u64,
}

impl<'a> Writer<'a> {
    fn new(job: &'a Job, scene: &'a Scene, gpu: &Gpu, size: [u32; 2]) -> Outcome<Self> {
        let (rate, compression, mut mix) = (job.clock.rate, job.compression, Mix::silent(scene));
        let output = match job.kind {
            Kind::Movie(container) => {
                mix = Mix::open(scene, || Ok(gpu.clone()))?;
                let settings =
                    MovieSettings { container, size, rate, has_sound: !mix.is_silent(), compression };
                Output::Movie(Movie::create(&job.path, &settings)?)
            }
            Kind::Gif => Output::Gif(Animation::create(&job.path, size, rate)?),
            _ => Output::Pictures,
        };
        let bytes_per_frame = u64::from(size[0]) * u64::from(size[1]) * if job.is_float() { 48 } else { 12 };
        Ok(Self { job, output, mix, pool: Pool::new(bytes_per_frame), written: 0 })
    }

    fn push(&mut self, number: u64, capture: Capture) -> Outcome<()> {
        let (&Job { kind, keeps_alpha, compression, .. }, file) = (self.job, self.job.file_of(number));
        let oldest = self.pool.push(move || {
            let image = capture.image(keeps_alpha)?;
            match kind {
                Kind::Folder(format) | Kind::Picture(format) => {
                    encode::save(image, &file, format, compression).map(|()| Prepared::Saved)
                }
                Kind::Gif => Ok(Prepared::Indexed(Animation::prepare(image.into_rgba8(), compression))),
                Kind::Movie(container) => {
                    let has_full_colour = container.has_full_colour([image.width(), image.height()]);
                    Ok(Prepared::Planes(encode::planes(&image.into_rgb8(), has_full_colour)))
                }
                Kind::Wave => Ok(Prepared::Saved),
            }
        });
        oldest.map_or(Ok(()), |prepared| self.write(prepared?))
    }

    fn write(&mut self, prepared: Prepared) -> Outcome<()> {
        match (&mut self.output, prepared) {
            (Output::Movie(movie), Prepared::Planes(bytes)) => {
                movie.push(
                    bytes,
                    &self.mix.samples_of(&self.job.clock, self.job.range().start + self.written)?,
                )?;
            }
            (Output::Gif(animation), Prepared::Indexed(frame)) => animation.push(frame)?,
            _ => {}
        }
        self.written += 1;
        Ok(())
    }

    /// Even after a failure, what was written so far is made into a file that plays.
    fn finish(mut self, drawn: Outcome<()>) -> Outcome<u64> {
        let mut rest = Ok(());
        // The frames of a movie have no numbers, so none may follow one that is missing.
        while let Some(prepared) = self.pool.pop().filter(|_| drawn.is_ok() && rest.is_ok()) {
            rest = prepared.map_err(Box::from).and_then(|prepared| self.write(prepared));
        }
        let closed = match self.output {
            Output::Movie(movie) if self.written > 0 => movie.finish(),
            Output::Gif(animation) if self.written > 0 => animation.finish(),
            _ => Ok(()),
        };
        drawn.and(rest)?;
        Ok(closed.map(|()| self.written)?)
    }
}

/// Returns how many frames it wrote.
pub fn export(
    job: &Job,
    scene: &Scene,
    open: impl FnOnce() -> Outcome<Gpu>,
    options: RenderOptions,
    observer: &Observer,
) -> Outcome<u64> {
    create_folder(if let Kind::Folder(_) = job.kind {
        &job.path
    } else {
        job.path.parent().unwrap_or(Path::new(""))
    })?;
    if job.kind == Kind::Wave {
        return export_sound(job, Mix::open(scene, open)?, observer);
    }
    let gpu = open()?;
    let mut renderer = Renderer::new(&gpu, scene, RenderOptions { is_float: job.is_float(), ..options })?;
    (observer.tell)(renderer.warnings());
    (observer.tell)(&Report::default().with(job.warning(options.size)));
    let mut writer = Writer::new(job, scene, &gpu, options.size)?;
    let drawn = draw(job, &mut renderer, &mut writer, observer);
    (observer.tell)(&scene.0.report.with(renderer.media_faults().into_iter().filter(|_| drawn.is_ok())));
    writer.finish(drawn)
}

/// Frames that are not wanted are drawn only if later ones depend on them.
fn draw(job: &Job, renderer: &mut Renderer, writer: &mut Writer, observer: &Observer) -> Outcome<()> {
    let (range, has_state, readback) =
        (job.range(), renderer.scene().0.plan.has_state, Readback::new(renderer.gpu()));
    let Some(last) = range.clone().rev().find(|&number| job.wants(number)) else { return Ok(()) };
    let first = if has_state || renderer.hears_skipped_frames() { 0 } else { range.start };
    let first_counted = if has_state { 0 } else { range.start };
    for number in (first..=last).take_while(|_| !(observer.is_interrupted)()) {
        let (frame, is_wanted) = (job.clock.frame(number), job.wants(number));
        if is_wanted || has_state {
            let mut commands = renderer.record(&frame, Moment::Next)?;
            renderer.check_media()?;
            let capture = is_wanted.then(|| readback.whole(&mut commands, renderer.screen())).transpose()?;
            renderer.submit(commands)?;
            capture.map_or(Ok(()), |capture| writer.push(number, capture))?;
        } else {
            renderer.skip(&frame);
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
    let (range, mut written) = (job.range(), 0);
    let mut wave = Wave::create(&job.path, (range.end - range.start) as f64 / job.clock.rate)?;
    for number in range.clone().take_while(|_| !(observer.is_interrupted)()) {
        wave.push(&mix.samples_of(&job.clock, number)?)?;
        written += 1;
        (observer.progress)(written, range.end - range.start);
    }
    Ok(wave.finish().map(|()| written)?)
}
