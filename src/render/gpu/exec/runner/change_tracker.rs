//! Finds the pass nodes that are up to date: their targets already hold what they would draw.
//!
//! A node with the same uniforms and the same input generations as in its last run produces the same
//! generation again.

use crate::build::plan::{Origin, PassNode, Plan};
use crate::render::gpu::Generation;
use crate::scene::handle::{List, NodeId, ResourceId, TargetId};

/// The inputs of a node's last run, and the generation that the run produced.
struct LastRun {
    uniforms: Vec<u8>,
    /// In the order of the node's reads.
    reads: Vec<Generation>,
    /// The generations that the node drew over, in the targets whose earlier contents it keeps.
    drawn_over: Vec<Generation>,
    result: Generation,
}

pub struct ChangeTracker {
    last_runs: List<NodeId, LastRun>,
    /// The generation that each target holds now.
    current: List<TargetId, Generation>,
    /// For each node, whether it was due in the last drawing and had nothing new to draw.
    up_to_date: List<NodeId, bool>,
}

impl LastRun {
    fn new() -> Self {
        Self { uniforms: Vec::new(), reads: Vec::new(), drawn_over: Vec::new(), result: Generation::fresh() }
    }
}

impl ChangeTracker {
    pub fn new(plan: &Plan) -> Self {
        Self {
            last_runs: plan.nodes.iter().map(|_| LastRun::new()).collect(),
            current: plan.targets.iter().map(|_| Generation::fresh()).collect(),
            up_to_date: vec![false; plan.nodes.len()].into(),
        }
    }

    /// Call this when something other than a pass node has written to the targets.
    pub fn forget(&mut self) {
        self.current.raw.fill_with(Generation::fresh);
    }

    pub fn generation(&self, target: TargetId) -> Generation {
        self.current[target]
    }

    pub fn is_up_to_date(&self, node: NodeId) -> bool {
        self.up_to_date[node]
    }

    /// Decides which of the `due` nodes, given in order, are up to date. The caller must then run all the
    /// others.
    pub fn update(
        &mut self,
        plan: &Plan,
        due: &[NodeId],
        uniforms: &[u8],
        generation_of: impl Fn(ResourceId) -> Generation,
    ) {
        let mut wanted = self.current.clone();
        for &id in due {
            let node = &plan.nodes[id];
            let read = |origin| match origin {
                Origin::Target { target, .. } => wanted[target],
                Origin::Data(resource) => generation_of(resource),
            };
            let reads: Vec<_> = node.reads.iter().map(|each| read(each.origin)).collect();
            let drawn_over: Vec<_> = plan.kept_targets(node).map(|target| wanted[target]).collect();
            let uniforms = node.own_uniforms(uniforms);
            let last_run = &mut self.last_runs[id];
            let is_over_own_result = drawn_over.iter().all(|generation| *generation == last_run.result);
            let draws_over_same =
                drawn_over == last_run.drawn_over || is_over_own_result && plan.is_idempotent(node);
            if !(draws_over_same && reads == last_run.reads && uniforms == last_run.uniforms) {
                *last_run = LastRun { uniforms, reads, drawn_over, result: Generation::fresh() };
            }
            for write in &node.writes {
                wanted[write.target] = last_run.result;
            }
        }
        self.mark_up_to_date(plan, due, &wanted);
        self.current = wanted;
    }

    /// The nodes that write one target run all together or not at all, since each overwrites the result of
    /// the one before.
    fn mark_up_to_date(&mut self, plan: &Plan, due: &[NodeId], wanted: &List<TargetId, Generation>) {
        let mut is_stale: List<TargetId, bool> =
            self.current.iter().zip(wanted).map(|(current, wanted)| current != wanted).collect();
        self.up_to_date.raw.fill(false);
        for &id in due {
            self.up_to_date[id] = true;
        }
        let mut has_found = true;
        while std::mem::take(&mut has_found) {
            for &id in due.iter().rev() {
                let node = &plan.nodes[id];
                if self.up_to_date[id] && must_run(node, &is_stale) {
                    self.up_to_date[id] = false;
                    self.mark_stale(node, &self.last_runs[id], &mut is_stale);
                    has_found = true;
                }
            }
        }
    }

    /// Marks the targets that must be redrawn because `node` runs: those that it writes, and those that it
    /// reads and that a later node has since overwritten.
    fn mark_stale(&self, node: &PassNode, last_run: &LastRun, is_stale: &mut List<TargetId, bool>) {
        for write in &node.writes {
            is_stale[write.target] = true;
        }
        for (read, generation) in node.reads.iter().zip(&last_run.reads) {
            if let Origin::Target { target, .. } = read.origin {
                is_stale[target] |= self.current[target] != *generation;
            }
        }
    }
}

fn must_run(node: &PassNode, is_stale: &List<TargetId, bool>) -> bool {
    node.is_probed() || node.writes.iter().any(|write| is_stale[write.target])
}
