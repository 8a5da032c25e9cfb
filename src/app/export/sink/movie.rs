//! The sink that puts all frames into one movie, with the sound.

use std::path::Path;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{MovieSettings, MovieWriter, PixelLayout, Strips, start_movie};
use grimoire_media::files::PendingFile;

use super::Sink;
use crate::Result;
use crate::render::{Clock, Soundtrack};

pub struct Movie<'a> {
    writer: Box<dyn MovieWriter>,
    layout: PixelLayout,
    sound: Box<dyn Soundtrack + 'a>,
    clock: Clock,
}

impl<'a> Movie<'a> {
    pub fn create(
        path: &Path,
        settings: &MovieSettings,
        sound: Box<dyn Soundtrack + 'a>,
        clock: Clock,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { writer: start_movie(path, settings)?, layout: settings.layout(), sound, clock })
    }
}

impl Sink for Movie<'_> {
    /// The frame in the movie's pixel layout.
    type Prepared = Vec<u8>;

    fn preparation(&self, _: u64) -> impl FnOnce(Strips) -> Result<Vec<u8>, Diagnostic> + 'static {
        let layout = self.layout;
        move |strips| layout.arrange(strips)
    }

    fn write(&mut self, number: u64, planes: Vec<u8>) -> Result<()> {
        let samples = self.sound.samples_of(&self.clock, number)?;
        Ok(self.writer.push(planes, &samples)?)
    }

    fn close(self, _: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic> {
        self.writer.close()
    }
}
