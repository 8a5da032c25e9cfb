//! Operators and assignments.

use super::Checker;
use super::error::Error;
use crate::code;
use crate::front::syntax;
use crate::front::token::TokenRange;
use crate::ir::build::binary_type;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Expr, Op, Role};
use crate::ir::types::{Scalar, Type};

/// A binary operator's operands after implicit conversion, and the type of its result.
struct Operands {
    left: Expr,
    right: Expr,
    result: Type,
}

fn is_number(ty: &Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool)
}

fn is_integer(ty: &Type) -> bool {
    ty.scalar().is_some_and(Scalar::is_integer)
}

/// Converts both operands to the higher of their scalar types, in the order int, uint, float.
fn unify(left: Expr, right: Expr) -> (Expr, Expr) {
    match left.ty.scalar().max(right.ty.scalar()) {
        Some(scalar) if is_number(&left.ty) && is_number(&right.ty) => {
            (left.with_scalar(scalar), right.with_scalar(scalar))
        }
        _ => (left, right),
    }
}

fn takes(op: BinaryOp, ty: &Type) -> bool {
    if op.is_logical() {
        *ty == Type::BOOL
    } else if op.is_equality() {
        *ty != Type::Void && !ty.has_sampler()
    } else if op.is_ordering() {
        ty.is_scalar() && is_number(ty)
    } else if op.needs_integers() {
        is_integer(ty)
    } else {
        is_number(ty)
    }
}

