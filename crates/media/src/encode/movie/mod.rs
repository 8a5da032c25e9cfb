//! Frames and sound as one movie.

#[cfg(feature = "gstreamer")]
mod encoders;
#[cfg(feature = "gstreamer")]
mod h264;
#[cfg(feature = "gstreamer")]
mod header;
#[cfg_attr(not(feature = "gstreamer"), allow(dead_code))]
mod matroska;
mod planes;
#[cfg(feature = "gstreamer")]
mod quicktime;
mod stream;
#[cfg(feature = "gstreamer")]
mod webm;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use super::{Compression, Metadata};
use crate::decode::audio::Stereo;
use crate::files::PendingFile;

pub use planes::Layout;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    /// H.264 and AAC.
    Mp4,
    /// VP9 and Opus.
    Webm,
    /// ProRes and plain samples.
    Mov,
    /// Plain pixels and samples, on standard output.
    Stream {
        /// The frames have 16 bits a channel, and not 8.
        is_deep: bool,
    },
}

impl Container {
    pub fn layout(self, size: [u32; 2], has_alpha: bool) -> Layout {
        match self {
            // H.264 halves the resolution of colour only if both sides are even.
            Self::Mp4 if size.iter().any(|side| side % 2 == 1) => Layout::Yuv444,
            Self::Webm if has_alpha => Layout::Yuv420AndAlpha,
            Self::Mp4 | Self::Webm => Layout::Yuv420,
            Self::Mov if has_alpha => Layout::DeepYuva444,
            // In 4:2:2, the encoder would turn the last column green.
            Self::Mov if size[0] % 2 == 1 => Layout::DeepYuv444,
            Self::Mov => Layout::DeepYuv422,
            Self::Stream { is_deep: false } => Layout::Packed,
            Self::Stream { is_deep: true } => Layout::DeepPacked,
        }
    }

    pub fn takes_sample_rate(self, rate: u32) -> bool {
        match self {
            Self::Mp4 => [44_100, 48_000, 88_200, 96_000].contains(&rate),
            Self::Webm => rate == 48_000,
            // The muxer stores the rate in 16 bits.
            Self::Mov => (8_000..=48_000).contains(&rate),
            Self::Stream { .. } => super::Wave::takes_sample_rate(rate),
        }
    }
}

/// What a movie is to hold.
#[cfg_attr(not(feature = "gstreamer"), allow(dead_code))]
pub struct MovieSettings {
    pub container: Container,
    pub size: [u32; 2],
    pub rate: f64,
    /// Unless it is cut short.
    pub seconds: f64,
    pub has_alpha: bool,
    /// `None` if it has no sound.
    pub sample_rate: Option<u32>,
    pub compression: Compression,
    pub quality: Option<u8>,
    pub metadata: Metadata,
}

impl MovieSettings {
    pub fn layout(&self) -> Layout {
        self.container.layout(self.size, self.has_alpha)
    }

    /// From 0 to 100. At the usual one, the eye finds no loss.
    #[cfg(feature = "gstreamer")]
    fn quality(&self) -> f64 {
        self.quality.map_or(75.0, f64::from)
    }
}

pub trait MovieWriter {
    /// Takes one frame in the movie's layout, and the samples that last as long.
    fn push(&mut self, planes: Vec<u8>, samples: &[Stereo]) -> Result<(), Diagnostic>;

    /// `None` if there is no file to be given its name.
    fn close(self: Box<Self>) -> Result<Option<PendingFile>, Diagnostic>;
}

pub fn start_movie(path: &Path, settings: &MovieSettings) -> Result<Box<dyn MovieWriter>, Diagnostic> {
    Ok(match settings.container {
        Container::Stream { .. } => Box::new(stream::Stream::start(settings)?),
        #[cfg(feature = "gstreamer")]
        Container::Mp4 | Container::Mov => Box::new(quicktime::QuickTime::create(path, settings)?),
        #[cfg(feature = "gstreamer")]
        Container::Webm => Box::new(webm::Webm::create(path, settings)?),
        #[cfg(not(feature = "gstreamer"))]
        _ => {
            let cause = "this grimoire was built without GStreamer; build it with the `media` feature";
            return Err(crate::files::unwritable(path, cause));
        }
    })
}
