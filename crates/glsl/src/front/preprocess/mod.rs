//! The preprocessor: macros, conditionals and includes, on tokens that remember where they were written.

mod condition;
mod directives;
mod estimate;
mod expand;
mod extension;
mod include;
mod pragma;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Sources, Span};

use super::lex::Lexer;
use super::token::{Symbol, Symbols, Token, TokenKind, sym};
use super::version::Version;
use crate::code;
use crate::front::stream::TokenStream;
use expand::Macro;

pub use include::IncludePaths;
pub use pragma::PragmaRule;

const MAX_TOKENS: usize = 8_000_000;

/// Preprocessing stopped after reporting an error, since errors in the rest of the text would mislead.
pub struct Stopped;

/// What the preprocessor records for a symbol index.
#[derive(Default)]
pub struct Notes {
    pub definitions: Vec<Definition>,
    /// Each use of a macro, with the span of the name in the macro's definition.
    pub macro_uses: Vec<(Span, Span)>,
    /// The span of the file name in each `#include`, with the file that it resolves to.
    pub includes: Vec<(Span, FileId)>,
}

pub struct Definition {
    pub name: Token,
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<Token>>,
    pub body: Vec<Token>,
}

pub struct Preprocessor<'a> {
    pub stream: TokenStream,
    pub diagnostics: Diagnostics,
    pub sources: &'a mut Sources,
    include_paths: &'a IncludePaths,
    pub pragma_rules: &'a [PragmaRule],
    /// Prefixes of directive names that the host handles. The preprocessor skips such directives.
    pub host_directives: &'a [String],
    /// The span of each skipped host directive, without its `#`.
    pub directives_for_host: Vec<Span>,
    /// A warning for each extension that is asked for and not provided. They are only worth giving beside an error.
    pub unknown_extensions: Vec<Diagnostic>,
    macros: HashMap<Symbol, Rc<Macro>>,
    /// The files read so far. An `#include` of such a file does nothing.
    files_seen: HashSet<FileId>,
    /// The user's files, in the order in which they begin.
    pub user_files: Vec<FileId>,
    /// The names that `#if`, `#ifdef` and the like test, even in inactive branches.
    pub tested_macros: HashSet<Symbol>,
    /// Set when recording for a symbol index. A directive or a macro with an error is then skipped, so that the text after
    /// it can still be parsed.
    pub notes: Option<Notes>,
    include_depth: usize,
    /// The number of tokens that macro expansion has handled, including tokens that were expanded further.
    expansion_work: usize,
    /// For each file that has had a `#line`, what is added to a line's real number to give `__LINE__`.
    line_offsets: HashMap<FileId, i64>,
}

/// The version that a file asks for in its first directive.
pub fn declared_version(file: FileId, sources: &Sources, symbols: &mut Symbols) -> Option<Version> {
    let mut lexer = Lexer::new(file, &sources[file].text);
    let [hash, word, number] = [lexer.next(symbols)?, lexer.next(symbols)?, lexer.next(symbols)?];
    if hash.symbol != sym::HASH || &symbols[word.symbol] != "version" {
        return None;
    }
    Version::from_number(symbols[number.symbol].parse().ok()?)
}

impl<'a> Preprocessor<'a> {
    pub fn new(sources: &'a mut Sources, include_paths: &'a IncludePaths) -> Self {
        Self {
            stream: TokenStream::default(),
            diagnostics: Diagnostics::default(),
            sources,
            include_paths,
            pragma_rules: &[],
            host_directives: &[],
            directives_for_host: Vec::new(),
            unknown_extensions: Vec::new(),
            macros: HashMap::default(),
            user_files: Vec::new(),
            files_seen: HashSet::default(),
            tested_macros: HashSet::default(),
            notes: None,
            include_depth: 0,
            expansion_work: 0,
            line_offsets: HashMap::default(),
        }
    }

    pub fn define_version(&mut self, version: Version) {
        self.define("__VERSION__", &version.number.to_string());
        self.define("__FILE__", "0");
        self.define("GL_FRAGMENT_PRECISION_HIGH", "1");
        self.define(if version.is_es() { "GL_ES" } else { "GL_core_profile" }, "1");
        if version.number == 100 {
            for extension in extension::ES_EXTENSIONS {
                self.define(extension, "1");
            }
        }
    }

    /// Defines a macro from outside the shader's text. The value can hold tokens, never directives.
    pub fn define(&mut self, name: &str, value: &str) {
        let file = self.sources.add_host(&format!("definition `{value}`"), value);
        let mut lexer = Lexer::new(file, value);
        let body = std::iter::from_fn(|| lexer.next(&mut self.stream.symbols)).collect();
        let definition = Macro { parameters: None, body, span: Span::new(file, 0..0) };
        self.macros.insert(self.stream.symbols.intern(name), Rc::new(definition));
    }

    pub fn macro_names(&self) -> impl Iterator<Item = Symbol> {
        self.macros.keys().copied()
    }

    /// Preprocesses `files` as one text, appends an end token, and returns the index of the text's first token.
    pub fn part(&mut self, files: &[FileId]) -> Result<usize, Stopped> {
        let start = self.stream.tokens.len();
        for &file in files {
            self.file(file)?;
        }
        let last = self.stream.tokens[start..].last().map(|token| self.stream.visible_span(token));
        let span = last.unwrap_or(Span::new(files[files.len() - 1], 0..0));
        self.mark(Span { start: span.end, ..span });
        Ok(start)
    }

