//! The pipelines of one scene. Making them is the slow part of a reload, and any thread can do it.

use std::collections::HashMap;

use super::pipeline::{Pipeline, Recipe};
use super::{Gpu, RenderOptions, layout};
use crate::glsl::on_large_stack;
use crate::load::Scene;
use crate::plan::Step;
use crate::source::{Diagnostic, Diagnostics, Report};

#[derive(Clone, Default)]
pub struct Pipelines {
    by_recipe: HashMap<Recipe, Option<Pipeline>>,
    /// `None` for a step that is never run.
    pub(super) by_step: Vec<Option<Pipeline>>,
    /// How many were not there before.
    pub new_count: usize,
}

impl Pipelines {
    /// Those of another scene, which shares the ones that are the same in both.
    pub fn follow(&self, gpu: &Gpu, scene: &Scene, options: &RenderOptions) -> Result<Self, Box<Report>> {
        let (loaded, mut diagnostics, mut new) = (&*scene.0, Diagnostics::default(), Self::default());
        let layout = layout::fit(gpu, loaded, options, &mut diagnostics);
        if !diagnostics.has_errors() {
            let mut pipeline = |step: &Step| {
                let recipe =
                    Recipe::new(step, &loaded.plan.targets[step.target], &layout.targets[step.target]);
                let build = |recipe: &Recipe| {
                    self.by_recipe.get(recipe).cloned().unwrap_or_else(|| {
                        new.new_count += 1;
                        let refused = |error: Diagnostic| {
                            diagnostics.push(error.at(step.span).note(format!("in {}", step.label)))
                        };
                        gpu.attempt(|| recipe.build(gpu, &step.label)).flatten().map_err(refused).ok()
                    })
                };
                new.by_recipe.entry(recipe).or_insert_with_key(build).clone()
            };
            let wanted = |step: &Step| {
                (step.is_needed || options.prepares_idle_passes).then(|| pipeline(step)).flatten()
            };
            new.by_step = on_large_stack(|| loaded.plan.steps.iter().map(wanted).collect());
        }
        if diagnostics.has_errors() { Err(loaded.report.with(diagnostics).into()) } else { Ok(new) }
    }
}
