//! Turns the TOML parser's errors into diagnostics, with hints for common mistakes.

use std::ops::Range;

use grimoire_diagnostics::Diagnostic;

use super::value::TomlDocument;
use crate::scene::code;

/// Reports the first error on each line, since the parser's further errors on a line follow from the first.
pub fn syntax_errors(errors: &[toml::de::Error], text: &str, document: &TomlDocument) -> Vec<Diagnostic> {
    let mut found: Vec<(Range<usize>, &str)> =
        errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    found.sort_by_key(|(bytes, _)| bytes.start);
    let mut reported_to = None;
    let mut diagnostics = Vec::new();
    for (bytes, message) in found {
        let bytes = text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end);
        if reported_to.is_none_or(|end| bytes.start > end) {
            reported_to =
                Some(text[bytes.start..].find('\n').map_or(text.len(), |length| bytes.start + length));
            let value =
                text[..bytes.end].rsplit(['\n', '=', ',', '[']).next().unwrap_or_default().trim_start();
            let follows_key = text[..bytes.end].rsplit('\n').next().is_some_and(|line| line.contains('='));
            let line_start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
            let lookalike =
                text[line_start..text.ceil_char_boundary(bytes.end + 1)].chars().find_map(lookalike);
            if follows_key && let Some((number, fixed)) = number_with_bare_point(text, bytes.start) {
                let error = Diagnostic::error(
                    code::INVALID_TOML,
                    "TOML needs a digit on each side of a number's point",
                );
                diagnostics.push(error.at(document.span(number)).note(format!("write `{fixed}`")));
                continue;
            }
            let (message, hint) = match () {
                () if message.contains("escape") => {
                    (message, Some("write a path with `/`, or put it in single quotes"))
                }
                () if lookalike.is_some() => (message, lookalike),
                // The parser treats a word that starts like `inf`, `nan`, `true` or `false` as a typo of that keyword.
                () if follows_key && value.starts_with(|c: char| c.is_alphabetic() || c == '.') => {
                    ("text must be in quotes", None)
                }
                () => (message, None),
            };
            diagnostics.push(
                Diagnostic::error(code::INVALID_TOML, format!("this is not valid TOML: {message}"))
                    .at(document.span(bytes))
                    .hint(hint.map(str::to_owned)),
            );
        }
    }
    diagnostics
}

/// Finds a number such as `.5` or `1.` around a byte, which GLSL accepts and TOML does not. Returns the number's range
/// and its TOML spelling.
fn number_with_bare_point(text: &str, byte: usize) -> Option<(Range<usize>, String)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "+-./_".contains(c);
    let start = text[..byte].trim_end_matches(is_part).len();
    let end = text.len() - text[byte..].trim_start_matches(is_part).len();
    let written = &text[start..end];
    written.parse::<f64>().ok()?;
    let (whole, fraction) = written.split_once('.')?;
    let before = if whole.ends_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    let after = if fraction.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    Some((start..end, format!("{whole}{before}.{after}{fraction}"))).filter(|(_, fixed)| fixed != written)
}

/// A hint for a character that word processors and web pages substitute for TOML's punctuation.
fn lookalike(character: char) -> Option<&'static str> {
    match character {
        '“' | '”' | '„' | '‘' | '’' => Some("these quotes are curly; TOML needs `\"` or `'`"),
        '–' | '—' | '−' => Some("this line has a dash where TOML needs `-`"),
        _ if character == '\u{200b}' || character.is_whitespace() && !character.is_ascii() => {
            Some("this line has a space that is not a plain one, such as a no-break space; type it again")
        }
        _ => None,
    }
}
