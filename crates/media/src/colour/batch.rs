//! A run of pixels with one array for each channel. The compiler vectorises loops over such arrays, but not over RGBA.

pub const LANES: usize = 128;

/// The values of one colour channel, for each pixel of a [`Batch`].
pub type Lanes = [f32; LANES];

/// The red, green and blue of up to [`LANES`] pixels.
pub struct Batch(pub [Lanes; 3]);

impl Batch {
    /// Takes at most [`LANES`] pixels.
    pub fn of(pixels: &[[f32; 4]]) -> Self {
        let mut batch = Self([[0.0; LANES]; 3]);
        for (lane, pixel) in pixels.iter().take(LANES).enumerate() {
            for (lanes, level) in batch.0.iter_mut().zip(pixel) {
                lanes[lane] = *level;
            }
        }
        batch
    }

    /// Writes the colours back to `pixels`, and leaves their alpha unchanged.
    pub fn write_to(&self, pixels: &mut [[f32; 4]]) {
        for (lane, pixel) in pixels.iter_mut().take(LANES).enumerate() {
            for (lanes, level) in self.0.iter().zip(pixel) {
                *level = lanes[lane];
            }
        }
    }

    /// Maps each colour through `change`, which also gets the lane's index and should have no branches.
    #[inline]
    pub fn change(&mut self, mut change: impl FnMut(usize, [f32; 3]) -> [f32; 3]) {
        let [reds, greens, blues] = &mut self.0;
        for lane in 0..LANES {
            [reds[lane], greens[lane], blues[lane]] = change(lane, [reds[lane], greens[lane], blues[lane]]);
        }
    }
}

/// The larger number, or `other` if either is NaN. Unlike `f32::max`, this compiles to one instruction.
#[inline]
pub fn greater(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// The smaller number, or `other` if either is NaN.
#[inline]
pub fn lesser(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}
