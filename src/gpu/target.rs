//! The textures of the screen or of one buffer.

use super::blit::{Blit, Filling};
use super::image::Image;
use super::layout::TargetShapes;
use super::{Gpu, colour_attachment};
use crate::plan::{self, Handover};
use crate::scene::{Clear, Filter};

pub struct Target {
    pub shapes: TargetShapes,
    /// One set of colour attachments, or two to alternate between.
    sets: Vec<Vec<Image>>,
    /// The set that was last drawn into.
    pub latest: usize,
    depth: Option<Image>,
    depth_copy: Option<(Image, Blit)>,
    depth_copy_is_stale: bool,
    /// Three components are stored as four, whose alpha must stay 1.
    fixes_alpha: bool,
}

impl Target {
    pub fn new(
        gpu: &Gpu,
        planned: &plan::Target,
        shapes: &TargetShapes,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Self {
        let image = |shape: &_| Image::new(gpu, &planned.name, *shape);
        let depth = shapes.depth.as_ref().map(image);
        let depth_copy = shapes.depth_copy.as_ref().zip(depth.as_ref());
        let mut target = Self {
            shapes: shapes.clone(),
            sets: (0..=usize::from(planned.is_paired))
                .map(|_| shapes.colours.iter().map(image).collect())
                .collect(),
            latest: 0,
            depth_copy: depth_copy.map(|(shape, depth)| {
                (image(shape), gpu.blitter.prepare(Filling::CopyDepth, &depth.layers[0], shape.format))
            }),
            depth,
            depth_copy_is_stale: true,
            fixes_alpha: planned.buffer.components == 3,
        };
        target.reset(encoder);
        target
    }

    pub fn reset(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for set in (0..self.sets.len()).rev() {
            self.latest = set;
            for layer in 0..self.size()[2] {
                self.begin("reset", layer, Some([0.0; 4]), Some(Clear::FAR), encoder);
            }
        }
    }

    /// Width, height and layers.
    pub fn size(&self) -> [u32; 3] {
        self.shapes.colours[0].size
    }

    /// The latest contents of an attachment. The one after the colours is depth.
    pub fn image(&self, attachment: usize) -> &Image {
        let depth = || self.depth_copy.as_ref().map(|(copy, _)| copy);
        self.sets[self.latest]
            .get(attachment)
            .or_else(depth)
            .expect("the plan gives a target what is read from it")
    }

    pub fn prepare_to_read(&mut self, attachment: usize, filter: Filter, encoder: &mut wgpu::CommandEncoder) {
        if let Some(colour) = self.sets[self.latest].get_mut(attachment) {
            colour.prepare_for(filter, encoder);
        } else if let Some((copy, blit)) = &mut self.depth_copy {
            if std::mem::take(&mut self.depth_copy_is_stale) {
                blit.draw(encoder, &copy.layers[0], 0);
                copy.mipmaps_are_stale = true;
            }
            copy.prepare_for(filter, encoder);
        }
    }

    /// Makes the set that is about to be drawn into the latest one.
    pub fn hand_over(&mut self, handover: Handover, keeps_pixels: bool, encoder: &mut wgpu::CommandEncoder) {
        if handover == Handover::InPlace {
            return;
        }
        self.latest ^= 1;
        if handover == Handover::SwapAndCopy && keeps_pixels {
            for (from, to) in self.sets[self.latest ^ 1].iter().zip(&self.sets[self.latest]) {
                encoder.copy_texture_to_texture(
                    from.texture.as_image_copy(),
                    to.texture.as_image_copy(),
                    from.texture.size(),
                );
            }
        }
    }

    /// Begins a pass into the latest set. What has no value to be cleared to is kept.
    pub fn begin<'a>(
        &mut self,
        label: &str,
        layer: u32,
        colour: Option<[f64; 4]>,
        depth: Option<f32>,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        self.depth_copy_is_stale = true;
        self.sets[self.latest].iter_mut().for_each(|image| image.mipmaps_are_stale = true);
        let colour = colour
            .map(|[red, green, blue, alpha]| [red, green, blue, if self.fixes_alpha { 1.0 } else { alpha }]);
        let colours: Vec<_> = self.sets[self.latest]
            .iter()
            .map(|image| Some(colour_attachment(&image.layers[layer as usize], colour)))
            .collect();
        let depth_ops = wgpu::Operations {
            load: depth.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colours,
            depth_stencil_attachment: self.depth.as_ref().map(|image| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: &image.layers[layer as usize],
                    depth_ops: Some(depth_ops),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}
