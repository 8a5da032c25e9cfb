//! Reads the timecode and the colour tags of an MXF file from the metadata sets in its header (SMPTE ST 377-1).

use std::io::Read;

use crate::decode::Timecode;
use crate::gstreamer::colours::Codes;
use crate::gstreamer::iso_boxes::big_endian;

const SEARCHED_BYTES: u64 = 1 << 20;
/// A set's key is these bytes, a byte for the set's kind, and a zero.
const KEY_START: [u8; 14] = [6, 0x0e, 0x2b, 0x34, 2, 0x53, 1, 1, 0x0d, 1, 1, 1, 1, 1];
const TIMECODE_COMPONENT: u8 = 0x14;
/// The kinds of set that describe a picture: for YCbCr, for RGB and for MPEG.
const PICTURE_DESCRIPTORS: [u8; 3] = [0x28, 0x29, 0x51];
const START: u16 = 0x1501;
const RATE: u16 = 0x1502;
const IS_DROP_FRAME: u16 = 0x1503;

/// The tag of a field that holds a 16-byte label, and the H.273 code points for values 1, 2, ... of the label's 14th
/// byte.
struct Labelled(u16, &'static [u8]);
const PRIMARIES: Labelled = Labelled(0x3219, &[6, 5, 1, 9, 10, 12]);
const TRANSFER: Labelled = Labelled(0x3210, &[4, 1, 7, 1, 12, 8, 17, 11, 14, 16, 18]);
const MATRIX: Labelled = Labelled(0x321a, &[5, 1, 7, 8, 0, 9]);

/// The fields of the first set that is of one of these kinds.
fn first_set(file: impl Read, kinds: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(SEARCHED_BYTES).read_to_end(&mut bytes).ok()?;
    let after_key = memchr::memmem::find_iter(&bytes, &KEY_START).find_map(|start| {
        match &bytes[start + KEY_START.len()..] {
            [kind, 0, rest @ ..] if kinds.contains(kind) => Some(rest),
            _ => None,
        }
    })?;
    let (length, rest) = match after_key.split_first()? {
        (&length @ ..0x80, rest) => (length.into(), rest),
        // In BER's long form, the low bits say how many bytes the length has.
        (&mark, rest) => rest
            .split_at_checked(usize::from(mark & 0x7f))
            .map(|(length, rest)| (big_endian(length), rest))?,
    };
    rest.get(..length as usize).map(Vec::from)
}

/// Finds a field in a set. Each field starts with two bytes for its tag and two for its length.
fn field(mut set: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let (head, rest) = set.split_first_chunk::<4>()?;
        let (value, rest) = rest.split_at_checked(big_endian(&head[2..]) as usize)?;
        if head[..2] == wanted.to_be_bytes() {
            return Some(value);
        }
        set = rest;
    }
}

pub fn timecode(file: impl Read) -> Option<Timecode> {
    let set = first_set(file, &[TIMECODE_COMPONENT])?;
    let number = |tag| field(&set, tag).map(big_endian);
    Timecode::new(number(START)?, (number(RATE)? as u16).into(), number(IS_DROP_FRAME)? != 0)
}

pub fn colour(file: impl Read) -> Option<Codes> {
    let set = first_set(file, &PICTURE_DESCRIPTORS)?;
    let code =
        |Labelled(tag, codes)| codes.get(usize::from(*field(&set, tag)?.get(13)?).checked_sub(1)?).copied();
    let unstated = Codes::UNSTATED;
    Some(Codes {
        primaries: code(PRIMARIES).unwrap_or(unstated.primaries),
        transfer: code(TRANSFER).unwrap_or(unstated.transfer),
        matrix: code(MATRIX).unwrap_or(unstated.matrix),
        range: None,
    })
}
