//! Drops a first frame that an edit list cuts through. `qtdemux` shows the rest of that frame, and ffmpeg does not.

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, PadProbeType};

use super::elements::probe_video_pads;

/// An edit that starts at most this far into a frame was rounded, and means the start of that frame.
const ROUNDING: ClockTime = ClockTime::MSECOND;
/// A frame that lasts longer than this is a still picture, which the edit is meant to show.
const LONGEST_DROPPED: ClockTime = ClockTime::from_mseconds(250);

/// Where the edit starts, unless a seek has moved the start.
fn start_of_edit(pad: &gst::Pad) -> Option<ClockTime> {
    let event = pad.sticky_event::<gst::event::Segment>(0)?;
    let segment = event.segment().downcast_ref::<ClockTime>()?;
    if segment.time() == Some(ClockTime::ZERO) { segment.start() } else { None }
}

/// For a frame that `start` cuts through, a timestamp that makes the frame end by `start`, so that the decoder drops
/// it.
fn earlier_time(frame: &gst::BufferRef, start: ClockTime) -> Option<ClockTime> {
    let hidden = start.checked_sub(frame.pts()?)?;
    let length = frame.duration()?;
    (hidden > ROUNDING && hidden < length && length <= LONGEST_DROPPED).then(|| start.saturating_sub(length))
}

pub fn drop_if_cut(demuxer: &gst::Element) {
    probe_video_pads(demuxer, PadProbeType::BUFFER, |pad, probed| {
        if let Some((frame, start)) = probed.buffer_mut().zip(start_of_edit(pad))
            && let Some(time) = earlier_time(frame, start)
        {
            frame.make_mut().set_pts(time);
        }
    });
}
