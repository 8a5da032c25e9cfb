//! Finds a clip's frame for a time, by decoding onwards or by seeking.

use std::time::Instant;

use gstreamer::{self as gst, ClockTime, SeekFlags};

use super::Track;
use super::cadence::rate_of;
use super::frame::{DecodedFrame, StatedFields, TOLERANCE_SECONDS};
use super::reader::{PipelineReader, PipelineSource, TIMEOUT};
use super::timing::Timing;
use crate::decode::audio::SAMPLE_RATE;
use crate::{Error, Result, code};

/// Beyond this distance, seeking is quicker than decoding all frames in between.
const FAR_SECONDS: f64 = 4.0;
/// Encoders pad a sound by up to this much, which must not put a pause into a loop.
const PADDING_SECONDS: f64 = 0.2;
/// If a sound starts at most this long before its picture, the lead is encoder delay, and is trimmed.
const ENCODER_DELAY_SECONDS: f64 = 0.03;
/// How far a seek first goes back for the earlier frames that the wanted frame depends on.
const PREROLL_SECONDS: f64 = 0.1;
/// The rate is measured over this many frames.
const TIMED_FRAMES: usize = 60;

pub struct Video {
    reader: PipelineReader,
    is_realtime: bool,
    timing: Timing,
    /// The stream time at which the clip begins, with its picture or its sound.
    origin: Option<f64>,
    /// The starts of the first frame and, once seen, the last. The two frames are also shown for earlier and later
    /// times.
    first_start: f64,
    last_start: f64,
    /// Whether a sound that goes on after the picture makes the clip longer.
    waits_for_sound: bool,
    /// The stream time at the last start or seek. Running time continues from there, even across concatenated clips.
    base: Option<f64>,
    /// The frame before `current`, kept only while frames are interlaced.
    previous: Option<DecodedFrame>,
    current: Option<DecodedFrame>,
    next: Option<DecodedFrame>,
    decoded_frames: u64,
    stated_fields: Option<StatedFields>,
    /// The time from the previous frame to the current frame.
    last_interval: f64,
    /// The clip's length, once its end has been seen. A container's duration is often the sound's, or a guess.
    length: Option<f64>,
    /// When a live source last gave a frame.
    last_arrival: Instant,
}

impl Video {
    pub fn new(reader: PipelineReader, is_realtime: bool) -> Self {
        if is_realtime && reader.is_live {
            reader.keep_only_newest(1);
        }
        // A window follows the wall clock, which jitters more than the clip does, and should not wait for a
        // measurement.
        let evens_out = !is_realtime && !reader.is_live && matches!(reader.source, PipelineSource::Stored(_));
        Self {
            reader,
            is_realtime,
            timing: if evens_out { Timing::Undecided { steady_frames: 0 } } else { Timing::ByTimestamps },
            origin: None,
            first_start: 0.0,
            last_start: f64::INFINITY,
            waits_for_sound: true,
            base: None,
            previous: None,
            current: None,
            next: None,
            decoded_frames: 0,
            stated_fields: None,
            last_interval: 0.0,
            length: None,
            last_arrival: Instant::now(),
        }
    }

    /// Finds the clip's origin, and its length if the stream has a duration.
    pub fn find_timing(&mut self) -> (Option<f64>, Option<f64>) {
        if let Some(stated) = self.go_to(0.0).ok().and_then(|_| self.reader.duration()) {
            _ = self.go_to(stated + FAR_SECONDS);
        }
        (self.origin, self.length)
    }

    /// Finds the clip's length. A clip with no declared duration is decoded to its end.
    pub fn find_length(&mut self) -> Result<f64> {
        let stated = self.reader.duration();
        let mut time = stated.unwrap_or(0.0);
        while self.length.is_none() {
            time += FAR_SECONDS;
            self.go_to(time)?;
        }
        self.length.filter(|length| length.is_finite()).ok_or_else(|| Error::damaged("it lasts no time"))
    }

    pub fn reader(&self) -> &PipelineReader {
        &self.reader
    }

    pub fn length(&self) -> Option<f64> {
        self.length
    }

    pub fn previous(&self) -> Option<&DecodedFrame> {
        self.previous.as_ref()
    }

    pub fn current(&self) -> Result<&DecodedFrame> {
        self.current.as_ref().ok_or_else(|| self.reader.no_samples_error())
    }

    pub fn next(&self) -> Option<&DecodedFrame> {
        self.next.as_ref()
    }

    /// Makes the frame for scene time `time` current. Returns the position within the file.
    pub fn follow(&mut self, time: f64) -> Result<f64> {
        if self.is_realtime && self.reader.is_live { self.take_newest() } else { self.go_to(time) }
    }

