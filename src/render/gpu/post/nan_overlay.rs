//! A picture of a texture of floats in which NaNs and infinities stand out.

use grimoire_glsl::interface::Dimension;
use wgpu::{TextureFormat, TextureView};

use super::blit::{Blit, Filling};
use crate::render::gpu::resources::image::{Image, Shape};
use crate::render::gpu::{Commands, Gpu};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct NanOverlay {
    source: TextureView,
    blit: Blit,
    picture: Image,
    /// So many texels along each axis make one of its pixels.
    texels_per_pixel: u32,
}

impl NanOverlay {
    /// The picture is no larger than `max_side`, so that drawing it smaller cannot lose a single bad texel.
    pub fn new(gpu: &Gpu, source: &TextureView, max_side: u32) -> Self {
        let [width, height] = [source.texture().width(), source.texture().height()];
        let texels_per_pixel = width.max(height).div_ceil(max_side);
        let size = [width.div_ceil(texels_per_pixel), height.div_ceil(texels_per_pixel), 1];
        Self {
            source: source.clone(),
            blit: gpu.blitter.prepare(Filling::Hatch, source, FORMAT),
            picture: Image::new(gpu, "hatching", Shape::new(Dimension::Plane, size, FORMAT, false)),
            texels_per_pixel,
        }
    }

    pub fn is_of(&self, source: &TextureView) -> bool {
        self.source == *source
    }

    /// With `has_gaps`, an alpha of 0 is shown as no value at all.
    pub fn draw(&self, has_gaps: bool, commands: &mut Commands) -> &TextureView {
        let view = &self.picture.layers[0];
        self.blit.draw(commands, view, 2 * self.texels_per_pixel + u32::from(has_gaps));
        view
    }
}
