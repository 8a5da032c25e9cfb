//! Spells out `==` and `!=` on arrays and structs, which naga does not compare.

use crate::check::analyse::Shader;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, FunctionId, Op};
use crate::ir::types::Type;

pub fn rewrite(shader: &mut Shader, function: FunctionId, expr: Expr) -> Expr {
    let op = match expr.op {
        Op::Binary(op) if expr.operands[0].ty.is_aggregate() => op,
        _ => return expr,
    };
    let [left, right] = expr.into_operands();
    let [a, b] = [&left, &right].map(|side| shader.module.temporary(function, side.ty.clone(), side.at));
    let same = Expr::sequence(vec![a.clone().assign(left), b.clone().assign(right), equal(shader, a, b)]);
    if op == BinaryOp::Equal { same } else { Expr::unary(UnaryOp::Not, same) }
}

fn equal(shader: &mut Shader, a: Expr, b: Expr) -> Expr {
    let at = a.at;
    match &a.ty {
        Type::Array(..) => shader.library_call("arrays_equal", vec![a, b], Type::BOOL, at),
        Type::Struct(definition) => (0..definition.fields.len())
            .map(|n| equal(shader, a.clone().field(n), b.clone().field(n)))
            .reduce(|all, next| Expr::binary(BinaryOp::And, all, next))
            .expect("a struct has a field"),
        _ => Expr::binary(BinaryOp::Equal, a, b),
    }
}
