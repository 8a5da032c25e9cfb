//! Keeps the last frame of a Matroska file after a seek.
//!
//! After a seek, `matroskademux` ends its segment at the file's duration. If frames have no duration, as in a browser's
//! recording, the last frame starts at that time, and the decoder would drop it.

use gstreamer::{self as gst, ClockTime, EventView, PadProbeData, PadProbeType};

use super::elements::probe_video_pads;

fn without_end(event: &gst::Event) -> Option<gst::Event> {
    let EventView::Segment(stated) = event.view() else { return None };
    let mut segment = stated.segment().downcast_ref::<ClockTime>()?.clone();
    segment.set_stop(ClockTime::NONE);
    Some(gst::event::Segment::builder(&segment).seqnum(event.seqnum()).build())
}

pub fn keep_after_seek(demuxer: &gst::Element) {
    probe_video_pads(demuxer, PadProbeType::EVENT_DOWNSTREAM, |_, probed| {
        if let Some(PadProbeData::Event(event)) = &mut probed.data
            && let Some(open) = without_end(event)
        {
            *event = open;
        }
    });
}
