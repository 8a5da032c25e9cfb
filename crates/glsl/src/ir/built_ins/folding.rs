//! Constant folding of built-in functions. One-line folds are written in `table.rs`, and the longer folds are here.

use half::f16;

use crate::ir::fold::lane;
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// How a function's result follows from constant arguments.
#[derive(Clone, Copy)]
pub enum Folding {
    Never,
    /// Component by component, as floats.
    EachFloat(fn(&[f32]) -> f32),
    /// Component by component, in the arguments' own types.
    EachValue(fn(&[Value]) -> Value),
    /// Computed from all components of each argument, as floats.
    /// The second parameter is the number of rows of a matrix result.
    AllFloats(fn(&[Vec<f32>], usize) -> Vec<f32>),
    /// Computed from all components of the only argument.
    AllValues(fn(&[Value]) -> Vec<Value>),
}

impl Folding {
    pub fn apply(self, arguments: &[&[Value]], result: &Type) -> Option<Vec<Value>> {
        let scalar = result.scalar()?;
        let by_component = |compute: &dyn Fn(&[Value]) -> Value| {
            let inputs = |index| arguments.iter().map(|values| lane(values, index)).collect::<Vec<_>>();
            (0..result.components()).map(|index| compute(&inputs(index)).convert(scalar)).collect()
        };
        Some(match self {
            Self::Never => return None,
            Self::EachFloat(compute) => by_component(&|inputs| as_floats(inputs, compute)),
            Self::EachValue(compute) => by_component(&compute),
            Self::AllFloats(compute) => {
                let floats: Vec<_> = arguments.iter().map(|values| floats_of(values)).collect();
                let rows = result.element().map_or(1, |(column, _)| column.components());
                compute(&floats, rows).into_iter().map(Value::Float).collect()
            }
            Self::AllValues(compute) => compute(arguments[0]),
        })
    }
}

fn floats_of(values: &[Value]) -> Vec<f32> {
    values.iter().map(|value| value.as_float()).collect()
}

/// Folds with float arithmetic. A call outside the function's domain folds to zero, as it does in browsers.
fn as_floats(inputs: &[Value], compute: fn(&[f32]) -> f32) -> Value {
    let floats = floats_of(inputs);
    let result = compute(&floats);
    let is_undefined = result.is_nan() && floats.iter().all(|input| input.is_finite());
    Value::Float(if is_undefined { 0.0 } else { result })
}

pub fn abs(inputs: &[Value]) -> Value {
    match inputs[0] {
        Value::Int(number) => Value::Int(number.wrapping_abs()),
        other => Value::Float(other.as_float().abs()),
    }
}

pub fn sign(inputs: &[Value]) -> Value {
    let number = inputs[0].as_number();
    Value::Int(i32::from(number > 0.0) - i32::from(number < 0.0))
}

pub fn min(first: Value, second: Value) -> Value {
    if second < first { second } else { first }
}

pub fn max(first: Value, second: Value) -> Value {
    if first < second { second } else { first }
}

pub fn mix(inputs: &[Value]) -> Value {
    match inputs[2] {
        Value::Bool(takes_second) => inputs[usize::from(takes_second)],
        _ => as_floats(inputs, |x| x[0] * (1.0 - x[2]) + x[1] * x[2]),
    }
}

pub fn smoothstep(inputs: &[f32]) -> f32 {
    let share = ((inputs[2] - inputs[0]) / (inputs[1] - inputs[0])).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub fn lowest_bit(inputs: &[Value]) -> Value {
    Value::Int(if inputs[0].as_bool() { inputs[0].as_uint().trailing_zeros() as i32 } else { -1 })
}

pub fn highest_bit(inputs: &[Value]) -> Value {
    let bits = if inputs[0].as_number() < 0.0 { !inputs[0].as_uint() } else { inputs[0].as_uint() };
    Value::Int(31 - bits.leading_zeros() as i32)
}

fn mask_of(bits: Value) -> u32 {
    u32::MAX.checked_shr(32 - bits.as_uint().min(32)).unwrap_or(0)
}

pub fn extract_field(inputs: &[Value]) -> Value {
    let mask = mask_of(inputs[2]);
    let field = inputs[0].as_uint().wrapping_shr(inputs[1].as_uint()) & mask;
    let is_negative = inputs[0].scalar() == Scalar::Int && field > mask >> 1;
    Value::Uint(if is_negative { field | !mask } else { field })
}

pub fn insert_field(inputs: &[Value]) -> Value {
    let offset = inputs[2].as_uint();
    let place = mask_of(inputs[3]).wrapping_shl(offset);
    Value::Uint(inputs[0].as_uint() & !place | inputs[1].as_uint().wrapping_shl(offset) & place)
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

pub fn normalize(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt();
    if length == 0.0 { vector.into() } else { vector.iter().map(|x| x / length).collect() }
}

pub fn cross(a: &[f32], b: &[f32]) -> Vec<f32> {
    (0..3).map(|n| a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]).collect()
}

/// `a * scale_a + b * scale_b`.
fn combine(a: &[f32], scale_a: f32, b: &[f32], scale_b: f32) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a * scale_a + b * scale_b).collect()
}

