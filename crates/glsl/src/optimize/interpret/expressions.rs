//! Follows expressions and calls, and notes those that read textures or are worth hoisting.

use super::{FollowedCall, Interpreter, TextureCall, UniformExpression};
use crate::ir::built_ins::{BuiltIn, LookupKind};
use crate::ir::tree::{Direction, Expr, FunctionId, Op, Role, VariableId};
use crate::ir::types::Type;
use crate::lower::stored_type;
use crate::optimize::values::{Dependence, ValueId};
use crate::optimize::{cost, is_guarded_fetch};

impl<'a> Interpreter<'a> {
    /// Finds an expression's value, and notes the expression if it is worth hoisting.
    pub(super) fn expression(&mut self, expr: &'a Expr) -> ValueId {
        let cost_before = self.found.cost;
        let inner_start = self.found.uniform_expressions.len();
        let value = self.operation(expr);
        let cost = self.found.cost - cost_before;
        let can_be_replaced = match expr.op {
            Op::Call(callee) => self.summaries.of(callee).only_computes,
            _ => true,
        };
        if self.found.values[value].dependence == Dependence::Uniform
            && cost > 0.0
            && can_be_replaced
            && expr.ty.scalar().is_some()
            && !self.found.values[value].may_fuse
        {
            let found = &mut self.found.uniform_expressions;
            found.truncate(inner_start);
            found.push(UniformExpression {
                call: self.current_call,
                expr,
                value,
                evaluations: self.evaluations,
                cost,
            });
        }
        value
    }

    pub(super) fn operation(&mut self, expr: &'a Expr) -> ValueId {
        self.steps += 1;
        self.found.cost += self.evaluations * cost::of(expr);
        match expr.op {
            Op::Constant(_) => return self.found.values.constant(expr),
            Op::Variable(id) => return self.found.variables[id.0],
            Op::Call(callee) => return self.call(expr, callee),
            _ => {}
        }
        let operands: Vec<_> = expr.operands.iter().map(|operand| self.expression(operand)).collect();
        let is_known = match expr.op {
            Op::BuiltIn(function) => self.note_built_in(expr, function, &operands),
            // The stored type of such a field differs from the type of its expression.
            Op::Field(_) => stored_type(&expr.ty).is_none(),
            Op::Unary(_) | Op::Binary(_) | Op::Select | Op::Construct | Op::Swizzle(_) | Op::Index => true,
            _ => false,
        };
        let values = &mut self.found.values;
        if is_known {
            values.operation(expr.op.clone(), operands, &expr.ty)
        } else {
            values.unknown(&expr.ty)
        }
    }

    /// Returns whether the function's result follows from its operands.
    fn note_built_in(&mut self, expr: &Expr, function: BuiltIn, operands: &[ValueId]) -> bool {
        let Some(lookup) = function.lookup() else {
            self.found.takes_derivatives |= function.uses_derivatives();
            return function.memory_access().is_none() && !function.uses_derivatives();
        };
        let texture = expr.operands[0].root().expect("lowering names each texture");
        self.found.texture_calls.push(TextureCall { texture, function, arguments: operands[1..].to_vec() });
        lookup.access == LookupKind::Size
    }

    fn call(&mut self, expr: &'a Expr, callee: FunctionId) -> ValueId {
        let module = self.module;
        let parameters = &module[callee].parameters;
        let mut operands: Vec<_> = expr.operands.iter().map(|operand| self.expression(operand)).collect();
        if is_guarded_fetch(&module[callee]) {
            return self.guarded_fetch(expr, callee, operands[0]);
        }
        let log_start = self.undo_log.len();
        let before: Vec<_> = parameters.iter().map(|(id, _)| self.found.variables[id.0]).collect();
        for (&(id, _), &value) in parameters.iter().zip(&operands) {
            self.set(id, value);
        }
        let iterations_before = std::mem::take(&mut self.found.most_iterations);
        let caller = std::mem::replace(&mut self.current_call, self.found.calls.len());
        self.found.calls.push(FollowedCall {
            function: callee,
            body: &module[callee].body,
            site: Some((caller, expr)),
        });
        let result = self.body(callee);
        self.current_call = caller;
        let iterations = self.found.most_iterations;
        self.found.most_iterations += iterations_before;
        // A chunk of a long function has its caller's locals as its parameters, so the caller's values are put back.
        let restore = |(&(id, _), value): (&(VariableId, _), _)| {
            std::mem::replace(&mut self.found.variables[id.0], value)
        };
        let outputs: Vec<_> = parameters.iter().zip(before).map(restore).collect();
        // The callee's locals are dead now, so no enclosing branch has to undo them.
        let logged = self.undo_log.split_off(log_start);
        self.undo_log.extend(logged.into_iter().filter(|(id, _)| !matches!(module[*id].role, Role::Local)));
        for ((argument, (_, direction)), value) in expr.operands.iter().zip(parameters).zip(outputs) {
            if *direction != Direction::In {
                self.assign(argument, value);
            }
        }
        let values = &mut self.found.values;
        let result = result.unwrap_or_else(|| values.unknown(&expr.ty));
        let summary = self.summaries.of(callee);
        if values[result].dependence <= Dependence::Uniform
            || !summary.only_computes
            || iterations.is_infinite()
        {
            return result;
        }
        // The body has a loop or a branch that hides its result, but the call as a whole may still be uniform.
        operands.extend(summary.reads.iter().map(|id| self.found.variables[id.0]));
        if values.dependence_of(&operands) > Dependence::Uniform {
            return result;
        }
        values.call(expr, operands, summary.reads.iter().copied().collect(), iterations)
    }

    /// Notes the fetch with the caller's own coordinates, before the bounds check has clamped them.
    fn guarded_fetch(&mut self, expr: &Expr, callee: FunctionId, texel: ValueId) -> ValueId {
        let texture = *self.summaries.of(callee).reads.first().expect("a fetch reads a texture");
        let level = self.found.values.constant(&Expr::filled(&Type::INT, 0, expr.at));
        let arguments = vec![texel, level];
        self.found.texture_calls.push(TextureCall { texture, function: BuiltIn::TexelFetch, arguments });
        self.found.cost += self.evaluations * cost::TEXTURE_READ;
        self.found.values.unknown(&expr.ty)
    }
}
