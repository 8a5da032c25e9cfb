//! The tables that declare resources.

use grimoire_diagnostics::{Diagnostic, Severity, did_you_mean, list_of};
use grimoire_glsl::interface;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::{PictureOptions, RawLayout};
use grimoire_media::decode::svg;
use grimoire_media::texels::{Dimension, Precision};

use super::contents::model_options;
use super::keys::{Key, resource as key};
use super::media::{HISTORIES, MediaKind};
use super::uniform::{check_name, tempo, uniform};
use super::value::{TomlEntry, TomlTable};
use super::{SceneReader, is_key, legacy};
use crate::scene::{Buffer, DepthFormat, MAX_ATTACHMENTS, MAX_SIDE, ResourceKind, byte_count, code};

const FACE_KEYS: [Key; 6] = [key::RIGHT, key::LEFT, key::TOP, key::BOTTOM, key::FRONT, key::BACK];
/// The names of a cubemap's faces, in the order +X, -X, +Y, -Y, +Z, -Z.
pub const CUBE_FACES: [&str; 6] = {
    let [a, b, c, d, e, f] = FACE_KEYS;
    [a.name(), b.name(), c.name(), d.name(), e.name(), f.name()]
};

/// The kind of resource that a table declares.
#[derive(Clone, Copy, PartialEq)]
enum TableKind {
    Buffer,
    Image,
    Cubemap,
    Raw(Dimension),
    Volume,
    Keyboard,
    Model,
    Uniform,
    Media(MediaKind),
    History,
    Storage,
    Deck,
    Tempo,
    Text,
    Lut,
    Array,
}

/// The keys that state a table's kind. A cubemap is stated by any of its faces, and `history` by itself is a kind too.
const KINDS: [(Key, TableKind); 19] = [
    (key::BUFFER, TableKind::Buffer),
    (key::IMAGE, TableKind::Image),
    (key::TEXTURE_2D, TableKind::Raw(Dimension::Plane)),
    (key::TEXTURE_3D, TableKind::Raw(Dimension::Volume)),
    (key::VOLUME, TableKind::Volume),
    (key::KEYBOARD, TableKind::Keyboard),
    (key::MODEL, TableKind::Model),
    (key::UNIFORM, TableKind::Uniform),
    (key::VIDEO, TableKind::Media(MediaKind::Video)),
    (key::AUDIO, TableKind::Media(MediaKind::Audio)),
    (key::WEBCAM, TableKind::Media(MediaKind::Webcam)),
    (key::MICROPHONE, TableKind::Media(MediaKind::Microphone)),
    (key::PIPELINE, TableKind::Media(MediaKind::Pipeline)),
    (key::STORAGE, TableKind::Storage),
    (key::SCENE, TableKind::Deck),
    (key::TEMPO, TableKind::Tempo),
    (key::TEXT, TableKind::Text),
    (key::LUT, TableKind::Lut),
    (key::DATA, TableKind::Array),
];
const PRECISIONS: [(&str, Precision); 3] =
    [("u8", Precision::U8), ("f16", Precision::F16), ("f32", Precision::F32)];
/// `None` stands for 32-bit integers.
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
/// Some adapters address a storage buffer with signed 32-bit numbers.
const MAX_STORAGE_BYTES: u64 = 2 << 30;

/// The kind that an entry states whatever else the table has, with the key's usual spelling.
fn kind_stated_by(entry: &TomlEntry) -> Option<(Key, TableKind)> {
    let faces = FACE_KEYS.map(|face| (face, TableKind::Cubemap));
    let (key, kind) = KINDS.into_iter().chain(faces).find(|(key, _)| is_key(entry.key, key.name()))?;
    // Beside `audio` or `video`, a numeric `volume` is the loudness.
    let is_loudness = kind == TableKind::Volume && !entry.value.is_str();
    if is_loudness || legacy::LATER_KINDS.contains(&key) { None } else { Some((key, kind)) }
}

