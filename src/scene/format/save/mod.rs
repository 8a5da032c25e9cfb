//! Saves uniform values, MIDI bindings and snapshots into a scene's file. Every other byte of the file stays the same.

mod deck_values;
mod isf_defaults;

use std::ops::Range;

use deck_values::edits_of_decks;
use grimoire_diagnostics::decode_text;
use grimoire_glsl::interface::ScalarType;
use toml_edit::{Document, Item, Key, Table, Value};

use super::Format;
use super::shader_file::{embedded_toml, opens_pass};
use super::toml::is_key;
use crate::scene::dialect::isf;
use crate::scene::{Midi, Snapshot};
use isf_defaults::new_defaults;

/// A byte range of the decoded text, and its replacement.
pub(super) type Edit = (Range<usize>, String);

/// A uniform's value to save.
pub struct Setting<'a> {
    pub name: &'a str,
    pub scalar: ScalarType,
    pub numbers: &'a [f64],
    /// The bindings from MIDI learn, with the minimum and maximum that the controls span.
    pub learnt: Option<(&'a [Midi], [Vec<f64>; 2])>,
}

/// A value for the `set` of one of the scene's decks.
pub struct DeckSetting<'a> {
    pub deck: &'a str,
    pub setting: Setting<'a>,
}

/// How a shader without TOML was loaded. The TOML comment that saving adds must state the same.
#[derive(Clone, Copy)]
pub struct BareShader<'a> {
    /// A name, or the path of a preset.
    pub dialect: &'a str,
    /// The TOML scene that the dialect puts around the shader, if the dialect has such a scene.
    pub scene: Option<&'a str>,
}

impl BareShader<'_> {
    fn toml(self) -> String {
        let mut toml = String::new();
        for line in self.scene.unwrap_or("[[pass]]").lines() {
            toml += &format!("{line}\n");
            if opens_pass(line) {
                toml += &format!("dialect = {}\n", in_comment(self.dialect));
            }
        }
        toml
    }
}

/// Quotes a string so that it is also safe inside a shader's block comment.
fn in_comment(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("*/", "*\\u002F")
}

#[derive(Default)]
pub struct Changes<'a> {
    pub settings: Vec<Setting<'a>>,
    pub deck_settings: Vec<DeckSetting<'a>>,
    /// For a snapshot that the file already has, only `midi` is written.
    pub snapshots: &'a [Snapshot],
}

fn literal(number: f64, scalar: ScalarType, is_written_as_bool: bool) -> String {
    match scalar {
        ScalarType::Bool if is_written_as_bool => (number != 0.0).to_string(),
        ScalarType::Float => format!("{:?}", number as f32),
        _ => (number as i64).to_string(),
    }
}

/// Makes an edit for each number, so that a list keeps its layout. `None` if the file's value has another shape.
fn replacements(old: &Value, numbers: &[f64], scalar: ScalarType) -> Option<Vec<Edit>> {
    let parts = old.as_array().map_or(vec![old], |items| items.iter().collect());
    let edit =
        |(part, &number): (&&Value, &f64)| Some((part.span()?, literal(number, scalar, part.is_bool())));
    let differs = |(part, number): &(&&Value, &f64)| {
        part.as_float().or(part.as_integer().map(|whole| whole as f64)) != Some(**number)
    };
    (parts.len() == numbers.len()).then(|| parts.iter().zip(numbers).filter(differs).map(edit).collect())?
}

/// Formats a value. The syntax is valid as both TOML and JSON.
pub(super) fn written(numbers: &[f64], scalar: ScalarType) -> String {
    let parts: Vec<_> = numbers.iter().map(|&number| literal(number, scalar, numbers.len() == 1)).collect();
    if let [single] = &parts[..] { single.clone() } else { format!("[{}]", parts.join(", ")) }
}

/// Formats a binding as a TOML inline table or a JSON object, depending on `pair`.
fn written_midi(midi: &Midi, pair: fn(&str, &str) -> String) -> String {
    format!("{{ {} }}", Vec::from_iter(midi.keys().iter().map(|(key, value)| pair(key, value))).join(", "))
}

