//! What the checker remembers for an outline: what each word named, and each name that came into scope.

use super::Checker;
use super::scope::Meaning;
use crate::front::token::{At, Symbol};
use crate::ir::built_ins::Signature;
use crate::ir::tree::{Expr, FunctionId, VariableId};
use crate::ir::types::Type;

/// What a word of the text names.
#[derive(Clone)]
pub enum Named {
    Variable(VariableId),
    Function(FunctionId),
    /// A struct, with the place of its name.
    Type(At, Type),
    /// With the place of its name.
    Field(At, Type),
    /// The form that a call has chosen.
    BuiltIn(Signature),
    Swizzle(Type),
}

/// Every name that was declared, in order.
#[derive(Default)]
pub struct Bindings(pub(super) Vec<(Symbol, Meaning, At)>);

/// All that is remembered.
pub struct Memory {
    pub mentions: Vec<(At, Named)>,
    pub bindings: Bindings,
    pub given: Vec<VariableId>,
    pub constants: Vec<(VariableId, Expr)>,
}

impl Checker<'_> {
    pub fn start_remembering(&mut self) {
        self.scopes.history = Some(Bindings::default());
    }

    pub(super) fn note(&mut self, at: At, named: impl FnOnce() -> Named) {
        if self.scopes.history.is_some() {
            self.mentions.push((at, named()));
        }
    }

    pub fn into_memory(self) -> Memory {
        Memory {
            mentions: self.mentions,
            bindings: self.scopes.history.unwrap_or_default(),
            given: self.given,
            constants: self.constants.into_iter().collect(),
        }
    }

    /// Brings names of an earlier check into scope, by the places of their declarations.
    pub fn recall(&mut self, bindings: &Bindings, is_visible: impl Fn(At) -> bool) {
        for (name, meaning, at) in bindings.0.iter().filter(|(.., at)| is_visible(*at)) {
            self.scopes.insert(*name, meaning.clone(), *at);
        }
    }
}
