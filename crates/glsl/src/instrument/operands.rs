//! Which parts of an expression an instrument may wrap in code of its own, and how to read one twice.

use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Module, Op};
use crate::ir::types::Type;

/// Each number of a value takes code, so larger values are not traced.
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

/// The nearest parts that are read as values. Of a place, those are its indices.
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
        // A call there would make a branch of it, in which derivatives have other values.
        let must_stay_plain = may_skip_second && n == 1 && uses_derivatives(operand);
        if are_places[n] {
            collect_indices(operand, &mut values);
        } else if !must_stay_plain {
            values.push(operand);
        }
    }
    values
}

/// Expressions that run one after the other in a function, and then give a value.
pub struct Steps<'a> {
    module: &'a mut Module,
    function: FunctionId,
    list: Vec<Expr>,
}

impl<'a> Steps<'a> {
    pub fn new(module: &'a mut Module, function: FunctionId) -> Self {
        Self { module, function, list: Vec::new() }
    }

    pub fn push(&mut self, step: Expr) {
        self.list.push(step);
    }

    /// Gives a variable that has the value from here on.
    pub fn copy(&mut self, value: Expr) -> Expr {
        let copy = self.module.temporary(self.function, value.ty.clone(), value.at);
        self.list.push(copy.clone().assign(value));
        copy
    }

    /// The same, for a value that is only read. Some arguments must stay constants.
    pub fn keep(&mut self, value: Expr) -> Expr {
        if value.as_constant().is_some() || value.ty.has_sampler() { value } else { self.copy(value) }
    }

    /// The same, for what may be void.
    pub fn run(&mut self, expr: Expr) -> Expr {
        if expr.ty != Type::Void {
            return self.copy(expr);
        }
        let nothing = Expr::new(Op::Sequence, vec![Expr::int(0, expr.at)], Type::Void, expr.at);
        self.list.push(expr);
        nothing
    }

    /// Works out the indices of a place, so that it can be named again with no side effects.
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
