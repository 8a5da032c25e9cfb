//! The sink that writes a picture file for each frame.

use std::path::PathBuf;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{PictureSettings, Strips, save};
use grimoire_media::files::PendingFile;

use super::Sink;
use crate::Result;

pub struct Pictures<'a> {
    pub file_of: Box<dyn Fn(u64) -> PathBuf + 'a>,
    pub settings: PictureSettings,
}

impl Sink for Pictures<'_> {
    type Prepared = ();

    fn preparation(&self, number: u64) -> impl FnOnce(Strips) -> Result<(), Diagnostic> + 'static {
        let file = (self.file_of)(number);
        let settings =
            PictureSettings { metadata: self.settings.metadata.after(number), ..self.settings.clone() };
        move |strips| save(strips, &file, &settings)
    }

    fn write(&mut self, _: u64, (): ()) -> Result<()> {
        Ok(())
    }

    fn close(self, _: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic> {
        Ok(None)
    }
}
