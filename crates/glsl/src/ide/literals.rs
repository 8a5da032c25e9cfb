//! Finds the vectors that are written as plain numbers, which an editor may show as colours.

use grimoire_diagnostics::{FileId, Span};

use crate::front::lex::Lexer;
use crate::front::parse::number_value;
use crate::front::token::{Symbols, TokenKind, sym};

/// The span and the numbers of each `vec3` or `vec4` constructor that has a literal for every component.
pub fn literal_vectors(file: FileId, text: &str) -> Vec<(Span, Vec<f64>)> {
    let mut lexer = Lexer::new(file, text);
    let mut symbols = Symbols::default();
    let tokens = Vec::from_iter(std::iter::from_fn(|| lexer.next(&mut symbols)));
    let vector_at = |start: usize| {
        let width = match &symbols[tokens[start].symbol] {
            "vec3" => 3,
            "vec4" => 4,
            _ => return None,
        };
        // Each number comes after a `(` or a `,`, and a `)` follows the last.
        let (closing, list) = tokens.get(start + 1..start + 2 + 2 * width)?.split_last()?;
        let mut numbers = Vec::new();
        for (index, pair) in list.chunks(2).enumerate() {
            let separator = if index == 0 { sym::OPEN_PAREN } else { sym::COMMA };
            if pair[0].symbol != separator || pair[1].kind != TokenKind::Number {
                return None;
            }
            numbers.push(number_value(&symbols[pair[1].symbol])?.as_number());
        }
        (closing.symbol == sym::CLOSE_PAREN).then(|| (tokens[start].span.to(closing.span), numbers))
    };
    (0..tokens.len()).filter_map(vector_at).collect()
}
