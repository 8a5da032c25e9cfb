//! Follows statements: branches, loops and assignments.

use super::{Interpreter, MAX_STEPS};
use crate::analysis::loops::{Counter, counters};
use crate::ir::tree::{Expr, FunctionId, Op, Stmt, VariableId};
use crate::ir::walk::visit_statements;
use crate::lower::simplify_loop_steps::continues;
use crate::optimize::values::{Dependence, ValueId};

/// The iterations that are assumed of a loop that does not show its own, or that may be left early.
const USUAL_ITERATIONS: f64 = 24.0;

impl<'a> Interpreter<'a> {
    pub(super) fn set(&mut self, id: VariableId, value: ValueId) {
        self.steps += 1;
        let earlier = std::mem::replace(&mut self.found.variables[id.0], value);
        self.undo_log.push((id, earlier));
    }

    pub(super) fn forget<'v>(&mut self, variables: impl IntoIterator<Item = &'v VariableId>) {
        for &id in variables {
            let unknown = self.found.values.unknown(&self.module[id].ty);
            self.set(id, unknown);
        }
    }

    /// Follows a function's body, and returns its result if the function has one `return`, at its end.
    pub(super) fn body(&mut self, function: FunctionId) -> Option<ValueId> {
        let module = self.module;
        self.forget(&module[function].locals);
        self.block(&module[function].body);
        let result = self.result.take();
        let summary = self.summaries.of(function);
        if !summary.returns_early {
            return result;
        }
        self.forget(&summary.writes.clone());
        self.forget(module[function].parameters.iter().map(|(id, _)| id));
        None
    }

    fn block(&mut self, block: &'a [Stmt]) {
        for statement in block {
            if self.steps > MAX_STEPS {
                return;
            }
            match statement {
                Stmt::Eval(expr) if expr.op == Op::Assign(None) => {
                    let value = self.expression(&expr.operands[1]);
                    self.assign(&expr.operands[0], value);
                }
                Stmt::Eval(expr) => _ = self.operation(expr),
                Stmt::Return(Some(expr)) => self.result = Some(self.expression(expr)),
                Stmt::If(condition, accept, reject) => self.branch(condition, [accept, reject]),
                Stmt::Loop { body, step, .. } => self.repeat(statement, body, step),
                Stmt::Switch(selector, cases) => {
                    self.expression(selector);
                    let written = self.summaries.written_in(self.module, std::slice::from_ref(statement));
                    for case in cases {
                        self.forget(&written);
                        self.weighted(1.0 / cases.len() as f64, &case.body);
                    }
                    self.forget(&written);
                }
                Stmt::Declare(..) | Stmt::Break | Stmt::Continue | Stmt::Discard(_) | Stmt::Return(None) => {}
            }
        }
    }

    /// Follows a block that runs `factor` times as often as the current statement.
    fn weighted(&mut self, factor: f64, block: &'a [Stmt]) {
        let outer = self.evaluations;
        self.evaluations *= factor;
        self.block(block);
        self.evaluations = outer;
    }

    fn branch(&mut self, condition: &'a Expr, sides: [&'a [Stmt]; 2]) {
        let condition = self.expression(condition);
        let start = self.undo_log.len();
        // Each variable that a side writes, with its value after each side.
        let mut outcomes = std::collections::BTreeMap::new();
        for (side, block) in sides.into_iter().enumerate() {
            self.weighted(0.5, block);
            let mut last_values = foldhash::HashMap::default();
            for (id, earlier) in self.undo_log.drain(start..).rev() {
                last_values.entry(id).or_insert(self.found.variables[id.0]);
                self.found.variables[id.0] = earlier;
            }
            for (id, value) in last_values {
                outcomes.entry(id).or_insert([self.found.variables[id.0]; 2])[side] = value;
            }
        }
        let values = &self.found.values;
        let is_same_in_neighbours = values[condition].dependence <= Dependence::SameInNeighbours;
        for (id, [accepted, rejected]) in outcomes {
            let ty = &self.module[id].ty;
            let value = if accepted == rejected {
                accepted
            } else if is_same_in_neighbours && ty.width() > 0 {
                self.found.values.operation(Op::Select, vec![condition, accepted, rejected], ty)
            } else {
                self.found.values.unknown(ty)
            };
            self.set(id, value);
        }
    }

    /// The value of a constant, or of a variable that holds a constant and that the loop does not write.
    fn fixed_number(&self, expr: &Expr, is_written: impl Fn(&VariableId) -> bool) -> Option<f64> {
        match &expr.op {
            Op::Variable(id) if !is_written(id) => self.found.values.number(self.found.variables[id.0]),
            _ => expr.as_number(),
        }
    }

    fn iterations(&self, counter: &Counter, is_written: impl Fn(&VariableId) -> bool) -> Option<f64> {
        let start = self.found.values.number(self.found.variables[counter.variable.0])?;
        let limit = self.fixed_number(counter.limit, is_written)?;
        let ends =
            counter.reaches_limit(self.module[counter.variable].ty.scalar()?, Some(start), Some(limit));
        ends.then(|| ((limit - start) / counter.stride).max(0.0).ceil())
    }

    fn repeat(&mut self, whole: &'a Stmt, body: &'a [Stmt], step: &'a [Stmt]) {
        let mut written = self.summaries.written_in(self.module, std::slice::from_ref(whole));
        // The test that bounds a loop's iterations may come before the loop's own test.
        let tests = body.iter().take(3).take_while(|test| !continues(std::slice::from_ref(test)));
        let counter = tests.flat_map(|test| counters(self.module, test, body, step)).next();
        let iterations =
            counter.as_ref().and_then(|counter| self.iterations(counter, |id| written.contains(id)));
        let before = std::mem::take(&mut self.found.most_iterations);
        let mut exits = 0;
        visit_statements(body, &mut |inner| {
            exits += usize::from(matches!(inner, Stmt::Break | Stmt::Return(_)))
        });
        let expected = match iterations {
            Some(count) if exits > 1 => count.min(USUAL_ITERATIONS),
            Some(count) => count,
            None => USUAL_ITERATIONS,
        };
        let all_written = written.clone();
        if let Some(Counter { variable, stride, .. }) = counter {
            let start = self.found.variables[variable.0];
            let values = &mut self.found.values;
            if values[start].dependence <= Dependence::SameInNeighbours {
                let is_whole =
                    stride.fract() == 0.0 && values.number(start).is_some_and(|n| n.fract() == 0.0);
                let value = values.counter(&self.module[variable].ty, is_whole);
                self.set(variable, value);
                written.remove(&variable);
            }
        }
        for block in [body, step] {
            self.forget(&written);
            self.weighted(expected, block);
        }
        self.forget(&all_written);
        self.found.most_iterations = before
            + iterations.map_or(f64::INFINITY, |count| (count + 1.0) * (1.0 + self.found.most_iterations));
    }

    pub(super) fn assign(&mut self, place: &'a Expr, value: ValueId) {
        if let Op::Variable(id) = place.op {
            return self.set(id, value);
        }
        if let (Some(lanes), [Expr { op: Op::Variable(id), ty, .. }]) = (place.lanes(), &place.operands[..]) {
            let values = &mut self.found.values;
            let earlier = self.found.variables[id.0];
            let component = |lane| match lanes.iter().position(|&written| written == lane) {
                Some(position) => values.lane(value, position as u8),
                None => values.lane(earlier, lane),
            };
            let components = (0..ty.width()).map(component).collect();
            let whole = values.operation(Op::Construct, components, ty);
            return self.set(*id, whole);
        }
        let mut part = place;
        while let [base, indices @ ..] = &part.operands[..] {
            for index in indices {
                self.expression(index);
            }
            part = base;
        }
        self.forget(&place.root());
    }
}
