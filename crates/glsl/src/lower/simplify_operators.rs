//! Rewrites the operators that naga rejects.
//!
//! naga has no unary `+`, no `^^`, no negation of a uint, and no `%` between a vector and a scalar. naga also rejects a
//! constant shift of 32 or more and a constant divisor of zero, which GPUs just compute.

use crate::check::analyse::Shader;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, Op};
use crate::ir::types::{Scalar, Type};

pub fn rewrite(shader: &mut Shader, mut expr: Expr) -> Expr {
    let ty = expr.ty.clone();
    let at = expr.at;
    match expr.op {
        Op::Unary(UnaryOp::Plus) => expr.operands.remove(0),
        Op::Unary(UnaryOp::Negate) if ty.scalar() == Some(Scalar::Uint) => {
            Expr::binary(BinaryOp::Subtract, Expr::filled(&ty, 0, at), expr.operands.remove(0))
        }
        Op::Binary(BinaryOp::Xor) => Expr { op: Op::Binary(BinaryOp::NotEqual), ..expr },
        Op::Binary(op) if op.is_shift() => {
            let [value, count] = expr.into_operands();
            let count = Expr::binary(
                BinaryOp::BitAnd,
                count.with_scalar(Scalar::Uint),
                Expr::filled(&Type::UINT, 31, at),
            );
            Expr::binary(op, value, count.cast(&ty.with_scalar(Scalar::Uint)))
        }
        Op::Binary(op @ (BinaryOp::Divide | BinaryOp::Remainder))
            if ty.scalar().is_some_and(Scalar::is_integer) =>
        {
            let [dividend, mut divisor] = expr.into_operands().map(|operand| operand.cast(&ty));
            if divisor.as_constant().is_some_and(|values| values.iter().any(|value| !value.as_bool())) {
                divisor = shader.library_call("opaque", vec![divisor], ty, at);
            }
            Expr::binary(op, dividend, divisor)
        }
        _ => expr,
    }
}
