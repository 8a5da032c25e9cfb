//! Stores two-row matrices with four rows when they are fields of a struct.
//!
//! naga lays out every struct as if it were a uniform block, and rejects a mat2 in a uniform block.

use crate::check::analyse::Shader;
use crate::ir::tree::{Expr, Op, Role};
use crate::ir::types::Type;
use crate::ir::walk::edit_statements;

/// The widened type in which a field is stored. `None` if the field needs no widening.
pub fn stored_type(field: &Type) -> Option<Type> {
    match field {
        Type::Matrix { columns, rows: 2 } => Some(Type::Matrix { columns: *columns, rows: 4 }),
        Type::Array(element, length) => Some(stored_type(element)?.array(*length)),
        _ => None,
    }
}

fn holds_widened_field(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => holds_widened_field(element),
        _ => {
            ty.fields().iter().any(|field| stored_type(&field.ty).is_some() || holds_widened_field(&field.ty))
        }
    }
}

fn is_widened(expr: &Expr) -> bool {
    stored_type(&expr.ty).is_some()
        && (matches!(expr.op, Op::Field(_)) || expr.op == Op::Index && is_widened(&expr.operands[0]))
}

fn convert(value: Expr, ty: &Type) -> Expr {
    let at = value.at;
    let parts = match ty {
        Type::Array(element, _) => value.parts().into_iter().map(|part| convert(part, element)).collect(),
        _ => vec![value],
    };
    Expr::construct(ty.clone(), parts, at)
}

fn widen(value: &mut Expr) {
    if let Some(stored) = stored_type(&value.ty) {
        *value = convert(value.take(), &stored);
    }
}

pub fn run(shader: &mut Shader) {
    shader.edit(|_, _, body| {
        edit_statements(body, &mut |statement| {
            if let Some(expr) = statement.expr_mut() {
                read(expr);
            }
        })
    });
    let globals = shader.module.variables.iter_mut().filter(|variable| matches!(variable.role, Role::Global));
    for initialiser in globals.filter_map(|global| global.initialiser.as_mut()) {
        read(initialiser);
    }
}

fn read(expr: &mut Expr) {
    if expr.as_constant().is_some() && holds_widened_field(&expr.ty) {
        *expr = Expr::new(Op::Construct, expr.parts(), expr.ty.clone(), expr.at);
    }
    if is_widened(expr) {
        let ty = expr.ty.clone();
        keep_as_stored(expr);
        *expr = convert(expr.take(), &ty);
    } else if let (Op::Assign(_), [target, value]) = (&expr.op, expr.operands.as_mut_slice()) {
        read(value);
        if is_widened(target) {
            widen(value);
        } else if target.op == Op::Index && is_widened(&target.operands[0]) {
            *value = Expr::construct(
                Type::vec(4),
                vec![value.take(), Expr::filled(&Type::vec(2), 0, expr.at)],
                expr.at,
            );
        }
        keep_as_stored(target);
    } else {
        for operand in &mut expr.operands {
            read(operand);
        }
        if expr.op == Op::Construct && matches!(expr.ty, Type::Struct(_)) {
            for operand in &mut expr.operands {
                widen(operand);
            }
        }
    }
}

/// Leaves an access path in its stored type, and rewrites only its base and its indices.
fn keep_as_stored(path: &mut Expr) {
    match (&path.op, path.operands.as_mut_slice()) {
        (Op::Field(_) | Op::Index | Op::Swizzle(_), [base, indices @ ..]) => {
            keep_as_stored(base);
            for index in indices {
                read(index);
            }
        }
        _ => read(path),
    }
}
