//! An upper bound on `gl_PointSize`, as a function of a vertex stage's uniforms.
//!
//! The stage is walked once, and its computation is recorded as a list of terms. Each draw evaluates the terms with interval
//! arithmetic. A single interval covers all the components of a vector.

use std::sync::Arc;

use foldhash::HashMap;

use super::interval::Interval;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Direction, Expr, FunctionId, Module, Op, Role, Stmt, VariableId};
use crate::ir::types::{Scalar, Type};

/// A function is walked again at each call, so without a limit the number of terms could grow exponentially.
const MAX_TERMS: usize = 20_000;

/// The index of an earlier term.
type TermId = usize;

const ANYTHING: TermId = 0;
const ZERO: TermId = 1;

#[derive(Clone)]
enum Term {
    Fixed(Interval),
    VertexNumber,
    Uniform(Arc<str>),
    AnyOf(Vec<TermId>),
    Negated(TermId),
    Binary(BinaryOp, TermId, TermId),
    BuiltIn(BuiltIn, Vec<TermId>),
    Stored(Scalar, TermId),
}

/// A formula for the largest `gl_PointSize` that a vertex stage can write. The last term is the size.
#[derive(Clone)]
pub struct PointSize(Vec<Term>);

impl PointSize {
    /// Builds the formula for `size`, which is the stage's `gl_PointSize`. `None` if the stage needs too many terms.
    pub(crate) fn of(module: &Module, entry: FunctionId, size: Option<&Expr>) -> Option<Self> {
        let terms = vec![Term::Fixed(Interval::ALL), Term::Fixed(Interval::ZERO)];
        let mut walker =
            Walker { module, terms, values: HashMap::default(), runs: Runs::Once, results: Vec::new() };
        let size = match size {
            Some(size) => {
                walker.block(&module[entry].body)?;
                walker.expr(size)?
            }
            None => ZERO,
        };
        walker.add(Term::AnyOf(vec![size]))?;
        Some(Self(walker.terms))
    }

    /// The largest size in a draw of `vertices` vertices. `uniform` returns a uniform's components by name, if they are
    /// known.
    pub fn largest(&self, vertices: u32, uniform: impl Fn(&str) -> Option<Vec<f64>>) -> f64 {
        let mut values = Vec::<Interval>::with_capacity(self.0.len());
        for term in &self.0 {
            let value = match *term {
                Term::Fixed(interval) => interval,
                Term::VertexNumber => Interval::around([0.0, vertices.saturating_sub(1).into()]),
                Term::Uniform(ref name) => uniform(name).map_or(Interval::ALL, Interval::around),
                Term::AnyOf(ref ids) => {
                    ids.iter().map(|&id| values[id]).reduce(Interval::hull).unwrap_or(Interval::ZERO)
                }
                Term::Negated(id) => values[id].negated(),
                Term::Binary(op, left, right) => Interval::binary(op, values[left], values[right]),
                Term::BuiltIn(function, ref ids) => {
                    Interval::built_in(function, &ids.iter().map(|&id| values[id]).collect::<Vec<_>>())
                }
                Term::Stored(scalar, id) => values[id].stored_as(scalar),
            };
            values.push(value);
        }
        values[values.len() - 1].high
    }
}

/// How often the code that is being walked runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Runs {
    Once,
    Perhaps,
    Repeatedly,
}

struct Walker<'a> {
    module: &'a Module,
    terms: Vec<Term>,
    values: HashMap<VariableId, TermId>,
    runs: Runs,
    /// The values of the `return` statements seen so far in the current function.
    results: Vec<TermId>,
}

