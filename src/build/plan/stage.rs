//! A compiled shader stage, with the source of each of its uniforms, samplers and storage bindings.

use std::sync::Arc;

use grimoire_glsl::instrument::ProbeBuffer;
use grimoire_glsl::interface::{Access, Constant, Dimension, ResourceKind, Texture};
use grimoire_glsl::low_level::{Compiled, Linked};
use serde::Serialize;

use super::{Contents, Origin, Plan, Read, Write};
use crate::build::compile::{StageSources, UniformSource};
use crate::scene::handle::TargetId;
use crate::scene::{Filter, Pass, Sampler, Sampling};

/// The largest alignment that any device may require for the offset of a uniform block.
const BLOCK_ALIGNMENT_BYTES: usize = 256;

#[derive(Clone)]
pub struct PlannedStage {
    pub code: Arc<Compiled>,
    /// In the order of the interface's constants.
    pub(super) uniform_sources: Vec<UniformSource>,
    pub bindings: Vec<SamplerBinding>,
    pub memory: Vec<MemoryBinding>,
    /// The uniform that holds the iteration number.
    pub counter: Option<Constant>,
    /// Where the stage's uniforms for the first layer start in the plan's uniform buffer.
    pub(super) block_start_bytes: usize,
    pub(super) block_stride_bytes: usize,
}

/// A GLSL sampler.
#[derive(Clone, Debug, Serialize)]
pub struct SamplerBinding {
    pub name: String,
    pub dimension: Dimension,
    /// The texture and the sampler each have a slot in the bind group.
    pub texture_slot: u32,
    pub sampler_slot: u32,
    /// `None` reads as black.
    pub origin: Option<Origin>,
    pub sampling: Sampling,
    /// Whether the sampler is bound, with a filter that interpolates between texels.
    pub is_filtered: bool,
}

/// A storage block or storage image.
#[derive(Clone, Debug, Serialize)]
pub struct MemoryBinding {
    pub name: String,
    /// The slot in the bind group. Other names for the same memory share the slot.
    pub slot: u32,
    /// The target and its attachment index. `None` only in a stage that is checked by itself, and so is never
    /// run.
    pub place: Option<(TargetId, usize)>,
    pub access: Access,
    /// `None` for the scene's own storage and images.
    pub probe_buffer: Option<ProbeBuffer>,
    /// Whether the memory is zeroed before each iteration.
    pub clears: bool,
}

impl PlannedStage {
    pub fn constants(&self) -> impl Iterator<Item = (&Constant, &UniformSource)> {
        self.code.interface.constants().zip(&self.uniform_sources)
    }

    /// The components of a uniform, read from the plan's uniform buffer. `None` for an iteration counter,
    /// which the device writes.
    pub fn value_of(&self, name: &str, layer: u32, uniforms: &[u8]) -> Option<Vec<f64>> {
        let (constant, _) = self
            .constants()
            .find(|(constant, source)| constant.name == name && **source != UniformSource::Iteration)?;
        constant.read(&uniforms[self.block_offset_bytes(layer)..])
    }

    pub fn block_offset_bytes(&self, layer: u32) -> usize {
        self.block_start_bytes + layer as usize * self.block_stride_bytes
    }
}

impl SamplerBinding {
    pub fn reads_mipmaps(&self) -> bool {
        self.sampling.filter == Filter::Mipmap
    }

    fn read(&self) -> Option<Read> {
        Some(Read { needs_mipmaps: self.reads_mipmaps(), ..Read::new(&self.name, self.origin?) })
    }
}

impl MemoryBinding {
    fn read(&self) -> Option<Read> {
        if !self.access.reads || self.clears {
            return None;
        }
        let (target, attachment) = self.place?;
        Some(Read {
            is_through_storage: true,
            ..Read::new(&self.name, Origin::Target { target, attachment })
        })
    }
}

pub(super) fn reads_of(stages: &[PlannedStage]) -> Vec<Read> {
    let sampled = stages.iter().flat_map(|stage| &stage.bindings).filter_map(SamplerBinding::read);
    sampled.chain(stages.iter().flat_map(|stage| &stage.memory).filter_map(MemoryBinding::read)).collect()
}

