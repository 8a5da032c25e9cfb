//! Operators and constructors on constants.

use super::operator::BinaryOp;
use super::types::Type;
use super::value::Value;

type Operand<'a> = (&'a [Value], &'a Type);

/// Component `index` of a constant. A scalar is broadcast to every component.
pub fn lane(values: &[Value], index: usize) -> Value {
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
            let column = n / usize::from(*rows);
            let row = n % usize::from(*rows);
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