fn toml_midi(all: &[Midi]) -> String {
    let parts: Vec<_> =
        all.iter().map(|midi| written_midi(midi, |key, value| format!("{key} = {value}"))).collect();
    if let [single] = &parts[..] { single.clone() } else { format!("[{}]", parts.join(", ")) }
}

impl Setting<'_> {
    /// The keys that save a MIDI binding. They include the limits, since a slider's default limits depend on its value.
    fn learnt_keys(&self) -> Vec<(&'static str, String)> {
        let Some((midi, [min, max])) = &self.learnt else { return Vec::new() };
        let mut keys = vec![("midi", toml_midi(midi))];
        if self.scalar != ScalarType::Bool {
            keys.extend([("min", written(min, self.scalar)), ("max", written(max, self.scalar))]);
        }
        keys
    }

    fn as_table(&self) -> String {
        let further: String =
            self.learnt_keys().iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        format!("\n[{}]\nuniform = {}\n{further}", Key::new(self.name), written(self.numbers, self.scalar))
    }

    /// `text` is the whole TOML document. `None` if the item does not declare this uniform.
    fn edits_of(&self, item: &Item, text: &str, newline: &str) -> Option<Vec<Edit>> {
        let table = item.as_table_like()?;
        let find = |name| table.iter().find(|(key, _)| is_key(key, name)).map(|(_, item)| item);
        let old = find("uniform")?.as_value()?;
        let mut edits = replacements(old, self.numbers, self.scalar)?;
        let value_end = old.span()?.end;
        let mut added = String::new();
        for (key, value) in self.learnt_keys() {
            match find(key) {
                Some(stated) if key == "midi" => edits.push((stated.as_value()?.span()?, value)),
                Some(_) => {}
                None if item.is_inline_table() => added += &format!(", {key} = {value}"),
                None if table.is_dotted() => added += &format!("{newline}{}.{key} = {value}", self.name),
                None => added += &format!("{newline}{key} = {value}"),
            }
        }
        let place = if item.is_inline_table() { value_end } else { line_end(text, value_end) };
        edits.push((place..place, added));
        Some(edits)
    }
}

pub(super) fn line_end(text: &str, place: usize) -> usize {
    text[place..].find(['\r', '\n']).map_or(text.len(), |length| place + length)
}

/// An edit that gives an existing `[[snapshot]]` table its MIDI binding.
fn snapshot_binding_edit(snapshot: &Table, midi: Option<Midi>, text: &str, newline: &str) -> Option<Edit> {
    let value = toml_midi(&[midi?]);
    if let Some(stated) = snapshot.get("midi") {
        return Some((stated.as_value()?.span()?, value));
    }
    let place = line_end(text, snapshot.get("name")?.span()?.end);
    Some((place..place, format!("{newline}midi = {value}")))
}

fn snapshot_table(Snapshot { name, values, midi }: &Snapshot) -> String {
    let pair = |(name, numbers): (&String, &Vec<f64>)| {
        format!("{} = {}", Key::new(name), written(numbers, ScalarType::Float))
    };
    let values: Vec<_> = values.iter().map(pair).collect();
    let midi = midi.map(|midi| format!("midi = {}\n", toml_midi(&[midi]))).unwrap_or_default();
    let name = in_comment(name);
    format!("\n[[snapshot]]\nname = {name}\nvalues = {{ {} }}\n{midi}", values.join(", "))
}

