//! Gathers loose uniforms into one block, and gives each sampler that is read a variable of its own.
//!
//! Vulkan GLSL has no loose uniforms. naga's blocks take no bool or mat2, and its back ends disagree on the strides of
//! arrays. So every uniform but a numeric scalar or vector is stored as an array of 16-byte slots, one for each vector in
//! the uniform.

use std::collections::BTreeMap;

use super::specialise_samplers::path;
use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::code;
use crate::front::token::TokenRange;
use crate::interface::{Constant, ConstantType, Majorness, ValueType};
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Module, Op, Role, Variable, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;
use crate::ir::walk::edit_statements;

/// The number of 16-byte slots in the largest uniform block that every adapter allows.
pub const MAX_BLOCK_SLOTS: usize = 4096;
const SLOT_BYTES: u32 = 16;
const SLOT: Type = Type::Vector(Scalar::Uint, 4);

#[derive(Default)]
pub struct PackedUniforms {
    /// Maps each uniform that is read to the block member that stores it.
    pub members: BTreeMap<VariableId, VariableId>,
    pub samplers: BTreeMap<String, VariableId>,
}

pub fn slots(ty: &Type) -> usize {
    match ty {
        Type::Vector(..) => 1,
        Type::Struct(definition) => definition.fields.iter().map(|field| slots(&field.ty)).sum(),
        _ => ty.element().map_or(0, |(element, length)| slots(&element) * length as usize),
    }
}

fn is_plain(ty: &Type) -> bool {
    matches!(ty, Type::Vector(scalar, _) if *scalar != Scalar::Bool)
}

pub fn run(shader: &mut Shader) -> Result<PackedUniforms, Error> {
    let mut uniforms = PackedUniforms::default();
    let mut used_slots = 0;
    for id in shader.module.variables_used(shader.entry) {
        let Variable { role: Role::Uniform, ty, name, at, .. } = &shader.module[id] else { continue };
        used_slots += slots(ty);
        if used_slots > MAX_BLOCK_SLOTS {
            let error = Error::new(
                code::LIMIT_EXCEEDED,
                *at,
                format!("the uniforms hold more than the limit of {MAX_BLOCK_SLOTS} vectors"),
            );
            return Err(error.note("every element of an array counts as one; a texture holds more"));
        }
        if slots(ty) > 0 {
            let stored = if is_plain(ty) { ty.clone() } else { SLOT.array(slots(ty) as u32) };
            let member = Variable::new(name.clone(), stored, Role::External, *at);
            uniforms.members.insert(id, shader.module.add_variable(member));
        }
    }
    shader.edit(|shader, _, body| {
        edit_statements(body, &mut |statement| {
            if let Some(expr) = statement.expr_mut() {
                uniforms.rewrite(&mut shader.module, expr);
            }
        });
    });
    Ok(uniforms)
}

fn plus(slot: Expr, more: usize) -> Expr {
    let at = slot.at;
    if more == 0 { slot } else { Expr::binary(BinaryOp::Add, slot, Expr::int(more as i32, at)) }
}

fn slots_before(ty: &Type, field: usize) -> usize {
    ty.fields()[..field].iter().map(|field| slots(&field.ty)).sum()
}

impl PackedUniforms {
    /// Rewrites every read of a uniform in `expr`, outermost first, so that no more is loaded than is read.
    fn rewrite(&mut self, module: &mut Module, expr: &mut Expr) {
        let picks_lanes = expr.operands.first().is_some_and(|base| base.ty.width() > 0);
        let Some(root) = expr.root().filter(|&id| matches!(module[id].role, Role::Uniform) && !picks_lanes)
        else {
            for operand in &mut expr.operands {
                self.rewrite(module, operand);
            }
            return;
        };
        *expr = if expr.ty.has_sampler() {
            let name = path(module, expr);
            let declared = module[root].at;
            let sampler = Variable::new(name.as_str(), expr.ty.clone(), Role::External, declared);
            let id = *self.samplers.entry(name).or_insert_with(|| module.add_variable(sampler));
            module.read(id, expr.at)
        } else if is_plain(&module[root].ty) {
            module.read(self.members[&root], expr.at)
        } else {
            let member = module.read(self.members[&root], expr.at);
            let ty = expr.ty.clone();
            load(&member, &ty, self.first_slot(module, expr.take()), member.at)
        };
    }

