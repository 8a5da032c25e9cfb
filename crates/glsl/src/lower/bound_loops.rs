//! Counts the iterations of each loop that cannot be shown to end, and breaks out after two billion.
//!
//! Drivers may assume that a loop ends, and miscompile a loop that does not, so wgpu would add a 64-bit counter to every
//! loop. Such a counter stops drivers from unrolling simple loops, and can cost lavapipe minutes of compiling.

use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::{replace_statements, visit_expressions};

/// Within this many strides of zero, adding a stride still changes a float.
const EXACT_STEPS: f64 = (1 << 22) as f64;
/// How far back to look for the start of a float counter, past other declarations in the same header.
const MAX_HEADER_STATEMENTS: usize = 16;

pub fn run(module: &mut Module, function: FunctionId, block: &mut Vec<Stmt>) {
    replace_statements(block, &mut |mut statement, before| {
        if let Stmt::Loop { body, step, .. } = &mut statement
            && !ends(module, before, body, step)
        {
            let at = module[function].at;
            let iterations = module.temporary(function, Type::INT, at);
            before.push(iterations.clone().store(Expr::int(0, at)));
            let is_spent = Expr::binary(BinaryOp::GreaterEqual, iterations.clone(), Expr::int(i32::MAX, at));
            let count = iterations.clone().store(Expr::binary(BinaryOp::Add, iterations, Expr::int(1, at)));
            body.splice(..0, [Stmt::If(is_spent, vec![Stmt::Break], Vec::new()), count]);
        }
        before.push(statement);
    });
}

fn number(expr: &Expr) -> Option<f64> {
    expr.as_constant().map(|values| values[0].as_number())
}

/// The value of a statement that assigns to the whole of `counter`.
fn assigned(statement: &Stmt, counter: VariableId) -> Option<&Expr> {
    let Stmt::Eval(Expr { op: Op::Assign(None), operands, .. }) = statement else { return None };
    (operands[0].op == Op::Variable(counter)).then(|| &operands[1])
}

fn writes(module: &Module, block: &[Stmt], counter: VariableId) -> usize {
    let mut count = 0;
    visit_expressions(block, &mut |expr| {
        count += module.written_by(expr).filter(|&id| id == counter).count()
    });
    count
}

fn ends(module: &Module, before: &[Stmt], body: &[Stmt], step: &[Stmt]) -> bool {
    let Some(Stmt::If(test, exit, _)) = body.first() else { return false };
    let mut needed = match (&test.op, exit.as_slice()) {
        (Op::Unary(UnaryOp::Not), [Stmt::Break]) => vec![&test.operands[0]],
        _ => return false,
    };
    while let Some(condition) = needed.pop() {
        if condition.op == Op::Binary(BinaryOp::And) {
            needed.extend(&condition.operands);
        } else if runs_out(module, condition, before, body, step) == Some(true) {
            return true;
        }
    }
    false
}

/// Whether a comparison such as `i < n` must eventually fail, because only the loop's step changes `i`, and moves it towards
/// `n`.
fn runs_out(
    module: &Module,
    condition: &Expr,
    before: &[Stmt],
    body: &[Stmt],
    step: &[Stmt],
) -> Option<bool> {
    let (Op::Binary(comparison), [left, limit]) = (&condition.op, condition.operands.as_slice()) else {
        return None;
    };
    let (&Op::Variable(counter), true) = (&left.op, comparison.is_ordering()) else { return None };
    let next = step.iter().find_map(|statement| assigned(statement, counter))?;
    let stride = match (&next.op, next.operands.as_slice()) {
        (Op::Binary(BinaryOp::Add), [old, stride]) if old.op == left.op => number(stride)?,
        (Op::Binary(BinaryOp::Subtract), [old, stride]) if old.op == left.op => -number(stride)?,
        _ => return None,
    };
    let approaches =
        if matches!(comparison, BinaryOp::Less | BinaryOp::LessEqual) { stride > 0.0 } else { stride < 0.0 };
    if !approaches
        || !matches!(module[counter].role, Role::Local)
        || writes(module, body, counter) + writes(module, step, counter) > 1
    {
        return None;
    }
    let range = match left.ty.scalar()? {
        Scalar::Float => {
            let mut header = before.iter().rev().take(MAX_HEADER_STATEMENTS);
            let start = assigned(
                header.find(|statement| writes(module, std::slice::from_ref(*statement), counter) > 0)?,
                counter,
            )?;
            // A GPU may flush a denormal stride to zero.
            let moves = (stride as f32).is_normal();
            let reach = EXACT_STEPS * stride.abs();
            return Some(moves && number(start)?.abs() < reach && number(limit)?.abs() < reach);
        }
        _ if stride.abs() == 1.0 && matches!(comparison, BinaryOp::Less | BinaryOp::Greater) => {
            return Some(true);
        }
        Scalar::Uint => 0.0..=u32::MAX.into(),
        _ => i32::MIN.into()..=i32::MAX.into(),
    };
    Some(range.contains(&(number(limit)? + stride)))
}

#[cfg(test)]
mod tests {
    use crate::compile::link_vertex;
    use crate::interface::Topology;

    fn is_counted(code: &str) -> bool {
        let shader = format!(
            "uniform int n; uniform vec2 p; void undo(inout int i) {{ i--; }}
            void main() {{ vec4 c = vec4(0); {code} c++; gl_Position = c; }}"
        );
        link_vertex(&shader, Topology::Triangles).stages[0].translation.text.contains(">= 2147483647")
    }

    #[test]
    fn loops_that_plainly_end_are_left_alone() {
        for code in [
            "for (int i = n; i < n; i++)",
            "for (int i = n; i >= 0 && c.x < 9.; i -= 2)",
            "for (float x = 0., y; x <= 1.; x += .1)",
        ] {
            assert!(!is_counted(code), "{code}");
        }
    }

    #[test]
    fn loops_that_might_not_end_are_counted() {
        for code in [
            "while (c.x < p.x)",
            "for (int i = 0; i <= n; i++)",
            "for (int i = 0; i < n; i += 2)",
            "for (int i = 0; i < 9; i--)",
            "for (uint i = 9u; i >= 0u; i--)",
            "for (int i = 0; i < 9; i++) undo(i),",
            "for (int i = 0; i < 9 || n > 0; i++)",
            "for (float x = 0.; x < 1e9; x++)",
            "for (float x = 0.; x < 1e-38; x += 1e-42)",
            "for (float x = 1e-38; x >= 0.; x -= 1e-40)",
            "for (float x = 1.; x < 2.; x += 1e-9)",
            "for (float x = -1e9; x < 0.; x++)",
            "for (float x = p.x; x < 9.; x++)",
        ] {
            assert!(is_counted(code), "{code}");
        }
    }
}