/// Decides a table's kind, and returns the key that states the kind. `None` after an error.
fn kind_of(table: &TomlTable) -> Option<(Key, TableKind)> {
    let name = table.whole.key;
    let mut stated = table.rest.iter().filter_map(|entry| Some((kind_stated_by(entry)?, entry)));
    if let Some((first, entry)) = stated.next() {
        let Some((_, other)) = stated.find(|((_, kind), _)| *kind != first.1) else { return Some(first) };
        let message = format!("`{name}` cannot have both `{}` and `{}`", entry.key, other.key);
        let error = Diagnostic::error(code::CONFLICTING_KEYS, message);
        return entry.refuse(error.at(other.key_span).label(entry.key_span, "this already says what it is"));
    }
    if table.has(key::HISTORY) {
        return Some((key::HISTORY, TableKind::History));
    }
    if let Some(later) = legacy::later_kind(table) {
        return KINDS.into_iter().find(|(key, _)| *key == later);
    }
    let is_remote_controlled =
        !legacy::has_buffer_keys(table) && (table.has(key::MIDI) || table.has(key::OSC));
    if is_remote_controlled || table.has(key::KEYS) || table.has(key::FOLLOW) {
        let error = Diagnostic::error(code::MISSING_KEY, format!("`{name}` needs the key `uniform`"));
        return table
            .whole
            .refuse(error.at(table.whole.key_span).note("that gives it its type, as in `uniform = 0.0`"));
    }
    let kind_names = KINDS.map(|(key, _)| key.name());
    let mut unknown = table
        .rest
        .iter()
        .filter(|entry| !legacy::is_buffer_key(entry) && !is_key(entry.key, key::FROM.name()));
    let typo = unknown.find_map(|entry| Some((entry.key_span, did_you_mean(entry.key, kind_names)?)));
    if typo.is_none() && legacy::is_implicit_buffer(table) {
        return Some((key::BUFFER, TableKind::Buffer));
    }
    let (span, hint) = typo.unwrap_or_else(|| {
        (
            table.whole.key_span,
            format!("it needs {}, or the six faces of a cubemap", list_of(kind_names, "or")).into(),
        )
    });
    let error =
        Diagnostic::error(code::MISSING_KEY, format!("`{name}` does not say what kind of resource it is"));
    table.whole.refuse(error.at(span).note(hint))
}

impl SceneReader<'_> {
    pub(super) fn resource(&self, mut table: TomlTable) -> Option<ResourceKind> {
        let (main_key, kind) = kind_of(&table)?;
        let resource = self.resource_of_kind(kind, main_key, &mut table);
        table.finish(Severity::Warning);
        resource
    }

    /// Each arm reads all of its keys before it returns for an error, so that every error is reported.
    fn resource_of_kind(
        &self,
        kind: TableKind,
        main_key: Key,
        table: &mut TomlTable,
    ) -> Option<ResourceKind> {
        Some(match kind {
            TableKind::Buffer => ResourceKind::Buffer(Buffer { start: self.start(table), ..buffer(table) }),
            TableKind::Cubemap => {
                let faces = FACE_KEYS.map(|face| self.asset(table.require(face)?));
                let options = picture_options(table);
                let faces: Vec<_> = faces.into_iter().collect::<Option<_>>()?;
                ResourceKind::Cubemap(faces.try_into().ok()?, options)
            }
            TableKind::Image => {
                let main = table.take(main_key)?;
                let mut options = picture_options(table);
                if main.value.as_str().is_some_and(|path| svg::is_svg(path.as_ref())) {
                    options.svg_size =
                        [key::WIDTH, key::HEIGHT].map(|key| table.take(key)?.whole(1..=svg::MAX_SIDE));
                }
                ResourceKind::Picture(self.asset(main)?, options)
            }
            TableKind::Raw(dimension) => {
                let file = self.asset(table.take(main_key)?);
                let layout = raw_layout(table, dimension);
                ResourceKind::Raw(file?, layout?)
            }
            TableKind::Storage => {
                let main = table.take(main_key)?;
                let start = self.start(table);
                let fits_file = main.value.as_bool() == Some(true) && start.from.is_some();
                ResourceKind::Storage { bytes: if fits_file { 0 } else { storage_bytes(main)? }, start }
            }
            TableKind::Text => self.text(table.take(main_key)?, table)?,
            TableKind::Lut => {
                let file = self.asset(table.take(main_key)?);
                check_name(table, "a LUT")?;
                ResourceKind::Lut { file: file?, dimension: interface::Dimension::Volume }
            }
            TableKind::Array => {
                let array = self.array_file(table.take(main_key)?, table)?;
                ResourceKind::Array { array, dimension: interface::Dimension::Plane }
            }
            TableKind::Deck => ResourceKind::Deck(self.deck(table.take(main_key)?, table)?),
            TableKind::Tempo => ResourceKind::Uniform(tempo(table.take(main_key)?, table)?),
            TableKind::Volume => ResourceKind::Volume(self.asset(table.take(main_key)?)?),
            TableKind::Keyboard => {
                table.take(main_key);
                ResourceKind::Keyboard { has_releases: false }
            }
            TableKind::History => ResourceKind::History(table.take(main_key)?.choice(&HISTORIES)?),
            TableKind::Model => {
                let main = table.take(main_key)?;
                let options = model_options(table);
                ResourceKind::Model { file: self.asset(main)?, options }
            }
            TableKind::Uniform => ResourceKind::Uniform(uniform(table.take(main_key)?, table)?),
            TableKind::Media(kind) => ResourceKind::Media(self.media(kind, table.take(main_key)?, table)?),
        })
    }
}

fn storage_bytes(entry: TomlEntry) -> Option<u64> {
    let number = entry.as_number().filter(|bytes| bytes.fract() == 0.0).map(|bytes| bytes as u64);
    match number.or_else(|| byte_count(entry.value.as_str()?)) {
        Some(bytes @ 1..=MAX_STORAGE_BYTES) => Some(bytes.next_multiple_of(4)),
        Some(1..) => entry.refuse(entry.error(
            code::LIMIT_EXCEEDED,
            format!("this is more than the limit of {} GiB", MAX_STORAGE_BYTES >> 30),
        )),
        _ => entry.expected("a number of bytes, or a size in quotes such as \"16MiB\""),
    }
}

