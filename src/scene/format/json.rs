//! JSON with source spans, shared by the readers of exports, ISF headers and Bonzomatic's configuration.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path};

use grimoire_diagnostics::{Diagnostic, FileId, Span};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::scene::code;

/// Turns a serde error into a diagnostic at its place. `what` names the expected format, as in "a Shadertoy export".
pub fn explain(error: &serde_json::Error, file: FileId, text: &str, what: &str) -> Diagnostic {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let place = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let what = if error.is_data() { what } else { "valid JSON" };
    Diagnostic::error(code::INVALID_JSON, format!("this is not {what}: {cause}"))
        .at(Span::new(file, place..place))
}

/// The last component of a path or a URL. Joined to a folder, the result never leads out of that folder.
pub fn file_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut components = Path::new(name).components();
    let is_plain = matches!((components.next(), components.next()), (Some(Component::Normal(_)), None));
    let is_forbidden =
        |character: char| character.is_control() || cfg!(windows) && "<>:\"|?*".contains(character);
    if is_plain && !name.contains(is_forbidden) { name } else { "unnamed" }
}

/// A JSON text that may have comments and trailing commas. Each value knows its span in the file.
pub struct JsonDocument {
    file: FileId,
    /// The file's text with everything but the JSON replaced by spaces, so that byte positions match the file's.
    text: String,
}

/// A value in a [`JsonDocument`].
#[derive(Clone, Copy)]
pub struct JsonNode<'a> {
    document: &'a JsonDocument,
    raw: &'a RawValue,
}

impl JsonDocument {
    /// `bytes` are the part of the file's text that is JSON.
    pub fn new(file: FileId, text: &str, bytes: Range<usize>) -> Self {
        let blank = |byte: u8| if byte == b'\n' { '\n' } else { ' ' };
        let mut json = text[bytes.clone()].to_owned();
        // If stripping fails, the parser will report the same error with a position.
        _ = json_strip_comments::strip(&mut json);
        Self { file, text: text[..bytes.start].bytes().map(blank).chain(json.trim_end().chars()).collect() }
    }

    pub fn root(&self) -> Result<JsonNode<'_>, Diagnostic> {
        let raw = serde_json::from_str(&self.text)
            .map_err(|error| explain(&error, self.file, &self.text, "JSON"))?;
        Ok(JsonNode { document: self, raw })
    }
}

impl<'a> JsonNode<'a> {
    pub fn span(self) -> Span {
        let start = self.raw.get().as_ptr().addr() - self.document.text.as_ptr().addr();
        Span::new(self.document.file, start..start + self.raw.get().len())
    }

    pub fn error(self, code: grimoire_diagnostics::Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.span())
    }

    /// Deserializes the value. `None` if the value has another type.
    pub fn read<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.raw.get()).ok()
    }

    pub fn items(self) -> Option<Vec<Self>> {
        Some(self.read::<Vec<&RawValue>>()?.into_iter().map(|raw| Self { raw, ..self }).collect())
    }

    /// An object's members, in source order. The last of two equal keys wins, and `null` members are left out.
    pub fn members(self) -> Option<Vec<(String, Self)>> {
        let members = self.read::<HashMap<String, Option<&RawValue>>>()?;
        let mut members: Vec<_> =
            members.into_iter().filter_map(|(key, raw)| Some((key, Self { raw: raw?, ..self }))).collect();
        members.sort_by_key(|(_, value)| value.span().start);
        Some(members)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members()?.into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Reads a number leniently: a bool is 0 or 1, and a number may be in quotes.
    pub fn number(self) -> Option<f64> {
        let quoted = || self.read::<String>()?.trim().parse().ok();
        let number = self.read().or_else(|| self.read::<bool>().map(f64::from)).or_else(quoted);
        number.filter(|number| (*number as f32).is_finite())
    }
}
