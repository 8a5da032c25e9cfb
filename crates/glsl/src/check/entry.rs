//! The generated entry point that calls `main`, and the error for a missing `main`.

use grimoire_diagnostics::nearest;

use super::error::Error;
use super::unit::Unit;
use crate::code;
use crate::front::stream::TokenStream;
use crate::front::syntax::Stmt;
use crate::front::token::TokenRange;
use crate::ir::tree::{Expr, Function, FunctionId, Module, Op, Role};
use crate::ir::types::Type;

/// Whether a name has the letters of `main`, in any case and any order.
fn is_jumbled_main(name: &str) -> bool {
    name.len() == 4 && "main".chars().all(|letter| name.to_lowercase().contains(letter))
}

/// `None` if the text is valid as a library. A function that is named almost like an entry point is taken for a typo.
pub fn missing_entry(
    unit: &Unit,
    calls: Option<&(String, String)>,
    items: &[Stmt],
    stream: &TokenStream,
    file_start: TokenRange,
) -> Option<Error> {
    let (name, declaration) =
        calls.map_or(("main", "void main()"), |(name, whole)| (name.as_str(), whole.as_str()));
    for item in items {
        let Stmt::Function(function) = item else { continue };
        let written = &stream.symbols[function.name.symbol];
        // Many useful words are one letter away from `main`, such as `gain` and `rain`.
        let could_be_main =
            function.parameters.is_empty() && (!unit.may_be_library || is_jumbled_main(written));
        let meant = nearest(written, [name, "main"]).filter(|meant| *meant != "main" || could_be_main);
        if written == name || meant.is_some() {
            let declaration = if meant == Some("main") { "void main()" } else { declaration };
            let message = format!("this must be declared as `{declaration}` to be called");
            return Some(Error::new(code::INVALID_ENTRY_POINT, function.name.at, message));
        }
    }
    let stage = unit.stage.name();
    let error = |message: String| Error::new(code::INVALID_ENTRY_POINT, file_start, message);
    match calls {
        _ if unit.may_be_library => None,
        None => Some(error(format!("this {stage} shader has no `void main()`"))),
        Some(_) => Some(
            error(format!("this {stage} shader has neither `main` nor `{name}`"))
                .note(format!("define `void main()`, or `{declaration}`")),
        ),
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
