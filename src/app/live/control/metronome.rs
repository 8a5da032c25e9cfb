//! The beat that taps or a MIDI clock give. A count of beats joins it by running faster or slower, and never jumps.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const TICKS_PER_BEAT: f64 = 24.0;
const BEATS_PER_BAR: f64 = 4.0;
const KEPT_TAPS: usize = 8;
const KEPT_TICKS: usize = 97;
/// Fewer would give the jitter of a cable as much say as the tempo.
const LEAST_TICKS: usize = 12;
/// Taps that are closer are one that has bounced, and those further apart start a new row.
const TAP_INTERVALS: [Duration; 2] = [Duration::from_millis(150), Duration::from_secs(2)];
const LONGEST_TICK: Duration = Duration::from_millis(250);
const MAX_BEATS_PER_SECOND: f64 = 20.0;
/// While it catches up, a count runs at most this share faster or slower.
const MAX_HURRY: f64 = 0.5;
/// The share of its error that a count makes up in a beat, were it to go on at the same pace.
const CORRECTION_PER_BEAT: f64 = 3.0;

/// At this instant the count should have been this, give or take whole periods.
#[derive(Clone, Copy)]
struct Anchor {
    at: Instant,
    beats: f64,
    period: f64,
}

#[derive(Default)]
pub struct Metronome {
    taps: VecDeque<Instant>,
    ticks: VecDeque<Instant>,
    /// The place of the next tick in the song, once the clock has told of one.
    next_tick: Option<u64>,
    beats_per_second: Option<f64>,
    anchor: Option<Anchor>,
}

/// Returns how many come in a second, if there are enough to tell.
fn add_to_row(
    row: &mut VecDeque<Instant>,
    at: Instant,
    longest_gap: Duration,
    [least, most]: [usize; 2],
) -> Option<f64> {
    if row.back().is_some_and(|last| at.duration_since(*last) > longest_gap) {
        row.clear();
    }
    if row.len() == most {
        row.pop_front();
    }
    row.push_back(at);
    let seconds = at.duration_since(row[0]).as_secs_f64();
    (row.len() >= least && seconds > 0.0).then(|| (row.len() - 1) as f64 / seconds)
}

impl Metronome {
    /// One tap says where the beat is, and more also how fast it goes.
    pub fn tap(&mut self, at: Instant) {
        let [shortest, longest] = TAP_INTERVALS;
        if self.taps.back().is_some_and(|last| at.duration_since(*last) < shortest) {
            return;
        }
        self.beats_per_second =
            add_to_row(&mut self.taps, at, longest, [2, KEPT_TAPS]).or(self.beats_per_second);
        self.anchor = Some(Anchor { at, beats: 0.0, period: 1.0 });
    }

    pub fn tick(&mut self, at: Instant) {
        if let Some(ticks_per_second) =
            add_to_row(&mut self.ticks, at, LONGEST_TICK, [LEAST_TICKS, KEPT_TICKS])
        {
            let beats_per_second = (ticks_per_second / TICKS_PER_BEAT).min(MAX_BEATS_PER_SECOND);
            // A tapped beat must not move because the tempo since then is another.
            if let Some((anchor, earlier)) = self.anchor.as_mut().zip(self.beats_per_second) {
                anchor.beats += at.duration_since(anchor.at).as_secs_f64() * earlier;
                anchor.at = at;
            }
            self.beats_per_second = Some(beats_per_second);
        }
        if let Some(tick) = &mut self.next_tick {
            self.anchor = Some(Anchor { at, beats: *tick as f64 / TICKS_PER_BEAT, period: BEATS_PER_BAR });
            *tick += 1;
        }
    }

    /// The next tick is so many from the song's start.
    pub fn locate(&mut self, tick: u64) {
        self.next_tick = Some(tick);
    }

    /// `None` until it has been given one.
    pub fn beats_per_minute(&self) -> Option<f64> {
        self.beats_per_second.map(|rate| 60.0 * rate)
    }

    /// A count after so many seconds of the scene, whose own tempo is in beats a minute. A scrub has no `now`.
    pub fn advance(&self, beats: f64, tempo: f64, seconds: f64, now: Option<Instant>) -> f64 {
        let rate = self.beats_per_second.unwrap_or(tempo / 60.0);
        let step = seconds * rate;
        let Some((anchor, now)) = self.anchor.zip(now).filter(|_| step > 0.0) else { return beats + step };
        let ahead = anchor.beats + now.duration_since(anchor.at).as_secs_f64() * rate - (beats + step);
        let error = ahead - anchor.period * (ahead / anchor.period).round();
        let correction = error * (CORRECTION_PER_BEAT * step).min(1.0);
        beats + step + correction.clamp(-MAX_HURRY * step, MAX_HURRY * step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The count in each of 60 frames a second, which starts at 120 beats a minute. `hear` gets each millisecond.
    fn counts(seconds: u32, mut hear: impl FnMut(&mut Metronome, u32, Instant)) -> Vec<f64> {
        let start = Instant::now();
        let mut metronome = Metronome::default();
        let mut counts = vec![0.0];
        for millisecond in 1..=1000 * seconds {
            let now = start + Duration::from_millis(millisecond.into());
            hear(&mut metronome, millisecond, now);
            if millisecond * 60 / 1000 >= counts.len() as u32 {
                counts.push(metronome.advance(counts[counts.len() - 1], 120.0, 1.0 / 60.0, Some(now)));
            }
        }
        counts
    }

    fn assert_smooth(counts: &[f64]) {
        let steps = counts.windows(2).map(|pair| pair[1] - pair[0]);
        assert!(steps.clone().all(|step| (0.01..0.07).contains(&step)), "{:?}", steps.collect::<Vec<_>>());
    }

    #[test]
    fn taps_give_their_tempo_and_their_place_with_no_jump() {
        let counts = counts(10, |metronome, millisecond, now| {
            if [1200, 1210, 1800, 2400, 3000].contains(&millisecond) {
                metronome.tap(now);
            }
        });
        assert_smooth(&counts);
        assert!((counts[60] - 2.0).abs() < 1e-9);
        assert!((counts[540] - counts[360] - 5.0).abs() < 0.01);
        assert!((counts[540] - counts[540].round()).abs() < 0.01, "{}", counts[540]);
    }

    #[test]
    fn a_jittery_clock_that_starts_gives_its_bars() {
        let counts = counts(20, |metronome, millisecond, now| {
            if millisecond == 990 {
                metronome.locate(0);
            }
            // 125 beats a minute, with every third tick 2 ms late.
            if millisecond % 20 == if millisecond / 20 % 3 == 0 { 2 } else { 0 } {
                metronome.tick(now);
            }
        });
        assert_smooth(&counts);
        let off = (counts[1200] - 19.0 * 125.0 / 60.0).rem_euclid(4.0);
        assert!(off.min(4.0 - off) < 0.02, "{off}");
    }
}
