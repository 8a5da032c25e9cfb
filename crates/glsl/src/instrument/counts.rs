//! Counts the iterations of each loop and the calls of each function. Each invocation adds its counts to the trace when it
//! ends.

use grimoire_diagnostics::Span;

use super::runtime::ProbeRuntime;
use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::interface::Stage;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Function, Op, Role, Stmt, Variable};
use crate::ir::types::Type;
use crate::ir::walk::edit_statements;

/// How often a loop iterated, or a function was called.
#[derive(Clone, Copy)]
pub struct Count {
    /// The head of a loop, or the name of a function.
    pub span: Span,
    /// Whether this counts a loop's iterations rather than a function's calls.
    pub is_loop: bool,
    /// The total over all invocations.
    pub times: u64,
}

/// The reader of the trace of [`Instrument::Counts`](super::Instrument::Counts).
pub struct Counters(Vec<Count>);

struct Counter {
    count: Count,
    variable: Expr,
}

/// Adds a counter, and returns the statement that increments it. `None` if `at` is in host code.
fn add_counter(
    shader: &mut Shader,
    runtime: &ProbeRuntime,
    at: TokenRange,
    is_loop: bool,
    all: &mut Vec<Counter>,
) -> Option<Stmt> {
    let span = runtime.span(shader, at)?;
    let id = shader.module.add_variable(Variable::new("count", Type::UINT, Role::Global, runtime.at));
    let variable = shader.module.read(id, runtime.at);
    all.push(Counter { count: Count { span, is_loop, times: 0 }, variable: variable.clone() });
    Some(variable.clone().store(Expr::binary(BinaryOp::Add, variable, runtime.uint(1))))
}

/// Generates the function that adds an invocation's counts to the trace and its loop iterations to the heat image. Returns a
/// call of that function.
fn add_summary(shader: &mut Shader, runtime: &ProbeRuntime, counters: &[Counter]) -> Expr {
    let mut body = Vec::new();
    let mut iterations = runtime.uint(0);
    for (slot, counter) in (0..).zip(counters) {
        body.push(Stmt::Eval(
            runtime.call("add_count", vec![runtime.uint(2 * slot), counter.variable.clone()]),
        ));
        if counter.count.is_loop {
            iterations = Expr::binary(BinaryOp::Add, iterations, counter.variable.clone());
        }
    }
    if shader.stage != Stage::Vertex {
        body.push(Stmt::Eval(runtime.call("add_heat", vec![iterations])));
    }
    let summary = shader.module.add_function(Function {
        name: "add_counts".into(),
        result: Type::Void,
        parameters: Vec::new(),
        locals: Vec::new(),
        body,
        is_defined: true,
        is_library: true,
        at: runtime.at,
    });
    Expr::new(Op::Call(summary), Vec::new(), Type::Void, runtime.at)
}

impl Counters {
    /// Instruments the stage. `None` if the stage is all host code.
    pub(super) fn add(shader: &mut Shader, runtime: &ProbeRuntime) -> Option<Self> {
        let mut counters = Vec::new();
        shader.edit(|shader, function, body| {
            edit_statements(body, &mut |statement| {
                let Stmt::Loop { body, head, .. } = statement else { return };
                let is_test = |inner: &Stmt| matches!(inner, Stmt::If(test, ..) if test.at.last <= head.last);
                let after_test = body.iter().position(is_test).map_or(0, |test| test + 1);
                body.splice(after_test..after_test, add_counter(shader, runtime, *head, true, &mut counters));
            });
            if function != shader.entry {
                body.splice(
                    ..0,
                    add_counter(shader, runtime, shader.module[function].at, false, &mut counters),
                );
            }
        });
        if counters.is_empty() {
            return None;
        }
        let summary = add_summary(shader, runtime, &counters);
        runtime.run_at_every_exit(shader, summary);
        Some(Self(counters.into_iter().map(|counter| counter.count).collect()))
    }

    pub(super) fn words(&self) -> u32 {
        2 * self.0.len() as u32
    }

    /// Reads the total of every loop and function from a trace.
    pub fn read(&self, trace: &[u32]) -> Vec<Count> {
        let sums = trace.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
        self.0.iter().zip(sums).map(|(count, times)| Count { times, ..*count }).collect()
    }
}
