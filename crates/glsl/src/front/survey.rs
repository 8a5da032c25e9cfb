//! What a host can learn about a shader from preprocessing alone, such as to choose its dialect.

use std::collections::HashSet;

use grimoire_diagnostics::{FileId, Sources, Span};

use super::lex::{CommentKind, Lexer, comments};
use super::preprocess::{IncludePaths, Preprocessor};
use super::token::{Symbol, Symbols, Token, TokenKind, sym};
use crate::check::analyse::{has_main, preprocess};
use crate::check::unit::Unit;
use crate::ir::types::Type;

/// What [`survey`] found in a stage's text.
pub struct Survey {
    /// The user's files, with all that they include.
    pub files: Vec<FileId>,
    /// Whether the preprocessed text has `void main`.
    pub has_main: bool,
    /// The uniforms that the files declare, even in inactive `#if` branches.
    pub uniforms: Vec<DeclaredUniform>,
    /// The attributes or the varyings that the preprocessed text declares as its inputs. A block counts under its own name.
    pub inputs: Vec<String>,
    /// The names that the preprocessed text has left defined as macros.
    pub macros: HashSet<String>,
    /// The names that `#if`, `#ifdef` and the like test.
    pub tested_macros: HashSet<String>,
    /// Every identifier and keyword in the preprocessed text.
    pub words: HashSet<String>,
    /// The span of each directive that the host handles, without its `#`.
    pub host_directives: Vec<Span>,
}

/// A uniform declaration that [`survey`] found.
pub struct DeclaredUniform {
    /// The uniform's name.
    pub name: String,
    /// The name of the uniform's type, or empty if that is not a built-in type.
    pub ty: String,
    /// The span of the name.
    pub span: Span,
}

impl DeclaredUniform {
    /// Whether the uniform is a `sampler2D`.
    pub fn is_sampler(&self) -> bool {
        self.ty == "sampler2D"
    }

    /// The trimmed text of the `//` comment on the declaration's line, or an empty string.
    pub fn comment<'a>(&self, sources: &'a Sources) -> &'a str {
        let line = sources[self.span.file].text[self.span.end as usize..].lines().next().unwrap_or_default();
        let comment = comments(line).find(|comment| comment.kind == CommentKind::Line);
        comment.map_or("", |comment| line[comment.inside].trim())
    }
}

/// Preprocesses a unit and reports what its text contains. Errors are ignored.
pub fn survey(unit: &Unit, include_paths: &IncludePaths, sources: &mut Sources) -> Survey {
    let mut preprocessor = Preprocessor::new(sources, include_paths);
    _ = preprocess(unit, &mut preprocessor);
    let has_main = has_main(&preprocessor.stream.tokens);
    let symbols = &preprocessor.stream.symbols;
    let words = preprocessor.stream.tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let words: foldhash::HashSet<_> = words.map(|token| token.symbol).collect();
    let words = words.into_iter().map(|word| symbols[word].into()).collect();
    let inputs = declared_inputs(&preprocessor.stream.tokens).map(|name| symbols[name].into()).collect();
    let macros = preprocessor.macro_names().map(|name| symbols[name].into()).collect();
    let host_directives = preprocessor.directives_for_host;
    let tested_macros = preprocessor.tested_macros.iter().map(|&name| symbols[name].into()).collect();
    let files = preprocessor.user_files;
    let uniforms = files
        .iter()
        .filter(|&&file| sources[file].text.contains("uniform"))
        .flat_map(|&file| declared_uniforms(file, &sources[file].text))
        .collect();
    Survey { files, has_main, uniforms, inputs, macros, tested_macros, words, host_directives }
}

/// A file's tokens after preprocessing, with a space after each. `None` if preprocessing fails, or if that text would not
/// lex to the same tokens.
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
    // Slicing panics on a span that splits a character or leaves its file, which lets the fuzz targets find one.
    for token in &stream.tokens {
        _ = sources.snippet(token.span);
    }
    let words = stream.tokens.iter().flat_map(|token| [&stream.symbols[token.symbol], " "]);
    // A stray character may lex differently beside a space, and a leading `#` would start a directive.
    let is_plain =
        stream.tokens.iter().all(|token| token.kind != TokenKind::Other && token.symbol != sym::HASH);
    (outcome.is_ok() && is_plain).then(|| words.collect())
}

/// The names in global declarations with `in`, `attribute` or, unless the text has attributes, `varying`.
fn declared_inputs(tokens: &[Token]) -> impl Iterator<Item = Symbol> {
    let has_attributes = tokens.iter().any(|token| token.symbol == sym::ATTRIBUTE);
    let mut depth = 0;
    let mut is_input = false;
    tokens.windows(2).filter_map(move |pair| {
        match pair[0].symbol {
            sym::OPEN_PAREN | sym::OPEN_BRACE | sym::OPEN_BRACKET => depth += 1,
            sym::CLOSE_PAREN | sym::CLOSE_BRACE | sym::CLOSE_BRACKET => depth -= 1,
            _ if depth > 0 => {}
            sym::SEMICOLON => is_input = false,
            sym::IN | sym::ATTRIBUTE => is_input = true,
            sym::VARYING => is_input = !has_attributes,
            name if is_input && pair[0].kind == TokenKind::Word && pair[1].kind != TokenKind::Word => {
                return Some(name);
            }
            _ => {}
        }
        None
    })
}

fn declared_uniforms(file: FileId, text: &str) -> Vec<DeclaredUniform> {
    let mut lexer = Lexer::new(file, text);
    let mut symbols = Symbols::default();
    let mut found = Vec::new();
    // `ty` is set inside a uniform declaration, and is empty until a type is seen. `word` is the previous token, if that was
    // an identifier.
    let mut ty = None::<String>;
    let mut word = None::<Token>;
    while let Some(token) = lexer.next(&mut symbols) {
        if let (Some(ty), Some(name), sym::COMMA | sym::SEMICOLON) = (&ty, word, token.symbol) {
            found.push(DeclaredUniform {
                name: symbols[name.symbol].into(),
                ty: ty.clone(),
                span: name.span,
            });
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
