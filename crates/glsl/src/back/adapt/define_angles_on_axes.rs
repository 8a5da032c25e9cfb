//! Gives `atan(y, x)` its value where either argument is zero, and 0 where both are.
//!
//! Metal's fast `atan2` is undefined on both axes, and FXC's is NaN at the origin, where browsers give 0.

use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op};

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    if expr.op == Op::BuiltIn(BuiltIn::Atan) && expr.operands.len() == 2 {
        return shader.library_call("angle_of", expr.operands, expr.ty, expr.at);
    }
    expr
}
