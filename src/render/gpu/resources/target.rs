//! The textures and storage buffers of one target: the screen, a buffer, or a storage block.

use std::sync::Arc;

use grimoire_glsl::interface::Dimension;

use super::first_contents::FirstBytes;
use super::image::{GpuImage, TextureShape};
use super::layout::TargetShapes;
use super::storage_buffer::{Latest, StorageBuffer};
use crate::build::plan::{self, Identity, MemoryBinding, PingPong};
use crate::render::gpu::post::blit::{Blit, BlitKind, Blitter};
use crate::render::gpu::{Commands, Gpu, colour_attachment};
use crate::scene::Clear;

/// What a render pass does with the target's existing colours.
#[derive(Clone, Copy)]
pub enum Start {
    Keep,
    Clear([f64; 4]),
    /// The pass writes every pixel and reads none, so the old colours need not be loaded.
    Replace,
}

/// Clones share the textures.
#[derive(Clone)]
pub struct GpuTarget {
    identity: Identity,
    pub shapes: TargetShapes,
    /// With multisampling, passes draw into these views, one for each layer of each colour attachment. They are then
    /// resolved to the attachments.
    multisampled: Vec<Vec<wgpu::TextureView>>,
    /// For a cube with multisampling, a texture for each face of each colour attachment. The samples are resolved to these
    /// and copied to the cube, since lavapipe resolves to the first layer whichever is asked for.
    resolved_faces: Vec<Vec<wgpu::TextureView>>,
    faces_are_newer: bool,
    /// The colour attachments: one set, two sets for ping-pong, or none if no pass that runs needs a texture.
    sets: Vec<Vec<GpuImage>>,
    /// The index of the set that was last drawn into.
    pub latest: usize,
    /// A view for each layer.
    depth: Option<Vec<wgpu::TextureView>>,
    depth_copy: Option<(GpuImage, Blit)>,
    depth_copy_is_stale: bool,
    /// A buffer for each colour attachment, if a shader binds the target as storage. Integer targets have no
    /// textures besides.
    storage_buffers: Vec<StorageBuffer>,
    /// Whether the buffer has fewer than four components but is stored with four, so that its alpha must stay
    /// 1.
    fixes_alpha: bool,
    first_bytes: Option<FirstBytes>,
}

/// Makes a texture that is only drawn into, and returns a view of each layer.
fn drawn_layers(gpu: &Gpu, label: &str, shape: TextureShape) -> Vec<wgpu::TextureView> {
    // A multisampled texture cannot have layers, so each face of a cube is a texture of its own.
    let [width, height, layers] = shape.size;
    let layer = TextureShape { dimension: Dimension::Plane, size: [width, height, 1], ..shape };
    (0..layers).flat_map(|_| GpuImage::new(gpu, label, layer).layers).collect()
}

impl GpuTarget {
    /// Creates a target, which takes over the textures or the texels of the `earlier` target with the same
    /// identity, unless the target is to start from another array.
    pub fn new(
        gpu: &Gpu,
        planned: &plan::Target,
        shapes: &TargetShapes,
        earlier: &[Self],
        commands: &mut Commands,
    ) -> Self {
        let has_alpha = shapes.colours.iter().any(|shape| shape.format.components() == 4);
        let fixes_alpha = has_alpha && planned.buffer.components < 4;
        let contents = planned.first_contents.as_ref();
        let is_same_start = |other: &Self| match (contents, &other.first_bytes) {
            (Some(contents), Some(bytes)) => Arc::ptr_eq(&contents.array, &bytes.contents.array),
            (contents, _) => contents.is_none(),
        };
        let earlier = earlier.iter().find(|other| {
            other.identity == planned.identity && other.fixes_alpha == fixes_alpha && is_same_start(other)
        });
        let has_memory = shapes.sets > 0 || !shapes.storage_buffers.is_empty();
        let contents = if has_memory { contents } else { None };
        let same = earlier.filter(|earlier| earlier.shapes == *shapes);
        let first_bytes = contents.map(|contents| match same.and_then(|same| same.first_bytes.as_ref()) {
            Some(uploaded) if Arc::ptr_eq(&uploaded.contents, contents) => uploaded.clone(),
            _ => FirstBytes::new(gpu, contents, &shapes.colours[0], planned.buffer.components),
        });
        if let Some(same) = same {
            return Self { first_bytes, ..same.clone() };
        }
        let label = planned.identity.to_string();
        let image = |shape: &_| GpuImage::new(gpu, &label, *shape);
        let depth = shapes.depth.map(|shape| drawn_layers(gpu, &label, shape));
        let depth_blit = if shapes.samples > 1 { BlitKind::CopyNearestDepth } else { BlitKind::CopyDepth };
        let depth_copy = shapes.depth_copy.as_ref().zip(depth.as_ref());
        let cubes =
            shapes.colours.iter().filter(|shape| shapes.samples > 1 && shape.dimension == Dimension::Cube);
        let mut target = Self {
            resolved_faces: cubes
                .map(|shape| drawn_layers(gpu, &label, TextureShape { has_mipmaps: false, ..*shape }))
                .collect(),
            faces_are_newer: false,
            identity: planned.identity.clone(),
            shapes: shapes.clone(),
            multisampled: shapes.multisampled().map(|shape| drawn_layers(gpu, &label, shape)).collect(),
            sets: (0..shapes.sets).map(|_| shapes.colours.iter().map(image).collect()).collect(),
            latest: 0,
            depth_copy: depth_copy.map(|(shape, depth)| {
                (image(shape), gpu.blitter.prepare(depth_blit, &depth[0], shape.format))
            }),
            depth,
            storage_buffers: shapes
                .storage_buffers
                .iter()
                .map(|&rows| StorageBuffer::new(gpu, &label, rows))
                .collect(),
            depth_copy_is_stale: true,
            fixes_alpha,
            first_bytes,
        };
        target.reset(commands);
        if let Some(earlier) = earlier {
            let is_stretched = planned.buffer.start.is_stretched && earlier.size() != target.size();
            target.copy_from(earlier, is_stretched.then_some(&gpu.blitter), commands);
        }
        target
    }