    fn first_slot(&mut self, module: &mut Module, mut part: Expr) -> Expr {
        match part.op {
            Op::Field(n) => {
                let before = slots_before(&part.operands[0].ty, n);
                plus(self.first_slot(module, part.operands.remove(0)), before)
            }
            Op::Index => {
                let stride = Expr::int(slots(&part.ty) as i32, part.at);
                let [base, mut index] = part.into_operands();
                self.rewrite(module, &mut index);
                let offset = Expr::binary(BinaryOp::Multiply, index.with_scalar(Scalar::Int), stride);
                Expr::binary(BinaryOp::Add, self.first_slot(module, base), offset)
            }
            _ => Expr::int(0, part.at),
        }
    }

    /// The constants in each member, at offsets from the start of that member.
    pub fn constants(&self, module: &Module) -> Vec<Vec<Constant>> {
        let describe = |&id: &VariableId| {
            let uniform = &module[id];
            let mut constants = Vec::new();
            let initial = uniform.initialiser.as_ref().and_then(Expr::as_constant);
            flatten(uniform.name.to_string(), &uniform.ty, initial, &mut constants);
            constants
        };
        self.members.keys().map(describe).collect()
    }
}

fn load(member: &Expr, ty: &Type, slot: Expr, at: TokenRange) -> Expr {
    let parts = match (ty, ty.element()) {
        (Type::Vector(scalar, width), _) => {
            let bits = member.clone().index(slot).leading(*width);
            let is_float = *scalar == Scalar::Float;
            return if is_float {
                Expr::built_in(BuiltIn::UintBitsToFloat, vec![bits], ty.clone(), at)
            } else {
                bits.cast(ty)
            };
        }
        (_, Some((element, length))) => (0..length as usize)
            .map(|n| load(member, &element, plus(slot.clone(), n * slots(&element)), at))
            .collect(),
        _ => {
            let fields = ty.fields().iter().enumerate();
            fields
                .map(|(n, field)| load(member, &field.ty, plus(slot.clone(), slots_before(ty, n)), at))
                .collect()
        }
    };
    Expr::construct(ty.clone(), parts, at)
}

/// The layout of a type in the block. `None` if the type contains a struct or a sampler.
fn stored_as(ty: &Type) -> Option<ConstantType> {
    Some(match *ty {
        Type::Vector(scalar, width) => ConstantType::Value(ValueType { scalar, width }),
        Type::Matrix { columns, rows } => ConstantType::Matrix {
            columns,
            rows,
            majorness: Majorness::ColumnMajor,
            line_stride_bytes: SLOT_BYTES,
        },
        Type::Array(ref element, length) => ConstantType::Array {
            element: stored_as(element)?.into(),
            length,
            stride_bytes: slots(element) as u32 * SLOT_BYTES,
        },
        _ => return None,
    })
}

fn flatten(name: String, ty: &Type, initial: Option<&[Value]>, out: &mut Vec<Constant>) {
    if let Some(ty) = stored_as(ty) {
        let offset_bytes =
            out.last().map_or(0, |last| (last.offset_bytes + last.ty.size()).next_multiple_of(SLOT_BYTES));
        let initial = initial.map(|values| values.iter().map(|value| value.as_number()).collect());
        return out.push(Constant { name, offset_bytes, ty, initial, declared: None });
    }
    let mut first = 0;
    for (suffix, part) in ty.parts() {
        flatten(
            format!("{name}{suffix}"),
            &part,
            initial.map(|values| &values[first..][..part.components()]),
            out,
        );
        first += part.components();
    }
}
