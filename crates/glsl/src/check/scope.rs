//! Scopes, name lookup, and errors for undeclared names.

use foldhash::HashMap;
use grimoire_diagnostics::{Hint, did_you_mean};

use super::error::Error;
use super::recording::DeclaredName;
use super::{Checker, NameBindings, Referent};
use crate::code;
use crate::front::foreign;
use crate::front::syntax::Name;
use crate::front::token::{Symbol, TokenRange};
use crate::ir::built_ins::{self, BuiltIn};
use crate::ir::tree::{FunctionId, VariableId};
use crate::ir::types::Type;

/// Looking for a similar name compares with every name in scope, and only the first few errors are ever shown.
const MAX_ERRORS_WITH_HINTS: usize = 100;

#[derive(Clone)]
pub enum Entity {
    Variable(VariableId),
    Type(Type),
    Functions(Vec<FunctionId>),
}

pub struct NameBinding {
    pub entity: Entity,
    pub at: TokenRange,
    depth: usize,
}

#[derive(Default)]
pub struct Scopes {
    bindings: HashMap<Symbol, Vec<NameBinding>>,
    /// The names declared in each open scope, except the outermost scope, which is the host's.
    open: Vec<Vec<Symbol>>,
    /// The identifiers in statements that failed to parse. These names are never reported as undeclared.
    pub unparsed_names: foldhash::HashSet<Symbol>,
    /// Every declaration so far, if recording for a symbol index.
    pub history: Option<NameBindings>,
}

impl Scopes {
    pub fn open(&mut self) {
        self.open.push(Vec::new());
    }

    pub fn close(&mut self) {
        for name in self.open.pop().unwrap_or_default() {
            self.bindings.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn record(&mut self, name: Symbol, entity: &Entity, at: TokenRange) {
        if let Some(history) = &mut self.history {
            history.0.push(DeclaredName { name, entity: entity.clone(), at });
        }
    }

    pub fn insert(&mut self, name: Symbol, entity: Entity, at: TokenRange) {
        self.record(name, &entity, at);
        self.bindings.entry(name).or_default().push(NameBinding { entity, at, depth: self.open.len() });
        if let Some(names) = self.open.last_mut() {
            names.push(name);
        }
    }

    pub fn find(&self, name: Symbol) -> Option<&NameBinding> {
        self.bindings.get(&name)?.last()
    }

    /// The innermost variable of this name, even if a function hides it.
    pub fn hidden_variable(&self, name: Symbol) -> Option<VariableId> {
        self.bindings.get(&name)?.iter().rev().find_map(|binding| match binding.entity {
            Entity::Variable(id) => Some(id),
            _ => None,
        })
    }

    pub fn entity(&self, name: Symbol) -> Option<&Entity> {
        self.find(name).map(|binding| &binding.entity)
    }

    pub fn in_innermost(&mut self, name: Symbol) -> Option<&mut NameBinding> {
        self.bindings.get_mut(&name)?.last_mut().filter(|binding| binding.depth == self.open.len())
    }

    fn visible(&self) -> impl Iterator<Item = (Symbol, &Entity)> {
        self.bindings.iter().filter_map(|(name, bindings)| Some((*name, &bindings.last()?.entity)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Variable,
    Function,
    Type,
}

const COMMON_TYPES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 mat2 mat3 mat4 sampler2D sampler3D samplerCube";

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open();
        let checked = check(self);
        self.scopes.close();
        checked
    }

    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        let text = self.text(name.symbol);
        let is_reserved = text.starts_with("gl_") && !self.declares_built_ins;
        if let Some(earlier) = self.scopes.in_innermost(name.symbol).map(|binding| binding.at) {
            let error = Error::new(
                code::REDECLARED_NAME,
                name.at,
                format!("`{text}` is already declared in this scope"),
            );
            self.report(error.label(earlier, "it was declared here"));
        } else if is_reserved && built_ins::is_unavailable(text) {
            self.undeclared(name, Wanted::Variable);
        } else if is_reserved {
            self.error(code::RESERVED_NAME, name.at, "names that start with `gl_` are reserved");
        }
        if let Entity::Type(ty) = &entity {
            self.note(name.at, || Referent::Type(name.at, ty.clone()));
        }
        self.scopes.insert(name.symbol, entity, name.at);
    }

    /// Records a use of a name. A function's name refers to its first overload until the call is resolved.
    pub(super) fn mention(&mut self, name: Name) {
        let Some(binding) = self.scopes.find(name.symbol) else { return };
        let named = match &binding.entity {
            Entity::Variable(id) => Referent::Variable(*id),
            Entity::Functions(overloads) => Referent::Function(overloads[0]),
            Entity::Type(ty) => Referent::Type(binding.at, ty.clone()),
        };
        self.note(name.at, || named);
    }

    pub(super) fn find_type(&self, name: Symbol) -> Option<Type> {
        match self.scopes.entity(name) {
            Some(Entity::Type(ty)) => Some(ty.clone()),
            Some(_) => None,
            None => Type::named(self.text(name)),
        }
    }

    pub(super) fn undeclared(&mut self, name: Name, wanted: Wanted) {
        if self.scopes.unparsed_names.contains(&name.symbol) {
            return;
        }
        let text = self.text(name.symbol);
        let wants_hint = self.errors.len() < MAX_ERRORS_WITH_HINTS;
        if wants_hint && built_ins::is_unavailable(text) && !self.is_defined_later(name) {
            self.error(code::UNSUPPORTED_GLSL, name.at, format!("the built-in `{text}` is not supported"));
            return;
        }
        let message = match wanted {
            Wanted::Variable => format!("`{text}` is not declared"),
            Wanted::Function => format!("there is no function named `{text}`"),
            Wanted::Type => format!("there is no type named `{text}`"),
        };
        let hint = wants_hint.then(|| self.hint_for(name, wanted)).flatten();
        self.report(Error::new(code::UNKNOWN_NAME, name.at, message).hint(hint));
    }

    fn hint_for(&self, name: Name, wanted: Wanted) -> Option<Hint> {
        let text = self.text(name.symbol);
        if wanted == Wanted::Function && self.is_defined_later(name) {
            return Some(
                "it is defined further down; move it up, or declare a prototype above this call".into(),
            );
        }
        if wanted != Wanted::Variable
            && let Some(advice) = foreign::advice(text)
        {
            return Some(advice.into());
        }
        let fits = |entity: &Entity| match entity {
            Entity::Variable(_) => wanted == Wanted::Variable,
            Entity::Functions(_) => wanted == Wanted::Function,
            Entity::Type(_) => wanted != Wanted::Variable,
        };
        let visible = self.scopes.visible().filter(|(_, entity)| fits(entity));
        let mut names: Vec<&str> = visible.map(|(name, _)| self.text(name)).collect();
        names.retain(|name| !name.starts_with(crate::PRIVATE_PREFIX));
        match wanted {
            Wanted::Variable => names.extend(built_ins::VARIABLES.iter().map(|variable| variable.name)),
            Wanted::Function => {
                names.extend(BuiltIn::ALL.iter().map(|function| function.name()));
                names.extend(COMMON_TYPES.split(' '));
            }
            Wanted::Type => names.extend(COMMON_TYPES.split(' ')),
        }
        did_you_mean(text, names)
    }

    fn is_defined_later(&self, name: Name) -> bool {
        self.stream.tokens[name.at.last as usize..].windows(3).any(|run| {
            run[1].symbol == name.symbol
                && run[2].symbol == crate::front::token::sym::OPEN_PAREN
                && self.find_type(run[0].symbol).is_some()
        })
    }
}
