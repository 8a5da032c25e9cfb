//! The probe's runtime: the functions and variables of `probe.glsl`, compiled into one stage.

use foldhash::HashMap;
use grimoire_diagnostics::{Sources, Span};

use super::PREFIX;
use crate::check::Checker;
use crate::check::analyse::Shader;
use crate::front::parse::parse;
use crate::front::token::TokenRange;
use crate::front::version::Version;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::replace_statements;

const VERSION: Version = Version { number: 460 };

pub struct ProbeRuntime<'a> {
    pub sources: &'a Sources,
    /// The token range that all added code gets.
    pub at: TokenRange,
    first_added_variable: VariableId,
    functions: HashMap<String, (FunctionId, Type)>,
    variables: HashMap<String, Expr>,
}

impl<'a> ProbeRuntime<'a> {
    pub fn check(shader: &mut Shader, start: usize, sources: &'a Sources) -> Self {
        let Shader { module, stream, stage, .. } = shader;
        let first_function = module.function_count();
        let first_variable = module.variables.len();
        let mut errors = Vec::new();
        let items = parse(stream, start, VERSION, &mut errors);
        Checker::new(module, stream, &mut errors, *stage, VERSION).items(&items.statements);
        assert!(errors.is_empty(), "the probe's runtime does not check: {errors:?}");

        let at = TokenRange::token(start);
        let mut runtime = Self {
            sources,
            at,
            first_added_variable: VariableId(first_variable),
            functions: HashMap::default(),
            variables: HashMap::default(),
        };
        for id in (first_function..module.function_count()).map(FunctionId) {
            runtime.functions.insert(module[id].name.to_string(), (id, module[id].result.clone()));
        }
        for id in (first_variable..module.variables.len()).map(VariableId) {
            let name = module[id].name.to_string();
            match module[id].role {
                Role::Global => _ = runtime.variables.insert(name, module.read(id, at)),
                Role::Uniform | Role::Storage(_) => module[id].name = format!("{PREFIX}{name}").into(),
                _ => {}
            }
        }
        runtime
    }

    pub fn call(&self, name: &str, arguments: Vec<Expr>) -> Expr {
        let (id, result) = self.functions[name].clone();
        Expr::new(Op::Call(id), arguments, result, self.at)
    }

    pub fn variable(&self, name: &str) -> Expr {
        self.variables[name].clone()
    }

    pub fn uint(&self, number: u32) -> Expr {
        Expr::uint(number, self.at)
    }

    /// Whether the l-value `place` is a variable that an instrument added.
    pub fn is_added(&self, place: &Expr) -> bool {
        place.root().is_some_and(|id| id >= self.first_added_variable)
    }

    /// The span of a token range. `None` if the tokens are host code.
    pub fn span(&self, shader: &Shader, at: TokenRange) -> Option<Span> {
        let (span, _) = shader.stream.locate(at, self.sources);
        Some(span).filter(|span| !self.sources[span.file].is_host)
    }

    /// Whether the user wrote `function`. The entry point counts, since it runs the initialisers of the user's globals.
    pub fn is_users(&self, shader: &Shader, function: FunctionId) -> bool {
        function == shader.entry || self.span(shader, shader.module[function].at).is_some()
    }

    /// The source text of a token range, on one line, and truncated if it is long.
    pub fn text(&self, shader: &Shader, at: TokenRange) -> String {
        const MAX_CHARACTERS: usize = 60;
        let (span, _) = shader.stream.locate(at, self.sources);
        let words: Vec<_> = self.sources.snippet(span).split_whitespace().take(MAX_CHARACTERS).collect();
        let text = words.join(" ");
        match text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    pub fn run_first(&self, shader: &mut Shader, call: Expr) {
        shader.module[shader.entry].body.insert(0, Stmt::Eval(call));
    }

    /// Adds `call` to the end of the entry point, which a discarded fragment does not reach.
    pub fn run_last(&self, shader: &mut Shader, call: Expr) {
        shader.module[shader.entry].body.push(Stmt::Eval(call));
    }

    /// Adds `call` to the end of the entry point and before each `discard`.
    pub fn run_at_every_exit(&self, shader: &mut Shader, call: Expr) {
        shader.edit(|_, _, body| {
            replace_statements(body, &mut |statement, out| {
                if let Stmt::Discard(_) = statement {
                    out.push(Stmt::Eval(call.clone()));
                }
                out.push(statement);
            });
        });
        self.run_last(shader, call);
    }
}

/// The scalars and vectors that a value is made of, in order. The value must have no side effects.
pub fn leaves(value: Expr) -> Vec<Expr> {
    if value.ty.width() > 0 { vec![value] } else { value.parts().into_iter().flat_map(leaves).collect() }
}

pub fn float_leaves(value: Expr) -> impl Iterator<Item = Expr> {
    leaves(value).into_iter().filter(|leaf| leaf.ty.scalar() == Some(Scalar::Float))
}

/// Resizes a value to `width` components. A scalar is repeated, and a vector is truncated or padded with zeros.
pub fn resized(value: Expr, width: u8) -> Expr {
    let scalar = value.ty.scalar().expect("a leaf is made of numbers");
    let ty = Type::Vector(scalar, width);
    let at = value.at;
    match value.ty.width() {
        1 => value.cast(&ty),
        own if own >= width => value.leading(width),
        own => Expr::construct(ty, vec![value, Expr::filled(&Type::Vector(scalar, width - own), 0, at)], at),
    }
}
