//! The pipelines of one plan. Creating them is the slow part of a reload, and any thread can do it.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics};
use grimoire_glsl::on_large_stack;

use super::work::{Pipeline, PipelineKey};
use crate::build::plan::{PassNode, Plan};
use crate::render::gpu::resources::layout;
use crate::render::gpu::{Gpu, RunOptions};
use crate::scene::Values;
use crate::scene::handle::{List, NodeId};

#[derive(Clone, Default)]
pub struct Pipelines {
    /// `None` for a pipeline that the driver refused.
    by_key: HashMap<PipelineKey, Option<Pipeline>>,
    /// `None` for a culled node that is never run.
    pub(in crate::render::gpu) by_node: List<NodeId, Option<Pipeline>>,
    /// How many pipelines had to be created, and were not shared with the previous plan.
    pub new_count: usize,
}

fn build(gpu: &Gpu, key: &PipelineKey, node: &PassNode) -> Result<Pipeline, Diagnostic> {
    let built = gpu.attempt("a pipeline", || key.build(gpu, node)).flatten();
    built.map_err(|error| error.at(node.span).note(format!("in {}", node.label)))
}

impl Pipelines {
    /// Creates the pipelines of a plan, reusing those that `self` already has.
    pub(in crate::render) fn rebuild_for(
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
                let key = PipelineKey::new(node, plan, &layout);
                let pipeline = match next.by_key.get(&key).or(self.by_key.get(&key)) {
                    Some(known) => known.clone(),
                    None => {
                        next.new_count += 1;
                        diagnostics.keep_error(build(gpu, &key, node))
                    }
                };
                next.by_key.insert(key, pipeline.clone());
                next.by_node.push(pipeline);
            }
        });
        if diagnostics.has_errors() { Err(diagnostics) } else { Ok(next) }
    }
}
