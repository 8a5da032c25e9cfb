//! Resources that play.

use super::{Asset, Sequence};

#[derive(Clone, PartialEq)]
pub struct Media {
    pub source: MediaSource,
    /// Puts a frame's bottom row at v = 0.
    pub flip_v: bool,
    /// The width of the texture that a sound becomes.
    pub bands: u32,
    /// A sound becomes rows of its past instead of a spectrum and a waveform.
    pub history: Option<History>,
    /// It is neither heard nor written to movies.
    pub is_muted: bool,
    /// If it cannot be played, a stand-in and a warning take the place of the error.
    pub is_optional: bool,
}

impl Media {
    pub const USUAL_BANDS: u32 = 512;

    pub fn new(source: MediaSource) -> Self {
        Self {
            source,
            flip_v: false,
            bands: Self::USUAL_BANDS,
            history: None,
            is_muted: false,
            is_optional: false,
        }
    }
}

/// A texture with a row for each recent frame, and the newest at v = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum History {
    Spectrum,
    Decibels,
    /// The peak, the RMS level, the largest step between samples, and the loudest band.
    Levels,
    /// The mouse, in the first column: x and y from -1 to 1, whether it is held, and the time of the press.
    Touch,
}

#[derive(Clone, PartialEq)]
pub enum MediaSource {
    Video(Location),
    Sequence(Sequence),
    Audio(Location),
    Webcam,
    Microphone,
    /// A gst-launch description.
    Pipeline(String),
}

impl MediaSource {
    pub fn is_sound(&self) -> bool {
        matches!(self, Self::Audio(_) | Self::Microphone)
    }

    pub fn file(&self) -> Option<&Asset> {
        match self {
            Self::Video(Location::File(file)) | Self::Audio(Location::File(file)) => Some(file),
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Location {
    File(Asset),
    Uri(String),
}
