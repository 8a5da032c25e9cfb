//! Makes a copy of each function for the samplers that it is called with.
//!
//! Vulkan GLSL has no combined sampler to pass around, and none inside structs or arrays. A sampler argument
//! always names a fixed part of a uniform, so the copy can name that part directly.

use foldhash::HashMap;

use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::code;
use crate::ir::tree::{Expr, Function, FunctionId, Module, Op};
use crate::ir::walk::rewrite_expressions;

const MAX_COPIES: usize = 4096;

/// The name of a fixed part of a variable, such as `lights[1].shadow`.
pub fn path(module: &Module, expr: &Expr) -> String {
    match (&expr.op, expr.operands.as_slice()) {
        (Op::Variable(id), _) => module[*id].name.to_string(),
        (Op::Field(n), [base]) => format!("{}.{}", path(module, base), base.ty.fields()[*n].name),
        (Op::Index, [base, index]) => {
            let index = index.as_constant().expect("a choice among samplers is made outside the call");
            format!("{}[{}]", path(module, base), index[0].as_int())
        }
        _ => unreachable!("no operator gives a sampler"),
    }
}

pub fn run(shader: &mut Shader) -> Result<(), Error> {
    let module = &mut shader.module;
    let has_sampler_parameter =
        |id: &FunctionId| module[*id].parameters.iter().any(|(id, _)| module[*id].ty.has_sampler());
    let mut pending = module.callees_first(shader.entry);
    if !pending.iter().any(has_sampler_parameter) {
        return Ok(());
    }
    pending.retain(|id| !has_sampler_parameter(id));
    let mut copies = HashMap::default();
    while let Some(id) = pending.pop() {
        let mut body = std::mem::take(&mut module[id].body);
        rewrite_expressions(&mut body, &mut |expr| {
            let Op::Call(callee) = expr.op else { return expr };
            let (samplers, others): (Vec<_>, Vec<_>) =
                expr.operands.into_iter().partition(|argument| argument.ty.has_sampler());
            let key = (callee, samplers.iter().map(|sampler| path(module, sampler)).collect::<Vec<_>>());
            let callee = match samplers.is_empty() {
                true => callee,
                false => *copies.entry(key).or_insert_with(|| {
                    pending.push(module.add_function(specialise(module, callee, &samplers)));
                    pending[pending.len() - 1]
                }),
            };
            Expr::new(Op::Call(callee), others, expr.ty, expr.at)
        });
        module[id].body = body;
        if copies.len() > MAX_COPIES {
            let message = format!(
                "functions are called with more than the limit of {MAX_COPIES} combinations of samplers"
            );
            return Err(Error::new(code::LIMIT_EXCEEDED, module[id].at, message));
        }
    }
    Ok(())
}

fn specialise(module: &Module, original: FunctionId, samplers: &[Expr]) -> Function {
    let mut copy = module[original].clone();
    let replaced: Vec<_> = copy.parameters.extract_if(.., |(id, _)| module[*id].ty.has_sampler()).collect();
    rewrite_expressions(&mut copy.body, &mut |expr| {
        let position = replaced.iter().position(|(id, _)| expr.op == Op::Variable(*id));
        position.map_or(expr, |n| samplers[n].clone())
    });
    copy
}
