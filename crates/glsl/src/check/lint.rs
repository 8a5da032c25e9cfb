//! Lints for code that is probably a mistake: `=` for `==`, `1/2` for a half, and a macro whose `;` cuts a sum short.

use super::Checker;
use super::error::Error;
use crate::code;
use crate::front::syntax::{self, ExprKind};
use crate::front::token::{TokenRange, sym};
use crate::ir::operator::UnaryOp;
use crate::ir::tree::Expr;
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

impl Checker<'_> {
    fn assignment_sign(&self, target: TokenRange) -> TokenRange {
        let mut rest = (target.last as usize + 1..).map(|index| (index, self.stream.tokens.get(index)));
        let sign = rest.find(|(_, token)| token.is_none_or(|token| token.symbol != sym::CLOSE_PAREN));
        sign.map_or(target, |(index, _)| TokenRange::token(index))
    }

    fn assigns_for_comparing(&self, target: TokenRange) -> Error {
        Error::new(
            code::ASSIGNMENT_AS_CONDITION,
            self.assignment_sign(target),
            "`=` assigns, and a condition needs `==` to compare",
        )
    }

    /// Checks an expression that is used as a condition, and reports `=` where `==` was meant.
    pub(super) fn test(&mut self, syntax: &syntax::Expr) -> Expr {
        let earlier_errors = self.errors.len();
        let checked = self.expression(syntax);
        let ExprKind::Assign(None, target, value) = &syntax.kind else { return checked };
        if checked.ty == Type::BOOL {
            if let ExprKind::Literal(_) = value.kind {
                self.lints.push(
                    self.assigns_for_comparing(target.at)
                        .note("as it is, the test always has the same result"),
                );
            }
            return checked;
        }
        // The assignment's other errors probably follow from this mistake.
        self.errors.truncate(earlier_errors);
        self.report(self.assigns_for_comparing(target.at))
    }

    fn written_integer(&self, syntax: &syntax::Expr) -> Option<i32> {
        match &syntax.kind {
            ExprKind::Literal(Value::Int(number)) => Some(*number),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.written_integer(operand)?.checked_neg(),
            _ => None,
        }
    }

    /// Records a division of two integer literals that drops a remainder. A division with an operand from a macro is not
    /// recorded, since it may well be meant.
    pub(super) fn note_division(&mut self, left: &syntax::Expr, right: &syntax::Expr, at: TokenRange) {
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

    /// Warns if `value` is such a truncating division and becomes a float. Call this before every conversion of a value to
    /// `ty`.
    pub(super) fn lint_conversion(&mut self, value: &Expr, ty: &Type) {
        if self.rounded_divisions.is_empty() || value.ty != Type::INT || ty.scalar() != Some(Scalar::Float) {
            return;
        }
        if let Some([left, right]) = self.rounded_divisions.remove(&(value.at.first, value.at.last)) {
            let message =
                format!("`{left}/{right}` divides ints, so it is {} before it becomes a float", left / right);
            self.lints.push(
                Error::new(code::INTEGER_DIVISION, value.at, message)
                    .note(format!("write `{left}.0 / {right}.0`")),
            );
        }
    }

    /// In `SPEED + 1.0`, a macro's `;` leaves `+ 1.0` as a statement that does nothing.
    pub(super) fn lint_statement(&mut self, at: TokenRange) {
        let first = &self.stream.tokens[at.first as usize];
        if matches!(first.symbol, sym::PLUS | sym::MINUS) && !first.starts_line {
            let error = self.stream.semicolon_of_macro(at.first as usize - 1);
            self.lints.extend(error.map(|error| error.label(at, "so this is lost")));
        }
    }
}
