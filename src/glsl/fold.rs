//! Operators, constructors and built-in functions on constants.

use half::f16;

use super::operator::BinaryOp;
use super::types::{Scalar, Type};
use super::value::Value;

type Operand<'a> = (&'a [Value], &'a Type);

/// A scalar stands for itself in every component.
fn lane(values: &[Value], index: usize) -> Value {
    values[index.min(values.len() - 1)]
}

pub fn binary(op: BinaryOp, (a, left): Operand, (b, right): Operand) -> Vec<Value> {
    if op.is_equality() {
        return vec![Value::Bool((a == b) == (op == BinaryOp::Equal))];
    }
    let inner = match (left, right) {
        _ if op != BinaryOp::Multiply || left.is_scalar() || right.is_scalar() => None,
        (Type::Matrix { columns: inner, .. }, _) | (_, Type::Matrix { rows: inner, .. }) => {
            Some(usize::from(*inner))
        }
        _ => None,
    };
    let Some(inner) = inner else {
        return (0..a.len().max(b.len())).map(|n| Value::binary(op, lane(a, n), lane(b, n))).collect();
    };
    let rows = a.len() / inner;
    let entry = |n: usize| {
        (0..inner).map(|k| a[k * rows + n % rows].as_float() * b[n / rows * inner + k].as_float()).sum()
    };
    (0..rows * b.len() / inner).map(|n| Value::Float(entry(n))).collect()
}

pub fn construct(ty: &Type, arguments: &[&[Value]], first: &Type) -> Vec<Value> {
    let values = arguments.concat();
    let Some(scalar) = ty.scalar() else { return values };
    let component = |n: usize| match (ty, first) {
        (Type::Matrix { rows, .. }, _) if arguments.len() == 1 && first.width() <= 1 => {
            let (column, row) = (n / usize::from(*rows), n % usize::from(*rows));
            match first {
                Type::Matrix { columns, rows }
                    if column < usize::from(*columns) && row < usize::from(*rows) =>
                {
                    values[column * usize::from(*rows) + row]
                }
                Type::Vector(..) if column == row => values[0],
                _ => Value::Bool(column == row),
            }
        }
        _ => lane(&values, n),
    };
    (0..ty.components()).map(|n| component(n).convert(scalar)).collect()
}

/// `None` for the functions whose results are never constant.
pub fn built_in(name: &str, arguments: &[&[Value]], ty: &Type) -> Option<Vec<Value>> {
    let scalar = ty.scalar()?;
    if let Some(values) = on_whole_values(name, arguments, ty) {
        return Some(values);
    }
    let component = |n: usize| {
        let inputs: Vec<Value> = arguments.iter().map(|values| lane(values, n)).collect();
        let floats: Vec<f32> = inputs.iter().map(|value| value.as_float()).collect();
        // Browsers fold a call outside its function's domain to zero.
        let defined =
            |result: f32| if result.is_nan() && floats.iter().all(|x| x.is_finite()) { 0.0 } else { result };
        let value =
            on_any_scalar(name, &inputs).or_else(|| Some(Value::Float(defined(on_floats(name, &floats)?))));
        Some(value?.convert(scalar))
    };
    (0..ty.components()).map(component).collect()
}

