//! Plays a part of a clip, at any speed, once or in a loop.

use super::{Cue, MediaFrame, Stream};
use crate::decode::Cut;
use crate::decode::audio::{Sound, Stereo, sample_at_rate, stretched};
use crate::{Error, Result, code};

/// Streams round times up a little. This long before the end of a cut, they still show the cut's last picture.
const LAST_MOMENT_SECONDS: f64 = 0.001;
/// This much of the start stays in memory, so that a reader that has looped does not rewind the decoder under a reader
/// that has not.
const HEAD_SECONDS: u32 = 5;

fn starts_too_late(start: f64, length: f64) -> Error {
    Error::new(
        code::MEDIA_MISMATCH,
        format!("its `start` is at {start} seconds, but it is only {length:.2} seconds long"),
    )
}

pub(super) fn cut_picture(stream: Box<dyn Stream>, cut: Cut) -> Box<dyn Stream> {
    if cut == Cut::WHOLE { stream } else { Box::new(CutPicture { stream, cut }) }
}

pub fn cut_sound(sound: Box<dyn Sound>, cut: Cut, rate: u32) -> Box<dyn Sound> {
    let is_whole = Cut { speed: 1.0, ..cut } == Cut::WHOLE;
    let part = if is_whole { sound } else { Box::new(CutSound { sound, cut, rate, head: Vec::new() }) };
    stretched(part, cut.speed)
}

struct CutPicture {
    stream: Box<dyn Stream>,
    cut: Cut,
}

impl Stream for CutPicture {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let length = self.stream.length(cue.rate);
        if let Some(length) = length.filter(|length| *length <= self.cut.start) {
            return Err(starts_too_late(self.cut.start, length));
        }
        let last_moment = self.cut.end_within(length) - LAST_MOMENT_SECONDS;
        let time = self.cut.position(cue.time, length).min(last_moment);
        let shown = self.stream.show(Cue { time, ..cue })?;
        let has_met_the_end = length.is_none() && self.stream.length(cue.rate).is_some();
        if has_met_the_end { self.show(cue) } else { Ok(shown) }
    }

    fn work_ahead(&mut self) {
        self.stream.work_ahead();
    }

    fn warning(&self) -> Option<Error> {
        self.stream.warning()
    }
}

struct CutSound {
    sound: Box<dyn Sound>,
    cut: Cut,
    rate: u32,
    head: Vec<Stereo>,
}

impl Sound for CutSound {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        let length = self.sound.file_length();
        let start = sample_at_rate(self.cut.start, self.rate) as u64;
        if let Some(length) = length.filter(|length| *length <= start) {
            return Err(starts_too_late(self.cut.start, length as f64 / f64::from(self.rate)));
        }
        let end = (sample_at_rate(self.cut.end, self.rate) as u64).min(length.unwrap_or(u64::MAX));
        let span = end - start;
        if first >= span && !self.cut.loops {
            samples.fill([0.0; 2]);
            return Ok(samples.len());
        }
        let position = first % span;
        let room = (span - position).min(samples.len() as u64) as usize;
        if let Some(kept) = self.head.get(position as usize..).filter(|kept| !kept.is_empty()) {
            let count = room.min(kept.len());
            samples[..count].copy_from_slice(&kept[..count]);
            return Ok(count);
        }
        let count = self.sound.read_some(start + position, &mut samples[..room])?;
        if self.sound.file_length() != length {
            // The file has ended before the cut does, and may have looped by itself.
            return Ok(0);
        }
        if position == self.head.len() as u64 && position < u64::from(HEAD_SECONDS * self.rate) {
            self.head.extend(&samples[..count]);
        }
        Ok(count)
    }

    fn file_length(&self) -> Option<u64> {
        self.sound.file_length()
    }
}
