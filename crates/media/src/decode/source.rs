//! Resources that play.

use super::Asset;
use super::picture::{PictureOptions, Sequence};
use crate::colour::Colorspace;
use serde::Deserialize;

#[derive(Clone, PartialEq)]
pub struct Media {
    pub source: MediaSource,
    /// Puts a frame's bottom row at v = 0.
    pub flip_v: bool,
    pub colorspace: Colorspace,
    /// The width of the texture that a sound becomes.
    pub bands: u32,
    /// A sound becomes rows of its past instead of a spectrum and a waveform.
    pub history: Option<History>,
    /// Of a sound that has no history.
    pub layout: SoundLayout,
    /// It is neither heard nor written to movies.
    pub is_muted: bool,
    /// If it cannot be played, a stand-in and a warning take the place of the error.
    pub is_optional: bool,
    pub cut: Cut,
    /// A factor for what is heard and written. Shaders get the sound as it is.
    pub volume: f32,
    /// It is played for this band's level alone, on behalf of a uniform.
    pub band: Option<Band>,
}

impl Media {
    pub const USUAL_BANDS: u32 = 512;

    pub fn new(source: MediaSource) -> Self {
        Self {
            source,
            flip_v: false,
            colorspace: Colorspace::Auto,
            bands: Self::USUAL_BANDS,
            history: None,
            layout: SoundLayout::Rows,
            is_muted: false,
            is_optional: false,
            cut: Cut::WHOLE,
            volume: 1.0,
            band: None,
        }
    }

    /// How each of its frames becomes a texture.
    pub fn picture_options(&self) -> PictureOptions {
        PictureOptions { flip_v: self.flip_v, colorspace: self.colorspace, ..PictureOptions::UPRIGHT }
    }

    pub fn gives_picture(&self) -> bool {
        !self.source.is_sound() && self.band.is_none()
    }
}

/// The part of a file that is played, and how. Its times are seconds of the file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub start: f64,
    /// It may lie past the file's end.
    pub end: f64,
    pub speed: f64,
    /// Otherwise the last picture stays, and the sound stops.
    pub loops: bool,
}

impl Cut {
    pub const WHOLE: Self = Self { start: 0.0, end: f64::INFINITY, speed: 1.0, loops: true };

    /// Where it ends in a file that may be known to have a length.
    pub fn end_within(self, length: Option<f64>) -> f64 {
        self.end.min(length.unwrap_or(f64::INFINITY))
    }

    /// The time in the file that a time of the scene stands for.
    pub fn position(self, time: f64, length: Option<f64>) -> f64 {
        /// A time that was rounded down has still reached the next turn.
        const TOLERANCE_SECONDS: f64 = 1e-9;
        let span = self.end_within(length) - self.start;
        let played = time.max(0.0) * self.speed;
        let in_turn = if self.loops { played % span } else { played.min(span) };
        self.start + if self.loops && span - in_turn < TOLERANCE_SECONDS { 0.0 } else { in_turn }
    }
}

/// A range of frequencies, and how quickly its level may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub hertz: [f64; 2],
    /// The seconds in which the level goes 63% of the way up, and down.
    pub attack: f64,
    pub release: f64,
}

impl Band {
    /// Sound is analysed at 44,100 samples a second, which holds nothing higher.
    pub const WHOLE: Self = Self { hertz: [0.0, 22_050.0], attack: 0.0, release: 0.15 };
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
    /// A generated picture or silence, in the place of a source that lacks its permission.
    Placeholder {
        is_sound: bool,
    },
}

impl MediaSource {
    /// What a file plays as, by its extension. `None` if it is neither a clip nor a sound.
    pub fn by_extension(file: &Asset) -> Option<Self> {
        const CLIPS: [&str; 5] = ["mp4", "webm", "ogv", "mov", "mkv"];
        const SOUNDS: [&str; 7] = ["mp3", "ogg", "opus", "flac", "wav", "m4a", "aac"];
        let extension = file.path.extension()?.to_str()?.to_lowercase();
        let location = Location::File(file.clone());
        if CLIPS.contains(&extension.as_str()) {
            return Some(Self::Video(location));
        }
        SOUNDS.contains(&extension.as_str()).then_some(Self::Audio(location))
    }

    pub fn is_sound(&self) -> bool {
        matches!(self, Self::Audio(_) | Self::Microphone | Self::Placeholder { is_sound: true })
    }

    pub fn may_have_sound(&self) -> bool {
        self.is_sound() || matches!(self, Self::Video(_))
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

/// How a sound lies in a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SoundLayout {
    /// The spectrum in one row, and the waveform in the next.
    #[default]
    Rows,
    /// One row, with the spectrum in red, the waveform in green, and the peaks of the last frames in blue.
    Channels,
    /// A row for the left side and one for the right, with silence at 0.5.
    StereoWaveform,
    StereoSpectrum,
    /// One row of floats, with no window and no decibels.
    #[serde(skip)]
    Magnitudes(Magnitudes),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Magnitudes {
    /// `None` follows the peaks, to keep them near 1.
    pub gain: Option<f32>,
    /// The share of the last frame's value that is kept.
    pub smoothing: f32,
    /// It gives the sum over all frames so far.
    pub sums: bool,
}
