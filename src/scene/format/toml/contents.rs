//! The tables of texts, models and arrays, and the keys that give a buffer or storage its first contents.

use grimoire_diagnostics::extension_of;
use grimoire_media::decode::FONT_EXTENSIONS;
use grimoire_media::decode::array::ArrayOptions;
use grimoire_media::decode::model::{Choice, ModelOptions};
use grimoire_media::decode::text::{Align, Font, Spacing, Text};

use super::SceneReader;
use super::keys::{resource as key, text_file};
use super::value::{TomlEntry, TomlTable};
use crate::scene::{ArrayFile, ResourceKind, Start, USUAL_TEXT};

pub const ALIGNMENTS: [(&str, Align); 4] =
    [("left", Align::Left), ("center", Align::Centre), ("centre", Align::Centre), ("right", Align::Right)];
pub const DECIMAL_MARKS: [(&str, char); 2] = [(".", '.'), (",", ',')];
pub const TEXT_SIZES: std::ops::RangeInclusive<f64> = 1.0..=8192.0;
pub const LETTER_SPACINGS: std::ops::RangeInclusive<f64> = -0.5..=10.0;
pub const LINE_HEIGHTS: std::ops::RangeInclusive<f64> = 0.1..=10.0;
pub const DISTANCES: std::ops::RangeInclusive<f64> = 0.5..=1024.0;

fn lines(entry: TomlEntry) -> Option<String> {
    let lines: Option<Vec<_>> = entry.items().into_iter().map(|line| line.value.as_str()).collect();
    lines.map(|lines| lines.join("\n")).or_else(|| entry.expected("text in quotes, or a list of lines"))
}

/// A camera or an animation of a model: `false` for none, a name, or a number from 0.
fn choice(entry: TomlEntry) -> Option<Choice> {
    match (entry.value.as_bool(), entry.value.as_str()) {
        (Some(true), _) => Some(Choice::Default),
        (Some(false), _) => Some(Choice::None),
        (_, Some(name)) => Some(Choice::Named(name.into())),
        _ => entry.whole(0..=u32::MAX).map(|number| Choice::Numbered(number as usize)),
    }
}

pub fn model_options(table: &mut TomlTable) -> ModelOptions {
    let object = table.take(key::OBJECT).and_then(TomlEntry::text).map(str::to_owned);
    let [camera, animation] =
        [key::CAMERA, key::ANIMATION].map(|key| table.take(key).and_then(choice).unwrap_or_default());
    let plays_once = table.take(key::LOOP).and_then(TomlEntry::boolean) == Some(false);
    ModelOptions { object, camera, animation, plays_once }
}

impl SceneReader<'_> {
    pub(super) fn text(&self, main: TomlEntry, table: &mut TomlTable) -> Option<ResourceKind> {
        let font = table.take(key::FONT).map_or(Some(Font::BuiltIn), |entry| self.font(entry));
        let size = table.take(key::SIZE).and_then(|entry| entry.within(TEXT_SIZES));
        let align = table.take(key::ALIGN).and_then(|entry| entry.choice(&ALIGNMENTS));
        let letter_spacing = table.take(key::LETTER_SPACING).and_then(|entry| entry.within(LETTER_SPACINGS));
        let line_height = table.take(key::LINE_HEIGHT).and_then(|entry| entry.within(LINE_HEIGHTS));
        let distance = table.take(key::DISTANCE).and_then(|entry| entry.within(DISTANCES));
        let mut text = Text {
            font: font?,
            size: size.map_or(USUAL_TEXT.size, |size| size as f32),
            spacing: Spacing {
                align: align.unwrap_or_default(),
                letter_spacing: letter_spacing.unwrap_or(0.0),
                line_height,
            },
            distance: distance.map(|distance| distance as f32),
            ..USUAL_TEXT
        };
        if !main.value.is_table() {
            text.text = lines(main)?;
            return Some(ResourceKind::Text { text, file: None });
        }
        let mut source = main.table()?;
        let file = source.require(text_file::FILE).and_then(|path| self.asset(path));
        source.finish(grimoire_diagnostics::Severity::Error);
        Some(ResourceKind::Text { text, file: Some(file?) })
    }

    fn font(&self, entry: TomlEntry) -> Option<Font> {
        let written = entry.text()?;
        let is_path = written.contains(['/', '\\'])
            || FONT_EXTENSIONS.contains(&extension_of(written.as_ref()).as_str());
        if is_path { self.asset(entry).map(Font::File) } else { Some(Font::Family(written.into())) }
    }

    pub(super) fn array_file(&self, path: TomlEntry, table: &mut TomlTable) -> Option<ArrayFile> {
        let names = table.take(key::COLUMNS).map(TomlEntry::items).unwrap_or_default();
        let columns = names.into_iter().filter_map(TomlEntry::text).map(String::from).collect();
        let decimal = table.take(key::DECIMAL).and_then(|entry| entry.choice(&DECIMAL_MARKS));
        Some(ArrayFile { file: self.asset(path)?, options: ArrayOptions { columns, decimal } })
    }

    pub(super) fn start(&self, table: &mut TomlTable) -> Start {
        let resets_on_change = table.take(key::RESET_ON_CHANGE).and_then(TomlEntry::boolean).unwrap_or(false);
        Start {
            from: table.take(key::FROM).and_then(|path| self.array_file(path, table)),
            resets_on_change,
            is_stretched: false,
        }
    }
}
