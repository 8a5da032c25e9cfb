//! Which steps matter, and which targets carry something from one frame into the next.

use super::{Handover, Load, Origin, Plan, SCREEN, Step};

struct Liveness {
    /// By step.
    matters: Vec<bool>,
    /// By target: what it held before the frame can reach a wanted target.
    is_state: Vec<bool>,
}

fn read_targets(step: &Step) -> impl Iterator<Item = usize> {
    step.reads.iter().flatten().filter_map(|read| match read.origin {
        Origin::Target { target, .. } => Some(target),
        Origin::Data(_) => None,
    })
}

impl Plan {
    /// `is_wanted` says of each target whether it is looked at after a frame.
    fn liveness(&self, is_wanted: &[bool]) -> Liveness {
        let (mut is_drawn, mut alternates) = (vec![false; is_wanted.len()], vec![false; is_wanted.len()]);
        for step in &self.steps {
            is_drawn[step.target] = true;
            alternates[step.target] |= step.handover == Handover::Swap;
        }
        let replaces = |step: &Step| {
            let keeps_depth = self.targets[step.target].buffer.depth.is_some() && step.depth == Load::Keep;
            step.colour != Load::Keep && !keeps_depth && !alternates[step.target]
        };
        let (mut matters, mut is_state) = (vec![false; self.steps.len()], vec![false; is_wanted.len()]);
        loop {
            let mut is_live: Vec<bool> = is_wanted.iter().zip(&is_state).map(|(a, b)| a | b).collect();
            for (step, matters) in self.steps.iter().zip(&mut matters).rev() {
                *matters = is_live[step.target];
                if *matters {
                    is_live[step.target] = !replaces(step);
                    read_targets(step).for_each(|target| is_live[target] = true);
                }
            }
            is_live.iter_mut().zip(&is_drawn).for_each(|(is_live, is_drawn)| *is_live &= is_drawn);
            if is_live == is_state {
                return Liveness { matters, is_state };
            }
            is_state = is_live;
        }
    }

    pub(super) fn mark_needs_and_state(&mut self) {
        let for_screen = self.liveness(&(0..self.targets.len()).map(|n| n == SCREEN).collect::<Vec<_>>());
        self.has_state = for_screen.is_state.contains(&true);
        for (step, matters) in self.steps.iter_mut().zip(for_screen.matters) {
            step.is_needed = matters;
            if matters {
                read_targets(step).chain([step.target]).for_each(|n| self.targets[n].is_needed = true);
            }
        }
        let mut is_held = self.liveness(&vec![true; self.targets.len()]).is_state;
        // A buffer made from what a later pass is about to replace would get a frame ahead if it were drawn again.
        let mut is_drawn_later = vec![false; is_held.len()];
        for step in self.steps.iter().rev() {
            is_held[step.target] |= step.target != SCREEN && read_targets(step).any(|n| is_drawn_later[n]);
            is_drawn_later[step.target] = true;
        }
        self.targets.iter_mut().zip(is_held).for_each(|(target, is_held)| target.is_held = is_held);
    }
}
