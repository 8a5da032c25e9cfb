//! The tables that declare resources.

use grimoire_diagnostics::{Diagnostic, did_you_mean, list_of};
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::{PictureOptions, RawLayout};
use grimoire_media::texels::{Dimension, Precision};

use super::Reader;
use super::media::HISTORIES;
use super::remote::add_values;
use super::uniform::{tempo, uniform};
use super::value::{Entry, Table, is_key};
use crate::scene::{Buffer, DepthFormat, MAX_ATTACHMENTS, ResourceKind, Values, byte_count};

pub const CUBE_FACES: [&str; 6] = ["right", "left", "top", "bottom", "front", "back"];

/// The keys that say what a table is. Any face of a cubemap does too.
const KINDS: [&str; 13] = [
    "buffer",
    "image",
    "texture2D",
    "texture3D",
    "volume",
    "keyboard",
    "model",
    "uniform",
    "video",
    "audio",
    "webcam",
    "microphone",
    "pipeline",
];
/// These say it only if none of those does. Beside one, they are strays that stored scenes may have.
const FURTHER_KINDS: [&str; 3] = ["storage", "scene", "tempo"];
const BUFFER_KEYS: [&str; 8] =
    ["width", "height", "scale", "format", "attachments", "components", "depth", "cube"];
const PRECISIONS: [(&str, Precision); 3] =
    [("u8", Precision::U8), ("f16", Precision::F16), ("f32", Precision::F32)];
/// `None` is integers.
pub const BUFFER_FORMATS: [(&str, Option<Precision>); 4] = [
    ("u8", Some(Precision::U8)),
    ("f16", Some(Precision::F16)),
    ("f32", Some(Precision::F32)),
    ("u32", None),
];
pub const DEPTH_FORMATS: [(&str, DepthFormat); 4] = [
    ("u16", DepthFormat::U16),
    ("u24", DepthFormat::U24),
    ("u32", DepthFormat::F32),
    ("f32", DepthFormat::F32),
];
pub const COLORSPACES: [(&str, Colorspace); 2] = [("auto", Colorspace::Auto), ("raw", Colorspace::Raw)];
/// Adapters allow less. This only keeps sums of sizes within range.
pub const MAX_SIDE: u32 = 1 << 20;
/// Addresses in it are signed 32-bit numbers on some adapters.
const MAX_STORAGE_BYTES: u64 = 2 << 30;

fn kind_of(table: &Table) -> Option<&'static str> {
    let kind = |entry: &Entry| {
        let face = CUBE_FACES.iter().any(|face| is_key(entry.key, face)).then_some("cubemap");
        KINDS.into_iter().find(|kind| is_key(entry.key, kind)).or(face)
    };
    let name = table.whole.key;
    let stated = table.rest.iter().filter_map(|entry| Some((kind(entry)?, entry)));
    // `volume` beside `audio` or `video` is its loudness.
    let mut stated = stated.filter(|(kind, entry)| *kind != "volume" || entry.value.is_str());
    if let Some((first, entry)) = stated.next() {
        let Some((_, other)) = stated.find(|(kind, _)| *kind != first) else { return Some(first) };
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("`{name}` cannot have both `{}` and `{}`", entry.key, other.key),
        );
        return entry.refuse(error.at(other.key_span).label(entry.key_span, "this already says what it is"));
    }
    if table.has("history") {
        return Some("history");
    }
    let is_sized = BUFFER_KEYS.iter().any(|key| table.has(key));
    if let Some(kind) =
        FURTHER_KINDS.into_iter().find(|&kind| table.has(kind) && (kind == "scene" || !is_sized))
    {
        return Some(kind);
    }
    if !is_sized && (table.has("midi") || table.has("osc")) || table.has("keys") || table.has("follow") {
        let error =
            Diagnostic::error(grimoire_diagnostics::code::TODO, format!("`{name}` needs the key `uniform`"))
                .at(table.whole.key_span);
        return table.whole.refuse(error.note("that gives it its type, as in `uniform = 0.0`"));
    }
    let strays = table.rest.iter().filter(|entry| !BUFFER_KEYS.iter().any(|key| is_key(entry.key, key)));
    let slip = strays.clone().find_map(|entry| {
        Some((entry.key_span, did_you_mean(entry.key, KINDS.into_iter().chain(FURTHER_KINDS))?))
    });
    if slip.is_none() && (table.rest.is_empty() || strays.count() < table.rest.len()) {
        return Some("buffer");
    }
    let (place, hint) = slip.unwrap_or_else(|| {
        (
            table.whole.key_span,
            format!(
                "it needs {}, or the six faces of a cubemap",
                list_of(KINDS.into_iter().chain(FURTHER_KINDS), "or")
            ),
        )
    });
    table.whole.refuse(
        Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("`{name}` does not say what kind of resource it is"),
        )
        .at(place)
        .note(hint),
    )
}

