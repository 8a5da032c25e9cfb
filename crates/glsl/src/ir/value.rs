//! Scalar values, and arithmetic on them as a GPU does it: 32 bits wide, wrapping, and never failing.

use std::cmp::Ordering;

use super::operator::{BinaryOp, UnaryOp};
use super::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
}

impl Value {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Float(_) => Scalar::Float,
        }
    }

    /// The value as an f64, which is always exact.
    pub fn as_number(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)),
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
        }
    }

    pub fn as_float(self) -> f32 {
        self.as_number() as f32
    }

    pub fn as_int(self) -> i32 {
        match self {
            Self::Uint(value) => value as i32,
            other => other.as_number() as i32,
        }
    }

    pub fn as_uint(self) -> u32 {
        match self {
            Self::Float(value) if value >= 0.0 => value as u32,
            other => other.as_int() as u32,
        }
    }

    pub fn as_bool(self) -> bool {
        self.as_number() != 0.0
    }

    pub fn is_finite(self) -> bool {
        self.as_number().is_finite()
    }

    pub fn convert(self, scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(self.as_bool()),
            Scalar::Int => Self::Int(self.as_int()),
            Scalar::Uint => Self::Uint(self.as_uint()),
            Scalar::Float => Self::Float(self.as_float()),
        }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        match (op, self) {
            (UnaryOp::Plus, _) => self,
            (UnaryOp::Not, _) => Self::Bool(!self.as_bool()),
            (UnaryOp::Negate, Self::Float(value)) => Self::Float(-value),
            (UnaryOp::Negate, _) => Self::Int(self.as_int().wrapping_neg()).convert(self.scalar()),
            (UnaryOp::Complement, _) => Self::Int(!self.as_int()).convert(self.scalar()),
        }
    }

    /// Applies a binary operator. The operands have the same type, except that a shift may mix signed and unsigned.
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let order = left.partial_cmp(&right);
        match op {
            BinaryOp::And => Self::Bool(left.as_bool() && right.as_bool()),
            BinaryOp::Or => Self::Bool(left.as_bool() || right.as_bool()),
            BinaryOp::Equal => Self::Bool(left == right),
            BinaryOp::NotEqual | BinaryOp::Xor => Self::Bool(left != right),
            BinaryOp::Less => Self::Bool(order.is_some_and(Ordering::is_lt)),
            BinaryOp::Greater => Self::Bool(order.is_some_and(Ordering::is_gt)),
            BinaryOp::LessEqual => Self::Bool(order.is_some_and(Ordering::is_le)),
            BinaryOp::GreaterEqual => Self::Bool(order.is_some_and(Ordering::is_ge)),
            _ => match (left, right) {
                (Self::Float(a), Self::Float(b)) => Self::Float(match op {
                    BinaryOp::Add => a + b,
                    BinaryOp::Subtract => a - b,
                    BinaryOp::Multiply => a * b,
                    _ => a / b,
                }),
                _ => Self::Uint(integer(op, left, right) as u32).convert(left.scalar()),
            },
        }
    }
}

/// Integer arithmetic in 64 bits, which can hold both signed and unsigned 32-bit operands.
fn integer(op: BinaryOp, left: Value, right: Value) -> i64 {
    let a = left.as_number() as i64;
    let b = right.as_number() as i64;
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b).unwrap_or(if left.scalar() == Scalar::Int {
            i32::MAX.into()
        } else {
            u32::MAX.into()
        }),
        BinaryOp::Remainder => a.checked_rem(b).unwrap_or(0),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::ShiftLeft => a << (b & 31),
        _ => a >> (b & 31),
    }
}