    /// Copies the texels of each attachment that has kept its format. With a `stretcher`, they are spread over the new size.
    fn copy_from(&mut self, earlier: &Self, stretcher: Option<&Blitter>, commands: &mut Commands) {
        // The earlier target must stay as it is, in case the edit is refused.
        let mut earlier = earlier.clone();
        earlier.update_textures(commands);
        let formats =
            |target: &Self| target.shapes.colours.iter().map(|shape| shape.format).collect::<Vec<_>>();
        if self.sets.is_empty() && formats(self) == formats(&earlier) {
            for (new, old) in self.storage_buffers.iter_mut().zip(&earlier.storage_buffers) {
                new.copy_from(old, commands);
            }
        }
        let newest_first = earlier.sets.iter().cycle().skip(earlier.latest);
        for (new_set, old_set) in self.sets.iter_mut().zip(newest_first) {
            for (new, old) in new_set.iter_mut().zip(old_set) {
                if new.shape.format != old.shape.format || new.shape.dimension != old.shape.dimension {
                    continue;
                }
                match stretcher {
                    Some(blitter) => {
                        let blit = blitter.prepare(BlitKind::Stretch, &old.layers[0], new.shape.format);
                        blit.draw(commands, &new.layers[0], 0);
                    }
                    None => new.copy_from(old, commands),
                }
            }
        }
    }

    /// Fills this target's only attachment from an attachment of `other` that has the same shape.
    pub fn fill_from(&mut self, other: &Self, attachment: usize, commands: &mut Commands) {
        if self.sets.is_empty() {
            return self.storage_buffers[0].copy_from(&other.storage_buffers[attachment], commands);
        }
        self.sets[self.latest][0].copy_from(other.image(attachment), commands);
        self.outdate_storage();
    }

    fn outdate_storage(&mut self) {
        for storage in &mut self.storage_buffers {
            storage.latest = Latest::Texture;
        }
    }

    /// Copies what shaders have written to the storage buffers, or to the resolved faces of a cube, into the textures.
    pub fn update_textures(&mut self, commands: &mut Commands) {
        if std::mem::take(&mut self.faces_are_newer) {
            for (faces, cube) in self.resolved_faces.iter().zip(&mut self.sets[self.latest]) {
                cube.copy_faces(faces, commands);
            }
        }
        for (storage, image) in
            self.storage_buffers.iter_mut().zip(self.sets.get_mut(self.latest).into_iter().flatten())
        {
            storage.update_texture(image, commands);
        }
    }

    pub fn storage_buffer(&self, attachment: usize) -> &wgpu::Buffer {
        &self.storage_buffers[attachment].buffer
    }

