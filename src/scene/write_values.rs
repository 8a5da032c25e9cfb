//! Puts new values of uniforms into a scene file. Every other byte of it stays as it is.

use std::ops::Range;

use toml_edit::{Document, Item, Key, Value};

use super::Format;
use super::shader_file::embedded_toml;
use super::toml::is_key;
use crate::interface::ScalarType;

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

fn new_table(name: &str, numbers: &[f64], scalar: ScalarType) -> String {
    let parts: Vec<_> = numbers.iter().map(|&number| literal(number, scalar, numbers.len() == 1)).collect();
    let value = if let [single] = &parts[..] { single.clone() } else { format!("[{}]", parts.join(", ")) };
    format!("\n[{}]\nuniform = {value}\n", Key::new(name))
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
            added += &new_table(name, numbers, scalar);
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
    edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
    let mut file = file.to_vec();
    for (bytes, new) in edits {
        file.splice(place.start + bytes.start..place.start + bytes.end, new.into_bytes());
    }
    Ok(file)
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
