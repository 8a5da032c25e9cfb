//! A copy of every target, so that a frame with feedback can be drawn again and again from the same state.

use grimoire_diagnostics::Diagnostic;

use super::Runner;
use crate::render::gpu::Commands;
use crate::render::gpu::resources::target::Target;

/// It serves until the plan or a size changes. Depth is not kept.
pub struct Checkpoint(Vec<Target>);

impl Runner {
    pub fn checkpoint(&self) -> Result<Checkpoint, Diagnostic> {
        let mut commands = Commands::new(&self.gpu, "checkpoint");
        let mut copies = Vec::new();
        for (planned, target) in self.staged.plan.targets.iter().zip(&self.staged.store.targets) {
            let mut copy = self.gpu.attempt("a copy of a target", || {
                Target::new(&self.gpu, planned, &target.shapes, &[], &mut commands)
            })?;
            copy.imitate(target, &mut commands);
            copies.push(copy);
        }
        commands.submit()?;
        Ok(Checkpoint(copies))
    }

    pub fn return_to(&mut self, checkpoint: &Checkpoint) -> Result<(), Diagnostic> {
        let mut commands = Commands::new(&self.gpu, "checkpoint");
        for (target, copy) in self.staged.store.targets.iter_mut().zip(&checkpoint.0) {
            target.imitate(copy, &mut commands);
        }
        self.staged.changes.forget();
        self.submit(commands)
    }
}
