//! Reads the colour tags, field order and timecode of a MOV or MP4 file, and the delay and padding in its iTunes tag.

use std::io::{self, Read, Seek, SeekFrom};

use super::{End, Gapless};
use crate::decode::Timecode;
use crate::gstreamer::colours::Codes;
use crate::gstreamer::iso_boxes::Boxes;

pub const ITUNES_GAPLESS_KEY: &[u8; 8] = b"iTunSMPB";
/// The version and the count of a `stsd` box, and the fixed fields that all its entries start with.
const BEFORE_ENTRY_FIELDS: u64 = 8 + 16;
const IS_DROP_FRAME: u32 = 1;

/// The first `N` bytes of each box of this type in the video track's sample description.
fn picture_boxes<const N: usize>(mut file: impl Read + Seek, kind: &[u8; 4]) -> io::Result<Vec<[u8; N]>> {
    let whole = 0..file.seek(SeekFrom::End(0))?;
    let mut boxes = Boxes(file);
    let Some(track) = boxes.track(whole, b"vide")? else { return Ok(Vec::new()) };
    let found = boxes.of_picture_format(track, kind)?;
    found.into_iter().map(|contents| boxes.read(contents.start)).collect()
}

pub fn colour(file: impl Read + Seek) -> io::Result<Option<Codes>> {
    Ok(picture_boxes::<11>(file, b"colr")?.iter().find_map(|contents| Codes::of_box(contents)))
}

pub fn field_order(file: impl Read + Seek) -> io::Result<Option<u8>> {
    // The box has the number of fields, and a code for their order.
    Ok(picture_boxes(file, b"fiel")?.first().and_then(|&[fields, order]| (fields == 2).then_some(order)))
}

pub fn timecode(mut file: impl Read + Seek) -> io::Result<Option<Timecode>> {
    let whole = 0..file.seek(SeekFrom::End(0))?;
    let mut boxes = Boxes(file);
    let Some(track) = boxes.track(whole, b"tmcd")? else { return Ok(None) };
    let Some(table) = boxes.first(track, &[b"mdia", b"minf", b"stbl"])? else { return Ok(None) };
    let Some(descriptions) = boxes.first(table.clone(), &[b"stsd"])? else { return Ok(None) };
    let fields = descriptions.start + BEFORE_ENTRY_FIELDS;
    let flags = u32::from_be_bytes(boxes.read(fields + 4)?);
    let [rate] = boxes.read(fields + 16)?;
    // The track's first sample is the number of the first frame.
    let sample = match (boxes.first(table.clone(), &[b"stco"])?, boxes.first(table, &[b"co64"])?) {
        (Some(offsets), _) => u32::from_be_bytes(boxes.read(offsets.start + 8)?).into(),
        (None, Some(offsets)) => u64::from_be_bytes(boxes.read(offsets.start + 8)?),
        (None, None) => return Ok(None),
    };
    let count = u32::from_be_bytes(boxes.read(sample)?);
    Ok(Timecode::new(count.into(), rate.into(), flags & IS_DROP_FRAME != 0))
}

/// Reads the `iTunSMPB` tag, whose text is four hexadecimal numbers: a reserved value, the delay, the padding, and the
/// original sample count.
pub fn gapless(mut file: impl Read + Seek) -> io::Result<Option<Gapless>> {
    let whole = 0..file.seek(SeekFrom::End(0))?;
    let mut boxes = Boxes(file);
    let Some(track) = boxes.track(whole.clone(), b"soun")? else { return Ok(None) };
    let Some(header) = boxes.first(track.clone(), &[b"mdia", b"mdhd"])? else { return Ok(None) };
    let scale_offset = if boxes.read(header.start)? == [0] { 12 } else { 20 };
    let rate = f64::from(u32::from_be_bytes(boxes.read(header.start + scale_offset)?));
    for tag in boxes.find(whole, &[b"moov", b"udta", b"meta", b"ilst", b"----"])? {
        let Some((name, data)) = boxes.first(tag.clone(), &[b"name"])?.zip(boxes.first(tag, &[b"data"])?)
        else {
            continue;
        };
        if boxes.read(name.start + 4)? != *ITUNES_GAPLESS_KEY || rate == 0.0 {
            continue;
        }
        let text: [u8; 44] = boxes.read(data.start + 8)?;
        let numbers: Vec<_> = String::from_utf8_lossy(&text)
            .split_whitespace()
            .map_while(|word| u64::from_str_radix(word, 16).ok())
            .collect();
        let [_, delay, _, samples @ (1..)] = numbers[..] else { return Ok(None) };
        // The demuxer has left out whatever lies before the start of the track's edit.
        let edit_start = match boxes.first(track, &[b"edts", b"elst"])? {
            Some(edits) if boxes.read(edits.start)? == [0] => {
                u32::from_be_bytes(boxes.read(edits.start + 12)?).into()
            }
            Some(edits) => u64::from_be_bytes(boxes.read(edits.start + 16)?),
            None => 0,
        };
        let delay = delay.saturating_sub(edit_start) as f64 / rate;
        return Ok(Some(Gapless { delay, trimmed_delay: 0.0, end: End::After(samples as f64 / rate) }));
    }
    Ok(None)
}
