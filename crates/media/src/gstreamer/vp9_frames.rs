//! Reads the still compressed frames of a VP9 clip, if another file can hold them and show the same colours.
//!
//! That is so only for VP9, whose transfer function is stated by the container alone.

use gstreamer::prelude::*;
use gstreamer::{self as gst, BufferFlags};
use gstreamer_app::AppSink;
use gstreamer_video::VideoFormat;

use super::colours::colour_of;
use super::convert::format_of;
use super::elements::launch;
use super::orientation::Orientation;
use super::video;
use crate::colour::ycbcr::{Matrix, Range};
use crate::colour::{Colorspace, Conversion};
use crate::decode::{Asset, MediaLocation};

/// Matroska rounds times to milliseconds.
const ROUNDING_SECONDS: f64 = 0.001_1;
const PATIENCE: gst::ClockTime = gst::ClockTime::from_seconds(10);

pub struct Vp9Frame {
    pub bytes: Vec<u8>,
    pub is_key: bool,
}

/// Whether the clip is upright, opaque, 8-bit 4:2:0 in BT.709's limited range, and is shown with no conversion of its colours.
fn is_plain(file: &Asset, colorspace: Colorspace) -> Option<bool> {
    let mut reader = video(&MediaLocation::File(file.clone())).ok()?;
    let sample = reader.pull().ok()??;
    let (caps, info) = format_of(&sample).ok()?;
    let colour = colour_of(caps, &info, reader.tags());
    Some(
        matches!(info.format(), VideoFormat::I420 | VideoFormat::Nv12)
            && !info.is_interlaced()
            && reader.orientation() == Orientation::default()
            && (colour.matrix, colour.range) == (Some(Matrix::BT709), Range::Limited)
            && Conversion::to_screen(&colour, colorspace).is_none(),
    )
}

fn pull_all(sink: &AppSink, rate: f64) -> Option<Vec<Vp9Frame>> {
    let mut frames = Vec::new();
    while let Some(sample) = sink.try_pull_sample(PATIENCE) {
        let buffer = sample.buffer()?;
        let is_on_time = (buffer.pts()?.seconds_f64() - frames.len() as f64 / rate).abs() < ROUNDING_SECONDS;
        if !is_on_time {
            return None;
        }
        let is_key = !buffer.flags().contains(BufferFlags::DELTA_UNIT);
        frames.push(Vp9Frame { bytes: buffer.map_readable().ok()?.to_vec(), is_key });
    }
    (sink.is_eos() && frames.first()?.is_key).then_some(frames)
}

/// `None` unless the file is Matroska or WebM with plain VP9, whose frames come evenly at `rate` from time 0 on.
pub fn vp9_frames(file: &Asset, colorspace: Colorspace, rate: f64) -> Option<Vec<Vp9Frame>> {
    if !is_plain(file, colorspace)? {
        return None;
    }
    let description = "filesrc name=file ! matroskademux ! video/x-vp9 ! appsink name=frames sync=false";
    let pipeline: gst::Bin = launch(description).ok()?.downcast().ok()?;
    let sink: AppSink = pipeline.by_name("frames").and_downcast()?;
    pipeline.by_name("file")?.set_property("location", file.path.to_str()?);
    // A file of another kind fails before it has a first frame.
    let has_started = pipeline.set_state(gst::State::Playing).is_ok() && pipeline.state(PATIENCE).0.is_ok();
    let frames = if has_started { pull_all(&sink, rate) } else { None };
    _ = pipeline.set_state(gst::State::Null);
    frames
}
