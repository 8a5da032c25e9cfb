//! `--take`: keeps the clock of a performance, and passes each frame and the microphone to the take's writer.

use std::path::{Path, PathBuf};
use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::MediaSource;
use grimoire_media::decode::audio::{Microphone, Tap, sample_at};

use super::Options;
use crate::app::code;
use crate::app::take::TakeWriter;
use crate::build::Scene;
use crate::render::{Clock, ShowFrame};

pub struct TakeRecorder {
    /// `None` once writing has failed. The performance goes on.
    pub writer: Option<TakeWriter>,
    pub tap: Tap,
    /// The microphone, and the time at which it was opened, in samples.
    microphone: Option<(Microphone, i64)>,
    /// With `--record`, the clock counts frames at this rate, so that it matches the recorded pictures.
    counted_rate: Option<f64>,
    frames: u64,
    started: Option<Instant>,
    was_playing: bool,
}

impl TakeRecorder {
    /// `scenes` has the path of each slot that keeps its scene.
    pub fn start(path: &Path, scenes: &[Option<PathBuf>], options: &Options) -> Result<Self, Diagnostic> {
        let rate = options.fixed_rate.unwrap_or(Clock::default().rate);
        let files = (options.scenes[0].as_path(), scenes, options.transition.as_deref());
        let samples = options.run.render.samples;
        let writer = TakeWriter::create(path, files, &options.build, rate, samples, options.records)?;
        if let Some(earlier) = &writer.set_aside {
            (options.mention)(&format!("the earlier take is now {}", earlier.display()));
        }
        Ok(Self {
            writer: Some(writer),
            tap: Tap::default(),
            microphone: None,
            counted_rate: options.records.then_some(rate),
            frames: 0,
            started: None,
            was_playing: false,
        })
    }

    /// Seconds since the first frame. The wall clock is cut to whole microseconds, which take less room in the file.
    pub fn clock(&self) -> f64 {
        match self.counted_rate {
            Some(rate) => self.frames as f64 / rate,
            None => self.started.map_or(0.0, |started| started.elapsed().as_micros() as f64 / 1e6),
        }
    }

    /// Opens the microphone if the scene uses it. Returns warnings about the sources that a take cannot record.
    pub fn prepare_for(&mut self, scene: &Scene) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (resource, media) in scene.all_media() {
            match media.source {
                MediaSource::Microphone if self.microphone.is_none() => {
                    self.microphone = Some((Microphone::open(self.tap.clone()), sample_at(self.clock())));
                }
                MediaSource::Webcam | MediaSource::Pipeline(_) => {
                    let warning = Diagnostic::warning(
                        code::INCOMPLETE_TAKE,
                        format!("the take does not hold the pictures of `{}`", resource.name),
                    );
                    warnings
                        .push(warning.at(resource.span).note("its render shows what that source gives then"));
                }
                _ => {}
            }
        }
        warnings
    }

    pub fn is_listening(&self) -> bool {
        self.microphone.is_some()
    }

    pub fn listen(&mut self) {
        let Some((microphone, opened_at)) = &self.microphone else { return };
        let behind = sample_at(self.clock()) - opened_at - self.tap.end();
        let samples = microphone.pass_on(self.counted_rate.map(|_| behind.max(0) as usize));
        if !samples.is_empty()
            && let Some(writer) = &self.writer
        {
            writer.add_sound(self.clock(), &samples);
        }
    }

    /// Records a frame before it is drawn. `is_seen` says whether the scene that the frame shows has been built.
    pub fn add(&mut self, frame: &ShowFrame, size: [u32; 2], is_seen: bool) {
        let has_toggled = std::mem::replace(&mut self.was_playing, frame.is_playing) != frame.is_playing;
        if frame.drawings.is_empty() && !(has_toggled && is_seen) {
            return;
        }
        self.listen();
        let clock = self.clock();
        if let Some(writer) = &mut self.writer {
            writer.add_frame(clock, size, frame);
        }
        if is_seen {
            self.started.get_or_insert_with(Instant::now);
        }
        self.frames += u64::from(frame.advances());
    }
}
