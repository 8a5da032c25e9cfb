//! Finds how a lowered stage reads each sampler. Only a texture whose mipmaps can be read needs mipmaps.

use std::collections::BTreeSet;

use crate::check::analyse::Shader;
use crate::ir::built_ins::LookupKind;
use crate::ir::tree::{Op, VariableId};
use crate::ir::walk::visit_expressions;

#[derive(Default)]
pub struct TextureReads {
    /// The samplers that can be read at a level other than the first.
    pub with_mipmaps: BTreeSet<VariableId>,
    /// The samplers that can be read through their filter, and not only by `texelFetch`.
    pub with_filter: BTreeSet<VariableId>,
}

pub fn find(shader: &Shader) -> TextureReads {
    let mut reads = TextureReads::default();
    for function in shader.module.callees_first(shader.entry) {
        visit_expressions(&shader.module[function].body, &mut |expr| {
            let Op::BuiltIn(function) = expr.op else { return };
            let Some(lookup) = function.lookup() else { return };
            let level = match lookup.access {
                LookupKind::Size => expr.operands.get(1),
                LookupKind::Fetch | LookupKind::SampleAtLevel => expr.operands.get(2),
                _ => None,
            };
            if !level.is_some_and(|level| level.is_zero()) {
                reads.with_mipmaps.extend(expr.operands[0].root());
            }
            if matches!(
                lookup.access,
                LookupKind::Sample | LookupKind::SampleAtLevel | LookupKind::SampleWithGradients
            ) {
                reads.with_filter.extend(expr.operands[0].root());
            }
        });
    }
    reads
}