fn on_any_scalar(name: &str, inputs: &[Value]) -> Option<Value> {
    let (min, max) =
        (|a: Value, b: Value| if b < a { b } else { a }, |a: Value, b: Value| if a < b { b } else { a });
    let mask = |bits: Value| u32::MAX.checked_shr(32 - bits.as_uint().min(32)).unwrap_or(0);
    Some(match (name, inputs) {
        ("abs", &[Value::Int(x)]) => Value::Int(x.wrapping_abs()),
        ("sign", &[x]) => Value::Int(i32::from(x.as_number() > 0.0) - i32::from(x.as_number() < 0.0)),
        ("min", &[a, b]) => min(a, b),
        ("max", &[a, b]) => max(a, b),
        ("clamp", &[x, low, high]) => min(max(x, low), high),
        ("mix", &[a, b, Value::Bool(second)]) => [a, b][usize::from(second)],
        ("not", &[x]) => Value::Bool(!x.as_bool()),
        ("lessThan", &[a, b]) => Value::Bool(a < b),
        ("lessThanEqual", &[a, b]) => Value::Bool(a <= b),
        ("greaterThan", &[a, b]) => Value::Bool(a > b),
        ("greaterThanEqual", &[a, b]) => Value::Bool(a >= b),
        ("equal", &[a, b]) => Value::Bool(a == b),
        ("notEqual", &[a, b]) => Value::Bool(a != b),
        ("isnan", &[x]) => Value::Bool(x.as_float().is_nan()),
        ("isinf", &[x]) => Value::Bool(x.as_float().is_infinite()),
        ("floatBitsToInt" | "floatBitsToUint", &[x]) => Value::Uint(x.as_float().to_bits()),
        ("intBitsToFloat" | "uintBitsToFloat", &[x]) => Value::Float(f32::from_bits(x.as_uint())),
        ("bitCount", &[x]) => Value::Uint(x.as_uint().count_ones()),
        ("bitfieldReverse", &[x]) => Value::Uint(x.as_uint().reverse_bits()),
        ("findLSB", &[x]) => Value::Int(if x.as_bool() { x.as_uint().trailing_zeros() as i32 } else { -1 }),
        ("findMSB", &[x]) => {
            let bits = if x.as_number() < 0.0 { !x.as_uint() } else { x.as_uint() };
            Value::Int(31 - bits.leading_zeros() as i32)
        }
        ("bitfieldExtract", &[x, offset, bits]) => {
            let field = x.as_uint().wrapping_shr(offset.as_uint()) & mask(bits);
            let is_negative = x.scalar() == Scalar::Int && field > mask(bits) >> 1;
            Value::Uint(if is_negative { field | !mask(bits) } else { field })
        }
        ("bitfieldInsert", &[base, field, offset, bits]) => {
            let place = mask(bits).wrapping_shl(offset.as_uint());
            Value::Uint(base.as_uint() & !place | field.as_uint().wrapping_shl(offset.as_uint()) & place)
        }
        _ => return None,
    })
}

