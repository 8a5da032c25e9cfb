//! After a seek, `matroskademux` ends its segment at the file's duration. Where frames state no length, as in a browser's
//! recording, that is when the last frame starts, and the decoder would drop it.

use gstreamer::{self as gst, ClockTime, EventView, PadProbeData, PadProbeType};

use super::elements::alter_video;

fn without_end(event: &gst::Event) -> Option<gst::Event> {
    let EventView::Segment(stated) = event.view() else { return None };
    let mut segment = stated.segment().downcast_ref::<ClockTime>()?.clone();
    segment.set_stop(ClockTime::NONE);
    Some(gst::event::Segment::builder(&segment).seqnum(event.seqnum()).build())
}

pub fn keep_after_seek(demuxer: &gst::Element) {
    alter_video(demuxer, PadProbeType::EVENT_DOWNSTREAM, |_, probed| {
        if let Some(PadProbeData::Event(event)) = &mut probed.data
            && let Some(open) = without_end(event)
        {
            *event = open;
        }
    });
}
