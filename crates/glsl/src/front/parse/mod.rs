//! A recursive-descent parser from tokens to the syntax tree. The parser recovers at statement boundaries, to report many
//! errors at once.

mod declaration;
mod expression;
mod number;
mod statement;
mod typos;

pub use number::number_value;

use super::syntax::{Expr, Name, Stmt};
use super::token::{Symbol, Token, TokenKind, TokenRange, sym};
use super::version::Version;
use crate::check::error::Error;
use crate::front::stream::TokenStream;
use crate::ir::types::Type;
use crate::{MAX_NESTING, code};

/// The top-level items of a text, even if it has syntax errors.
pub struct ParsedItems {
    pub statements: Vec<Stmt>,
    /// The parser lost track of the braces. Later errors are not reported, since they would mislead.
    pub lost_track: bool,
}

/// Parses the part of the stream that begins at `start`.
pub fn parse(stream: &TokenStream, start: usize, version: Version, errors: &mut Vec<Error>) -> ParsedItems {
    let mut parser = Parser::new(stream, start, version, errors);
    let mut statements = Vec::new();
    while !parser.at_end() {
        parser.closes_braces = false;
        statements.push(parser.recovering(Parser::top_level));
    }
    ParsedItems { statements, lost_track: parser.is_lost }
}

/// Parses a part of the stream that must be exactly one expression. `None` after an error.
pub fn parse_expression(
    stream: &TokenStream,
    start: usize,
    version: Version,
    errors: &mut Vec<Error>,
) -> Option<Expr> {
    let mut parser = Parser { subject: "it", ..Parser::new(stream, start, version, errors) };
    let expr = parser.expression().ok()?;
    if parser.at_end() { Some(expr) } else { parser.expected("an operator").ok() }
}

/// A syntax error has been recorded.
struct Reported;

type ParseResult<T> = Result<T, Reported>;

struct Parser<'a> {
    stream: &'a TokenStream,
    position: usize,
    version: Version,
    errors: &'a mut Vec<Error>,
    depth: usize,
    /// The length of the left-associative operator chain being parsed. Each operator deepens the tree without recursion in
    /// the parser.
    chain: usize,
    is_lost: bool,
    /// A function definition began inside another function, so the open blocks are closed before the definition.
    closes_braces: bool,
    /// The text exceeds a limit, so parsing has stopped.
    gave_up: bool,
    /// How messages refer to the text as a whole.
    subject: &'static str,
}

impl<'a> Parser<'a> {
    fn new(stream: &'a TokenStream, position: usize, version: Version, errors: &'a mut Vec<Error>) -> Self {
        Self {
            stream,
            position,
            version,
            errors,
            depth: 0,
            chain: 0,
            is_lost: false,
            closes_braces: false,
            gave_up: false,
            subject: "the shader",
        }
    }

    fn token(&self, ahead: usize) -> &Token {
        let tokens = &self.stream.tokens[self.position..];
        let end = tokens.iter().take(ahead).position(|token| token.kind == TokenKind::End);
        &tokens[end.unwrap_or(ahead)]
    }

    fn peek(&self) -> Symbol {
        self.stream.tokens[self.position].symbol
    }

    fn at_end(&self) -> bool {
        self.gave_up || self.token(0).kind == TokenKind::End
    }

    fn here(&self) -> TokenRange {
        TokenRange::token(self.position)
    }

    fn previous(&self) -> TokenRange {
        TokenRange::token(self.position.saturating_sub(1))
    }

    fn since(&self, start: TokenRange) -> TokenRange {
        start.to(self.previous())
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.stream.symbols[symbol]
    }

    fn advance(&mut self) -> TokenRange {
        let at = self.here();
        if self.token(0).kind != TokenKind::End {
            self.position += 1;
        }
        at
    }

    fn take(&mut self, symbol: Symbol) -> bool {
        // Not `position += usize::from(found)`, which rustc 1.95 miscompiles when a caller branches on `found`:
        // https://github.com/rust-lang/rust/issues/158206
        if self.peek() != symbol {
            return false;
        }
        self.position += 1;
        true
    }

    fn report(&mut self, error: Error) {
        if !self.is_lost {
            self.errors.push(error);
        }
    }

    fn fail<T>(&mut self, error: Error) -> ParseResult<T> {
        self.report(self.error_of_macro().unwrap_or(error));
        Err(Reported)
    }

    /// Reports an error and suppresses all later errors, which could not be trusted.
    fn lose_track(&mut self, error: Error) {
        self.report(error);
        self.is_lost = true;
    }

    fn give_up<T>(&mut self, error: Error) -> ParseResult<T> {
        self.lose_track(error);
        self.gave_up = true;
        Err(Reported)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let token = self.token(0);
        let here = self.here();
        let text = self.text(token.symbol);
        match token.kind {
            TokenKind::End => Error::new(
                code::SHADER_SYNTAX,
                here,
                format!("expected {wanted}, but {} ends here", self.subject),
            ),
            TokenKind::Other if text.starts_with(['"', '\'']) => {
                Error::new(code::SHADER_SYNTAX, here, "GLSL has no text in quotes")
            }
            TokenKind::Other => Error::new(
                code::SHADER_SYNTAX,
                here,
                format!("the character {text:?} cannot be used outside a comment"),
            ),
            _ => Error::new(code::SHADER_SYNTAX, here, format!("expected {wanted}, but found `{text}`")),
        }
    }

