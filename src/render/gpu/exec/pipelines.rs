//! The pipelines of one plan. Making them is the slow part of a reload, and any thread can do it.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics};
use grimoire_glsl::on_large_stack;

use super::work::{Pipeline, Recipe};
use crate::build::plan::{PassNode, Plan};
use crate::render::gpu::resources::layout;
use crate::render::gpu::{Gpu, RunOptions};
use crate::scene::Values;
use crate::scene::handle::{List, NodeId};

#[derive(Clone, Default)]
pub struct Pipelines {
    /// `None` for one that the driver refused.
    by_recipe: HashMap<Recipe, Option<Pipeline>>,
    /// `None` for a step that is never run.
    pub(in crate::render::gpu) by_node: List<NodeId, Option<Pipeline>>,
    /// How many were not there before.
    pub new_count: usize,
}

fn build(gpu: &Gpu, recipe: &Recipe, node: &PassNode) -> Result<Pipeline, Diagnostic> {
    let built = gpu.attempt("a pipeline", || recipe.build(gpu, node)).flatten();
    built.map_err(|error| error.at(node.span).note(format!("in {}", node.label)))
}

impl Pipelines {
    /// Makes the pipelines of a plan. Those that `self` has already are shared.
    pub(in crate::render) fn follow(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        options: &RunOptions,
    ) -> Result<Self, Diagnostics> {
        let mut diagnostics = Diagnostics::default();
        let layout = layout::fit(gpu, plan, options, &Values::new(), &mut diagnostics);
        if diagnostics.has_errors() {
            return Err(diagnostics);
        }
        let mut next = Self::default();
        on_large_stack(|| {
            for node in &plan.nodes {
                if !node.is_needed && !options.prepares_culled_passes {
                    next.by_node.push(None);
                    continue;
                }
                let recipe = Recipe::new(node, plan, &layout);
                let pipeline = match next.by_recipe.get(&recipe).or(self.by_recipe.get(&recipe)) {
                    Some(known) => known.clone(),
                    None => {
                        next.new_count += 1;
                        diagnostics.keep_error(build(gpu, &recipe, node))
                    }
                };
                next.by_recipe.insert(recipe, pipeline.clone());
                next.by_node.push(pipeline);
            }
        });
        if diagnostics.has_errors() { Err(diagnostics) } else { Ok(next) }
    }
}
