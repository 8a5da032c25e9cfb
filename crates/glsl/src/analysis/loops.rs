//! Finds a lowered loop's counter: a local that only the loop's step changes, by a constant, towards a limit.

use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, Module, Op, Role, Stmt, VariableId};
use crate::ir::types::Scalar;
use crate::ir::walk::visit_expressions;

/// Within this many strides of zero, adding a stride still changes a float.
const EXACT_STEPS: f64 = (1 << 22) as f64;

/// The parts of a header such as `i < limit; i += stride`.
pub struct Counter<'a> {
    pub variable: VariableId,
    pub comparison: BinaryOp,
    pub limit: &'a Expr,
    pub stride: f64,
}

impl Counter<'_> {
    /// Whether the counter must reach its limit, and cannot wrap around or stop moving. `None` stands for any value.
    pub fn reaches_limit(&self, scalar: Scalar, start: Option<f64>, limit: Option<f64>) -> bool {
        let Self { comparison, stride, .. } = *self;
        let range = match scalar {
            Scalar::Float => {
                // A GPU may flush a denormal stride to zero.
                let moves = (stride as f32).is_normal();
                let is_in_reach =
                    |end: Option<f64>| end.is_some_and(|end| end.abs() < EXACT_STEPS * stride.abs());
                return moves && is_in_reach(start) && is_in_reach(limit);
            }
            _ if stride.abs() == 1.0 && matches!(comparison, BinaryOp::Less | BinaryOp::Greater) => {
                return true;
            }
            Scalar::Uint => 0.0..=u32::MAX.into(),
            _ => i32::MIN.into()..=i32::MAX.into(),
        };
        limit.is_some_and(|limit| range.contains(&(limit + stride)))
    }
}

/// The value of a statement that assigns to the whole of `variable`.
pub fn assigned(statement: &Stmt, variable: VariableId) -> Option<&Expr> {
    let Stmt::Eval(Expr { op: Op::Assign(None), operands, .. }) = statement else { return None };
    (operands[0].op == Op::Variable(variable)).then(|| &operands[1])
}

/// How many expressions in the block may write the variable.
pub fn writes(module: &Module, block: &[Stmt], variable: VariableId) -> usize {
    let mut count = 0;
    visit_expressions(block, &mut |expr| {
        count += module.written_by(expr).filter(|&id| id == variable).count()
    });
    count
}

/// The counters that must all be short of their limits for a loop to get past `test`, a statement of its body.
pub fn counters<'a>(module: &Module, test: &'a Stmt, body: &[Stmt], step: &[Stmt]) -> Vec<Counter<'a>> {
    let Stmt::If(test, exit, _) = test else { return Vec::new() };
    let mut needed = match (&test.op, exit.as_slice()) {
        (Op::Unary(UnaryOp::Not), [Stmt::Break]) => vec![&test.operands[0]],
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    while let Some(condition) = needed.pop() {
        if condition.op == Op::Binary(BinaryOp::And) {
            needed.extend(&condition.operands);
        } else {
            found.extend(counter(module, condition, body, step));
        }
    }
    found
}

fn counter<'a>(module: &Module, condition: &'a Expr, body: &[Stmt], step: &[Stmt]) -> Option<Counter<'a>> {
    let (&Op::Binary(comparison), [left, limit]) = (&condition.op, condition.operands.as_slice()) else {
        return None;
    };
    let (&Op::Variable(variable), true) = (&left.op, comparison.is_ordering()) else { return None };
    let next = step.iter().find_map(|statement| assigned(statement, variable))?;
    let stride = match (&next.op, next.operands.as_slice()) {
        (Op::Binary(BinaryOp::Add), [old, stride]) if old.op == left.op => stride.as_number()?,
        (Op::Binary(BinaryOp::Subtract), [old, stride]) if old.op == left.op => -stride.as_number()?,
        _ => return None,
    };
    let approaches =
        if matches!(comparison, BinaryOp::Less | BinaryOp::LessEqual) { stride > 0.0 } else { stride < 0.0 };
    let is_only_stepped = matches!(module[variable].role, Role::Local)
        && writes(module, body, variable) + writes(module, step, variable) == 1;
    (approaches && is_only_stepped).then_some(Counter { variable, comparison, limit, stride })
}
