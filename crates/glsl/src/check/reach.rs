//! Rules that hold only for code that can run.
//!
//! One file is often both stages, and libraries hold functions for either, so the rest is left in peace.

use super::fault::Fault;
use crate::MAX_NESTING;
use crate::interface::Stage;
use crate::ir::built_ins;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Shape, Type};
use crate::ir::walk::{visit_expressions, visit_statements};

pub fn check_reachable_code(module: &Module, entry: FunctionId, stage: Stage, faults: &mut Vec<Fault>) {
    // Callees come first, so one that has no height yet is waiting on its caller.
    let mut heights = vec![None; module.function_count()];
    for id in module.callees_first(entry) {
        let mut height = 0;
        for (callee, call) in module.calls_in(id) {
            let name = &module[callee].name;
            let declared = module[callee].at;
            match heights[callee.0] {
                _ if !module[callee].is_defined => {
                    let fault = Fault::new(call.at, format!("`{name}` is declared, but never given a body"));
                    faults.push(fault.label(declared, "it is declared here"));
                }
                None => faults.push(Fault::new(
                    call.at,
                    format!("`{name}` ends up calling itself, and GLSL has no recursion"),
                )),
                Some(MAX_NESTING) => faults
                    .push(Fault::new(call.at, format!("calls nest deeper than the limit of {MAX_NESTING}"))),
                Some(below) => height = height.max(below + 1),
            }
        }
        heights[id.0] = Some(height);
        check_stage(module, &module[id].body, stage, faults);
    }
}

fn check_stage(module: &Module, body: &[Stmt], stage: Stage, faults: &mut Vec<Fault>) {
    let wrong_stage =
        |at, name: &str| Fault::new(at, format!("`{name}` cannot be used in the {} stage", stage.name()));
    visit_statements(body, &mut |statement| match statement {
        Stmt::Discard(at) if stage != Stage::Fragment => faults.push(wrong_stage(*at, "discard")),
        _ => {}
    });
    visit_expressions(body, &mut |expr| {
        match expr.op {
            Op::Variable(id) => {
                faults.extend(misplaced(&module[id], stage).map(|name| wrong_stage(expr.at, &name)))
            }
            Op::BuiltIn(function) if !function.exists_in(stage) => {
                faults.push(wrong_stage(expr.at, function.name()))
            }
            Op::BuiltIn(_) => faults.extend(expr.operands.first().and_then(unfeedable)),
            _ => {}
        }
        let is_memory =
            |id: VariableId| matches!(module[id].role, Role::Storage(_)) || module[id].ty.has_sampler();
        if stage == Stage::Vertex && module.written_by(expr).any(is_memory) {
            let fault = Fault::new(expr.at, "the vertex stage can only read storage and images");
            faults.push(fault.note("write them in a compute pass before this one"));
        }
    });
}

/// How to name a variable that a stage does not have.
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

fn unfeedable(argument: &Expr) -> Option<Fault> {
    let Type::Sampler(sampler) = argument.ty else { return None };
    let is_fed = match sampler.shape {
        _ if sampler.is_array || sampler.is_shadow => false,
        Shape::Plane => true,
        Shape::Volume => sampler.scalar == Scalar::Float,
        Shape::Line | Shape::Cube => sampler.scalar == Scalar::Float && !sampler.is_image,
    };
    let note = if sampler.is_image {
        "a buffer is an image2D, uimage2D or iimage2D, and a volume an image3D"
    } else {
        "a scene's resources are read through sampler1D, sampler2D, sampler3D, samplerCube and usampler2D"
    };
    (!is_fed).then(|| Fault::new(argument.at, format!("no resource can feed {}", argument.ty.a())).note(note))
}
