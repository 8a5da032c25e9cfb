//! Averages any number of drawings of the screen or of a buffer, in a fixed amount of memory.

use grimoire_diagnostics::Diagnostic;
use wgpu::{TextureFormat, TextureUsages};

use super::blit::{Blit, BlitKind};
use crate::render::code;
use crate::render::gpu::resources::image::{GpuImage, TextureShape};
use crate::render::gpu::{Commands, Gpu};

const SUM_FORMAT: TextureFormat = TextureFormat::Rgba32Float;
const BATCH_BUDGET_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub struct Averaging {
    /// Whether each sample is clamped as it would be shown, so that a very bright edge is smoothed too.
    pub clamps: bool,
    /// Whether colours are weighted by their alpha. Otherwise the edges of a transparent picture would get
    /// dark fringes.
    pub weighs_by_alpha: bool,
}

/// A running sum of samples. Not every adapter can blend floats, so the sum ping-pongs between two textures.
struct Sum {
    image: GpuImage,
    /// Draws this sum plus the samples in the batch.
    adder: Blit,
    /// Draws this sum plus the samples in the batch, divided by the number of samples.
    averager: Blit,
}

pub struct Accumulator {
    screen: GpuImage,
    averaging: Averaging,
    /// Samples wait in this texture's layers, since rewriting the sum for each sample takes longer than a
    /// simple shader does.
    batch: wgpu::Texture,
    waiting: u32,
    /// `sums[0]` is the latest.
    sums: [Sum; 2],
    count: u32,
    result: GpuImage,
}

fn batch_for(gpu: &Gpu, screen: TextureShape) -> wgpu::Texture {
    // OpenGL would treat a texture with one layer as no array, and a texture with six layers as a cube.
    let fitting = [8, 4].into_iter().find(|layers| u64::from(*layers) * screen.bytes() <= BATCH_BUDGET_BYTES);
    let [width, height, _] = screen.size;
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("batch of samples"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: fitting.unwrap_or(2) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: screen.format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

impl Accumulator {
    pub(in crate::render::gpu) fn new(
        gpu: &Gpu,
        screen: &GpuImage,
        averaging: Averaging,
    ) -> Result<Self, Diagnostic> {
        if !gpu.format_features(SUM_FORMAT).allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT) {
            return Err(Diagnostic::error(
                code::MISSING_FEATURE,
                "this adapter cannot draw 32-bit floats, which averaging samples needs",
            ));
        }
        gpu.attempt("the textures for samples", || {
            let shape = TextureShape { has_mipmaps: false, ..screen.shape };
            let batch = batch_for(gpu, shape);
            let layers = batch.create_view(&Default::default());
            let sums = [(); 2].map(|()| {
                let image =
                    GpuImage::new(gpu, "sum of samples", TextureShape { format: SUM_FORMAT, ..shape });
                let blit = |kind, format| gpu.blitter.prepare_pair(kind, image.view(false), &layers, format);
                Sum {
                    adder: blit(BlitKind::Add, SUM_FORMAT),
                    averager: blit(BlitKind::Average, screen.shape.format),
                    image,
                }
            });
            let result = GpuImage::new(gpu, "average", shape);
            Self { screen: screen.clone(), averaging, batch, waiting: 0, sums, count: 0, result }
        })
    }

    /// The parameters of the shader, packed as `sum_parameters` in `blit.wgsl` unpacks them.
    fn packed_parameters(&self) -> u32 {
        let Averaging { clamps, weighs_by_alpha } = self.averaging;
        self.count << 6 | self.waiting << 2 | u32::from(weighs_by_alpha) << 1 | u32::from(clamps)
    }

    /// Adds the screen's current contents as a sample.
    pub fn add(&mut self, commands: &mut Commands) {
        self.add_texture(&self.screen.texture.clone(), commands);
    }

    /// Adds a texture of the same size and format as a sample.
    pub fn add_texture(&mut self, texture: &wgpu::Texture, commands: &mut Commands) {
        if self.waiting == self.batch.depth_or_array_layers() {
            let [latest, next] = &self.sums;
            latest.adder.draw(commands, &next.image.layers[0], self.packed_parameters());
            self.sums.swap(0, 1);
            self.waiting = 0;
        }
        let origin = wgpu::Origin3d { z: self.waiting, ..wgpu::Origin3d::ZERO };
        let layer = wgpu::TexelCopyTextureInfo { origin, ..self.batch.as_image_copy() };
        commands.await_draws();
        commands.encoder.copy_texture_to_texture(texture.as_image_copy(), layer, texture.size());
        self.waiting += 1;
        self.count += 1;
    }

    /// The average of the samples that were added since the last call, in the screen's format.
    pub fn finish(&mut self, commands: &mut Commands) -> &wgpu::Texture {
        self.sums[0].averager.draw(commands, &self.result.layers[0], self.packed_parameters());
        self.waiting = 0;
        self.count = 0;
        &self.result.texture
    }

    /// Saves the screen's current contents as the result, so that the screen can be restored from it before
    /// each sample.
    pub fn save_screen(&mut self, commands: &mut Commands) {
        self.result.copy_from(&self.screen, commands);
    }

    pub(in crate::render::gpu) fn copy_result_to_screen(&mut self, commands: &mut Commands) {
        self.screen.copy_from(&self.result, commands);
    }
}
