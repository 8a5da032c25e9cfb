//! A looping sound whose samples can be read by number, in bounded memory however long it is.

use std::collections::VecDeque;

use gstreamer::{self as gst};

use super::flow::Flow;
use crate::input::media::{Played, SAMPLE_RATE, Sound, Stereo, sample_at};

const SECOND: usize = SAMPLE_RATE as usize;
/// Kept for good, so that a reader who has looped does not take the decoder from one who has not yet.
const OPENING_SAMPLES: usize = 5 * SECOND;
const WINDOW_SAMPLES: usize = 20 * SECOND;

pub struct Track {
    flow: Flow,
    /// Seeks are not exact to the sample, so an export decodes from the start instead.
    may_seek: bool,
    opening: Vec<Stereo>,
    /// What was decoded last, and the number of its first sample.
    window: VecDeque<Stereo>,
    window_start: u64,
    pub length: Option<u64>,
}

impl Track {
    pub fn new(flow: Flow, may_seek: bool) -> Self {
        if may_seek && flow.is_live {
            flow.keep_only_newest(64);
        }
        Self { flow, may_seek, opening: Vec::new(), window: VecDeque::new(), window_start: 0, length: None }
    }

    fn window_end(&self) -> u64 {
        self.window_start + self.window.len() as u64
    }

    fn append(&mut self, sample: &gst::Sample) {
        let Some(bytes) = sample.buffer().and_then(|buffer| buffer.map_readable().ok()) else { return };
        let is_mono =
            sample.caps().and_then(|caps| caps.structure(0)?.get::<i32>("channels").ok()) == Some(1);
        let channels = bytes.as_chunks().0.chunks_exact(if is_mono { 1 } else { 2 });
        let samples = channels.map(|levels| [levels[0], levels[levels.len() - 1]].map(f32::from_ne_bytes));
        if self.window_end() == self.opening.len() as u64 && self.opening.len() < OPENING_SAMPLES {
            self.opening.extend(samples.clone());
        }
        let surplus = self.window.len().saturating_sub(WINDOW_SAMPLES);
        self.window.drain(..surplus);
        self.window_start += surplus as u64;
        self.window.extend(samples);
    }

    /// Returns false at the end.
    fn decode(&mut self) -> Played<bool> {
        let Some(sample) = self.flow.pull()? else {
            if self.length.is_none() {
                let shortfall = self.flow.shortfall(self.window_end() as f64 / SECOND as f64);
                shortfall
                    .or((self.window_end() == 0).then(|| self.flow.nothing_came()))
                    .map_or(Ok(()), Err)?;
                self.length = Some(self.window_end());
            }
            return Ok(false);
        };
        self.append(&sample);
        Ok(true)
    }

    pub fn read_to_end(&mut self) -> Played<()> {
        while self.decode()? {}
        Ok(())
    }

    /// For a device in a window, the number after the newest sample. Whatever else follows the scene's time.
    pub fn newest(&mut self) -> Played<Option<i64>> {
        if !(self.may_seek && self.flow.is_live) {
            return Ok(None);
        }
        while let Some(sample) = self.flow.try_pull()? {
            self.append(&sample);
        }
        Ok(Some(self.window_end() as i64))
    }

    /// The position within the file of a time.
    pub fn position(&self, seconds: f64) -> f64 {
        self.length.map_or(seconds, |length| seconds % (length as f64 / SECOND as f64)).max(0.0)
    }

    fn jump(&mut self, position: u64) -> Played<()> {
        // The analyser reads a little before the speaker.
        let target = position.saturating_sub(SECOND as u64);
        if self.may_seek && self.flow.seek(target as f64 / SECOND as f64, gst::SeekFlags::ACCURATE) {
            self.window_start = target;
        } else if position < self.window_start {
            self.flow.restart()?;
            self.window_start = 0;
        } else {
            return Ok(());
        }
        self.window.clear();
        Ok(())
    }
}

impl Sound for Track {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize> {
        if self.window_end() == 0 {
            self.decode()?;
        }
        let is_far = |track: &Self, position| position > track.window_end() + WINDOW_SAMPLES as u64;
        if self.may_seek && self.length.is_none() && is_far(self, first) {
            self.length = self
                .flow
                .duration()
                .map(|seconds| sample_at(seconds).max(1) as u64)
                .filter(|&stated| stated <= first);
        }
        let position = self.length.map_or(first, |length| first % length);
        let room =
            self.length.map_or(u64::MAX, |length| length - position).min(samples.len() as u64) as usize;
        let mut copy = |from: &mut dyn Iterator<Item = &Stereo>| {
            samples[..room].iter_mut().zip(from).map(|(to, from)| *to = *from).count()
        };
        if position < self.opening.len() as u64 {
            return Ok(copy(&mut self.opening[position as usize..].iter()));
        }
        if position < self.window_start || is_far(self, position) {
            self.jump(position)?;
        }
        let had_length = self.length.is_some();
        while position >= self.window_end() {
            if !self.decode()? {
                // The sound of a video may end before its picture does.
                return Ok(if had_length { copy(&mut std::iter::repeat(&[0.0; 2])) } else { 0 });
            }
        }
        Ok(copy(&mut self.window.range((position - self.window_start) as usize..)))
    }
}
