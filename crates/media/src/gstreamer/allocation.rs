//! Answers a decoder that asks how its frames may lie in memory. Two decoders spoil their frames in the usual layout.

use gstreamer as gst;
use gstreamer::prelude::*;
use gstreamer_app::AppSink;
use gstreamer_video::prelude::*;
use gstreamer_video::{VideoAlignment, VideoBufferPool, VideoFormat, VideoInfo, VideoMeta};

/// The rows of libaom's planes are a multiple of so many bytes apart.
const AOM_ROW_ALIGNMENT: i32 = 16;

/// `av1dec` copies a chroma plane over a grey frame whose rows are as far apart as that plane's, as they are at a width of 128.
/// This pool has rows that no such plane matches.
fn pool_for_grey(caps: &gst::CapsRef) -> Option<(VideoBufferPool, u32)> {
    let info = VideoInfo::from_caps(caps).ok()?;
    if info.format() != VideoFormat::Gray8 || info.stride()[0] % AOM_ROW_ALIGNMENT != 0 {
        return None;
    }
    let size = u32::try_from(info.size()).ok()?;
    let pool = VideoBufferPool::new();
    let mut config = pool.config();
    config.set_params(Some(&caps.to_owned()), size, 0, 0);
    config.add_option(gstreamer_video::BUFFER_POOL_OPTION_VIDEO_META);
    config.add_option(gstreamer_video::BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    config.set_video_alignment(&VideoAlignment::new(0, 0, 0, 4, &[0; 4]));
    pool.set_config(config).ok()?;
    Some((pool, size))
}

/// Lets decoders hand over frames as they lie in memory. When `vp9dec` has to copy RGB, it swaps the planes.
pub fn accept_any_layout(sink: &AppSink) {
    let Some(pad) = sink.static_pad("sink") else { return };
    pad.add_probe(gst::PadProbeType::QUERY_DOWNSTREAM, |_, probed| {
        let Some(gst::QueryViewMut::Allocation(query)) = probed.query_mut().map(|query| query.view_mut())
        else {
            return gst::PadProbeReturn::Ok;
        };
        query.add_allocation_meta::<VideoMeta>(None);
        if let Some((pool, size)) = query.get().0.and_then(pool_for_grey) {
            query.add_allocation_pool(Some(&pool), size, 0, 0);
        }
        gst::PadProbeReturn::Handled
    });
}
