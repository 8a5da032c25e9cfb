//! What the checker records for a symbol index: what each identifier refers to, and each name that came into scope.

use super::Checker;
use super::scope::Entity;
use crate::front::token::{Symbol, TokenRange};
use crate::ir::built_ins::Signature;
use crate::ir::tree::{Expr, FunctionId, VariableId};
use crate::ir::types::Type;

/// What an identifier refers to.
#[derive(Clone)]
pub enum Referent {
    Variable(VariableId),
    Function(FunctionId),
    /// A struct, with the position of the name in its declaration.
    Type(TokenRange, Type),
    /// A field, with the position of the name in its declaration.
    Field(TokenRange, Type),
    /// The overload of a built-in function that a call resolved to.
    BuiltIn(Signature),
    Swizzle(Type),
}

/// Every name that was declared, in order.
#[derive(Default)]
pub struct NameBindings(pub(super) Vec<DeclaredName>);

pub(super) struct DeclaredName {
    pub name: Symbol,
    pub entity: Entity,
    pub at: TokenRange,
}

/// Everything that the checker recorded.
pub struct CheckerHistory {
    pub mentions: Vec<(TokenRange, Referent)>,
    pub bindings: NameBindings,
    pub host_uniforms: Vec<VariableId>,
    pub constants: Vec<(VariableId, Expr)>,
}

impl Checker<'_> {
    pub fn start_recording(&mut self) {
        self.scopes.history = Some(NameBindings::default());
    }

    pub(super) fn note(&mut self, at: TokenRange, named: impl FnOnce() -> Referent) {
        if self.scopes.history.is_some() {
            self.mentions.push((at, named()));
        }
    }

    pub fn into_recording(self) -> CheckerHistory {
        CheckerHistory {
            mentions: self.mentions,
            bindings: self.scopes.history.unwrap_or_default(),
            host_uniforms: self.host_uniforms,
            constants: self.constants.into_iter().collect(),
        }
    }

    /// Brings the names of an earlier check back into scope. `is_visible` selects them by the position of their
    /// declarations.
    pub fn restore_scope(&mut self, bindings: &NameBindings, is_visible: impl Fn(TokenRange) -> bool) {
        for DeclaredName { name, entity, at } in bindings.0.iter().filter(|declared| is_visible(declared.at))
        {
            self.scopes.insert(*name, entity.clone(), *at);
        }
    }
}
