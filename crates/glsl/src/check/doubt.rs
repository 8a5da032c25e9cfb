//! Code that is most likely not what was meant: `=` for `==`, `1/2` for a half, and a macro that cuts a sum short.

use super::Checker;
use super::fault::Fault;
use crate::front::syntax::{self, ExprKind};
use crate::front::token::{At, sym};
use crate::ir::operator::UnaryOp;
use crate::ir::tree::Expr;
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

impl Checker<'_> {
    fn assignment_sign(&self, target: At) -> At {
        let mut rest = (target.last as usize + 1..).map(|index| (index, self.stream.tokens.get(index)));
        let sign = rest.find(|(_, token)| token.is_none_or(|token| token.symbol != sym::CLOSE_PAREN));
        sign.map_or(target, |(index, _)| At::token(index))
    }

    fn assigns_for_comparing(&self, target: At) -> Fault {
        Fault::new(self.assignment_sign(target), "`=` assigns, and a condition needs `==` to compare")
    }

    /// Checks an expression that is to be a bool.
    pub(super) fn test(&mut self, syntax: &syntax::Expr) -> Expr {
        let earlier_faults = self.faults.len();
        let checked = self.expression(syntax);
        let ExprKind::Assign(None, target, value) = &syntax.kind else { return checked };
        if checked.ty == Type::BOOL {
            if let ExprKind::Literal(_) = value.kind {
                self.doubts.push(
                    self.assigns_for_comparing(target.at)
                        .note("as it is, the test always has the same result"),
                );
            }
            return checked;
        }
        // Its other faults may follow from this one.
        self.faults.truncate(earlier_faults);
        self.report(self.assigns_for_comparing(target.at))
    }

    fn written_integer(&self, syntax: &syntax::Expr) -> Option<i32> {
        match &syntax.kind {
            ExprKind::Literal(Value::Int(number)) => Some(*number),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.written_integer(operand)?.checked_neg(),
            _ => None,
        }
    }

    /// Remembers a division of two written ints that drops a remainder. Where a macro brings one of them, that may well be meant.
    pub(super) fn note_division(&mut self, left: &syntax::Expr, right: &syntax::Expr, at: At) {
        let [before, after] =
            [left.at.last, right.at.first].map(|index| self.stream.tokens[index as usize].span);
        let is_written_together =
            before.file == after.file && (1..=3).contains(&after.start.wrapping_sub(before.end));
        if let Some((left, right)) = self.written_integer(left).zip(self.written_integer(right))
            && left.checked_rem(right).is_some_and(|remainder| remainder != 0)
            && is_written_together
        {
            self.rounded_divisions.insert((at.first, at.last), [left, right]);
        }
    }

    /// To be called with each value that is about to be converted to another type.
    pub(super) fn doubt_conversion(&mut self, value: &Expr, ty: &Type) {
        if self.rounded_divisions.is_empty() || value.ty != Type::INT || ty.scalar() != Some(Scalar::Float) {
            return;
        }
        if let Some([left, right]) = self.rounded_divisions.remove(&(value.at.first, value.at.last)) {
            let message =
                format!("`{left}/{right}` divides ints, so it is {} before it becomes a float", left / right);
            self.doubts.push(Fault::new(value.at, message).note(format!("write `{left}.0 / {right}.0`")));
        }
    }

    /// In `SPEED + 1.0`, a macro's `;` leaves `+ 1.0` as a statement that does nothing.
    pub(super) fn doubt_statement(&mut self, at: At) {
        let first = &self.stream.tokens[at.first as usize];
        if matches!(first.symbol, sym::PLUS | sym::MINUS) && !first.starts_line {
            let fault = self.stream.semicolon_of_macro(at.first as usize - 1);
            self.doubts.extend(fault.map(|fault| fault.label(at, "so this is lost")));
        }
    }
}
