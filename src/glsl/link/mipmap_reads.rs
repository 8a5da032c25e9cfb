//! Finds the samplers whose mipmaps a lowered stage can read. Only those need any.

use std::collections::BTreeSet;

use crate::glsl::analyse::Shader;
use crate::glsl::tree::{Op, VariableId};
use crate::glsl::walk::visit_expressions;

pub fn find(shader: &Shader) -> BTreeSet<VariableId> {
    let mut samplers = BTreeSet::new();
    for function in shader.module.callees_first(shader.entry) {
        visit_expressions(&shader.module[function].body, &mut |expr| {
            let (Op::BuiltIn(name), [sampler, ..]) = (&expr.op, &expr.operands[..]) else { return };
            let level = match *name {
                "textureSize" => expr.operands.get(1),
                "texelFetch" => expr.operands.get(2),
                _ => expr.operands.get(2).filter(|_| name.contains("Lod")),
            };
            if sampler.ty.has_sampler() && !level.is_some_and(|level| level.is_zero()) {
                samplers.extend(sampler.root());
            }
        });
    }
    samplers
}
