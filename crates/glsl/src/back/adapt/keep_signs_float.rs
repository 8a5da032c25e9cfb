//! Passes the `sign` of a float through a function that returns a float.
//!
//! HLSL's `sign` returns an int, and naga does not convert the result. Taking its bits, or dividing one sign by another,
//! would then work on ints.

use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op};
use crate::ir::types::Scalar;

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    if expr.op != Op::BuiltIn(BuiltIn::Sign) || expr.ty.scalar() != Some(Scalar::Float) {
        return expr;
    }
    let ty = expr.ty.clone();
    let at = expr.at;
    shader.library_call("opaque", vec![expr], ty, at)
}
