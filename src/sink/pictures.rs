//! A file for each frame.

use std::path::PathBuf;
use std::sync::Arc;

use image::DynamicImage;

use super::{Outcome, Sink};
use crate::encode::{Claim, Compression, PictureFormat, save};
use crate::source::Diagnostic;

pub struct Pictures<'a> {
    pub file_of: Box<dyn Fn(u64) -> PathBuf + 'a>,
    pub format: PictureFormat,
    pub compression: Compression,
    /// What each file says of the run that drew it.
    pub label: Option<Arc<str>>,
}

impl Sink for Pictures<'_> {
    type Prepared = ();

    fn preparation(&self, number: u64) -> impl FnOnce(DynamicImage) -> Result<(), Diagnostic> + 'static {
        let file = (self.file_of)(number);
        let label = self.label.clone();
        let Self { format, compression, .. } = *self;
        move |image| save(image, &file, format, compression, label.as_deref())
    }

    fn write(&mut self, _: u64, (): ()) -> Outcome<()> {
        Ok(())
    }

    fn close(self, _: &dyn Fn(u64, u64)) -> Result<Option<Claim>, Diagnostic> {
        Ok(None)
    }
}
