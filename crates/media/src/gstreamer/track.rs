//! A looping sound whose samples can be read by number, in bounded memory however long it is.
//!
//! After a seek, a decoder need not give the very samples of a straight run. So an export seeks only to where its
//! first read is. Every range and shard of it begins with the same read, and so they all get the same samples.

use std::collections::VecDeque;
use std::ops::Range;

use gstreamer as gst;

use super::downmix::downmix;
use super::flow::{Flow, Origin, stream_time};
use super::headers::{self, End, Gapless};
use crate::decode::audio::{Sound, Stereo, sample_at_rate};
use crate::decode::stream::Played;

/// Kept for good, so that a reader who has looped does not take the decoder from one who has not yet.
const OPENING_SECONDS: f64 = 5.0;
const WINDOW_SECONDS: f64 = 20.0;
/// A seek lands this much early, for the decoder to settle and for the analyser to look back.
const RUN_UP_SECONDS: u64 = 2;
/// A jump in the times of this length is filled with silence. A shorter one is rounding, and a longer one damage.
const GAP_SECONDS: Range<f64> = 0.1..60.0;
/// The seconds past an exact end that are an encoder's padding. A file that goes on for longer was joined to another.
const PADDING_SECONDS: Range<f64> = 0.0..0.25;
/// Padding past a container's duration lasts this long. The duration is rounded, and ends within the last packet.
const LAST_PACKET_SECONDS: Range<f64> = 0.002..0.04;

pub struct Track {
    flow: Flow,
    /// Samples in a second.
    rate: u32,
    /// It is for a window, which seeks whenever that is quicker.
    is_hurried: bool,
    /// The stream's own time of sample 0. Unless it is set, that is the time of the first that arrives.
    pub origin: Option<f64>,
    /// What the encoder has added, which is left out. `None` until the first samples have come.
    gapless: Option<Gapless>,
    /// What the container stated at that time.
    duration: Option<f64>,
    opening: Vec<Stereo>,
    /// What was decoded last, and the number of its first sample.
    window: VecDeque<Stereo>,
    window_start: u64,
    /// Nothing has arrived since a seek.
    has_sought: bool,
    has_been_read: bool,
    /// The turn of the loop for which an export's seek was made.
    sought_turn: Option<u64>,
    pub length: Option<u64>,
}

impl Track {
    pub fn new(flow: Flow, rate: u32, is_hurried: bool) -> Self {
        if is_hurried && flow.is_live {
            flow.keep_only_newest(64);
        }
        Self {
            flow,
            rate,
            is_hurried,
            origin: None,
            gapless: None,
            duration: None,
            opening: Vec::new(),
            window: VecDeque::new(),
            window_start: 0,
            has_sought: false,
            has_been_read: false,
            sought_turn: None,
            length: None,
        }
    }

    fn samples_in(&self, seconds: f64) -> u64 {
        sample_at_rate(seconds, self.rate) as u64
    }

    fn lacks_opening(&self) -> bool {
        (self.opening.len() as u64) < self.samples_in(OPENING_SECONDS)
    }

    fn is_stored(&self) -> bool {
        matches!(self.flow.origin, Origin::Stored(_))
    }

    fn window_end(&self) -> u64 {
        self.window_start + self.window.len() as u64
    }

    fn is_far(&self, position: u64) -> bool {
        position > self.window_end() + self.samples_in(WINDOW_SECONDS)
    }

    fn read_gapless(&self) -> Gapless {
        let Some(location) = self.flow.location() else { return Gapless::default() };
        let gapless = headers::gapless(location);
        // From GStreamer 1.24 on, the MP3 parser trims a file of LAME's by itself, and states the trimmed length.
        let is_trimmed = matches!(
            (gapless.end, self.flow.duration()),
            (End::After(seconds), Some(stated)) if (stated - seconds).abs() < 0.5 * gapless.delay
        );
        if is_trimmed { Gapless { delay: 0.0, ..gapless } } else { gapless }
    }

    fn delay(&self) -> f64 {
        self.gapless.map_or(0.0, |gapless| gapless.delay)
    }

    /// The number after the last sample by the file's header, and the counts of samples after that which pass for padding.
    fn stated_end(&self) -> Option<(u64, Range<u64>)> {
        let (seconds, padding) = match self.gapless?.end {
            End::Unknown => return None,
            End::After(seconds) => (seconds, PADDING_SECONDS),
            End::AtDuration => (self.duration? - self.delay() - self.origin?, LAST_PACKET_SECONDS),
        };
        let end = self.samples_in(seconds.max(0.0));
        (end > 0).then(|| (end, self.samples_in(padding.start)..self.samples_in(padding.end)))
    }

    /// Once the stated end is passed, decodes on at once to see whether the rest is padding. No reader then gets any of that.
    fn drop_padding(&mut self) -> Played<()> {
        let Some((end, padding)) = self.stated_end() else { return Ok(()) };
        while self.window_end().checked_sub(end).is_some_and(|excess| excess > 0 && excess < padding.end) {
            let Some(sample) = self.flow.pull()? else {
                if padding.contains(&(self.window_end() - end)) {
                    self.window.truncate(end.saturating_sub(self.window_start) as usize);
                    self.window_start = self.window_start.min(end);
                    self.opening.truncate(end as usize);
                }
                break;
            };
            self.append(&sample);
        }
        Ok(())
    }