fn components(table: &mut TomlTable) -> Option<u8> {
    Some(table.take(key::COMPONENTS)?.whole(1..=4)? as u8)
}

fn picture_options(table: &mut TomlTable) -> PictureOptions {
    let flip_v = table.take(key::FLIP_V).and_then(TomlEntry::boolean).unwrap_or(true);
    let flip_h = table.take(key::FLIP_H).and_then(TomlEntry::boolean).unwrap_or(false);
    let components = components(table).unwrap_or(4);
    PictureOptions { flip_v, flip_h, components, colorspace: colorspace(table), ..PictureOptions::UPRIGHT }
}

pub(super) fn colorspace(table: &mut TomlTable) -> Colorspace {
    table.take(key::COLORSPACE).and_then(|entry| entry.choice(&COLORSPACES)).unwrap_or_default()
}

/// The name of each raw texel format, with its channel order and precision.
pub fn raw_formats() -> Vec<(String, (&'static str, Precision))> {
    let orders = ["r", "rg", "rgb", "rgba", "bgr", "bgra"].into_iter();
    orders
        .flat_map(|order| {
            PRECISIONS.map(|(suffix, precision)| (format!("{order}{suffix}"), (order, precision)))
        })
        .collect()
}

fn raw_layout(table: &mut TomlTable, dimension: Dimension) -> Option<RawLayout> {
    let mut length = |key| table.require(key)?.whole(1..=MAX_SIDE);
    let size = [
        length(key::WIDTH),
        length(key::HEIGHT),
        if dimension == Dimension::Volume { length(key::DEPTH) } else { Some(1) },
    ];
    let formats = raw_formats();
    let choices: Vec<_> = formats.iter().map(|(name, format)| (name.as_str(), *format)).collect();
    let (order, precision) = table.require(key::FORMAT)?.choice(&choices)?;
    let size = [size[0]?, size[1]?, size[2]?];
    Some(RawLayout {
        dimension,
        size,
        channels: order.len() as u8,
        is_blue_first: order.starts_with('b'),
        precision,
    })
}

pub(super) fn read_size(table: &mut TomlTable, buffer: &mut Buffer) {
    [buffer.width, buffer.height] = [key::WIDTH, key::HEIGHT].map(|key| table.take(key)?.whole(1..=MAX_SIDE));
    if let Some(entry) = table.take(key::SCALE) {
        let scale = entry.as_number().filter(|&scale| scale > 0.0);
        buffer.scale = scale.or_else(|| entry.expected("a number above 0")).unwrap_or(1.0) as f32;
    }
}

fn buffer(table: &mut TomlTable) -> Buffer {
    let mut buffer = Buffer::new(Precision::F32);
    let listed = table.take(key::BUFFER).filter(|entry| entry.value.is_str() || entry.value.is_array());
    let format = table.take(key::FORMAT);
    if let (Some(listed), Some(format)) = (listed, format) {
        format.document.report(
            format
                .error(code::CONFLICTING_KEYS, "the format is given twice")
                .label(listed.span, "it is already given here"),
        );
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
                entry.document.report(entry.error(
                    code::INVALID_VALUE,
                    "`u32` cannot be one of several formats; give it a buffer of its own",
                ));
            }
            1..=MAX_ATTACHMENTS => buffer.attachments = formats.into_iter().flatten().collect(),
            _ => _ = entry.expected::<()>(&format!("a list of 1 to {MAX_ATTACHMENTS} formats")),
        }
    }
    if let Some((entry, count)) =
        table.take(key::ATTACHMENTS).and_then(|entry| Some((entry, entry.whole(1..=MAX_ATTACHMENTS)?)))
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
    if let Some(entry) = table.take(key::DEPTH) {
        buffer.depth = match entry.value.as_bool() {
            Some(true) => buffer.depth,
            Some(false) => None,
            None => entry.choice(&DEPTH_FORMATS).or(buffer.depth),
        };
    }
    if let Some(entry) = table.take(key::CUBE).filter(|entry| entry.boolean() == Some(true)) {
        buffer.is_cube = true;
        if buffer.width.zip(buffer.height).is_some_and(|(width, height)| width != height) {
            entry.document.report(entry.error(
                code::CONFLICTING_KEYS,
                "the faces of a cube are square, but `width` and `height` differ",
            ));
        }
    }
    if buffer.holds_integers && (buffer.is_cube || buffer.depth.is_some()) {
        let error =
            Diagnostic::error(code::CONFLICTING_KEYS, "a buffer of integers is flat, and has no depth")
                .at(table.whole.key_span);
        table.whole.document.report(error);
    }
    buffer
}