impl Walker<'_> {
    fn add(&mut self, term: Term) -> Option<TermId> {
        self.terms.push(term);
        (self.terms.len() <= MAX_TERMS).then_some(self.terms.len() - 1)
    }

    fn running<T>(&mut self, runs: Runs, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.runs;
        self.runs = outer.max(runs);
        let outcome = walk(self);
        self.runs = outer;
        outcome
    }

    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        for statement in block {
            // After a `return`, the rest of the function may not run.
            let runs = if self.results.is_empty() { Runs::Once } else { Runs::Perhaps };
            self.running(runs, |walker| walker.statement(statement))?;
        }
        Some(())
    }

    fn statement(&mut self, statement: &Stmt) -> Option<()> {
        let value = statement.expr().map_or(Some(ZERO), |expr| self.expr(expr))?;
        match statement {
            Stmt::Declare(id, _) => _ = self.values.insert(*id, ZERO),
            Stmt::Return(_) => {
                self.results.push(if self.runs == Runs::Repeatedly { ANYTHING } else { value })
            }
            _ => {}
        }
        let runs = if matches!(statement, Stmt::Loop { .. }) { Runs::Repeatedly } else { Runs::Perhaps };
        for inner in statement.blocks() {
            self.running(runs, |walker| walker.block(inner))?;
        }
        Some(())
    }

    fn read(&mut self, id: VariableId) -> Option<TermId> {
        if let Some(&value) = self.values.get(&id) {
            return Some(value);
        }
        let variable = &self.module[id];
        match (&variable.role, &*variable.name) {
            (Role::Uniform, _) => self.add(Term::Uniform(variable.name.clone())),
            (Role::BuiltIn, "gl_VertexID") => self.add(Term::VertexNumber),
            (Role::BuiltIn, "gl_PointSize") | (Role::Output(_) | Role::Local, _) => Some(ZERO),
            (Role::Global, _) => variable.initialiser.as_ref().map_or(Some(ZERO), |value| self.expr(value)),
            _ => Some(ANYTHING),
        }
    }

    fn write(&mut self, place: &Expr, value: TermId) -> Option<()> {
        let Some(id) = place.root().filter(|&id| !self.module[id].role.is_memory()) else { return Some(()) };
        let is_whole = place.op == Op::Variable(id);
        // A local that has no value yet is being declared, and nothing outside its block can see it.
        let is_new = matches!(self.module[id].role, Role::Local) && !self.values.contains_key(&id);
        let value = match self.runs {
            Runs::Repeatedly => ANYTHING,
            runs if is_whole && (runs == Runs::Once || is_new) => value,
            _ => {
                let old = self.read(id)?;
                self.add(Term::AnyOf(vec![old, value]))?
            }
        };
        self.values.insert(id, value);
        Some(())
    }

    fn expr(&mut self, expr: &Expr) -> Option<TermId> {
        let may_stop_early = matches!(expr.op, Op::Select | Op::Binary(BinaryOp::And | BinaryOp::Or));
        let mut operands = Vec::new();
        for (position, operand) in expr.operands.iter().enumerate() {
            let runs = if may_stop_early && position > 0 { Runs::Perhaps } else { Runs::Once };
            operands.push(self.running(runs, |walker| walker.expr(operand))?);
        }
        let value = match expr.op {
            Op::Variable(id) => self.read(id)?,
            Op::Call(callee) => self.call(callee, &expr.operands, &operands)?,
            Op::Assign(None) => {
                self.write(&expr.operands[0], operands[1])?;
                operands[1]
            }
            Op::Assign(Some(op)) | Op::AssignAfter(op) => {
                let new = self.computed(expr, Term::Binary(op, operands[0], operands[1]))?;
                self.write(&expr.operands[0], new)?;
                if matches!(expr.op, Op::Assign(_)) { new } else { operands[0] }
            }
            _ => {
                for position in
                    (0..operands.len()).filter(|&position| self.module.writes_operand(expr, position))
                {
                    self.write(&expr.operands[position], ANYTHING)?;
                }
                self.computed(expr, term_of(expr, operands))?
            }
        };
        Some(value)
    }

    /// Adds `term` as the value of `expr`. An expression with a matrix, a struct or an array is treated as unbounded.
    fn computed(&mut self, expr: &Expr, term: Term) -> Option<TermId> {
        let takes_vectors = expr.operands.iter().all(|operand| operand.ty.width() > 0);
        let (&Type::Vector(scalar, _), true) = (&expr.ty, takes_vectors) else {
            return self.add(Term::Fixed(Interval::ALL));
        };
        let exact = self.add(term)?;
        self.add(Term::Stored(scalar, exact))
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Expr], values: &[TermId]) -> Option<TermId> {
        let function = &self.module[callee];
        for (&(parameter, direction), &value) in function.parameters.iter().zip(values) {
            self.values.insert(parameter, if direction == Direction::Out { ZERO } else { value });
        }
        let outer_results = std::mem::take(&mut self.results);
        self.block(&function.body)?;
        let mut results = std::mem::replace(&mut self.results, outer_results);
        if !matches!(function.body.last(), Some(Stmt::Return(_))) {
            results.push(ZERO);
        }
        for (&(parameter, direction), argument) in function.parameters.iter().zip(arguments) {
            if direction != Direction::In {
                let is_converted = argument.ty != self.module[parameter].ty;
                self.write(argument, if is_converted { ANYTHING } else { self.values[&parameter] })?;
            }
        }
        self.add(Term::AnyOf(results))
    }
}

