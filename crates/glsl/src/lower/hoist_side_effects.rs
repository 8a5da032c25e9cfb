//! Gives every side effect a statement of its own, in left-to-right order.
//!
//! naga evaluates the target of a compound assignment twice, so `a[i++] += 1` would advance `i` by two. naga also evaluates
//! `out` arguments twice, passes them by reference, and has no void `?:` or comma operator.

use crate::check::analyse::Shader;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Direction, Expr, FunctionId, Module, Op, Role, Stmt};
use crate::ir::types::Type;
use crate::ir::walk::{replace_statements, visit_statements};

/// Metal's and Direct3D's compilers refuse deeply bracketed expressions, so longer chains are cut.
const MAX_DEPTH: usize = 100;

pub fn run(shader: &mut Shader) {
    let mut is_pure = vec![false; shader.module.function_count()];
    shader.edit(|shader, function, body| {
        let mut hoister = Hoister { module: &mut shader.module, function, is_pure: &is_pure, depth: 0 };
        replace_statements(body, &mut |statement, out| hoister.statement(statement, out));
        is_pure[function.0] = hoister.only_computes(body);
    });
}

struct Hoister<'a> {
    module: &'a mut Module,
    function: FunctionId,
    is_pure: &'a [bool],
    depth: usize,
}

/// An operand, and the statements that must run before it is read.
type HoistedOperand = (Vec<Stmt>, Expr);

