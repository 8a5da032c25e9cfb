//! Turns the frames of a clip, a camera or a pipeline into textures: colour converted, deinterlaced and upright.

use std::sync::Arc;

use super::convert::Converter;
use super::deinterlace::{Field, FrameWindow, deinterlace};
use super::frame::{DecodedFrame, FieldOrder, TOLERANCE_SECONDS};
use super::reader::PipelineSource;
use super::video::Video;
use crate::Result;
use crate::colour::Colorspace;
use crate::decode::stream::{Cue, MediaFrame, Stream};
use crate::texels::Pixels;

pub struct Clip {
    video: Video,
    colorspace: Colorspace,
    flips: bool,
    /// The converter is made at the first frame, when the pipeline has its decoder.
    converter: Option<Converter>,
    /// The interlaced frames that have been converted, by their serial numbers.
    woven: Vec<(u64, Pixels)>,
    shown: Option<CachedFrame>,
    /// Whether the last frame to be shown followed the one before, so that the next frame is likely to be shown too.
    plays_every_frame: bool,
    /// The next frame, if it was converted ahead of time.
    ahead: Option<CachedFrame>,
}

struct CachedFrame {
    serial: u64,
    field: Option<Field>,
    pixels: Arc<Pixels>,
}

impl Clip {
    pub fn new(video: Video, colorspace: Colorspace, flips: bool) -> Self {
        Self {
            video,
            colorspace,
            flips,
            converter: None,
            woven: Vec::new(),
            shown: None,
            plays_every_frame: false,
            ahead: None,
        }
    }

    /// The field to show at `time`, each for half of its frame. `None` for progressive frames and for a user's
    /// pipeline, which is never deinterlaced.
    fn field_at(&self, time: f64, frame: &DecodedFrame) -> Option<Field> {
        if matches!(self.video.reader().source, PipelineSource::Custom(_)) {
            return None;
        }
        let is_top_first = frame.field_order? == FieldOrder::TopFirst;
        let seconds = self.video.next().map(|next| next.start - frame.start).or(frame.duration());
        let is_first = seconds.is_none_or(|seconds| time + TOLERANCE_SECONDS < frame.start + 0.5 * seconds);
        Some(Field { is_top: is_top_first == is_first, is_first })
    }

    fn upright(&self, serial: u64, field: Option<Field>, pixels: Pixels) -> CachedFrame {
        let pixels = Pixels { is_flipped: self.flips, ..self.video.reader().orientation().apply(pixels) };
        CachedFrame { serial, field, pixels: pixels.into() }
    }

    fn convert(&mut self, field: Option<Field>) -> Result<Pixels> {
        let current = self.video.current()?;
        let converter = self.converter.get_or_insert_with(|| {
            let mut converter = Converter::new(self.video.reader().tags(), self.colorspace);
            converter.scales_grey = self.colorspace == Colorspace::AutoForInput;
            converter
        });
        let Some(field) = field else { return converter.pixels(&current.sample) };
        let frames =
            [self.video.previous(), Some(current), self.video.next()].map(|frame| frame.unwrap_or(current));
        self.woven.retain(|(serial, _)| frames.iter().any(|frame| frame.serial == *serial));
        for frame in frames {
            if self.woven.iter().all(|(serial, _)| *serial != frame.serial) {
                self.woven.push((frame.serial, converter.pixels(&frame.sample)?));
            }
        }
        let [previous, woven, next] = frames.map(|frame| {
            &self.woven.iter().find(|(serial, _)| *serial == frame.serial).expect("it has been converted").1
        });
        if woven.size[1] < 2 {
            return converter.pixels(&current.sample);
        }
        // A stream may change its format from one frame to the next.
        let [previous, next] = [previous, next].map(|other| {
            if (other.size, other.precision) == (woven.size, woven.precision) { other } else { woven }
        });
        Ok(deinterlace(FrameWindow { previous, current: woven, next }, field))
    }
}

impl Stream for Clip {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let time = self.video.follow(cue.time)?;
        let frame = self.video.current()?;
        let (serial, field) = (frame.serial, self.field_at(time, frame));
        let (stored_aspect, rate) = (frame.pixel_aspect(), frame.stated_rate().unwrap_or(0.0));
        let orientation = self.video.reader().orientation();
        let is_wanted = |cached: &CachedFrame| (cached.serial, cached.field) == (serial, field);
        if !self.shown.as_ref().is_some_and(is_wanted) {
            self.plays_every_frame = self.shown.as_ref().is_some_and(|shown| shown.serial + 1 == serial);
            self.shown = Some(match self.ahead.take().filter(is_wanted) {
                Some(ahead) => ahead,
                None => {
                    let pixels = self.convert(field)?;
                    self.upright(serial, field, pixels)
                }
            });
        }
        let pixels = self.shown.as_ref().expect("a frame is shown").pixels.clone();
        let pixel_aspect = orientation.pixel_aspect(stored_aspect);
        let duration = self.video.reader().duration().unwrap_or(0.0);
        Ok(MediaFrame { pixel_aspect, duration, rate, ..MediaFrame::new(pixels, time) })
    }

    fn work_ahead(&mut self) {
        let next = self.video.next().filter(|next| next.field_order.is_none());
        if let Some((next, converter)) = next.zip(self.converter.as_mut())
            && self.plays_every_frame
            && self.ahead.is_none()
            && let Ok(pixels) = converter.pixels(&next.sample)
        {
            self.ahead = Some(self.upright(next.serial, None, pixels));
        }
    }

    fn length(&self, _: f64) -> Option<f64> {
        self.video.length()
    }
}
