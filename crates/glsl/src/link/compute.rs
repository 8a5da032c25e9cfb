//! The compute stage's built-in variables.

use super::wrapper::EntryWrapper;
use crate::ir::built_ins::VARIABLES;
use crate::ir::tree::Role;

pub fn wire(stage: &mut EntryWrapper) {
    for variable in &VARIABLES {
        if let Some(seen) = stage.built_in(variable.name) {
            let real = stage.variable(variable.name, variable.ty(), Role::External);
            stage.before.push(seen.store(real));
        }
    }
}
