//! Warns of a fragment stage that never gives its colour a value.

use grimoire_diagnostics::Severity;

use super::LinkOptions;
use super::wrapper::EntryWrapper;
use crate::check::error::Error;
use crate::code;
use crate::ir::tree::{Direction, FunctionId, Module, Role, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::visit_expressions;

fn writes(module: &Module, function: FunctionId, is_wanted: &dyn Fn(VariableId) -> bool) -> bool {
    let mut found = false;
    visit_expressions(&module[function].body, &mut |expr| found |= module.written_by(expr).any(is_wanted));
    found
}

/// The `out vec4` parameter of a user function that `host_function` calls, if the user function never writes it.
fn idle_parameter(fragment: &EntryWrapper, host_function: FunctionId) -> Option<VariableId> {
    let module = &fragment.shader.module;
    module.calls_in(host_function).into_iter().find_map(|(callee, _)| {
        let &(colour, direction) = module[callee].parameters.first()?;
        let is_colour = direction != Direction::In && module[colour].ty == Type::vec(4);
        let is_idle = fragment.is_users(module[callee].at) && !writes(module, callee, &|id| id == colour);
        (is_colour && is_idle).then_some(colour)
    })
}

fn error(fragment: &EntryWrapper) -> Option<Error> {
    let module = &fragment.shader.module;
    let functions = module.callees_first(fragment.shader.entry);
    let is_written =
        |is_wanted: &dyn Fn(VariableId) -> bool| functions.iter().any(|&id| writes(module, id, is_wanted));
    let is_other_result = |id: VariableId| {
        matches!(module[id].role, Role::Storage(_) | Role::BuiltIn) || module[id].ty.has_sampler()
    };
    if is_written(&is_other_result) {
        return None;
    }
    let is_output = |id: VariableId| matches!(module[id].role, Role::Output(_));
    let idle = if is_written(&is_output) {
        let mut of_host = functions.iter().filter(|&&id| !fragment.is_users(module[id].at));
        of_host.find_map(|&id| idle_parameter(fragment, id))?
    } else if let Some(output) =
        module.variable_ids().find(|&id| is_output(id) && fragment.is_users(module[id].at))
    {
        output
    } else {
        let error = Error::new(
            code::OUTPUT_NEVER_WRITTEN,
            fragment.at(),
            "this shader never writes a colour, so it draws nothing",
        );
        return Some(error.note("give it an `out vec4` and assign to that, or assign to `gl_FragColor`"));
    };
    Some(Error::new(
        code::OUTPUT_NEVER_WRITTEN,
        module[idle].at,
        format!("`{}` is never written, so the shader draws black", module[idle].name),
    ))
}

/// Warns if the colour is never written, unless the pass has depth and so may be meant to write only depth.
pub fn warn(fragment: &mut EntryWrapper, setup: &LinkOptions) {
    let found = error(fragment).filter(|error| !setup.has_depth && fragment.is_users(error.at));
    if let Some(error) = found {
        fragment.report(Severity::Warning, error);
    }
}
