//! Reads a `sampler1D` as the first row of a 2D texture.
//!
//! wgpu's own 1D textures can neither have mipmaps nor be drawn into.

use crate::check::analyse::Shader;
use crate::ir::built_ins::{Lookup, LookupKind};
use crate::ir::tree::{Expr, Op};
use crate::ir::types::{Sampler, SamplerShape, Scalar, Type};

pub fn run(shader: &mut Shader) {
    if !shader
        .declares(|variable| variable.ty.has_sampler_that(|sampler| sampler.shape == SamplerShape::Line))
    {
        return;
    }
    shader.rewrite(|shader, _, expr| {
        let Op::BuiltIn(function) = expr.op else { return expr };
        match function.lookup() {
            Some(lookup) if expr.operands[0].ty == Type::Sampler(Sampler::of(SamplerShape::Line)) => {
                flatten(shader, lookup, expr)
            }
            _ => expr,
        }
    });
}

/// Extends a coordinate, an offset or a gradient with a y of zero.
fn widen(argument: &mut Expr) {
    let zero = Expr::filled(&argument.ty, 0, argument.at);
    let ty = Type::Vector(zero.ty.scalar().unwrap_or(Scalar::Float), 2);
    let at = argument.at;
    *argument = Expr::construct(ty, vec![argument.take(), zero], at);
}

fn flatten(shader: &mut Shader, lookup: Lookup, mut call: Expr) -> Expr {
    let at = call.at;
    let plane = shader.retyped(&call.operands[0], Sampler::of(SamplerShape::Plane));
    call.operands[0] = plane.clone();
    let offset = match lookup.access {
        LookupKind::Size => return Expr { ty: Type::Vector(Scalar::Int, 2), ..call }.leading(1),
        LookupKind::CountLevels => return call,
        LookupKind::SampleWithGradients => {
            call.operands[2..4].iter_mut().for_each(widen);
            4
        }
        LookupKind::Fetch | LookupKind::SampleAtLevel => 3,
        LookupKind::Sample | LookupKind::Gather | LookupKind::QueryLevel => 2,
    };
    if lookup.has_offset {
        widen(&mut call.operands[offset]);
    }
    if lookup.access == LookupKind::Fetch {
        widen(&mut call.operands[1]);
    } else {
        let row = shader.library_call("first_row", vec![plane], Type::FLOAT, at);
        let position = call.operands[1].take();
        let flat = Type::vec((position.ty.width() + 1).min(4));
        call.operands[1] = shader.library_call("onto_row", vec![position, row], flat, at);
    }
    call
}
