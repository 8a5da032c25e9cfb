//! The functions and variables of `probe.glsl`, as a part of one stage.

use foldhash::HashMap;
use grimoire_diagnostics::{Sources, Span};

use super::PREFIX;
use crate::check::Checker;
use crate::check::analyse::Shader;
use crate::front::parse::parse;
use crate::front::token::At;
use crate::front::version::Version;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::replace_statements;

const VERSION: Version = Version { number: 460 };

pub struct Kit<'a> {
    pub sources: &'a Sources,
    /// The place of all the code that is added.
    pub at: At,
    first_added_variable: VariableId,
    functions: HashMap<String, (FunctionId, Type)>,
    variables: HashMap<String, Expr>,
}

impl<'a> Kit<'a> {
    pub fn check(shader: &mut Shader, start: usize, sources: &'a Sources) -> Self {
        let Shader { module, stream, stage, .. } = shader;
        let first_function = module.function_count();
        let first_variable = module.variables.len();
        let mut faults = Vec::new();
        let items = parse(stream, start, VERSION, &mut faults);
        Checker::new(module, stream, &mut faults, *stage, VERSION).items(&items.statements);
        assert!(faults.is_empty(), "the probe's kit does not check: {faults:?}");

        let at = At::token(start);
        let mut kit = Self {
            sources,
            at,
            first_added_variable: VariableId(first_variable),
            functions: HashMap::default(),
            variables: HashMap::default(),
        };
        for id in (first_function..module.function_count()).map(FunctionId) {
            kit.functions.insert(module[id].name.to_string(), (id, module[id].result.clone()));
        }
        for id in (first_variable..module.variables.len()).map(VariableId) {
            let name = module[id].name.to_string();
            match module[id].role {
                Role::Global => _ = kit.variables.insert(name, module.read(id, at)),
                Role::Uniform | Role::Storage(_) => module[id].name = format!("{PREFIX}{name}").into(),
                _ => {}
            }
        }
        kit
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

    /// Whether it names a variable that an instrument has added.
    pub fn is_added(&self, place: &Expr) -> bool {
        place.root().is_some_and(|id| id >= self.first_added_variable)
    }

    /// Where the user wrote something. `None` if it is the host's.
    pub fn span(&self, shader: &Shader, at: At) -> Option<Span> {
        let (span, _) = shader.stream.locate(at, self.sources);
        Some(span).filter(|span| !self.sources[span.file].is_host)
    }

    /// The entry point counts, since it runs the initialisers of the user's globals.
    pub fn is_users(&self, shader: &Shader, function: FunctionId) -> bool {
        function == shader.entry || self.span(shader, shader.module[function].at).is_some()
    }

    /// As it is written, on one line, and cut short if it is long.
    pub fn text(&self, shader: &Shader, at: At) -> String {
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

    /// It does not run for a fragment that is discarded.
    pub fn run_last(&self, shader: &mut Shader, call: Expr) {
        shader.module[shader.entry].body.push(Stmt::Eval(call));
    }

    /// At the end, and before each `discard`.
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

/// A scalar is repeated. A vector is cut, or filled with zeros.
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
