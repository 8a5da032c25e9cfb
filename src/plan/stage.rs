//! A compiled stage, with where each of its uniforms and samplers gets its value.

use std::sync::Arc;

use super::{Contents, Origin, Plan, Read};
use crate::glsl::Compiled;
use crate::interface::{Constant, Dimension, ResourceKind, Texture};
use crate::program::{Feed, StageFeeds};
use crate::scene::{Filter, Pass, Sampler, Sampling};

/// The most that any device may ask of the offset of a uniform block.
const BLOCK_ALIGNMENT_BYTES: usize = 256;

pub struct Stage {
    pub code: Arc<Compiled>,
    /// In the order of the interface's constants.
    feeds: Vec<Feed>,
    pub bindings: Vec<Binding>,
    /// The uniform that is to hold the number of the turn.
    pub counter: Option<Constant>,
    /// Where its uniforms lie in the plan's buffer, for the first layer.
    block_start_bytes: usize,
    block_stride_bytes: usize,
}

/// One GLSL sampler.
#[derive(Debug)]
pub struct Binding {
    pub name: String,
    pub dimension: Dimension,
    /// Its two places in the bind group.
    pub texture_slot: u32,
    pub sampler_slot: u32,
    /// `None` reads as black.
    pub origin: Option<Origin>,
    pub sampling: Sampling,
}

impl Stage {
    pub fn constants(&self) -> impl Iterator<Item = (&Constant, &Feed)> {
        self.code.interface.constants().zip(&self.feeds)
    }

    pub fn block_offset_bytes(&self, layer: u32) -> usize {
        self.block_start_bytes + layer as usize * self.block_stride_bytes
    }
}

impl Binding {
    pub fn reads_mipmaps(&self) -> bool {
        self.sampling.filter == Filter::Mipmap
    }

    pub(super) fn read(&self) -> Option<Read> {
        Some(Read { name: self.name.clone(), origin: self.origin?, needs_mipmaps: self.reads_mipmaps() })
    }
}

impl Plan {
    /// It takes room in the uniform buffer for each layer.
    pub(super) fn add_stage(
        &mut self,
        code: &Arc<Compiled>,
        feeds: StageFeeds,
        pass: &Pass,
        layers: u32,
    ) -> Stage {
        let mut bindings = Vec::new();
        for [first, second] in code.interface.resources.array_windows() {
            let ResourceKind::Texture(texture) = first.kind else { continue };
            let sampler = feeds.samplers.get(&first.provenance.name).map(|&id| &pass.samplers[id]);
            let source = sampler.and_then(|sampler| self.source_of(sampler, texture));
            bindings.push(Binding {
                name: first.provenance.name.clone(),
                dimension: texture.dimension,
                texture_slot: first.provenance.binding,
                sampler_slot: second.provenance.binding,
                origin: source.map(|(origin, _)| origin),
                sampling: source.map_or(Sampling::UNBOUND, |(_, sampling)| sampling),
            });
        }
        let block_bytes = code.interface.constant_buffer().map_or(0, |block| block.size_bytes as usize);
        let block_stride_bytes = block_bytes.next_multiple_of(BLOCK_ALIGNMENT_BYTES);
        let block_start_bytes = self.uniform_bytes;
        self.uniform_bytes += layers as usize * block_stride_bytes;
        let mut constants = code.interface.constants().zip(&feeds.constants);
        let counter = constants.find(|(_, feed)| **feed == Feed::Turn).map(|(constant, _)| constant.clone());
        Stage {
            code: code.clone(),
            counter,
            feeds: feeds.constants,
            bindings,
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
