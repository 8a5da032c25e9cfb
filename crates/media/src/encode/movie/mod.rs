//! Writes frames and sound as a movie.
//!
//! `planes` converts frames to an encoder's pixel layout. `compressed` writes MP4, MOV and WebM through GStreamer, and
//! `stdout` streams uncompressed frames. `matroska` is the muxer for both WebM and that stream.

#[cfg(feature = "gstreamer")]
mod compressed;
mod matroska;
mod planes;
mod stdout;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use super::{Compression, Metadata};
use crate::decode::audio::Stereo;
use crate::files::PendingFile;

#[cfg(not(feature = "gstreamer"))]
pub use crate::gstreamer::copy_vp9;
#[cfg(feature = "gstreamer")]
pub use compressed::copy_vp9;
pub use planes::PixelLayout;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    /// H.264 and AAC.
    Mp4,
    /// VP9 and Opus.
    Webm,
    /// ProRes and PCM.
    Mov,
    /// Uncompressed frames and samples in Matroska, on standard output.
    Stream {
        /// Whether the frames have 16 bits a channel instead of 8.
        is_deep: bool,
    },
}

impl Container {
    pub fn layout(self, size: [u32; 2], has_alpha: bool) -> PixelLayout {
        match self {
            // H.264 can subsample chroma only if both sides are even.
            Self::Mp4 if size.iter().any(|side| side % 2 == 1) => PixelLayout::Yuv444,
            Self::Webm if has_alpha => PixelLayout::Yuv420AndAlpha,
            Self::Mp4 | Self::Webm => PixelLayout::Yuv420,
            Self::Mov if has_alpha => PixelLayout::DeepYuva444,
            // In 4:2:2, the encoder would turn the last column green.
            Self::Mov if size[0] % 2 == 1 => PixelLayout::DeepYuv444,
            Self::Mov => PixelLayout::DeepYuv422,
            Self::Stream { is_deep: false } => PixelLayout::Packed,
            Self::Stream { is_deep: true } => PixelLayout::DeepPacked,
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

/// The format and contents of a movie.
pub struct MovieSettings {
    pub container: Container,
    pub size: [u32; 2],
    pub rate: f64,
    /// The expected duration. An interrupted export is shorter.
    pub seconds: f64,
    pub has_alpha: bool,
    /// `None` for a silent movie.
    pub sample_rate: Option<u32>,
    pub compression: Compression,
    pub quality: Option<u8>,
    pub metadata: Metadata,
    pub comment: Option<String>,
}

impl MovieSettings {
    pub fn layout(&self) -> PixelLayout {
        self.container.layout(self.size, self.has_alpha)
    }
}

pub trait MovieWriter {
    /// Takes one frame in the movie's layout, and the samples that last as long.
    fn push(&mut self, planes: Vec<u8>, samples: &[Stereo]) -> Result<(), Diagnostic>;

    /// Ends the movie, and returns the file that must still be finished. `None` for standard output.
    fn close(self: Box<Self>) -> Result<Option<PendingFile>, Diagnostic>;
}

pub fn start_movie(path: &Path, settings: &MovieSettings) -> Result<Box<dyn MovieWriter>, Diagnostic> {
    Ok(match settings.container {
        Container::Stream { .. } => Box::new(stdout::StdoutMovie::start(settings)?),
        #[cfg(feature = "gstreamer")]
        _ => compressed::start(path, settings)?,
        #[cfg(not(feature = "gstreamer"))]
        _ => return Err(crate::files::write_error(path, &crate::gstreamer::unavailable())),
    })
}
