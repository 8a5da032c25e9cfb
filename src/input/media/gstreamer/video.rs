//! Finds the frame that is current at a time.

use std::sync::Arc;
use std::time::Instant;

use gstreamer::{self as gst, ClockTime, SeekFlags};
use gstreamer_video::VideoInterlaceMode;

use super::Track;
use super::colours::high_dynamic_range;
use super::convert::{Converter, info_of};
use super::flow::{Flow, Origin, TIMEOUT};
use super::upright::Turn;
use crate::input::media::{Cue, Played, SAMPLE_RATE, Shown, Stream};
use crate::texels::Pixels;

/// Matroska rounds times to milliseconds.
const TOLERANCE_SECONDS: f64 = 0.000_6;
/// Further than this, seeking is quicker than decoding all that lies between.
const FAR_SECONDS: f64 = 4.0;
/// Encoders pad a sound by up to this much, which must not put a pause into a loop.
const PADDING_SECONDS: f64 = 0.2;
/// A sound that starts no more than this before its picture starts with its encoder's delay, which is left out.
const ENCODER_DELAY_SECONDS: f64 = 0.03;

struct Frame {
    sample: gst::Sample,
    /// From the origin on.
    start: f64,
    pixels: Option<Arc<Pixels>>,
}

pub struct Video {
    flow: Flow,
    converter: Converter,
    flips: bool,
    is_hurried: bool,
    /// The stream's own time at which the clip begins, with its picture or its sound.
    origin: Option<f64>,
    /// The starts of the first and, once it has been seen, the last frame. Those are also shown before and after.
    first_start: f64,
    last_start: f64,
    /// Whether a sound that goes on after the picture makes the clip longer.
    waits_for_sound: bool,
    /// The stream's own time at the last start or seek. Running time goes on from there, even through joined clips.
    base: Option<f64>,
    current: Option<Frame>,
    next: Option<Frame>,
    /// The time from the frame before to the current one.
    last_interval: f64,
    /// Known once the end has been seen. What a container states is often that of its sound, or a guess.
    length: Option<f64>,
}

impl Video {
    pub fn new(flow: Flow, flips: bool, is_hurried: bool) -> Self {
        if is_hurried && flow.is_live {
            flow.keep_only_newest(1);
        }
        Self {
            converter: Converter::new(matches!(flow.origin, Origin::Stored(_))),
            flow,
            flips,
            is_hurried,
            origin: None,
            first_start: 0.0,
            last_start: f64::INFINITY,
            waits_for_sound: true,
            base: None,
            current: None,
            next: None,
            last_interval: 0.0,
            length: None,
        }
    }

    /// The origin, and the length of a stream that has one.
    pub fn find_timing(&mut self) -> (Option<f64>, Option<f64>) {
        if let Some(stated) = self.go_to(0.0).ok().and_then(|_| self.flow.duration()) {
            _ = self.go_to(stated + FAR_SECONDS);
        }
        (self.origin, self.length)
    }

    /// A clip that states none is decoded to its end.
    pub fn find_length(&mut self) -> Played<f64> {
        let stated = self.flow.duration();
        let mut time = stated.unwrap_or(0.0);
        while self.length.is_none() {
            time += FAR_SECONDS;
            self.go_to(time)?;
        }
        self.length.filter(|length| length.is_finite()).ok_or_else(|| "it lasts no time".into())
    }

    pub fn stated_rate(&self) -> Option<f64> {
        fraction(&self.current.as_ref()?.sample, "framerate")
    }

    /// Goes through at most so many frames.
    pub fn next_starts(&mut self, count: usize) -> Played<Vec<f64>> {
        let mut starts = Vec::new();
        while starts.len() < count
            && let Some(next) = self.next.as_ref().map(|next| next.start)
        {
            starts.push(next);
            self.go_to(next)?;
        }
        Ok(starts)
    }

    /// After a failure: whether that is since the file holds no picture at all.
    pub fn lacks_picture(&self) -> bool {
        self.flow.lacks_stream()
    }

