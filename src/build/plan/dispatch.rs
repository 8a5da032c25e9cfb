//! Plans a compute pass.

use std::sync::Arc;

use grimoire_diagnostics::Span;
use grimoire_glsl::low_level::Linked;
use serde::Serialize;

use super::stage::reads_of;
use super::{PassNode, Plan, Work};
use crate::build::compile::Program;
use crate::scene::handle::{DeckId, TargetId};
use crate::scene::{Compute, DispatchSize};

#[derive(Clone)]
pub struct Dispatch {
    pub linked: Arc<Linked>,
    pub extent: Extent,
    /// The span of the `dispatch` value in the scene.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Extent {
    Workgroups([u32; 3]),
    /// An invocation for each texel of the node's target.
    Target,
}

impl Dispatch {
    /// The workgroup counts, given the size of the node's target.
    pub fn workgroups(&self, target_size: [u32; 3]) -> [u32; 3] {
        let size = self.linked.stages[0].interface.workgroup.map_or([1; 3], |workgroup| workgroup.size);
        match self.extent {
            Extent::Workgroups(counts) => counts,
            Extent::Target => [0, 1, 2].map(|axis| target_size[axis].div_ceil(size[axis])),
        }
    }
}

impl Plan {
    pub(super) fn dispatching_node(&mut self, program: Program, compute: &Compute) -> PassNode {
        let Program { pass, linked, uniform_sources, dialect } = program;
        let stages = self.add_stages(&linked, uniform_sources, &pass, 1);
        let (target, extent) = match compute.dispatch {
            DispatchSize::Workgroups(counts) => (TargetId::SCREEN, Extent::Workgroups(counts)),
            DispatchSize::Covering(buffer) => (self.target_of(Some(buffer)), Extent::Target),
        };
        PassNode {
            deck: DeckId::ROOT,
            number: pass.number,
            file: pass.last_code().map(|code| code.file),
            label: pass.label,
            span: pass.span,
            dialect,
            reads: reads_of(&stages),
            writes: self.writes_of(&stages),
            target,
            stages,
            work: Work::Dispatch(Dispatch { linked, extent, span: compute.span }),
            iterations: pass.schedule.iterations(),
            iteration_limit: pass.iteration_limit,
            parameters: pass.parameters,
            layers: 1,
            is_needed: true,
            feeds_state: false,
        }
    }
}
