//! Puts the result of a `?:` in a variable before it is indexed.
//!
//! Under `[]`, naga treats both branches as l-values, and then fails to store either.

use crate::ir::tree::{Expr, FunctionId, Module, Op};

fn is_part_of_choice(expr: &Expr) -> bool {
    match expr.op {
        Op::Select => true,
        Op::Field(_) | Op::Swizzle(_) | Op::Sequence => expr.operands.last().is_some_and(is_part_of_choice),
        _ => false,
    }
}

pub fn rewrite(module: &mut Module, function: FunctionId, mut expr: Expr) -> Expr {
    if let (Op::Index, [base, _]) = (&expr.op, expr.operands.as_mut_slice())
        && is_part_of_choice(base)
    {
        *base = module.temporary(function, base.ty.clone(), base.at).assign(base.take());
    }
    expr
}
