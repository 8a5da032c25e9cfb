//! Makes NaN differ from everything, itself included.
//!
//! For Vulkan, naga writes a `!=` that is false for NaN. Metal's and Direct3D's compilers fold `x != x`, the usual test for
//! NaN, to a constant, so `x != x` becomes a test of the bits.

use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, Op};
use crate::ir::types::{Scalar, Type};

/// Whether two expressions are identical. Side effects have been hoisted, so identical expressions have the same value.
fn is_same(left: &Expr, right: &Expr) -> bool {
    left.op == right.op
        && left.ty == right.ty
        && left.operands.len() == right.operands.len()
        && left.operands.iter().zip(&right.operands).all(|(left, right)| is_same(left, right))
}

fn negated(flags: Expr) -> Expr {
    if flags.ty.is_scalar() {
        return Expr::unary(UnaryOp::Not, flags);
    }
    let ty = flags.ty.clone();
    let at = flags.at;
    Expr::built_in(BuiltIn::Not, vec![flags], ty, at)
}

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    let equality = match expr.op {
        Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual) => Op::Binary(BinaryOp::Equal),
        Op::BuiltIn(BuiltIn::Equal | BuiltIn::NotEqual) => Op::BuiltIn(BuiltIn::Equal),
        _ => return expr,
    };
    let [left, right] = expr.operands.as_slice() else { return expr };
    if !matches!(left.ty, Type::Vector(Scalar::Float, _)) {
        return expr;
    }
    let asks_if_equal = expr.op == equality;
    if !is_same(left, right) {
        return if asks_if_equal { expr } else { negated(Expr { op: equality, ..expr }) };
    }
    let flags = left.ty.with_scalar(Scalar::Bool);
    let mut is_nan = shader.library_call("is_nan", vec![left.clone()], flags, expr.at);
    if is_nan.ty != expr.ty {
        is_nan = Expr::built_in(BuiltIn::Any, vec![is_nan], Type::BOOL, expr.at);
    }
    if asks_if_equal { negated(is_nan) } else { is_nan }
}
