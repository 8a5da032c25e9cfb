//! The textures of the screen or of one buffer.

use super::blit::{Blit, Filling};
use super::image::Image;
use super::layout::TargetShapes;
use super::{Commands, Gpu, colour_attachment};
use crate::plan::{self, Handover, Identity};
use crate::scene::Clear;

/// Clones share the textures.
#[derive(Clone)]
pub struct Target {
    identity: Identity,
    pub shapes: TargetShapes,
    /// What is drawn into in place of the first attachment, which it is then resolved to.
    multisampled: Option<Image>,
    /// One set of colour attachments, two to alternate between, or none if no pass that runs needs any.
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
    /// It takes over what it can from the target of the same identity among `earlier`.
    pub fn new(
        gpu: &Gpu,
        planned: &plan::Target,
        shapes: &TargetShapes,
        earlier: &[Self],
        commands: &mut Commands,
    ) -> Self {
        let fixes_alpha = planned.buffer.components == 3;
        let earlier = earlier
            .iter()
            .find(|other| other.identity == planned.identity && other.fixes_alpha == fixes_alpha);
        if let Some(same) = earlier.filter(|earlier| earlier.shapes == *shapes) {
            return same.clone();
        }
        let label = planned.identity.to_string();
        let image = |shape: &_| Image::new(gpu, &label, *shape);
        let depth = shapes.depth.as_ref().map(image);
        let depth_copy = shapes.depth_copy.as_ref().zip(depth.as_ref());
        let mut target = Self {
            identity: planned.identity.clone(),
            shapes: shapes.clone(),
            multisampled: shapes.multisampled.as_ref().map(image),
            sets: (0..shapes.sets).map(|_| shapes.colours.iter().map(image).collect()).collect(),
            latest: 0,
            depth_copy: depth_copy.map(|(shape, depth)| {
                (image(shape), gpu.blitter.prepare(Filling::CopyDepth, &depth.layers[0], shape.format))
            }),
            depth,
            depth_copy_is_stale: true,
            fixes_alpha,
        };
        target.reset(commands);
        if let Some(earlier) = earlier {
            target.copy_from(earlier, commands);
        }
        target
    }

    /// Takes over the texels of each attachment that has kept its format.
    fn copy_from(&mut self, earlier: &Self, commands: &mut Commands) {
        let newest_first = earlier.sets.iter().cycle().skip(earlier.latest);
        for (new_set, old_set) in self.sets.iter_mut().zip(newest_first) {
            for (new, old) in new_set.iter_mut().zip(old_set) {
                if new.shape.format == old.shape.format && new.shape.dimension == old.shape.dimension {
                    new.copy_from(old, commands);
                }
            }
        }
    }

    /// For a target with one attachment, which has the shape of the image.
    pub fn fill_from(&mut self, image: &Image, commands: &mut Commands) {
        self.sets[self.latest][0].copy_from(image, commands);
    }

    pub fn reset(&mut self, commands: &mut Commands) {
        for set in (0..self.sets.len()).rev() {
            self.latest = set;
            for layer in 0..self.size()[2] {
                self.begin("reset", layer, Some([0.0; 4]), Some(Clear::FAR), commands);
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

    /// The same, after bringing the copy of depth up to date if that is what is read.
    pub fn prepare_to_read(&mut self, attachment: usize, commands: &mut Commands) -> Option<&mut Image> {
        if let Some(colour) = self.sets[self.latest].get_mut(attachment) {
            return Some(colour);
        }
        let (copy, blit) = self.depth_copy.as_mut()?;
        if std::mem::take(&mut self.depth_copy_is_stale) {
            blit.draw(commands, &copy.layers[0], 0);
            copy.mipmaps_are_stale = true;
        }
        Some(copy)
    }

    /// Makes the set that is about to be drawn into the latest one.
    pub fn hand_over(&mut self, handover: Handover, keeps_pixels: bool, commands: &mut Commands) {
        if handover == Handover::InPlace {
            return;
        }
        self.latest ^= 1;
        if handover == Handover::SwapAndCopy && keeps_pixels {
            let [from, to] = self
                .sets
                .get_disjoint_mut([self.latest ^ 1, self.latest])
                .expect("a step that swaps has a pair");
            for (to, from) in to.iter_mut().zip(from) {
                to.copy_from(from, commands);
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
        commands: &'a mut Commands,
    ) -> wgpu::RenderPass<'a> {
        self.depth_copy_is_stale = true;
        for image in self.sets[self.latest].iter_mut() {
            image.mipmaps_are_stale = true;
        }
        let colour = colour
            .map(|[red, green, blue, alpha]| [red, green, blue, if self.fixes_alpha { 1.0 } else { alpha }]);
        let attachment = |view| match &self.multisampled {
            Some(samples) => wgpu::RenderPassColorAttachment {
                resolve_target: Some(view),
                ..colour_attachment(&samples.layers[0], colour)
            },
            None => colour_attachment(view, colour),
        };
        let colours: Vec<_> = self.sets[self.latest]
            .iter()
            .map(|image| Some(attachment(&image.layers[layer as usize])))
            .collect();
        let depth_ops = wgpu::Operations {
            load: depth.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        };
        commands.begin(wgpu::RenderPassDescriptor {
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
