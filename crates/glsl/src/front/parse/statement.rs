//! Statements.

use super::{ParseResult, Parser, Reported};
use crate::check::error::Error;
use crate::code;
use crate::front::syntax::{Condition, Expr, Stmt};
use crate::front::token::{Symbol, sym};

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> ParseResult<Stmt> {
        self.skip_attributes();
        if self.take(sym::SEMICOLON) {
            Ok(Stmt::Empty)
        } else if self.starts_declaration() || self.peek() == sym::SUBROUTINE {
            self.declaration()
        } else if self.peek() == sym::CLOSE_BRACE {
            self.lose_track(Error::new(code::UNBALANCED_BRACES, self.here(), "this `}` closes nothing"));
            self.advance();
            Ok(Stmt::Empty)
        } else {
            // Most often a stray `}` has ended a function early, and every later line would be reported too.
            let error = self
                .unexpected("a declaration")
                .note("only variables, structs and functions can stand outside a function");
            self.lose_track(self.error_of_macro().unwrap_or(error));
            Err(Reported)
        }
    }

    pub(super) fn compound(&mut self) -> ParseResult<Vec<Stmt>> {
        let opening = self.expect(sym::OPEN_BRACE)?;
        let mut statements = Vec::new();
        while !self.closes_braces && !self.take(sym::CLOSE_BRACE) {
            if self.at_end() {
                self.lose_track(Error::new(code::UNBALANCED_BRACES, opening, "this `{` is never closed"));
                break;
            }
            statements.push(self.recovering(Self::statement));
        }
        Ok(statements)
    }

    fn inner_statement(&mut self) -> ParseResult<Box<Stmt>> {
        self.chain = 0;
        // `statement` already counts a block as one level of nesting.
        if self.peek() == sym::OPEN_BRACE { self.statement() } else { self.nested(Self::statement) }
            .map(Box::new)
    }

    fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let opening = self.expect(sym::OPEN_PAREN)?;
        let parsed = parse(self)?;
        self.close(sym::CLOSE_PAREN, opening)?;
        Ok(parsed)
    }

    fn condition(&mut self) -> ParseResult<Box<Condition>> {
        Ok(Box::new(match self.starts_declaration() {
            true => Condition::Declaration(self.condition_declaration()?),
            false => Condition::Expr(self.expression()?),
        }))
    }

    fn expression_before(&mut self, end: Symbol) -> ParseResult<Option<Expr>> {
        if self.peek() == end { Ok(None) } else { self.expression().map(Some) }
    }

    fn simple_statement(&mut self) -> ParseResult<Stmt> {
        if self.starts_declaration() {
            return self.declaration();
        }
        let statement = self.expression_before(sym::SEMICOLON)?.map_or(Stmt::Empty, Stmt::Expr);
        self.end_statement().map(|()| statement)
    }

    fn statement(&mut self) -> ParseResult<Stmt> {
        self.skip_attributes();
        let keyword = self.peek();
        if keyword == sym::OPEN_BRACE {
            return self.nested(Self::compound).map(Stmt::Compound);
        }
        if !self.is_keyword(keyword) || self.starts_declaration() || matches!(keyword, sym::TRUE | sym::FALSE)
        {
            return self.simple_statement();
        }
        let at = self.advance();
        let statement = match keyword {
            sym::IF => {
                let condition = self.bracketed(Self::expression)?;
                let accept = self.inner_statement()?;
                let reject = if self.take(sym::ELSE) { Some(self.inner_statement()?) } else { None };
                return Ok(Stmt::If(condition, accept, reject));
            }
            sym::FOR => {
                let (start, condition, step) = self.bracketed(|parser| {
                    let start = parser.simple_statement()?.into();
                    let condition =
                        if parser.peek() == sym::SEMICOLON { None } else { Some(parser.condition()?) };
                    parser.expect(sym::SEMICOLON)?;
                    Ok((start, condition, parser.expression_before(sym::CLOSE_PAREN)?))
                })?;
                let head = self.since(at);
                return Ok(Stmt::For { start, condition, step, head, body: self.inner_statement()? });
            }
            sym::WHILE => {
                let condition = Some(self.bracketed(Self::condition)?);
                return Ok(Stmt::For {
                    start: Stmt::Empty.into(),
                    condition,
                    step: None,
                    head: self.since(at),
                    body: self.inner_statement()?,
                });
            }
            sym::SWITCH => {
                return Ok(Stmt::Switch(self.bracketed(Self::expression)?, self.nested(Self::compound)?));
            }
            sym::CASE | sym::DEFAULT => {
                let value = if keyword == sym::CASE { Some(self.expression()?) } else { None };
                let label = Stmt::Label(value, self.since(at));
                return self.expect(sym::COLON).map(|_| label);
            }
            sym::DO => {
                let body = self.inner_statement()?;
                self.expect(sym::WHILE)?;
                Stmt::DoWhile(at, body, self.bracketed(Self::expression)?)
            }
            sym::BREAK => Stmt::Break(at),
            sym::CONTINUE => Stmt::Continue(at),
            sym::DISCARD => Stmt::Discard(at),
            sym::RETURN if self.peek() == sym::CLOSE_BRACE => Stmt::Return(None, at),
            sym::RETURN => Stmt::Return(self.expression_before(sym::SEMICOLON)?, at),
            _ => return self.fail(Error::new(code::SHADER_SYNTAX, at, "this `else` has no `if`")),
        };
        self.end_statement().map(|()| statement)
    }
}
