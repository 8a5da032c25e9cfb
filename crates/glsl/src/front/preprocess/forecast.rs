//! Counts what macros will make without making it, so that a text which would grow past the limit is refused at once.
//!
//! It counts too little where it cannot follow, as with `##`. Expansion itself then meets the limit.

use foldhash::{HashMap, HashSet};

use super::Preprocessor;
use super::expand::Macro;
use crate::MAX_NESTING;
use crate::front::token::{Symbol, Token, TokenKind, sym};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Those that come out.
    pub tokens: usize,
    /// Those that are handled on the way.
    pub work: usize,
}

/// The token at which the count passes a limit.
type Excess = Token;

struct Forecast<'a> {
    preprocessor: &'a Preprocessor<'a>,
    limit: Cost,
    /// By a macro's name and the lengths of its arguments.
    known: HashMap<(Symbol, Vec<usize>), Cost>,
    in_progress: HashSet<Symbol>,
    depth: usize,
}

impl Preprocessor<'_> {
    pub(super) fn first_past(&self, limit: Cost, tokens: &[Token]) -> Option<Excess> {
        let mut forecast = Forecast {
            preprocessor: self,
            limit,
            known: HashMap::default(),
            in_progress: HashSet::default(),
            depth: 0,
        };
        forecast.text(tokens, &[]).err()
    }
}

/// Those of a use whose `(` comes first, and what follows its `)`.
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

impl<'a> Forecast<'a> {
    /// `bound` has the parameters of the macro that the text is in, each with the length of its argument.
    fn text(&mut self, mut tokens: &[Token], bound: &[(Symbol, usize)]) -> Result<Cost, Excess> {
        let mut total = Cost::default();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            let mut cost = Cost { tokens: 1, work: 0 };
            if token.symbol == sym::DEFINED {
                tokens = rest.get(2..).unwrap_or_default();
            } else if let Some(&(_, length)) = bound.iter().find(|(name, _)| *name == token.symbol) {
                cost = Cost { tokens: length, work: length };
            } else if let Some(definition) = self.definition_of(token) {
                let takes_arguments = definition.parameters.is_some();
                if takes_arguments && rest.first().is_none_or(|next| next.symbol != sym::OPEN_PAREN) {
                    continue;
                }
                let split = if takes_arguments { split_arguments(rest) } else { Some((Vec::new(), rest)) };
                let Some((arguments, after)) = split else { break };
                tokens = after;
                self.depth += 1;
                cost = self.use_of(token.symbol, definition, &arguments, bound).map_err(|_| *token)?;
                self.depth -= 1;
            }
            total.tokens += cost.tokens;
            total.work += cost.work;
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
    ) -> Result<Cost, Excess> {
        let mentions = |symbol: Symbol| definition.body.iter().any(|token| token.symbol == symbol);
        if mentions(sym::PASTE) {
            return Ok(Cost::default());
        }
        let mut work = definition.body.len();
        let mut parameters = Vec::new();
        for (&parameter, argument) in definition.parameters.iter().flatten().zip(arguments) {
            let cost = if mentions(parameter) { self.text(argument, bound)? } else { Cost::default() };
            work += cost.work;
            parameters.push((parameter, cost.tokens));
        }
        let key = (name, parameters.iter().map(|(_, length)| *length).collect());
        let body = match self.known.get(&key) {
            Some(&cost) => cost,
            None => {
                self.in_progress.insert(name);
                let cost = self.text(&definition.body, &parameters)?;
                self.in_progress.remove(&name);
                self.known.insert(key, cost);
                cost
            }
        };
        Ok(Cost { tokens: body.tokens, work: work + body.work })
    }
}
