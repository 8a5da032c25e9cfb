//! The time, the frame number and the beats as shaders get them.
//!
//! All three are counted in 64 bits, and a shader's floats have 32: after ten days, a second would hold only 16 different
//! times. So in a show each count wraps while it is still fine. A scene's own `period` wraps its time everywhere.

use std::cell::Cell;

use crate::render::Frame;

/// A multiple of 100, and within 0.002 of a multiple of 2π, so that most motion goes on across a wrap.
pub const WRAP_SECONDS: f64 = 21_300.0;
/// A multiple of 256, 3, 5 and 7, so that bars and phrases go on across a wrap.
const WRAP_BEATS: f64 = 26_880.0;
/// Frame numbers stay below this, where a float still holds their halves.
const FRAME_LIMIT: f64 = (1 << 23) as f64;
/// How far the frame number goes back at its limit: a multiple of 4096, 9, 5 and 7. The number never returns to the first
/// frames, in which a simulation sets itself up.
const WRAP_FRAMES: f64 = 1_290_240.0;
/// How long the picture from before a wrap takes to dissolve into the picture after it.
const DISSOLVE_SECONDS: f64 = 1.0;
/// A count that rounding has left just short of a period's end belongs to the next period.
const TOLERANCE: f64 = 1e-7;

/// Which of the two pictures of a dissolve is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum WrapSide {
    After,
    /// As if the counts that have just wrapped had gone on.
    Before,
}

/// What all decks of one drawing share about the wraps of a show.
pub struct Wraps {
    side: WrapSide,
    /// How far the dissolve has come, from 0 to 1. It is 1 unless a shader has read a count that has just wrapped.
    progress: Cell<f64>,
}

impl Wraps {
    pub fn new(side: WrapSide) -> Self {
        Self { side, progress: Cell::new(1.0) }
    }

    /// `None` if no dissolve is under way.
    pub fn dissolve_progress(&self) -> Option<f64> {
        Some(self.progress.get()).filter(|progress| *progress < 1.0)
    }

    /// Takes a count back by `length` each time it reaches `limit`. The count grows by `rate` in a second.
    fn apply(&self, count: f64, limit: f64, length: f64, rate: f64) -> f64 {
        if count < limit {
            return count;
        }
        let since_wrap = (count - limit) % length;
        let progress = since_wrap / (rate * DISSOLVE_SECONDS);
        self.progress.set(self.progress.get().min(progress));
        if progress < 1.0 && self.side == WrapSide::Before {
            limit + since_wrap
        } else {
            limit - length + since_wrap
        }
    }
}

fn within_period(count: f64, period: f64) -> f64 {
    (count - period * ((count + TOLERANCE) / period).floor()).max(0.0)
}

/// The time of one deck in one drawing.
#[derive(Clone, Copy)]
pub struct DeckTime {
    /// For keyframes and models, which are worked out in 64 bits. Only a `period` wraps these seconds.
    pub seconds: f64,
    /// The deck's own period, or else its parent's.
    period: Option<f64>,
    frame: Frame,
    /// The offset of a sample of motion blur.
    offset_seconds: f64,
}

impl DeckTime {
    pub fn new(frame: &Frame, offset_seconds: f64) -> Self {
        Self { seconds: frame.time + offset_seconds, period: None, frame: *frame, offset_seconds }
    }

    /// The time of a scene or a deck that states this `period`.
    pub fn with_period(self, period: Option<f64>) -> Self {
        match period {
            Some(length) => Self { seconds: within_period(self.seconds, length), period, ..self },
            None => self,
        }
    }

    pub fn shader_seconds(&self, wraps: &Wraps) -> f64 {
        if self.period.is_some() { self.seconds } else { self.media_seconds(self.seconds, wraps) }
    }

