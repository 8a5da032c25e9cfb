//! What each name means at the point being checked.

use foldhash::HashMap;
use grimoire_diagnostics::did_you_mean;

use super::fault::Fault;
use super::{Bindings, Checker, Named};
use crate::front::foreign;
use crate::front::syntax::Name;
use crate::front::token::{At, Symbol};
use crate::ir::built_ins::{self, BuiltIn};
use crate::ir::tree::{FunctionId, VariableId};
use crate::ir::types::Type;

/// Looking for a near name reads every name, and only the first few messages are ever shown.
const MAX_FAULTS_WITH_HINTS: usize = 100;

#[derive(Clone)]
pub enum Meaning {
    Variable(VariableId),
    Type(Type),
    Functions(Vec<FunctionId>),
}

pub struct Binding {
    pub meaning: Meaning,
    pub at: At,
    depth: usize,
}

#[derive(Default)]
pub struct Scopes {
    bindings: HashMap<Symbol, Vec<Binding>>,
    /// The names of each open scope beyond the host's, which is the outermost.
    open: Vec<Vec<Symbol>>,
    /// Words of statements that did not parse. They are not reported as undeclared.
    pub doubtful: foldhash::HashSet<Symbol>,
    /// It is kept only for an outline.
    pub history: Option<Bindings>,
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

    pub fn remember(&mut self, name: Symbol, meaning: &Meaning, at: At) {
        if let Some(history) = &mut self.history {
            history.0.push((name, meaning.clone(), at));
        }
    }

    pub fn insert(&mut self, name: Symbol, meaning: Meaning, at: At) {
        self.remember(name, &meaning, at);
        self.bindings.entry(name).or_default().push(Binding { meaning, at, depth: self.open.len() });
        if let Some(names) = self.open.last_mut() {
            names.push(name);
        }
    }

    pub fn find(&self, name: Symbol) -> Option<&Binding> {
        self.bindings.get(&name)?.last()
    }

    pub fn meaning(&self, name: Symbol) -> Option<&Meaning> {
        self.find(name).map(|binding| &binding.meaning)
    }

    pub fn in_innermost(&mut self, name: Symbol) -> Option<&mut Binding> {
        self.bindings.get_mut(&name)?.last_mut().filter(|binding| binding.depth == self.open.len())
    }

    fn visible(&self) -> impl Iterator<Item = (Symbol, &Meaning)> {
        self.bindings.iter().filter_map(|(name, bindings)| Some((*name, &bindings.last()?.meaning)))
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

    pub(super) fn declare(&mut self, name: Name, meaning: Meaning) {
        let text = self.text(name.symbol);
        if let Some(earlier) = self.scopes.in_innermost(name.symbol).map(|binding| binding.at) {
            let fault = Fault::new(name.at, format!("`{text}` is already declared in this scope"));
            self.report(fault.label(earlier, "it was declared here"));
        } else if text.starts_with("gl_") && built_ins::is_unavailable(text) {
            self.undeclared(name, Wanted::Variable);
        } else if text.starts_with("gl_") {
            self.error(name.at, "names that start with `gl_` are reserved");
        }
        if let Meaning::Type(ty) = &meaning {
            self.note(name.at, || Named::Type(name.at, ty.clone()));
        }
        self.scopes.insert(name.symbol, meaning, name.at);
    }

    /// Notes a use of a name. Until a call has chosen among overloads, it counts for the first.
    pub(super) fn mention(&mut self, name: Name) {
        let Some(binding) = self.scopes.find(name.symbol) else { return };
        let named = match &binding.meaning {
            Meaning::Variable(id) => Named::Variable(*id),
            Meaning::Functions(overloads) => Named::Function(overloads[0]),
            Meaning::Type(ty) => Named::Type(binding.at, ty.clone()),
        };
        self.note(name.at, || named);
    }

    pub(super) fn find_type(&self, name: Symbol) -> Option<Type> {
        match self.scopes.meaning(name) {
            Some(Meaning::Type(ty)) => Some(ty.clone()),
            Some(_) => None,
            None => Type::named(self.text(name)),
        }
    }

    pub(super) fn undeclared(&mut self, name: Name, wanted: Wanted) {
        if self.scopes.doubtful.contains(&name.symbol) {
            return;
        }
        let text = self.text(name.symbol);
        let wants_hint = self.faults.len() < MAX_FAULTS_WITH_HINTS;
        if wants_hint && built_ins::is_unavailable(text) && !self.is_defined_later(name) {
            self.error(name.at, format!("the built-in `{text}` is not available in a scene's shaders"));
            return;
        }
        let message = match wanted {
            Wanted::Variable => format!("`{text}` is not declared"),
            Wanted::Function => format!("there is no function named `{text}`"),
            Wanted::Type => format!("there is no type named `{text}`"),
        };
        let hint = wants_hint.then(|| self.hint_for(name, wanted)).flatten();
        self.report(Fault::new(name.at, message).hint(hint));
    }

    fn hint_for(&self, name: Name, wanted: Wanted) -> Option<String> {
        let text = self.text(name.symbol);
        if wanted == Wanted::Function && self.is_defined_later(name) {
            return Some(
                "it is defined further down; move it up, or declare a prototype above this call".into(),
            );
        }
        if let Some(advice) = foreign::advice(text).filter(|_| wanted != Wanted::Variable) {
            return Some(advice);
        }
        let fits = |meaning: &Meaning| match meaning {
            Meaning::Variable(_) => wanted == Wanted::Variable,
            Meaning::Functions(_) => wanted == Wanted::Function,
            Meaning::Type(_) => wanted != Wanted::Variable,
        };
        let visible = self.scopes.visible().filter(|(_, meaning)| fits(meaning));
        let mut names: Vec<&str> = visible.map(|(name, _)| self.text(name)).collect();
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
