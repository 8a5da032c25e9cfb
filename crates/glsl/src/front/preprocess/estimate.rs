//! Estimates the size of a macro expansion without performing it, so that a text that would exceed the token limit is
//! rejected at once.
//!
//! The estimate is too low where it cannot follow the macros, as with `##`. The real expansion then hits the limit instead.

use foldhash::{HashMap, HashSet};

use super::Preprocessor;
use super::expand::Macro;
use crate::MAX_NESTING;
use crate::front::token::{Symbol, Token, TokenKind, sym};

#[derive(Clone, Copy, Default)]
pub struct ExpansionSize {
    /// The number of tokens that the expansion produces.
    pub tokens: usize,
    /// The number of tokens that the expansion handles along the way.
    pub work: usize,
}

/// The token at which the count passes a limit.
type Excess = Token;

struct Estimate<'a> {
    preprocessor: &'a Preprocessor<'a>,
    limit: ExpansionSize,
    /// Cached sizes, keyed by a macro's name and the lengths of its arguments.
    known: HashMap<(Symbol, Vec<usize>), ExpansionSize>,
    in_progress: HashSet<Symbol>,
    depth: usize,
}

impl Preprocessor<'_> {
    pub(super) fn first_past(&self, limit: ExpansionSize, tokens: &[Token]) -> Option<Excess> {
        let mut estimate = Estimate {
            preprocessor: self,
            limit,
            known: HashMap::default(),
            in_progress: HashSet::default(),
            depth: 0,
        };
        estimate.text(tokens, &[]).err()
    }
}

/// Splits tokens that start with `(` into a macro's arguments and the tokens after the matching `)`.
fn split_arguments(tokens: &[Token]) -> Option<(Vec<&[Token]>, &[Token])> {
    let mut arguments = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate() {
        depth += i32::from(token.symbol == sym::OPEN_PAREN) - i32::from(token.symbol == sym::CLOSE_PAREN);
        if depth == 0 || depth == 1 && token.symbol == sym::COMMA {
            arguments.push(tokens.get(start..position)?);
            start = position + 1;
        }
        if depth == 0 {
            return Some((arguments, &tokens[start..]));
        }
    }
    None
}

impl<'a> Estimate<'a> {
    /// Estimates the expansion of `tokens`. `bound` has the parameters of the enclosing macro, each with the length of its
    /// argument.
    fn text(&mut self, mut tokens: &[Token], bound: &[(Symbol, usize)]) -> Result<ExpansionSize, Excess> {
        let mut total = ExpansionSize::default();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            let mut size = ExpansionSize { tokens: 1, work: 0 };
            if token.symbol == sym::DEFINED {
                tokens = rest.get(2..).unwrap_or_default();
            } else if let Some(&(_, length)) = bound.iter().find(|(name, _)| *name == token.symbol) {
                size = ExpansionSize { tokens: length, work: length };
            } else if let Some(definition) = self.definition_of(token) {
                let takes_arguments = definition.parameters.is_some();
                if takes_arguments && rest.first().is_none_or(|next| next.symbol != sym::OPEN_PAREN) {
                    continue;
                }
                let split = if takes_arguments { split_arguments(rest) } else { Some((Vec::new(), rest)) };
                let Some((arguments, after)) = split else { break };
                tokens = after;
                self.depth += 1;
                size = self.use_of(token.symbol, definition, &arguments, bound).map_err(|_| *token)?;
                self.depth -= 1;
            }
            total.tokens += size.tokens;
            total.work += size.work;
            if total.tokens > self.limit.tokens || total.work > self.limit.work {
                return Err(*token);
            }
        }
        Ok(total)
    }

    fn definition_of(&self, token: &Token) -> Option<&'a Macro> {
        if token.kind != TokenKind::Word || self.depth >= MAX_NESTING {
            return None;
        }
        let definition = self.preprocessor.macros.get(&token.symbol)?;
        (!self.in_progress.contains(&token.symbol)).then_some(definition)
    }

    fn use_of(
        &mut self,
        name: Symbol,
        definition: &Macro,
        arguments: &[&[Token]],
        bound: &[(Symbol, usize)],
    ) -> Result<ExpansionSize, Excess> {
        let mentions = |symbol: Symbol| definition.body.iter().any(|token| token.symbol == symbol);
        if mentions(sym::PASTE) {
            return Ok(ExpansionSize::default());
        }
        let mut work = definition.body.len();
        let mut parameters = Vec::new();
        for (&parameter, argument) in definition.parameters.iter().flatten().zip(arguments) {
            let size =
                if mentions(parameter) { self.text(argument, bound)? } else { ExpansionSize::default() };
            work += size.work;
            parameters.push((parameter, size.tokens));
        }
        let key = (name, parameters.iter().map(|(_, length)| *length).collect());
        let body = match self.known.get(&key) {
            Some(&size) => size,
            None => {
                self.in_progress.insert(name);
                let size = self.text(&definition.body, &parameters)?;
                self.in_progress.remove(&name);
                self.known.insert(key, size);
                size
            }
        };
        Ok(ExpansionSize { tokens: body.tokens, work: work + body.work })
    }
}
