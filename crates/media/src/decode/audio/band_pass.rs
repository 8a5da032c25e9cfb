//! A band-pass filter, made of a fourth-order Butterworth filter at each edge of the band.

use std::f64::consts::{PI, TAU};

use realfft::num_complex::Complex;
use serde::Serialize;

use super::SAMPLE_RATE;

/// A band edge outside this range gets no filter.
const CLOSED_HERTZ: std::ops::Range<f64> = 1.0..21_000.0;
/// Added to each sample, so that a long silence does not decay into denormal numbers, which are slow.
const FLOOR: f64 = 1e-30;

/// A biquad in transposed direct form II.
#[derive(Clone, Serialize)]
struct Section {
    forward: [f64; 3],
    back: [f64; 2],
    #[serde(skip)]
    state: [f64; 2],
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BandPass {
    sections: Vec<Section>,
    gain: f64,
    /// The group delay at the centre of the band.
    pub delay_seconds: f64,
}

impl Section {
    /// The two sections for one edge of the band.
    fn pair(hertz: f64, passes_below: bool) -> [Self; 2] {
        let warped = (PI * hertz / f64::from(SAMPLE_RATE)).tan();
        let square = warped * warped;
        let forward = if passes_below { [square, 2.0 * square, square] } else { [1.0, -2.0, 1.0] };
        [PI / 8.0, 3.0 * PI / 8.0].map(|pole_angle| {
            let damping = 2.0 * pole_angle.cos() * warped;
            let scale = 1.0 / (1.0 + damping + square);
            Self {
                forward: forward.map(|weight| weight * scale),
                back: [2.0 * (square - 1.0) * scale, (1.0 - damping + square) * scale],
                state: [0.0; 2],
            }
        })
    }

    fn response(&self, hertz: f64) -> Complex<f64> {
        let step = Complex::from_polar(1.0, -TAU * hertz / f64::from(SAMPLE_RATE));
        let [first, second, third] = self.forward;
        (first + step * (second + step * third)) / (1.0 + step * (self.back[0] + step * self.back[1]))
    }

    fn pass(&mut self, level: f64) -> f64 {
        let out = self.forward[0] * level + self.state[0];
        self.state[0] = self.forward[1] * level - self.back[0] * out + self.state[1];
        self.state[1] = self.forward[2] * level - self.back[1] * out;
        out
    }
}

impl BandPass {
    /// The gain is normalised so that a tone at the centre of the band keeps its level.
    pub fn new([low, high]: [f64; 2]) -> Self {
        let mut sections = Vec::new();
        for (hertz, passes_below) in [(low, false), (high, true)] {
            if CLOSED_HERTZ.contains(&hertz) {
                sections.extend(Section::pair(hertz, passes_below));
            }
        }
        let middle = (low.max(CLOSED_HERTZ.start) * high).sqrt();
        let response =
            |hertz| sections.iter().map(|section| section.response(hertz)).product::<Complex<f64>>();
        let nudge = middle * 1e-4;
        let delay_seconds = (response(middle) / response(middle + nudge)).arg() / (TAU * nudge);
        Self { gain: response(middle).norm().recip(), delay_seconds, sections }
    }

    pub fn reset(&mut self) {
        for section in &mut self.sections {
            section.state = [0.0; 2];
        }
    }

    pub fn pass(&mut self, level: f32) -> f64 {
        let mut level = if level.is_finite() { f64::from(level) } else { 0.0 };
        for section in &mut self.sections {
            level = section.pass(level + FLOOR);
        }
        level * self.gain
    }
}
