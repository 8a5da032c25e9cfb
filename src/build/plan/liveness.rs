//! Which steps matter, and which targets carry something from one frame into the next.

use super::{Plan, Step, Write};
use crate::scene::handle::{List, StepId, TargetId};

type Flags = List<TargetId, bool>;

struct Liveness {
    matters: List<StepId, bool>,
    /// What the target held before the frame can reach a wanted target.
    is_state: Flags,
}

impl Plan {
    fn keeps_something(&self, write: &Write) -> bool {
        let target = &self.targets[write.target];
        write.keeps_colour || write.keeps_depth && target.buffer.depth.is_some() || target.alternates
    }

    /// The targets of a step whose earlier contents can outlast it.
    pub fn grounds_of(&self, step: &Step) -> impl Iterator<Item = TargetId> {
        step.writes.iter().filter(|write| self.keeps_something(write)).map(|write| write.target)
    }

    /// With the same reads, a second run over the result of the first changes nothing.
    pub fn is_idempotent(&self, step: &Step) -> bool {
        let heeds_ground =
            |write: &Write| write.blends || write.tests_depth || self.targets[write.target].alternates;
        !step.writes.iter().any(heeds_ground)
    }

    /// `is_wanted` says of each target whether it is looked at after a frame.
    fn liveness(&self, is_wanted: &Flags) -> Liveness {
        let mut is_written = self.for_each_target(false);
        for write in self.steps.iter().flat_map(|step| &step.writes) {
            is_written[write.target] = true;
        }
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
                    is_live[write.target] &= self.keeps_something(write);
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
        let is_held_buffer = |id: TargetId| id != TargetId::SCREEN && self.targets[id].is_held;
        let for_state = self.liveness(&self.targets.keys().map(is_held_buffer).collect());
        for (id, step) in self.steps.iter_mut_enumerated() {
            step.feeds_state = for_state.matters[id];
        }
    }

    fn mark_held(&mut self) {
        let is_held = self.held_targets();
        for (id, target) in self.targets.iter_mut_enumerated() {
            target.is_held = is_held[id];
        }
    }

    /// The targets that drawing a frame again must leave alone, so that it gives the same picture.
    pub(super) fn held_targets(&self) -> Flags {
        let mut is_held = self.liveness(&self.for_each_target(true)).is_state;
        while self.hold_readers(&mut is_held) || self.hold_companions(&mut is_held) {}
        is_held
    }

    /// A step that writes a held target does not run again, so its other targets must keep what it gave them. Otherwise
    /// a step before it could wipe them.
    ///
    /// Returns whether it found a new one.
    fn hold_companions(&self, is_held: &mut Flags) -> bool {
        let mut has_found = false;
        for step in &self.steps {
            if step.writes.iter().any(|write| is_held[write.target]) {
                for write in &step.writes {
                    has_found |= !std::mem::replace(&mut is_held[write.target], true);
                }
            }
        }
        has_found
    }

    /// A buffer that is made from a held one before that is replaced would get a frame ahead if it were drawn again.
    ///
    /// Returns whether it found a new one.
    fn hold_readers(&self, is_held: &mut Flags) -> bool {
        let mut has_found = false;
        let mut is_written_later = self.for_each_target(false);
        for step in self.steps.iter().rev() {
            let reads_replaced =
                step.targets_read().any(|target| is_held[target] && is_written_later[target]);
            for write in &step.writes {
                if reads_replaced && write.target != TargetId::SCREEN && !is_held[write.target] {
                    is_held[write.target] = true;
                    has_found = true;
                }
                is_written_later[write.target] = true;
            }
        }
        has_found
    }
}