/// Returns the file's new bytes, or why the changes cannot be saved. A shader without TOML gets a comment that holds
/// TOML.
pub fn with_changes(
    file: &[u8],
    format: Format,
    bare: BareShader,
    changes: &Changes,
) -> Result<Vec<u8>, String> {
    if !format.is_source() {
        return Err("it is shown by a built-in scene, which has no file".into());
    }
    let is_utf16 = file.starts_with(b"\xff\xfe") || file.starts_with(b"\xfe\xff");
    if is_utf16 || file.contains(&0) {
        return Err("it is not saved as UTF-8".into());
    }
    let text = decode_text(file);
    if format == Format::Shader
        && bare.dialect == "isf"
        && let Some(header) = isf::header_bytes(&text)
    {
        return Ok(edited(file, 0, new_defaults(&text, header, changes)?));
    }
    // Decoding drops one byte-order mark, but some editors write several.
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let toml = match format {
        Format::Json => return Err("it is an export; import it to make a scene of it".into()),
        Format::Toml => Some(start..text.len()),
        Format::Shader | Format::Model | Format::Lut => embedded_toml(&text),
    };
    let place = toml.clone().unwrap_or(start..start);
    let document = Document::parse(&text[place.clone()]).or(Err("it is not valid TOML just now"))?;
    let mut edits = Vec::new();
    let mut added = String::new();
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for setting in &changes.settings {
        let name = setting.name;
        if name == "pass" {
            return Err(
                "a uniform named `pass` can have no table beside `[[pass]]`\nrename that uniform".into()
            );
        }
        let Some(item) = document.get(name) else {
            added += &setting.as_table();
            continue;
        };
        let found = setting.edits_of(item, &text[place.clone()], newline);
        edits.extend(found.ok_or_else(|| format!("it has another `{name}`, which is not this uniform"))?);
    }
    edits.extend(edits_of_decks(document.as_table(), &changes.deck_settings, &text[place.clone()], newline)?);
    if !changes.snapshots.is_empty()
        && document.get("snapshot").is_some_and(|item| !item.is_array_of_tables())
    {
        return Err("its `snapshot` is not a list of tables `[[snapshot]]`".into());
    }
    for snapshot in changes.snapshots {
        let mut tables = document.get("snapshot").and_then(Item::as_array_of_tables).into_iter().flatten();
        match tables.find(|table| table.get("name").and_then(Item::as_str) == Some(&snapshot.name)) {
            Some(table) => {
                edits.extend(snapshot_binding_edit(table, snapshot.midi, &text[place.clone()], newline))
            }
            None => added += &snapshot_table(snapshot),
        }
    }
    let before_end = text[place.clone()].trim_end_matches([' ', '\t']);
    if toml.is_none() {
        added = format!("/*\n{}{added}*/\n", bare.toml());
    } else if !added.is_empty() && !before_end.ends_with('\n') {
        added.insert(0, '\n');
    }
    edits.push((before_end.len()..before_end.len(), added.replace('\n', newline)));
    Ok(edited(file, place.start, edits))
}

/// Applies edits to the file's own bytes, which keeps any that are not valid UTF-8. The ranges count from `start`.
fn edited(file: &[u8], start: usize, mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(range, _)| range.start);
    let mut new_file = file.to_vec();
    for (range, new) in edits.into_iter().rev() {
        let [from, to] = [range.start, range.end].map(|position| position_in_file(file, start + position));
        new_file.splice(from..to, new.into_bytes());
    }
    new_file
}