    /// Takes note of where a buffer belongs. Returns the samples of silence before it, or minus those before the origin.
    fn place(&mut self, sample: &gst::Sample) -> i64 {
        let Some(time) = stream_time(sample).filter(|_| self.is_stored()) else { return 0 };
        if self.gapless.is_none() {
            let gapless = *self.gapless.insert(self.read_gapless());
            // Before version 6, ffmpeg starts the picture later by Opus's delay. The two were meant to start together.
            self.origin.take_if(|origin| {
                (*origin - time - gapless.trimmed_delay).abs() < 0.001 && gapless.trimmed_delay > 0.0
            });
            self.duration = self.flow.duration();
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
        if self.window_end() == self.opening.len() as u64 && self.lacks_opening() {
            self.opening.extend(&samples);
        }
        let surplus = self.window.len().saturating_sub(self.samples_in(WINDOW_SECONDS) as usize);
        self.window.drain(..surplus);
        self.window_start += surplus as u64;
        self.window.extend(samples);
    }

    /// Returns false at the end.
    fn decode(&mut self) -> Played<bool> {
        if let Some(sample) = self.flow.pull()? {
            self.append(&sample);
            return self.drop_padding().map(|()| true);
        }
        if self.length.is_none() {
            if self.window_end() == 0 {
                return Err(self.flow.nothing_came());
            }
            self.require_whole()?;
            self.length = Some(self.window_end());
        }
        Ok(false)
    }

    /// The length that a file states is that of its longest track, which may be its picture.
    fn require_whole(&self) -> Played<()> {
        let verdict = self.flow.require_length(self.window_end() as f64 / f64::from(self.rate));
        match &self.flow.origin {
            Origin::Stored(location) if verdict.is_err() && super::picture_reaches_the_end(location) => {
                Ok(())
            }
            _ => verdict,
        }
    }

    /// Waits for the first samples. Returns the stream's own time of sample 0.
    pub fn begin(&mut self) -> Played<f64> {
        if self.window_end() == 0 {
            self.decode()?;
        }
        Ok(self.origin.unwrap_or(0.0))
    }

    /// The number after the last sample, found by decoding only the end.
    pub fn find_end(&mut self) -> Played<u64> {
        self.begin()?;
        if let Some(stated) = self.stated_length().filter(|&stated| self.is_far(stated)) {
            self.seek(stated - self.samples_in(WINDOW_SECONDS / 2.0))?;
        }
        while self.decode()? {}
        Ok(self.window_end())
    }

    fn stated_length(&self) -> Option<u64> {
        self.flow.duration().map(|seconds| self.samples_in(seconds).max(1))
    }

    fn restart(&mut self) -> Played<()> {
        self.flow.restart()?;
        self.window.clear();
        self.window_start = 0;
        self.has_sought = false;
        self.sought_turn = None;
        Ok(())
    }

    /// Makes the window start at or before `position`, and near it if the stream allows.
    fn seek(&mut self, position: u64) -> Played<()> {
        // A whole second is a whole number of samples at any rate, so resampling keeps its phase.
        let seconds = (position / u64::from(self.rate)).saturating_sub(RUN_UP_SECONDS);
        if seconds > 0
            && self.flow.seek(seconds as f64 + self.origin.unwrap_or(0.0), gst::SeekFlags::ACCURATE)
        {
            self.window.clear();
            self.window_start = seconds * u64::from(self.rate);
            self.has_sought = true;
            match self.flow.pull()? {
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

    /// The one seek of an export.
    fn start_late(&mut self, first: u64) -> Played<()> {
        while self.lacks_opening() && self.decode()? {}
        if self.length.is_none()
            && self.stated_length().is_some_and(|stated| stated < first + self.samples_in(WINDOW_SECONDS))
        {
            self.find_end()?;
        }
        let position = self.length.map_or(first, |length| first % length);
        if position < self.window_start || self.is_far(position) {
            self.seek(position)?;
        }
        self.sought_turn = Some(self.length.map_or(0, |length| first / length));
        Ok(())
    }

    /// Sees to it that decoding on will reach `position`, in this turn of the loop.
    fn approach(&mut self, position: u64, turn: u64) -> Played<()> {
        let is_behind = position < self.window_start;
        if self.is_hurried {
            return if is_behind || self.is_far(position) { self.seek(position) } else { Ok(()) };
        }
        if is_behind || self.sought_turn.is_some_and(|sought| sought != turn) {
            self.restart()
        } else {
            Ok(())
        }
    }
}

impl Sound for Track {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize> {
        self.begin()?;
        let is_first_read = !std::mem::replace(&mut self.has_been_read, true);
        if self.is_far(first) && self.is_hurried {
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
        if position < self.opening.len() as u64 {
            return Ok(copy(&mut self.opening[position as usize..].iter()));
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

    fn newest(&mut self) -> Played<Option<i64>> {
        if !(self.is_hurried && self.flow.is_live) {
            return Ok(None);
        }
        while let Some(sample) = self.flow.try_pull()? {
            self.append(&sample);
        }
        Ok(Some(self.window_end() as i64))
    }
}