impl Plan {
    /// Makes the stages of a pass, and reserves room in the uniform buffer for each of their layers.
    pub(super) fn add_stages(
        &mut self,
        linked: &Linked,
        uniform_sources: Vec<StageSources>,
        pass: &Pass,
        layers: u32,
    ) -> Vec<PlannedStage> {
        linked
            .stages
            .iter()
            .zip(uniform_sources)
            .map(|(code, uniform_sources)| self.add_stage(code, uniform_sources, pass, layers))
            .collect()
    }

    /// The writes that the stages make through storage blocks and storage images.
    pub(super) fn writes_of(&self, stages: &[PlannedStage]) -> Vec<Write> {
        let mut writes = Vec::<Write>::new();
        for binding in stages.iter().flat_map(|stage| &stage.memory).filter(|binding| binding.access.writes) {
            let Some((target, _)) = binding.place else { continue };
            let replaces_all = binding.clears && self.targets[target].buffer.attachments.len() == 1;
            if writes.iter().all(|known| known.target != target) {
                writes.push(Write::without_drawing(target, !replaces_all));
            }
        }
        writes
    }

    fn memory_of(&self, code: &Compiled, uniform_sources: &StageSources, pass: &Pass) -> Vec<MemoryBinding> {
        let mut memory = Vec::new();
        for (resource, access) in code.interface.memory() {
            let name = resource.provenance.name.clone();
            let sampler = uniform_sources.memory.get(&name).map(|&id| &pass.samplers[id]);
            memory.push(MemoryBinding {
                name,
                slot: resource.provenance.binding,
                place: sampler.map(|sampler| (self.target_of(sampler.resource), sampler.attachment as usize)),
                access,
                probe_buffer: ProbeBuffer::of(resource),
                clears: access.writes && sampler.is_some_and(|sampler| sampler.clears),
            });
        }
        memory
    }

    fn add_stage(
        &mut self,
        code: &Arc<Compiled>,
        uniform_sources: StageSources,
        pass: &Pass,
        layers: u32,
    ) -> PlannedStage {
        let mut bindings = Vec::new();
        for [first, second] in code.interface.resources.array_windows() {
            let ResourceKind::Texture(texture) = first.kind else { continue };
            let sampler = uniform_sources.samplers.get(&first.provenance.name).map(|&id| &pass.samplers[id]);
            let source = sampler.and_then(|sampler| self.source_of(sampler, texture));
            bindings.push(SamplerBinding {
                name: first.provenance.name.clone(),
                dimension: texture.dimension,
                texture_slot: first.provenance.binding,
                sampler_slot: second.provenance.binding,
                origin: source.map(|(origin, _)| origin),
                is_filtered: texture.uses_filter
                    && source.is_some_and(|(_, sampling)| sampling.filter != Filter::Nearest),
                sampling: source.map_or(Sampling::UNBOUND, |(_, sampling)| sampling),
            });
        }
        let mut constants = code.interface.constants().zip(&uniform_sources.constants);
        let counter = constants
            .find(|(_, source)| **source == UniformSource::Iteration)
            .map(|(constant, _)| constant.clone());
        PlannedStage {
            counter,
            memory: self.memory_of(code, &uniform_sources, pass),
            uniform_sources: uniform_sources.constants,
            bindings,
            ..self.unbound_stage(code, layers)
        }
    }

    /// A stage that has room in the uniform buffer for each layer, but no sources and no bindings yet.
    pub(super) fn unbound_stage(&mut self, code: &Arc<Compiled>, layers: u32) -> PlannedStage {
        let block_stride_bytes =
            (code.interface.uniform_bytes() as usize).next_multiple_of(BLOCK_ALIGNMENT_BYTES);
        let block_start_bytes = self.uniform_bytes;
        self.uniform_bytes += layers as usize * block_stride_bytes;
        PlannedStage {
            code: code.clone(),
            uniform_sources: Vec::new(),
            bindings: Vec::new(),
            memory: Vec::new(),
            counter: None,
            block_start_bytes,
            block_stride_bytes,
        }
    }

    fn source_of(&self, sampler: &Sampler, texture: Texture) -> Option<(Origin, Sampling)> {
        let resource = sampler.resource?;
        let origin = match self.resources[resource].contents {
            Contents::Drawn(target) => Origin::Target { target, attachment: sampler.attachment as usize },
            _ => Origin::Data(resource),
        };
        let mut sampling = sampler.sampling;
        if sampling.filter == Filter::Mipmap && !texture.reads_mipmaps {
            sampling.filter = Filter::Linear;
        }
        Some((origin, sampling))
    }
}
