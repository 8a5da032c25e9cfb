//! Random access to the samples of a looping sound, in bounded memory however long the sound is.
//!
//! After a seek, a decoder may not give exactly the samples of a straight run. So an export seeks only once, to its
//! first read. Every range and shard of an export begins with the same read, so all get the same samples.

use std::collections::VecDeque;
use std::ops::Range;

use gstreamer as gst;

use super::downmix::downmix;
use super::headers::{self, End, Gapless};
use super::reader::{PipelineReader, PipelineSource, stream_time};
use crate::Result;
use crate::decode::audio::{Sound, Stereo, sample_at_rate};

/// This much of the start stays in memory, so that a reader that has looped does not rewind the decoder under a reader
/// that has not.
const HEAD_SECONDS: f64 = 5.0;
const WINDOW_SECONDS: f64 = 20.0;
/// A seek lands this much early, for the decoder to settle and for the analyser to look back.
const PREROLL_SECONDS: u64 = 2;
/// A timestamp gap in this range is filled with silence. A shorter gap is rounding, and a longer gap is damage.
const GAP_SECONDS: Range<f64> = 0.1..60.0;
/// Sound of this length past an exact end is encoder padding. A file that goes on for longer was joined to another
/// file.
const PADDING_SECONDS: Range<f64> = 0.0..0.25;
/// Sound of this length past a container's duration is padding. The duration is rounded, and ends within the last
/// packet.
const LAST_PACKET_SECONDS: Range<f64> = 0.002..0.04;

pub struct Track {
    reader: PipelineReader,
    /// Samples in a second.
    rate: u32,
    /// Whether the track plays in a window, and so seeks whenever seeking is quicker.
    is_realtime: bool,
    /// The stream time of sample 0. Defaults to the time of the first sample that arrives.
    pub origin: Option<f64>,
    /// The encoder's delay and padding, which are trimmed. `None` until the first samples have come.
    gapless: Option<Gapless>,
    /// The container's duration when the first samples came.
    duration: Option<f64>,
    head: Vec<Stereo>,
    /// The most recently decoded samples. `window_start` is the number of the first.
    window: VecDeque<Stereo>,
    window_start: u64,
    /// Whether nothing has arrived since the last seek.
    has_sought: bool,
    has_been_read: bool,
    /// The iteration of the loop in which an export made its one seek.
    sought_iteration: Option<u64>,
    pub length: Option<u64>,
}

impl Track {
    pub fn new(reader: PipelineReader, rate: u32, is_realtime: bool) -> Self {
        if is_realtime && reader.is_live {
            reader.keep_only_newest(64);
        }
        Self {
            reader,
            rate,
            is_realtime,
            origin: None,
            gapless: None,
            duration: None,
            head: Vec::new(),
            window: VecDeque::new(),
            window_start: 0,
            has_sought: false,
            has_been_read: false,
            sought_iteration: None,
            length: None,
        }
    }

    fn samples_in(&self, seconds: f64) -> u64 {
        sample_at_rate(seconds, self.rate) as u64
    }

    fn lacks_head(&self) -> bool {
        (self.head.len() as u64) < self.samples_in(HEAD_SECONDS)
    }

    fn is_stored(&self) -> bool {
        matches!(self.reader.source, PipelineSource::Stored(_))
    }

    fn window_end(&self) -> u64 {
        self.window_start + self.window.len() as u64
    }

    fn is_far(&self, position: u64) -> bool {
        position > self.window_end() + self.samples_in(WINDOW_SECONDS)
    }

    fn read_gapless(&self) -> Gapless {
        let Some(location) = self.reader.location() else { return Gapless::default() };
        let gapless = headers::gapless(location);
        // From GStreamer 1.24 on, the MP3 parser trims a file of LAME's by itself, and states the trimmed length.
        let is_trimmed = matches!(
            (gapless.end, self.reader.duration()),
            (End::After(seconds), Some(stated)) if (stated - seconds).abs() < 0.5 * gapless.delay
        );
        if is_trimmed { Gapless { delay: 0.0, ..gapless } } else { gapless }
    }

    fn delay(&self) -> f64 {
        self.gapless.map_or(0.0, |gapless| gapless.delay)
    }

