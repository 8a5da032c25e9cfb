//! Recursive descent from tokens to the syntax tree. It recovers at statements, to report many faults at once.

mod declaration;
mod expression;
mod number;
mod slips;
mod statement;

pub use number::number_value;

use super::syntax::{Expr, Name, Stmt};
use super::token::{At, Symbol, Token, TokenKind, sym};
use super::version::Version;
use crate::MAX_NESTING;
use crate::check::fault::{Fault, Stream};
use crate::ir::types::Type;

pub const TOO_DEEP: &str = "this nests deeper than the limit of";

/// The tree of a text, whatever its faults.
pub struct Items {
    pub statements: Vec<Stmt>,
    /// The parser lost track of the braces. Faults after that are not reported, since they would mislead.
    pub is_guessed: bool,
}

/// Parses the part of the stream that begins at `start`.
pub fn parse(stream: &Stream, start: usize, version: Version, faults: &mut Vec<Fault>) -> Items {
    let mut parser = Parser::new(stream, start, version, faults);
    let mut statements = Vec::new();
    while !parser.at_end() {
        parser.closes_braces = false;
        statements.push(parser.recovering(Parser::top_level));
    }
    Items { statements, is_guessed: parser.is_lost }
}

/// For a part of the stream that is one expression and no more. `None` after a fault.
pub fn parse_expression(
    stream: &Stream,
    start: usize,
    version: Version,
    faults: &mut Vec<Fault>,
) -> Option<Expr> {
    let mut parser = Parser::new(stream, start, version, faults);
    let expr = parser.expression().ok()?;
    if parser.at_end() { Some(expr) } else { parser.expected("an operator").ok() }
}

/// A syntax error has been recorded.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    stream: &'a Stream,
    position: usize,
    version: Version,
    faults: &'a mut Vec<Fault>,
    depth: usize,
    /// Operators in the left-leaning chains being read: each adds a level to the tree without nesting.
    chain: usize,
    is_lost: bool,
    /// A function has begun inside another, so the open blocks end before it.
    closes_braces: bool,
    /// The text is past a limit, and no more of it is read.
    gave_up: bool,
}

impl<'a> Parser<'a> {
    fn new(stream: &'a Stream, position: usize, version: Version, faults: &'a mut Vec<Fault>) -> Self {
        Self {
            stream,
            position,
            version,
            faults,
            depth: 0,
            chain: 0,
            is_lost: false,
            closes_braces: false,
            gave_up: false,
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

    fn here(&self) -> At {
        At::token(self.position)
    }

    fn previous(&self) -> At {
        At::token(self.position.saturating_sub(1))
    }

    fn since(&self, start: At) -> At {
        start.to(self.previous())
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.stream.symbols[symbol]
    }

    fn advance(&mut self) -> At {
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

    fn report(&mut self, fault: Fault) {
        if !self.is_lost {
            self.faults.push(fault);
        }
    }

    fn fail<T>(&mut self, fault: Fault) -> Parsed<T> {
        self.report(self.fault_of_macro().unwrap_or(fault));
        Err(Reported)
    }

    /// Reports the last fault that can be trusted.
    fn lose_track(&mut self, fault: Fault) {
        self.report(fault);
        self.is_lost = true;
    }

    fn give_up<T>(&mut self, fault: Fault) -> Parsed<T> {
        self.lose_track(fault);
        self.gave_up = true;
        Err(Reported)
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let token = self.token(0);
        let here = self.here();
        let text = self.text(token.symbol);
        match token.kind {
            TokenKind::End => Fault::new(here, format!("expected {wanted}, but the shader ends here")),
            TokenKind::Other if text.starts_with(['"', '\'']) => {
                Fault::new(here, "GLSL has no text in quotes")
            }
            TokenKind::Other => {
                Fault::new(here, format!("the character {text:?} cannot be used outside a comment"))
            }
            _ => Fault::new(here, format!("expected {wanted}, but found `{text}`")),
        }
    }

    fn expected<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.fail(self.unexpected(wanted))
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<At> {
        if self.peek() == symbol {
            Ok(self.advance())
        } else {
            self.expected(&format!("`{}`", self.text(symbol)))
        }
    }

    fn close(&mut self, symbol: Symbol, opening: At) -> Parsed<()> {
        if self.take(symbol) {
            return Ok(());
        }
        self.fail(self.unexpected(&format!("`{}`", self.text(symbol))).label(opening, "to close this"))
    }

    /// A `;` missing at the end of a line is reported there, and parsing goes on as if it were present.
    fn end_statement(&mut self) -> Parsed<()> {
        if self.take(sym::SEMICOLON) {
            return Ok(());
        }
        let next = self.token(0);
        if next.kind == TokenKind::Other || !(next.starts_line || next.symbol == sym::CLOSE_BRACE) {
            return self.expected("`;`");
        }
        self.report(Fault::new(self.previous(), "a `;` is missing after this"));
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
        token.kind == TokenKind::Word && !self.is_keyword(token.symbol)
    }

    fn name(&mut self, wanted: &str) -> Parsed<Name> {
        if self.is_name(0) {
            Ok(Name { symbol: self.peek(), at: self.advance() })
        } else {
            self.expected(wanted)
        }
    }

    /// A name being declared. Types that only some versions have are ordinary names, which it may hide.
    fn new_name(&mut self) -> Parsed<Name> {
        let text = self.text(self.peek());
        let is_in_every_version = || {
            !text.starts_with(['d', 'u']) && !["x", "sampler", "image"].iter().any(|part| text.contains(part))
        };
        if self.is_keyword(self.peek()) || Type::named(text).is_some() && is_in_every_version() {
            return self.fail(Fault::new(
                self.here(),
                format!("`{text}` is a keyword, so it cannot be used as a name"),
            ));
        }
        self.name("a name")
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return self.give_up(Fault::new(self.here(), format!("{TOO_DEEP} {MAX_NESTING}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn recovering(&mut self, parse: fn(&mut Self) -> Parsed<Stmt>) -> Stmt {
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

    /// Moves to the end of the statement that began at `start`, which lies beyond the fault.
    fn skip_statement(&mut self, start: usize) {
        let fault = self.position;
        let mut braces = 0;
        let mut parens = 0;
        let is_loop = self.stream.tokens[start].symbol == sym::FOR;
        self.position = start;
        while !self.at_end() {
            let symbol = self.peek();
            let is_past_fault = self.position >= fault;
            if symbol == sym::CLOSE_BRACE && braces == 0 && is_past_fault && self.position > start {
                return;
            }
            self.position += 1;
            braces += i32::from(symbol == sym::OPEN_BRACE) - i32::from(symbol == sym::CLOSE_BRACE);
            parens += i32::from(symbol == sym::OPEN_PAREN) - i32::from(symbol == sym::CLOSE_PAREN);
            let ends = symbol == sym::CLOSE_BRACE || symbol == sym::SEMICOLON && !(is_loop && parens > 0);
            if ends && braces <= 0 && is_past_fault && self.peek() != sym::ELSE {
                return;
            }
        }
    }
}
