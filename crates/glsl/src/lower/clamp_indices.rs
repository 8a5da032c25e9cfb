//! Clamps indices that are only known at run time.
//!
//! Browsers map a negative index to the first element, whereas wgpu's own bounds check maps it to the last.

use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op};

pub fn rewrite(mut expr: Expr) -> Expr {
    if let (Op::Index, [base, index]) = (&expr.op, expr.operands.as_mut_slice())
        && index.as_constant().is_none()
        && let Some((_, length @ 1..)) = base.ty.element()
    {
        let ty = index.ty.clone();
        let at = index.at;
        let [first, last] = [0, length as i32 - 1].map(|limit| Expr::filled(&ty, limit, at));
        *index = Expr::built_in(BuiltIn::Clamp, vec![index.take(), first, last], ty, at);
    }
    expr
}