    /// The sample count that the file's header declares, and how many further samples would count as padding.
    fn stated_end(&self) -> Option<(u64, Range<u64>)> {
        let (seconds, padding) = match self.gapless?.end {
            End::Unknown => return None,
            End::After(seconds) => (seconds, PADDING_SECONDS),
            End::AtDuration => (self.duration? - self.delay() - self.origin?, LAST_PACKET_SECONDS),
        };
        let end = self.samples_in(seconds.max(0.0));
        (end > 0).then(|| (end, self.samples_in(padding.start)..self.samples_in(padding.end)))
    }

    /// Once the declared end is passed, decodes ahead to see whether the rest is padding, and drops it before any
    /// reader gets it.
    fn drop_padding(&mut self) -> Result<()> {
        let Some((end, padding)) = self.stated_end() else { return Ok(()) };
        while self.window_end().checked_sub(end).is_some_and(|excess| excess > 0 && excess < padding.end) {
            let Some(sample) = self.reader.pull()? else {
                if padding.contains(&(self.window_end() - end)) {
                    self.window.truncate(end.saturating_sub(self.window_start) as usize);
                    self.window_start = self.window_start.min(end);
                    self.head.truncate(end as usize);
                }
                break;
            };
            self.append(&sample);
        }
        Ok(())
    }

    /// Locates a buffer on the timeline. Returns how many samples of silence precede the buffer, or minus how many of
    /// its samples precede the origin.
    fn place(&mut self, sample: &gst::Sample) -> i64 {
        if !self.is_stored() {
            return 0;
        }
        let Some(time) = stream_time(sample) else { return 0 };
        if self.gapless.is_none() {
            let gapless = *self.gapless.insert(self.read_gapless());
            // Before version 6, ffmpeg delays the picture by Opus's delay, although both were meant to start together.
            self.origin.take_if(|origin| {
                (*origin - time - gapless.trimmed_delay).abs() < 0.001 && gapless.trimmed_delay > 0.0
            });
            self.duration = self.reader.duration();
        }
        let position = sample_at_rate(time - self.delay() - *self.origin.get_or_insert(time), self.rate);
        if self.has_sought {
            self.window_start = position.max(0) as u64;
        }
        let gap = position - self.window_end() as i64;
        let gap_seconds = gap as f64 / f64::from(self.rate);
        // An edit that starts between two nanoseconds can leave one sample of the packet before it.
        let is_at_start = self.window_end() <= 1 && gap_seconds < GAP_SECONDS.end;
        if is_at_start || GAP_SECONDS.contains(&gap_seconds) { gap } else { 0 }
    }

    fn append(&mut self, sample: &gst::Sample) {
        let gap = self.place(sample);
        let mut samples = vec![[0.0; 2]; gap.max(0) as usize];
        samples.extend(downmix(sample).unwrap_or_default().iter().skip(-gap.min(0) as usize));
        self.has_sought = false;
        if self.window_end() == self.head.len() as u64 && self.lacks_head() {
            self.head.extend(&samples);
        }
        let surplus = self.window.len().saturating_sub(self.samples_in(WINDOW_SECONDS) as usize);
        self.window.drain(..surplus);
        self.window_start += surplus as u64;
        self.window.extend(samples);
    }

    /// Decodes one more buffer. Returns false at the end.
    fn decode(&mut self) -> Result<bool> {
        if let Some(sample) = self.reader.pull()? {
            self.append(&sample);
            return self.drop_padding().map(|()| true);
        }
        if self.length.is_none() {
            if self.window_end() == 0 {
                return Err(self.reader.no_samples_error());
            }
            self.require_whole()?;
            self.length = Some(self.window_end());
        }
        Ok(false)
    }

    /// Fails for a truncated file. A short sound is fine if the picture reaches the file's declared length, which is
    /// that of the longest track.
    fn require_whole(&self) -> Result<()> {
        let verdict = self.reader.require_length(self.window_end() as f64 / f64::from(self.rate));
        match &self.reader.source {
            PipelineSource::Stored(location)
                if verdict.is_err() && super::picture_reaches_the_end(location) =>
            {
                Ok(())
            }
            _ => verdict,
        }
    }

    /// Waits for the first samples. Returns the stream time of sample 0.
    pub fn begin(&mut self) -> Result<f64> {
        if self.window_end() == 0 {
            self.decode()?;
        }
        Ok(self.origin.unwrap_or(0.0))
    }

