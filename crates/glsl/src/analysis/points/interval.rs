//! Interval arithmetic. A result contains every value that the operands could give, and often more.

use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };
    const UNIT: Self = Self { low: 0.0, high: 1.0 };
    const SIGNED_UNIT: Self = Self { low: -1.0, high: 1.0 };

    /// The smallest interval that contains all the numbers.
    pub fn around(numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut interval = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        for number in numbers {
            if number.is_nan() {
                return Self::ALL;
            }
            interval = interval.hull(Self { low: number, high: number });
        }
        interval
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Applies a monotonic function.
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around([self.low, self.high].map(function))
    }

    /// Applies a function of two arguments whose extremes lie at the ends of both intervals.
    fn combine(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let along = |own| other.map(|other| function(own, other));
        along(self.low).hull(along(self.high))
    }

    pub fn negated(self) -> Self {
        self.map(|number| -number)
    }

    /// The interval after conversion to `scalar`. Integers are truncated towards zero, and may wrap.
    pub fn stored_as(self, scalar: Scalar) -> Self {
        let (least, most) = match scalar {
            Scalar::Float => return self.map(|number| f64::from(number as f32)),
            Scalar::Bool => return Self::UNIT,
            Scalar::Int => (i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => (0.0, u32::MAX.into()),
        };
        if self.low < least || self.high > most {
            Self { low: least, high: most }
        } else {
            self.map(f64::trunc)
        }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        match op {
            BinaryOp::Add => left.combine(right, |a, b| a + b),
            BinaryOp::Subtract => left.combine(right, |a, b| a - b),
            BinaryOp::Multiply => left.combine(right, |a, b| a * b),
            BinaryOp::Divide if right.low > 0.0 || right.high < 0.0 => left.combine(right, |a, b| a / b),
            BinaryOp::Remainder if left.low >= 0.0 && right.low > 0.0 => Self { low: 0.0, ..right },
            BinaryOp::BitAnd if right.low >= 0.0 => Self { low: 0.0, ..right },
            _ => Self::ALL,
        }
    }

    pub fn built_in(function: BuiltIn, arguments: &[Self]) -> Self {
        use BuiltIn::*;
        match (function, arguments) {
            (Sin | Cos | Tanh | Sign | Normalize, _) => Self::SIGNED_UNIT,
            (Fract | Step | Smoothstep, _) => Self::UNIT,
            (Floor | Ceil | Round | RoundEven | Trunc, [x]) => {
                Self { low: x.low.floor(), high: x.high.ceil() }
            }
            (Abs, [x]) => Self { low: x.low.max(-x.high).max(0.0), high: x.high.max(-x.low) },
            (Sqrt, [x]) => x.map(f64::sqrt),
            (Exp, [x]) => x.map(f64::exp),
            (Exp2, [x]) => x.map(f64::exp2),
            (Pow, &[base, exponent]) if base.low >= 0.0 => base.combine(exponent, f64::powf),
            (Mod, &[_, divisor]) if divisor.low > 0.0 => Self { low: 0.0, ..divisor },
            (Min, &[a, b]) => a.combine(b, f64::min),
            (Max, &[a, b]) => a.combine(b, f64::max),
            (Clamp, &[x, least, most]) => x.combine(least, f64::max).combine(most, f64::min),
            (Mix, &[from, to, share]) => {
                let at = |share: f64| from.combine(to, |from, to| from * (1.0 - share) + to * share);
                at(share.low).hull(at(share.high))
            }
            _ => Self::ALL,
        }
    }
}
