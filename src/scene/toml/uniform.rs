//! The tables of uniforms, with their keyframes and the sounds that they follow.

use std::ops::RangeInclusive;

use grimoire_diagnostics::{Diagnostic, count_of};
use grimoire_media::decode::Band;

use super::Reader;
use super::pass::fault_of_name;
use super::remote::remote;
use super::value::{Entry, Table};
use crate::scene::handle::ResourceId;
use crate::scene::{Drive, Ease, Key, Keys, ResourceKind, Uniform, reversed_limits};

/// Those of a scalar, the vectors and the matrices.
pub const COMPONENT_COUNTS: [usize; 9] = [1, 2, 3, 4, 6, 8, 9, 12, 16];
pub const EASES: [(&str, Ease); 10] = [
    ("linear", Ease::Linear),
    ("smooth", Ease::Smooth),
    ("step", Ease::Step),
    ("hold", Ease::Step),
    ("in", Ease::In),
    ("out", Ease::Out),
    ("in-out", Ease::InOut),
    ("ease-in", Ease::In),
    ("ease-out", Ease::Out),
    ("ease-in-out", Ease::InOut),
];
pub const MAX_RESPONSE_SECONDS: f64 = 10.0;
pub const TEMPOS: RangeInclusive<f64> = 1.0..=1000.0;

/// Its `follow` is left to [`Reader::follow`], since the sound may be declared further down.
pub fn uniform(main: Entry, table: &mut Table) -> Option<Uniform> {
    const SHAPES: &str = "a number, a bool, a list of 2 to 4 numbers, or those of a matrix column by column";
    let flag = main.value.as_bool().map(|is_set| vec![f64::from(is_set)]);
    let has_a_shape = COMPONENT_COUNTS.contains(&main.items().len());
    let value =
        flag.or_else(|| if has_a_shape { main.numbers(1..=16, SHAPES) } else { main.expected(SHAPES) });
    let min_entry = table.find("min");
    let [min, max] = ["min", "max"].map(|key| {
        let limit = table.take(key)?;
        let count = value.as_ref().map_or(limit.items().len(), Vec::len);
        let listed = || limit.numbers(count..=count, "a number, or a list as long as that of `uniform`");
        limit.as_number().map(|number| vec![number]).or_else(listed)
    });
    let name = table.whole.key;
    if let Some((warning, entry)) = reversed_limits(name, min.as_deref(), max.as_deref()).zip(min_entry) {
        entry.document.report(warning.at(entry.span));
    }
    let listed_keys = table.take("keys");
    let follow = table.take("follow");
    let movers = [listed_keys, follow, table.find("midi").or(table.find("osc"))];
    let remote = remote(table, value.as_ref().map_or(usize::MAX, Vec::len));
    if let [first, second, ..] = movers.into_iter().flatten().collect::<Vec<_>>()[..] {
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("`{name}` cannot have both `{}` and `{}`", first.key, second.key),
        );
        let error = error.at(second.key_span).label(first.key_span, "this already moves it");
        return main.refuse(error.note("make them two uniforms, and combine them in the shader"));
    }
    check_name(table)?;
    let value = value?;
    let drive = listed_keys.and_then(|entry| keys(entry, value.len())).map(Drive::Keys);
    Some(Uniform { value, is_bool: main.value.is_bool(), min, max, drive, remote })
}

pub fn tempo(main: Entry, table: &Table) -> Option<Uniform> {
    let tempo = main.within(TEMPOS);
    check_name(table)?;
    Some(Uniform::driven(Drive::Tempo(tempo?)))
}

fn check_name(table: &Table) -> Option<()> {
    let name = table.whole.key;
    let Some(fault) = fault_of_name(name) else { return Some(()) };
    let error = Diagnostic::error(
        grimoire_diagnostics::code::TODO,
        format!("`{name}` cannot be the name of a uniform"),
    )
    .at(table.whole.key_span);
    table.whole.refuse(error.note(fault))
}

