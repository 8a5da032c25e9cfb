//! Makes the node that draws a group of merged passes.

use std::sync::Arc;

use grimoire_glsl::interface::{Constant, ResourceKind};
use grimoire_glsl::low_level::{Compiled, MERGED_AREA, Merged, MergedInput, MergedPass, Rounding, merge};
use grimoire_media::texels::Precision;

use super::merges::{Group, Producer, samplers_of};
use super::{DeviceFacts, OptimizedPlan, UniformCopy};
use crate::build::compile::UniformSource;
use crate::build::plan::stage::reads_of;
use crate::build::plan::{MemoryBinding, Origin, Plan, PlannedStage, SamplerBinding, Work};
use crate::scene::handle::{NodeId, TargetId};

/// What happens to a producer's output on its way to a reader.
fn roundings(plan: &Plan, producer: &Producer, attachment: usize, device: &DeviceFacts) -> Vec<Rounding> {
    let byte = if device.scales_bytes { Rounding::ScaledByte } else { Rounding::Byte };
    let stored_in = |target: TargetId| match device.precisions[target][attachment] {
        Precision::U8 => vec![Rounding::Clamp, byte],
        Precision::F16 => vec![Rounding::Half],
        Precision::F32 => Vec::new(),
    };
    let mut all = stored_in(plan.nodes[producer.node].target);
    // The copy of a deck's screen clamps and rounds again, which changes nothing if that screen has 8 bits.
    if producer.copy.is_some() && !all.contains(&byte) {
        all.push(Rounding::Clamp);
        all.extend(stored_in(producer.sampled));
    }
    all
}

/// The samplers of `reader` that the group's producers replace.
fn inputs_of(plan: &Plan, reader: NodeId, group: &Group, device: &DeviceFacts) -> Vec<MergedInput> {
    let mut inputs = Vec::new();
    for (pass, producer) in
        group.producers.iter().enumerate().filter(|(_, each)| each.readers.contains(&reader))
    {
        for binding in samplers_of(&plan.nodes[reader], producer.sampled) {
            let Some(Origin::Target { attachment, .. }) = binding.origin else { continue };
            inputs.push(MergedInput {
                texture: binding.name.clone(),
                pass,
                location: attachment as u32,
                components: plan.targets[producer.sampled].buffer.components,
                roundings: roundings(plan, producer, attachment, device),
            });
        }
    }
    inputs
}

impl OptimizedPlan {
    pub(super) fn merge(
        &mut self,
        written: &Plan,
        group: &Group,
        device: &DeviceFacts,
    ) -> Result<(), String> {
        let members: Vec<_> =
            group.producers.iter().map(|producer| producer.node).chain([group.last]).collect();
        let pass = |&id: &NodeId| MergedPass {
            program: written.nodes[id].linked().expect("only draws are merged"),
            inputs: inputs_of(written, id, group, device),
        };
        let passes: Vec<_> = members.iter().map(pass).collect();
        let draws_parts = self.views.has_parts && written.nodes[group.last].draws_screen();
        let Merged { program, passes: included } = merge(&passes, draws_parts)?;
        self.filters.sampler_owners[group.last].clear();
        let mut stages = Vec::new();
        for (stage, (code, included)) in program.stages.iter().zip(included).enumerate() {
            let mut parts = Vec::new();
            for index in included {
                let mut own = written.nodes[members[index]].stages[stage].clone();
                let is_replaced =
                    |name: &str| stage == 1 && passes[index].inputs.iter().any(|input| input.texture == name);
                own.bindings.retain(|binding| !is_replaced(&binding.name));
                self.filters.sampler_owners[group.last].extend(own.bindings.iter().map(|_| members[index]));
                parts.push(own);
            }
            stages.push(self.joined_stage(code, &parts, group.last));
        }
        let plan = Arc::make_mut(&mut self.plan);
        for producer in &group.producers {
            for id in std::iter::once(producer.node).chain(producer.copy) {
                plan.nodes[id].is_needed = false;
            }
        }
        let node = &mut plan.nodes[group.last];
        node.label = format!("{} with the passes that are merged into it", node.label);
        node.reads = reads_of(&stages);
        node.stages = stages;
        if let Work::Draw(draw) = &mut node.work {
            draw.linked = Arc::new(program);
        }
        Ok(())
    }

    /// Plans a merged stage, whose uniforms and resources are those of `parts` in order.
    fn joined_stage(&mut self, code: &Arc<Compiled>, parts: &[PlannedStage], node: NodeId) -> PlannedStage {
        let mut stage = Arc::make_mut(&mut self.plan).unbound_stage(code, 1);
        let start = stage.block_offset_bytes(0);
        let mut constants = code.interface.constants();
        for part in parts {
            for ((own, source), merged) in part.constants().zip(&mut constants) {
                let from = part.block_offset_bytes(0) + own.offset_bytes as usize;
                let to = start + merged.offset_bytes as usize;
                self.uniform_copies.push(UniformCopy { from: from..from + own.ty.size() as usize, to });
                stage.uniform_sources.push(source.clone());
            }
        }
        for constant in constants {
            stage.uniform_sources.push(UniformSource::Supplied(Vec::new()));
            if constant.name == MERGED_AREA {
                self.areas.push((
                    node,
                    Constant { offset_bytes: start as u32 + constant.offset_bytes, ..constant.clone() },
                ));
            }
        }
        let textures = code
            .interface
            .resources
            .iter()
            .filter(|resource| matches!(resource.kind, ResourceKind::Texture(_)));
        for (binding, texture) in parts.iter().flat_map(|part| &part.bindings).zip(textures) {
            let texture_slot = texture.provenance.binding;
            stage.bindings.push(SamplerBinding {
                texture_slot,
                sampler_slot: texture_slot + 1,
                ..binding.clone()
            });
        }
        for (binding, (resource, _)) in
            parts.iter().flat_map(|part| &part.memory).zip(code.interface.memory())
        {
            stage.memory.push(MemoryBinding { slot: resource.provenance.binding, ..binding.clone() });
        }
        stage
    }
}
