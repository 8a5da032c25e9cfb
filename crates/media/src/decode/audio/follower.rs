//! Follows the level of one frequency band. The follower runs in fixed steps, so the frame rate does not affect it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::band_pass::BandPass;
use super::{SAMPLE_RATE, Sound, sample_at};
use crate::Result;
use crate::decode::Band;
use crate::decode::stream::{Cue, MediaFrame, Stream};
use crate::texels::{Pixels, Precision, Texels};

/// About a millisecond.
const STEP_SAMPLES: i64 = 44;
const STEP_SECONDS: f64 = STEP_SAMPLES as f64 / SAMPLE_RATE as f64;
/// The peak is taken over this many steps before and after. The window spans a frame at 60 fps, and half a wave of 31
/// Hz.
const HOLD_STEPS: i64 = 8;
/// After a jump in time, the follower first processes earlier sound for ten times its attack or release, within these
/// limits.
const PREROLL_SECONDS: [f64; 2] = [1.0, 15.0];

pub struct EnvelopeFollower {
    sound: Box<dyn Sound>,
    band: Band,
    /// For left and right.
    filters: [BandPass; 2],
    /// The peak of each recent step, with the newest last.
    peaks: VecDeque<f64>,
    level: f64,
    /// The number of the first step that has not been processed.
    processed: Option<i64>,
    /// A dummy texture. Shaders get only the level.
    pixels: Arc<Pixels>,
}

impl EnvelopeFollower {
    pub fn new(sound: Box<dyn Sound>, band: Band) -> Self {
        let filter = BandPass::new(band.hertz);
        Self {
            sound,
            band,
            filters: [filter.clone(), filter],
            peaks: VecDeque::new(),
            level: 0.0,
            processed: None,
            pixels: Arc::new(Texels::plane([1, 1], 1, Precision::U8, vec![0]).into()),
        }
    }

    fn process_step(&mut self, step: i64) -> Result<()> {
        let mut samples = [[0.0; 2]; STEP_SAMPLES as usize];
        self.sound.read(step * STEP_SAMPLES, &mut samples)?;
        let mut peak = 0f64;
        for sample in samples {
            for (filter, level) in self.filters.iter_mut().zip(sample) {
                peak = peak.max(filter.pass(level).abs());
            }
        }
        if self.peaks.len() as i64 > 2 * HOLD_STEPS {
            self.peaks.pop_front();
        }
        self.peaks.push_back(peak);
        let held = self.peaks.iter().copied().fold(0.0, f64::max);
        let seconds = if held > self.level { self.band.attack } else { self.band.release };
        self.level = held + (self.level - held) * (-STEP_SECONDS / seconds).exp();
        Ok(())
    }

    fn process_up_to(&mut self, end: i64) -> Result<()> {
        let [shortest, longest] = PREROLL_SECONDS;
        let preroll = (10.0 * self.band.attack.max(self.band.release)).clamp(shortest, longest);
        let earliest = end - (preroll / STEP_SECONDS) as i64;
        let resumed = self.processed.replace(end).filter(|processed| (earliest..=end).contains(processed));
        if resumed.is_none() {
            for filter in &mut self.filters {
                filter.reset();
            }
            self.peaks.clear();
            self.level = 0.0;
        }
        (resumed.unwrap_or(earliest).max(0)..end).try_for_each(|step| self.process_step(step))
    }
}

impl Stream for EnvelopeFollower {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let end = match self.sound.newest()? {
            Some(newest) => newest / STEP_SAMPLES,
            None => {
                sample_at(cue.time + self.filters[0].delay_seconds).div_euclid(STEP_SAMPLES) + HOLD_STEPS + 1
            }
        };
        self.process_up_to(end)?;
        Ok(MediaFrame { level: self.level, ..MediaFrame::new(self.pixels.clone(), 0.0) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::audio::sound::Tone;

    const BASS: Band = Band { hertz: [20.0, 150.0], attack: 0.0, release: 0.1 };

    /// The levels at `times` of a tone that sounds from 1 to 2 seconds.
    fn levels(hertz: f64, band: Band, times: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut follower = EnvelopeFollower::new(Box::new(Tone { hertz, seconds: 1.0..2.0 }), band);
        let cue = |time| Cue { time, rate: 60.0, advances: true, restarts: false };
        times.into_iter().map(|time| follower.show(cue(time)).unwrap().level).collect()
    }

    #[test]
    fn a_tone_shows_on_its_own_frame_and_only_in_its_own_band() {
        let [before, first, steady] = levels(60.0, BASS, [59.0 / 60.0, 1.0, 1.5])[..] else { panic!() };
        assert!(before < 1e-6 && first > 0.7 && (steady - 1.0).abs() < 0.01, "{before} {first} {steady}");
        assert!(levels(1000.0, BASS, [1.5])[0] < 0.005);
        assert!(levels(60.0, Band { hertz: [2000.0, 8000.0], ..BASS }, [1.5])[0] < 0.001);
    }

    #[test]
    fn attack_and_release_are_the_times_to_go_63_percent_of_the_way() {
        let band = Band { hertz: [500.0, 2000.0], attack: 0.1, release: 0.4 };
        let hold = HOLD_STEPS as f64 * STEP_SECONDS;
        let [risen, fallen] = levels(1000.0, band, [1.1 - hold, 2.4 + hold])[..] else { panic!() };
        assert!((risen - 0.632).abs() < 0.02 && (fallen - 0.368).abs() < 0.02, "{risen} {fallen}");
    }

    #[test]
    fn the_level_at_a_time_is_the_same_at_any_rate_and_after_a_jump() {
        let at_rate =
            |rate: u32| levels(60.0, BASS, (0..=rate * 9 / 4).map(|n| f64::from(n) / f64::from(rate))).pop();
        assert_eq!(at_rate(24), at_rate(120));
        assert!((levels(60.0, BASS, [9.0, 2.25])[1] - at_rate(24).unwrap()).abs() < 1e-4);
    }
}
