//! Locates a missing or an extra brace from the indentation. The parser notices the mistake only much later, at the end of a
//! function.

use grimoire_diagnostics::Sources;

use super::stream::TokenStream;
use super::token::{Symbol, TokenKind, TokenRange, sym};
use crate::check::error::Error;
use crate::code;

const TAB_COLUMNS: usize = 4;

/// A token, with the indentation of its line.
#[derive(Clone, Copy)]
struct Mark {
    at: TokenRange,
    symbol: Symbol,
    /// The indentation of the token's line, in columns.
    indent: usize,
    /// Whether only `}` tokens precede this token on its line.
    leads_line: bool,
    /// The indentation of the line on which the token's statement starts.
    statement_indent: usize,
    starts_statement: bool,
}

fn marks(stream: &TokenStream, start: usize, sources: &Sources) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    let mut last_line = None;
    let mut parentheses = 0;
    for (index, token) in stream.tokens.iter().enumerate().skip(start) {
        let span = stream.visible_span(token);
        let line = (span.file, sources.line(span));
        let previous = marks.last().copied();
        let on_same_line = if last_line == Some(line) { previous } else { None };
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
            at: TokenRange::token(index),
            symbol: token.symbol,
            indent,
            leads_line: on_same_line
                .is_none_or(|previous| previous.leads_line && previous.symbol == sym::CLOSE_BRACE),
            statement_indent: match previous {
                Some(mark) if !starts_statement && !starts_inner => mark.statement_indent,
                _ => indent,
            },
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

/// A block whose `}` has not been reached yet.
struct OpenBlock {
    opening: Mark,
    /// The indentation of the block's first line, if it is deeper than the opening statement's.
    inner_indent: Option<usize>,
}

impl OpenBlock {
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

    /// Whether the indentation of `mark`'s line suggests that the block has already ended.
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

/// Finds where a `}` is missing; `marks` starts at a `{` that is never closed. A badly indented line also seems to leave its
/// block, but is not blamed if the block's `}` then lines up.
fn missing_closing(marks: &[Mark]) -> Option<Error> {
    let mut open = Vec::<(OpenBlock, Option<usize>)>::new();
    let blame = |block: &OpenBlock, left_at: usize| {
        Error::new(
            code::UNBALANCED_BRACES,
            marks[left_at - 1].at,
            "by the indentation, a `}` is missing after this",
        )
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
            sym::OPEN_BRACE => open.push((OpenBlock::new(marks, position), None)),
            sym::CLOSE_BRACE => _ = open.pop(),
            _ => {}
        }
    }
    None
}

/// Finds the head of an `if` or a loop that lines up with `closing` but has no `{`.
fn head_without_brace(before: &[Mark], closing: &Mark) -> Option<TokenRange> {
    let start = before.iter().rposition(|mark| mark.leads_line && mark.indent <= closing.indent)?;
    let head = &before[start..];
    let length = head.iter().position(|mark| mark.indent > closing.indent)?;
    let is_head =
        matches!(head[0].symbol, sym::IF | sym::FOR | sym::WHILE | sym::ELSE | sym::DO | sym::SWITCH);
    let has_brace = head[..length].iter().any(|mark| mark.symbol == sym::OPEN_BRACE);
    (is_head && !has_brace && head[0].indent == closing.indent).then(|| head[length - 1].at)
}

/// Finds an extra `}` or a missing `{`; `marks` starts at a function body that ends too early.
fn extra_closing(marks: &[Mark]) -> Option<Error> {
    let mut open = Vec::new();
    for (position, mark) in marks.iter().enumerate() {
        if mark.symbol == sym::OPEN_BRACE {
            open.push(*mark);
        } else if mark.symbol == sym::CLOSE_BRACE {
            let opening = open.pop()?;
            if mark.leads_line && mark.indent > opening.indent.max(opening.statement_indent) {
                return Some(match head_without_brace(&marks[..position], mark) {
                    Some(head) => Error::new(
                        code::UNBALANCED_BRACES,
                        head,
                        "by the indentation, a `{` is missing after this",
                    )
                    .label(mark.at, "for this `}` to close"),
                    None => Error::new(
                        code::UNBALANCED_BRACES,
                        mark.at,
                        "by the indentation, this `}` is one too many",
                    )
                    .label(opening.at, "it closes this block early"),
                });
            }
        }
    }
    None
}

/// Explains the syntax error at `symptom` by a misplaced brace in the tokens from `start` on. `None` if the braces pair up,
/// or the indentation gives no clue.
pub fn misplaced_brace(
    stream: &TokenStream,
    start: usize,
    symptom: TokenRange,
    sources: &Sources,
) -> Option<Error> {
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
