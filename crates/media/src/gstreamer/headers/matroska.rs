//! Reads the tracks and the tags of a Matroska or WebM file.

use std::fs::File;
use std::io::BufReader;

use webm_iterable::WebmIterator;
use webm_iterable::iterator::AllowableErrors;
use webm_iterable::matroska_spec::{Master, MatroskaSpec as Tag};

const SOUND_TRACK: u64 = 2;

/// Trims the trailing nulls that GStreamer's muxer writes after a text.
fn unpadded(text: &str) -> &str {
    text.trim_end_matches('\0')
}

/// The children of each element of one kind that comes before the first frame.
fn children_of_each(file: BufReader<File>, kind: Tag) -> impl Iterator<Item = Vec<Tag>> {
    let file_bytes = file.get_ref().metadata().map_or(0, |metadata| metadata.len());
    let mut elements = WebmIterator::new(file, &[kind]);
    // `webm_iterable`'s default limit would refuse a segment of over 4 GB.
    elements.set_max_allowable_tag_size(Some(file_bytes as usize));
    elements.allow_errors(&[AllowableErrors::InvalidTagIds, AllowableErrors::HierarchyProblems]);
    let header = elements.map_while(Result::ok).take_while(|tag| !matches!(tag, Tag::Cluster(_)));
    header.filter_map(|tag| match tag {
        Tag::TrackEntry(Master::Full(children))
        | Tag::Video(Master::Full(children))
        | Tag::Colour(Master::Full(children))
        | Tag::SimpleTag(Master::Full(children)) => Some(children),
        _ => None,
    })
}

pub struct SoundTrackHeader {
    /// The encoder's delay, in seconds.
    pub delay: f64,
    /// Such as `A_OPUS`.
    pub codec: String,
}

/// The file's first sound track.
pub fn sound_track(file: BufReader<File>) -> Option<SoundTrackHeader> {
    let mut tracks = children_of_each(file, Tag::TrackEntry(Master::Start));
    let track = tracks.find(|track| track.contains(&Tag::TrackType(SOUND_TRACK)))?;
    let nanoseconds =
        track.iter().find_map(|tag| if let Tag::CodecDelay(delay) = tag { Some(*delay) } else { None });
    let codec = track
        .iter()
        .find_map(|tag| if let Tag::CodecID(codec) = tag { Some(unpadded(codec)) } else { None })?;
    Some(SoundTrackHeader { delay: nanoseconds.unwrap_or(0) as f64 / 1e9, codec: codec.into() })
}

pub fn field_order(file: BufReader<File>) -> Option<u64> {
    let picture = children_of_each(file, Tag::Video(Master::Start)).next()?;
    picture.into_iter().find_map(|tag| if let Tag::FieldOrder(code) = tag { Some(code) } else { None })
}

/// The code point in H.273 of the first picture track's matrix.
pub fn matrix(file: BufReader<File>) -> Option<u8> {
    let colour = children_of_each(file, Tag::Colour(Master::Start)).next()?;
    colour
        .into_iter()
        .find_map(|tag| if let Tag::MatrixCoefficients(code) = tag { code.try_into().ok() } else { None })
}

/// The text of the tag `TIMECODE`, as ffmpeg and Resolve write it.
pub fn timecode(file: BufReader<File>) -> Option<String> {
    let is_name =
        |tag: &Tag| matches!(tag, Tag::TagName(name) if unpadded(name).eq_ignore_ascii_case("timecode"));
    let tag = children_of_each(file, Tag::SimpleTag(Master::Start)).find(|tag| tag.iter().any(is_name))?;
    tag.into_iter()
        .find_map(|part| if let Tag::TagString(text) = part { Some(unpadded(&text).into()) } else { None })
}