    /// The rate that most of the clip's frames have. The first frame must be current.
    pub fn find_rate(&mut self) -> Result<Option<f64>> {
        self.decide_timing()?;
        if let Timing::Steady { cadence, .. } = self.timing {
            Ok(Some(cadence.rate))
        } else {
            self.measure_rate()
        }
    }

    /// Measures the rate by decoding the first frames in a second pipeline.
    fn measure_rate(&self) -> Result<Option<f64>> {
        let Some(location) = self.reader.location() else { return Ok(None) };
        let mut other = Self { timing: Timing::ByTimestamps, ..Self::new(super::video(location)?, false) };
        other.begin()?;
        let stated = other.current()?.stated_rate();
        let mut starts = vec![other.first_start];
        while starts.len() < TIMED_FRAMES
            && let Some(frame) = other.pull()?
        {
            starts.push(frame.start);
            other.current = Some(frame);
        }
        Ok(rate_of(stated, &starts, other.reader.duration().unwrap_or(0.0)))
    }

    pub fn reaches_the_end(mut self) -> bool {
        self.waits_for_sound = false;
        self.find_timing().1.is_some()
    }

    fn sound(&self) -> Option<Track> {
        super::track(self.reader.location()?, SAMPLE_RATE, false).ok()
    }

    fn clear_frames(&mut self) {
        self.base = None;
        self.previous = None;
        self.current = None;
        self.next = None;
    }

    /// Makes the first frame current. The pipeline must be at its start.
    pub fn begin(&mut self) -> Result<()> {
        self.origin = None;
        self.clear_frames();

        let first = self.pull()?.ok_or_else(|| self.reader.no_samples_error())?;
        let mut start = first.start;
        if let Some(origin) = self.origin.filter(|origin| *origin > TOLERANCE_SECONDS) {
            let sound_origin = self.sound().and_then(|mut sound| sound.begin().ok());
            let lead = origin - sound_origin.unwrap_or(origin);
            start = if lead > ENCODER_DELAY_SECONDS { lead } else { 0.0 };
            self.origin = Some(origin - start);
        }
        self.first_start = start;
        self.current = Some(DecodedFrame { timestamp: start, start, is_certain: true, ..first });
        Ok(())
    }

    /// Sets the timestamp of the frame that follows the current frame.
    fn timed(&mut self, frame: DecodedFrame) -> DecodedFrame {
        let sample = &frame.sample;
        let mut stated = || {
            let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
            let time = sample.buffer()?.pts()?.max(segment.start()?);
            let own = segment.to_stream_time(time)?.seconds_f64();
            let running = segment.to_running_time(time)?.seconds_f64();
            Some(running + *self.base.get_or_insert(own - running))
        };
        let stated = stated();
        // A pipeline with no frame rate can give every frame the same time, and so can a decoder that repeats a frame.
        let may_repeat =
            frame.stated_rate().is_none() || matches!(self.reader.source, PipelineSource::Stored(_));
        let is_repeated = may_repeat && self.current.as_ref().is_some_and(|last| last.pts() == frame.pts());
        let timestamp = match (stated, &self.current) {
            (Some(time), _) if !is_repeated => time - *self.origin.get_or_insert(time),
            (_, Some(last)) => last.timestamp + last.duration().unwrap_or(1.0 / 30.0),
            (_, None) => 0.0,
        };
        DecodedFrame { timestamp, start: timestamp, ..frame }
    }

    fn frame_of(&mut self, sample: gst::Sample) -> DecodedFrame {
        if self.decoded_frames == 0 {
            self.stated_fields = self.reader.stated_fields();
        }
        self.decoded_frames += 1;
        DecodedFrame::new(sample, self.decoded_frames, self.stated_fields)
    }

    fn pull(&mut self) -> Result<Option<DecodedFrame>> {
        while let Some(sample) = self.reader.pull()? {
            let frame = self.frame_of(sample);
            if !frame.is_edited_out() {
                let frame = self.timed(frame);
                if self.current.is_some() {
                    // Frames that cannot be decoded are reported when they are to be shown.
                    self.timing = self.timing.after(&frame, self.first_start, || self.measure_rate().ok()?);
                }
                return Ok(Some(self.timing.place(frame, self.current.as_ref(), self.first_start)));
            }
        }
        Ok(None)
    }

    fn make_current(&mut self, frame: DecodedFrame) {
        let is_interlaced = frame.field_order.is_some();
        let replaced = self.current.replace(frame);
        self.previous = if is_interlaced { replaced } else { None };
    }

    /// Decodes frames until the timing is decided, since a seek must not skip those frames.
    fn decide_timing(&mut self) -> Result<()> {
        while let Timing::Undecided { .. } = self.timing {
            if let Some(next) = self.next.take() {
                self.make_current(next);
            }
            self.next = self.pull()?;
            if self.next.is_none() {
                self.timing = Timing::ByTimestamps;
            }
        }
        Ok(())
    }

