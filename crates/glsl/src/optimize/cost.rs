//! A rough model of what code costs, in scalar additions. It only has to tell cheap code from dear code on any GPU.

use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Op};
use crate::ir::types::Type;

pub const TEXTURE_READ: f64 = 30.0;

/// The cost of an expression's own operation, without its operands or a callee's body.
pub fn of(expr: &Expr) -> f64 {
    let components = expr.ty.components() as f64;
    match (&expr.op, expr.operands.as_slice()) {
        (Op::Binary(BinaryOp::Multiply), [left, right]) if !left.ty.is_scalar() && !right.ty.is_scalar() => {
            match (&left.ty, &right.ty) {
                (Type::Matrix { columns: inner, .. }, _) | (_, Type::Matrix { rows: inner, .. }) => {
                    components * f64::from(*inner)
                }
                _ => components,
            }
        }
        (Op::Binary(BinaryOp::Divide | BinaryOp::Remainder), [_, right]) if right.as_constant().is_none() => {
            4.0 * components
        }
        (Op::Binary(_) | Op::Select, _) => components,
        (Op::BuiltIn(function), [first, ..]) => {
            of_built_in(*function, components, first.ty.components() as f64)
        }
        _ => 0.0,
    }
}

/// `results` and `inputs` count the components of the result and of the first argument.
fn of_built_in(function: BuiltIn, results: f64, inputs: f64) -> f64 {
    use BuiltIn::*;
    match function {
        TextureSize => 2.0,
        _ if function.lookup().is_some() => TEXTURE_READ,
        FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat | Transpose => 0.0,
        Sin | Cos | Exp | Log | Exp2 | Log2 => 10.0 * results,
        Pow | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => 24.0 * results,
        Sqrt | Inversesqrt | Mod | Smoothstep | Refract => 5.0 * results,
        Length | Distance | Normalize => 2.0 * inputs + 5.0,
        Dot | Determinant => inputs,
        Mix | Clamp | Cross | Reflect => 2.0 * results,
        _ => results,
    }
}
