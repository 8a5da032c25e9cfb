//! What can be told about a shader before its dialect is known.

use std::collections::HashSet;

use grimoire_diagnostics::{FileId, Sources, Span};

use super::lex::Lexer;
use super::preprocess::{IncludePaths, Preprocessor};
use super::token::{Symbols, TokenKind, sym};
use crate::check::analyse::{Unit, has_main, preprocess};
use crate::ir::types::Type;

pub struct Survey {
    /// The user's, includes too.
    pub files: Vec<FileId>,
    /// After preprocessing.
    pub has_main: bool,
    /// Whatever branch of a conditional they are in.
    pub uniforms: Vec<Declared>,
    /// The names that its conditionals ask about.
    pub tested_macros: HashSet<String>,
    /// Every word of the text, after preprocessing.
    pub words: HashSet<String>,
    /// The directives that GLSL does not have, each without its `#`.
    pub host_directives: Vec<Span>,
}

pub struct Declared {
    pub name: String,
    /// The word for its type, or nothing if that is not one of GLSL's.
    pub ty: String,
    pub span: Span,
}

impl Declared {
    pub fn is_sampler(&self) -> bool {
        self.ty == "sampler2D"
    }

    /// What follows `//` on its line, trimmed.
    pub fn comment<'a>(&self, sources: &'a Sources) -> &'a str {
        let line = sources[self.span.file].text[self.span.end as usize..].lines().next().unwrap_or_default();
        line.split_once("//").map_or("", |(_, comment)| comment.trim())
    }
}

pub fn survey(unit: &Unit, include_paths: &IncludePaths, sources: &mut Sources) -> Survey {
    let mut preprocessor = Preprocessor::new(sources, include_paths);
    _ = preprocess(unit, &mut preprocessor);
    let has_main = has_main(&preprocessor.stream.tokens);
    let symbols = &preprocessor.stream.symbols;
    let words = preprocessor.stream.tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let words: foldhash::HashSet<_> = words.map(|token| token.symbol).collect();
    let words = words.into_iter().map(|word| symbols[word].into()).collect();
    let host_directives = preprocessor.directives_for_host;
    let tested_macros = preprocessor.tested_macros.iter().map(|&name| symbols[name].into()).collect();
    let files = preprocessor.user_files;
    let uniforms = files
        .iter()
        .filter(|&&file| sources[file].text.contains("uniform"))
        .flat_map(|&file| declared_uniforms(file, &sources[file].text))
        .collect();
    Survey { files, has_main, uniforms, tested_macros, words, host_directives }
}

/// One file's tokens after preprocessing, with a space after each. `None` if it has a fault.
pub fn preprocessed(
    file: FileId,
    sources: &mut Sources,
    diagnostics: &mut grimoire_diagnostics::Diagnostics,
) -> Option<String> {
    let include_paths = IncludePaths::default();
    let mut preprocessor = Preprocessor::new(sources, &include_paths);
    let outcome = preprocessor.part(&[file]);
    let Preprocessor { stream, diagnostics: found, .. } = preprocessor;
    diagnostics.extend(found);
    for token in &stream.tokens {
        _ = sources.snippet(token.span);
    }
    let words = stream.tokens.iter().flat_map(|token| [&stream.symbols[token.symbol], " "]);
    // A stray character may mean something else beside a space, and a leading `#` would be a directive.
    let is_plain =
        stream.tokens.iter().all(|token| token.kind != TokenKind::Other && token.symbol != sym::HASH);
    (outcome.is_ok() && is_plain).then(|| words.collect())
}

fn declared_uniforms(file: FileId, text: &str) -> Vec<Declared> {
    let mut lexer = Lexer::new(file, text);
    let mut symbols = Symbols::default();
    let mut found = Vec::new();
    // Within a declaration, its type as far as that is known; and the word before the present token.
    let mut ty = None::<String>;
    let mut word = None::<super::token::Token>;
    while let Some(token) = lexer.next(&mut symbols) {
        if let (Some(ty), Some(name), sym::COMMA | sym::SEMICOLON) = (&ty, word, token.symbol) {
            found.push(Declared { name: symbols[name.symbol].into(), ty: ty.clone(), span: name.span });
        }
        let text = &symbols[token.symbol];
        match (token.symbol, &mut ty) {
            (sym::UNIFORM, _) => ty = Some(String::new()),
            (sym::SEMICOLON | sym::ASSIGN | sym::OPEN_BRACE, _) => ty = None,
            (_, Some(known)) if known.is_empty() && Type::named(text).is_some() => *known = text.into(),
            _ => {}
        }
        word = (token.kind == TokenKind::Word).then_some(token);
    }
    found
}
