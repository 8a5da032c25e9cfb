//! Finds the steps that need not run, because their targets already hold what they would make.
//!
//! A step whose uniforms and whose reads are as they were the last time makes the same version again.

use crate::build::plan::{Origin, PassNode, Plan};
use crate::render::gpu::Generation;
use crate::scene::handle::{List, NodeId, ResourceId, TargetId};

/// What a step was last given, and what it made of that.
struct Memo {
    uniforms: Vec<u8>,
    /// In the order of its reads.
    reads: Vec<Generation>,
    /// Those of the targets that it draws over.
    grounds: Vec<Generation>,
    result: Generation,
}

pub struct Changes {
    memos: List<NodeId, Memo>,
    /// What each target holds now.
    held: List<TargetId, Generation>,
    /// Of the last drawing: the steps that were due, but had nothing new to make.
    up_to_date: List<NodeId, bool>,
}

impl Memo {
    fn new() -> Self {
        Self { uniforms: Vec::new(), reads: Vec::new(), grounds: Vec::new(), result: Generation::fresh() }
    }
}

impl Changes {
    pub fn new(plan: &Plan) -> Self {
        Self {
            memos: plan.nodes.iter().map(|_| Memo::new()).collect(),
            held: plan.targets.iter().map(|_| Generation::fresh()).collect(),
            up_to_date: vec![false; plan.nodes.len()].into(),
        }
    }

    /// To be called when something other than a step has written the targets.
    pub fn forget(&mut self) {
        self.held.raw.fill_with(Generation::fresh);
    }

    pub fn generation(&self, target: TargetId) -> Generation {
        self.held[target]
    }

    pub fn is_up_to_date(&self, node: NodeId) -> bool {
        self.up_to_date[node]
    }

    /// Judges the steps that are due, in their order. Those that are not needless must then run.
    pub fn follow(
        &mut self,
        plan: &Plan,
        due: &[NodeId],
        uniforms: &[u8],
        generation_of: impl Fn(ResourceId) -> Generation,
    ) {
        let mut wanted = self.held.clone();
        for &id in due {
            let node = &plan.nodes[id];
            let read = |origin| match origin {
                Origin::Target { target, .. } => wanted[target],
                Origin::Data(resource) => generation_of(resource),
            };
            let reads: Vec<_> = node.reads.iter().map(|each| read(each.origin)).collect();
            let grounds: Vec<_> = plan.grounds_of(node).map(|target| wanted[target]).collect();
            let uniforms = node.own_uniforms(uniforms);
            let memo = &mut self.memos[id];
            let is_over_own_result = grounds.iter().all(|ground| *ground == memo.result);
            let has_same_ground = grounds == memo.grounds || is_over_own_result && plan.is_idempotent(node);
            if !(has_same_ground && reads == memo.reads && uniforms == memo.uniforms) {
                *memo = Memo { uniforms, reads, grounds, result: Generation::fresh() };
            }
            for write in &node.writes {
                wanted[write.target] = memo.result;
            }
        }
        self.mark_up_to_date(plan, due, &wanted);
        self.held = wanted;
    }

    /// The steps that write one target run all together or not at all, since each replaces what the one before made.
    fn mark_up_to_date(&mut self, plan: &Plan, due: &[NodeId], wanted: &List<TargetId, Generation>) {
        let mut is_stale: List<TargetId, bool> =
            self.held.iter().zip(wanted).map(|(held, wanted)| held != wanted).collect();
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
                    self.mark_stale(node, &self.memos[id], &mut is_stale);
                    has_found = true;
                }
            }
        }
    }

    /// A step that runs spoils what it writes, and may read what a later step has since drawn over.
    fn mark_stale(&self, node: &PassNode, memo: &Memo, is_stale: &mut List<TargetId, bool>) {
        for write in &node.writes {
            is_stale[write.target] = true;
        }
        for (read, generation) in node.reads.iter().zip(&memo.reads) {
            if let Origin::Target { target, .. } = read.origin {
                is_stale[target] |= self.held[target] != *generation;
            }
        }
    }
}

fn must_run(node: &PassNode, is_stale: &List<TargetId, bool>) -> bool {
    node.is_probed() || node.writes.iter().any(|write| is_stale[write.target])
}
