//! Answers a decoder's allocation query, to work around two decoders that corrupt frames in the default memory layout.

use gstreamer as gst;
use gstreamer::prelude::*;
use gstreamer_app::AppSink;
use gstreamer_video::prelude::*;
use gstreamer_video::{VideoAlignment, VideoBufferPool, VideoFormat, VideoInfo, VideoMeta};

/// The row stride of libaom's planes is a multiple of this many bytes.
const AOM_ROW_ALIGNMENT: i32 = 16;

/// A buffer pool whose row stride matches no chroma plane of libaom's.
///
/// `av1dec` copies a chroma plane over a grey frame if their strides are equal, as they are at a width of 128.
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

/// Lets decoders hand over frames in their own memory layout. When `vp9dec` has to copy RGB, it swaps the planes.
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
