//! The names that a stage declares and where it uses them, even if its text is broken.

use std::collections::{BTreeMap, BTreeSet};

use super::analyse::{Trees, Unit, preprocess};
use super::check::{Checker, Named};
use super::fault::Stream;
use super::preprocess::{IncludePaths, Preprocessor};
use super::token::At;
use super::tree::{Function, Module, Role};
use crate::source::{Sources, Span};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NameKind {
    /// A local, a parameter, a global, a uniform or a varying.
    Variable,
    /// One overload.
    Function,
    /// A struct.
    Type,
}

pub struct Declaration {
    pub name: String,
    pub kind: NameKind,
    /// As GLSL would declare it.
    pub signature: String,
    pub uses: BTreeSet<Span>,
}

/// The user's names, by the place of their declaration. Stages that share a file add to the same entries.
pub type Outline = BTreeMap<Span, Declaration>;

struct Collector<'a> {
    stream: &'a Stream,
    sources: &'a Sources,
    outline: &'a mut Outline,
}

pub fn add_to_outline(
    outline: &mut Outline,
    unit: &Unit,
    include_paths: &IncludePaths,
    sources: &mut Sources,
) {
    let mut preprocessor = Preprocessor::new(sources, include_paths);
    preprocessor.goes_on_after_faults = true;
    // The place of what is declared outside the text.
    preprocessor.mark(Span::new(unit.files[0], 0..0));
    let Ok(parts) = preprocess(unit, &mut preprocessor) else { return };
    let stream = preprocessor.stream;
    let mut faults = Vec::new();
    let trees = Trees::parse(&parts, &stream, &mut faults);
    let mut module = Module::default();
    let mut checker = Checker::new(&mut module, &stream, &mut faults, unit.stage, parts.version);
    trees.check(&mut checker, unit, &stream);
    let mentions = checker.mentions;
    Collector { stream: &stream, sources, outline }.collect(&module, &mentions);
}

impl Collector<'_> {
    fn collect(&mut self, module: &Module, mentions: &[(At, Named)]) {
        for variable in module.variables.iter().filter(|variable| !matches!(variable.role, Role::BuiltIn)) {
            let signature = format!("{} {}", variable.ty, variable.name);
            self.declare(variable.at, &variable.name, NameKind::Variable, signature);
        }
        for function in &module.functions {
            self.declare(function.at, &function.name, NameKind::Function, signature_of(module, function));
        }
        for &(at, named) in mentions {
            let declared = match named {
                Named::Variable(id) => module[id].at,
                Named::Function(id) => module[id].at,
                Named::Type(declared) => declared,
            };
            if at == declared {
                let name = self.word_at(at).to_owned();
                self.declare(at, &name, NameKind::Type, format!("struct {name}"));
            } else if let Some((declared, used)) = self.place(declared).zip(self.place(at))
                && let Some(declaration) = self.outline.get_mut(&declared)
            {
                declaration.uses.insert(used);
            }
        }
    }

    fn word_at(&self, at: At) -> &str {
        &self.stream.symbols[self.stream.tokens[at.first as usize].symbol]
    }

    /// `None` in the host's text.
    fn place(&self, at: At) -> Option<Span> {
        let (span, _) = self.stream.locate(at, self.sources);
        Some(span).filter(|span| !self.sources[span.file].is_host)
    }

    /// What has no name in the text, such as a uniform of the scene, is left out.
    fn declare(&mut self, at: At, name: &str, kind: NameKind, signature: String) {
        if let Some(span) = self.place(at).filter(|_| self.word_at(at) == name) {
            let declaration = Declaration { name: name.into(), kind, signature, uses: BTreeSet::new() };
            self.outline.entry(span).or_insert(declaration);
        }
    }
}

fn signature_of(module: &Module, function: &Function) -> String {
    let mut parameters = Vec::new();
    for &(id, direction) in &function.parameters {
        parameters.push(format!("{}{}", direction.prefix(), module[id].ty));
    }
    format!("{} {}({})", function.result, function.name, parameters.join(", "))
}
