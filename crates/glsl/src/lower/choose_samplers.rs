//! Turns a call with a dynamically indexed sampler into a choice among calls, one for each array element.
//!
//! Not every adapter has arrays of textures, so each element is bound by itself.

use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::code;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Direction, Expr, FunctionId, Module, Op};
use crate::ir::types::Scalar;

/// No adapter can bind this many samplers.
const MAX_CHOICES: u64 = 256;

pub fn run(shader: &mut Shader) -> Result<(), Error> {
    if !shader.declares(|variable| variable.ty.has_sampler() && variable.ty.is_aggregate()) {
        return Ok(());
    }
    let mut error = None;
    shader.rewrite(|shader, function, call| {
        let is_call = matches!(call.op, Op::Call(_) | Op::BuiltIn(_));
        let samplers = call.operands.iter().filter(|argument| argument.ty.has_sampler());
        match samplers.map(choice_count).fold(1, u64::saturating_mul) {
            _ if !is_call => call,
            count if count > MAX_CHOICES => {
                let message = format!("this chooses among more than the limit of {MAX_CHOICES} samplers");
                error = Some(Error::new(code::LIMIT_EXCEEDED, call.at, message));
                call
            }
            _ => choose(&mut shader.module, function, call),
        }
    });
    error.map_or(Ok(()), Err)
}

fn varies(part: &Expr) -> bool {
    part.op == Op::Index && part.operands[1].as_constant().is_none()
}

fn length_of(array: &Expr) -> u32 {
    array.ty.element().map_or(1, |(_, length)| length)
}

fn choice_count(part: &Expr) -> u64 {
    let Some(base) = part.operands.first() else { return 1 };
    choice_count(base).saturating_mul(if varies(part) { length_of(base).into() } else { 1 })
}

/// The first index expression with a non-constant index among a call's sampler arguments.
fn first_varying(call: &mut Expr) -> Option<&mut Expr> {
    fn within(part: &mut Expr) -> Option<&mut Expr> {
        if varies(part) { Some(part) } else { within(part.operands.first_mut()?) }
    }
    call.operands.iter_mut().filter(|argument| argument.ty.has_sampler()).find_map(within)
}

fn choose(module: &mut Module, function: FunctionId, mut call: Expr) -> Expr {
    let Some(part) = first_varying(&mut call) else { return call };
    let length = length_of(&part.operands[0]) as i32;
    let index = part.operands[1].clone().with_scalar(Scalar::Int);
    let at = index.at;
    let kept_index = module.temporary(function, index.ty.clone(), at);
    let mut steps = vec![kept_index.clone().assign(index)];
    // Evaluate each argument into a temporary, so that the code of nested calls is not duplicated.
    for (position, argument) in call.operands.iter_mut().enumerate() {
        let is_output =
            matches!(call.op, Op::Call(callee) if module[callee].parameters[position].1 != Direction::In);
        if !is_output && !argument.ty.has_sampler() && argument.as_constant().is_none() {
            let kept = module.temporary(function, argument.ty.clone(), argument.at);
            steps.push(kept.clone().assign(std::mem::replace(argument, kept)));
        }
    }
    let mut call_for = |number| {
        let mut fixed = call.clone();
        if let Some(part) = first_varying(&mut fixed) {
            part.operands[1] = Expr::int(number, at);
        }
        choose(module, function, fixed)
    };
    let mut choice = call_for(length - 1);
    for number in (0..length - 1).rev() {
        let is_chosen = Expr::binary(BinaryOp::LessEqual, kept_index.clone(), Expr::int(number, at));
        choice = Expr::select(is_chosen, call_for(number), choice);
    }
    steps.push(choice);
    Expr::sequence(steps)
}
