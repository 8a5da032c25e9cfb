//! Resamples a sound to another speed, which also changes its pitch.
//!
//! An output sample depends only on its number, so reads may jump.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::{Sound, Stereo};
use crate::Result;

/// The number of lobes on each side of the windowed sinc.
const LOBES: usize = 24;
const ENTRIES_PER_LOBE: usize = 512;
/// The cutoff, as a fraction of the lower of the two Nyquist frequencies. The rest is the transition band.
const PASSED_SHARE: f64 = 0.92;
const MAX_SAMPLES_AT_ONCE: usize = 2048;

/// The right half of the windowed sinc, followed by a zero.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let weight = |entry: usize| {
        let angle = PI * entry as f64 / ENTRIES_PER_LOBE as f64;
        let phase = angle / LOBES as f64;
        let blackman = 0.42 + 0.5 * phase.cos() + 0.08 * (2.0 * phase).cos();
        if entry == 0 { 1.0 } else { (blackman * angle.sin() / angle) as f32 }
    };
    (0..=LOBES * ENTRIES_PER_LOBE).map(weight).chain([0.0]).collect()
});

/// Plays `sound` at `speed` times its own rate.
pub fn stretched(sound: Box<dyn Sound>, speed: f64) -> Box<dyn Sound> {
    if speed == 1.0 { sound } else { Box::new(Stretched { sound, speed, source: Vec::new() }) }
}

struct Stretched {
    sound: Box<dyn Sound>,
    speed: f64,
    /// A scratch buffer, kept to avoid allocations.
    source: Vec<Stereo>,
}

fn kernel_at(lobes: f64) -> f32 {
    let entry = lobes.abs().min(LOBES as f64) * ENTRIES_PER_LOBE as f64;
    let below = KERNEL[entry as usize];
    let above = KERNEL[entry as usize + 1];
    below + (above - below) * entry.fract() as f32
}

impl Sound for Stretched {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        let count = samples.len().min(MAX_SAMPLES_AT_ONCE);
        let cutoff = PASSED_SHARE / self.speed.max(1.0);
        let reach = (LOBES as f64 / cutoff).ceil() as i64;
        let speed = self.speed;
        let place = |number: u64| (number as f64 * speed).min(1e18);
        let source_start = place(first) as i64 - reach;
        let source_end = place(first + count as u64) as i64 + reach + 1;
        self.source.resize((source_end - source_start) as usize, [0.0; 2]);
        self.sound.read(source_start, &mut self.source)?;
        for (number, sample) in (first..).zip(&mut samples[..count]) {
            let centre = place(number);
            let nearby = &self.source[(centre as i64 - reach - source_start) as usize..];
            let mut sum = [0.0; 2];
            for (offset, [left, right]) in (-reach..=reach).zip(nearby) {
                let weight = kernel_at((offset as f64 - centre.fract()) * cutoff);
                sum = [sum[0] + weight * left, sum[1] + weight * right];
            }
            *sample = sum.map(|level| level * cutoff as f32);
        }
        Ok(count)
    }

    fn file_length(&self) -> Option<u64> {
        self.sound.file_length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::audio::sound::Tone;

    fn played(hertz: f64, speed: f64) -> Vec<Stereo> {
        let mut samples = vec![[0.0; 2]; 5000];
        stretched(Box::new(Tone { hertz, seconds: 0.0..100.0 }), speed).read(9000, &mut samples).unwrap();
        samples
    }

    #[test]
    fn a_tone_changes_its_pitch_and_one_that_gets_too_high_is_left_out() {
        for speed in [0.3, 0.91875, 2.5] {
            let pairs = played(3000.0, speed).into_iter().zip(played(3000.0 * speed, 1.0));
            let worst = pairs.map(|(got, right)| (got[0] - right[0]).abs()).fold(0.0, f32::max);
            assert!(worst < 1e-3, "{speed}: {worst}");
        }
        assert!(played(13_000.0, 2.0).iter().all(|sample| sample[0].abs() < 1e-3));
    }
}
