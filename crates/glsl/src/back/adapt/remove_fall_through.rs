//! Rewrites each `switch` in which a case falls through into the next, since WGSL has no fall-through.
//!
//! A first `switch` only notes the position of the case that matches. The bodies follow, each under the condition that its
//! position is not before that one. They are the single case of a second `switch`, so that `break` keeps its meaning.

use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Case, Expr, FunctionId, Module, Stmt};
use crate::ir::types::Type;
use crate::ir::walk::replace_statements;

pub fn run(module: &mut Module, function: FunctionId, block: &mut Vec<Stmt>) {
    replace_statements(block, &mut |statement, out| match statement {
        Stmt::Switch(selector, cases) if falls_through(&cases) => {
            let chain = as_conditions(module, function, selector, cases, out);
            out.push(chain);
        }
        other => out.push(other),
    });
}

fn falls_through(cases: &[Case]) -> bool {
    cases.iter().rev().skip(1).any(|case| !case.body.iter().any(Stmt::is_jump))
}

/// A statement that runs `body` once, and that a `break` in `body` leaves.
pub(super) fn breakable(body: Vec<Stmt>) -> Stmt {
    Stmt::Switch(Expr::int(0, Default::default()), vec![Case { labels: vec![None], body }])
}

/// Adds the statements that find the matching case to `out`, and returns the statement that runs the bodies.
pub(super) fn as_conditions(
    module: &mut Module,
    function: FunctionId,
    selector: Expr,
    cases: Vec<Case>,
    out: &mut Vec<Stmt>,
) -> Stmt {
    let at = selector.at;
    let first = module.temporary(function, Type::INT, at);
    out.push(first.clone().store(Expr::int(cases.len() as i32, at)));
    let mut finders = Vec::new();
    let mut bodies = Vec::new();
    for (position, Case { labels, body }) in (0..).zip(cases) {
        let position = Expr::int(position, at);
        finders.push(Case { labels, body: vec![first.clone().store(position.clone()), Stmt::Break] });
        bodies.push(Stmt::If(Expr::binary(BinaryOp::LessEqual, first.clone(), position), body, Vec::new()));
    }
    out.push(Stmt::Switch(selector, finders));
    breakable(bodies)
}
