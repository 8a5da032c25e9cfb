//! Converts between byte offsets and LSP positions, which count lines from 0 and columns in UTF-16 units.

use grimoire_diagnostics::{FileId, Sources, Span};
use serde_json::{Value, json};

fn position(file: FileId, byte: u32, sources: &Sources) -> Value {
    let line = sources.line(Span { file, start: byte, end: byte }) - 1;
    let before = &sources[file].text[sources[file].line_starts()[line]..byte as usize];
    json!({ "line": line, "character": before.encode_utf16().count() })
}

pub fn range(span: Span, sources: &Sources) -> Value {
    json!({ "start": position(span.file, span.start, sources), "end": position(span.file, span.end, sources) })
}

/// The byte offset of a position. A position past the end of its line or of the text is clamped to that end.
pub fn byte_at(position: &Value, file: FileId, sources: &Sources) -> usize {
    let [line, mut units] = ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0) as usize);
    let text = &sources[file].text;
    let start = sources[file].line_starts().get(line).copied().unwrap_or(text.len());
    let mut byte = start;
    for character in text[start..].chars().take_while(|character| !matches!(character, '\r' | '\n')) {
        let Some(rest) = units.checked_sub(character.len_utf16()) else { break };
        units = rest;
        byte += character.len_utf8();
    }
    byte
}

pub fn markdown(text: String) -> Value {
    json!({ "kind": "markdown", "value": text })
}