    /// Makes an attachment ready for an iteration that binds it as a storage block or a storage image.
    pub fn prepare_storage(&mut self, attachment: usize, binding: &MemoryBinding, commands: &mut Commands) {
        let storage = &mut self.storage_buffers[attachment];
        let image = self.sets.get(self.latest).map(|set| &set[attachment]);
        if binding.clears {
            if self.fixes_alpha
                && let Some(image) = image
            {
                // Zeroing the storage buffer would zero alpha too, so clear the texture to opaque black.
                let color_attachments = &[Some(colour_attachment(&image.layers[0], Some(Clear::BLACK)))];
                commands.begin(wgpu::RenderPassDescriptor {
                    label: Some("clear"),
                    color_attachments,
                    ..Default::default()
                });
                storage.latest = Latest::Texture;
            } else {
                storage.clear(commands);
            }
        }
        if let Some(image) = image {
            storage.update_from(image, commands);
        }
        if binding.access.writes {
            storage.latest = Latest::StorageBuffer;
        }
    }

    pub fn clear_storage(&mut self, commands: &mut Commands) {
        for storage in &mut self.storage_buffers {
            storage.clear(commands);
        }
    }

    /// Copies all the colour textures and storage buffers of a target with the same shapes.
    pub fn copy_all_from(&mut self, other: &Self, commands: &mut Commands) {
        for (own, image) in self.sets.iter_mut().flatten().zip(other.sets.iter().flatten()) {
            own.copy_from(image, commands);
        }
        for (own, storage) in self.storage_buffers.iter_mut().zip(&other.storage_buffers) {
            own.copy_from(storage, commands);
            own.latest = storage.latest;
        }
        self.latest = other.latest;
    }

    pub fn reset(&mut self, commands: &mut Commands) {
        if self.sets.is_empty() {
            self.clear_storage(commands);
        }
        for set in (0..self.sets.len()).rev() {
            self.latest = set;
            for layer in 0..self.size()[2] {
                self.begin("reset", layer, Start::Clear([0.0; 4]), Some(Clear::FAR), commands);
            }
        }
        let Some(first_bytes) = &self.first_bytes else { return };
        if self.sets.is_empty() {
            first_bytes.copy_to_storage(&self.storage_buffers[0].buffer, commands);
        }
        for set in &self.sets {
            first_bytes.copy_to_texture(&set[0], commands);
        }
    }

    /// Width, height and layers.
    pub fn size(&self) -> [u32; 3] {
        self.shapes.colours[0].size
    }

    /// The latest contents of an attachment. The index after the last colour attachment is depth.
    pub fn image(&self, attachment: usize) -> &GpuImage {
        let depth = || self.depth_copy.as_ref().map(|(copy, _)| copy);
        self.sets[self.latest]
            .get(attachment)
            .or_else(depth)
            .expect("the plan gives a target what is read from it")
    }

    /// Like [`Self::image`], but brings the texture up to date first. `None` for a target of integers, which
    /// has no texture.
    pub fn prepare_to_read(&mut self, attachment: usize, commands: &mut Commands) -> Option<&mut GpuImage> {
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

    /// Switches to the set of textures that the next pass draws into, and makes that set the latest.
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
                .expect("a node that swaps has a pair");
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

    /// Begins a render pass into the latest set. Depth is cleared to `depth`, or else kept.
    pub fn begin<'a>(
        &mut self,
        label: &str,
        layer: u32,
        start: Start,
        depth: Option<f32>,
        commands: &'a mut Commands,
    ) -> wgpu::RenderPass<'a> {
        self.depth_copy_is_stale = true;
        self.faces_are_newer = !self.resolved_faces.is_empty();
        self.outdate_storage();
        for image in self.sets[self.latest].iter_mut() {
            image.mipmaps_are_stale = true;
        }
        let ops = wgpu::Operations { load: self.load_op(start), store: wgpu::StoreOp::Store };
        let mut colours = Vec::new();
        for (attachment, image) in self.sets[self.latest].iter().enumerate() {
            let view = &self.resolved_faces.get(attachment).unwrap_or(&image.layers)[layer as usize];
            let samples = self.multisampled.get(attachment).map(|layers| &layers[layer as usize]);
            colours.push(Some(wgpu::RenderPassColorAttachment {
                view: samples.unwrap_or(view),
                depth_slice: None,
                resolve_target: samples.map(|_| view),
                ops,
            }));
        }
        let depth_ops = wgpu::Operations {
            load: depth.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        };
        commands.begin(wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colours,
            depth_stencil_attachment: self.depth.as_ref().map(|layers| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: &layers[layer as usize],
                    depth_ops: Some(depth_ops),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}
