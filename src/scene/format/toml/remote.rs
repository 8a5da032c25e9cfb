//! The keys `midi` and `osc`, and the tables `[[snapshot]]`.

use grimoire_diagnostics::{Severity, count_of};

use crate::scene::{Midi, MidiKind, MidiMode, OscBinding, Remote, Snapshot, Texts, Values};

use super::keys::{self, resource};
use super::value::{TomlEntry, TomlTable};

pub fn remote(table: &mut TomlTable, components: usize) -> Remote {
    let midi = table.take(resource::MIDI).and_then(|entry| {
        let items = entry.items();
        if items.len() > components {
            let wanted = format!("at most {}, one for each component", count_of(components, "table"));
            return entry.expected(&wanted);
        }
        Some(items.into_iter().filter_map(midi).collect())
    });
    Remote { midi: midi.unwrap_or_default(), osc: table.take(resource::OSC).and_then(osc) }
}

fn osc(entry: TomlEntry) -> Option<OscBinding> {
    if !entry.value.is_table() {
        return Some(OscBinding { address: address(entry)?, is_scaled: false });
    }
    let mut table = entry.table()?;
    let address = table.require(keys::osc::ADDRESS).and_then(address);
    let is_scaled = table.take(keys::osc::SCALED).and_then(TomlEntry::boolean).unwrap_or(false);
    table.finish(Severity::Error);
    Some(OscBinding { address: address?, is_scaled })
}

fn address(entry: TomlEntry) -> Option<String> {
    match entry.value.as_str() {
        Some(text) if text.starts_with('/') => Some(text.into()),
        _ => entry.expected("an address such as \"/1/fader1\""),
    }
}

fn midi(entry: TomlEntry) -> Option<Midi> {
    const SHAPE: &str = "a table with one of `cc`, `note` and `bend`, such as `{ cc = 21, channel = 1 }`";
    if !entry.value.is_table() {
        return entry.expected(SHAPE);
    }
    let mut table = entry.table()?;
    let [controller, note, relative] =
        [keys::midi::CONTROLLER, keys::midi::NOTE, keys::midi::RELATIVE].map(|key| table.take(key));
    let [is_bend, is_fine] = [keys::midi::BEND, keys::midi::FINE]
        .map(|key| table.take(key).and_then(TomlEntry::boolean) == Some(true));
    let channel = table.take(keys::midi::CHANNEL).and_then(|channel| channel.whole(1..=Midi::CHANNELS));
    table.finish(Severity::Error);
    let (kind, number) = match (controller, note, is_bend) {
        (Some(number), None, false) => (MidiKind::Controller, number.whole(0..=Midi::MAX_NUMBER)? as u8),
        (None, Some(number), false) => (MidiKind::Note, number.whole(0..=Midi::MAX_NUMBER)? as u8),
        (None, None, true) => (MidiKind::Bend, 0),
        _ => return entry.expected(SHAPE),
    };
    let mode = match (relative.map_or(Some(MidiMode::Absolute), relative_mode)?, is_fine) {
        (MidiMode::Absolute, false) => MidiMode::Absolute,
        _ if kind != MidiKind::Controller => {
            return entry.expected("a table with `cc`, to be `relative` or `fine`");
        }
        (mode, false) => mode,
        (MidiMode::Absolute, true) if number < Midi::FINE_CONTROLLERS => MidiMode::Fine,
        (MidiMode::Absolute, true) => {
            return entry.expected("a table whose `cc` is from 0 to 31, to be `fine`");
        }
        (_, true) => return entry.expected("a table that is either `relative` or `fine`"),
    };
    Some(Midi { kind, number, channel: channel.map(|channel| channel as u8), mode })
}

fn relative_mode(entry: TomlEntry) -> Option<MidiMode> {
    match entry.value.as_bool() {
        Some(true) => Some(MidiMode::Relative),
        Some(false) => Some(MidiMode::Absolute),
        None if entry.value.as_str() == Some(Midi::SIGN_BIT) => Some(MidiMode::SignBit),
        None => entry.expected("true, false or \"sign-bit\""),
    }
}

pub fn snapshot(entry: TomlEntry) -> Option<Snapshot> {
    let mut table = entry.table()?;
    let name = table.require(keys::snapshot::NAME).and_then(TomlEntry::text);
    let midi = table.take(keys::snapshot::MIDI).and_then(midi);
    let mut values = Values::new();
    if let Some(listed) = table.require(keys::snapshot::VALUES) {
        add_values(listed, "", &mut values, None);
    }
    table.finish(Severity::Error);
    Some(Snapshot { name: name?.into(), values, midi })
}

/// Reads a table of uniform values. A nested table holds a deck's values, whose names get the deck's name as a prefix.
pub fn add_values(entry: TomlEntry, prefix: &str, values: &mut Values, mut texts: Option<&mut Texts>) {
    for entry in entry.table().map(|table| table.rest).unwrap_or_default() {
        let name = format!("{prefix}{}", entry.key);
        if entry.value.is_table() {
            add_values(entry, &format!("{name}."), values, texts.as_deref_mut());
            continue;
        }
        if let Some((texts, text)) = texts.as_mut().zip(entry.value.as_str()) {
            texts.push((name, text.into()));
            continue;
        }
        let flag = entry.value.as_bool().map(|is_set| vec![f64::from(is_set)]);
        let numbers = flag.or_else(|| entry.numbers(1..=4, "a number, a bool, or a list of up to 4 numbers"));
        values.extend(numbers.map(|numbers| (name, numbers)));
    }
}
