//! Rules that hold only for code that can run.
//!
//! One file is often both stages, and libraries hold functions for either, so the rest is left in peace.

use crate::glsl::fault::Fault;
use crate::glsl::tree::{FunctionId, Module, Op, Role, Stmt};
use crate::glsl::types::{Sampler, Shape, Type};
use crate::glsl::walk::{visit_expressions, visit_statements};
use crate::glsl::{MAX_NESTING, built_ins};
use crate::interface::Stage;

pub fn check_reachable_code(module: &Module, entry: FunctionId, stage: Stage, faults: &mut Vec<Fault>) {
    // Callees come first, so one that has no height yet is waiting on its caller.
    let mut heights = vec![None; module.functions.len()];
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
        Stmt::Discard(at) if stage == Stage::Vertex => faults.push(wrong_stage(*at, "discard")),
        _ => {}
    });
    visit_expressions(body, &mut |expr| match expr.op {
        Op::Variable(id) if matches!(module[id].role, Role::BuiltIn) => {
            let built_in = built_ins::variable(&module[id].name).filter(|built_in| built_in.stage != stage);
            faults.extend(built_in.map(|built_in| wrong_stage(expr.at, built_in.name)));
        }
        Op::BuiltIn(function) if !function.exists_in(stage) => {
            faults.push(wrong_stage(expr.at, function.name()))
        }
        Op::BuiltIn(_) => {
            let Type::Sampler(sampler) = expr.operands[0].ty else { return };
            if sampler != Sampler::of(sampler.shape) || sampler.shape == Shape::Line {
                let fault = Fault::new(
                    expr.operands[0].at,
                    format!("no resource can feed {}", expr.operands[0].ty.a()),
                );
                faults.push(
                    fault.note("a scene's resources are read through sampler2D, sampler3D and samplerCube"),
                );
            }
        }
        _ => {}
    });
}
