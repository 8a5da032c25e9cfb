//! Puts new values of uniforms into a scene file. Every other byte of it stays as it is.

use std::ops::Range;

use toml_edit::{Document, Item, Key, Value};

use super::shader_file::embedded_toml;
use super::toml::is_key;
use super::{Format, isf, json};
use crate::interface::ScalarType;
use crate::source::Sources;

type Edit = (Range<usize>, String);

fn literal(number: f64, scalar: ScalarType, is_written_as_bool: bool) -> String {
    match scalar {
        ScalarType::Bool if is_written_as_bool => (number != 0.0).to_string(),
        ScalarType::Float => format!("{:?}", number as f32),
        _ => (number as i64).to_string(),
    }
}

/// One edit for each number, so that a list keeps its layout. `None` if the file's value has another shape.
fn replacements(old: &Value, numbers: &[f64], scalar: ScalarType) -> Option<Vec<Edit>> {
    let parts = old.as_array().map_or(vec![old], |items| items.iter().collect());
    let edit =
        |(part, &number): (&&Value, &f64)| Some((part.span()?, literal(number, scalar, part.is_bool())));
    let differs = |(part, number): &(&&Value, &f64)| {
        part.as_float().or(part.as_integer().map(|whole| whole as f64)) != Some(**number)
    };
    (parts.len() == numbers.len()).then(|| parts.iter().zip(numbers).filter(differs).map(edit).collect())?
}

/// It is the same in TOML and in JSON.
fn written(numbers: &[f64], scalar: ScalarType) -> String {
    let parts: Vec<_> = numbers.iter().map(|&number| literal(number, scalar, numbers.len() == 1)).collect();
    if let [single] = &parts[..] { single.clone() } else { format!("[{}]", parts.join(", ")) }
}

/// A shader with no TOML gets a comment with one pass, which must state the `dialect` that was detected.
pub fn with_values(
    file: &[u8],
    format: Format,
    dialect: &str,
    values: &[(&str, ScalarType, &[f64])],
) -> Result<Vec<u8>, String> {
    if file.contains(&0) {
        return Err("it is not saved as UTF-8".into());
    }
    // Each byte that is not UTF-8 is read as one character of one byte, so that positions are those of the file.
    let text: String =
        file.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect();
    if let Some(header) = isf::header_bytes(&text).filter(|_| format == Format::Shader && dialect == "isf") {
        return Ok(edited(file, 0, new_defaults(&text, header, values)?));
    }
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let toml = match format {
        Format::Json => return Err("it is an export; `grimoire import` makes a scene of it".into()),
        Format::Toml => Some(start..text.len()),
        Format::Shader => embedded_toml(&text),
    };
    let place = toml.clone().unwrap_or(start..start);
    let document = Document::parse(&text[place.clone()]).or(Err("it is not valid TOML just now"))?;
    let mut edits = Vec::new();
    let mut added = String::new();
    for &(name, scalar, numbers) in values {
        let Some(item) = document.get(name) else {
            added += &format!("\n[{}]\nuniform = {}\n", Key::new(name), written(numbers, scalar));
            continue;
        };
        let old = item.as_table_like().and_then(|table| table.iter().find(|(key, _)| is_key(key, "uniform")));
        let found = old
            .map(|(_, old)| old)
            .and_then(Item::as_value)
            .and_then(|old| replacements(old, numbers, scalar));
        edits.extend(found.ok_or_else(|| format!("it has another `{name}`, which is not this uniform"))?);
    }
    let before_end = text[place.clone()].trim_end_matches([' ', '\t']);
    if toml.is_none() {
        added = format!("/*\n[[pass]]\ndialect = {}\n{added}*/\n", Value::from(dialect));
    } else if !added.is_empty() && !before_end.ends_with('\n') {
        added.insert(0, '\n');
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    edits.push((before_end.len()..before_end.len(), added.replace('\n', newline)));
    Ok(edited(file, place.start, edits))
}

/// The places of the edits count from `start`.
fn edited(file: &[u8], start: usize, mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
    let mut file = file.to_vec();
    for (bytes, new) in edits {
        file.splice(start + bytes.start..start + bytes.end, new.into_bytes());
    }
    file
}

/// Other hosts read an ISF file too, so its values go where they look for them.
fn new_defaults(
    text: &str,
    header: Range<usize>,
    values: &[(&str, ScalarType, &[f64])],
) -> Result<Vec<Edit>, String> {
    let document = json::Document::new(Sources::default().add_host("header", ""), text, header);
    let root = document.root().or(Err("its header is not valid JSON just now"))?;
    let inputs = root.get("INPUTS").and_then(json::Node::items).unwrap_or_default();
    let mut edits = Vec::new();
    for &(name, scalar, numbers) in values {
        let is_named = |stated: &json::Node| stated.read::<String>().is_some_and(|stated| stated == name);
        let found = inputs.iter().find_map(|input| Some((input, input.get("NAME").filter(is_named)?)));
        let (input, stated_name) = found.ok_or_else(|| format!("`{name}` is not one of its inputs"))?;
        let value = written(numbers, scalar);
        let after_name = stated_name.span().bytes().end;
        edits.push(match input.get("DEFAULT") {
            Some(default) => (default.span().bytes(), value),
            None => (after_name..after_name, format!(", \"DEFAULT\": {value}")),
        });
    }
    Ok(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [(&str, ScalarType, &[f64]); 2] =
        [("tint", ScalarType::Float, &[1.0, 0.1, 0.0]), ("lit", ScalarType::Bool, &[1.0])];

    #[test]
    fn only_the_changed_numbers_are_rewritten() {
        let before = b"\xef\xbb\xbf# caf\xe9\r\ntint = { Uniform = [ 1,   0.5 , 0x0 ] } # warm\r\n[[pass]]";
        let after = b"\xef\xbb\xbf# caf\xe9\r\ntint = { Uniform = [ 1,   0.1 , 0x0 ] } # warm\r\n[[pass]]\r\n\r\n[lit]\r\nuniform = true\r\n";
        assert_eq!(with_values(before, Format::Toml, "", &VALUES).unwrap(), after);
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
        for (file, cause) in
            [(&b"[tint]\nimage = 'a.png'"[..], "another `tint`"), (b"[", "TOML"), (b"#\0", "UTF-8")]
        {
            assert!(with_values(file, Format::Toml, "", &VALUES).unwrap_err().contains(cause));
        }
    }
}