    pub fn reaches_the_end(mut self) -> bool {
        self.waits_for_sound = false;
        self.find_timing().1.is_some()
    }

    fn sound(&self) -> Option<Track> {
        let Origin::Stored(location) = &self.flow.origin else { return None };
        super::track(location, SAMPLE_RATE, false).ok()
    }

    fn begin(&mut self) -> Played<()> {
        self.origin = None;
        self.base = None;
        self.current = None;
        self.next = None;
        let mut first = self.pull()?.ok_or_else(|| self.flow.nothing_came())?;
        if let Some(origin) = self.origin.filter(|origin| *origin > TOLERANCE_SECONDS) {
            let sound_origin = self.sound().and_then(|mut sound| sound.begin().ok());
            let lead = origin - sound_origin.unwrap_or(origin);
            first.start = if lead > ENCODER_DELAY_SECONDS { lead } else { 0.0 };
            self.origin = Some(origin - first.start);
        }
        self.first_start = first.start;
        self.current = Some(first);
        Ok(())
    }

    fn frame(&mut self, sample: gst::Sample) -> Frame {
        let mut stated = || {
            let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
            let time = sample.buffer()?.pts()?.max(segment.start()?);
            let own = segment.to_stream_time(time)?.seconds_f64();
            let running = segment.to_running_time(time)?.seconds_f64();
            Some(running + *self.base.get_or_insert(own - running))
        };
        // A pipeline with no frame rate can give every frame the same time, and so can a decoder that repeats one.
        let may_repeat = period(&sample).is_none() || matches!(self.flow.origin, Origin::Stored(_));
        let is_repeated = |last: &Frame| {
            let time = |sample: &gst::Sample| sample.buffer().and_then(gst::BufferRef::pts);
            may_repeat && time(&last.sample) == time(&sample)
        };
        let start = match stated().filter(|_| !self.current.as_ref().is_some_and(is_repeated)) {
            Some(time) => time - *self.origin.get_or_insert(time),
            None => self
                .current
                .as_ref()
                .map_or(0.0, |last| last.start + duration(&last.sample).unwrap_or(1.0 / 30.0)),
        };
        Frame { sample, start, pixels: None }
    }

    fn pull(&mut self) -> Played<Option<Frame>> {
        loop {
            match self.flow.pull()? {
                Some(sample) if is_edited_out(&sample) => {}
                sample => return Ok(sample.map(|sample| self.frame(sample))),
            }
        }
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
            self.current = None;
            self.next = None;
            self.base = None;
            self.current = self.pull()?.filter(|frame| frame.start <= position);
        } else if is_behind {
            self.current = None;
        }
        if self.current.is_none() {
            self.flow.restart()?;
            self.begin()?;
        }
        Ok(())
    }

    /// Returns the position within the file.
    fn go_to(&mut self, time: f64) -> Played<f64> {
        if self.current.is_none() {
            self.begin()?;
        }
        let time = time.max(0.0) + TOLERANCE_SECONDS;
        let in_file = self.length.map_or(time, |length| time % length);
        let position = in_file.max(self.first_start).min(self.last_start + TOLERANCE_SECONDS);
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
                        self.last_start = self.current.as_ref().map_or(0.0, |last| last.start);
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
        Ok((in_file - TOLERANCE_SECONDS).max(0.0))
    }

    /// The length, when the current frame is the last.
    fn measure(&self) -> Played<f64> {
        let Some(last) = &self.current else { return Err(self.flow.nothing_came()) };
        let end = last.start + duration(&last.sample).unwrap_or(self.last_interval);
        // Rounded times would put each turn of the loop a little further off.
        let whole_frames = period(&last.sample).map(|period| (end / period).round() * period);
        let picture =
            whole_frames.filter(|whole| (whole - end).abs() < 4.0 * TOLERANCE_SECONDS).unwrap_or(end);
        let length = self.end_of_sound_after(picture + PADDING_SECONDS).unwrap_or(picture);
        self.flow.require_length(length + self.origin.unwrap_or(0.0))?;
        Ok(if length > TOLERANCE_SECONDS { length } else { f64::INFINITY })
    }

    fn end_of_sound_after(&self, seconds: f64) -> Option<f64> {
        self.flow.duration().filter(|stated| self.waits_for_sound && *stated > seconds)?;
        let mut sound = self.sound()?;
        sound.origin = self.origin;
        Some(sound.find_end().ok()? as f64 / f64::from(SAMPLE_RATE)).filter(|end| *end > seconds)
    }

    fn take_newest(&mut self) -> Played<f64> {
        let sample = if self.current.is_some() { self.flow.try_pull()? } else { self.flow.pull()? };
        if let Some(sample) = sample {
            self.current = Some(self.frame(sample));
        }
        Ok(self.current.as_ref().map_or(0.0, |current| current.start))
    }
}

