//! Finds the samplers whose mipmaps a lowered stage can read. Only those textures need mipmaps.

use std::collections::BTreeSet;

use crate::check::analyse::Shader;
use crate::ir::built_ins::LookupKind;
use crate::ir::tree::{Op, VariableId};
use crate::ir::walk::visit_expressions;

pub fn find(shader: &Shader) -> BTreeSet<VariableId> {
    let mut samplers = BTreeSet::new();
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
                samplers.extend(expr.operands[0].root());
            }
        });
    }
    samplers
}