impl Reader<'_> {
    pub(super) fn resource(&self, mut table: Table) -> Option<ResourceKind> {
        let kind = kind_of(&table)?;
        let resource = self.resource_of_kind(kind, &mut table);
        table.finish(|text| Diagnostic::warning(grimoire_diagnostics::code::TODO, text));
        resource
    }

    /// Every key is read before any fault ends the reading, so that all are reported.
    fn resource_of_kind(&self, kind: &'static str, table: &mut Table) -> Option<ResourceKind> {
        if kind == "buffer" {
            return Some(ResourceKind::Buffer(buffer(table)));
        }
        if kind == "cubemap" {
            let faces = CUBE_FACES.map(|face| self.asset(table.require(face)?));
            let options = picture_options(table);
            let faces: Vec<_> = faces.into_iter().collect::<Option<_>>()?;
            return Some(ResourceKind::Cubemap(faces.try_into().ok()?, options));
        }
        let main = table.take(kind)?;
        Some(match kind {
            "image" => {
                let options = picture_options(table);
                ResourceKind::Picture(self.asset(main)?, options)
            }
            "texture2D" | "texture3D" => {
                let dimension = if kind == "texture2D" { Dimension::Plane } else { Dimension::Volume };
                let file = self.asset(main);
                let layout = raw_layout(table, dimension);
                ResourceKind::Raw(file?, layout?)
            }
            "storage" => ResourceKind::Storage { bytes: storage_bytes(main)? },
            "scene" => {
                let mut size = Buffer::new(Precision::U8);
                read_size(table, &mut size);
                let mut values = Values::new();
                if let Some(listed) = table.take("set") {
                    add_values(listed, "", &mut values);
                }
                ResourceKind::Deck { file: self.asset(main)?, size, values }
            }
            "tempo" => ResourceKind::Uniform(tempo(main, table)?),
            "volume" => ResourceKind::Volume(self.asset(main)?),
            "keyboard" => ResourceKind::Keyboard { has_releases: false },
            "history" => ResourceKind::History(main.choice(&HISTORIES)?),
            "model" => {
                let object = table.take("object").and_then(Entry::text).map(str::to_owned);
                ResourceKind::Model { file: self.asset(main)?, object }
            }
            "uniform" => ResourceKind::Uniform(uniform(main, table)?),
            _ => ResourceKind::Media(self.media(kind, main, table)?),
        })
    }
}

fn storage_bytes(entry: Entry) -> Option<u64> {
    let number = entry.as_number().filter(|bytes| bytes.fract() == 0.0).map(|bytes| bytes as u64);
    match number.or_else(|| byte_count(entry.value.as_str()?)) {
        Some(bytes @ 1..=MAX_STORAGE_BYTES) => Some(bytes.next_multiple_of(4)),
        Some(1..) => entry
            .refuse(entry.error(format!("this is more than the limit of {} GiB", MAX_STORAGE_BYTES >> 30))),
        _ => entry.expected("a number of bytes, or a size in quotes such as \"16MiB\""),
    }
}

fn components(table: &mut Table) -> Option<u8> {
    Some(table.take("components")?.whole(1..=4)? as u8)
}

fn picture_options(table: &mut Table) -> PictureOptions {
    let flip_v = table.take("flipv").and_then(Entry::boolean).unwrap_or(true);
    let flip_h = table.take("fliph").and_then(Entry::boolean).unwrap_or(false);
    let components = components(table).unwrap_or(4);
    PictureOptions { flip_v, flip_h, components, colorspace: colorspace(table), is_srgb: false }
}

pub(super) fn colorspace(table: &mut Table) -> Colorspace {
    table.take("colorspace").and_then(|entry| entry.choice(&COLORSPACES)).unwrap_or_default()
}

