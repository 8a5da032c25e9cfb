//! Finds the steady rate behind a clip's timestamps, which jitter by a few milliseconds in phone and browser
//! recordings.
//!
//! If such frames were shown at their own times, some would be skipped and others shown twice. So each frame is moved
//! to a slot, which is a whole number of periods after the first frame.

use std::f64::consts::TAU;

const WHOLE_RATES: [f64; 10] = [10.0, 12.0, 15.0, 24.0, 25.0, 30.0, 48.0, 50.0, 60.0, 120.0];
const NTSC_RATES: [f64; 3] = [24_000.0 / 1001.0, 30_000.0 / 1001.0, 60_000.0 / 1001.0];
/// Matroska rounds all times to milliseconds, including the first frame's.
const ROUNDING_SECONDS: f64 = 0.001_1;
/// How much jitter at its two ends can change the length of a clip.
const JITTER_SECONDS: f64 = 0.009;
/// A rate is tried only if the median interval is within this fraction of its period.
const NEAR_SHARE: f64 = 0.3;
/// Below this coherence, no rate fits the times.
const LEAST_COHERENCE: f64 = 0.4;
/// A frame moves by at most this fraction of a period.
///
/// The fraction is over one half, so that a frame between two slots takes the slot after the last frame's. A drifting
/// clock then costs one frame for each period of drift, instead of many.
const REACH: f64 = 0.75;
const MAX_REACH_SECONDS: f64 = 0.05;

/// How well the times keep one phase at this rate: 1 if exactly, and near 0 if their phases are random.
fn coherence(starts: &[f64], rate: f64) -> f64 {
    let sum = |part: fn(f64) -> f64| starts.iter().map(|start| part(TAU * rate * start)).sum::<f64>();
    sum(f64::cos).hypot(sum(f64::sin)) / starts.len() as f64
}

/// How far a time is from the nearest multiple of a period.
fn distance_from_slot(time: f64, period: f64) -> f64 {
    (time - (time / period).round() * period).abs()
}

/// The rate that most frames have. `starts` are the times of the first frames, and `seconds` is the length of the whole clip.
///
/// The stated rate is used only if the times agree with it. Some parsers state a wrong rate, and a screen recorder
/// states a mean that its frames never have.
pub fn rate_of(stated: Option<f64>, starts: &[f64], seconds: f64) -> Option<f64> {
    let mut intervals: Vec<_> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
    intervals.sort_by(f64::total_cmp);
    let Some(&middle) = intervals.get(intervals.len() / 2).filter(|interval| **interval > 0.0) else {
        return stated;
    };
    let mean_rate = intervals.len() as f64 / intervals.iter().sum::<f64>();
    let is_near = |rate: &f64| (rate * middle - 1.0).abs() < NEAR_SHARE;
    let usual = || WHOLE_RATES.into_iter().chain(NTSC_RATES);
    let is_exact = |rate: &f64| {
        starts.iter().all(|start| distance_from_slot(start - starts[0], rate.recip()) < ROUNDING_SECONDS)
    };
    if let Some(exact) = stated.into_iter().chain(usual()).filter(is_near).find(is_exact) {
        return Some(exact);
    }
    // A container states the mean rate of all frames. Prefer that mean, unless it is a whole rate skewed only by
    // jitter.
    let drifts_from = |rate: f64, whole: f64| (rate / whole - 1.0).abs() * seconds > JITTER_SECONDS;
    let of_all_frames = stated.filter(|rate| WHOLE_RATES.into_iter().all(|whole| drifts_from(*rate, whole)));
    let by_preference =
        of_all_frames.into_iter().chain(usual()).chain(stated).chain([mean_rate, middle.recip()]);
    let fits: Vec<_> = by_preference.filter(is_near).map(|rate| (rate, coherence(starts, rate))).collect();
    let best = fits.iter().map(|(_, fit)| *fit).fold(0.0, f64::max);
    if best >= LEAST_COHERENCE {
        return fits.iter().find(|(_, fit)| *fit >= 0.9 * best).map(|(rate, _)| *rate);
    }
    let measured = if is_near(&mean_rate) { mean_rate } else { middle.recip() };
    let is_close = |rate: &f64| (rate / measured - 1.0).abs() < 0.02;
    of_all_frames.into_iter().chain(WHOLE_RATES).find(is_close).or(Some(measured))
}

/// A steady frame rate. All times here count from the first frame.
#[derive(Clone, Copy)]
pub struct Cadence {
    pub rate: f64,
}

