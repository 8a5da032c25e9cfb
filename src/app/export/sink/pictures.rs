//! The sink that writes a picture file for each frame.

use std::path::PathBuf;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{PictureSettings, Strips, save};
use grimoire_media::files::PendingFile;

use super::{PixelKind, Sink};
use crate::Result;
use crate::app::export::buffers::BufferContents;

pub struct Pictures<'a> {
    pub file_of: Box<dyn Fn(u64) -> PathBuf + Send + 'a>,
    pub settings: PictureSettings,
}

impl Pictures<'_> {
    fn file_and_settings(&self, number: u64) -> (PathBuf, PictureSettings) {
        let metadata = self.settings.metadata.after(number);
        ((self.file_of)(number), PictureSettings { metadata, ..self.settings.clone() })
    }
}

impl Sink for Pictures<'_> {
    type Prepared = ();

    fn preparation(&self, number: u64) -> impl FnOnce(Strips) -> Result<(), Diagnostic> + 'static {
        let (file, settings) = self.file_and_settings(number);
        move |strips| save(strips, &file, &settings)
    }

    fn preparation_of_buffers(
        &self,
        number: u64,
        kind: PixelKind,
    ) -> impl FnOnce(Vec<BufferContents>) -> Result<(), Diagnostic> + 'static {
        let (file, settings) = self.file_and_settings(number);
        move |buffers| {
            if settings.format.holds_floats() {
                BufferContents::save(&buffers, &file, &settings)
            } else {
                save(buffers[0].picture(kind).into(), &file, &settings)
            }
        }
    }

    fn write(&mut self, _: u64, (): ()) -> Result<()> {
        Ok(())
    }

    fn close(self, _: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic> {
        Ok(None)
    }
}
