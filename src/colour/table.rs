//! A curve as a lookup table, since a power for each channel of each pixel would be too slow for video.

const STEPS: usize = 4096;

/// A function from 0 to 1. Its entries lie closer together towards 0, where transfer functions are steep.
pub struct Table(Box<[f32; STEPS + 2]>);

impl Table {
    pub fn new(function: impl Fn(f32) -> f32) -> Self {
        let entry = |index: usize| function((index.min(STEPS) as f32 / STEPS as f32).powi(2));
        Self(Box::new(std::array::from_fn(entry)))
    }

    /// The argument is clamped, and a NaN counts as 0.
    #[inline]
    pub fn at(&self, argument: f32) -> f32 {
        let position = if argument > 0.0 { argument.min(1.0).sqrt() * STEPS as f32 } else { 0.0 };
        let index = (position as u16 as usize).min(STEPS);
        let (below, above) = (self.0[index], self.0[index + 1]);
        below + (above - below) * (position - index as u16 as f32)
    }
}