    /// A position in a clip or a sound. That of a camera or a microphone grows for ever.
    pub fn media_seconds(&self, seconds: f64, wraps: &Wraps) -> f64 {
        if self.frame.wraps { wraps.apply(seconds, WRAP_SECONDS, WRAP_SECONDS, 1.0) } else { seconds }
    }

    pub fn shader_frame(&self, number: u64, wraps: &Wraps) -> f64 {
        if !self.frame.wraps {
            return number as f64;
        }
        wraps.apply(number as f64, FRAME_LIMIT, WRAP_FRAMES, self.frame.nominal_rate)
    }

    /// `counted` is the show's count at this frame, which taps may have moved. `tempo` is in beats per minute.
    ///
    /// The count starts again with a period only if that holds a whole number of beats, since it would lose the beat
    /// otherwise.
    pub fn shader_beats(&self, counted: Option<f64>, tempo: f64, wraps: &Wraps) -> f64 {
        let beats = counted.unwrap_or(self.frame.time * tempo / 60.0) + self.offset_seconds * tempo / 60.0;
        let in_period = self.period.map_or(0.0, |period| period * tempo / 60.0);
        if in_period.round() >= 1.0 && (in_period - in_period.round()).abs() < 1e-3 {
            within_period(beats, in_period)
        } else if self.frame.wraps {
            wraps.apply(beats, WRAP_BEATS, WRAP_BEATS, tempo / 60.0)
        } else {
            beats
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Clock;

    const MONTH_FRAMES: u64 = 60 * 86_400 * 31;

    fn in_show(number: u64) -> DeckTime {
        DeckTime::new(&Frame { wraps: true, ..Clock::default().frame(number) }, 0.0)
    }

    /// The time, the frame number and the beats, as a shader's floats.
    fn floats(number: u64, wraps: &Wraps) -> [f32; 3] {
        let time = in_show(number);
        [time.shader_seconds(wraps), time.shader_frame(number, wraps), time.shader_beats(None, 124.0, wraps)]
            .map(|count| count as f32)
    }

    #[test]
    fn every_frame_of_a_year_has_a_new_time_frame_and_beat() {
        let wraps = &Wraps::new(WrapSide::After);
        for number in (0..12 * MONTH_FRAMES).step_by(99_991) {
            let [now, next] = [number, number + 1].map(|number| floats(number, wraps));
            for (index, step) in [1.0 / 60.0, 1.0, 124.0 / 3600.0].into_iter().enumerate() {
                let has_wrapped = next[index] < now[index] - 1e4;
                assert!(has_wrapped || (next[index] - now[index] - step).abs() < 0.002, "{now:?} {next:?}");
            }
            assert!(now[1] >= number.min(7_000_000) as f32);
            assert_eq!(now[1] as u64 % 20_160, number % 20_160);
            let beats = number as f64 * 124.0 / 3600.0;
            assert!((f64::from(now[2]) - beats + 0.5).rem_euclid(16.0) - 0.5 < 0.002);
        }
    }

    #[test]
    fn a_dissolve_starts_from_the_counts_that_went_on() {
        for (number, index, went_on) in [(60 * 42_600 + 15, 0, 21_300.25), ((1 << 23) + 15, 1, 8_388_623.0)] {
            let wraps = &Wraps::new(WrapSide::Before);
            assert_eq!((floats(number, wraps)[index], wraps.dissolve_progress()), (went_on, Some(0.25)));
            let wraps = &Wraps::new(WrapSide::Before);
            assert_eq!(floats(number + 45, wraps), floats(number + 45, &Wraps::new(WrapSide::After)));
            assert_eq!(wraps.dissolve_progress(), None);
        }
    }

    #[test]
    fn beats_start_again_only_with_a_period_of_whole_beats() {
        let wraps = &Wraps::new(WrapSide::After);
        let beats = |period| in_show(60 * 7).with_period(Some(period)).shader_beats(None, 120.0, wraps);
        assert_eq!([beats(3.0), beats(3.1), beats(7.0)], [2.0, 14.0, 0.0]);
    }
}
