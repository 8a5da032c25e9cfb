//! Encodes one pass node. Its bind groups are cached for each ping-pong state of the targets that it reads.

use std::collections::HashMap;
use std::time::Duration;

use grimoire_glsl::interface::ResourceKind;
use wgpu::{BindGroupEntry, BindingResource};

use super::tile::Tile;
use super::work::{Iteration, Pipeline};
use crate::build::plan::{Origin, PassNode, PlannedStage, SamplerBinding};
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::device::quirks::Quirk;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::resources::uniforms::UniformBuffer;
use crate::render::gpu::{Commands, Gpu, TimedWork};
use crate::scene::handle::NodeId;

/// For each target that a node reads, which of the target's two sets of textures is the latest.
type PingPongState = Vec<usize>;

pub struct PassEncoder {
    pub node: NodeId,
    pub submitted: SubmittedPass,
    pipeline: Pipeline,
    /// Each entry has a bind group for each layer.
    bind_groups: HashMap<PingPongState, Vec<wgpu::BindGroup>>,
    /// The state for the current iteration. This is a field only to avoid an allocation in each iteration.
    ping_pong_state: PingPongState,
}

impl PassEncoder {
    pub fn new(id: NodeId, node: &PassNode, pipeline: Pipeline) -> Self {
        let submitted = SubmittedPass { label: node.label.as_str().into(), first_time: Duration::ZERO };
        Self { node: id, submitted, pipeline, bind_groups: HashMap::new(), ping_pong_state: Vec::new() }
    }

    /// Call this when a texture has been replaced.
    pub fn forget_bind_groups(&mut self) {
        self.bind_groups.clear();
    }

    /// Brings what an iteration reads up to date: mipmaps, storage buffers, bind groups and the iteration
    /// counter.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        node: &PassNode,
        iteration: u32,
        store: &mut ResourceStore,
        uniforms: &UniformBuffer,
        commands: &mut Commands,
    ) {
        commands.work = Some(TimedWork::Mipmaps(self.node));
        self.ping_pong_state.clear();
        for read in node.reads.iter().filter(|read| !read.is_through_storage) {
            store.prepare_to_read(read, commands);
            if let Origin::Target { target, .. } = read.origin {
                self.ping_pong_state.push(store.targets[target].latest);
            }
        }
        // Storage comes after the textures, so that a sampler sees an image as it was before this iteration
        // cleared it.
        for binding in node.memory() {
            store.prepare_storage(binding, commands);
        }
        if !self.bind_groups.contains_key(&self.ping_pong_state) {
            let groups = (0..node.layers).map(|layer| self.bind_group(gpu, node, store, uniforms, layer));
            self.bind_groups.insert(self.ping_pong_state.clone(), groups.collect());
        }
        uniforms.count(node, iteration, commands);
    }

    /// Encodes a whole iteration, or one tile of it. [`Self::prepare`] must come first.
    pub fn encode(
        &self,
        node: &PassNode,
        iteration: u32,
        tile: Option<Tile>,
        uniforms: &[u8],
        store: &mut ResourceStore,
        commands: &mut Commands,
    ) {
        commands.work = Some(TimedWork::PassNode(self.node));
        let bind_groups = &self.bind_groups[&self.ping_pong_state];
        self.pipeline.encode(
            Iteration { node, number: iteration, tile, bind_groups, submitted: &self.submitted, uniforms },
            store,
            commands,
        );
    }

    fn bind_group(
        &self,
        gpu: &Gpu,
        node: &PassNode,
        store: &ResourceStore,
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
            if is_new && let Some((target, attachment)) = binding.place {
                let resource = store.targets[target].storage_buffer(attachment).as_entire_binding();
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

/// The binding of a stage's uniform block. `None` for a stage with no uniforms.
fn block_entry<'a>(
    stage: &PlannedStage,
    uniforms: &'a UniformBuffer,
    layer: u32,
) -> Option<BindGroupEntry<'a>> {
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

fn sees_mipmaps(gpu: &Gpu, node: &PassNode, binding: &SamplerBinding) -> bool {
    let mut of_same_texture = node.bindings().filter(|other| other.origin == binding.origin);
    binding.reads_mipmaps()
        || gpu.has_quirk(Quirk::ShareLevels) && of_same_texture.any(SamplerBinding::reads_mipmaps)
}