    fn expected<T>(&mut self, wanted: &str) -> ParseResult<T> {
        self.fail(self.unexpected(wanted))
    }

    fn expect(&mut self, symbol: Symbol) -> ParseResult<TokenRange> {
        if self.peek() == symbol {
            Ok(self.advance())
        } else {
            self.expected(&format!("`{}`", self.text(symbol)))
        }
    }

    fn close(&mut self, symbol: Symbol, opening: TokenRange) -> ParseResult<()> {
        if self.take(symbol) {
            return Ok(());
        }
        self.fail(self.unexpected(&format!("`{}`", self.text(symbol))).label(opening, "to close this"))
    }

    /// A `;` missing at the end of a line is reported there, and parsing goes on as if it were present.
    fn end_statement(&mut self) -> ParseResult<()> {
        if self.take(sym::SEMICOLON) {
            return Ok(());
        }
        let next = self.token(0);
        if next.kind == TokenKind::Other || !(next.starts_line || next.symbol == sym::CLOSE_BRACE) {
            return self.expected("`;`");
        }
        self.report(Error::new(code::SHADER_SYNTAX, self.previous(), "a `;` is missing after this"));
        Ok(())
    }

    fn is_keyword(&self, symbol: Symbol) -> bool {
        match symbol {
            sym::IF | sym::ELSE | sym::FOR | sym::WHILE | sym::DO | sym::SWITCH | sym::DEFAULT => true,
            sym::BREAK
            | sym::CONTINUE
            | sym::RETURN
            | sym::DISCARD
            | sym::STRUCT
            | sym::TRUE
            | sym::FALSE => true,
            sym::CONST | sym::IN | sym::OUT | sym::INOUT | sym::UNIFORM | sym::ATTRIBUTE | sym::VARYING => {
                true
            }
            sym::PRECISION | sym::HIGHP | sym::MEDIUMP | sym::LOWP | sym::INVARIANT => true,
            sym::CASE | sym::LAYOUT => self.version.number > 120,
            _ => false,
        }
    }

    fn is_name(&self, ahead: usize) -> bool {
        let token = self.token(ahead);
        // A host's uniform may be called `layout`, which old versions allow.
        let is_plain_layout = token.symbol == sym::LAYOUT
            && self.token(ahead + 1).kind == TokenKind::Punctuation
            && self.token(ahead + 1).symbol != sym::OPEN_PAREN;
        token.kind == TokenKind::Word && (is_plain_layout || !self.is_keyword(token.symbol))
    }

    fn name(&mut self, wanted: &str) -> ParseResult<Name> {
        if self.is_name(0) {
            Ok(Name { symbol: self.peek(), at: self.advance() })
        } else {
            self.expected(wanted)
        }
    }

    /// Parses the name in a declaration. A built-in type that only some GLSL versions have counts as an ordinary name, and
    /// may be shadowed.
    fn new_name(&mut self) -> ParseResult<Name> {
        let text = self.text(self.peek());
        let is_in_every_version = || {
            !text.starts_with(['d', 'u']) && !["x", "sampler", "image"].iter().any(|part| text.contains(part))
        };
        if self.is_keyword(self.peek()) || Type::named(text).is_some() && is_in_every_version() {
            return self.fail(Error::new(
                code::RESERVED_NAME,
                self.here(),
                format!("`{text}` is a keyword, so it cannot be used as a name"),
            ));
        }
        self.name("a name")
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth >= MAX_NESTING {
            return self.give_up(Error::new(
                code::LIMIT_EXCEEDED,
                self.here(),
                format!("this nests deeper than the limit of {MAX_NESTING}"),
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn recovering(&mut self, parse: fn(&mut Self) -> ParseResult<Stmt>) -> Stmt {
        let start = self.position;
        self.chain = 0;
        parse(self).unwrap_or_else(|Reported| {
            if self.closes_braces && self.depth > 0 {
                self.position = start;
                return Stmt::Empty;
            }
            self.skip_statement(start);
            let words =
                self.stream.tokens[start..self.position].iter().filter(|token| token.kind == TokenKind::Word);
            Stmt::Broken(words.map(|token| token.symbol).collect())
        })
    }

    /// Skips to the end of the statement that began at `start` and contains the current error.
    fn skip_statement(&mut self, start: usize) {
        let error_position = self.position;
        let mut braces = 0;
        let mut parens = 0;
        let is_loop = self.stream.tokens[start].symbol == sym::FOR;
        self.position = start;
        while !self.at_end() {
            let symbol = self.peek();
            let is_past_error = self.position >= error_position;
            if symbol == sym::CLOSE_BRACE && braces == 0 && is_past_error && self.position > start {
                return;
            }
            self.position += 1;
            braces += i32::from(symbol == sym::OPEN_BRACE) - i32::from(symbol == sym::CLOSE_BRACE);
            parens += i32::from(symbol == sym::OPEN_PAREN) - i32::from(symbol == sym::CLOSE_PAREN);
            let ends = symbol == sym::CLOSE_BRACE || symbol == sym::SEMICOLON && !(is_loop && parens > 0);
            if ends && braces <= 0 && is_past_error && self.peek() != sym::ELSE {
                return;
            }
        }
    }
}