/// Each with the order of its channels.
pub fn raw_formats() -> Vec<(String, (&'static str, Precision))> {
    let orders = ["r", "rg", "rgb", "rgba", "bgr", "bgra"].into_iter();
    orders
        .flat_map(|order| {
            PRECISIONS.map(|(suffix, precision)| (format!("{order}{suffix}"), (order, precision)))
        })
        .collect()
}

fn raw_layout(table: &mut Table, dimension: Dimension) -> Option<RawLayout> {
    let mut length = |key| table.require(key)?.whole(1..=MAX_SIDE);
    let size = [
        length("width"),
        length("height"),
        if dimension == Dimension::Volume { length("depth") } else { Some(1) },
    ];
    let formats = raw_formats();
    let choices: Vec<_> = formats.iter().map(|(name, format)| (name.as_str(), *format)).collect();
    let (order, precision) = table.require("format")?.choice(&choices)?;
    let size = [size[0]?, size[1]?, size[2]?];
    Some(RawLayout {
        dimension,
        size,
        channels: order.len() as u8,
        is_blue_first: order.starts_with('b'),
        precision,
    })
}

fn read_size(table: &mut Table, buffer: &mut Buffer) {
    [buffer.width, buffer.height] = ["width", "height"].map(|key| table.take(key)?.whole(1..=MAX_SIDE));
    if let Some(entry) = table.take("scale") {
        let scale = entry.as_number().filter(|&scale| scale > 0.0);
        buffer.scale = scale.or_else(|| entry.expected("a number above 0")).unwrap_or(1.0) as f32;
    }
}

fn buffer(table: &mut Table) -> Buffer {
    let mut buffer = Buffer::new(Precision::F32);
    let listed = table.take("buffer").filter(|entry| entry.value.is_str() || entry.value.is_array());
    let format = table.take("format");
    if let (Some(listed), Some(format)) = (listed, format) {
        format
            .document
            .report(format.error("the format is given twice").label(listed.span, "it is already given here"));
    }
    if let Some(entry) = listed.or(format) {
        let formats = entry
            .items()
            .into_iter()
            .map(|item| item.choice(&BUFFER_FORMATS).unwrap_or(Some(Precision::F32)));
        let formats: Vec<_> = formats.collect();
        match formats.len() as u32 {
            1 if formats[0].is_none() => buffer = Buffer::of_integers(),
            1..=MAX_ATTACHMENTS if formats.contains(&None) => {
                entry.document.report(
                    entry.error("`u32` cannot be one of several formats; give it a buffer of its own"),
                );
            }
            1..=MAX_ATTACHMENTS => buffer.attachments = formats.into_iter().flatten().collect(),
            _ => _ = entry.expected::<()>(&format!("a list of 1 to {MAX_ATTACHMENTS} formats")),
        }
    }
    if let Some((entry, count)) =
        table.take("attachments").and_then(|entry| Some((entry, entry.whole(1..=MAX_ATTACHMENTS)?)))
    {
        match buffer.attachments[..] {
            [format] => buffer.attachments = vec![format; count as usize],
            ref formats if formats.len() == count as usize => {}
            ref formats => {
                _ = entry.expected::<()>(&format!("{}, the number of formats listed", formats.len()))
            }
        }
    }
    buffer.components = components(table).unwrap_or(buffer.components);
    read_size(table, &mut buffer);
    if let Some(entry) = table.take("depth") {
        buffer.depth = match entry.value.as_bool() {
            Some(wanted) => buffer.depth.filter(|_| wanted),
            None => entry.choice(&DEPTH_FORMATS).or(buffer.depth),
        };
    }
    if let Some(entry) = table.take("cube").filter(|entry| entry.boolean() == Some(true)) {
        buffer.is_cube = true;
        if buffer.width.zip(buffer.height).is_some_and(|(width, height)| width != height) {
            entry
                .document
                .report(entry.error("the faces of a cube are square, but `width` and `height` differ"));
        }
    }
    if buffer.holds_integers && (buffer.is_cube || buffer.depth.is_some()) {
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "a buffer of integers is flat, and has no depth",
        )
        .at(table.whole.key_span);
        table.whole.document.report(error);
    }
    buffer
}
