//! The pipelines of one plan, as written or optimised. Creating them is the slow part of a reload, and any thread can do
//! it.

use std::collections::HashMap;
use std::sync::Arc;

use grimoire_diagnostics::guard::guarded;
use grimoire_diagnostics::{Diagnostic, Diagnostics};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::on_large_stack;

use super::work::{Pipeline, PipelineKey};
use crate::build::plan::{DeviceFacts, Filters, OptimizedPlan, PassNode, Plan};
use crate::render::gpu::device::quirks::Quirk;
use crate::render::gpu::resources::layout;
use crate::render::gpu::{Gpu, RunOptions};
use crate::scene::Values;
use crate::scene::handle::{List, NodeId};

#[derive(Clone, Default)]
pub struct Pipelines {
    /// `None` for a pipeline that the driver refused.
    by_key: HashMap<PipelineKey, Option<Pipeline>>,
    /// `None` for a node that is never run.
    pub(in crate::render::gpu) by_node: List<NodeId, Option<Pipeline>>,
    /// The plan that the pipelines are for, if that is not the plan as written.
    pub optimized: Option<Arc<OptimizedPlan>>,
    /// What chooses the filters of the plan as written, if anything does.
    written_filters: Option<Arc<Filters>>,
    /// How many pipelines had to be created, and were not shared with the previous plan.
    pub new_count: usize,
}

fn build(gpu: &Gpu, key: &PipelineKey, node: &PassNode) -> Result<Pipeline, Diagnostic> {
    let built = gpu.attempt("a pipeline", || key.build(gpu, node)).flatten();
    built.map_err(|error| error.at(node.span).note(format!("in {}", node.label)))
}

fn optimize(gpu: &Gpu, plan: &Arc<Plan>, options: &RunOptions) -> Option<OptimizedPlan> {
    // Only the formats are of interest, since the optimised plan may fit where this one does not.
    let layout = layout::fit(gpu, plan, options, &Values::new(), &mut Diagnostics::default());
    let device = DeviceFacts {
        precisions: layout.precisions(),
        runs_compute: gpu.can_write_storage(Stage::Compute),
        scales_bytes: gpu.has_quirk(Quirk::ScaleBytes),
    };
    let optimized = guarded(|| OptimizedPlan::new(plan, &device, options.view_kinds())).flatten();
    debug_assert_eq!(optimized.as_ref().err(), None);
    optimized.ok()
}

impl Pipelines {
    /// Creates the pipelines of a plan, reusing those that `self` already has. The plan is optimised if the options say so.
    ///
    /// If the optimised plan cannot be run, the plan as written is, so that any error is about the user's own passes.
    pub(in crate::render) fn rebuild_for(
        &self,
        gpu: &Gpu,
        plan: &Arc<Plan>,
        options: &RunOptions,
    ) -> Result<Self, Diagnostics> {
        on_large_stack(|| {
            let optimizes = options.render.optimizes && !plan.is_probed();
            let mut refusal = None;
            if optimizes
                && !options.keeps_passes
                && let Some(optimized) = optimize(gpu, plan, options)
            {
                match self.build_all(gpu, &optimized.plan, options, false) {
                    Ok(pipelines) => return Ok(Self { optimized: Some(optimized.into()), ..pipelines }),
                    Err(errors) => refusal = Some(errors),
                }
            }
            let as_written = self.build_all(gpu, plan, options, options.prepares_culled_passes)?;
            debug_assert!(refusal.is_none(), "only the optimised plan is refused: {refusal:?}");
            let choose = || guarded(|| Filters::for_written(plan, self.filters()).into()).ok();
            Ok(Self { written_filters: optimizes.then(choose).flatten(), ..as_written })
        })
    }

    /// `None` if every sampler has the filter that the scene gives it.
    pub(in crate::render::gpu) fn filters(&self) -> Option<&Filters> {
        self.optimized.as_ref().map(|optimized| &optimized.filters).or(self.written_filters.as_deref())
    }

    /// Lets later builds reuse the pipelines of `other` too.
    pub fn learn_from(&mut self, other: &Self) {
        self.by_key.extend(other.by_key.clone());
    }

    fn build_all(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        options: &RunOptions,
        has_culled: bool,
    ) -> Result<Self, Diagnostics> {
        let mut diagnostics = Diagnostics::default();
        let layout = layout::fit(gpu, plan, options, &Values::new(), &mut diagnostics);
        if diagnostics.has_errors() {
            return Err(diagnostics);
        }
        let mut next = Self::default();
        for node in &plan.nodes {
            if !node.is_needed && !has_culled {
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
        if diagnostics.has_errors() { Err(diagnostics) } else { Ok(next) }
    }
}
