//! Saves values into the header of an ISF file, as each input's `DEFAULT`, where other ISF hosts look for them too.

use std::ops::Range;

use grimoire_diagnostics::Sources;

use super::{Changes, Edit, Setting, written, written_midi};
use crate::scene::json;

pub fn new_defaults(text: &str, header: Range<usize>, changes: &Changes) -> Result<Vec<Edit>, String> {
    if !changes.snapshots.is_empty() {
        return Err("an ISF file has no place for snapshots; make it the `fragment` of a scene".into());
    }
    let document = json::JsonDocument::new(Sources::default().add_host("header", ""), text, header);
    let root = document.root().or(Err("its header is not valid JSON just now"))?;
    let inputs = root.get("INPUTS").and_then(json::JsonNode::items).unwrap_or_default();
    let mut edits = Vec::new();
    for &Setting { name, scalar, numbers, ref learnt } in &changes.settings {
        let is_named = |stated: &json::JsonNode| stated.read::<String>().is_some_and(|stated| stated == name);
        let found = inputs.iter().find_map(|input| Some((input, input.get("NAME").filter(is_named)?)));
        let (input, stated_name) = found.ok_or_else(|| format!("`{name}` is not one of its inputs"))?;
        let mut keys = vec![("DEFAULT", written(numbers, scalar))];
        if let Some((midi, _)) = learnt {
            let objects =
                midi.iter().map(|midi| written_midi(midi, |key, value| format!("\"{key}\": {value}")));
            keys.push(("MIDI", format!("[{}]", objects.collect::<Vec<_>>().join(", "))));
        }
        let after_name = stated_name.span().bytes().end;
        for (key, value) in keys {
            edits.push(match input.get(key) {
                Some(stated) => (stated.span().bytes(), value),
                None => (after_name..after_name, format!(", \"{key}\": {value}")),
            });
        }
    }
    Ok(edits)
}
