//! The screen as pixels in memory.

use std::path::Path;

use bytemuck::Pod;
use grimoire_diagnostics::Diagnostic;
use grimoire_media::encode::{PictureSettings, save};
use image::{DynamicImage, ImageBuffer, RgbImage, RgbaImage};

use super::Renderer;
use crate::Result;
use crate::render::code;

/// An upright picture, with no colour conversion applied. A pixel is RGB or RGBA, in bytes or floats.
///
/// In most dialects, a picture is opaque unless [`LoadOptions::keeps_alpha`](crate::LoadOptions::keeps_alpha)
/// is set.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture<Pixel = [u8; 3]> {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The pixels, row by row from the top down.
    pub pixels: Vec<Pixel>,
}

impl<Pixel: Pod> Picture<Pixel> {
    fn new<P: image::Pixel<Subpixel: Pod>>(image: ImageBuffer<P, Vec<P::Subpixel>>) -> Self {
        let size = image.dimensions().into();
        let pixels = bytemuck::try_cast_vec(image.into_raw())
            .unwrap_or_else(|(_, numbers)| bytemuck::pod_collect_to_vec(&numbers));
        Self { size, pixels }
    }
}

impl Renderer {
    /// Waits for the last frame to finish, and returns the screen without alpha.
    ///
    /// # Errors
    ///
    /// If the device was lost or ran out of memory.
    pub fn picture(&self) -> Result<Picture> {
        Ok(Picture::new(self.read_screen(false)?.into_rgb8()))
    }

    /// Like [`Self::picture`], with alpha.
    ///
    /// # Errors
    ///
    /// As for [`Self::picture`].
    pub fn rgba_picture(&self) -> Result<Picture<[u8; 4]>> {
        Ok(Picture::new(self.read_screen(true)?.into_rgba8()))
    }

    /// Like [`Self::rgba_picture`], as floats. The floats are neither rounded nor clamped if
    /// [`RenderOptions::is_float`] is set.
    ///
    /// # Errors
    ///
    /// As for [`Self::picture`].
    ///
    /// [`RenderOptions::is_float`]: crate::RenderOptions::is_float
    pub fn float_picture(&self) -> Result<Picture<[f32; 4]>> {
        Ok(Picture::new(self.read_screen(true)?.into_rgba32f()))
    }

    fn read_screen(&self, keeps_alpha: bool) -> Result<DynamicImage, Diagnostic> {
        self.read_now(|readback, commands| self.capture(readback, commands))?.image(keeps_alpha)
    }
}

impl<const CHANNELS: usize> Picture<[u8; CHANNELS]> {
    /// Writes a PNG file, with alpha if the pixels have it. The file appears under its name only once it is
    /// complete.
    ///
    /// # Errors
    ///
    /// If the folder is missing or cannot be written to, or the disk is full.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        const { assert!(CHANNELS == 3 || CHANNELS == 4, "a pixel is RGB or RGBA") };
        let [width, height] = self.size;
        let bytes = self.pixels.as_flattened().to_vec();
        let image = match CHANNELS {
            3 => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
            _ => RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from),
        };
        let image = image.ok_or_else(|| {
            Diagnostic::error(code::INVALID_CALL, "the picture has fewer pixels than its size says")
        })?;
        Ok(save(image.into(), path.as_ref(), &PictureSettings::QUICK_PNG)?)
    }
}
