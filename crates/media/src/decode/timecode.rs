//! SMPTE timecode: the hours, minutes, seconds and frames by which editors find a frame.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Timecode {
    /// How many frames have passed since 00:00:00:00.
    count: u64,
    /// The nominal frame rate, which is whole, such as 30 for 29.97.
    pub rate: u32,
    /// Drop-frame timecode skips the first few numbers of nine minutes in ten, to keep up with the clock.
    pub is_drop_frame: bool,
}

impl Timecode {
    /// `None` for a rate of 0.
    pub fn new(count: u64, rate: u32, is_drop_frame: bool) -> Option<Self> {
        let mut timecode = Self { count: 0, rate, is_drop_frame: is_drop_frame && rate.is_multiple_of(30) };
        timecode.count = count.checked_rem(timecode.frames_in(24 * 60))?;
        Some(timecode)
    }

    /// From hours, minutes, seconds and frames.
    fn from_fields(
        [hours, minutes, seconds, frames]: [u32; 4],
        rate: u32,
        is_drop_frame: bool,
    ) -> Option<Self> {
        let zero = Self::new(0, rate, is_drop_frame)?;
        let minutes = 60 * u64::from(hours) + u64::from(minutes);
        let numbered = (60 * minutes + u64::from(seconds)) * u64::from(rate) + u64::from(frames);
        Self::new(numbered.saturating_sub(zero.skipped() * (minutes - minutes / 10)), rate, is_drop_frame)
    }

    /// From `01:02:03:04`, or `01:02:03;04` for drop-frame.
    pub fn parse(text: &str, rate: u32) -> Option<Self> {
        let fields: Option<Vec<u8>> =
            text.trim().split([':', ';', '.']).map(|field| field.parse().ok()).collect();
        let fields: [u8; 4] = fields?.try_into().ok()?;
        Self::from_fields(fields.map(u32::from), rate, text.contains([';', '.']))
    }

    /// How many frame numbers drop-frame skips at the start of a short minute.
    fn skipped(self) -> u64 {
        if self.is_drop_frame { u64::from(self.rate / 15) } else { 0 }
    }

    /// The number of frames in `minutes`, which must be a multiple of ten.
    fn frames_in(self, minutes: u64) -> u64 {
        minutes * 60 * u64::from(self.rate) - self.skipped() * (minutes - minutes / 10)
    }

    /// Hours, minutes, seconds and frames.
    pub fn fields(self) -> [u32; 4] {
        let rate = u64::from(self.rate);
        let (tens, rest) = (self.count / self.frames_in(10), self.count % self.frames_in(10));
        let short_minutes = 9 * tens + rest.saturating_sub(self.skipped()) / (60 * rate - self.skipped());
        let numbered = self.count + self.skipped() * short_minutes;
        let seconds = numbered / rate;
        [seconds / 3600, seconds / 60 % 60, seconds % 60, numbered % rate].map(|field| field as u32)
    }

    pub fn after(self, frames: u64) -> Self {
        Self { count: (self.count + frames % self.frames_in(24 * 60)) % self.frames_in(24 * 60), ..self }
    }

    /// This time of day as a timecode at another frame rate. `None` if that rate rounds to 0.
    pub fn at_rate(self, frames_per_second: f64) -> Option<Self> {
        let rate = frames_per_second.round() as u32;
        let [hours, minutes, seconds, frames] = self.fields();
        let frames = (u64::from(frames) * u64::from(rate) / u64::from(self.rate)) as u32;
        let is_drop_frame = self.is_drop_frame && frames_per_second < f64::from(rate);
        Self::from_fields([hours, minutes, seconds, frames], rate, is_drop_frame)
    }
}

impl fmt::Display for Timecode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [hours, minutes, seconds, frames] = self.fields();
        let separator = if self.is_drop_frame { ';' } else { ':' };
        write!(formatter, "{hours:02}:{minutes:02}:{seconds:02}{separator}{frames:02}")
    }
}

#[cfg(test)]
mod tests {
    use super::Timecode;

    #[test]
    fn drop_frame_skips_numbers_in_nine_minutes_of_ten() {
        let next = |text, rate| Timecode::parse(text, rate).unwrap().after(1).to_string();
        assert_eq!(next("00:00:59;29", 30), "00:01:00;02");
        assert_eq!(next("00:09:59;29", 30), "00:10:00;00");
        assert_eq!(next("01:01:59;59", 60), "01:02:00;04");
        assert_eq!(next("00:00:59:29", 30), "00:01:00:00");
        assert_eq!(next("23:59:59:24", 25), "00:00:00:00");
        // An hour of 29.97 frames a second.
        assert_eq!(Timecode::new(107_892, 30, true).unwrap().to_string(), "01:00:00;00");
    }

    #[test]
    fn another_rate_keeps_the_time_of_day() {
        let timecode = Timecode::parse("01:02:03;15", 30).unwrap();
        assert_eq!(timecode.at_rate(60_000.0 / 1001.0).unwrap().to_string(), "01:02:03;30");
        assert_eq!(timecode.at_rate(24.0).unwrap().to_string(), "01:02:03:12");
        assert_eq!(timecode.at_rate(0.25), None);
    }
}
