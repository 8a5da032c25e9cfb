//! All frames in one movie, with the scene's sound.

use std::path::Path;

use image::DynamicImage;

use super::{Outcome, Sink};
use crate::encode::{self, Claim, MovieSettings};
use crate::input::Clock;
use crate::render::Mix;
use crate::source::Diagnostic;

pub struct Movie<'a> {
    file: encode::Movie,
    has_full_colour: bool,
    mix: Mix<'a>,
    clock: Clock,
}

impl<'a> Movie<'a> {
    pub fn create(
        path: &Path,
        settings: &MovieSettings,
        mix: Mix<'a>,
        clock: Clock,
    ) -> Result<Self, Diagnostic> {
        let has_full_colour = settings.container.has_full_colour(settings.size);
        Ok(Self { file: encode::Movie::create(path, settings)?, has_full_colour, mix, clock })
    }
}

impl Sink for Movie<'_> {
    /// The planes of luma and chroma.
    type Prepared = Vec<u8>;

    fn preparation(&self, _: u64) -> impl FnOnce(DynamicImage) -> Result<Vec<u8>, Diagnostic> + 'static {
        let has_full_colour = self.has_full_colour;
        move |image| Ok(encode::planes(&image.into_rgb8(), has_full_colour))
    }

    fn write(&mut self, number: u64, planes: Vec<u8>) -> Outcome<()> {
        let samples = self.mix.samples_of(&self.clock, number)?;
        Ok(self.file.push(planes, &samples)?)
    }

    fn close(self, _: &dyn Fn(u64, u64)) -> Result<Option<Claim>, Diagnostic> {
        self.file.close().map(Some)
    }
}
