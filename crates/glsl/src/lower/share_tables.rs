//! Keeps each constant array that is indexed at run time in one place: a global, or if it is large, a uniform.
//!
//! naga would build the whole array again wherever an element is read. Even once per pixel is too often for
//! a font or a picture, and a few thousand stores keep lavapipe's compiler busy for minutes.

use foldhash::HashMap;

use super::pack_uniforms::{MAX_BLOCK_SLOTS, slots};
use crate::check::analyse::Shader;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Module, Op, Role, Variable};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

const MIN_UNIFORM_COMPONENTS: usize = 32;

struct Tables {
    /// Every use of a `const` shares one allocation of values, so the address identifies the table. Each entry holds the
    /// constant, to keep the address alive, and the expression that replaces it.
    known: HashMap<(*const Value, Type), (Expr, Expr)>,
    free_slots: usize,
}

pub fn run(shader: &mut Shader) {
    let uniforms = shader.module.variables.iter().filter(|variable| matches!(variable.role, Role::Uniform));
    let free_slots = MAX_BLOCK_SLOTS.saturating_sub(uniforms.map(|uniform| slots(&uniform.ty)).sum());
    let mut tables = Tables { known: HashMap::default(), free_slots };
    shader.rewrite(|shader, _, expr| tables.rewrite(&mut shader.module, expr));
}

/// Repacks an array of scalars as an array of 4-vectors, to fill every slot of a uniform.
fn four_to_a_slot(table: &Expr, values: &[Value]) -> Expr {
    match table.ty.element() {
        Some((Type::Vector(scalar, 1), length)) => {
            let padded: Vec<Value> =
                values.iter().copied().cycle().take(values.len().next_multiple_of(4)).collect();
            Expr::constant(padded, Type::Vector(scalar, 4).array(length.div_ceil(4)), table.at)
        }
        _ => table.clone(),
    }
}

impl Tables {
    fn rewrite(&mut self, module: &mut Module, expr: Expr) -> Expr {
        let (Op::Index, [table, _]) = (&expr.op, expr.operands.as_slice()) else { return expr };
        if !table.ty.is_aggregate() {
            return expr;
        }
        let Some(values) = table.as_constant() else { return expr };
        let (_, stored) = self.known.entry((values.as_ptr(), table.ty.clone())).or_insert_with(|| {
            let packed = four_to_a_slot(table, values);
            let (role, initialiser) =
                if values.len() >= MIN_UNIFORM_COMPONENTS && slots(&packed.ty) <= self.free_slots {
                    self.free_slots -= slots(&packed.ty);
                    (Role::Uniform, packed)
                } else if values.iter().all(|value| value.is_finite()) {
                    (Role::Global, table.clone())
                } else {
                    return (table.clone(), table.clone());
                };
            let variable = Variable::new(
                format!("grimoire.table{}", module.variables.len()),
                initialiser.ty.clone(),
                role,
                table.at,
            );
            let id = module.add_variable(Variable { initialiser: Some(initialiser), ..variable });
            (table.clone(), module.read(id, table.at))
        });
        let [table, index] = expr.into_operands();
        if stored.ty == table.ty {
            return stored.clone().index(index);
        }
        let part = |op, by| {
            Expr::binary(op, index.clone().with_scalar(Scalar::Uint), Expr::filled(&Type::UINT, by, index.at))
        };
        stored.clone().index(part(BinaryOp::ShiftRight, 2)).index(part(BinaryOp::BitAnd, 3))
    }
}
