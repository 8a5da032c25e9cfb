//! Moves a loop's step into its body when it is more than a list of assignments.
//!
//! The header of a `for` holds only an expression, and naga's `do` loop skips its test on `continue`.

use crate::ir::tree::{Expr, FunctionId, Module, Op, Stmt};
use crate::ir::types::Type;
use crate::ir::value::Value;
use crate::ir::walk::replace_statements;

/// Whether a block has a `continue` that belongs to the loop around it.
pub fn continues(block: &[Stmt]) -> bool {
    block.iter().any(|statement| match statement {
        Stmt::Continue => true,
        Stmt::Loop { .. } => false,
        other => other.blocks().into_iter().any(|inner| continues(inner)),
    })
}

pub fn run(module: &mut Module, function: FunctionId, block: &mut Vec<Stmt>) {
    let is_assignment =
        |statement: &Stmt| matches!(statement, Stmt::Eval(expr) if expr.op == Op::Assign(None));
    replace_statements(block, &mut |mut statement, out| {
        if let Stmt::Loop { body, step, .. } = &mut statement
            && !step.iter().all(is_assignment)
        {
            if continues(body) {
                // Run the step at the start of every iteration but the first, so that a `continue` reaches it too.
                let at = module[function].at;
                let has_begun = module.temporary(function, Type::BOOL, at);
                let set = |value| has_begun.clone().store(Expr::literal(Value::Bool(value), at));
                out.push(set(false));
                body.splice(..0, [Stmt::If(has_begun.clone(), std::mem::take(step), Vec::new()), set(true)]);
            } else {
                body.append(step);
            }
        }
        out.push(statement);
    });
}
