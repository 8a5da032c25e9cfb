//! The textures and the words of the screen, of one buffer, or of storage.

use super::image::Image;
use super::layout::TargetShapes;
use super::storage_buffer::{Latest, StorageBuffer};
use crate::build::plan::{self, Identity, MemoryBinding, PingPong};
use crate::render::gpu::post::blit::{Blit, Filling};
use crate::render::gpu::{Commands, Gpu, colour_attachment};
use crate::scene::Clear;

/// What a pass does about the colours that it finds.
#[derive(Clone, Copy)]
pub enum Start {
    Keep,
    Clear([f64; 4]),
    /// It writes every pixel, and reads none.
    Replace,
}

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
    /// One for each colour attachment, if any is an image. Integers have nothing else.
    words: Vec<StorageBuffer>,
    /// Fewer components are stored as four, whose alpha must stay 1.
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
        let has_alpha = shapes.colours.iter().any(|shape| shape.format.components() == 4);
        let fixes_alpha = has_alpha && planned.buffer.components < 4;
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
            words: shapes.words.iter().map(|&rows| StorageBuffer::new(gpu, &label, rows)).collect(),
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
        // The earlier target must stay as it is, in case the edit is refused.
        let mut earlier = earlier.clone();
        earlier.update_textures(commands);
        let formats =
            |target: &Self| target.shapes.colours.iter().map(|shape| shape.format).collect::<Vec<_>>();
        if self.sets.is_empty() && formats(self) == formats(&earlier) {
            for (new, old) in self.words.iter_mut().zip(&earlier.words) {
                new.copy_from(old, commands);
            }
        }
        let newest_first = earlier.sets.iter().cycle().skip(earlier.latest);
        for (new_set, old_set) in self.sets.iter_mut().zip(newest_first) {
            for (new, old) in new_set.iter_mut().zip(old_set) {
                if new.shape.format == old.shape.format && new.shape.dimension == old.shape.dimension {
                    new.copy_from(old, commands);
                }
            }
        }
    }

    /// For a target with one attachment, which has the shape of that of the other.
    pub fn fill_from(&mut self, other: &Self, attachment: usize, commands: &mut Commands) {
        if self.sets.is_empty() {
            return self.words[0].copy_from(&other.words[attachment], commands);
        }
        self.sets[self.latest][0].copy_from(other.image(attachment), commands);
        self.outdate_storage();
    }

    fn outdate_storage(&mut self) {
        for words in &mut self.words {
            words.latest = Latest::Texture;
        }
    }

    /// Gives its textures what has been written to it as an image.
    pub fn update_textures(&mut self, commands: &mut Commands) {
        for (words, image) in self.words.iter_mut().zip(self.sets.get_mut(self.latest).into_iter().flatten())
        {
            words.update_texture(image, commands);
        }
    }

    pub fn words(&self, attachment: usize) -> &wgpu::Buffer {
        &self.words[attachment].buffer
    }

    /// Makes an attachment ready for a turn that has it as a storage block or an image.
    pub fn prepare_storage(&mut self, attachment: usize, binding: &MemoryBinding, commands: &mut Commands) {
        let words = &mut self.words[attachment];
        let image = self.sets.get(self.latest).map(|set| &set[attachment]);
        match image.filter(|_| self.fixes_alpha) {
            _ if !binding.clears => {}
            Some(image) => {
                let color_attachments = &[Some(colour_attachment(&image.layers[0], Some(Clear::BLACK)))];
                commands.begin(wgpu::RenderPassDescriptor {
                    label: Some("clear"),
                    color_attachments,
                    ..Default::default()
                });
                words.latest = Latest::Texture;
            }
            None => words.clear(commands),
        }
        if let Some(image) = image {
            words.update_from(image, commands);
        }
        if binding.access.writes {
            words.latest = Latest::StorageBuffer;
        }
    }

    pub fn clear_storage(&mut self, commands: &mut Commands) {
        for words in &mut self.words {
            words.clear(commands);
        }
    }

    /// Takes over all colours and words of a target with the same shapes.
    pub fn imitate(&mut self, other: &Self, commands: &mut Commands) {
        for (own, image) in self.sets.iter_mut().flatten().zip(other.sets.iter().flatten()) {
            own.copy_from(image, commands);
        }
        for (own, words) in self.words.iter_mut().zip(&other.words) {
            own.copy_from(words, commands);
            own.latest = words.latest;
        }
        self.latest = other.latest;
    }

    pub fn reset(&mut self, commands: &mut Commands) {
        for words in self.words.iter_mut().filter(|_| self.sets.is_empty()) {
            words.clear(commands);
        }
        for set in (0..self.sets.len()).rev() {
            self.latest = set;
            for layer in 0..self.size()[2] {
                self.begin("reset", layer, Start::Clear([0.0; 4]), Some(Clear::FAR), commands);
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

    /// The same, after bringing it up to date. Integers have no texture.
    pub fn prepare_to_read(&mut self, attachment: usize, commands: &mut Commands) -> Option<&mut Image> {
        self.update_textures(commands);
        if let Some(colour) = self.sets.get_mut(self.latest)?.get_mut(attachment) {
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
    pub fn ping_pong(&mut self, ping_pong: PingPong, keeps_pixels: bool, commands: &mut Commands) {
        self.update_textures(commands);
        if ping_pong == PingPong::InPlace {
            return;
        }
        self.latest ^= 1;
        if ping_pong == PingPong::SwapAndCopy && keeps_pixels {
            let [from, to] = self
                .sets
                .get_disjoint_mut([self.latest ^ 1, self.latest])
                .expect("a step that swaps has a pair");
            for (to, from) in to.iter_mut().zip(from) {
                to.copy_from(from, commands);
            }
        }
    }

    fn load_op(&self, start: Start) -> wgpu::LoadOp<wgpu::Color> {
        match start {
            Start::Keep => wgpu::LoadOp::Load,
            Start::Clear([r, g, b, a]) => {
                wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: if self.fixes_alpha { 1.0 } else { a } })
            }
            Start::Replace if self.fixes_alpha => wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            // SAFETY: the pass writes every component of every pixel, and blends with none.
            Start::Replace => wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }),
        }
    }

    /// Begins a pass into the latest set. Depth is kept unless it has a value to be cleared to.
    pub fn begin<'a>(
        &mut self,
        label: &str,
        layer: u32,
        start: Start,
        depth: Option<f32>,
        commands: &'a mut Commands,
    ) -> wgpu::RenderPass<'a> {
        self.depth_copy_is_stale = true;
        self.outdate_storage();
        for image in self.sets[self.latest].iter_mut() {
            image.mipmaps_are_stale = true;
        }
        let ops = wgpu::Operations { load: self.load_op(start), store: wgpu::StoreOp::Store };
        let attachment = |view| {
            let samples = self.multisampled.as_ref().map(|samples| &samples.layers[0]);
            wgpu::RenderPassColorAttachment {
                view: samples.unwrap_or(view),
                depth_slice: None,
                resolve_target: samples.map(|_| view),
                ops,
            }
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
