//! Which steps matter, and which targets carry something from one frame into the next.

use super::{Identity, PassNode, Plan, Write};
use crate::scene::handle::{List, NodeId, TargetId};

type Flags = List<TargetId, bool>;

struct Liveness {
    matters: List<NodeId, bool>,
    /// What the target held before the frame can reach a wanted target.
    is_state: Flags,
}

impl Plan {
    fn keeps_something(&self, write: &Write) -> bool {
        let target = &self.targets[write.target];
        write.keeps_colour || write.keeps_depth && target.buffer.depth.is_some() || target.alternates
    }

    /// The targets of a step whose earlier contents can outlast it.
    pub fn grounds_of(&self, node: &PassNode) -> impl Iterator<Item = TargetId> {
        node.writes.iter().filter(|write| self.keeps_something(write)).map(|write| write.target)
    }

    /// With the same reads, a second run over the result of the first changes nothing.
    pub fn is_idempotent(&self, node: &PassNode) -> bool {
        let heeds_ground =
            |write: &Write| write.blends || write.tests_depth || self.targets[write.target].alternates;
        !node.writes.iter().any(heeds_ground)
    }

    /// `is_wanted` says of each target whether it is looked at after a frame.
    fn liveness(&self, is_wanted: &Flags) -> Liveness {
        let mut is_written = self.for_each_target(false);
        for write in self.nodes.iter().flat_map(|node| &node.writes) {
            is_written[write.target] = true;
        }
        let mut matters: List<NodeId, bool> = vec![false; self.nodes.len()].into();
        let mut is_state = self.for_each_target(false);
        // State is wanted by the next frame, and may make more steps matter.
        loop {
            let mut is_live: Flags = self.targets.keys().map(|id| is_wanted[id] || is_state[id]).collect();
            for (id, node) in self.nodes.iter_enumerated().rev() {
                matters[id] = node.writes.iter().any(|write| is_live[write.target]);
                if !matters[id] {
                    continue;
                }
                for write in &node.writes {
                    is_live[write.target] &= self.keeps_something(write);
                }
                for target in node.targets_read() {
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

    pub fn mark_needs_and_state(&mut self) {
        let only_screen = self.targets.keys().map(|id| id == TargetId::SCREEN).collect();
        let for_screen = self.liveness(&only_screen);
        self.has_state = for_screen.is_state.contains(&true);
        for (id, node) in self.nodes.iter_mut_enumerated() {
            node.is_needed = for_screen.matters[id];
            let written = node.writes.iter().map(|write| write.target);
            // The probe's buffers are neither reads nor writes.
            let bound = node.memory().filter_map(|binding| Some(binding.place?.0));
            let traces =
                bound.filter(|&target| matches!(self.targets[target].identity.own(), Identity::Probe(..)));
            for target in Vec::from_iter(node.targets_read().chain(written).chain(traces)) {
                self.targets[target].is_needed |= node.is_needed;
            }
        }
        self.mark_persistent();
        let is_persistent_buffer = |id: TargetId| id != TargetId::SCREEN && self.targets[id].is_persistent;
        let for_state = self.liveness(&self.targets.keys().map(is_persistent_buffer).collect());
        for (id, node) in self.nodes.iter_mut_enumerated() {
            node.feeds_state = for_state.matters[id];
        }
    }

    fn mark_persistent(&mut self) {
        let is_persistent = self.persistent_targets();
        for (id, target) in self.targets.iter_mut_enumerated() {
            target.is_persistent = is_persistent[id];
        }
    }

    /// The targets that drawing a frame again must leave alone, so that it gives the same picture.
    pub(super) fn persistent_targets(&self) -> Flags {
        let mut is_persistent = self.liveness(&self.for_each_target(true)).is_state;
        while self.hold_readers(&mut is_persistent) || self.hold_companions(&mut is_persistent) {}
        is_persistent
    }

    /// A step that writes a held target does not run again, so its other targets must keep what it gave them. Otherwise
    /// a step before it could wipe them.
    ///
    /// Returns whether it found a new one.
    fn hold_companions(&self, is_persistent: &mut Flags) -> bool {
        let mut has_found = false;
        for node in &self.nodes {
            if node.writes.iter().any(|write| is_persistent[write.target]) {
                for write in &node.writes {
                    has_found |= !std::mem::replace(&mut is_persistent[write.target], true);
                }
            }
        }
        has_found
    }

    /// A buffer that is made from a held one before that is replaced would get a frame ahead if it were drawn again.
    ///
    /// Returns whether it found a new one.
    fn hold_readers(&self, is_persistent: &mut Flags) -> bool {
        let mut has_found = false;
        let mut is_written_later = self.for_each_target(false);
        for node in self.nodes.iter().rev() {
            let reads_replaced =
                node.targets_read().any(|target| is_persistent[target] && is_written_later[target]);
            for write in &node.writes {
                if reads_replaced && write.target != TargetId::SCREEN && !is_persistent[write.target] {
                    is_persistent[write.target] = true;
                    has_found = true;
                }
                is_written_later[write.target] = true;
            }
        }
        has_found
    }
}
