//! The mean of any number of drawings of the screen, in the same memory however many there are.

use wgpu::TextureFormat;

use super::blit::{Blit, Filling};
use super::image::{Image, Shape};
use super::{Commands, Gpu};
use crate::source::Diagnostic;

const SUM_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

#[derive(Clone, Copy)]
pub enum Averaging {
    Unclamped,
    /// Each sample counts as it would be shown, so that a very bright edge is smoothed too.
    Clamped,
    /// Clamped, and a colour counts as much as it is opaque. Otherwise the edges would get dark fringes.
    ByAlpha,
}

/// Not every adapter can blend floats, so the sum goes back and forth between two textures.
struct Sum {
    image: Image,
    /// Draws the screen plus the other sum.
    adder: Blit,
    /// Draws this sum over a count.
    divider: Blit,
}

pub struct Mean {
    screen: Image,
    sums: [Sum; 2],
    count: u32,
    result: Image,
}

impl Mean {
    pub(super) fn new(gpu: &Gpu, screen: &Image, averaging: Averaging) -> Result<Self, Diagnostic> {
        if !gpu.abilities(SUM_FORMAT).allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
            return Err(Diagnostic::error("this adapter cannot draw 32-bit floats, which `--samples` needs"));
        }
        let (adding, dividing) = match averaging {
            Averaging::Unclamped => (Filling::Add, Filling::Divide),
            Averaging::Clamped => (Filling::AddClamped, Filling::Divide),
            Averaging::ByAlpha => (Filling::AddByAlpha, Filling::DivideByAlpha),
        };
        gpu.attempt(|| {
            let shape = Shape { format: SUM_FORMAT, ..screen.shape };
            let images = [(); 2].map(|()| Image::new(gpu, "sum of samples", shape));
            let sums = [0, 1].map(|own| Sum {
                image: images[own].clone(),
                adder: gpu.blitter.prepare_sum(adding, screen.view(false), images[1 - own].view(false)),
                divider: gpu.blitter.prepare(dividing, images[own].view(false), screen.shape.format),
            });
            Self { screen: screen.clone(), sums, count: 0, result: Image::new(gpu, "mean", screen.shape) }
        })
    }

    /// Adds what the screen holds.
    pub fn add(&mut self, commands: &mut Commands) {
        self.sums.swap(0, 1);
        let [latest, _] = &self.sums;
        latest.adder.draw(commands, &latest.image.layers[0], self.count);
        self.count += 1;
    }

    /// The mean of all that was added since the last call, in the screen's format.
    pub fn finish(&mut self, commands: &mut Commands) -> &wgpu::Texture {
        self.sums[0].divider.draw(commands, &self.result.layers[0], std::mem::take(&mut self.count));
        &self.result.texture
    }

    /// Gives the screen the last finished mean, for a scene that draws over its last frame.
    pub fn put_on_screen(&mut self, gpu: &Gpu) -> Result<(), Diagnostic> {
        let mut commands = Commands::new(gpu, "last frame");
        self.screen.copy_from(&self.result, &mut commands);
        commands.submit().map(drop)
    }
}