    /// Appends an end token with this span and returns its index, so that something that is not GLSL text can have a token
    /// range.
    pub fn mark(&mut self, span: Span) -> usize {
        self.stream.tokens.push(Token {
            kind: TokenKind::End,
            symbol: sym::END,
            span,
            expansion: None,
            starts_line: true,
            follows_space: true,
            is_inert: false,
        });
        self.stream.tokens.len() - 1
    }

    fn file(&mut self, file: FileId) -> Result<(), Stopped> {
        if self.files_seen.insert(file) && !self.sources[file].is_host {
            self.user_files.push(file);
        }
        let text = self.sources[file].text.clone();
        let mut lexer = Lexer::new(file, &text);
        let mut groups = directives::Conditionals::default();
        // Tokens are held back across conditionals, since a macro's arguments may span them.
        let mut pending = Vec::new();
        let mut next = lexer.next(&mut self.stream.symbols);
        self.warn_of_swallowed_lines(&mut lexer, &groups);
        while let Some(first) = next {
            let is_directive = first.starts_line && first.symbol == sym::HASH;
            let mut directive = Vec::new();
            loop {
                let token = next.take().expect("a line starts with a token");
                if is_directive {
                    directive.push(token);
                } else if groups.is_active() {
                    pending.push(token);
                }
                if self.stream.tokens.len() + pending.len() + directive.len() > MAX_TOKENS {
                    return Err(self.too_many_tokens(token.span));
                }
                next = lexer.next(&mut self.stream.symbols);
                if next.is_none_or(|token| token.starts_line) {
                    break;
                }
            }
            if is_directive {
                let outcome = self.directive(&directive, &mut groups, &mut pending);
                self.forgive(outcome)?;
            }
            self.warn_of_swallowed_lines(&mut lexer, &groups);
        }
        self.flush(&mut pending)?;
        let outcome = self.require_closed(lexer.unclosed_comment, &groups);
        self.forgive(outcome)
    }

    fn warn_of_swallowed_lines(&mut self, lexer: &mut Lexer, groups: &directives::Conditionals) {
        for backslash in std::mem::take(&mut lexer.swallowing_backslashes) {
            if !groups.is_active() {
                continue;
            }
            let before = &self.sources[backslash.file].text[..backslash.start as usize];
            let advice = if before.ends_with(|character: char| !character.is_ascii()) {
                "in Shift-JIS, GBK and Big5, a character can end in the byte of a `\\`; save the file as UTF-8"
            } else {
                "take the `\\` away, or put something after it"
            };
            let message = "this `\\` makes the next line a part of the comment";
            self.report(Diagnostic::warning(code::CONTINUED_COMMENT, message).at(backslash).note(advice));
        }
    }

    fn forgive(&self, outcome: Result<(), Stopped>) -> Result<(), Stopped> {
        if self.notes.is_some() { Ok(()) } else { outcome }
    }

    fn require_closed(
        &mut self,
        comment: Option<Span>,
        groups: &directives::Conditionals,
    ) -> Result<(), Stopped> {
        if let Some(opening) = comment {
            return Err(self.stop(
                Diagnostic::error(code::SHADER_SYNTAX, "this comment is never closed with `*/`").at(opening),
            ));
        }
        match groups.innermost() {
            Some(opening) => Err(self.stop(
                Diagnostic::error(code::INVALID_DIRECTIVE, "this conditional has no `#endif`").at(opening),
            )),
            None => Ok(()),
        }
    }

    fn flush(&mut self, pending: &mut Vec<Token>) -> Result<(), Stopped> {
        let unexpanded = self.notes.is_some().then(|| pending.clone());
        let expanded =
            self.expand(std::mem::take(pending), false).or_else(|stopped| unexpanded.ok_or(stopped))?;
        self.stream.tokens.extend(expanded);
        Ok(())
    }

    fn note_tested(&mut self, tokens: &[Token]) {
        let words = tokens.iter().filter(|token| token.kind == TokenKind::Word);
        for word in words {
            self.tested_macros.insert(word.symbol);
            self.note_use(word);
        }
    }

    fn note_use(&mut self, word: &Token) {
        if let Some(notes) = &mut self.notes
            && let Some(definition) = self.macros.get(&word.symbol)
        {
            notes.macro_uses.push((word.span, definition.span));
        }
    }

    fn text(&self, token: &Token) -> &str {
        &self.stream.symbols[token.symbol]
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics
            .push(self.stream.with_include_chain(self.stream.at_pragma(diagnostic), self.sources));
    }

    fn stop(&mut self, diagnostic: Diagnostic) -> Stopped {
        self.report(diagnostic);
        Stopped
    }

    fn too_many_tokens(&mut self, place: Span) -> Stopped {
        let millions = MAX_TOKENS / 1_000_000;
        self.stop(
            Diagnostic::error(
                code::LIMIT_EXCEEDED,
                format!("the shader grows past the limit of {millions} million tokens here"),
            )
            .at(place),
        )
    }
}
