//! Which parts of an expression an instrument may wrap in its own code, and how to read a value twice without repeating side
//! effects.

use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Module, Op};
use crate::ir::types::Type;

/// Tracing takes code for each component, so larger values are not traced.
const MAX_COMPONENTS: usize = 64;

pub fn is_traceable(ty: &Type) -> bool {
    (1..=MAX_COMPONENTS).contains(&ty.components()) && !ty.has_sampler() && !ty.is_open()
}

fn uses_derivatives(expr: &Expr) -> bool {
    let mut found = false;
    expr.visit(&mut |part| found |= matches!(part.op, Op::BuiltIn(function) if function.uses_derivatives()));
    found
}

fn collect_indices<'a>(place: &'a mut Expr, values: &mut Vec<&'a mut Expr>) {
    if let [base, indices @ ..] = &mut place.operands[..] {
        collect_indices(base, values);
        values.extend(indices);
    }
}

/// The direct subexpressions that are read as values. For an l-value, these are its indices.
pub fn value_operands<'a>(module: &Module, expr: &'a mut Expr) -> Vec<&'a mut Expr> {
    let mut values = Vec::new();
    if expr.root().is_some() {
        collect_indices(expr, &mut values);
        return values;
    }
    let is_place = |n: usize| {
        module.writes_operand(expr, n) || expr.op == Op::Length || expr.operands[n].ty.has_sampler()
    };
    let are_places: Vec<bool> = (0..expr.operands.len()).map(is_place).collect();
    let may_skip_second = matches!(expr.op, Op::Binary(BinaryOp::And | BinaryOp::Or));
    for (n, operand) in expr.operands.iter_mut().enumerate() {
        // A call in the right operand of `&&` or `||` would be lowered to a branch, and derivatives have other values inside
        // a branch.
        let must_stay_plain = may_skip_second && n == 1 && uses_derivatives(operand);
        if are_places[n] {
            collect_indices(operand, &mut values);
        } else if !must_stay_plain {
            values.push(operand);
        }
    }
    values
}

/// Builds a comma expression: steps that run in order, and then a final value.
pub struct SequenceBuilder<'a> {
    module: &'a mut Module,
    function: FunctionId,
    list: Vec<Expr>,
}

impl<'a> SequenceBuilder<'a> {
    pub fn new(module: &'a mut Module, function: FunctionId) -> Self {
        Self { module, function, list: Vec::new() }
    }

    pub fn push(&mut self, step: Expr) {
        self.list.push(step);
    }

    /// Stores `value` in a new temporary, and returns the temporary.
    pub fn copy(&mut self, value: Expr) -> Expr {
        let copy = self.module.temporary(self.function, value.ty.clone(), value.at);
        self.list.push(copy.clone().assign(value));
        copy
    }

    /// Like [`Self::copy`], but constants and samplers are returned as they are, since some arguments must stay constant.
    pub fn keep(&mut self, value: Expr) -> Expr {
        if value.as_constant().is_some() || value.ty.has_sampler() { value } else { self.copy(value) }
    }

    /// Like [`Self::copy`], but `expr` may be void.
    pub fn run(&mut self, expr: Expr) -> Expr {
        if expr.ty != Type::Void {
            return self.copy(expr);
        }
        let nothing = Expr::new(Op::Sequence, vec![Expr::int(0, expr.at)], Type::Void, expr.at);
        self.list.push(expr);
        nothing
    }

    /// Evaluates an l-value's indices into temporaries, so that the l-value can be used again without side effects.
    pub fn pin(&mut self, place: &mut Expr) {
        if let [base, indices @ ..] = &mut place.operands[..] {
            self.pin(base);
            for index in indices {
                *index = self.keep(index.take());
            }
        }
    }

    pub fn give(mut self, value: Expr) -> Expr {
        let at = value.at;
        self.list.push(value);
        Expr::sequence(self.list).placed(at)
    }
}
