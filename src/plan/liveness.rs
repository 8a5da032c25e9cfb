//! Which steps matter, and which targets carry something from one frame into the next.

use super::{Handover, Plan, Write};
use crate::handle::{List, StepId, TargetId};

type Flags = List<TargetId, bool>;

struct Liveness {
    matters: List<StepId, bool>,
    /// What the target held before the frame can reach a wanted target.
    is_state: Flags,
}

impl Plan {
    /// `is_wanted` says of each target whether it is looked at after a frame.
    fn liveness(&self, is_wanted: &Flags) -> Liveness {
        let mut is_written = self.for_each_target(false);
        let mut alternates = self.for_each_target(false);
        for write in self.steps.iter().flat_map(|step| &step.writes) {
            is_written[write.target] = true;
            alternates[write.target] |= write.handover == Handover::Swap;
        }
        let keeps_something = |write: &Write| {
            let has_depth = self.targets[write.target].buffer.depth.is_some();
            write.keeps_colour || write.keeps_depth && has_depth || alternates[write.target]
        };
        let mut matters: List<StepId, bool> = vec![false; self.steps.len()].into();
        let mut is_state = self.for_each_target(false);
        // State is wanted by the next frame, and may make more steps matter.
        loop {
            let mut is_live: Flags = self.targets.keys().map(|id| is_wanted[id] || is_state[id]).collect();
            for (id, step) in self.steps.iter_enumerated().rev() {
                matters[id] = step.writes.iter().any(|write| is_live[write.target]);
                if !matters[id] {
                    continue;
                }
                for write in &step.writes {
                    is_live[write.target] &= keeps_something(write);
                }
                for target in step.targets_read() {
                    is_live[target] = true;
                }
            }
            let carried: Flags = self.targets.keys().map(|id| is_live[id] && is_written[id]).collect();
            if carried == is_state {
                return Liveness { matters, is_state };
            }
            is_state = carried;
        }
    }

    pub(super) fn mark_needs_and_state(&mut self) {
        let only_screen = self.targets.keys().map(|id| id == TargetId::SCREEN).collect();
        let for_screen = self.liveness(&only_screen);
        self.has_state = for_screen.is_state.contains(&true);
        for (id, step) in self.steps.iter_mut_enumerated() {
            step.is_needed = for_screen.matters[id];
            let written = step.writes.iter().map(|write| write.target);
            for target in step.targets_read().chain(written) {
                self.targets[target].is_needed |= step.is_needed;
            }
        }
        self.mark_held();
    }

    fn mark_held(&mut self) {
        let mut is_held = self.liveness(&self.for_each_target(true)).is_state;
        // A buffer made from what a later step is about to replace would get a frame ahead if it were drawn again.
        let mut is_written_later = self.for_each_target(false);
        for step in self.steps.iter().rev() {
            let reads_last_frame = step.targets_read().any(|target| is_written_later[target]);
            for write in &step.writes {
                is_held[write.target] |= write.target != TargetId::SCREEN && reads_last_frame;
                is_written_later[write.target] = true;
            }
        }
        for (id, target) in self.targets.iter_mut_enumerated() {
            target.is_held = is_held[id];
        }
    }
}