fn keys(entry: Entry, components: usize) -> Option<Keys> {
    const SHAPE: &str = "a list such as `[{ time = 0, value = 0 }, { time = 2, value = 1 }]`";
    let items = entry.items();
    if items.is_empty() || items.iter().any(|item| !item.value.is_table()) {
        return entry.expected(SHAPE);
    }
    Keys::new(items.into_iter().filter_map(|item| key(item, components)).collect())
}

fn key(entry: Entry, components: usize) -> Option<Key> {
    let mut table = Entry { key_span: entry.span, ..entry }.table()?;
    let time = table.require("time").and_then(Entry::number);
    let value = table.require("value").and_then(|value| key_value(value, components));
    let ease = table.take("ease").map_or(Some(Ease::Linear), ease);
    table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
    Some(Key { time: time?, value: value?, ease: ease? })
}

/// One number stands for all components.
fn key_value(entry: Entry, components: usize) -> Option<Vec<f64>> {
    match entry.as_number().or(entry.value.as_bool().map(f64::from)) {
        Some(number) => Some(vec![number; components]),
        None => {
            let wanted = format!("{}, as `uniform` is", count_of(components, "number"));
            entry.numbers(components..=components, &wanted)
        }
    }
}

fn ease(entry: Entry) -> Option<Ease> {
    const CURVE: &str =
        "a word, or the four numbers of a Bézier curve, whose first and third are from 0 to 1";
    if !entry.value.is_array() {
        return entry.choice(&EASES);
    }
    let points: [f64; 4] = entry.numbers(4..=4, CURVE)?.try_into().ok()?;
    let runs_forwards = [points[0], points[2]].iter().all(|x| (0.0..=1.0).contains(x));
    if runs_forwards { Some(Ease::Bezier(points)) } else { entry.expected(CURVE) }
}

fn hertz(entry: Entry) -> Option<[f64; 2]> {
    const SHAPE: &str = "a lower and a higher frequency in Hz, as in `[20, 150]`";
    let [low, high] = entry.numbers(2..=2, SHAPE)?.try_into().ok()?;
    if low < 0.0 || high <= low {
        return entry.expected(SHAPE);
    }
    if low >= 20_000.0 || high < 10.0 {
        let error = entry.error("nothing in this band can be heard");
        return entry.refuse(error.note("its ends are in Hz, and sound lies from 20 to 20000"));
    }
    Some([low, high.min(Band::WHOLE.hertz[1])])
}

impl Reader<'_> {
    pub(super) fn follow(&mut self, uniform: ResourceId, entry: Entry) {
        let drive = self.followed(entry);
        let ResourceKind::Uniform(uniform) = &mut self.scene.resources[uniform].kind else { return };
        if uniform.value.len() > 1 || uniform.is_bool {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                "a level is one number, so `follow` needs `uniform = 0.0`",
            );
            entry.document.report(error.at(entry.key_span));
        }
        uniform.drive = drive;
    }

    fn followed(&self, entry: Entry) -> Option<Drive> {
        if !entry.value.is_table() {
            return entry.expected("a table such as `{ audio = \"music\", band = [20, 150] }`");
        }
        let mut table = entry.table()?;
        let has_sound =
            |kind: &ResourceKind| matches!(kind, ResourceKind::Media(media) if media.source.may_have_sound());
        let source = table.require("audio").and_then(|name| self.reference(name, "sound", has_sound));
        let mut seconds = |key| table.take(key)?.within(0.0..=MAX_RESPONSE_SECONDS);
        let attack = seconds("attack").unwrap_or(Band::WHOLE.attack);
        let release = seconds("release").unwrap_or(Band::WHOLE.release);
        let hertz = table.take("band").and_then(hertz).unwrap_or(Band::WHOLE.hertz);
        table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
        Some(Drive::Follow(source?, Band { hertz, attack, release }))
    }
}
