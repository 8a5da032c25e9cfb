//! Expressions, by precedence climbing.

use super::{ParseResult, Parser, number, number_value};
use crate::check::error::Error;
use crate::code;
use crate::front::syntax::{Expr, ExprKind};
use crate::front::token::{Symbol, TokenKind, TokenRange, sym};
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::value::Value;

/// Later compiler passes recurse once for each operator in a chain such as `a + b + c`.
const MAX_CHAIN: usize = 8192;

fn step_operator(symbol: Symbol) -> Option<BinaryOp> {
    match symbol {
        sym::INCREMENT => Some(BinaryOp::Add),
        sym::DECREMENT => Some(BinaryOp::Subtract),
        _ => None,
    }
}

impl Parser<'_> {
    fn node(&self, start: TokenRange, kind: ExprKind) -> Expr {
        Expr { kind, at: self.since(start) }
    }

    fn lengthen_chain(&mut self) -> ParseResult<()> {
        self.chain += 1;
        if self.chain > MAX_CHAIN {
            let message =
                format!("this expression has more than the limit of {MAX_CHAIN} operators in a row");
            return self.give_up(Error::new(code::LIMIT_EXCEEDED, self.here(), message));
        }
        Ok(())
    }

    /// Parses comma-separated items. The items are siblings, so only the deepest adds to the depth of the tree.
    fn list(
        &mut self,
        item: fn(&mut Self) -> ParseResult<Expr>,
        closing: Option<Symbol>,
    ) -> ParseResult<Vec<Expr>> {
        let before = self.chain;
        let mut deepest = self.chain;
        let mut items = Vec::new();
        loop {
            self.chain = before;
            items.push(item(self)?);
            deepest = deepest.max(self.chain);
            if !self.take(sym::COMMA) || Some(self.peek()) == closing {
                self.chain = deepest;
                return Ok(items);
            }
        }
    }

    pub(super) fn expression(&mut self) -> ParseResult<Expr> {
        let start = self.here();
        let mut items = self.list(Self::assignment, None)?;
        Ok(if items.len() == 1 { items.remove(0) } else { self.node(start, ExprKind::Sequence(items)) })
    }

    pub(super) fn initialiser(&mut self) -> ParseResult<Expr> {
        let start = self.here();
        if !self.take(sym::OPEN_BRACE) {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.list(Self::initialiser, Some(sym::CLOSE_BRACE)))?;
        self.close(sym::CLOSE_BRACE, start)?;
        Ok(self.node(start, ExprKind::List(items)))
    }

    pub(super) fn assignment(&mut self) -> ParseResult<Expr> {
        self.nested(|parser| {
            let start = parser.here();
            let left = parser.binary(0)?;
            let op = BinaryOp::from_assignment(parser.peek());
            let kind = if parser.take(sym::QUESTION) {
                let accept = parser.expression()?;
                parser.expect(sym::COLON)?;
                ExprKind::Select(left.into(), accept.into(), parser.assignment()?.into())
            } else if op.is_some() || parser.peek() == sym::ASSIGN {
                parser.advance();
                ExprKind::Assign(op, left.into(), parser.assignment()?.into())
            } else {
                return Ok(left);
            };
            Ok(parser.node(start, kind))
        })
    }

    fn binary(&mut self, lowest: u8) -> ParseResult<Expr> {
        let start = self.here();
        let before = self.chain;
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::from_symbol(self.peek()).filter(|op| op.precedence() >= lowest) {
            self.advance();
            let left_chain = std::mem::replace(&mut self.chain, before);
            let right = self.binary(op.precedence() + 1)?;
            self.chain = self.chain.max(left_chain);
            self.lengthen_chain()?;
            left = self.node(start, ExprKind::Binary(op, left.into(), right.into()));
        }
        Ok(left)
    }

    fn unary(&mut self) -> ParseResult<Expr> {
        let start = self.here();
        let symbol = self.peek();
        let op = match symbol {
            sym::PLUS | sym::INCREMENT => UnaryOp::Plus,
            sym::MINUS | sym::DECREMENT => UnaryOp::Negate,
            sym::BANG => UnaryOp::Not,
            sym::TILDE => UnaryOp::Complement,
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?.into();
        let kind = match step_operator(symbol) {
            Some(op) => ExprKind::Step { op, is_prefix: true, target: operand },
            None => ExprKind::Unary(op, operand),
        };
        Ok(self.node(start, kind))
    }

    fn postfix(&mut self) -> ParseResult<Expr> {
        let start = self.here();
        let mut base = self.primary()?;
        loop {
            let opening = self.here();
            let kind = if self.take(sym::OPEN_BRACKET) {
                let index = self.expression()?;
                self.close(sym::CLOSE_BRACKET, opening)?;
                ExprKind::Index(base.into(), index.into())
            } else if self.take(sym::DOT) {
                let name = self.name("a field or a swizzle")?;
                if name.symbol == sym::LENGTH && self.take(sym::OPEN_PAREN) {
                    self.expect(sym::CLOSE_PAREN)?;
                    ExprKind::Length(base.into())
                } else if self.peek() == sym::OPEN_PAREN && !self.token(0).starts_line {
                    return self.fail(self.method_call(name.at));
                } else {
                    ExprKind::Member(base.into(), name)
                }
            } else if let Some(op) = step_operator(self.peek()) {
                self.advance();
                ExprKind::Step { op, is_prefix: false, target: base.into() }
            } else {
                return Ok(base);
            };
            self.lengthen_chain()?;
            base = self.node(start, kind);
        }
    }

    fn primary(&mut self) -> ParseResult<Expr> {
        let start = self.here();
        let symbol = self.peek();
        let kind = if self.token(0).kind == TokenKind::Number {
            let Some(value) = number_value(self.text(symbol)) else {
                return self.fail(Error::new(code::SHADER_SYNTAX, start, number::explain(self.text(symbol))));
            };
            self.advance();
            ExprKind::Literal(value)
        } else if self.take(sym::TRUE) || self.take(sym::FALSE) {
            ExprKind::Literal(Value::Bool(symbol == sym::TRUE))
        } else if self.take(sym::OPEN_PAREN) {
            let inner = self.expression()?;
            self.close(sym::CLOSE_PAREN, start)?;
            if let ExprKind::Name(name) = inner.kind
                && crate::ir::types::Type::named(self.text(name)).is_some()
                && (self.is_name(0)
                    || self.token(0).kind == TokenKind::Number
                    || self.peek() == sym::OPEN_PAREN)
            {
                let error = Error::new(code::FOREIGN_SYNTAX, self.since(start), "GLSL has no casts");
                return self.fail(error.note(format!("write `{}(...)`", self.text(name))));
            }
            return Ok(inner);
        } else {
            let name = self.name("an expression")?;
            if self.after_brackets(self.position).symbol != sym::OPEN_PAREN {
                return Ok(self.node(start, ExprKind::Name(symbol)));
            }
            let dimensions = self.dimensions()?;
            ExprKind::Call(name, dimensions, self.arguments()?)
        };
        Ok(self.node(start, kind))
    }

    fn arguments(&mut self) -> ParseResult<Vec<Expr>> {
        let opening = self.expect(sym::OPEN_PAREN)?;
        if self.token(1).symbol == sym::CLOSE_PAREN {
            self.take(sym::VOID);
        }
        let arguments =
            if self.peek() == sym::CLOSE_PAREN { Vec::new() } else { self.list(Self::assignment, None)? };
        self.close(sym::CLOSE_PAREN, opening)?;
        Ok(arguments)
    }
}
