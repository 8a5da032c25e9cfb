//! Writes MP4, MOV and WebM movies with GStreamer's encoders.
//!
//! `encoders` feeds the pipeline for all three. `quicktime` writes MP4 and MOV, with help from `h264`, `prores` and `header`, and
//! `webm` writes WebM.

mod encoders;
mod h264;
mod header;
mod prores;
mod quicktime;
mod webm;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use super::{Container, MovieSettings, MovieWriter};

pub use webm::copy_vp9;

pub fn start(path: &Path, settings: &MovieSettings) -> Result<Box<dyn MovieWriter>, Diagnostic> {
    Ok(match settings.container {
        Container::Webm => Box::new(webm::Webm::create(path, settings)?),
        _ => Box::new(quicktime::QuickTime::create(path, settings)?),
    })
}

impl MovieSettings {
    /// The quality from 0 to 100. The default has no visible loss.
    fn quality(&self) -> f64 {
        self.quality.map_or(75.0, f64::from)
    }
}
