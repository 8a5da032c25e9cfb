//! Computes a sound's spectrum and waveform as Web Audio's `AnalyserNode` does with its default settings.

use std::f64::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use super::history::{HistoryTexture, SILENT_DECIBELS};
use crate::decode::History;
use crate::texels::Pixels;

const SMOOTHING: f32 = 0.8;
const QUIETEST_DECIBELS: f32 = -100.0;
const LOUDEST_DECIBELS: f32 = -30.0;

pub struct Analyser {
    bands: usize,
    transform: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    waveform: Vec<f32>,
    weighted: Vec<f32>,
    bins: Vec<Complex<f32>>,
    magnitudes: Vec<f32>,
    history: Option<(History, HistoryTexture)>,
}

fn level_byte(magnitude: f32) -> u8 {
    (255.0 * (20.0 * magnitude.log10() - QUIETEST_DECIBELS) / (LOUDEST_DECIBELS - QUIETEST_DECIBELS)) as u8
}

impl Analyser {
    /// The FFT takes four samples for each band, so the spectrum always ends at a quarter of the sample rate.
    pub fn new(bands: u32, history: Option<History>) -> Self {
        let length = 4 * bands as usize;
        let blackman = |phase: f64| (0.42 - 0.5 * phase.cos() + 0.08 * (2.0 * phase).cos()) as f32;
        let transform = RealFftPlanner::new().plan_fft_forward(length);
        Self {
            bands: bands as usize,
            window: (0..length).map(|n| blackman(TAU * n as f64 / length as f64)).collect(),
            waveform: vec![0.0; length],
            weighted: vec![0.0; length],
            bins: transform.make_output_vec(),
            magnitudes: vec![0.0; length / 2],
            transform,
            history: history.map(|kind| (kind, HistoryTexture::initial(kind, bands))),
        }
    }

    /// How many samples [`Self::read`] takes.
    pub fn length(&self) -> usize {
        self.window.len()
    }

    pub fn reset(&mut self) {
        self.magnitudes.fill(0.0);
        if let Some((kind, rows)) = &mut self.history {
            *rows = HistoryTexture::initial(*kind, self.bands as u32);
        }
    }

    pub fn read(&mut self, samples: impl Iterator<Item = f32>) {
        for (n, sample) in samples.enumerate() {
            self.waveform[n] = sample;
            self.weighted[n] = self.waveform[n] * self.window[n];
        }
        self.transform.process(&mut self.weighted, &mut self.bins).expect("the lengths are the plan's");
        for (smoothed, bin) in self.magnitudes.iter_mut().zip(&self.bins) {
            *smoothed = SMOOTHING * *smoothed + (1.0 - SMOOTHING) * bin.norm() / self.window.len() as f32;
        }
    }

    /// Adds the last analysis to the history. All four channels of a texel get the same value.
    pub fn push_history(&mut self) {
        let levels = self.magnitudes.iter().copied().map(level_byte);
        let samples = self.waveform.iter();
        match &mut self.history {
            Some((History::Spectrum, rows)) => rows.push(levels.flat_map(|level| [level; 4])),
            Some((History::Decibels, rows)) => {
                let decibels =
                    self.magnitudes.iter().map(|magnitude| (20.0 * magnitude.log10()).max(SILENT_DECIBELS));
                rows.push(decibels.flat_map(|level| [level.to_le_bytes(); 4]).flatten());
            }
            Some((_, rows)) => {
                let peak = samples.clone().map(|sample| sample.abs()).fold(0.0, f32::max);
                let power = samples.map(|sample| sample * sample).sum::<f32>() / self.waveform.len() as f32;
                let step = self.waveform.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
                let bytes = [peak, power.sqrt(), step / 2.0].map(|share| (255.0 * share) as u8);
                rows.push(bytes.into_iter().chain(levels.max()).flat_map(|level| [level; 4]));
            }
            None => {}
        }
    }

    pub fn history(&self) -> Option<&Arc<Pixels>> {
        self.history.as_ref().map(|(_, rows)| &rows.pixels)
    }

    /// A byte for each column, from the mean magnitude of the bands that it covers.
    pub fn spectrum(&self, columns: usize) -> impl Iterator<Item = u8> {
        let mean = |magnitudes: &[f32]| magnitudes.iter().sum::<f32>() / magnitudes.len() as f32;
        split_evenly(&self.magnitudes[..self.bands], columns).map(mean).map(level_byte)
    }

    /// A byte for each column, with silence at 128. The columns span as many samples as there are bands, and at least
    /// one sample each.
    ///
    /// A column gets its sample of largest magnitude, since a mean would cancel out. A single column shows the volume
    /// instead: the absolute peak of all samples.
    pub fn waveform(&self, columns: usize) -> impl Iterator<Item = u8> {
        let is_volume = columns == 1 && self.bands > 1;
        let count =
            if is_volume { self.waveform.len() } else { columns.clamp(self.bands, self.waveform.len()) };
        split_evenly(&self.waveform[..count], columns).map(move |samples| {
            let furthest =
                samples.iter().copied().max_by(|one, other| one.abs().total_cmp(&other.abs())).unwrap_or(0.0);
            (128.0 * (1.0 + if is_volume { furthest.abs() } else { furthest })) as u8
        })
    }
}

/// Splits `values` into consecutive parts of nearly equal length. With more parts than values, values repeat.
fn split_evenly(values: &[f32], parts: usize) -> impl Iterator<Item = &[f32]> {
    (0..parts).map(move |part| {
        let start = part * values.len() / parts;
        &values[start..((part + 1) * values.len() / parts).max(start + 1)]
    })
}
