//! Converts between our paths and byte offsets, and the protocol's URIs and positions. A position counts lines from 0, and
//! columns in UTF-16 units.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Documentation, MarkupContent, MarkupKind, Position, Range, Uri};
use grimoire_diagnostics::{FileId, Sources, Span};
use url::Url;

/// The file that a URI names, however the URI is spelt. `None` for a document that has no file.
pub fn file_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// Like [`file_of`], but a document that was never saved gets a path in the working folder.
pub fn path_of(uri: &Uri) -> PathBuf {
    file_of(uri).unwrap_or_else(|| {
        format!("{}.glsl", uri.as_ref().replace(|c: char| !c.is_alphanumeric(), "-")).into()
    })
}

pub fn uri_of_file(path: &Path) -> Option<Uri> {
    Some(Url::from_file_path(path).ok()?.as_str().into())
}

fn position(file: FileId, byte: u32, sources: &Sources) -> Position {
    let line = sources.line(Span { file, start: byte, end: byte }) - 1;
    let before = &sources[file].text[sources[file].line_starts()[line]..byte as usize];
    Position { line: line as u32, character: before.encode_utf16().count() as u32 }
}

pub fn range(span: Span, sources: &Sources) -> Range {
    Range { start: position(span.file, span.start, sources), end: position(span.file, span.end, sources) }
}

/// The byte offset of a position. A position past the end of its line or of the text is clamped to that end.
pub fn byte_at(position: Position, file: FileId, sources: &Sources) -> usize {
    let text = &sources[file].text;
    let start = sources[file].line_starts().get(position.line as usize).copied().unwrap_or(text.len());
    let mut units = position.character as usize;
    let mut byte = start;
    for character in text[start..].chars().take_while(|character| !matches!(character, '\r' | '\n')) {
        let Some(rest) = units.checked_sub(character.len_utf16()) else { break };
        units = rest;
        byte += character.len_utf8();
    }
    byte
}

pub fn span_of(range: Range, file: FileId, sources: &Sources) -> Span {
    let [start, end] = [range.start, range.end].map(|position| byte_at(position, file, sources));
    Span::new(file, start..end.max(start))
}

pub fn markup(value: String, is_markdown: bool) -> MarkupContent {
    MarkupContent { kind: if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText }, value }
}

/// `None` for an empty text.
pub fn documentation(text: String, is_markdown: bool) -> Option<Documentation> {
    match text {
        _ if text.is_empty() => None,
        _ if is_markdown => Some(markup(text, true).into()),
        _ => Some(Documentation::String(text)),
    }
}
