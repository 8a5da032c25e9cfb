//! Describes media resources: where they come from, which part plays, and how sound becomes a texture.

use serde::{Deserialize, Serialize};

use super::Asset;
use super::picture::{PictureOptions, Sequence};
use crate::colour::Colorspace;

/// A resource that changes over time: a clip, a sound, a sequence, a device or a pipeline.
#[derive(Clone, PartialEq)]
pub struct Media {
    pub source: MediaSource,
    /// Puts a frame's bottom row at v = 0.
    pub flip_v: bool,
    pub colorspace: Colorspace,
    /// The width of the texture that a sound becomes.
    pub bands: u32,
    /// If set, a sound becomes a history texture instead of a spectrum and a waveform.
    pub history: Option<History>,
    /// The texture layout of a sound that has no `history`.
    pub layout: SoundLayout,
    /// Whether the sound is kept from the speakers and from exported movies.
    pub is_muted: bool,
    /// Whether a failure to play gives a placeholder and a warning instead of an error.
    pub is_optional: bool,
    pub cut: Cut,
    /// The gain for the speakers and for exported movies. Shaders get the sound without this gain.
    pub volume: f32,
    /// If set, the resource is played only to drive a uniform with this band's level.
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

    /// How each frame becomes a texture.
    pub fn picture_options(&self) -> PictureOptions {
        PictureOptions { flip_v: self.flip_v, colorspace: self.colorspace, ..PictureOptions::UPRIGHT }
    }

    pub fn gives_picture(&self) -> bool {
        !self.source.is_audio() && self.band.is_none()
    }
}

/// The part of a file that is played, and at what speed. `start` and `end` are in seconds of the file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cut {
    pub start: f64,
    /// May lie past the file's end.
    pub end: f64,
    pub speed: f64,
    /// Whether the part repeats. If not, the last picture stays and the sound stops.
    pub loops: bool,
}

impl Cut {
    pub const WHOLE: Self = Self { start: 0.0, end: f64::INFINITY, speed: 1.0, loops: true };

    /// The end of the cut, limited to the file's `length` if that is known.
    pub(crate) fn end_within(self, length: Option<f64>) -> f64 {
        self.end.min(length.unwrap_or(f64::INFINITY))
    }

    /// The time in the file that a time of the scene stands for.
    pub fn position(self, time: f64, length: Option<f64>) -> f64 {
        /// A time that was rounded down still counts as the start of the next iteration.
        const TOLERANCE_SECONDS: f64 = 1e-9;
        let span = self.end_within(length) - self.start;
        let played = time.max(0.0) * self.speed;
        let in_iteration = if self.loops { played % span } else { played.min(span) };
        self.start + if self.loops && span - in_iteration < TOLERANCE_SECONDS { 0.0 } else { in_iteration }
    }
}

/// A range of frequencies, and how quickly its level may change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Band {
    pub hertz: [f64; 2],
    /// The time constant of a rising level: the seconds in which the level goes 63% of the way.
    pub attack: f64,
    /// The time constant of a falling level.
    pub release: f64,
}

impl Band {
    /// All frequencies. Sound is analysed at 44,100 samples a second, so nothing lies above 22,050 Hz.
    pub const WHOLE: Self = Self { hertz: [0.0, 22_050.0], attack: 0.0, release: 0.15 };
}

/// What a history texture holds. The texture has a row for each recent frame, with the newest at v = 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    Video(MediaLocation),
    Sequence(Sequence),
    Audio(MediaLocation),
    Webcam,
    Microphone,
    /// A gst-launch description.
    Pipeline(String),
    /// A generated picture or silence, which replaces a source that lacks its permission.
    Placeholder {
        is_audio: bool,
    },
}

impl MediaSource {
    /// The source for a file, judged by its extension. `None` unless the extension is a clip's or a sound's.
    pub fn by_extension(file: &Asset) -> Option<Self> {
        const CLIPS: [&str; 5] = ["mp4", "webm", "ogv", "mov", "mkv"];
        const SOUNDS: [&str; 7] = ["mp3", "ogg", "opus", "flac", "wav", "m4a", "aac"];
        let extension = file.path.extension()?.to_str()?.to_lowercase();
        let location = MediaLocation::File(file.clone());
        if CLIPS.contains(&extension.as_str()) {
            return Some(Self::Video(location));
        }
        SOUNDS.contains(&extension.as_str()).then_some(Self::Audio(location))
    }

    pub fn is_audio(&self) -> bool {
        matches!(self, Self::Audio(_) | Self::Microphone | Self::Placeholder { is_audio: true })
    }

    pub fn may_have_sound(&self) -> bool {
        self.is_audio() || matches!(self, Self::Video(_))
    }

    pub fn file(&self) -> Option<&Asset> {
        match self {
            Self::Video(MediaLocation::File(file)) | Self::Audio(MediaLocation::File(file)) => Some(file),
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum MediaLocation {
    File(Asset),
    Uri(String),
}

/// How a sound's analysis is laid out in a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SoundLayout {
    /// The spectrum in one row, and the waveform in the next.
    #[default]
    Rows,
    /// A single row, with the spectrum in red, the waveform in green, and the peaks of the last frames in blue.
    Channels,
    /// A row for the left channel and a row for the right, with silence at 0.5.
    StereoWaveform,
    StereoSpectrum,
    /// A single row of linear magnitudes as floats, with no window function and no decibels.
    #[serde(skip_deserializing)]
    Magnitudes(Magnitudes),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Magnitudes {
    /// With `None`, the gain follows the peaks to keep them near 1.
    pub gain: Option<f32>,
    /// The fraction of the last frame's value that is kept.
    pub smoothing: f32,
    /// Whether the texture holds the running sum over all frames so far.
    pub sums: bool,
}
