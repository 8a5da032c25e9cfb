//! Writes values into the `set` tables of a scene's decks, whether those are inline, dotted or have headers.

use std::collections::BTreeMap;

use toml_edit::{Item, Key, Table, TableLike};

use super::{DeckSetting, Edit, Setting, line_end, written};
use crate::scene::format::toml::is_key;

/// A TOML table, and the syntax that a new key of that table needs.
struct TableSyntax<'a> {
    table: &'a dyn TableLike,
    /// The dotted path before each key, if the table is written with dotted keys.
    prefix: String,
    /// Whether the table is written between braces.
    is_inline: bool,
}

impl<'a> TableSyntax<'a> {
    fn inner(&self, key: &str, item: &'a Item) -> Option<Self> {
        let table = item.as_table_like()?;
        Some(if table.is_dotted() {
            Self { table, prefix: format!("{}{}.", self.prefix, Key::new(key)), is_inline: self.is_inline }
        } else {
            Self { table, prefix: String::new(), is_inline: item.is_inline_table() }
        })
    }

    /// An edit that adds `entry` after the table's first value. `None` if the table has no value.
    fn insertion(&self, entry: &str, text: &str, newline: &str) -> Option<Edit> {
        let (_, first) = self.table.get_values().into_iter().next()?;
        let end = first.span()?.end;
        let (place, separator) = if self.is_inline { (end, ", ") } else { (line_end(text, end), newline) };
        Some((place..place, format!("{separator}{}{entry}", self.prefix)))
    }
}

/// Finds a value by name. A value of a nested deck may be written as one key that has a dot, or as two keys.
fn find<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Item> {
    let nested = |(key, item): (&str, &'a Item)| {
        find(item.as_table_like()?, name.strip_prefix(key)?.strip_prefix('.')?)
    };
    table.get(name).or_else(|| table.iter().find_map(nested))
}

fn edits_of_deck(deck: &TableSyntax, settings: &[&Setting], text: &str, newline: &str) -> Option<Vec<Edit>> {
    let set = deck.table.iter().find(|(key, _)| is_key(key, "set"));
    let mut edits = Vec::new();
    let mut entries = Vec::new();
    for &&Setting { name, scalar, numbers, .. } in settings {
        match set.and_then(|(_, item)| find(item.as_table_like()?, name)) {
            Some(old) => edits.push((old.span()?, written(numbers, scalar))),
            None => entries.push(format!("{} = {}", Key::new(name), written(numbers, scalar))),
        }
    }
    let braced = format!("{{ {} }}", entries.join(", "));
    match set {
        None => edits.push(deck.insertion(&format!("set = {braced}"), text, newline)?),
        Some((_, item)) if item.as_inline_table().is_some_and(|table| table.is_empty()) => {
            edits.push((item.span()?, braced));
        }
        Some((key, item)) => {
            for entry in entries {
                edits.push(deck.inner(key, item)?.insertion(&entry, text, newline)?);
            }
        }
    }
    Some(edits)
}

/// `text` is the whole TOML document.
pub(super) fn edits_of_decks(
    root: &Table,
    all: &[DeckSetting],
    text: &str,
    newline: &str,
) -> Result<Vec<Edit>, String> {
    let mut by_deck = BTreeMap::<_, Vec<_>>::new();
    for DeckSetting { deck, setting } in all {
        by_deck.entry(*deck).or_default().push(setting);
    }
    let top = TableSyntax { table: root, prefix: String::new(), is_inline: false };
    let mut edits = Vec::new();
    for (name, settings) in by_deck {
        let deck = root.get(name).and_then(|item| top.inner(name, item));
        let found = deck.and_then(|deck| edits_of_deck(&deck, &settings, text, newline));
        edits.extend(found.ok_or_else(|| format!("its deck `{name}` has no `set` that can take a value"))?);
    }
    Ok(edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{BareShader, Changes, Format, with_changes};
    use grimoire_glsl::interface::ScalarType;

    #[test]
    fn a_value_joins_a_set_of_any_spelling() {
        let setting = Setting { name: "b.x", scalar: ScalarType::Int, numbers: &[7.0], learnt: None };
        let changes =
            Changes { deck_settings: vec![DeckSetting { deck: "a", setting }], ..Changes::default() };
        for (before, after) in [
            ("[a]\nscene = 's' # one\n", "[a]\nscene = 's' # one\nset = { \"b.x\" = 7 }\n"),
            ("a = { scene = 's' }", "a = { scene = 's', set = { \"b.x\" = 7 } }"),
            ("a.scene = 's'\r\n", "a.scene = 's'\r\na.set = { \"b.x\" = 7 }\r\n"),
            ("[a]\nset = {}", "[a]\nset = { \"b.x\" = 7 }"),
            ("[a]\nSet = { y = 1 }", "[a]\nSet = { y = 1, \"b.x\" = 7 }"),
            ("[a]\nset.b.y = 1", "[a]\nset.b.y = 1\nset.\"b.x\" = 7"),
            ("[a.set]\ny = 1", "[a.set]\ny = 1\n\"b.x\" = 7"),
            ("a = { set.y = 1 }", "a = { set.y = 1, set.\"b.x\" = 7 }"),
            ("[a.set.b]\nx = 1 # one", "[a.set.b]\nx = 7 # one"),
            ("[a]\nset = { 'b.x' = [1, 2] }", "[a]\nset = { 'b.x' = 7 }"),
        ] {
            let bare = BareShader { dialect: "", scene: None };
            let written = with_changes(before.as_bytes(), Format::Toml, bare, &changes).unwrap();
            assert_eq!(String::from_utf8(written).unwrap(), after);
        }
    }
}
