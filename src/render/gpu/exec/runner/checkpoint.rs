//! Saves and restores every target, so that a frame with feedback can be drawn repeatedly from the same
//! state.

use grimoire_diagnostics::Diagnostic;

use super::Runner;
use crate::render::gpu::Commands;
use crate::render::gpu::resources::target::GpuTarget;

/// A copy of every target, without depth. A checkpoint is valid until the plan, its form or a size changes.
pub struct Checkpoint(Vec<GpuTarget>);

impl Runner {
    pub fn checkpoint(&self) -> Result<Checkpoint, Diagnostic> {
        let mut commands = Commands::new(&self.gpu, "checkpoint");
        let mut copies = Vec::new();
        for (planned, target) in self.prepared.plan.targets.iter().zip(&self.prepared.store.targets) {
            let mut copy = self.gpu.attempt("a copy of a target", || {
                GpuTarget::new(&self.gpu, planned, &target.shapes, &[], &mut commands)
            })?;
            copy.copy_all_from(target, &mut commands);
            copies.push(copy);
        }
        commands.submit()?;
        Ok(Checkpoint(copies))
    }

    pub fn return_to(&mut self, checkpoint: &Checkpoint) -> Result<(), Diagnostic> {
        let mut commands = Commands::new(&self.gpu, "checkpoint");
        for (target, copy) in self.prepared.store.targets.iter_mut().zip(&checkpoint.0) {
            target.copy_all_from(copy, &mut commands);
        }
        self.prepared.changes.forget();
        self.submit(commands)
    }
}
