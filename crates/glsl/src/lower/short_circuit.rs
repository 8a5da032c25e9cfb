//! Turns `&&` and `||` into `?:` where the right operand has a call or an assignment.
//!
//! naga always evaluates both operands. For plain arithmetic that is harmless, and cheaper than a branch.

use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Op};
use crate::ir::value::Value;

pub fn rewrite(expr: Expr) -> Expr {
    let Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)) = expr.op else { return expr };
    let mut must_be_skipped = false;
    expr.operands[1].visit(&mut |part| {
        must_be_skipped |= matches!(part.op, Op::Assign(_) | Op::AssignAfter(_) | Op::Call(_))
    });
    if !must_be_skipped {
        return expr;
    }
    let decided = Expr::literal(Value::Bool(op == BinaryOp::Or), expr.at);
    let [left, right] = expr.into_operands();
    if op == BinaryOp::And { Expr::select(left, right, decided) } else { Expr::select(left, decided, right) }
}
