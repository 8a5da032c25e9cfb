//! Takes the place of the `movie` module in a build without the `media` feature.

use std::path::Path;

use super::MovieSettings;
use super::files::unwritable;
use crate::input::media::Stereo;
use crate::source::Diagnostic;

pub enum Movie {}

impl Movie {
    pub fn create(path: &Path, _: &MovieSettings) -> Result<Self, Diagnostic> {
        Err(unwritable(path, "this grimoire was built without GStreamer; build it with the `media` feature"))
    }

    pub fn push(&mut self, _: Vec<u8>, _: &[Stereo]) -> Result<(), Diagnostic> {
        match *self {}
    }

    pub fn close(self) -> Result<super::Claim, Diagnostic> {
        match self {}
    }
}
