//! Reads what a file's header declares and GStreamer does not pass on: colour tags, field order, timecode, and the
//! encoder's delay and padding. There is a module for each container.
//!
//! An unreadable header is treated as empty. GStreamer reports the damage when it plays the file.

mod matroska;
mod mp3;
mod mxf;
mod quicktime;

use std::fs::File;
use std::io::{BufRead, BufReader};

use super::colours::{Codes, ICTCP};
use super::file_at;
use super::frame::FieldOrder;
use crate::decode::{MediaLocation, Timecode};
use matroska::SoundTrackHeader;

pub use quicktime::ITUNES_GAPLESS_KEY;

/// Which part of a decoded sound is the original, without the encoder's delay and padding.
#[derive(Clone, Copy, Default)]
pub struct Gapless {
    /// The seconds of encoder delay that must still be trimmed.
    pub delay: f64,
    /// The seconds of encoder delay that the demuxer has already trimmed.
    pub trimmed_delay: f64,
    pub end: End,
}

/// Where the sound ends, and the encoder's padding starts.
#[derive(Clone, Copy, Default)]
pub enum End {
    #[default]
    Unknown,
    /// This many seconds after the delay, exact to the sample.
    After(f64),
    /// At the container's duration, which is rounded and may belong to another track.
    AtDuration,
}

enum FileKind {
    Matroska,
    Mxf,
    QuickTime,
    Y4m,
    Other,
}

fn open(location: &MediaLocation) -> Option<(BufReader<File>, FileKind)> {
    let path = match location {
        MediaLocation::File(file) => file.path.clone(),
        MediaLocation::Uri(uri) => file_at(uri)?,
    };
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return None;
    }
    let mut file = BufReader::new(File::open(path).ok()?);
    let container = match file.fill_buf().ok()?.as_chunks::<4>().0 {
        [[0x1a, 0x45, 0xdf, 0xa3], ..] => FileKind::Matroska,
        [[0x06, 0x0e, 0x2b, 0x34], ..] => FileKind::Mxf,
        [_, kind, ..] if [b"ftyp", b"moov", b"mdat", b"wide", b"free"].contains(&kind) => FileKind::QuickTime,
        [[b'Y', b'U', b'V', b'4'], ..] => FileKind::Y4m,
        _ => FileKind::Other,
    };
    Some((file, container))
}

pub fn colour(location: &MediaLocation) -> Option<Codes> {
    match open(location)? {
        // The demuxer passes on the matrices that GStreamer has a name for, and it has none for ICtCp.
        (file, FileKind::Matroska) => {
            (matroska::matrix(file)? == ICTCP).then_some(Codes { matrix: ICTCP, ..Codes::UNSTATED })
        }
        (file, FileKind::Mxf) => mxf::colour(file),
        (file, FileKind::QuickTime) => quicktime::colour(file).ok()?,
        _ => None,
    }
}

/// Decodes a field order. Matroska uses QuickTime's codes.
fn field_order_of(code: u64) -> Option<FieldOrder> {
    match code {
        1 | 9 => Some(FieldOrder::TopFirst),
        6 | 14 => Some(FieldOrder::BottomFirst),
        _ => None,
    }
}

/// `None` unless the frames are interlaced.
pub fn field_order(location: &MediaLocation) -> Option<FieldOrder> {
    match open(location)? {
        (file, FileKind::Matroska) => field_order_of(matroska::field_order(file)?),
        (file, FileKind::QuickTime) => field_order_of(quicktime::field_order(file).ok()??.into()),
        (mut file, FileKind::Y4m) => {
            let first_line = file.fill_buf().ok()?.split(|byte| *byte == b'\n').next()?;
            first_line.split(|byte| *byte == b' ').find_map(|parameter| match parameter {
                b"It" => Some(FieldOrder::TopFirst),
                b"Ib" => Some(FieldOrder::BottomFirst),
                _ => None,
            })
        }
        _ => None,
    }
}

/// The timecode of a clip's first frame. `rate` is the clip's.
pub fn timecode(location: &MediaLocation, rate: f64) -> Option<Timecode> {
    match open(location)? {
        (file, FileKind::Matroska) => Timecode::parse(&matroska::timecode(file)?, rate.round() as u32),
        (file, FileKind::Mxf) => mxf::timecode(file),
        (file, FileKind::QuickTime) => quicktime::timecode(file).ok()?,
        _ => None,
    }
}

pub fn gapless(location: &MediaLocation) -> Gapless {
    let by_duration = |delay| Gapless { delay, trimmed_delay: 0.0, end: End::AtDuration };
    match open(location) {
        Some((file, FileKind::Matroska)) => {
            let Some(SoundTrackHeader { delay, codec }) = matroska::sound_track(file) else {
                return Gapless::default();
            };
            match codec.as_str() {
                // `matroskademux` trims both ends of Opus, and of no other codec.
                "A_OPUS" => Gapless { trimmed_delay: delay, ..Gapless::default() },
                // The delay of Vorbis is its first packet, which decodes to nothing.
                "A_VORBIS" => by_duration(0.0),
                // A lossless codec has no delay and no padding.
                other if ["A_PCM", "A_FLAC", "A_ALAC"].iter().any(|name| other.starts_with(name)) => {
                    Gapless::default()
                }
                _ => by_duration(delay),
            }
        }
        Some((file, FileKind::QuickTime)) => {
            quicktime::gapless(file).ok().flatten().unwrap_or(by_duration(0.0))
        }
        Some((file, FileKind::Other)) => mp3::gapless(file).unwrap_or_default(),
        _ => Gapless::default(),
    }
}
