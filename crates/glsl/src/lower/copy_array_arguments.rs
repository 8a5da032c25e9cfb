//! Passes an array that is part of a struct through a variable of its own.
//!
//! naga gives such an array another stride, and then finds no function that takes it.

use crate::ir::tree::{Direction, Expr, FunctionId, Module, Op};
use crate::ir::types::Type;

pub fn rewrite(module: &mut Module, function: FunctionId, mut expr: Expr) -> Expr {
    let Op::Call(callee) = expr.op else { return expr };
    for (n, argument) in expr.operands.iter_mut().enumerate() {
        let is_array = matches!(argument.ty, Type::Array(..)) && !argument.ty.has_sampler();
        if is_array
            && matches!(argument.op, Op::Field(_) | Op::Index | Op::Select | Op::Sequence | Op::Assign(_))
            && module[callee].parameters[n].1 == Direction::In
        {
            *argument = module.temporary(function, argument.ty.clone(), argument.at).assign(argument.take());
        }
    }
    expr
}
