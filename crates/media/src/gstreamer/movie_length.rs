//! Hides an MP4 or QuickTime file's length from `qtdemux`, which draws two wrong conclusions from it.
//!
//! The demuxer stops a trimmed track early, by as much as was trimmed from the start. It also mistakes a video track
//! that is much shorter than the sound for a preview, and drops that track.

use std::io::{self, Cursor};
use std::ops::Range;
use std::sync::OnceLock;

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, PadProbeReturn, PadProbeType};

use super::headers::ITUNES_GAPLESS_KEY;
use super::iso_boxes::Boxes;

struct StatedLength {
    time: ClockTime,
    place: Range<usize>,
}

/// Finds the duration in a `moov` box. `None` for other bytes, and for a fragmented movie, whose duration grows as it
/// is read.
fn find_length(bytes: &[u8]) -> io::Result<Option<StatedLength>> {
    let mut boxes = Boxes(Cursor::new(bytes));
    if boxes.read(4)? != *b"moov" {
        return Ok(None);
    }
    let whole = 0..bytes.len() as u64;
    let has_fragments = !boxes.find(whole.clone(), &[b"moov", b"mvex"])?.is_empty();
    if has_fragments {
        return Ok(None);
    }
    let Some(header) = boxes.find(whole, &[b"moov", b"mvhd"])?.pop() else {
        return Ok(None);
    };
    let is_wide = boxes.read(header.start)? != [0];
    let scale_start = header.start + if is_wide { 20 } else { 12 };
    let ticks_per_second = u64::from(u32::from_be_bytes(boxes.read(scale_start)?));
    let start = scale_start + 4;
    let (ticks, width) = match is_wide {
        true => (u64::from_be_bytes(boxes.read(start)?), 8),
        false => (u32::from_be_bytes(boxes.read(start)?).into(), 4),
    };
    let time = ClockTime::try_from_seconds_f64(ticks as f64 / ticks_per_second as f64).ok();
    Ok(time.map(|time| StatedLength { time, place: start as usize..start as usize + width }))
}

fn take_length(buffer: &mut gst::Buffer) -> Option<ClockTime> {
    let length = find_length(&buffer.map_readable().ok()?).ok()??;
    let mut bytes = buffer.make_mut().map_writable().ok()?;
    bytes[length.place].fill(0);
    // Hide the iTunes tag too. Only some versions of the demuxer trim by that tag, and `Track` always does.
    if let Some(start) = memchr::memmem::find(&bytes, ITUNES_GAPLESS_KEY) {
        bytes[start] = b'_';
    }
    Some(length.time)
}

/// Zeroes the duration that `demuxer` reads, while duration queries still get the true value.
pub fn hide_from(demuxer: &gst::Element) {
    let Some(input) = demuxer.static_pad("sink") else { return };
    let length = OnceLock::new();
    let kinds = PadProbeType::BUFFER | PadProbeType::QUERY_UPSTREAM;
    input.add_probe(kinds, move |_, probed| {
        if length.get().is_none()
            && let Some(time) = probed.buffer_mut().and_then(take_length)
        {
            _ = length.set(time);
        }
        if let Some(&time) = length.get()
            && let Some(gst::QueryViewMut::Duration(query)) = probed.query_mut().map(|query| query.view_mut())
            && query.format() == gst::Format::Time
        {
            query.set(time);
            return PadProbeReturn::Handled;
        }
        PadProbeReturn::Ok
    });
}