pub fn face_forward(normal: &[f32], incident: &[f32], reference: &[f32]) -> Vec<f32> {
    combine(normal, if dot(reference, incident) < 0.0 { 1.0 } else { -1.0 }, normal, 0.0)
}

pub fn reflect(incident: &[f32], normal: &[f32]) -> Vec<f32> {
    combine(incident, 1.0, normal, -2.0 * dot(normal, incident))
}

pub fn refract(incident: &[f32], normal: &[f32], ratio: f32) -> Vec<f32> {
    let cosine = dot(normal, incident);
    let squared = 1.0 - ratio * ratio * (1.0 - cosine.powi(2));
    if squared < 0.0 {
        return vec![0.0; incident.len()];
    }
    combine(incident, ratio, normal, -(ratio * cosine + squared.sqrt()))
}

pub fn outer_product(column: &[f32], row: &[f32]) -> Vec<f32> {
    row.iter().flat_map(|y| column.iter().map(move |x| x * y)).collect()
}

pub fn transpose(matrix: &[f32], rows: usize) -> Vec<f32> {
    (0..matrix.len()).map(|n| matrix[n % rows * (matrix.len() / rows) + n / rows]).collect()
}

fn cofactor(matrix: &[f32], column: usize, row: usize) -> f32 {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|n| n / side != column && n % side != row);
    let sign = if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 };
    sign * determinant(&kept.map(|n| matrix[n]).collect::<Vec<_>>())
}

pub fn determinant(matrix: &[f32]) -> f32 {
    match matrix {
        [only] => *only,
        _ => (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum(),
    }
}

pub fn inverse(matrix: &[f32], rows: usize) -> Vec<f32> {
    (0..matrix.len()).map(|n| cofactor(matrix, n % rows, n / rows) / determinant(matrix)).collect()
}

/// How a float is encoded in part of a 32-bit word.
#[derive(Clone, Copy)]
pub enum PackedFormat {
    Half,
    Signed,
    Unsigned,
}

pub fn pack(packing: PackedFormat, values: &[Value]) -> Vec<Value> {
    let bits = 32 / values.len();
    let mask = (1 << bits) - 1;
    let field = |x: f32| match packing {
        PackedFormat::Half => f16::from_f32(x).to_bits().into(),
        PackedFormat::Signed => {
            (x.clamp(-1.0, 1.0) * (mask >> 1) as f32).round_ties_even() as i32 as u32 & mask
        }
        PackedFormat::Unsigned => (x.clamp(0.0, 1.0) * mask as f32).round_ties_even() as u32,
    };
    let packed = values.iter().rev().fold(0, |packed, value| packed << bits | field(value.as_float()));
    vec![Value::Uint(packed)]
}

pub fn unpack(packing: PackedFormat, packed: Value, count: usize) -> Vec<Value> {
    let bits = 32 / count;
    let mask = (1 << bits) - 1;
    let float = |field: u32| match packing {
        PackedFormat::Half => f16::from_bits(field as u16).to_f32(),
        PackedFormat::Signed => {
            let signed = (field << (32 - bits)) as i32 >> (32 - bits);
            (signed as f32 / (mask >> 1) as f32).max(-1.0)
        }
        PackedFormat::Unsigned => field as f32 / mask as f32,
    };
    (0..count).map(|n| Value::Float(float(packed.as_uint() >> (n * bits) & mask))).collect()
}
