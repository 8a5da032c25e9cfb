//! The extent of each scope, found from brackets alone so that it is known in broken code too.

use crate::front::token::{Symbol, Token, TokenKind, sym};

pub struct Extents {
    /// For each token, the index of the innermost `(` or `{` that encloses it.
    enclosing: Vec<Option<u32>>,
    /// For each `(` and `{`, the index of the token that closes it.
    ends: Vec<u32>,
    symbols: Vec<Symbol>,
}

impl Extents {
    pub fn new(tokens: &[Token]) -> Self {
        let symbols: Vec<_> = tokens.iter().map(|token| token.symbol).collect();
        let mut enclosing = Vec::with_capacity(tokens.len());
        let mut ends = vec![0; tokens.len()];
        let mut open = Vec::<u32>::new();
        for (index, token) in (0u32..).zip(tokens) {
            // A parenthesis that was never closed ends with its statement.
            let is_cut_off = |&mut opening: &mut u32| match (symbols[opening as usize], token.symbol) {
                _ if token.kind == TokenKind::End => true,
                (sym::OPEN_PAREN, sym::OPEN_BRACE | sym::CLOSE_BRACE) => true,
                (sym::OPEN_PAREN, sym::SEMICOLON) => {
                    opening == 0 || symbols[opening as usize - 1] != sym::FOR
                }
                _ => false,
            };
            while let Some(opening) = open.pop_if(is_cut_off) {
                ends[opening as usize] = index.saturating_sub(u32::from(token.kind != TokenKind::End));
            }
            enclosing.push(open.last().copied());
            let partner = match token.symbol {
                sym::OPEN_PAREN | sym::OPEN_BRACE => {
                    open.push(index);
                    continue;
                }
                sym::CLOSE_PAREN => sym::OPEN_PAREN,
                sym::CLOSE_BRACE => sym::OPEN_BRACE,
                _ => continue,
            };
            if let Some(opening) = open.pop_if(|opening| symbols[*opening as usize] == partner) {
                ends[opening as usize] = index;
            }
        }
        Self { enclosing, ends, symbols }
    }

    /// The last token of the statement or the body that starts at `first`.
    pub fn end_of_statement(&self, first: u32) -> u32 {
        let mut token = first.min(self.symbols.len() as u32 - 1);
        loop {
            let next = match self.symbols[token as usize] {
                sym::END | sym::CLOSE_BRACE => return token,
                sym::OPEN_PAREN | sym::OPEN_BRACE => self.ends[token as usize],
                _ => token,
            };
            let is_over = matches!(self.symbols[token as usize], sym::SEMICOLON | sym::OPEN_BRACE);
            let following = self.symbols.get(next as usize + 1);
            if following.is_none() || is_over && following != Some(&sym::ELSE) {
                return next;
            }
            token = next + 1;
        }
    }

    /// The last token of the scope of a name that is declared at token `declared`. `None` for a global.
    pub fn end_of_scope(&self, declared: u32) -> Option<u32> {
        let opening = self.enclosing[declared as usize]?;
        let end = self.ends[opening as usize];
        Some(if self.symbols[opening as usize] == sym::OPEN_BRACE {
            end
        } else {
            self.end_of_statement(end + 1)
        })
    }

    /// Whether a name that is declared at token `declared` is in scope right after `token`.
    pub fn reaches(&self, declared: u32, token: u32) -> bool {
        let is_inside = |end: u32| token < end || token == end && self.symbols[end as usize] == sym::END;
        declared <= token && self.end_of_scope(declared).is_none_or(is_inside)
    }

    /// The `(` that a `)` closes.
    pub fn opening_of(&self, closing: u32) -> Option<u32> {
        self.enclosing[closing as usize].filter(|&opening| self.ends[opening as usize] == closing)
    }
}
