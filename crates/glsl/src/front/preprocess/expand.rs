//! Macro expansion, by the rules of C.

use std::num::NonZeroU32;

use foldhash::HashSet;
use grimoire_diagnostics::{Diagnostic, Span};

use super::estimate::ExpansionSize;
use super::{MAX_TOKENS, Preprocessor, Stopped};
use crate::front::lex::Lexer;
use crate::front::token::{Symbol, Token, TokenKind, sym};
use crate::{MAX_NESTING, code};

/// Expansion handles a token again at each level of nested macros, so its work may exceed its output.
const MAX_WORK: usize = 4 * MAX_TOKENS;

pub struct Macro {
    pub parameters: Option<Vec<Symbol>>,
    pub body: Vec<Token>,
    pub span: Span,
}

impl Macro {
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.parameters == other.parameters
            && self.body.iter().map(|token| token.symbol).eq(other.body.iter().map(|token| token.symbol))
    }
}

/// The tokens still to be read: the source text at the bottom, and the results of macros stacked above it.
struct TokenStack<'a> {
    layers: Vec<(Option<Symbol>, std::vec::IntoIter<Token>)>,
    /// The macros being expanded, here or in an enclosing expansion.
    in_progress: &'a mut HashSet<Symbol>,
}

impl TokenStack<'_> {
    fn peek(&mut self) -> Option<Token> {
        loop {
            let (name, tokens) = self.layers.last()?;
            if let Some(&token) = tokens.as_slice().first() {
                return Some(token);
            }
            if let Some(name) = name {
                self.in_progress.remove(name);
            }
            self.layers.pop();
        }
    }

    fn next(&mut self) -> Option<Token> {
        let mut token = self.peek()?;
        self.layers.last_mut()?.1.next();
        token.is_inert |= token.kind == TokenKind::Word && self.in_progress.contains(&token.symbol);
        Some(token)
    }
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        name == sym::LINE || self.macros.contains_key(&name)
    }

    /// Expands all macros in `tokens`. With `in_condition`, the operand of `defined` is not expanded.
    pub(super) fn expand(&mut self, tokens: Vec<Token>, in_condition: bool) -> Result<Vec<Token>, Stopped> {
        let limit = ExpansionSize {
            tokens: MAX_TOKENS.saturating_sub(self.stream.tokens.len()),
            work: MAX_WORK.saturating_sub(self.expansion_work),
        };
        if let Some(token) = self.first_past(limit, &tokens) {
            return Err(self.too_many_tokens(self.stream.visible_span(&token)));
        }
        self.expand_within(tokens, &mut HashSet::default(), in_condition, 0)
    }

    fn expand_within(
        &mut self,
        tokens: Vec<Token>,
        in_progress: &mut HashSet<Symbol>,
        in_condition: bool,
        depth: usize,
    ) -> Result<Vec<Token>, Stopped> {
        let mut output: Vec<Token> = Vec::with_capacity(tokens.len());
        let mut input = TokenStack { layers: vec![(None, tokens.into_iter())], in_progress };
        while let Some(token) = input.next() {
            let is_operand_of_defined = in_condition
                && match output.as_slice() {
                    [.., before, open] if open.symbol == sym::OPEN_PAREN => before.symbol == sym::DEFINED,
                    [.., before] => before.symbol == sym::DEFINED,
                    [] => false,
                };
            if token.kind != TokenKind::Word || token.is_inert || is_operand_of_defined {
                output.push(token);
                continue;
            }
            let place = self.stream.visible_span(&token);
            if token.symbol == sym::LINE {
                let offset = self.line_offsets.get(&place.file).copied().unwrap_or(0);
                let line = (self.sources.line(place) as i64 + offset).max(0).to_string();
                output.push(Token {
                    kind: TokenKind::Number,
                    symbol: self.stream.symbols.intern(&line),
                    ..token
                });
                continue;
            }
            let Some(definition) = self.macros.get(&token.symbol).cloned().filter(|definition| {
                definition.parameters.is_none()
                    || input.peek().is_some_and(|next| next.symbol == sym::OPEN_PAREN)
            }) else {
                output.push(token);
                continue;
            };
            if depth + input.layers.len() > MAX_NESTING {
                let message = format!("macros nest deeper than the limit of {MAX_NESTING}");
                return Err(self.stop(Diagnostic::error(code::LIMIT_EXCEEDED, message).at(place)));
            }
            self.note_use(&token);
            let (arguments, end) = self.arguments(&token, &definition, &mut input)?;
            let expansion = token.expansion.or_else(|| {
                self.stream.expansions.push(token.span.to(end));
                NonZeroU32::new(self.stream.expansions.len() as u32)
            });
            let mut result = self.substitute(&definition, &arguments, place, |this, argument| {
                this.expand_within(argument, input.in_progress, in_condition, depth + 1)
            })?;
            for token in result.iter_mut() {
                token.expansion = expansion;
            }
            if self.stream.tokens.len() + output.len() + result.len() > MAX_TOKENS {
                return Err(self.too_many_tokens(place));
            }
            input.in_progress.insert(token.symbol);
            input.layers.push((Some(token.symbol), result.into_iter()));
        }
        Ok(output)
    }

    pub(super) fn spend(&mut self, tokens: usize, place: Span) -> Result<(), Stopped> {
        self.expansion_work += tokens;
        if self.expansion_work > MAX_WORK { Err(self.too_many_tokens(place)) } else { Ok(()) }
    }

    /// Reads the arguments of a macro invocation, and returns them with the span of the invocation's last token.
    fn arguments(
        &mut self,
        name: &Token,
        definition: &Macro,
        input: &mut TokenStack,
    ) -> Result<(Vec<Vec<Token>>, Span), Stopped> {
        let Some(parameters) = &definition.parameters else { return Ok((Vec::new(), name.span)) };
        let place = self.stream.visible_span(name);
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        input.next();
        let end = loop {
            self.spend(1, place)?;
            let Some(token) = input.next() else {
                let message = format!("this use of the macro `{}` has no closing `)`", self.text(name));
                return Err(self.stop(Diagnostic::error(code::INVALID_MACRO, message).at(place)));
            };
            match token.symbol {
                sym::CLOSE_PAREN if depth == 0 => break self.stream.visible_span(&token),
                sym::COMMA if depth == 0 => arguments.push(std::mem::take(&mut current)),
                symbol => {
                    depth += i32::from(symbol == sym::OPEN_PAREN) - i32::from(symbol == sym::CLOSE_PAREN);
                    current.push(token);
                }
            }
        };
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if arguments.len() != parameters.len() {
            let wanted = grimoire_diagnostics::count_of(parameters.len(), "argument");
            let given = arguments.len();
            let message = format!("the macro `{}` takes {wanted}, but is given {given}", self.text(name));
            let error = Diagnostic::error(code::INVALID_MACRO, message).at(place.to(end));
            return Err(self.stop(error.label(definition.span, "it is defined here")));
        }
        Ok((arguments, end))
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        place: Span,
        mut expand: impl FnMut(&mut Self, Vec<Token>) -> Result<Vec<Token>, Stopped>,
    ) -> Result<Vec<Token>, Stopped> {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut result: Vec<Token> = Vec::with_capacity(definition.body.len());
        let is_paste =
            |index: usize| definition.body.get(index).is_some_and(|token| token.symbol == sym::PASTE);
        // Where the left operand of a `##` begins in `result`. The operand may be an empty argument.
        let mut operand_start = 0;
        for (index, token) in definition.body.iter().enumerate().filter(|(index, _)| !is_paste(*index)) {
            let follows_paste = index > 0 && is_paste(index - 1);
            let piece = match parameters.iter().position(|&name| name == token.symbol) {
                None => std::slice::from_ref(token),
                Some(n) if follows_paste || is_paste(index + 1) => &arguments[n],
                Some(n) => match &mut expanded[n] {
                    Some(tokens) => tokens,
                    empty => empty.insert(expand(self, arguments[n].clone())?),
                },
            };
            self.spend(piece.len() + 1, place)?;
            if result.len() + piece.len() > MAX_TOKENS {
                return Err(self.too_many_tokens(place));
            }
            if !follows_paste {
                operand_start = result.len();
            }
            match (result[operand_start..].last_mut(), piece) {
                (Some(left), [right, rest @ ..]) => {
                    *left = self.paste(left, right, place)?;
                    result.extend(rest);
                }
                _ => result.extend(piece),
            }
        }
        Ok(result)
    }

    fn paste(&mut self, left: &Token, right: &Token, place: Span) -> Result<Token, Stopped> {
        let text = [self.text(left), self.text(right)].concat();
        self.spend(text.len(), place)?;
        let mut lexer = Lexer::new(left.span.file, &text);
        match (lexer.next(&mut self.stream.symbols), lexer.next(&mut self.stream.symbols)) {
            (Some(Token { kind, symbol, .. }), None) => Ok(Token { kind, symbol, is_inert: false, ..*left }),
            _ => Err(self.stop(
                Diagnostic::error(
                    code::INVALID_MACRO,
                    format!("`##` makes `{text}`, which is not one token"),
                )
                .at(place),
            )),
        }
    }
}