fn on_floats(name: &str, inputs: &[f32]) -> Option<f32> {
    Some(match (name, inputs) {
        ("radians", [x]) => x.to_radians(),
        ("degrees", [x]) => x.to_degrees(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan", [y, x]) => y.atan2(*x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("asinh", [x]) => x.asinh(),
        ("acosh", [x]) => x.acosh(),
        ("atanh", [x]) => x.atanh(),
        ("pow", [x, y]) => x.powf(*y),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("exp2", [x]) => x.exp2(),
        ("log2", [x]) => x.log2(),
        ("sqrt", [x]) => x.sqrt(),
        ("inversesqrt", [x]) => x.sqrt().recip(),
        ("abs", [x]) => x.abs(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc", [x]) => x.trunc(),
        ("round" | "roundEven", [x]) => x.round_ties_even(),
        ("fract", [x]) => x - x.floor(),
        ("mod", [x, y]) => x - y * (x / y).floor(),
        ("mix", [a, b, t]) => a * (1.0 - t) + b * t,
        ("step", [edge, x]) => f32::from(x >= edge),
        ("smoothstep", [low, high, x]) => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        ("fma", [a, b, c]) => a.mul_add(*b, *c),
        ("ldexp", [x, exponent]) => x * exponent.exp2(),
        ("matrixCompMult", [a, b]) => a * b,
        (_, [_]) if super::built_ins::is_derivative(name) => 0.0,
        _ => return None,
    })
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a * scale_a + b * scale_b`.
fn combine(a: &[f32], scale_a: f32, b: &[f32], scale_b: f32) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a * scale_a + b * scale_b).collect()
}

fn cofactor(matrix: &[f32], column: usize, row: usize) -> f32 {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|n| n / side != column && n % side != row);
    let sign = if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 };
    sign * determinant(&kept.map(|n| matrix[n]).collect::<Vec<_>>())
}

fn determinant(matrix: &[f32]) -> f32 {
    match matrix {
        [only] => *only,
        _ => (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum(),
    }
}

fn on_whole_values(name: &str, arguments: &[&[Value]], ty: &Type) -> Option<Vec<Value>> {
    let floats: Vec<Vec<f32>> =
        arguments.iter().map(|values| values.iter().map(|x| x.as_float()).collect()).collect();
    let rows = ty.element().map_or(1, |(column, _)| column.components());
    let result = match (name, floats.as_slice()) {
        ("any", [x]) => return Some(vec![Value::Bool(x.contains(&1.0))]),
        ("all", [x]) => return Some(vec![Value::Bool(!x.contains(&0.0))]),
        (_, [x]) if name.starts_with("pack") => return Some(vec![Value::Uint(pack(name, x))]),
        (_, [_]) if name.starts_with("unpack") => unpack(name, arguments[0][0].as_uint(), ty.components()),
        ("dot", [a, b]) => vec![dot(a, b)],
        ("length", [a]) => vec![dot(a, a).sqrt()],
        ("distance", [a, b]) => vec![a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()],
        ("normalize", [a]) if dot(a, a) == 0.0 => a.clone(),
        ("normalize", [a]) => a.iter().map(|x| x / dot(a, a).sqrt()).collect(),
        ("cross", [a, b]) => {
            (0..3).map(|n| a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]).collect()
        }
        ("faceforward", [n, i, reference]) => {
            combine(n, if dot(reference, i) < 0.0 { 1.0 } else { -1.0 }, n, 0.0)
        }
        ("reflect", [i, n]) => combine(i, 1.0, n, -2.0 * dot(n, i)),
        ("refract", [i, n, ratio]) => match 1.0 - ratio[0] * ratio[0] * (1.0 - dot(n, i).powi(2)) {
            ..0.0 => vec![0.0; i.len()],
            k => combine(i, ratio[0], n, -(ratio[0] * dot(n, i) + k.sqrt())),
        },
        ("outerProduct", [column, row]) => {
            row.iter().flat_map(|y| column.iter().map(move |x| x * y)).collect()
        }
        ("transpose", [m]) => (0..m.len()).map(|n| m[n % rows * (m.len() / rows) + n / rows]).collect(),
        ("determinant", [m]) => vec![determinant(m)],
        ("inverse", [m]) => (0..m.len()).map(|n| cofactor(m, n % rows, n / rows) / determinant(m)).collect(),
        _ => return None,
    };
    Some(result.into_iter().map(Value::Float).collect())
}

fn pack(name: &str, values: &[f32]) -> u32 {
    let bits = 32 / values.len();
    let mask = (1 << bits) - 1;
    let field = |x: f32| match name {
        "packHalf2x16" => f16::from_f32(x).to_bits().into(),
        _ if name.contains("Snorm") => {
            (x.clamp(-1.0, 1.0) * (mask >> 1) as f32).round_ties_even() as i32 as u32 & mask
        }
        _ => (x.clamp(0.0, 1.0) * mask as f32).round_ties_even() as u32,
    };
    values.iter().rev().fold(0, |packed, &x| packed << bits | field(x))
}

fn unpack(name: &str, packed: u32, count: usize) -> Vec<f32> {
    let bits = 32 / count;
    let mask = (1 << bits) - 1;
    let value = |field: u32| match name {
        "unpackHalf2x16" => f16::from_bits(field as u16).to_f32(),
        _ if name.contains("Snorm") => {
            (((field << (32 - bits)) as i32 >> (32 - bits)) as f32 / (mask >> 1) as f32).max(-1.0)
        }
        _ => field as f32 / mask as f32,
    };
    (0..count).map(|n| value(packed >> (n * bits) & mask)).collect()
}
