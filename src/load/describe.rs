//! What a loaded scene can tell about itself: its interface, its metadata, and its code in other languages.

use std::collections::HashSet;

use super::Scene;
use crate::glsl::{Compiled, Language, on_large_stack};
use crate::handle::ResourceId;
use crate::interface::{self, BlendFactor, InstructionCount, RenderState, SamplerState};
use crate::meta::Meta;
use crate::plan::{Binding, Draw, Origin, Step};
use crate::source::{Diagnostic, Report};

impl Scene {
    /// Each pass's inputs, outputs, resources and state, in the order of drawing.
    pub fn interface(&self) -> Vec<interface::Pass> {
        on_large_stack(|| self.steps().map(|step| self.describe(step)).collect())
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

    /// Writes every stage of every pass in a language: for each pass, its vertex and then its fragment stage.
    ///
    /// # Errors
    ///
    /// The report names the first stage that the language cannot express.
    pub fn translate(&self, language: Language) -> Result<Vec<Vec<u8>>, Box<Report>> {
        on_large_stack(|| {
            self.stages().map(|(step, stage)| self.translate_stage(step, stage, language)).collect()
        })
    }

    /// The partner that is made up for a lone stage is left out.
    pub(crate) fn stages(&self) -> impl Iterator<Item = (&Step, &Compiled)> {
        self.steps().flat_map(|step| real_stages(step).map(move |stage| (step, stage)))
    }

    pub(crate) fn translate_stage(
        &self,
        step: &Step,
        stage: &Compiled,
        language: Language,
    ) -> Result<Vec<u8>, Box<Report>> {
        let draw = draw_of(step);
        draw.linked.write(stage, language).map_err(|detail| {
            let message = format!(
                "the {} stage of {} cannot be written as {language:?}",
                stage.interface.stage.name(),
                step.label
            );
            Box::new(self.0.report.with([
                Diagnostic::error(message).at(step.span).note(format!("the translator says: {detail}")),
            ]))
        })
    }

    fn describe(&self, step: &Step) -> interface::Pass {
        let draw = draw_of(step);
        let name_of = |resource: Option<ResourceId>| resource.map(|id| self.resources()[id].name.clone());
        let sampler = |binding: &Binding| SamplerState {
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
            let weighs = draw.blend.is_some_and(|blend| blend.colour.iter().any(is_alpha));
            for output in &mut interface.facts.outputs {
                output.blend_weighs_by_alpha = weighs;
            }
            interface::Program {
                interface,
                format: stage.format,
                instruction_count: stage.translation.instruction_count().map(InstructionCount::Spirv),
            }
        };
        interface::Pass {
            number: step.number,
            name: step.label.clone(),
            dialect: step.dialect.clone(),
            target: name_of(self.0.plan.targets[step.target()].resource),
            state: RenderState {
                topology: draw.geometry.topology,
                blend: draw.blend,
                depth: draw.depth_test,
                samplers: step.bindings().map(sampler).collect(),
            },
            stages: real_stages(step).map(program).collect(),
        }
    }
}

fn real_stages(step: &Step) -> impl Iterator<Item = &Compiled> {
    let draw = draw_of(step);
    draw.linked
        .stages()
        .into_iter()
        .filter(|stage| draw.linked.lone_stage.is_none_or(|lone| lone == stage.interface.stage))
}

fn draw_of(step: &Step) -> &Draw {
    step.draw().expect("a step with stages draws")
}
