//! The sink that puts all frames into one GIF.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{GifWriter, PreparedFrame, Strips};
use grimoire_media::files::PendingFile;

use super::Sink;
use crate::Result;

pub struct Gif(pub GifWriter);

impl Sink for Gif {
    type Prepared = PreparedFrame;

    fn preparation(&self, _: u64) -> impl FnOnce(Strips) -> Result<PreparedFrame, Diagnostic> + 'static {
        |strips| Ok(GifWriter::prepare(strips.whole()?.into_rgba8()))
    }

    fn write(&mut self, _: u64, frame: PreparedFrame) -> Result<()> {
        Ok(self.0.push(&frame)?)
    }

    fn close(self, should_continue: &dyn Fn(u64, u64) -> bool) -> Result<Option<PendingFile>, Diagnostic> {
        self.0.close(should_continue).map(Some)
    }
}
