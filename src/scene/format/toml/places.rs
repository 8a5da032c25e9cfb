//! Where things stand in a scene's text, for editors. The text may have errors.

use std::path::Path;

use grimoire_diagnostics::{FileId, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{self, Key};
use super::value::number_of;
use crate::scene::format::shader_file::{embedded_toml, opens_pass};
use crate::scene::{Format, SCENE_FILE};

/// Whether a TOML file is meant as a scene.
pub fn is_scene_text(path: &Path, text: &str) -> bool {
    path.ends_with(SCENE_FILE) || text.lines().any(opens_pass)
}

/// The TOML of a scene file, or of a shader's comment.
pub struct SceneText<'a> {
    file: FileId,
    text: &'a str,
    /// Where the TOML starts in the file.
    offset: usize,
    root: DeTable<'a>,
}

/// A value that is no table, with the keys that lead to it. An array of tables adds no key.
struct Leaf<'a> {
    keys: Vec<&'a Spanned<std::borrow::Cow<'a, str>>>,
    value: &'a Spanned<DeValue<'a>>,
}

impl Leaf<'_> {
    fn has_key(&self, position: usize, key: Key) -> bool {
        self.keys.get(position).is_some_and(|written| written.get_ref() == key.name())
    }

    fn name_from(&self, position: usize) -> String {
        Vec::from_iter(self.keys[position..].iter().map(|key| key.get_ref().as_ref())).join(".")
    }

    /// The name of the uniform or the sampler that the leaf gives something to. A deck's has the deck's name before it.
    fn uniform(&self) -> Option<String> {
        if self.keys.len() < 3 {
            None
        } else if self.has_key(0, keys::scene::SNAPSHOT) && self.has_key(1, keys::snapshot::VALUES) {
            Some(self.name_from(2))
        } else if self.has_key(1, keys::resource::SET) || self.has_key(1, keys::resource::INPUT) {
            Some(format!("{}.{}", self.keys[0].get_ref(), self.name_from(2)))
        } else {
            None
        }
    }
}

fn add_leaves<'a>(leaf: Leaf<'a>, leaves: &mut Vec<Leaf<'a>>) {
    match leaf.value.get_ref() {
        DeValue::Table(table) => {
            for (key, value) in table {
                add_leaves(Leaf { keys: [&leaf.keys[..], &[key]].concat(), value }, leaves);
            }
        }
        DeValue::Array(items) if items.iter().any(|item| item.get_ref().is_table()) => {
            for value in items {
                add_leaves(Leaf { keys: leaf.keys.clone(), value }, leaves);
            }
        }
        _ => leaves.push(leaf),
    }
}

impl<'a> SceneText<'a> {
    /// `None` if the file has no TOML.
    pub fn new(file: FileId, text: &'a str, format: Format) -> Option<Self> {
        let bytes = match format {
            Format::Toml => 0..text.len(),
            Format::Shader => embedded_toml(text)?,
            Format::Json | Format::Model | Format::Lut => return None,
        };
        let (root, _) = DeTable::parse_recoverable(&text[bytes.clone()]);
        Some(Self { file, text, offset: bytes.start, root: root.into_inner() })
    }

    fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        for (key, value) in &self.root {
            add_leaves(Leaf { keys: vec![key], value }, &mut leaves);
        }
        leaves
    }

    fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.file, self.offset + bytes.start..self.offset + bytes.end)
    }

    /// Where the keys of snapshots and decks name a uniform, such as `gain` or `left.gain`. Each span has only the last word.
    pub fn keys_of(&self, uniform: &str) -> Vec<Span> {
        let word = uniform.rsplit('.').next().unwrap_or(uniform);
        let place = |leaf: Leaf| {
            let key = self.span(leaf.keys.last()?.span());
            let start = key.start as usize + self.text[key.bytes()].rfind(word)?;
            (leaf.uniform()? == uniform).then(|| Span::new(self.file, start..start + word.len()))
        };
        self.leaves().into_iter().filter_map(place).collect()
    }

    /// Each list of numbers that is a uniform's value or a clear colour.
    pub fn value_lists(&self) -> Vec<(Span, Vec<f64>)> {
        let holds_values = |leaf: &Leaf| {
            let keys = [keys::resource::UNIFORM, keys::resource::KEYS, keys::pass::CLEAR];
            leaf.uniform().is_some() || keys.into_iter().any(|key| leaf.has_key(1, key))
        };
        let list = |leaf: Leaf| {
            let items = leaf.value.get_ref().as_array()?.iter();
            let numbers = items.map(|item| number_of(item.get_ref())).collect::<Option<_>>()?;
            Some((self.span(leaf.value.span()), numbers))
        };
        self.leaves().into_iter().filter(holds_values).filter_map(list).collect()
    }
}
