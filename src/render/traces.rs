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
            let is_run = plan.nodes[node].is_needed || self.runner.runs_culled_passes;
            if let Some(target) = stage.probe_target(instrument::TRACE).filter(|_| is_run) {
                let words = readback.words(commands, self.runner.words(target))?;
                all.push(Traced { node, code: stage.code.clone(), words });
            }
        }
        Ok(all)
    }

    /// Waits for all that has been submitted.
    pub(crate) fn read_traces(&self) -> Result<Vec<Traced>, Diagnostic> {
        let gpu = self.runner.gpu();
        let mut commands = Commands::new(gpu, "traces");
        let captures = self.capture_traces(&Readback::new(gpu), &mut commands)?;
        if !captures.is_empty() {
            gpu.wait(&commands.submit()?)?;
        }
        captures.into_iter().map(Traced::read).collect()
    }

    /// Itself, and the renderers of its decks at any depth.
    pub(crate) fn family(&self) -> Vec<&Self> {
        let decks = self.decks.values().flat_map(|deck| deck.renderer.family());
        std::iter::once(self).chain(decks).collect()
    }
}
