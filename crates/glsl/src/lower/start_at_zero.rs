//! Zeroes `out` parameters, locals declared inside loops, and the results of functions that fall off their end.
//!
//! WebGL zeroes all of these, and real shaders rely on it. naga zeroes a local only once, when its function starts.

use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::ir::tree::{Direction, Expr, FunctionId, Stmt, VariableId};
use crate::ir::types::Type;

pub fn run(shader: &mut Shader, function: FunctionId, body: &mut Vec<Stmt>) {
    declarations(shader, body, false);
    let result = shader.module[function].result.clone();
    let at = shader.module[function].at;
    for (id, direction) in shader.module[function].parameters.clone() {
        if direction == Direction::Out {
            body.insert(0, reset(shader, id, at));
        }
    }
    if result != Type::Void && !matches!(body.last(), Some(Stmt::Return(_))) {
        body.push(Stmt::Return(Some(zero(shader, result, at))));
    }
}

fn declarations(shader: &mut Shader, block: &mut Vec<Stmt>, in_loop: bool) {
    block.retain(|statement| in_loop || !matches!(statement, Stmt::Declare(..)));
    for statement in block {
        if let Stmt::Declare(id, at) = *statement {
            *statement = reset(shader, id, at);
        }
        let in_loop = in_loop || matches!(statement, Stmt::Loop { .. });
        for inner in statement.blocks_mut() {
            declarations(shader, inner, in_loop);
        }
    }
}

fn reset(shader: &mut Shader, id: VariableId, at: TokenRange) -> Stmt {
    let variable = shader.module.read(id, at);
    let zero = zero(shader, variable.ty.clone(), at);
    variable.store(zero)
}

fn zero(shader: &mut Shader, ty: Type, at: TokenRange) -> Expr {
    if ty.is_aggregate() { shader.library_call("zero", Vec::new(), ty, at) } else { Expr::filled(&ty, 0, at) }
}
