//! Computes a spectrum of linear magnitudes, with no window function and no decibels.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::decode::Magnitudes;

const QUIETEST_PEAK: f32 = 0.01;
const PEAK_SMOOTHING: f32 = 0.995;
/// A running sum wraps around here, before a float would lose its small increments.
const MAX_SUM: f32 = 1024.0;

pub struct MagnitudeAnalyser {
    settings: Magnitudes,
    transform: Arc<dyn RealToComplex<f32>>,
    peak: f32,
    smoothed: Vec<f32>,
    sums: Vec<f32>,
}

impl MagnitudeAnalyser {
    pub fn new(settings: Magnitudes, bands: u32) -> Self {
        let bands = bands as usize;
        let transform = RealFftPlanner::new().plan_fft_forward(2 * bands);
        Self { settings, transform, peak: 0.0, smoothed: vec![0.0; bands], sums: vec![0.0; bands] }
    }

    /// How many samples [`Self::read`] takes.
    pub fn length(&self) -> usize {
        self.transform.len()
    }

    pub fn reset(&mut self) {
        self.peak = 0.0;
        self.smoothed.fill(0.0);
        self.sums.fill(0.0);
    }

    /// Analyses the samples of a new frame. Call this once for each frame.
    pub fn read(&mut self, samples: impl Iterator<Item = f32>) {
        let mut bins = self.transform.make_output_vec();
        self.transform
            .process(&mut samples.collect::<Vec<_>>(), &mut bins)
            .expect("the lengths are the plan's");
        let magnitudes: Vec<_> =
            bins.iter().map(|bin| 2.0 * bin.norm() / self.smoothed.len() as f32).collect();
        let loudest = magnitudes.iter().copied().fold(QUIETEST_PEAK, f32::max);
        self.peak = loudest.max(PEAK_SMOOTHING * self.peak + (1.0 - PEAK_SMOOTHING) * loudest);
        let Magnitudes { gain, smoothing, .. } = self.settings;
        let gain = gain.unwrap_or(1.0 / self.peak);
        for ((smoothed, sum), magnitude) in self.smoothed.iter_mut().zip(&mut self.sums).zip(magnitudes) {
            *smoothed = smoothing * *smoothed + (1.0 - smoothing) * gain * magnitude;
            *sum = (*sum + *smoothed) % MAX_SUM;
        }
    }

    pub fn values(&self) -> &[f32] {
        if self.settings.sums { &self.sums } else { &self.smoothed }
    }
}
