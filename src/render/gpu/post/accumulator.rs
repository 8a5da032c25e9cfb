//! The mean of any number of drawings of the screen, in the same memory however many there are.

use grimoire_diagnostics::Diagnostic;
use wgpu::{TextureFormat, TextureUsages};

use super::blit::{Blit, Filling};
use crate::render::code;
use crate::render::gpu::resources::image::{Image, Shape};
use crate::render::gpu::{Commands, Gpu};

const SUM_FORMAT: TextureFormat = TextureFormat::Rgba32Float;
const BATCH_BUDGET_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub struct Averaging {
    /// Each sample counts as it would be shown, so that a very bright edge is smoothed too.
    pub clamps: bool,
    /// A colour counts as much as it is opaque. Otherwise the edges would get dark fringes.
    pub weighs_by_alpha: bool,
}

/// Not every adapter can blend floats, so the sum goes back and forth between two textures.
struct Sum {
    image: Image,
    /// Draws this sum plus the batch.
    adder: Blit,
    /// Draws that over the count.
    averager: Blit,
}

pub struct Accumulator {
    screen: Image,
    averaging: Averaging,
    /// Samples wait in its layers, since rewriting the sum for each takes longer than a simple shader does.
    batch: wgpu::Texture,
    waiting: u32,
    /// The first is the latest.
    sums: [Sum; 2],
    count: u32,
    result: Image,
}

fn batch_for(gpu: &Gpu, screen: Shape) -> wgpu::Texture {
    // OpenGL would take one layer for no array, and six for a cube.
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
        screen: &Image,
        averaging: Averaging,
    ) -> Result<Self, Diagnostic> {
        if !gpu.abilities(SUM_FORMAT).allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT) {
            return Err(Diagnostic::error(
                code::MISSING_FEATURE,
                "this adapter cannot draw 32-bit floats, which averaging samples needs",
            ));
        }
        gpu.attempt("the textures for samples", || {
            let batch = batch_for(gpu, screen.shape);
            let layers = batch.create_view(&Default::default());
            let sums = [(); 2].map(|()| {
                let image = Image::new(gpu, "sum of samples", Shape { format: SUM_FORMAT, ..screen.shape });
                let blit =
                    |filling, format| gpu.blitter.prepare_sum(filling, image.view(false), &layers, format);
                Sum {
                    adder: blit(Filling::Add, SUM_FORMAT),
                    averager: blit(Filling::Average, screen.shape.format),
                    image,
                }
            });
            let result = Image::new(gpu, "mean", screen.shape);
            Self { screen: screen.clone(), averaging, batch, waiting: 0, sums, count: 0, result }
        })
    }

    /// As the shader unpacks it.
    fn order(&self) -> u32 {
        let Averaging { clamps, weighs_by_alpha } = self.averaging;
        self.count << 6 | self.waiting << 2 | u32::from(weighs_by_alpha) << 1 | u32::from(clamps)
    }

    /// Adds what the screen holds.
    pub fn add(&mut self, commands: &mut Commands) {
        if self.waiting == self.batch.depth_or_array_layers() {
            let [latest, next] = &self.sums;
            latest.adder.draw(commands, &next.image.layers[0], self.order());
            self.sums.swap(0, 1);
            self.waiting = 0;
        }
        let origin = wgpu::Origin3d { z: self.waiting, ..wgpu::Origin3d::ZERO };
        let layer = wgpu::TexelCopyTextureInfo { origin, ..self.batch.as_image_copy() };
        let screen = &self.screen.texture;
        commands.await_draws();
        commands.encoder.copy_texture_to_texture(screen.as_image_copy(), layer, screen.size());
        self.waiting += 1;
        self.count += 1;
    }

    /// The mean of all that was added since the last call, in the screen's format.
    pub fn finish(&mut self, commands: &mut Commands) -> &wgpu::Texture {
        self.sums[0].averager.draw(commands, &self.result.layers[0], self.order());
        self.waiting = 0;
        self.count = 0;
        &self.result.texture
    }

    /// Makes what the screen holds now the result, so that the screen can be restored from it before each sample.
    pub fn save_screen(&mut self, commands: &mut Commands) {
        self.result.copy_from(&self.screen, commands);
    }

    pub(in crate::render::gpu) fn copy_result_to_screen(&mut self, commands: &mut Commands) {
        self.screen.copy_from(&self.result, commands);
    }
}
