//! Prints expressions, with parentheses around every operand that has an operator of its own.

use std::fmt::Write;

use super::Printer;
use crate::back::atomics;
use crate::ir::tree::{Expr, Op};
use crate::ir::value::Value;

impl Printer<'_> {
    pub(super) fn literal(&mut self, value: Value) {
        match value {
            Value::Bool(value) => put!(self, "{value}"),
            // `-2147483648` would overflow in the negation, whereas the hexadecimal literal wraps to the right value.
            Value::Int(i32::MIN) => self.text += "0x80000000",
            Value::Int(value) => put!(self, "{value}"),
            Value::Uint(value) => put!(self, "{value}u"),
            Value::Float(value) => put!(self, "{value:?}"),
        }
    }

    fn operand(&mut self, expr: &Expr) {
        let is_negative = matches!(expr.as_constant(), Some([value]) if value.as_number().is_sign_negative());
        if is_negative || matches!(expr.op, Op::Unary(_) | Op::Binary(_) | Op::Select) {
            self.list([expr], Self::expr);
        } else {
            self.expr(expr);
        }
    }

    pub(super) fn expr(&mut self, expr: &Expr) {
        match (&expr.op, expr.operands.as_slice()) {
            (Op::Constant(values), _) if expr.ty.is_scalar() => self.literal(values[0]),
            (Op::Constant(values), _) => {
                self.ty(&expr.ty);
                if expr.ty.is_aggregate() {
                    self.list(&expr.parts(), Self::expr);
                } else {
                    self.list(values.iter().copied(), Self::literal);
                }
            }
            (Op::Variable(id), _) if expr.ty.has_sampler() => {
                self.ty(&expr.ty);
                self.list(["", "s"], |this, suffix| {
                    this.variable(*id);
                    this.text += suffix;
                });
            }
            (Op::Variable(id), _) => self.variable(*id),
            (Op::Unary(op), [operand]) => {
                self.text += op.text();
                self.operand(operand);
            }
            (Op::Binary(op), [left, right]) => {
                self.operand(left);
                put!(self, " {} ", op.text());
                self.operand(right);
            }
            (Op::Select, [_, _, _]) => {
                for (operand, after) in expr.operands.iter().zip([" ? ", " : ", ""]) {
                    self.operand(operand);
                    self.text += after;
                }
            }
            (Op::Assign(None), [target, value]) => {
                self.expr(target);
                self.text += " = ";
                self.expr(value);
            }
            (Op::BuiltIn(function), [word, operands @ ..]) if function.writes_memory() => {
                self.text += &atomics::name(*function, word.root().expect("a word is part of an array"));
                self.list(word.operands[1..].iter().chain(operands), Self::expr);
            }
            (Op::Length, [array]) => {
                self.operand(array);
                self.text += ".length()";
            }
            (Op::Call(_) | Op::BuiltIn(_) | Op::Construct, arguments) => {
                match expr.op {
                    Op::Call(id) => self.function_name(id),
                    Op::BuiltIn(function) => self.text += function.name(),
                    _ => self.ty(&expr.ty),
                }
                self.list(arguments, Self::expr);
            }
            (Op::Field(n), [base]) => {
                self.operand(base);
                put!(self, ".{}_{n}", base.ty.fields()[*n].name);
            }
            (Op::Swizzle(_), [base]) => {
                self.operand(base);
                self.text += ".";
                self.text.extend(
                    expr.lanes().into_iter().flatten().map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)]),
                );
            }
            (Op::Index, [base, index]) => {
                self.operand(base);
                self.text += "[";
                self.expr(index);
                self.text += "]";
            }
            (op, _) => unreachable!("lowering leaves no {op:?}"),
        }
    }
}
