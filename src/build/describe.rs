//! Describes a loaded scene: its interface, its metadata, and its shaders translated to other languages.

use std::collections::HashSet;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{
    self, BlendFactor, Dispatch, InstructionCount, MemoryState, RenderState, SamplerState, Stage, Topology,
};
use grimoire_glsl::low_level::{Compiled, Hoisted, Linked};
use grimoire_glsl::meta::Meta;
use grimoire_glsl::{Language, code, on_large_stack};

use super::Scene;
use super::plan::{Extent, MemoryBinding, Origin, PassNode, SamplerBinding, Work};
use crate::Result;
use crate::scene::handle::ResourceId;

impl Scene {
    /// Each pass's inputs, outputs, resources and state, in the order of drawing.
    pub fn interface(&self) -> Vec<interface::Pass> {
        on_large_stack(|| self.nodes().map(|node| self.describe(node)).collect())
    }

    /// Every `<meta>` entry of the shaders and their includes, in order.
    pub fn metadata(&self) -> impl Iterator<Item = &Meta> {
        let mut seen = HashSet::new();
        self.stages().flat_map(|(_, stage)| &stage.meta).filter(move |entry| seen.insert(entry.span))
    }

    /// The data of the first `<meta>` entry with this id.
    pub fn meta(&self, id: &str) -> Option<&str> {
        self.metadata().find(|entry| entry.id == id).map(|entry| entry.data.as_str())
    }

    /// Writes every stage of every pass in a language: for each pass, its vertex and then its fragment stage, or its
    /// compute stage.
    ///
    /// # Errors
    ///
    /// The report names the first stage that the language cannot express.
    pub fn translate(&self, language: Language) -> Result<Vec<Vec<u8>>> {
        on_large_stack(|| {
            self.stages().map(|(node, stage)| self.translate_stage(node, stage, language, false)).collect()
        })
    }

    /// Every compiled stage, except a stage that was generated only to link with a lone stage.
    pub(crate) fn stages(&self) -> impl Iterator<Item = (&PassNode, &Compiled)> {
        self.nodes().flat_map(|node| real_stages(node).map(move |stage| (node, stage)))
    }

    /// With `hoists`, a fragment stage computes the uniform values of its loops once, at its start. A preshader would save
    /// more, but the stage would then need uniforms that its interface does not list.
    pub(crate) fn translate_stage(
        &self,
        node: &PassNode,
        stage: &Compiled,
        language: Language,
        hoists: bool,
    ) -> Result<Vec<u8>> {
        let linked = linked_of(node);
        let hoisted =
            if hoists && stage.interface.stage == Stage::Fragment { linked.hoisted(false) } else { Ok(None) };
        let written = hoisted.and_then(|hoisted| match hoisted {
            Some(Hoisted { program, .. }) => program.write(&program.stages[1], language),
            None => linked.write(stage, language),
        });
        written.map_err(|detail| {
            let message = format!(
                "the {} stage of {} cannot be written as {language:?}",
                stage.interface.stage.name(),
                node.label
            );
            Box::new(
                self.0.report.with([Diagnostic::error(code::UNTRANSLATABLE, message)
                    .at(node.span)
                    .note(format!("the translator says: {detail}"))]),
            )
        })
    }

    fn describe(&self, node: &PassNode) -> interface::Pass {
        let draw = node.draw();
        let blend = draw.and_then(|draw| draw.blend);
        let name_of = |resource: Option<ResourceId>| resource.map(|id| self.resources()[id].name.clone());
        let sampler = |binding: &SamplerBinding| SamplerState {
            name: binding.name.clone(),
            resource: name_of(binding.origin.and_then(|origin| self.plan().resource_of(origin))),
            attachment: match binding.origin {
                Some(Origin::Target { attachment, .. }) => attachment,
                Some(Origin::Data(_)) | None => 0,
            },
            sampling: binding.sampling,
        };
        let is_alpha = |factor: &BlendFactor| {
            matches!(factor, BlendFactor::SourceAlpha | BlendFactor::OneMinusSourceAlpha)
        };
        let program = |stage: &Compiled| {
            let mut interface = stage.interface.clone();
            let weighs = blend.is_some_and(|blend| blend.colour.iter().any(is_alpha));
            for output in &mut interface.facts.outputs {
                output.blend_weighs_by_alpha = weighs;
            }
            interface::Program {
                interface,
                format: stage.format,
                instruction_count: stage.translation.instruction_count().map(InstructionCount::Spirv),
            }
        };
        let memory = |binding: &MemoryBinding| MemoryState {
            name: binding.name.clone(),
            resource: name_of(binding.place.and_then(|(target, _)| self.plan().targets[target].resource)),
        };
        let target = name_of(self.plan().targets[node.target].resource);
        let dispatch = match &node.work {
            Work::Dispatch(dispatch) => Some(match dispatch.extent {
                Extent::Workgroups(counts) => Dispatch::Workgroups(counts),
                Extent::Target => Dispatch::Covering(target.clone().unwrap_or_default()),
            }),
            Work::Draw(_) | Work::Copy | Work::CopyScreen => None,
        };
        interface::Pass {
            number: node.number,
            name: node.label.clone(),
            dialect: node.dialect.clone(),
            target: if draw.is_some() { target } else { None },
            state: RenderState {
                topology: draw.map_or(Topology::Points, |draw| draw.geometry.topology),
                blend,
                depth: draw.and_then(|draw| draw.depth_test),
                samplers: node.bindings().map(sampler).collect(),
            },
            dispatch,
            memory: node.memory().map(memory).collect(),
            stages: real_stages(node).map(program).collect(),
        }
    }
}

fn real_stages(node: &PassNode) -> impl Iterator<Item = &Compiled> {
    let linked = linked_of(node);
    linked.stages().filter(|stage| linked.lone_stage.is_none_or(|lone| lone == stage.interface.stage))
}

fn linked_of(node: &PassNode) -> &Linked {
    node.linked().expect("a pass node with stages has a program")
}
