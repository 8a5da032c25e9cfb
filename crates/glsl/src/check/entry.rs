//! The generated entry point that calls `main`, and the error for a missing `main`.

use super::error::Error;
use super::unit::Unit;
use crate::code;
use crate::front::stream::TokenStream;
use crate::front::syntax::Stmt;
use crate::front::token::TokenRange;
use crate::ir::tree::{Expr, Function, FunctionId, Module, Op, Role};
use crate::ir::types::Type;

pub fn missing_entry(
    unit: &Unit,
    calls: Option<&(String, String)>,
    items: &[Stmt],
    stream: &TokenStream,
    file_start: TokenRange,
) -> Error {
    let stage = unit.stage.name();
    let Some((name, declaration)) = calls else {
        return Error::new(
            code::INVALID_ENTRY_POINT,
            file_start,
            format!("this {stage} shader has no `void main()`"),
        );
    };
    let functions = items
        .iter()
        .filter_map(|item| if let Stmt::Function(function) = item { Some(function.name) } else { None });
    let is_near =
        |text: &str| text == name || grimoire_diagnostics::nearest(text, [name.as_str(), "main"]).is_some();
    match functions.into_iter().find(|function| is_near(&stream.symbols[function.symbol])) {
        Some(near) => Error::new(
            code::INVALID_ENTRY_POINT,
            near.at,
            format!("this must be declared as `{declaration}` to be called"),
        ),
        None => Error::new(
            code::INVALID_ENTRY_POINT,
            file_start,
            format!("this {stage} shader has neither `main` nor `{name}`"),
        )
        .note(format!("define `void main()`, or `{declaration}`")),
    }
}

/// Adds a function that initialises the globals and calls `main`. naga silently drops a global's initialiser unless it is a
/// finite constant, so all other initialisers run in this function.
pub fn entry_point(module: &mut Module, main: FunctionId) -> FunctionId {
    let at = module[main].at;
    let mut body = Vec::new();
    for id in module.variable_ids() {
        let is_global = matches!(module[id].role, Role::Global);
        let is_plain = |value: &Expr| {
            value.as_constant().is_some_and(|values| values.iter().all(|value| value.is_finite()))
        };
        if let Some(value) = module[id].initialiser.take_if(|value| is_global && !is_plain(value)) {
            body.push(module.read(id, value.at).store(value));
        }
    }
    body.push(crate::ir::tree::Stmt::Eval(Expr::new(Op::Call(main), Vec::new(), Type::Void, at)));
    module.add_function(Function { locals: Vec::new(), body, ..module[main].clone() })
}
