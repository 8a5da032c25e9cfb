//! A decoded frame of a clip, and what its caps and flags say.

use gstreamer::{self as gst, ClockTime};
use gstreamer_video::VideoBufferFlags;
use gstreamer_video::prelude::*;

/// Matroska rounds times to milliseconds.
pub const TOLERANCE_SECONDS: f64 = 0.000_6;
/// A stated rate this high is a clock's tick rate, which a parser has mistaken for the frame rate. Cameras stay below
/// it.
const CLOCK_RATE: f64 = 1_000.0;

pub struct DecodedFrame {
    pub sample: gst::Sample,
    /// Unique among the frames that one `Video` has decoded.
    pub serial: u64,
    /// The time that the file gives the frame, from the clip's origin on.
    pub timestamp: f64,
    /// When the frame is shown. This equals `timestamp` unless the frame was moved to a steady cadence.
    pub start: f64,
    /// Whether `start` is what a run from the first frame would give. After a seek, that may not be known.
    pub is_certain: bool,
    /// `None` for a progressive frame.
    pub field_order: Option<FieldOrder>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldOrder {
    TopFirst,
    BottomFirst,
}

/// What the header of an interlaced file says.
#[derive(Clone, Copy)]
pub struct StatedFields {
    pub order: FieldOrder,
    /// Whether the order applies to every frame, because the frames have no interlacing flags of their own.
    pub is_of_every_frame: bool,
}

impl DecodedFrame {
    /// The caller fills in `timestamp` and `start`.
    pub fn new(sample: gst::Sample, serial: u64, in_header: Option<StatedFields>) -> Self {
        let frame = Self { sample, serial, timestamp: 0.0, start: 0.0, is_certain: true, field_order: None };
        let field_order = match (frame.flagged_field_order(), in_header) {
            // A frame's flags cannot distinguish bottom field first from an unknown order.
            (Some(FieldOrder::BottomFirst), Some(stated)) => Some(stated.order),
            (None, Some(stated)) if stated.is_of_every_frame => Some(stated.order),
            (flagged, _) => flagged,
        };
        Self { field_order, ..frame }
    }

    fn field<'a, T: gst::glib::value::FromValue<'a>>(&'a self, name: &str) -> Option<T> {
        self.sample.caps()?.structure(0)?.get(name).ok()
    }

    /// A fraction from the frame's caps. `None` if it is zero.
    fn fraction(&self, name: &str) -> Option<f64> {
        let fraction: gst::Fraction = self.field(name)?;
        (fraction.numer() > 0).then(|| f64::from(fraction.numer()) / f64::from(fraction.denom()))
    }

    fn has_clock_for_rate(&self) -> bool {
        self.fraction("framerate").is_some_and(|rate| rate >= CLOCK_RATE)
    }

    /// `None` unless the stream states a fixed rate.
    pub fn stated_rate(&self) -> Option<f64> {
        if self.has_clock_for_rate() { None } else { self.fraction("framerate") }
    }

    pub fn pixel_aspect(&self) -> f64 {
        self.fraction("pixel-aspect-ratio").unwrap_or(1.0)
    }

    pub fn pts(&self) -> Option<ClockTime> {
        self.sample.buffer()?.pts()
    }

    fn stated_duration(&self) -> Option<ClockTime> {
        if self.has_clock_for_rate() { None } else { self.sample.buffer()?.duration() }
    }

    pub fn duration(&self) -> Option<f64> {
        let stated = self.stated_duration().map(ClockTime::seconds_f64);
        stated.filter(|&seconds| seconds > 0.0).or(self.stated_rate().map(f64::recip))
    }

    /// Whether the frame lies before the segment's start. Times are rounded, so a sliver of the frame before an edit or
    /// a seek may get through.
    pub fn is_edited_out(&self) -> bool {
        let seconds_left = || {
            let segment = self.sample.segment()?.downcast_ref::<ClockTime>()?;
            Some((self.pts()? + self.stated_duration()?).saturating_sub(segment.start()?).seconds_f64())
        };
        seconds_left().is_some_and(|left| left < TOLERANCE_SECONDS)
    }

    fn flagged_field_order(&self) -> Option<FieldOrder> {
        let flags = self.sample.buffer()?.video_flags();
        let is_interlaced = match self.field("interlace-mode")? {
            "interleaved" => true,
            "mixed" => flags.contains(VideoBufferFlags::INTERLACED),
            _ => false,
        };
        let is_top_first =
            flags.contains(VideoBufferFlags::TFF) || self.field("field-order") == Some("top-field-first");
        is_interlaced.then_some(if is_top_first { FieldOrder::TopFirst } else { FieldOrder::BottomFirst })
    }
}