/// Times are rounded, so a sliver of the frame before an edit or a seek may get through.
fn is_edited_out(sample: &gst::Sample) -> bool {
    let times = || {
        let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
        let buffer = sample.buffer()?;
        Some((buffer.pts()? + buffer.duration()?).saturating_sub(segment.start()?).seconds_f64())
    };
    times().is_some_and(|left| left < TOLERANCE_SECONDS)
}

fn duration(sample: &gst::Sample) -> Option<f64> {
    let stated = sample.buffer().and_then(gst::BufferRef::duration).map(ClockTime::seconds_f64);
    stated.filter(|&seconds| seconds > 0.0).or(period(sample))
}

/// The time between frames, if the stream has a fixed rate.
fn period(sample: &gst::Sample) -> Option<f64> {
    fraction(sample, "framerate").map(f64::recip)
}

/// A field of its caps, unless that is zero.
fn fraction(sample: &gst::Sample, field: &str) -> Option<f64> {
    let fraction: gst::Fraction = sample.caps()?.structure(0)?.get(field).ok()?;
    (fraction.numer() > 0).then(|| f64::from(fraction.numer()) / f64::from(fraction.denom()))
}

impl Stream for Video {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        let time =
            if self.is_hurried && self.flow.is_live { self.take_newest()? } else { self.go_to(cue.time)? };
        let frame = self.current.as_mut().ok_or_else(|| self.flow.nothing_came())?;
        let is_stored = matches!(self.flow.origin, Origin::Stored(_));
        let turn =
            self.flow.orientation().filter(|_| is_stored).map_or(Turn::default(), |tag| Turn::of(&tag));
        let pixels = match &frame.pixels {
            Some(pixels) => pixels,
            None => {
                let upright = turn.apply(self.converter.pixels(&frame.sample)?);
                frame.pixels.insert(Arc::new(Pixels { is_flipped: self.flips, ..upright }))
            }
        };
        let stored_aspect = fraction(&frame.sample, "pixel-aspect-ratio").unwrap_or(1.0);
        let pixel_aspect = if turn.swaps_axes { 1.0 / stored_aspect } else { stored_aspect };
        let shown = Shown::new(pixels.clone(), time);
        let duration = self.flow.duration().unwrap_or(0.0);
        Ok(Shown { pixel_aspect, duration, rate: self.stated_rate().unwrap_or(0.0), ..shown })
    }

    fn length(&self, _: f64) -> Option<f64> {
        self.length
    }

    fn caution(&self) -> Option<String> {
        let caps = self.current.as_ref()?.sample.caps()?;
        if let Some(curve) = high_dynamic_range(caps) {
            return Some(format!(
                "is HDR, and shaders get its {curve} signal as it is, which looks pale\n\
                an editor can export it as SDR, and so can ffmpeg's `zscale` and `tonemap`"
            ));
        }
        let is_woven = info_of(caps).ok()?.interlace_mode() == VideoInterlaceMode::Interleaved;
        (is_woven && matches!(self.flow.origin, Origin::Stored(_))).then(|| {
            "is interlaced, so what moves in it has combed edges\n`ffmpeg -i FILE -vf bwdif out.mp4` removes them".into()
        })
    }
}
