//! What the readers of saved JSON have in common.

use std::path::{Component, Path};

use crate::source::{Diagnostic, FileId, Span};

/// `what` is what the file would be if its shape were right.
pub fn explain(error: &serde_json::Error, file: FileId, text: &str, what: &str) -> Diagnostic {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let place = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let what = if error.is_data() { what } else { "valid JSON" };
    Diagnostic::error(format!("this is not {what}: {cause}")).at(Span::new(file, place..place))
}

/// The last part of a path or an address. It can never lead out of a folder.
pub fn file_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut components = Path::new(name).components();
    let is_plain = matches!((components.next(), components.next()), (Some(Component::Normal(_)), None));
    let is_forbidden =
        |character: char| character.is_control() || cfg!(windows) && "<>:\"|?*".contains(character);
    if is_plain && !name.contains(is_forbidden) { name } else { "unnamed" }
}
