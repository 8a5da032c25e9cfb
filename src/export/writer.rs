//! Takes drawn frames to the output. Workers do what needs no other frame, and the rest is done in order.

use std::sync::Arc;

use super::label::Label;
use super::mix::Mix;
use super::{Job, Kind, Observer, Outcome};
use crate::encode::{self, Animation, Claim, Movie, MovieSettings, Packed, Pool};
use crate::gpu::{Capture, Gpu};
use crate::load::Scene;
use crate::source::Diagnostic;

/// What is left to do for a frame once a worker is through with it.
enum Prepared {
    Saved,
    Planes(Vec<u8>),
    Packed(Packed),
}

enum Output {
    Pictures,
    Movie(Movie),
    Gif(Animation),
}

pub struct Writer<'a> {
    job: &'a Job,
    label: Arc<str>,
    output: Output,
    mix: Mix<'a>,
    pool: Pool<Result<Prepared, Diagnostic>>,
    /// The frames of a movie have no numbers, so none may follow one that is missing.
    has_failed: bool,
    pub written: u64,
}

impl<'a> Writer<'a> {
    pub fn new(job: &'a Job, scene: &'a Scene, gpu: &Gpu, label: &Label) -> Outcome<Self> {
        let size = label.size;
        let rate = job.clock.rate;
        let mut mix = Mix::silent(scene);
        let output = match job.kind {
            Kind::Movie(container) => {
                mix = Mix::open(scene, &job.clock, || Ok(gpu.clone()))?;
                let has_sound = !mix.is_silent();
                let settings =
                    MovieSettings { container, size, rate, has_sound, compression: job.compression };
                Output::Movie(Movie::create(&job.path, &settings)?)
            }
            Kind::Gif => Output::Gif(Animation::create(&job.path, size, rate)?),
            _ => Output::Pictures,
        };
        let bytes_per_frame = u64::from(size[0]) * u64::from(size[1]) * if job.is_float() { 48 } else { 12 };
        let pool = Pool::new(bytes_per_frame);
        Ok(Self { job, label: label.text().into(), output, mix, pool, has_failed: false, written: 0 })
    }

    pub fn push(&mut self, number: u64, capture: Capture) -> Outcome<()> {
        let &Job { kind, keeps_alpha, compression, .. } = self.job;
        let file = self.job.file_of(number);
        let label = self.label.clone();
        let oldest = self.pool.push(move || {
            let image = capture.image(keeps_alpha)?;
            match kind {
                Kind::Folder(format) | Kind::Picture(format) => {
                    encode::save(image, &file, format, compression, Some(&label)).map(|()| Prepared::Saved)
                }
                Kind::Gif => Ok(Prepared::Packed(Animation::prepare(image.into_rgba8()))),
                Kind::Movie(container) => {
                    let has_full_colour = container.has_full_colour([image.width(), image.height()]);
                    Ok(Prepared::Planes(encode::planes(&image.into_rgb8(), has_full_colour)))
                }
                Kind::Wave => Ok(Prepared::Saved),
            }
        });
        oldest.map_or(Ok(()), |prepared| self.write(prepared))
    }

    fn write(&mut self, prepared: Result<Prepared, Diagnostic>) -> Outcome<()> {
        self.has_failed = true;
        match (&mut self.output, prepared?) {
            (Output::Movie(movie), Prepared::Planes(bytes)) => {
                let samples = self.mix.samples_of(&self.job.clock, self.job.range().start + self.written)?;
                movie.push(bytes, &samples)?;
            }
            (Output::Gif(animation), Prepared::Packed(frame)) => animation.push(&frame)?,
            _ => {}
        }
        self.has_failed = false;
        self.written += 1;
        Ok(())
    }

    /// Waits for the frames that are under way.
    pub fn drain(&mut self) -> Outcome<()> {
        while let Some(prepared) = self.pool.pop().filter(|_| !self.has_failed) {
            self.write(prepared)?;
        }
        Ok(())
    }

    /// Makes what was written into a file that plays, which does not have its name yet.
    pub fn close(self, observer: &Observer) -> Result<Option<Claim>, Diagnostic> {
        match self.output {
            Output::Movie(movie) if self.written > 0 => movie.close().map(Some),
            Output::Gif(animation) if self.written > 0 => animation.close(observer.progress).map(Some),
            _ => Ok(None),
        }
    }
}
