//! Names, types, overloads and constant expressions. Every mistake in a shader is reported by the end of this.

pub mod analyse;
mod call;
mod constructor;
mod declaration;
mod doubt;
pub mod entry;
mod expression;
pub mod fault;
pub mod formula;
mod function;
mod implicit_length;
mod memory;
mod operator;
mod reach;
mod recall;
mod scope;
mod statement;
mod type_syntax;

pub use reach::check_reachable_code;
pub use recall::{Bindings, Memory, Named};

use fault::{Fault, Stream};
use foldhash::HashMap;

use crate::front::token::{At, Symbol};
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::{Expr, FunctionId, Module, Role, Variable, VariableId};
use crate::ir::types::Type;
use scope::{Meaning, Scopes};

pub struct Checker<'a> {
    /// What is valid, but worth a warning.
    pub doubts: Vec<Fault>,
    /// Each use of a name, if an outline has asked for them. The tree loses those in constants and in faulty code.
    mentions: Vec<(At, Named)>,
    /// The two sides of each division of written ints that drops a remainder, by its first and last token.
    rounded_divisions: HashMap<(u32, u32), [i32; 2]>,
    module: &'a mut Module,
    stream: &'a Stream,
    faults: &'a mut Vec<Fault>,
    stage: Stage,
    version: Version,
    scopes: Scopes,
    /// Uniforms that the scene declares. A shader may declare them again, more freely than others.
    given: Vec<VariableId>,
    /// What some names stand for: the value of a constant, or a member's place in its storage block.
    constants: HashMap<VariableId, Expr>,
    /// The arrays that are declared with no length, and the one that their indices have called for so far.
    implicit_lengths: HashMap<VariableId, u32>,
    /// The images that are `readonly`.
    read_only_images: Vec<VariableId>,
    /// The members of a storage block are being read, which may be far larger than other variables.
    is_in_storage: bool,
    built_in_variables: HashMap<&'static str, VariableId>,
    function: Option<FunctionId>,
    loop_depth: usize,
    switch_depth: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        module: &'a mut Module,
        stream: &'a Stream,
        faults: &'a mut Vec<Fault>,
        stage: Stage,
        version: Version,
    ) -> Self {
        Self {
            doubts: Vec::new(),
            mentions: Vec::new(),
            rounded_divisions: HashMap::default(),
            module,
            stream,
            faults,
            stage,
            version,
            scopes: Scopes::default(),
            given: Vec::new(),
            constants: HashMap::default(),
            implicit_lengths: HashMap::default(),
            read_only_images: Vec::new(),
            is_in_storage: false,
            built_in_variables: HashMap::default(),
            function: None,
            loop_depth: 0,
            switch_depth: 0,
        }
    }

    pub fn declare_host_uniform(&mut self, name: Symbol, ty: Type, at: At) {
        let variable = Variable::new(self.stream.symbols.shared(name), ty, Role::Uniform, at);
        let id = self.module.add_variable(Variable { is_read_only: true, ..variable });
        self.given.push(id);
        self.scopes.insert(name, Meaning::Variable(id), at);
    }

    /// What follows is the user's text, whose names may hide the host's.
    pub fn enter_user_scope(&mut self) {
        self.scopes.open();
    }

    pub fn alias_type(&mut self, name: Symbol, ty: Type) {
        self.scopes.insert(name, Meaning::Type(ty), At::default());
    }

    pub fn alias_variable(&mut self, name: Symbol, id: VariableId) {
        self.scopes.insert(name, Meaning::Variable(id), At::default());
    }

    pub fn fault_count(&self) -> usize {
        self.faults.len()
    }

    /// Checks the value of an index or of a `switch`.
    fn integer(&mut self, value: Expr, need: &str) -> Expr {
        if value.ty == Type::UINT { value } else { self.coerce(value, &Type::INT, |_| need.into()) }
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        &self.stream.symbols[symbol]
    }

    fn report(&mut self, fault: Fault) -> Expr {
        let at = fault.at;
        self.faults.push(fault);
        Expr::error(at)
    }

    fn error(&mut self, at: At, message: impl Into<String>) -> Expr {
        self.report(Fault::new(at, message))
    }

    /// How to speak of an expression: by its text if that is short, or else by `otherwise`.
    fn quote(&self, at: At, otherwise: &str) -> String {
        if at.last - at.first > 2 {
            return otherwise.into();
        }
        let tokens = &self.stream.tokens[at.first as usize..=at.last as usize];
        let spaced = |(n, token): (usize, &crate::front::token::Token)| {
            [if n > 0 && token.follows_space { " " } else { "" }, self.text(token.symbol)]
        };
        format!("`{}`", tokens.iter().enumerate().flat_map(spaced).collect::<String>())
    }

    /// Converts a value to the type that its place needs. `need` says what that place is.
    fn coerce(&mut self, value: Expr, ty: &Type, need: impl FnOnce(&Self) -> String) -> Expr {
        if value.is_error() || *ty == Type::Error {
            return Expr::error(value.at);
        }
        if value.ty.converts_to(ty) {
            self.doubt_conversion(&value, ty);
            return value.cast(ty);
        }
        let message =
            format!("{} {}, but {} is {}", need(self), ty.a(), self.quote(value.at, "this"), value.ty.a());
        self.report(
            Fault::new(value.at, message).label(value.at, &value.ty).hint(conversion_hint(&value.ty, ty)),
        )
    }
}

fn conversion_hint(from: &Type, to: &Type) -> Option<String> {
    match (from.width(), to.width()) {
        (0, _) | (_, 0) => None,
        (_, _) if *to == Type::BOOL && !from.is_scalar() => {
            Some("`any(...)` and `all(...)` make one bool of a bvec".into())
        }
        (wide, narrow) if wide > narrow => {
            Some(format!("pick components, as with `.{}`", &"xyz"[..narrow.into()]))
        }
        (narrow, wide) if narrow > 1 && narrow < wide => {
            Some(format!("add components, as with `{to}(...{})`", ", 0.0".repeat((wide - narrow).into())))
        }
        _ => Some(format!("convert it with `{to}(...)`")),
    }
}