    /// Makes some frame at or before `position` current.
    fn jump(&mut self, position: f64) -> Result<()> {
        self.decide_timing()?;
        let is_behind = self.current.as_ref().is_some_and(|current| current.start > position);
        // A user's pipeline may give other frames after a seek than in a straight run.
        let may_seek = self.is_realtime || matches!(self.reader.source, PipelineSource::Stored(_));
        let last = self.reader.duration().map_or(f64::MAX, |seconds| seconds - 1.0);
        let target = (position + self.origin.unwrap_or(0.0)).min(last);
        let is_worth_it =
            is_behind || self.current.as_ref().is_some_and(|current| target > current.start + 1.0);
        if may_seek && is_worth_it && self.reader.seek(target, SeekFlags::KEY_UNIT | SeekFlags::SNAP_BEFORE) {
            self.clear_frames();
            self.current = self.pull()?.filter(|frame| frame.start <= position);
        } else if is_behind {
            self.current = None;
        }
        if self.current.is_none() {
            self.reader.restart()?;
            self.begin()?;
        }
        Ok(())
    }

    /// Makes the frame for `time` current, looping if needed. Returns the position within the file.
    fn go_to(&mut self, time: f64) -> Result<f64> {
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
        self.advance_to(position)?;
        let mut preroll = PREROLL_SECONDS;
        while !self.is_realtime && self.lacks_earlier_frames() {
            self.jump(self.current()?.start - preroll)?;
            self.advance_to(position)?;
            preroll *= 4.0;
        }
        if self.next.is_none() && self.length.is_none() {
            self.length = Some(self.measure_length()?);
            self.last_start = self.current()?.start;
            return self.go_to(time - TOLERANCE_SECONDS);
        }
        Ok((in_file - TOLERANCE_SECONDS).max(0.0))
    }

    /// Whether a seek has skipped frames that the current frame depends on, so that a shard could differ from a whole
    /// run.
    fn lacks_earlier_frames(&self) -> bool {
        self.current.as_ref().is_some_and(|current| {
            let is_first = current.timestamp < self.first_start + TOLERANCE_SECONDS;
            let needs_previous = current.field_order.is_some() && !is_first;
            !current.is_certain || needs_previous && self.previous.is_none()
        })
    }

    /// Decodes until the next frame starts after `position`, or there is none.
    fn advance_to(&mut self, position: f64) -> Result<()> {
        let mut checked = (Instant::now(), f64::MIN);
        loop {
            if self.next.is_none() {
                self.next = self.pull()?;
            }
            let Some(next) = self.next.take_if(|next| next.start <= position) else { return Ok(()) };
            if next.start > checked.1 + TOLERANCE_SECONDS {
                checked = (Instant::now(), next.start);
            } else if checked.0.elapsed() > TIMEOUT {
                return Err(Error::damaged("the times of its frames do not advance"));
            }
            self.last_interval = next.start - self.current.as_ref().map_or(0.0, |current| current.start);
            self.make_current(next);
        }
    }

    /// Computes the clip's length. The last frame must be current.
    fn measure_length(&self) -> Result<f64> {
        let last = self.current()?;
        // A clip of one frame may state its length only as that of the file.
        let interval =
            if self.last_interval > 0.0 { self.last_interval } else { self.reader.duration().unwrap_or(0.0) };
        let picture = self.timing.end_of(last, last.duration().unwrap_or(interval));
        let length = self.end_of_sound_after(picture + PADDING_SECONDS).unwrap_or(picture);
        self.reader.require_length(length + self.origin.unwrap_or(0.0))?;
        Ok(if length > TOLERANCE_SECONDS { length } else { f64::INFINITY })
    }

    fn end_of_sound_after(&self, seconds: f64) -> Option<f64> {
        self.reader.duration().filter(|stated| self.waits_for_sound && *stated > seconds)?;
        let mut sound = self.sound()?;
        sound.origin = self.origin;
        Some(sound.find_end().ok()? as f64 / f64::from(SAMPLE_RATE)).filter(|end| *end > seconds)
    }

    fn take_newest(&mut self) -> Result<f64> {
        let sample = if self.current.is_some() { self.reader.try_pull()? } else { self.reader.pull()? };
        if let Some(sample) = sample {
            let frame = self.frame_of(sample);
            let frame = self.timed(frame);
            self.make_current(frame);
            self.last_arrival = Instant::now();
        }
        let usual_interval = self.current.as_ref().and_then(DecodedFrame::duration).unwrap_or(0.0);
        if self.last_arrival.elapsed().as_secs_f64() > TIMEOUT.as_secs_f64().max(3.0 * usual_interval) {
            let error = Error::new(code::SOURCE_STALLED, "it has stopped giving pictures");
            return Err(error.note("its last picture stays, and it is opened again"));
        }
        Ok(self.current.as_ref().map_or(0.0, |current| current.start))
    }
}
