//! Draws a float texture so that its NaNs and infinities stand out.

use grimoire_glsl::interface::Dimension;
use wgpu::{TextureFormat, TextureView};

use super::blit::{Blit, BlitKind};
use crate::render::gpu::resources::image::{GpuImage, TextureShape};
use crate::render::gpu::{Commands, Gpu};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct NanOverlay {
    source: TextureView,
    blit: Blit,
    picture: GpuImage,
    /// Each pixel of `picture` covers this many texels of the source along each axis.
    texels_per_pixel: u32,
}

impl NanOverlay {
    /// The overlay's picture is at most `max_side` pixels a side, so that the caller need not shrink it,
    /// which could hide a single bad texel.
    pub fn new(gpu: &Gpu, source: &TextureView, max_side: u32) -> Self {
        let [width, height] = [source.texture().width(), source.texture().height()];
        let texels_per_pixel = width.max(height).div_ceil(max_side);
        let size = [width.div_ceil(texels_per_pixel), height.div_ceil(texels_per_pixel), 1];
        Self {
            source: source.clone(),
            blit: gpu.blitter.prepare(BlitKind::NanOverlay, source, FORMAT),
            picture: GpuImage::new(
                gpu,
                "NaN overlay",
                TextureShape::new(Dimension::Plane, size, FORMAT, false),
            ),
            texels_per_pixel,
        }
    }

    pub fn is_of(&self, source: &TextureView) -> bool {
        self.source == *source
    }

    /// With `has_gaps`, a texel whose alpha is 0 is shown as having no value.
    pub fn draw(&self, has_gaps: bool, commands: &mut Commands) -> &TextureView {
        let view = &self.picture.layers[0];
        self.blit.draw(commands, view, 2 * self.texels_per_pixel + u32::from(has_gaps));
        view
    }
}
