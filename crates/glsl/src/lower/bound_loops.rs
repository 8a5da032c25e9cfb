//! Counts the iterations of each loop that cannot be shown to end, and breaks out after two billion.
//!
//! Drivers may assume that a loop ends, and miscompile a loop that does not, so wgpu would add a 64-bit counter to every
//! loop. Such a counter stops drivers from unrolling simple loops, and can cost lavapipe minutes of compiling.

use crate::analysis::loops::{Counter, assigned, counters, writes};
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Module, Stmt};
use crate::ir::types::Type;
use crate::ir::walk::replace_statements;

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

fn ends(module: &Module, before: &[Stmt], body: &[Stmt], step: &[Stmt]) -> bool {
    let Some(test) = body.first() else { return false };
    counters(module, test, body, step).iter().any(|counter| runs_out(module, counter, before) == Some(true))
}

/// Whether a counter must reach its limit, and cannot step over it or stop moving.
fn runs_out(module: &Module, counter: &Counter, before: &[Stmt]) -> Option<bool> {
    let scalar = module[counter.variable].ty.scalar()?;
    let mut header = before.iter().rev().take(MAX_HEADER_STATEMENTS);
    let last_write =
        header.find(|statement| writes(module, std::slice::from_ref(*statement), counter.variable) > 0);
    let start = last_write.and_then(|statement| assigned(statement, counter.variable)?.as_number());
    Some(counter.reaches_limit(scalar, start, counter.limit.as_number()))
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
