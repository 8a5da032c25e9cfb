//! When a photo was taken, and by whom: the part of its EXIF data that a filter's result keeps.
//!
//! Other EXIF data are left out on purpose. They may say where the photo was taken, or hold an unfiltered thumbnail.

use std::io::Cursor;

use exif::{Context, Exif, In, Tag, Value};
use serde::{Serialize, Serializer};

const KEPT: [Tag; 11] = [
    Tag::DateTime,
    Tag::Artist,
    Tag::Copyright,
    Tag::DateTimeOriginal,
    Tag::DateTimeDigitized,
    Tag::OffsetTime,
    Tag::OffsetTimeOriginal,
    Tag::OffsetTimeDigitized,
    Tag::SubSecTime,
    Tag::SubSecTimeOriginal,
    Tag::SubSecTimeDigitized,
];
/// With this limit, all fields together fit in a JPEG's single EXIF segment.
const MAX_FIELD_BYTES: usize = 4096;

/// EXIF fields, each a tag and the bytes of its text. EXIF calls the text ASCII, but most programs write UTF-8.
#[derive(Clone, Debug, Default)]
pub struct Credits(Vec<(Tag, Vec<u8>)>);

impl Serialize for Credits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|(tag, text)| (tag.number(), text)))
    }
}

/// Reads a file's EXIF data, skipping damaged fields.
pub(super) fn exif_of(file: &[u8]) -> Option<Exif> {
    let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut Cursor::new(file));
    read.or_else(|error| error.distill_partial_result(drop)).ok()
}

impl Credits {
    pub(crate) const NONE: Self = Self(Vec::new());

    pub(crate) fn of(file: &[u8]) -> Self {
        let Some(exif) = exif_of(file) else { return Self::NONE };
        let field = |tag| match &exif.get_field(tag, In::PRIMARY)?.value {
            // `Copyright` may have two parts, for the photographer and for the editor.
            Value::Ascii(parts) => Some((tag, parts.join(&0))),
            _ => None,
        };
        let fields = KEPT.into_iter().filter_map(field);
        Self(fields.filter(|(_, text)| (1..=MAX_FIELD_BYTES).contains(&text.len())).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tag numbers and texts of the fields that belong in one TIFF directory.
    pub(crate) fn fields_in(&self, directory: Context) -> impl Iterator<Item = (u16, &[u8])> {
        let fields = self.0.iter().filter(move |(tag, _)| tag.context() == directory);
        fields.map(|(tag, text)| (tag.number(), text.as_slice()))
    }

    /// The text of the first of `tags` that is present.
    pub(crate) fn first_of(&self, tags: &[Tag]) -> Option<&[u8]> {
        tags.iter()
            .find_map(|wanted| self.0.iter().find(|(tag, _)| tag == wanted))
            .map(|(_, text)| text.as_slice())
    }
}