impl Cadence {
    pub fn period(self) -> f64 {
        self.rate.recip()
    }

    fn reach(self) -> f64 {
        (REACH * self.period()).min(MAX_REACH_SECONDS)
    }

    /// The nearest slot, if that is within reach, and else the time itself.
    pub fn nearest_slot(self, time: f64) -> f64 {
        let slot = (time / self.period()).round() * self.period();
        if (time - slot).abs() <= self.reach() { slot } else { time }
    }

    /// The time at which to show a frame with this timestamp, if the previous frame is shown at `last`.
    pub fn place(self, timestamp: f64, last: f64) -> f64 {
        let following = ((last / self.period() + 1e-6).floor() + 1.0) * self.period();
        if (timestamp - following).abs() <= self.reach() {
            following
        } else if timestamp > following {
            self.nearest_slot(timestamp)
        } else if timestamp > last + ROUNDING_SECONDS {
            timestamp
        } else {
            // The clip has sped up. A scene of a higher rate still finds this frame between two slots.
            (last + 0.5 * self.period()).min(timestamp + self.reach())
        }
    }

    /// Whether [`Self::place`] gives the same time wherever the previous frame, with `last_timestamp`, was placed.
    pub fn is_certain_of(self, timestamp: f64, last_timestamp: f64) -> bool {
        let slot = (timestamp / self.period()).round() * self.period();
        (timestamp - slot).abs() < self.period() - self.reach()
            && last_timestamp + self.reach() < slot.min(timestamp)
    }
}

#[cfg(test)]
mod tests {
    use super::{Cadence, rate_of};

    fn timestamps(count: u32, rate: f64, jitter: f64, seed: u64) -> Vec<f64> {
        let mut random = fastrand::Rng::with_seed(seed);
        let times: Vec<_> =
            (0..count).map(|n| f64::from(n) / rate + jitter * (2.0 * random.f64() - 1.0)).collect();
        times.iter().map(|time| time - times[0]).collect()
    }

    #[test]
    fn the_rate_is_found_through_jitter_times_and_missing_frames() {
        for (seed, rate) in (0..200).zip([24.0, 25.0, 30.0, 50.0, 60.0].into_iter().cycle()) {
            let mut starts = timestamps(60, rate, 0.004, seed);
            assert_eq!(rate_of(Some(1.002 * rate), &starts, 3.0), Some(rate), "seed {seed}");
            starts.drain(20..24);
            assert_eq!(rate_of(Some(0.93 * rate), &starts, 60.0), Some(rate), "seed {seed}");
        }
        let ntsc = 30_000.0 / 1001.0;
        assert_eq!(rate_of(Some(ntsc), &timestamps(60, ntsc, 0.004, 1), 60.0), Some(ntsc));
        assert_eq!(rate_of(None, &timestamps(60, ntsc, 0.0, 1), 2.0), Some(ntsc));
    }

    #[test]
    fn a_drifting_clock_costs_one_frame_for_each_period_of_drift() {
        let cadence = Cadence { rate: 30.0 };
        for (rate, slots) in [(29.97, 3_002), (30.03, 2_996)] {
            let mut shown = vec![0.0];
            for &timestamp in &timestamps(3_000, rate, 0.004, 7)[1..] {
                shown.push(cadence.place(timestamp, shown[shown.len() - 1]));
            }
            let frames: Vec<_> = (0..=slots)
                .map(|n| shown.partition_point(|start| *start <= f64::from(n) / 30.0 + 1e-9))
                .collect();
            assert_eq!(frames.windows(2).filter(|pair| pair[1] != pair[0] + 1).count(), 3, "{rate}");
        }
    }

    #[test]
    fn a_sure_place_does_not_depend_on_earlier_frames() {
        let mut random = fastrand::Rng::with_seed(3);
        for period in [1.0 / 60.0, 1.0 / 24.0, 0.1, 1.0] {
            let cadence = Cadence { rate: 1.0 / period };
            let (mut timestamp, mut straight, mut sure_count) = (0.0, 0.0, 0);
            for _ in 0..5_000 {
                let last_timestamp = timestamp;
                timestamp += period * (0.1 + 1.8 * random.f64());
                straight = cadence.place(timestamp, straight);
                if cadence.is_certain_of(timestamp, last_timestamp) {
                    assert!((cadence.place(timestamp, last_timestamp) - straight).abs() < 1e-9, "{period}");
                    sure_count += 1;
                }
            }
            assert!(sure_count > 500, "{period}: {sure_count}");
        }
    }
}