/// Maps a position in the decoded text back to a UTF-8 file. Decoding has dropped the byte-order mark, and has put
/// one U+FFFD in place of each invalid sequence.
fn position_in_file(file: &[u8], position_in_text: usize) -> usize {
    let body = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mut chunk_start = file.len() - body.len();
    let mut remaining = position_in_text;
    for chunk in body.utf8_chunks() {
        if remaining <= chunk.valid().len() {
            break;
        }
        remaining -= chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
        chunk_start += chunk.valid().len() + chunk.invalid().len();
    }
    chunk_start + remaining
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [(&str, ScalarType, &[f64]); 2] =
        [("tint", ScalarType::Float, &[1.0, 0.1, 0.0]), ("lit", ScalarType::Bool, &[1.0])];

    fn with_values(
        file: &[u8],
        format: Format,
        dialect: &str,
        values: &[(&str, ScalarType, &[f64])],
    ) -> Result<Vec<u8>, String> {
        let settings =
            values.iter().map(|&(name, scalar, numbers)| Setting { name, scalar, numbers, learnt: None });
        with_changes(
            file,
            format,
            BareShader { dialect, scene: None },
            &Changes { settings: settings.collect(), ..Changes::default() },
        )
    }

    #[test]
    fn what_is_learnt_joins_a_table_of_any_spelling() {
        let midi = [Midi::new(crate::scene::MidiKind::Note, 9, Some(2))];
        let setting = Setting {
            name: "a",
            scalar: ScalarType::Int,
            numbers: &[1.0],
            learnt: Some((&midi, [vec![0.0], vec![5.0]])),
        };
        let changes = Changes { settings: vec![setting], ..Changes::default() };
        for (before, after) in [
            ("[a]\nuniform = 0 # one\nmax = 5", "[a]\nuniform = 1 # one\nmidi = NOTE\nmin = 0\nmax = 5"),
            ("a = { uniform = 1 } # one", "a = { uniform = 1, midi = NOTE, min = 0, max = 5 } # one"),
            ("a.uniform = 1\r\na.min = 0", "a.uniform = 1\r\na.midi = NOTE\r\na.max = 5\r\na.min = 0"),
            (
                "a = { midi = { cc = 1 }, uniform = 1, min = 0, max = 5 }",
                "a = { midi = NOTE, uniform = 1, min = 0, max = 5 }",
            ),
        ] {
            let written = with_changes(
                before.as_bytes(),
                Format::Toml,
                BareShader { dialect: "", scene: None },
                &changes,
            )
            .unwrap();
            assert_eq!(
                String::from_utf8(written).unwrap(),
                after.replace("NOTE", "{ note = 9, channel = 2 }")
            );
        }
    }

    #[test]
    fn only_the_changed_numbers_are_rewritten() {
        let before = b"\xef\xbb\xbf# caf\xe9\r\ntint = { Uniform = [ 1,   0.5 , 0x0 ] } # warm\r\n[[pass]]";
        let after = b"\xef\xbb\xbf# caf\xe9\r\ntint = { Uniform = [ 1,   0.1 , 0x0 ] } # warm\r\n[[pass]]\r\n\r\n[lit]\r\nuniform = true\r\n";
        assert_eq!(with_values(before, Format::Toml, "", &VALUES).unwrap(), after);
    }

    #[test]
    fn invalid_bytes_of_any_length_are_kept_on_both_sides_of_an_edit() {
        let invalid: [&[u8]; 7] = [
            b"\xe9",
            b"\xe2\x82",
            b"\xf0\x9f\x92",
            b"\xed\xa0\x80",
            b"\xc0\x80",
            b"\xff\xef\xbf\xbd",
            b"\xf4\x90\x80",
        ];
        for mark in [&b""[..], b"\xef\xbb\xbf"] {
            for bytes in invalid {
                let file =
                    |value: &[u8]| [mark, b"#", bytes, b"\nlit.uniform = ", value, b" #", bytes].concat();
                assert_eq!(
                    with_values(&file(b"false"), Format::Toml, "", &VALUES[1..]).unwrap(),
                    file(b"true")
                );
            }
        }
    }

    #[test]
    fn a_shader_gets_the_values_in_its_comment() {
        let first = with_values(b"void main() {}", Format::Shader, "shadertoy", &VALUES[1..]).unwrap();
        let second = with_values(&first, Format::Shader, "", &VALUES).unwrap();
        assert_eq!(
            String::from_utf8(second).unwrap(),
            "/*\n[[pass]]\ndialect = \"shadertoy\"\n\n[lit]\nuniform = true\n\n[tint]\nuniform = [1.0, 0.1, 0.0]\n*/\nvoid main() {}"
        );
    }

    #[test]
    fn a_file_that_would_be_harmed_is_refused() {
        for (file, cause) in [
            (&b"[tint]\nimage = 'a.png'"[..], "another `tint`"),
            (b"[", "TOML"),
            (b"#\0", "UTF-8"),
            (b"\xff\xfe\x2d\x4e", "UTF-8"),
        ] {
            assert!(with_values(file, Format::Toml, "", &VALUES).unwrap_err().contains(cause));
        }
    }
}
