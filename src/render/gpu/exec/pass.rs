//! Encodes one pass node. Its bind groups are cached for each ping-pong state of the targets that it reads.

use std::collections::HashMap;
use std::time::Duration;

use grimoire_glsl::interface::ResourceKind;
use wgpu::{BindGroupEntry, BindingResource};

use super::tile::Tile;
use super::work::preshader::BoundPreshader;
use super::work::{Iteration, Pipeline};
use crate::build::plan::{Origin, PassNode, PlannedStage};
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::device::quirks::Quirk;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::resources::uniforms::UniformBuffer;
use crate::render::gpu::{Commands, Gpu, TimedWork};
use crate::scene::handle::NodeId;
use crate::scene::{Filter, Sampling};

/// For each target that a node reads, which of the target's two sets of textures is the latest.
type PingPongState = Vec<usize>;

pub struct PassEncoder {
    pub node: NodeId,
    pub submitted: SubmittedPass,
    pipeline: Pipeline,
    /// Bound at the first run.
    preshader: Option<BoundPreshader>,
    /// How each of the node's samplers is read.
    samplings: Vec<Sampling>,
    /// Each entry has a bind group for each layer.
    bind_groups: HashMap<PingPongState, Vec<wgpu::BindGroup>>,
    /// The state for the current iteration. This is a field only to avoid an allocation in each iteration.
    ping_pong_state: PingPongState,
}

impl PassEncoder {
    pub fn new(id: NodeId, node: &PassNode, pipeline: Pipeline) -> Self {
        let submitted = SubmittedPass { label: node.label.as_str().into(), first_time: Duration::ZERO };
        let samplings = node.bindings().map(|binding| binding.sampling).collect();
        Self {
            node: id,
            submitted,
            pipeline,
            preshader: None,
            samplings,
            bind_groups: HashMap::new(),
            ping_pong_state: Vec::new(),
        }
    }

    /// Whether the pipeline has yet to run for this node.
    pub fn is_new(&self) -> bool {
        self.submitted.first_time.is_zero()
    }

    /// Takes over the time of the first run, if one of the `earlier` passes is this node with this pipeline.
    pub fn succeed(&mut self, earlier: &[Self]) {
        let is_same = |other: &&Self| {
            other.pipeline.generation == self.pipeline.generation
                && other.submitted.label == self.submitted.label
        };
        if let Some(other) = earlier.iter().find(is_same) {
            self.submitted.first_time = other.submitted.first_time;
        }
    }

    /// Call this when a texture has been replaced.
    pub fn forget_bind_groups(&mut self) {
        self.bind_groups.clear();
    }

    pub fn set_samplings(&mut self, samplings: Vec<Sampling>) {
        if samplings != self.samplings {
            self.samplings = samplings;
            self.forget_bind_groups();
        }
    }

    /// Whether any of the node's samplers reads the mipmaps of a texture.
    fn reads_mipmaps(&self, node: &PassNode, origin: Option<Origin>) -> bool {
        let mut samplers = node.bindings().zip(&self.samplings);
        samplers.any(|(binding, sampling)| binding.origin == origin && sampling.filter == Filter::Mipmap)
    }

    /// Brings what an iteration reads up to date: mipmaps, storage buffers, bind groups, the iteration counter and the
    /// preshader's results.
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
            store.prepare_to_read(read.origin, self.reads_mipmaps(node, Some(read.origin)), commands);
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
        let planned = node.draw().and_then(|draw| draw.preshader.as_ref());
        if let Some((pipeline, planned)) = self.pipeline.preshader.as_ref().zip(planned)
            && iteration == 0
        {
            commands.work = Some(TimedWork::PassNode(self.node));
            let bound =
                self.preshader.get_or_insert_with(|| pipeline.bind(gpu, node, planned, &uniforms.buffer));
            bound.run(&self.submitted, commands);
        }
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
        for (binding, &sampling) in node.bindings().zip(&self.samplings) {
            let sees_mipmaps = sampling.filter == Filter::Mipmap
                || gpu.has_quirk(Quirk::ShareLevels) && self.reads_mipmaps(node, binding.origin);
            let texture = BindingResource::TextureView(store.image(binding).view(sees_mipmaps));
            let sampler = BindingResource::Sampler(store.sampler(sampling));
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
