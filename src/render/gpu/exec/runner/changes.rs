//! Finds the steps that need not run, because their targets already hold what they would make.
//!
//! A step whose uniforms and whose reads are as they were the last time makes the same version again.

use crate::build::plan::{Origin, Plan, Step};
use crate::render::gpu::Version;
use crate::scene::handle::{List, ResourceId, StepId, TargetId};

/// What a step was last given, and what it made of that.
struct Memo {
    uniforms: Vec<u8>,
    /// In the order of its reads.
    reads: Vec<Version>,
    /// Those of the targets that it draws over.
    grounds: Vec<Version>,
    result: Version,
}

pub struct Changes {
    memos: List<StepId, Memo>,
    /// What each target holds now.
    held: List<TargetId, Version>,
    /// Of the last drawing: the steps that were due, but had nothing new to make.
    needless: List<StepId, bool>,
}

impl Memo {
    fn new() -> Self {
        Self { uniforms: Vec::new(), reads: Vec::new(), grounds: Vec::new(), result: Version::fresh() }
    }
}

impl Changes {
    pub fn new(plan: &Plan) -> Self {
        Self {
            memos: plan.steps.iter().map(|_| Memo::new()).collect(),
            held: plan.targets.iter().map(|_| Version::fresh()).collect(),
            needless: vec![false; plan.steps.len()].into(),
        }
    }

    /// To be called when something other than a step has written the targets.
    pub fn forget(&mut self) {
        self.held.raw.fill_with(Version::fresh);
    }

    pub fn version(&self, target: TargetId) -> Version {
        self.held[target]
    }

    pub fn is_needless(&self, step: StepId) -> bool {
        self.needless[step]
    }

    /// Judges the steps that are due, in their order. Those that are not needless must then run.
    pub fn follow(
        &mut self,
        plan: &Plan,
        due: &[StepId],
        uniforms: &[u8],
        version_of: impl Fn(ResourceId) -> Version,
    ) {
        let mut wanted = self.held.clone();
        for &id in due {
            let step = &plan.steps[id];
            let read = |origin| match origin {
                Origin::Target { target, .. } => wanted[target],
                Origin::Data(resource) => version_of(resource),
            };
            let reads: Vec<_> = step.reads.iter().map(|each| read(each.origin)).collect();
            let grounds: Vec<_> = plan.grounds_of(step).map(|target| wanted[target]).collect();
            let uniforms = step.own_uniforms(uniforms);
            let memo = &mut self.memos[id];
            let is_over_own_result = grounds.iter().all(|ground| *ground == memo.result);
            let has_same_ground = grounds == memo.grounds || is_over_own_result && plan.is_idempotent(step);
            if !(has_same_ground && reads == memo.reads && uniforms == memo.uniforms) {
                *memo = Memo { uniforms, reads, grounds, result: Version::fresh() };
            }
            for write in &step.writes {
                wanted[write.target] = memo.result;
            }
        }
        self.mark_needless(plan, due, &wanted);
        self.held = wanted;
    }

    /// The steps that write one target run all together or not at all, since each replaces what the one before made.
    fn mark_needless(&mut self, plan: &Plan, due: &[StepId], wanted: &List<TargetId, Version>) {
        let mut is_stale: List<TargetId, bool> =
            self.held.iter().zip(wanted).map(|(held, wanted)| held != wanted).collect();
        self.needless.raw.fill(false);
        for &id in due {
            self.needless[id] = true;
        }
        let mut has_found = true;
        while std::mem::take(&mut has_found) {
            for &id in due.iter().rev() {
                let step = &plan.steps[id];
                if self.needless[id] && must_run(step, &is_stale) {
                    self.needless[id] = false;
                    self.mark_stale(step, &self.memos[id], &mut is_stale);
                    has_found = true;
                }
            }
        }
    }

    /// A step that runs spoils what it writes, and may read what a later step has since drawn over.
    fn mark_stale(&self, step: &Step, memo: &Memo, is_stale: &mut List<TargetId, bool>) {
        for write in &step.writes {
            is_stale[write.target] = true;
        }
        for (read, version) in step.reads.iter().zip(&memo.reads) {
            if let Origin::Target { target, .. } = read.origin {
                is_stale[target] |= self.held[target] != *version;
            }
        }
    }
}

fn must_run(step: &Step, is_stale: &List<TargetId, bool>) -> bool {
    step.is_probed() || step.writes.iter().any(|write| is_stale[write.target])
}