/// The term for an expression that calls no user function and assigns nothing.
fn term_of(expr: &Expr, mut operands: Vec<TermId>) -> Term {
    match &expr.op {
        Op::Constant(values) => Term::Fixed(Interval::around(values.iter().map(|value| value.as_number()))),
        Op::Unary(UnaryOp::Negate) => Term::Negated(operands[0]),
        Op::Binary(op) => Term::Binary(*op, operands[0], operands[1]),
        Op::BuiltIn(function) => Term::BuiltIn(*function, operands),
        Op::Construct => Term::AnyOf(operands),
        Op::Select => Term::AnyOf(operands.split_off(1)),
        Op::Sequence => Term::AnyOf(operands.split_off(operands.len() - 1)),
        Op::Unary(UnaryOp::Plus) | Op::Swizzle(_) | Op::Index => Term::AnyOf(vec![operands[0]]),
        _ => Term::Fixed(Interval::ALL),
    }
}

#[cfg(test)]
mod tests {
    use crate::compile::link_vertex;
    use crate::interface::Topology;

    /// The bound for a draw of 101 vertices, with the uniform `gain` at 3.
    fn largest(code: &str) -> f64 {
        let helpers = "uniform float gain, other; float kept = 2.; void grow() { kept *= 4.; }
            float pick(float x) { if (other > 0.) return 9.; return x; } void give(out float x) { x = 7.; }
            void late() { if (other > 0.) return; kept = 1.; }";
        let vertex = format!(
            "{helpers} void main() {{ gl_Position = vec4(0); float s = 1.; {code} gl_PointSize = s; }}"
        );
        let size = link_vertex(&vertex, Topology::Points).point_size.unwrap();
        size.largest(101, |name| (name == "gain").then(|| vec![3.0]))
    }

    #[test]
    fn sizes_are_followed_through_arithmetic_branches_and_calls() {
        for (code, expected) in [
            ("s = 2. + float(gl_VertexID) / 50.;", 4.0),
            ("s = 4.; s *= gain; s--;", 11.0),
            ("s = mix(2., 10., .5 + .5 * sin(other));", 10.0),
            ("s = clamp(1. / other, 1., 6.);", 6.0),
            ("s = 8.; if (other > 0.) s = 2.;", 8.0),
            ("s = 8.; other > 0. && (s = 2.) > 0.;", 8.0),
            ("vec2 v = vec2(5); v.x = 1.; s = v.y;", 5.0),
            ("grow(); grow(); s = kept;", 32.0),
            ("late(); s = kept;", 2.0),
            ("s = pick(3.);", 9.0),
            ("give(s);", 7.0),
            ("s = float(gl_VertexID & 3);", 3.0),
            ("for (int i = 0; i < 9; i++) kept++;", 1.0),
        ] {
            assert_eq!(largest(code), expected, "{code}");
        }
    }

    #[test]
    fn what_cannot_be_followed_has_no_bound() {
        for code in [
            "s = other;",
            "s = 1. / sin(gain);",
            "for (int i = 0; i < 9; i++) s *= 2.;",
            "while (kept < other) grow(); s = kept;",
            "s = (mat2(gain, gain, gain, gain) * vec2(1)).x;",
            "float a[2]; a[0] = 1.; a[1] = other; s = a[gl_VertexID];",
            "modf(other, s);",
            "s = float(uint(gl_VertexID) - 1u);",
            "s = float(gl_InstanceID);",
        ] {
            assert!(largest(code) > 1e9, "{code}");
        }
    }
}
