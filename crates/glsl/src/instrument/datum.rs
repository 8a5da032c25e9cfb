//! A GLSL value that was read back from a trace.

use std::fmt;

use serde::{Serialize, Serializer};

use super::operands::is_traceable;
use crate::ir::tree::Expr;
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// A GLSL value of any type that can be traced.
#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    ty: Type,
    contents: DatumValue,
}

#[derive(Clone, Debug, PartialEq)]
enum DatumValue {
    Number(Value),
    Parts(Vec<Datum>),
}

impl Datum {
    /// Reads a value of type `ty`, taking one word for each component.
    pub(super) fn read(ty: &Type, words: &mut impl Iterator<Item = u32>) -> Self {
        let contents = if let Type::Vector(scalar, 1) = ty {
            let bits = words.next().unwrap_or(0);
            DatumValue::Number(match scalar {
                Scalar::Bool => Value::Bool(bits != 0),
                Scalar::Int => Value::Int(bits as i32),
                Scalar::Uint => Value::Uint(bits),
                Scalar::Float => Value::Float(f32::from_bits(bits)),
            })
        } else {
            DatumValue::Parts(ty.parts().iter().map(|(_, part)| Self::read(part, words)).collect())
        };
        Self { ty: ty.clone(), contents }
    }

    /// `None` unless the expression is a constant that is small enough to trace.
    pub(crate) fn of_constant(constant: &Expr) -> Option<Self> {
        if !is_traceable(&constant.ty) {
            return None;
        }
        let values = constant.as_constant()?;
        let bits =
            |value: &Value| if let Value::Float(number) = value { number.to_bits() } else { value.as_uint() };
        Some(Self::read(&constant.ty, &mut values.iter().map(bits)))
    }

    /// A `float` or a `vec` with these components.
    pub fn of_floats(floats: &[f32]) -> Self {
        Self::read(&Type::vec(floats.len() as u8), &mut floats.iter().map(|number| number.to_bits()))
    }

    /// All the value's scalars, in order.
    pub fn numbers(&self) -> Vec<f64> {
        match &self.contents {
            DatumValue::Number(value) => vec![value.as_number()],
            DatumValue::Parts(parts) => parts.iter().flat_map(Self::numbers).collect(),
        }
    }

    /// Whether the value is a scalar or a vector of ints or uints.
    pub fn is_integer(&self) -> bool {
        self.ty.scalar().is_some_and(Scalar::is_integer)
    }
}

/// Formats the value as GLSL. A precision gives the number of significant digits of each float.
impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.contents {
            DatumValue::Number(Value::Bool(flag)) => write!(out, "{flag}"),
            DatumValue::Number(Value::Int(number)) => write!(out, "{number}"),
            DatumValue::Number(Value::Uint(number)) => write!(out, "{number}u"),
            DatumValue::Number(Value::Float(number)) => {
                let rounded = |digits: usize| format!("{number:.*e}", digits.max(1) - 1).parse::<f32>().ok();
                write!(out, "{:?}", out.precision().and_then(rounded).unwrap_or(*number))
            }
            DatumValue::Parts(parts) => {
                write!(out, "{}(", self.ty)?;
                for (position, part) in parts.iter().enumerate() {
                    out.write_str(if position == 0 { "" } else { ", " })?;
                    part.fmt(out)?;
                }
                out.write_str(")")
            }
        }
    }
}

/// Serialises the value as the nearest JSON type. JSON has no NaN or infinity, so those become the strings "NaN", "inf" and
/// "-inf".
impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.contents {
            DatumValue::Number(Value::Bool(flag)) => out.serialize_bool(*flag),
            DatumValue::Number(Value::Int(number)) => out.serialize_i32(*number),
            DatumValue::Number(Value::Uint(number)) => out.serialize_u32(*number),
            DatumValue::Number(Value::Float(number)) if number.is_finite() => out.serialize_f32(*number),
            DatumValue::Number(Value::Float(number)) => out.collect_str(number),
            DatumValue::Parts(parts) if self.ty.fields().is_empty() => out.collect_seq(parts),
            DatumValue::Parts(parts) => {
                out.collect_map(self.ty.fields().iter().map(|field| &*field.name).zip(parts))
            }
        }
    }
}
