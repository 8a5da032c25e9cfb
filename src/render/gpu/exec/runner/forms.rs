//! Switches between a plan's two forms: as written, and optimised.
//!
//! Persistent targets are the same in both forms, and every other target is drawn again, so a switch loses nothing.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostics;

use super::{PreparedPlan, Runner};
use crate::build::plan::{Merge, OptimizedPlan, Plan, Target};
use crate::render::gpu::Pipelines;
use crate::scene::handle::TargetId;

fn is_drawn_into(plan: &Plan, target: TargetId) -> bool {
    plan.nodes.iter().flat_map(|node| &node.writes).any(|write| write.target == target)
}

/// Whether the `next` plan goes on from what a buffer holds, though the `current` plan draws that buffer anew in each frame.
fn inherits_buffer(current: &Plan, next: &Plan) -> bool {
    let is_drawn_anew = |heir: &Target| {
        let id = current.targets.position(|target| target.identity == heir.identity);
        id.is_some_and(|id| {
            current.targets[id].is_needed && !current.targets[id].is_persistent && is_drawn_into(current, id)
        })
    };
    let mut buffers = next.targets.iter_enumerated().filter(|(id, _)| *id != TargetId::SCREEN);
    buffers.any(|(id, target)| (target.is_persistent || !is_drawn_into(next, id)) && is_drawn_anew(target))
}

impl Runner {
    /// The optimised plan, if that is the form that runs.
    pub fn optimized(&self) -> Option<&Arc<OptimizedPlan>> {
        self.prepared.pipelines.optimized.as_ref()
    }

    /// Whether passes would be merged, if the user were not looking at their buffers.
    pub fn holds_back_merges(&self) -> bool {
        let waiting = self.other_form.as_ref().and_then(|other| other.optimized.as_ref());
        waiting.is_some_and(|optimized| optimized.merges.iter().any(|merge| matches!(merge, Merge::Into(_))))
    }

    /// Gives a runner that draws its plan as written the pipelines of the optimised form, which later drawings then use.
    pub fn offer_optimized(&mut self, pipelines: Pipelines) {
        if self.optimized().is_none() && pipelines.optimized.is_some() {
            self.other_form = Some(pipelines);
        }
    }

    /// Switches to the form that the next drawing needs.
    pub(super) fn choose_form(&mut self, has_pixel_offset: bool) -> Result<(), Diagnostics> {
        self.prepared.options.has_pixel_offsets |= has_pixel_offset;
        if self.runs_culled_passes || self.keeps_buffers {
            return self.use_written_form();
        }
        let PreparedPlan { written, options, pipelines, .. } = &self.prepared;
        let runs_as_written = pipelines.optimized.is_none();
        let candidate = if runs_as_written { self.other_form.as_ref() } else { Some(pipelines) };
        let Some((candidate, optimized)) = candidate.and_then(|each| Some((each, each.optimized.as_ref()?)))
        else {
            return Ok(());
        };
        if optimized.views != options.view_kinds() {
            self.switch_to(candidate.rebuild_for(&self.gpu, written, options)?)
        } else if runs_as_written {
            self.switch_to(candidate.clone())
        } else {
            Ok(())
        }
    }

    fn use_written_form(&mut self) -> Result<(), Diagnostics> {
        let PreparedPlan { written, options, pipelines, .. } = &self.prepared;
        match self.other_form.clone() {
            _ if pipelines.optimized.is_none() => Ok(()),
            Some(as_written) => self.switch_to(as_written),
            None => self.switch_to(pipelines.rebuild_for(&self.gpu, written, &options.as_written())?),
        }
    }

    fn switch_to(&mut self, pipelines: Pipelines) -> Result<(), Diagnostics> {
        let earlier = self.prepared.pipelines.clone();
        self.prepare(&pipelines, &self.prepared.written.clone(), self.prepared.options)?;
        let is_other_form = earlier.optimized.is_some() != pipelines.optimized.is_some();
        self.other_form = if is_other_form { Some(earlier) } else { None };
        Ok(())
    }

    /// Call this before an edit. An edit may add feedback to a buffer, or remove the pass that draws it. The buffer must then
    /// hold the last frame, which the optimised form may never have stored, so that frame is drawn again as written.
    pub(super) fn restore_buffers_for(&mut self, next: &Plan) -> Result<(), Diagnostics> {
        if self.optimized().is_none() || !inherits_buffer(&self.prepared.written, next) {
            return Ok(());
        }
        let Some(uniforms) = self.last_uniforms.clone() else { return Ok(()) };
        self.use_written_form()?;
        Ok(self.redraw_buffers(&uniforms)?)
    }
}
