//! Finds the frame that is current at a time.

use std::sync::Arc;
use std::time::Instant;

use gstreamer::{self as gst, ClockTime, SeekFlags};

use super::convert::Converter;
use super::flow::{Flow, Origin, TIMEOUT};
use super::{Speaker, Track};
use crate::input::Pixels;
use crate::input::media::{Cue, Played, Shown, Stream};

/// Matroska rounds times to milliseconds.
const TOLERANCE_SECONDS: f64 = 0.000_6;
/// Further than this, seeking is quicker than decoding all that lies between.
const FAR_SECONDS: f64 = 4.0;

struct Frame {
    sample: gst::Sample,
    /// From the first frame on.
    start: f64,
    pixels: Option<Arc<Pixels>>,
}

pub struct Video {
    flow: Flow,
    converter: Converter,
    is_hurried: bool,
    /// The stream's own time of its first frame.
    origin: Option<f64>,
    /// The stream's own time at the last start or seek. Running time goes on from there, even through joined clips.
    base: Option<f64>,
    current: Option<Frame>,
    next: Option<Frame>,
    /// The time from the frame before to the current one.
    last_interval: f64,
    /// Known once the end has been seen. What a container states is often that of its sound, or a guess.
    length: Option<f64>,
    pub speaker: Option<Speaker>,
}

impl Video {
    pub fn new(flow: Flow, flips: bool, is_hurried: bool) -> Self {
        if is_hurried && flow.is_live {
            flow.keep_only_newest(1);
        }
        let (origin, current, next, length, speaker) = Default::default();
        Self {
            flow,
            converter: Converter::new(flips),
            is_hurried,
            origin,
            base: None,
            current,
            next,
            last_interval: 0.0,
            length,
            speaker,
        }
    }

    /// `None` for a stream that may never end.
    pub fn find_length(mut self) -> Option<f64> {
        self.go_to(0.0).ok()?;
        self.go_to(self.flow.duration()? + FAR_SECONDS).ok()?;
        self.length
    }

    fn frame(&mut self, sample: gst::Sample) -> Frame {
        let mut stated = || {
            let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
            let time = sample.buffer()?.pts()?.max(segment.start()?);
            let (own, running) =
                (segment.to_stream_time(time)?.seconds_f64(), segment.to_running_time(time)?.seconds_f64());
            Some(running + *self.base.get_or_insert(own - running))
        };
        // A pipeline with no frame rate can give every frame the same time.
        let is_repeated = |last: &Frame| {
            let time = |sample: &gst::Sample| sample.buffer().and_then(gst::BufferRef::pts);
            period(&sample).is_none() && time(&last.sample) == time(&sample)
        };
        let start = match stated().filter(|_| !self.current.as_ref().is_some_and(is_repeated)) {
            Some(time) => time - *self.origin.get_or_insert(time),
            None => self
                .current
                .as_ref()
                .map_or(0.0, |last| last.start + period(&last.sample).unwrap_or(1.0 / 30.0)),
        };
        Frame { sample, start, pixels: None }
    }

    fn pull(&mut self) -> Played<Option<Frame>> {
        Ok(self.flow.pull()?.map(|sample| self.frame(sample)))
    }

    /// Makes some frame at or before `position` the current one.
    fn jump(&mut self, position: f64) -> Played<()> {
        let is_behind = self.current.as_ref().is_some_and(|current| current.start > position);
        // A user's pipeline may give other frames after a seek than in a straight run.
        let may_seek = self.is_hurried || matches!(self.flow.origin, Origin::Stored(_));
        let last = self.flow.duration().map_or(f64::MAX, |seconds| seconds - 1.0);
        let target = (position + self.origin.unwrap_or(0.0)).min(last);
        let is_worth_it =
            is_behind || self.current.as_ref().is_some_and(|current| target > current.start + 1.0);
        if may_seek && is_worth_it && self.flow.seek(target, SeekFlags::KEY_UNIT | SeekFlags::SNAP_BEFORE) {
            (self.current, self.next, self.base) = (None, None, None);
            self.current = self.pull()?.filter(|frame| frame.start <= position);
        } else if is_behind {
            self.current = None;
        }
        if self.current.is_none() {
            self.flow.restart()?;
            (self.origin, self.next, self.base) = (None, None, None);
            self.current = Some(self.pull()?.ok_or_else(|| self.flow.nothing_came())?);
        }
        Ok(())
    }

