//! The type checker: names, types, overloads and constant expressions. Its output is the typed tree of `ir`.
//!
//! Start with `analyse`, which runs the front end and then checks each declaration. `declaration`, `function`,
//! `statement` and `expression` follow the grammar. `scope` resolves names, and `lint` warns of likely mistakes.

pub mod analyse;
mod call;
mod computed;
mod constructor;
mod declaration;
pub mod entry;
pub mod error;
mod expression;
pub mod formula;
mod function;
mod implicit_length;
mod lint;
mod memory;
mod operator;
mod reach;
mod recording;
mod scope;
mod separate_samplers;
mod statement;
mod type_syntax;
pub mod unit;

pub use expression::SWIZZLE_SETS;
pub use reach::check_reachable_code;
pub use recording::{CheckerHistory, NameBindings, Referent};

use foldhash::HashMap;
use grimoire_diagnostics::Code;

use crate::code;
use crate::front::stream::TokenStream;
use crate::front::token::{Symbol, TokenRange};
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::{Expr, FunctionId, Module, Role, Variable, VariableId};
use crate::ir::types::Type;
use error::Error;
use scope::{Entity, Scopes};

pub struct Checker<'a> {
    /// Warnings about code that is valid, but probably a mistake.
    pub lints: Vec<Error>,
    /// Each use of a name, if recording for a symbol index. The typed tree loses the uses in folded constants and in code
    /// with errors.
    mentions: Vec<(TokenRange, Referent)>,
    /// The operands of each division of integer literals that drops a remainder, keyed by the division's first and last
    /// token.
    rounded_divisions: HashMap<(u32, u32), [i32; 2]>,
    module: &'a mut Module,
    stream: &'a TokenStream,
    errors: &'a mut Vec<Error>,
    stage: Stage,
    version: Version,
    scopes: Scopes,
    /// The uniforms that the host declares. A shader may redeclare them more freely than other uniforms.
    host_uniforms: Vec<VariableId>,
    /// Variables that are replaced by an expression wherever they are used: constants, and members of a storage block with
    /// no instance name.
    constants: HashMap<VariableId, Expr>,
    /// Each implicitly sized array, with the length that its indices have required so far.
    implicit_lengths: HashMap<VariableId, u32>,
    /// The images that are `readonly`.
    read_only_images: Vec<VariableId>,
    /// Whether a storage block's members are being checked. Such members may be far larger than other variables.
    is_in_storage: bool,
    built_in_variables: HashMap<&'static str, VariableId>,
    /// The function of the prelude that computes each attribute or uniform.
    computed: HashMap<Symbol, Symbol>,
    has_writable_inputs: bool,
    /// In a geometry or a tessellation stage, an input or an output may be an array with an element for each vertex.
    has_vertex_arrays: bool,
    /// Whether the compiler's own declarations of `gl_` names are being checked.
    declares_built_ins: bool,
    function: Option<FunctionId>,
    loop_depth: usize,
    switch_depth: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        module: &'a mut Module,
        stream: &'a TokenStream,
        errors: &'a mut Vec<Error>,
        stage: Stage,
        version: Version,
    ) -> Self {
        Self {
            lints: Vec::new(),
            mentions: Vec::new(),
            rounded_divisions: HashMap::default(),
            module,
            stream,
            errors,
            stage,
            version,
            scopes: Scopes::default(),
            host_uniforms: Vec::new(),
            constants: HashMap::default(),
            implicit_lengths: HashMap::default(),
            read_only_images: Vec::new(),
            is_in_storage: false,
            built_in_variables: HashMap::default(),
            computed: HashMap::default(),
            has_writable_inputs: false,
            has_vertex_arrays: false,
            declares_built_ins: false,
            function: None,
            loop_depth: 0,
            switch_depth: 0,
        }
    }

    pub fn declare_host_uniform(&mut self, name: Symbol, ty: Type, at: TokenRange) {
        let variable = Variable::new(self.stream.symbols.shared(name), ty, Role::Uniform, at);
        let id = self.module.add_variable(Variable { is_read_only: true, ..variable });
        self.host_uniforms.push(id);
        self.scopes.insert(name, Entity::Variable(id), at);
    }

    /// Opens a scope for the next source text, whose names may shadow the host's.
    pub fn enter_user_scope(&mut self) {
        self.scopes.open();
    }

    pub fn alias_type(&mut self, name: Symbol, ty: Type) {
        self.scopes.insert(name, Entity::Type(ty), TokenRange::default());
    }

    pub fn alias_variable(&mut self, name: Symbol, id: VariableId) {
        self.scopes.insert(name, Entity::Variable(id), TokenRange::default());
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// Converts an index or a `switch` selector to an int, unless it is a uint.
    fn integer(&mut self, value: Expr, need: &str) -> Expr {
        if value.ty == Type::UINT { value } else { self.coerce(value, &Type::INT, |_| need.into()) }
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        &self.stream.symbols[symbol]
    }

    fn report(&mut self, error: Error) -> Expr {
        let at = error.at;
        self.errors.push(error);
        Expr::error(at)
    }

    fn error(&mut self, code: Code, at: TokenRange, message: impl Into<String>) -> Expr {
        self.report(Error::new(code, at, message))
    }

    /// Names an expression in a message: its text in backticks if that is short, or else `otherwise`.
    fn quote(&self, at: TokenRange, otherwise: &str) -> String {
        if at.last - at.first > 2 {
            return otherwise.into();
        }
        let tokens = &self.stream.tokens[at.first as usize..=at.last as usize];
        let spaced = |(n, token): (usize, &crate::front::token::Token)| {
            [if n > 0 && token.follows_space { " " } else { "" }, self.text(token.symbol)]
        };
        format!("`{}`", tokens.iter().enumerate().flat_map(spaced).collect::<String>())
    }

    /// Converts `value` implicitly to `ty`, or reports a type mismatch. `need` gives the start of the message.
    fn coerce(&mut self, value: Expr, ty: &Type, need: impl FnOnce(&Self) -> String) -> Expr {
        if value.is_error() || *ty == Type::Error {
            return Expr::error(value.at);
        }
        if value.ty.converts_to(ty) {
            self.lint_conversion(&value, ty);
            return value.cast(ty);
        }
        let message =
            format!("{} {}, but {} is {}", need(self), ty.a(), self.quote(value.at, "this"), value.ty.a());
        self.report(
            Error::new(code::TYPE_MISMATCH, value.at, message)
                .label(value.at, &value.ty)
                .hint(conversion_hint(&value.ty, ty)),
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