fn hint(op: BinaryOp, left: &Type, right: &Type) -> Option<String> {
    let either = |test: fn(&Type) -> bool| test(left) || test(right);
    let text = match op {
        BinaryOp::Remainder if either(|ty| !is_integer(ty)) => "`%` is for integers; floats have `mod(x, y)`",
        BinaryOp::BitXor if either(|ty| ty.scalar() == Some(Scalar::Float)) => {
            "`^` works on bits; a power is `pow(x, y)`"
        }
        BinaryOp::BitAnd | BinaryOp::BitOr if *left == Type::BOOL => "bools have `&&` and `||`",
        _ if op.is_ordering() && either(|ty| ty.width() > 1) => {
            "vectors are compared by `lessThan`, `greaterThan` and the like"
        }
        _ if !op.is_logical() && either(|ty| *ty == Type::BOOL) => "`float(...)` makes a number of a bool",
        _ => return None,
    };
    Some(text.into())
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &syntax::Expr, at: TokenRange) -> Expr {
        let operand = if op == UnaryOp::Not { self.test(operand) } else { self.expression(operand) };
        let fits = match op {
            UnaryOp::Plus | UnaryOp::Negate => is_number(&operand.ty),
            UnaryOp::Not => operand.ty == Type::BOOL,
            UnaryOp::Complement => is_integer(&operand.ty),
        };
        if operand.is_error() {
            operand
        } else if fits {
            Expr::unary(op, operand)
        } else {
            self.error(
                code::TYPE_MISMATCH,
                at,
                format!("`{}` cannot be used on {}", op.text(), operand.ty.a()),
            )
        }
    }

    /// Checks a binary operator's operands. `None` after an error.
    fn operands(&mut self, op: BinaryOp, left: Expr, right: Expr, at: TokenRange) -> Option<Operands> {
        if left.is_error() || right.is_error() {
            return None;
        }
        self.lint_conversion(&left, &right.ty);
        self.lint_conversion(&right, &left.ty);
        let written = [(left.at, left.ty.clone()), (right.at, right.ty.clone())];
        if takes(op, &left.ty) && takes(op, &right.ty) {
            let (left, right) = if op.is_shift() { (left, right) } else { unify(left, right) };
            if let Some(result) = binary_type(op, &left.ty, &right.ty) {
                return Some(Operands { left, right, result });
            }
        }
        let [(left_at, left), (right_at, right)] = written;
        let error = Error::new(
            code::TYPE_MISMATCH,
            at,
            format!("`{}` cannot be used on {} and {}", op.text(), left.a(), right.a()),
        );
        let error = Error { at: left_at, ..error }.label(left_at, &left).label(right_at, &right);
        self.report(error.hint(hint(op, &left, &right)));
        None
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &syntax::Expr,
        right: &syntax::Expr,
        at: TokenRange,
    ) -> Expr {
        if op == BinaryOp::Divide {
            self.note_division(left, right, at);
        }
        let [left, right] =
            [left, right].map(|side| if op.is_logical() { self.test(side) } else { self.expression(side) });
        self.operands(op, left, right, at)
            .map_or(Expr::error(at), |Operands { left, right, .. }| Expr::binary(op, left, right))
    }

    pub(super) fn select(
        &mut self,
        condition: &syntax::Expr,
        accept: &syntax::Expr,
        reject: &syntax::Expr,
        at: TokenRange,
    ) -> Expr {
        let condition = self.condition(condition);
        let accept = self.expression(accept);
        let reject = self.expression(reject);
        if condition.is_error() || accept.is_error() || reject.is_error() {
            return Expr::error(at);
        }
        if !accept.ty.converts_to(&reject.ty) && !reject.ty.converts_to(&accept.ty) {
            let message = format!("the two sides of `?:` are {} and {}", accept.ty.a(), reject.ty.a());
            return self.report(
                Error::new(code::TYPE_MISMATCH, accept.at, message)
                    .label(accept.at, accept.ty)
                    .label(reject.at, reject.ty),
            );
        }
        if accept.ty.has_sampler() {
            return self.error(code::TYPE_MISMATCH, at, "`?:` cannot choose between samplers; use `if`");
        }
        let (accept, reject) = unify(accept, reject);
        Expr::select(condition, accept, reject)
    }

    /// Reports an error and returns false if `target` cannot be assigned to.
    pub(super) fn require_writable(&mut self, target: &Expr) -> bool {
        let mut part = target;
        let mut repeats_lane = false;
        while matches!(part.op, Op::Field(_) | Op::Index | Op::Swizzle(_)) {
            repeats_lane |=
                part.lanes().is_some_and(|lanes| (1..lanes.len()).any(|n| lanes[..n].contains(&lanes[n])));
            part = &part.operands[0];
        }
        let message = match part.op {
            Op::Variable(id) if self.module[id].is_read_only || part.ty.has_sampler() => {
                let what = match self.module[id].role {
                    _ if part.ty.has_sampler() => "a sampler",
                    Role::Uniform => "a uniform",
                    Role::Input(_) | Role::BuiltIn => "an input",
                    Role::Storage(_) => "`readonly`",
                    _ => "`const`",
                };
                format!("`{}` is {what}, so it cannot be changed", self.module[id].name)
            }
            Op::Variable(_) if repeats_lane => {
                "a swizzle that repeats a component cannot be assigned to".into()
            }
            Op::Variable(_) => return true,
            Op::Constant(_) => {
                format!("{} is a constant, so it cannot be changed", self.quote(part.at, "this"))
            }
            _ => "this is not a variable, so it cannot be assigned to".into(),
        };
        self.error(code::NOT_WRITABLE, target.at, message);
        false
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &syntax::Expr,
        value: &syntax::Expr,
        at: TokenRange,
    ) -> Expr {
        let target = self.expression(target);
        let value = self.expression(value);
        if target.is_error() || !self.require_writable(&target) {
            return Expr::error(at);
        }
        let Some(op) = op else {
            let value =
                self.coerce(value, &target.ty, |this| format!("{} is", this.quote(target.at, "the target")));
            return target.assign(value);
        };
        let ty = target.ty.clone();
        let target_at = target.at;
        let value_at = value.at;
        let value_ty = value.ty.clone();
        match self.operands(op, target, value, at) {
            Some(Operands { left: target, right: value, result }) if result == ty => {
                Expr::new(Op::Assign(Some(op)), vec![target, value], ty, at)
            }
            Some(Operands { result, .. }) => {
                let subject = self.quote(target_at, "the target");
                let message =
                    format!("{subject} is {}, but `{}=` gives {} here", ty.a(), op.text(), result.a());
                self.report(
                    Error::new(code::TYPE_MISMATCH, target_at, message)
                        .label(target_at, ty)
                        .label(value_at, value_ty),
                )
            }
            None => Expr::error(at),
        }
    }

    pub(super) fn step(
        &mut self,
        op: BinaryOp,
        is_prefix: bool,
        target: &syntax::Expr,
        at: TokenRange,
    ) -> Expr {
        let target = self.expression(target);
        if target.is_error() || !self.require_writable(&target) {
            return Expr::error(at);
        }
        let Some(scalar) = target.ty.scalar().filter(|&scalar| scalar != Scalar::Bool) else {
            return self.error(
                code::TYPE_MISMATCH,
                at,
                format!("`{}` cannot be used on {}", op.text().repeat(2), target.ty.a()),
            );
        };
        let ty = target.ty.clone();
        let one = Expr::int(1, at).with_scalar(scalar);
        Expr::new(
            if is_prefix { Op::Assign(Some(op)) } else { Op::AssignAfter(op) },
            vec![target, one],
            ty,
            at,
        )
    }
}
