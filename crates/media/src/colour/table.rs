//! A curve as a lookup table, since a power for each channel of each pixel would be too slow for video.

use super::batch::{LANES, Lanes, greater, lesser};

const STEPS: usize = 4095;
/// 2^23. A float of this size has no fraction bits, so adding it leaves a rounded integer in the low bits.
const INTEGER_SHIFT: f32 = 8_388_608.0;

/// A sampled function on 0..1. The entries lie closer together towards 0, where transfer functions are steep.
///
/// Each entry is a value and the difference to the next value.
#[derive(Clone)]
pub struct CurveTable(Box<[[f32; 2]; STEPS + 1]>);

/// Finds the entry for an argument, and how far past that entry the argument lies. The argument is clamped, and a NaN
/// counts as 0.
///
/// The lookup has no branch and no cast, so that the compiler vectorises a loop of lookups.
#[inline]
fn locate(argument: f32) -> (u32, f32) {
    let position = lesser(greater(argument, 0.0), 1.0).sqrt() * STEPS as f32;
    let shifted = greater(position - 0.5, 0.0) + INTEGER_SHIFT;
    (shifted.to_bits(), position - (shifted - INTEGER_SHIFT))
}

impl CurveTable {
    pub fn new(function: impl Fn(f32) -> f32) -> Self {
        let values: Vec<_> =
            (0..=STEPS + 1).map(|step| function((step.min(STEPS) as f32 / STEPS as f32).powi(2))).collect();
        Self(Box::new(std::array::from_fn(|step| [values[step], values[step + 1] - values[step]])))
    }

    #[inline]
    fn interpolate(&self, bits: u32, share: f32) -> f32 {
        let [value, rise] = self.0[bits as usize % (STEPS + 1)];
        value + rise * share
    }

    pub fn at(&self, argument: f32) -> f32 {
        let (bits, share) = locate(argument);
        self.interpolate(bits, share)
    }

    pub fn apply(&self, lanes: &mut Lanes) {
        let mut entries = [0; LANES];
        for (lane, entry) in lanes.iter_mut().zip(&mut entries) {
            (*entry, *lane) = locate(*lane);
        }
        for (lane, entry) in lanes.iter_mut().zip(entries) {
            *lane = self.interpolate(entry, *lane);
        }
    }
}