impl Hoister<'_> {
    /// Whether a hoisted function body is pure: it has no effect on its caller other than its result.
    fn only_computes(&self, body: &[Stmt]) -> bool {
        let mut is_pure =
            self.module[self.function].parameters.iter().all(|(_, direction)| *direction == Direction::In);
        visit_statements(body, &mut |statement| match statement {
            Stmt::Discard(_) => is_pure = false,
            Stmt::Eval(expr) => {
                let is_quiet = |expr: &Expr| match expr.op {
                    Op::Call(callee) => self.is_pure[callee.0],
                    Op::BuiltIn(function) => !function.has_side_effects(),
                    _ => true,
                };
                is_pure &= matches!(&expr.operands[..], [target, value]
                    if expr.op == Op::Assign(None) && self.is_local(target) && is_quiet(value));
            }
            _ => {}
        });
        is_pure
    }

    fn is_local(&self, place: &Expr) -> bool {
        place.root().is_some_and(|id| matches!(self.module[id].role, Role::Local))
    }

    fn statement(&mut self, mut statement: Stmt, out: &mut Vec<Stmt>) {
        if let Stmt::Eval(expr) = statement {
            return self.effects(expr, out);
        }
        if let Some(expr) = statement.expr_mut() {
            *expr = self.value(expr.take(), out);
        }
        out.push(statement);
    }

    /// Evaluates an expression whose value is not needed.
    fn effects(&mut self, expr: Expr, out: &mut Vec<Stmt>) {
        match expr.op {
            Op::Assign(op) => _ = self.assignment(op, expr, false, out),
            Op::AssignAfter(op) => _ = self.assignment(Some(op), expr, false, out),
            Op::Call(callee) if !self.is_pure[callee.0] => _ = self.call(callee, expr, out),
            Op::BuiltIn(function) if function.has_side_effects() => _ = self.run_once(expr, out),
            Op::Select => {
                let [condition, accept, reject] = expr.into_operands();
                let condition = self.value(condition, out);
                let mut first = Vec::new();
                let mut second = Vec::new();
                self.effects(accept, &mut first);
                self.effects(reject, &mut second);
                out.push(Stmt::If(condition, first, second));
            }
            _ => {
                for operand in expr.operands {
                    self.effects(operand, out);
                }
            }
        }
    }

    /// Returns an expression with no side effects, which must be read right after the statements added to `out`.
    fn value(&mut self, mut expr: Expr, out: &mut Vec<Stmt>) -> Expr {
        self.depth += 1;
        let value = match expr.op {
            Op::Assign(op) => self.assignment(op, expr, true, out),
            Op::AssignAfter(op) => {
                let [target, one] = expr.into_operands();
                let target = self.place(target, true, out);
                let old = self.keep(target.clone(), out);
                out.push(target.store(Expr::binary(op, old.clone(), one)));
                old
            }
            Op::Call(callee) if !self.is_pure[callee.0] => self.call(callee, expr, out),
            Op::BuiltIn(function) if function.has_side_effects() => self.run_once(expr, out),
            Op::Sequence => {
                let last = expr.operands.pop().expect("a sequence has items");
                self.effects(expr, out);
                self.value(last, out)
            }
            Op::Select => self.select(expr, out),
            // Reading one element must not copy the whole array first.
            Op::Index | Op::Field(_) if expr.root().is_some() => self.place(expr, false, out),
            _ => {
                let prepared = expr.operands.drain(..).map(|operand| self.prepare(operand)).collect();
                // Hoisting can leave only constants behind, as in `(i++, 2.0) * 3.0`.
                Expr { operands: self.in_order(prepared, |_| true, out), ..expr }.refolded()
            }
        };
        self.depth -= 1;
        if self.depth % MAX_DEPTH == MAX_DEPTH - 1 && !value.operands.is_empty() {
            self.keep(value, out)
        } else {
            value
        }
    }

    fn prepare(&mut self, expr: Expr) -> HoistedOperand {
        let mut statements = Vec::new();
        let value = self.value(expr, &mut statements);
        (statements, value)
    }

    /// Emits the operands' statements in order, and saves each operand that a later operand's statements could change.
    fn in_order(
        &mut self,
        operands: Vec<HoistedOperand>,
        is_read: impl Fn(usize) -> bool,
        out: &mut Vec<Stmt>,
    ) -> Vec<Expr> {
        let last_with_effects =
            operands.iter().rposition(|(statements, _)| !statements.is_empty()).unwrap_or(0);
        let settle = |(n, (statements, value)): (usize, HoistedOperand)| {
            out.extend(statements);
            if n < last_with_effects && is_read(n) { self.keep(value, out) } else { value }
        };
        operands.into_iter().enumerate().map(settle).collect()
    }

    fn keep(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if value.as_constant().is_some() || value.ty.has_sampler() || value.ty.is_open() {
            return value;
        }
        let kept = self.module.temporary(self.function, value.ty.clone(), value.at);
        out.push(kept.clone().store(value));
        kept
    }

    /// Hoists side effects out of an l-value. With `pinned`, its indices are saved, so that later statements cannot change
    /// what it refers to.
    fn place(&mut self, mut expr: Expr, pinned: bool, out: &mut Vec<Stmt>) -> Expr {
        let index = (expr.op == Op::Index).then(|| self.prepare(expr.operands[1].take()));
        let index_has_effects = index.as_ref().is_some_and(|(statements, _)| !statements.is_empty());
        if let Some(base) = expr.operands.first_mut() {
            *base = self.place(base.take(), pinned || index_has_effects, out);
        }
        if let Some((statements, index)) = index {
            out.extend(statements);
            expr.operands[1] = if pinned { self.keep(index, out) } else { index };
        }
        expr.refolded()
    }

    fn assignment(&mut self, op: Option<BinaryOp>, expr: Expr, is_read: bool, out: &mut Vec<Stmt>) -> Expr {
        let [target, value] = expr.into_operands();
        let (statements, value) = self.prepare(value);
        let target = self.place(target, is_read || !statements.is_empty(), out);
        out.extend(statements);
        let value = match op {
            Some(op) => Expr::binary(op, target.clone(), value),
            None => value,
        };
        out.push(target.clone().store(value));
        target
    }

    fn select(&mut self, expr: Expr, out: &mut Vec<Stmt>) -> Expr {
        let ty = expr.ty.clone();
        let at = expr.at;
        let [condition, accept, reject] = expr.into_operands();
        let condition = self.value(condition, out);
        let (mut first, accept) = self.prepare(accept);
        let (mut second, reject) = self.prepare(reject);
        if first.is_empty() && second.is_empty() {
            return Expr::select(condition, accept, reject);
        }
        let result = self.module.temporary(self.function, ty, at);
        first.push(result.clone().store(accept));
        second.push(result.clone().store(reject));
        out.push(Stmt::If(condition, first, second));
        result
    }

    fn call(&mut self, callee: FunctionId, mut expr: Expr, out: &mut Vec<Stmt>) -> Expr {
        let parameters = self.module[callee].parameters.clone();
        let is_output = |n: &usize| parameters[*n].1 != Direction::In;
        let written: Vec<_> =
            (0..parameters.len()).filter(is_output).map(|n| expr.operands[n].root()).collect();
        let mut prepared = Vec::new();
        let mut copies_back = Vec::new();
        for (argument, &(parameter, direction)) in expr.operands.drain(..).zip(&parameters) {
            let ty = self.module[parameter].ty.clone();
            let is_whole_local =
                argument.operands.is_empty() && argument.ty == ty && self.is_local(&argument);
            prepared.push(if direction == Direction::In {
                self.prepare(argument)
            } else if is_whole_local && written.iter().filter(|root| **root == argument.root()).count() == 1 {
                // The callee cannot reach this variable in any other way, so passing a reference acts like copying in and
                // out.
                (Vec::new(), argument)
            } else {
                let mut statements = Vec::new();
                let place = self.place(argument, true, &mut statements);
                let copy = self.module.temporary(self.function, ty, place.at);
                statements.extend((direction == Direction::InOut).then(|| copy.clone().store(place.clone())));
                copies_back.push(place.clone().store(copy.clone().cast(&place.ty)));
                (statements, copy)
            });
        }
        expr.operands = self.in_order(prepared, |n| !is_output(&n), out);
        let result = self.run_once(expr, out);
        out.extend(copies_back);
        result
    }

    /// Emits a call whose arguments have no side effects, and returns its result. An atomic function's arguments are all
    /// variables by now.
    fn run_once(&mut self, call: Expr, out: &mut Vec<Stmt>) -> Expr {
        if call.ty != Type::Void {
            return self.keep(call, out);
        }
        let nothing = Expr::error(call.at);
        out.push(Stmt::Eval(call));
        nothing
    }
}