    /// The number after the last sample, found by decoding only the end.
    pub fn find_end(&mut self) -> Result<u64> {
        self.begin()?;
        if let Some(stated) = self.stated_length().filter(|&stated| self.is_far(stated)) {
            self.seek(stated - self.samples_in(WINDOW_SECONDS / 2.0))?;
        }
        while self.decode()? {}
        Ok(self.window_end())
    }

    fn stated_length(&self) -> Option<u64> {
        self.reader.duration().map(|seconds| self.samples_in(seconds).max(1))
    }

    fn restart(&mut self) -> Result<()> {
        self.reader.restart()?;
        self.window.clear();
        self.window_start = 0;
        self.has_sought = false;
        self.sought_iteration = None;
        Ok(())
    }

    /// Makes the window start at or before `position`, and near it if the stream allows.
    fn seek(&mut self, position: u64) -> Result<()> {
        // A whole second is a whole number of samples at any rate, so resampling keeps its phase.
        let seconds = (position / u64::from(self.rate)).saturating_sub(PREROLL_SECONDS);
        if seconds > 0
            && self.reader.seek(seconds as f64 + self.origin.unwrap_or(0.0), gst::SeekFlags::ACCURATE)
        {
            self.window.clear();
            self.window_start = seconds * u64::from(self.rate);
            self.has_sought = true;
            match self.reader.pull()? {
                Some(sample) => {
                    self.append(&sample);
                    self.drop_padding()?;
                }
                // The sound of a clip has ended there, and is silent.
                None if self.length.is_some() => {}
                None => return self.restart(),
            }
        }
        if position < self.window_start { self.restart() } else { Ok(()) }
    }

    /// Makes an export's one seek, to sample `first`.
    fn start_late(&mut self, first: u64) -> Result<()> {
        while self.lacks_head() && self.decode()? {}
        if self.length.is_none()
            && self.stated_length().is_some_and(|stated| stated < first + self.samples_in(WINDOW_SECONDS))
        {
            self.find_end()?;
        }
        let position = self.length.map_or(first, |length| first % length);
        if position < self.window_start || self.is_far(position) {
            self.seek(position)?;
        }
        self.sought_iteration = Some(self.length.map_or(0, |length| first / length));
        Ok(())
    }

    /// Seeks or restarts, if needed, so that decoding onwards will reach `position` in this iteration of the loop.
    fn approach(&mut self, position: u64, iteration: u64) -> Result<()> {
        let is_behind = position < self.window_start;
        if self.is_realtime {
            return if is_behind || self.is_far(position) { self.seek(position) } else { Ok(()) };
        }
        if is_behind || self.sought_iteration.is_some_and(|sought| sought != iteration) {
            self.restart()
        } else {
            Ok(())
        }
    }
}

impl Sound for Track {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        self.begin()?;
        let is_first_read = !std::mem::replace(&mut self.has_been_read, true);
        if self.is_far(first) && self.is_realtime {
            self.length = self.length.or_else(|| self.stated_length().filter(|&stated| stated <= first));
        } else if self.is_far(first) && is_first_read && self.is_stored() {
            self.start_late(first)?;
        }
        let length = self.length.unwrap_or(u64::MAX);
        let position = first % length;
        let room = (length - position).min(samples.len() as u64) as usize;
        let mut copy = |from: &mut dyn Iterator<Item = &Stereo>| {
            samples[..room].iter_mut().zip(from).map(|(to, from)| *to = *from).count()
        };
        if position < self.head.len() as u64 {
            return Ok(copy(&mut self.head[position as usize..].iter()));
        }
        self.approach(position, first / length)?;
        let had_length = self.length.is_some();
        while position >= self.window_end() {
            if !self.decode()? {
                // The sound of a video may end before its picture does.
                return Ok(if had_length { copy(&mut std::iter::repeat(&[0.0; 2])) } else { 0 });
            }
        }
        let start = position.saturating_sub(self.window_start);
        Ok(copy(&mut self.window.range(start as usize..)))
    }

    fn file_length(&self) -> Option<u64> {
        self.length
    }

    fn newest(&mut self) -> Result<Option<i64>> {
        if !(self.is_realtime && self.reader.is_live) {
            return Ok(None);
        }
        while let Some(sample) = self.reader.try_pull()? {
            self.append(&sample);
        }
        Ok(Some(self.window_end() as i64))
    }
}
