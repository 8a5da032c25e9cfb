//! Finds a missing or an extra brace by the indentation. The parser notices only much later, at the end of a function.

use grimoire_diagnostics::Sources;

use super::token::{At, Symbol, TokenKind, sym};
use crate::check::fault::{Fault, Stream};

const TAB_COLUMNS: usize = 4;

/// A token, with what its line looks like.
#[derive(Clone, Copy)]
struct Mark {
    at: At,
    symbol: Symbol,
    /// That of its line.
    indent: usize,
    /// Nothing but `}` stands before it on its line.
    leads_line: bool,
    /// The indent of the line on which its statement starts.
    statement_indent: usize,
    starts_statement: bool,
}

fn marks(stream: &Stream, start: usize, sources: &Sources) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    let mut last_line = None;
    let mut parentheses = 0;
    for (index, token) in stream.tokens.iter().enumerate().skip(start) {
        let span = stream.visible_span(token);
        let line = (span.file, sources.line(span));
        let previous = marks.last().copied();
        let on_same_line = previous.filter(|_| last_line == Some(line));
        last_line = Some(line);
        let indent = on_same_line.map_or_else(
            || {
                let file = &sources[span.file];
                let space = file.text[file.line_starts()[line.1 - 1]..]
                    .bytes()
                    .take_while(|byte| b" \t".contains(byte));
                space.map(|byte| if byte == b'\t' { TAB_COLUMNS } else { 1 }).sum()
            },
            |previous| previous.indent,
        );
        let ends_statement =
            |mark: Mark| matches!(mark.symbol, sym::SEMICOLON | sym::OPEN_BRACE | sym::CLOSE_BRACE);
        let starts_statement = parentheses <= 0 && previous.is_none_or(ends_statement);
        let starts_inner =
            on_same_line.is_none() && matches!(token.symbol, sym::IF | sym::FOR | sym::WHILE | sym::ELSE);
        marks.push(Mark {
            at: At::token(index),
            symbol: token.symbol,
            indent,
            leads_line: on_same_line
                .is_none_or(|previous| previous.leads_line && previous.symbol == sym::CLOSE_BRACE),
            statement_indent: previous
                .filter(|_| !starts_statement && !starts_inner)
                .map_or(indent, |mark| mark.statement_indent),
            starts_statement,
        });
        parentheses +=
            i32::from(token.symbol == sym::OPEN_PAREN) - i32::from(token.symbol == sym::CLOSE_PAREN);
        if token.kind == TokenKind::End {
            break;
        }
    }
    marks
}

/// An open block.
struct Block {
    opening: Mark,
    /// That of its first line, if that is deeper than the block's own.
    inner_indent: Option<usize>,
}

impl Block {
    fn new(marks: &[Mark], position: usize) -> Self {
        let opening = marks[position];
        let first_line = marks[position + 1..].iter().find(|mark| mark.leads_line);
        Self {
            opening,
            inner_indent: first_line
                .map(|mark| mark.indent)
                .filter(|&indent| indent > opening.statement_indent),
        }
    }

    /// Whether a line looks as if the block had ended before it.
    fn is_left_by(&self, mark: &Mark) -> bool {
        let own = self.opening.statement_indent;
        match mark.symbol {
            _ if !mark.leads_line => false,
            sym::CLOSE_BRACE => mark.indent < own,
            sym::CASE | sym::DEFAULT => false,
            _ => mark.starts_statement && mark.indent <= own && self.inner_indent.is_some(),
        }
    }
}

/// `marks` start with a `{` that is never closed. Sloppy lines also seem to leave a block, but its `}` then comes where it should.
fn missing_closing(marks: &[Mark]) -> Option<Fault> {
    let mut open = Vec::<(Block, Option<usize>)>::new();
    let blame = |block: &Block, left_at: usize| {
        Fault::new(marks[left_at - 1].at, "by the indentation, a `}` is missing after this")
            .label(block.opening.at, "this `{` is never closed")
    };
    for (position, mark) in marks.iter().enumerate() {
        let is_end = position + 1 == marks.len();
        if let Some((block, left_at)) = open.last_mut() {
            if is_end || block.is_left_by(mark) {
                left_at.get_or_insert(position);
            }
            let is_closed_amiss = mark.symbol == sym::CLOSE_BRACE && block.is_left_by(mark);
            if is_closed_amiss || is_end {
                return Some(blame(block, (*left_at)?));
            }
        }
        match mark.symbol {
            sym::OPEN_BRACE => open.push((Block::new(marks, position), None)),
            sym::CLOSE_BRACE => _ = open.pop(),
            _ => {}
        }
    }
    None
}

/// The head of an `if` or a loop that lines up with a `}`, and has no `{`.
fn head_without_brace(before: &[Mark], closing: &Mark) -> Option<At> {
    let start = before.iter().rposition(|mark| mark.leads_line && mark.indent <= closing.indent)?;
    let head = &before[start..];
    let length = head.iter().position(|mark| mark.indent > closing.indent)?;
    let is_head =
        matches!(head[0].symbol, sym::IF | sym::FOR | sym::WHILE | sym::ELSE | sym::DO | sym::SWITCH);
    let has_brace = head[..length].iter().any(|mark| mark.symbol == sym::OPEN_BRACE);
    (is_head && !has_brace && head[0].indent == closing.indent).then(|| head[length - 1].at)
}

/// `marks` are a function's body, which has ended too early.
fn extra_closing(marks: &[Mark]) -> Option<Fault> {
    let mut open = Vec::new();
    for (position, mark) in marks.iter().enumerate() {
        if mark.symbol == sym::OPEN_BRACE {
            open.push(*mark);
        } else if mark.symbol == sym::CLOSE_BRACE {
            let opening = open.pop()?;
            if mark.leads_line && mark.indent > opening.indent.max(opening.statement_indent) {
                return Some(match head_without_brace(&marks[..position], mark) {
                    Some(head) => Fault::new(head, "by the indentation, a `{` is missing after this")
                        .label(mark.at, "for this `}` to close"),
                    None => Fault::new(mark.at, "by the indentation, this `}` is one too many")
                        .label(opening.at, "it closes this block early"),
                });
            }
        }
    }
    None
}

/// For the part of the stream from `start` on, in which the parser lost track at `symptom`. `None` if its braces pair up, or the
/// indentation tells nothing.
pub fn misplaced_brace(stream: &Stream, start: usize, symptom: At, sources: &Sources) -> Option<Fault> {
    let marks = marks(stream, start, sources);
    let mut depth = 0;
    let mut outermost = None;
    for (position, mark) in marks.iter().enumerate() {
        if mark.symbol == sym::OPEN_BRACE && depth == 0 && mark.at.first <= symptom.first {
            outermost = Some(position);
        }
        depth += i32::from(mark.symbol == sym::OPEN_BRACE) - i32::from(mark.symbol == sym::CLOSE_BRACE);
    }
    let body = &marks[outermost?..];
    match depth {
        0 => None,
        1.. => missing_closing(body),
        _ => extra_closing(body),
    }
}
