//! Brings back what instrumented stages have written.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::Compiled;
use grimoire_glsl::instrument::{self, Trace};

use super::Renderer;
use super::gpu::{Capture, Commands, Readback};
use crate::scene::handle::NodeId;

/// One stage's trace: on its way as a [`Capture`], or else as words.
pub struct Traced<T = Vec<u32>> {
    pub node: NodeId,
    pub code: Arc<Compiled>,
    pub words: T,
}

impl<T> Traced<T> {
    pub fn trace(&self) -> &Trace {
        self.code.trace.as_ref().expect("only instrumented stages are traced")
    }
}

impl Traced<Capture> {
    pub fn read(self) -> Result<Traced, Diagnostic> {
        Ok(Traced { node: self.node, code: self.code, words: self.words.words()? })
    }
}

impl Renderer {
    /// Adds to the commands the readback of each stage that is run.
    pub(crate) fn capture_traces(
        &self,
        readback: &Readback,
        commands: &mut Commands,
    ) -> Result<Vec<Traced<Capture>>, Diagnostic> {
        let plan = self.scene().plan();
        let mut all = Vec::new();
        for (node, stage, _) in plan.traced_stages() {
            if self.runs(node)
                && let Some(target) = stage.probe_target(instrument::TRACE)
            {
                let words = readback.words(commands, self.runner.words(target))?;
                all.push(Traced { node, code: stage.code.clone(), words });
            }
        }
        Ok(all)
    }

    /// Waits for all that has been submitted.
    pub(crate) fn read_traces(&self) -> Result<Vec<Traced>, Diagnostic> {
        if self.scene().plan().traced_stages().next().is_none() {
            return Ok(Vec::new());
        }
        let captures = self.read_now(|readback, commands| self.capture_traces(readback, commands))?;
        captures.into_iter().map(Traced::read).collect()
    }
}
