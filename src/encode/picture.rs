//! One frame as a file.

use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageError, ImageFormat, RgbImage};

use super::write_whole;
use crate::gpu::Picture;
use crate::source::{Diagnostic, Report};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum PictureFormat {
    /// 8 bits a channel
    Png,
    /// 16 bits a channel
    Png16,
    /// 32-bit floats, not clamped
    Exr,
}

impl PictureFormat {
    pub fn extension(self) -> &'static str {
        if self == Self::Exr { "exr" } else { "png" }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Compression {
    /// The largest files
    None,
    /// Nearly as quick as none
    Fast,
    /// Smaller, and several times slower
    Balanced,
    /// The smallest files
    Best,
}

pub fn save(
    image: DynamicImage,
    path: &Path,
    format: PictureFormat,
    compression: Compression,
) -> Result<(), Diagnostic> {
    let (compression, filter) = match compression {
        Compression::None => (CompressionType::Uncompressed, FilterType::NoFilter),
        Compression::Fast => (CompressionType::Fast, FilterType::Up),
        Compression::Balanced => (CompressionType::Default, FilterType::Adaptive),
        Compression::Best => (CompressionType::Best, FilterType::Adaptive),
    };
    let image = match format {
        PictureFormat::Png16 if image.has_alpha() => image.into_rgba16().into(),
        PictureFormat::Png16 => image.into_rgb16().into(),
        PictureFormat::Png | PictureFormat::Exr => image,
    };
    write_whole(path, |file| {
        let written = match format {
            PictureFormat::Exr => image.write_to(file, ImageFormat::OpenExr),
            _ => image.write_with_encoder(PngEncoder::new_with_quality(file, compression, filter)),
        };
        written.map_err(|error| match error {
            ImageError::IoError(error) => error,
            other => std::io::Error::other(other),
        })
    })
}

impl Picture {
    /// Writes a PNG file, which appears under its name only once it is whole.
    ///
    /// # Errors
    ///
    /// If the folder is missing or cannot be written to, or the disk is full.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), Box<Report>> {
        let image = RgbImage::from_raw(self.size[0], self.size[1], self.rgb.clone());
        let image =
            image.ok_or_else(|| Diagnostic::error("the picture has fewer pixels than its size says"))?;
        Ok(save(image.into(), path.as_ref(), PictureFormat::Png, Compression::Fast)?)
    }
}
