//! The integer expressions of `#if`, `#elif` and `#line`.

use grimoire_diagnostics::{Diagnostic, Span};

use super::{Preprocessor, Stopped};
use crate::front::parse::number_value;
use crate::front::token::{Symbol, Token, TokenKind, sym};
use crate::ir::operator::BinaryOp;
use crate::ir::value::Value;
use crate::{MAX_NESTING, code};

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, head: Span, tokens: &[Token]) -> Result<bool, Stopped> {
        let tokens = self.expand(tokens.to_vec(), true)?;
        self.note_tested(&tokens);
        self.evaluate(head, &tokens, |parser| Ok(parser.binary(0, true)? != 0))
    }

    /// The line number of a `#line`, and its source number if it has one. A file's name in quotes is ignored.
    pub(super) fn line_operands(
        &mut self,
        head: Span,
        tokens: &[Token],
    ) -> Result<(i32, Option<i32>), Stopped> {
        let mut tokens = self.expand(tokens.to_vec(), false)?;
        tokens.pop_if(|last| self.text(last).starts_with('"'));
        self.evaluate(head, &tokens, |parser| {
            let line = parser.binary(0, true)?;
            let source = if parser.rest.is_empty() { None } else { Some(parser.binary(0, true)?) };
            Ok((line, source))
        })
    }

    /// `parse` must use up the tokens.
    fn evaluate<T>(
        &mut self,
        head: Span,
        tokens: &[Token],
        parse: impl FnOnce(&mut ConditionParser) -> Result<T, &'static str>,
    ) -> Result<T, Stopped> {
        let mut parser = ConditionParser { preprocessor: self, rest: tokens, place: head, depth: 0 };
        let outcome = parse(&mut parser).and_then(|value| match parser.next() {
            None => Ok(value),
            Some(_) => Err("expected an operator or the end of the line"),
        });
        let place = parser.place;
        outcome.map_err(|message| self.stop(Diagnostic::error(code::INVALID_DIRECTIVE, message).at(place)))
    }
}

struct ConditionParser<'a> {
    preprocessor: &'a Preprocessor<'a>,
    rest: &'a [Token],
    /// The last token read.
    place: Span,
    depth: usize,
}

type Evaluated = Result<i32, &'static str>;

impl ConditionParser<'_> {
    fn next(&mut self) -> Option<Token> {
        let token = *self.rest.split_off_first()?;
        self.place = self.preprocessor.stream.visible_span(&token);
        Some(token)
    }

    fn take(&mut self, symbol: Symbol) -> bool {
        self.rest.first().is_some_and(|token| token.symbol == symbol) && self.next().is_some()
    }

    fn close(&mut self, value: i32) -> Evaluated {
        if self.take(sym::CLOSE_PAREN) { Ok(value) } else { Err("expected `)` after this") }
    }

    /// `matters` is false on the side of `&&` or `||` that is not evaluated.
    fn binary(&mut self, lowest: u8, matters: bool) -> Evaluated {
        let mut left = self.unary(matters)?;
        while let Some(op) = self.rest.first().and_then(|token| BinaryOp::from_symbol(token.symbol))
            && op.precedence() >= lowest
        {
            self.next();
            let is_decided = op == BinaryOp::And && left == 0 || op == BinaryOp::Or && left != 0;
            let right = self.binary(op.precedence() + 1, matters && !is_decided)?;
            if matters && right == 0 && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                return Err("this expression divides by zero");
            }
            let operand = |value| if op.is_logical() { Value::Bool(value != 0) } else { Value::Int(value) };
            left = Value::binary(op, operand(left), operand(right)).as_int();
        }
        Ok(left)
    }

    fn unary(&mut self, matters: bool) -> Evaluated {
        let token = self.next().ok_or("the expression stops short here")?;
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err("this expression nests too deeply");
        }
        let value = match (token.symbol, token.kind) {
            (sym::PLUS, _) => self.unary(matters)?,
            (sym::MINUS, _) => self.unary(matters)?.wrapping_neg(),
            (sym::TILDE, _) => !self.unary(matters)?,
            (sym::BANG, _) => i32::from(self.unary(matters)? == 0),
            (sym::OPEN_PAREN, _) => {
                let value = self.binary(0, matters)?;
                self.close(value)?
            }
            (sym::DEFINED, _) => {
                let bracketed = self.take(sym::OPEN_PAREN);
                let name = self.next().filter(|name| name.kind == TokenKind::Word);
                let name = name.ok_or("`defined` needs the name of a macro")?;
                let value = i32::from(self.preprocessor.is_defined(name.symbol));
                if bracketed { self.close(value)? } else { value }
            }
            (symbol, TokenKind::Word) => i32::from(symbol == sym::TRUE),
            _ => match number_value(self.preprocessor.text(&token)) {
                Some(value @ (Value::Int(_) | Value::Uint(_))) => value.as_int(),
                _ => return Err("a directive can only use whole numbers"),
            },
        };
        self.depth -= 1;
        Ok(value)
    }
}