    /// Returns the position within the file.
    fn go_to(&mut self, time: f64) -> Played<f64> {
        if self.current.is_none() {
            self.current = Some(self.pull()?.ok_or_else(|| self.flow.nothing_came())?);
        }
        let time = time.max(0.0) + TOLERANCE_SECONDS;
        let position = self.length.map_or(time, |length| time % length);
        let start = self.current.as_ref().map_or(0.0, |current| current.start);
        let is_still_current = self.next.as_ref().is_some_and(|next| next.start > position);
        if position < start || position > start + FAR_SECONDS && !is_still_current {
            self.jump(position)?;
        }
        let mut checked = (Instant::now(), f64::MIN);
        loop {
            let next = match self.next.take() {
                Some(next) => next,
                None => match self.pull()? {
                    Some(next) => next,
                    None if self.length.is_some() => break,
                    None => {
                        self.length = Some(self.measure()?);
                        return self.go_to(time - TOLERANCE_SECONDS);
                    }
                },
            };
            if next.start > position {
                self.next = Some(next);
                break;
            }
            if next.start > checked.1 + TOLERANCE_SECONDS {
                checked = (Instant::now(), next.start);
            } else if checked.0.elapsed() > TIMEOUT {
                return Err("the times of its frames do not advance".into());
            }
            self.last_interval = next.start - self.current.as_ref().map_or(0.0, |current| current.start);
            self.current = Some(next);
        }
        Ok((position - TOLERANCE_SECONDS).max(0.0))
    }

    /// The length, when the current frame is the last.
    fn measure(&self) -> Played<f64> {
        let Some(last) = &self.current else { return Err(self.flow.nothing_came()) };
        let lasts = last.sample.buffer().and_then(gst::BufferRef::duration).map(ClockTime::seconds_f64);
        let end = last.start
            + lasts.filter(|&seconds| seconds > 0.0).or(period(&last.sample)).unwrap_or(self.last_interval);
        // Rounded times would put each turn of the loop a little further off.
        let whole_frames = period(&last.sample).map(|period| (end / period).round() * period);
        let length =
            whole_frames.filter(|whole| (whole - end).abs() < 4.0 * TOLERANCE_SECONDS).unwrap_or(end);
        if let (Some(cause), Origin::Stored(location)) = (self.flow.shortfall(length), &self.flow.origin) {
            let sound = super::audio(location).and_then(|flow| Track::new(flow, false).read_to_end());
            sound.or(Err(cause))?;
        }
        Ok(if length > TOLERANCE_SECONDS { length } else { f64::INFINITY })
    }

    fn take_newest(&mut self) -> Played<f64> {
        let sample = if self.current.is_some() { self.flow.try_pull()? } else { self.flow.pull()? };
        if let Some(sample) = sample {
            self.current = Some(self.frame(sample));
        }
        Ok(self.current.as_ref().map_or(0.0, |current| current.start))
    }
}

/// The time between frames, if the stream has a fixed rate.
fn period(sample: &gst::Sample) -> Option<f64> {
    let rate: gst::Fraction = sample.caps()?.structure(0)?.get("framerate").ok()?;
    (rate.numer() > 0).then(|| f64::from(rate.denom()) / f64::from(rate.numer()))
}

impl Stream for Video {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        let time =
            if self.is_hurried && self.flow.is_live { self.take_newest()? } else { self.go_to(cue.time)? };
        let frame = self.current.as_mut().ok_or_else(|| self.flow.nothing_came())?;
        let pixels = match &frame.pixels {
            Some(pixels) => pixels,
            None => frame.pixels.insert(Arc::new(self.converter.pixels(&frame.sample)?)),
        };
        Ok(Shown { pixels: pixels.clone(), time })
    }
}
