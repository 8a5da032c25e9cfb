//! The screen as pixels in memory.

use std::path::Path;

use image::{DynamicImage, RgbImage};

use super::Renderer;
use crate::encode::{PictureSettings, save};
use crate::gpu::Commands;
use crate::source::{Diagnostic, Report};

/// An upright, opaque picture, with no colour conversion applied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Red, green and blue for each pixel, from the top row down.
    pub rgb: Vec<u8>,
}

/// An upright picture of bytes or floats. Most dialects give it their alpha only with [`LoadOptions::keeps_alpha`].
///
/// [`LoadOptions::keeps_alpha`]: crate::LoadOptions::keeps_alpha
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RgbaPicture<T> {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Red, green, blue and alpha for each pixel, from the top row down.
    pub rgba: Vec<T>,
}

impl Renderer {
    /// Waits for the last frame, and returns what it drew to the screen.
    ///
    /// # Errors
    ///
    /// If the device was lost or ran out of memory.
    pub fn picture(&self) -> Result<Picture, Box<Report>> {
        let image = self.read_screen(false)?.into_rgb8();
        Ok(Picture { size: image.dimensions().into(), rgb: image.into_raw() })
    }

    /// The same, with alpha.
    ///
    /// # Errors
    ///
    /// As for [`Self::picture`].
    pub fn rgba_picture(&self) -> Result<RgbaPicture<u8>, Box<Report>> {
        let image = self.read_screen(true)?.into_rgba8();
        Ok(RgbaPicture { size: image.dimensions().into(), rgba: image.into_raw() })
    }

    /// The same, as floats. They are neither rounded nor clamped if [`RenderOptions::is_float`] is set.
    ///
    /// # Errors
    ///
    /// As for [`Self::picture`].
    ///
    /// [`RenderOptions::is_float`]: crate::RenderOptions::is_float
    pub fn float_picture(&self) -> Result<RgbaPicture<f32>, Box<Report>> {
        let image = self.read_screen(true)?.into_rgba32f();
        Ok(RgbaPicture { size: image.dimensions().into(), rgba: image.into_raw() })
    }

    fn read_screen(&self, keeps_alpha: bool) -> Result<DynamicImage, Diagnostic> {
        let gpu = self.runner.gpu();
        let mut commands = Commands::new(gpu, "picture");
        let capture = self.readback.whole(&mut commands, self.runner.screen())?;
        gpu.wait(&commands.submit()?)?;
        capture.image(keeps_alpha)
    }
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
        Ok(save(DynamicImage::from(image).into(), path.as_ref(), &PictureSettings::QUICK_PNG)?)
    }
}
