//! Makes each constructor do one thing: convert, repeat a scalar, or join exactly enough components.
//!
//! naga forgets to repeat or shorten bools, keeps surplus components, and repeats the vec4 in `mat2(v)`.

use crate::check::analyse::Shader;
use crate::ir::tree::{Expr, Op};
use crate::ir::types::Type;

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    let (Op::Construct, Some(scalar)) = (&expr.op, expr.ty.scalar()) else { return expr };
    if expr.ty.is_matrix() && expr.operands[0].ty.is_matrix() {
        return expr;
    }
    let Expr { operands, ty, at, .. } = expr;
    let mut missing = ty.components() as u8;
    let fit = |argument: Expr| {
        let argument = if argument.ty.is_matrix() { argument.cast(&Type::vec(4)) } else { argument };
        let width = argument.ty.width().min(missing);
        missing -= width;
        argument.leading(width).with_scalar(scalar)
    };
    let mut parts: Vec<Expr> = operands.into_iter().map(fit).collect();
    match parts.as_slice() {
        [only] if only.ty == ty => parts.remove(0),
        [only] if ty.is_matrix() && !only.ty.is_scalar() => shader.library_call("columns_of", parts, ty, at),
        _ => Expr::construct(ty, parts, at),
    }
}
