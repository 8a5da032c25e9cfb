//! An edit list may start between two frames. `qtdemux` shows what is left of the earlier one, and ffmpeg does not.

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, PadProbeType};

use super::elements::alter_video;

/// An edit that starts no later than this is rounded, and means that very frame.
const ROUNDING: ClockTime = ClockTime::MSECOND;
/// A longer frame is a picture that stands still, which the edit means to show.
const LONGEST_DROPPED: ClockTime = ClockTime::from_mseconds(250);

/// Where the edit starts, unless a seek has moved the start.
fn start_of_edit(pad: &gst::Pad) -> Option<ClockTime> {
    let event = pad.sticky_event::<gst::event::Segment>(0)?;
    let segment = event.segment().downcast_ref::<ClockTime>()?;
    segment.start().filter(|_| segment.time() == Some(ClockTime::ZERO))
}

/// The time at which a frame that is cut by the start would end before it. The decoder then drops it.
fn earlier_time(frame: &gst::BufferRef, start: ClockTime) -> Option<ClockTime> {
    let hidden = start.checked_sub(frame.pts()?)?;
    let length = frame.duration()?;
    (hidden > ROUNDING && hidden < length && length <= LONGEST_DROPPED).then(|| start.saturating_sub(length))
}

pub fn drop_if_cut(demuxer: &gst::Element) {
    alter_video(demuxer, PadProbeType::BUFFER, |pad, probed| {
        if let Some((frame, start)) = probed.buffer_mut().zip(start_of_edit(pad))
            && let Some(time) = earlier_time(frame, start)
        {
            frame.make_mut().set_pts(time);
        }
    });
}
