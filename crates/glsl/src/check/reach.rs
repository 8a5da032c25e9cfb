//! Rules that apply only to reachable code.
//!
//! A single file often holds both stages, and libraries hold functions for either stage, so unreachable code is exempt.

use super::error::Error;
use crate::interface::Stage;
use crate::ir::built_ins;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{SamplerShape, Scalar, Type};
use crate::ir::walk::{visit_expressions, visit_statements};
use crate::{MAX_NESTING, code};

pub fn check_reachable_code(module: &Module, entry: FunctionId, stage: Stage, errors: &mut Vec<Error>) {
    // Callees come first, so a callee with no height yet is part of a cycle.
    let mut heights = vec![None; module.function_count()];
    for id in module.callees_first(entry) {
        let mut height = 0;
        for (callee, call) in module.calls_in(id) {
            let name = &module[callee].name;
            let declared = module[callee].at;
            match heights[callee.0] {
                _ if !module[callee].is_defined => {
                    let error = Error::new(
                        code::UNDEFINED_FUNCTION,
                        call.at,
                        format!("`{name}` is declared, but never given a body"),
                    );
                    errors.push(error.label(declared, "it is declared here"));
                }
                None => errors.push(Error::new(
                    code::RECURSION,
                    call.at,
                    format!("`{name}` ends up calling itself, and GLSL has no recursion"),
                )),
                Some(MAX_NESTING) => errors.push(Error::new(
                    code::LIMIT_EXCEEDED,
                    call.at,
                    format!("calls nest deeper than the limit of {MAX_NESTING}"),
                )),
                Some(below) => height = height.max(below + 1),
            }
        }
        heights[id.0] = Some(height);
        check_stage(module, &module[id].body, stage, errors);
    }
}

fn check_stage(module: &Module, body: &[Stmt], stage: Stage, errors: &mut Vec<Error>) {
    let wrong_stage = |at, name: &str| {
        Error::new(code::WRONG_STAGE, at, format!("`{name}` cannot be used in the {} stage", stage.name()))
    };
    visit_statements(body, &mut |statement| match statement {
        Stmt::Discard(at) if stage != Stage::Fragment => errors.push(wrong_stage(*at, "discard")),
        _ => {}
    });
    visit_expressions(body, &mut |expr| {
        match expr.op {
            Op::Variable(id) => {
                errors.extend(misplaced(&module[id], stage).map(|name| wrong_stage(expr.at, &name)))
            }
            Op::BuiltIn(function) if !function.exists_in(stage) => {
                errors.push(wrong_stage(expr.at, function.name()))
            }
            Op::BuiltIn(_) => errors.extend(expr.operands.first().and_then(unbindable_sampler)),
            _ => {}
        }
        let is_memory =
            |id: VariableId| matches!(module[id].role, Role::Storage(_)) || module[id].ty.has_sampler();
        if stage == Stage::Vertex && module.written_by(expr).any(is_memory) {
            let error =
                Error::new(code::WRONG_STAGE, expr.at, "the vertex stage can only read storage and images");
            errors.push(error.note("write them in a compute pass before this one"));
        }
    });
}

/// If `stage` cannot use `variable`, returns how the error names the variable.
fn misplaced(variable: &Variable, stage: Stage) -> Option<String> {
    let name = &variable.name;
    match variable.role {
        Role::BuiltIn => {
            built_ins::variable(name).filter(|own| own.stage != stage).map(|own| own.name.into())
        }
        Role::Shared if stage != Stage::Compute => Some(format!("shared {name}")),
        Role::Input(_) if stage == Stage::Compute => Some(format!("in {name}")),
        Role::Output(_) if stage == Stage::Compute => Some(format!("out {name}")),
        _ => None,
    }
}

fn unbindable_sampler(argument: &Expr) -> Option<Error> {
    let Type::Sampler(sampler) = argument.ty else { return None };
    let can_be_bound = match sampler.shape {
        _ if sampler.is_array || sampler.is_shadow => false,
        SamplerShape::Plane => true,
        SamplerShape::Volume => sampler.scalar == Scalar::Float,
        SamplerShape::Line | SamplerShape::Cube => sampler.scalar == Scalar::Float && !sampler.is_image,
    };
    let note = if sampler.is_image {
        "a buffer is an image2D, uimage2D or iimage2D, and a volume an image3D"
    } else {
        "textures are read through sampler1D, sampler2D, sampler3D, samplerCube and usampler2D"
    };
    (!can_be_bound).then(|| {
        Error::new(code::UNSUPPORTED_GLSL, argument.at, format!("no resource can feed {}", argument.ty.a()))
            .note(note)
    })
}
