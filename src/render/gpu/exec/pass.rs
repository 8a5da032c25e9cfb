//! Encodes one step, with bind groups that are made once for each arrangement of the textures that it reads.

use std::collections::HashMap;
use std::time::Duration;

use grimoire_glsl::interface::ResourceKind;
use wgpu::{BindGroupEntry, BindingResource};

use super::tile::Tile;
use super::work::{Iteration, Pipeline};
use crate::build::plan::{Binding, Origin, PassNode, Stage};
use crate::render::gpu::device::failure::Drawn;
use crate::render::gpu::device::quirks::Quirk;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::resources::uniforms::UniformBuffer;
use crate::render::gpu::{Commands, Gpu, Work};
use crate::scene::handle::NodeId;

/// For each read of a step, which of a target's two sets of textures is the latest.
type Arrangement = Vec<usize>;

pub struct Pass {
    pub node: NodeId,
    pub drawn: Drawn,
    pipeline: Pipeline,
    /// One for each layer.
    bind_groups: HashMap<Arrangement, Vec<wgpu::BindGroup>>,
    /// It is kept only to spare an allocation.
    arrangement: Arrangement,
}

impl Pass {
    pub fn new(id: NodeId, node: &PassNode, pipeline: Pipeline) -> Self {
        let drawn = Drawn { label: node.label.as_str().into(), first_time: Duration::ZERO };
        Self { node: id, drawn, pipeline, bind_groups: HashMap::new(), arrangement: Vec::new() }
    }

    /// To be called when a texture has been replaced.
    pub fn forget_bind_groups(&mut self) {
        self.bind_groups.clear();
    }

    /// Makes ready what a turn reads.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        node: &PassNode,
        iteration: u32,
        store: &mut Store,
        uniforms: &UniformBuffer,
        commands: &mut Commands,
    ) {
        commands.work = Some(Work::Mipmaps(self.node));
        self.arrangement.clear();
        for read in node.reads.iter().filter(|read| !read.is_through_storage) {
            store.prepare_to_read(read, commands);
            if let Origin::Target { target, .. } = read.origin {
                self.arrangement.push(store.targets[target].latest);
            }
        }
        // After the textures, so that a sampler sees an image as it was before the turn.
        for binding in node.memory() {
            store.prepare_storage(binding, commands);
        }
        if !self.bind_groups.contains_key(&self.arrangement) {
            let groups = (0..node.layers).map(|layer| self.bind_group(gpu, node, store, uniforms, layer));
            self.bind_groups.insert(self.arrangement.clone(), groups.collect());
        }
        uniforms.count(node, iteration, commands);
    }

    /// After [`Self::prepare`], for the whole turn or for each of its tiles.
    pub fn encode(
        &self,
        node: &PassNode,
        iteration: u32,
        tile: Option<Tile>,
        uniforms: &[u8],
        store: &mut Store,
        commands: &mut Commands,
    ) {
        commands.work = Some(Work::PassNode(self.node));
        let bind_groups = &self.bind_groups[&self.arrangement];
        self.pipeline.encode(
            Iteration { node, number: iteration, tile, bind_groups, drawn: &self.drawn, uniforms },
            store,
            commands,
        );
    }

    fn bind_group(
        &self,
        gpu: &Gpu,
        node: &PassNode,
        store: &Store,
        uniforms: &UniformBuffer,
        layer: u32,
    ) -> wgpu::BindGroup {
        let mut entries: Vec<_> =
            node.stages.iter().filter_map(|stage| block_entry(stage, uniforms, layer)).collect();
        for binding in node.bindings() {
            let view = store.image(binding).view(sees_mipmaps(gpu, node, binding));
            let texture = BindingResource::TextureView(view);
            let sampler = BindingResource::Sampler(store.sampler(binding));
            entries.push(BindGroupEntry { binding: binding.texture_slot, resource: texture });
            entries.push(BindGroupEntry { binding: binding.sampler_slot, resource: sampler });
        }
        for binding in node.memory() {
            let is_new = entries.iter().all(|entry| entry.binding != binding.slot);
            if let Some((target, attachment)) = binding.place.filter(|_| is_new) {
                let resource = store.targets[target].words(attachment).as_entire_binding();
                entries.push(BindGroupEntry { binding: binding.slot, resource });
            }
        }
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&node.label),
            layout: &self.pipeline.layout,
            entries: &entries,
        })
    }
}

/// `None` for a stage with no uniforms.
fn block_entry<'a>(stage: &Stage, uniforms: &'a UniformBuffer, layer: u32) -> Option<BindGroupEntry<'a>> {
    stage.code.interface.resources.iter().find_map(|resource| {
        let ResourceKind::ConstantBuffer { layout } = &resource.kind else { return None };
        let range = wgpu::BufferBinding {
            buffer: &uniforms.buffer,
            offset: stage.block_offset_bytes(layer) as u64,
            size: wgpu::BufferSize::new(layout.size_bytes.into()),
        };
        Some(BindGroupEntry {
            binding: resource.provenance.binding,
            resource: BindingResource::Buffer(range),
        })
    })
}

fn sees_mipmaps(gpu: &Gpu, node: &PassNode, binding: &Binding) -> bool {
    let mut of_same_texture = node.bindings().filter(|other| other.origin == binding.origin);
    binding.reads_mipmaps()
        || gpu.has_quirk(Quirk::ShareLevels) && of_same_texture.any(Binding::reads_mipmaps)
}
