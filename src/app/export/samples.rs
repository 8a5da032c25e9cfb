//! Where within a pixel, and when within a frame, each sample is taken.

use serde::Serialize;

/// The increments of Roberts's R2 sequence, which spreads any number of points evenly.
const R2_INCREMENTS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
/// Any closer to the pixel's edge, a large `gl_FragCoord` could round into the next pixel.
const MAX_OFFSET: f64 = 0.5 - 1.0 / 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Supersampling {
    pub count: u32,
    /// The shutter angle in degrees, where 360 is the whole duration of a frame.
    pub shutter: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SampleOffset {
    pub pixel_offset: [f64; 2],
    pub time_offset: f64,
}

impl Supersampling {
    pub const PLAIN: Self = Self { count: 1, shutter: 0.0 };

    /// The samples of one frame. Each has a row, a column and an instant of its own, so their average is
    /// centred and a vertical edge gets every level of coverage.
    pub fn samples(self, rate: f64) -> Vec<SampleOffset> {
        let count = self.count as usize;
        let middle_of = |rank: usize| (rank as f64 + 0.5) / count as f64;
        let open_seconds = self.shutter / 360.0 / rate;
        let at_instant =
            |number| SampleOffset { pixel_offset: [0.0; 2], time_offset: middle_of(number) * open_seconds };
        let mut samples: Vec<_> = (0..count).map(at_instant).collect();
        for (axis, step) in R2_INCREMENTS.into_iter().enumerate() {
            let place = |number: &usize| (0.5 + step * *number as f64).fract();
            let mut numbers: Vec<_> = (0..count).collect();
            numbers.sort_by(|one, other| place(one).total_cmp(&place(other)));
            for (rank, number) in numbers.into_iter().enumerate() {
                samples[number].pixel_offset[axis] = (middle_of(rank) - 0.5).clamp(-MAX_OFFSET, MAX_OFFSET);
            }
        }
        samples
    }
}

#[cfg(test)]
mod tests {
    use super::Supersampling;

    #[test]
    fn any_slanted_edge_is_covered_nearly_as_its_area_says() {
        for count in [16, 37, 64, 1000] {
            let samples = Supersampling { count, shutter: 180.0 }.samples(25.0);
            for degrees in (0..180).step_by(5) {
                let (sine, cosine) = f64::from(degrees + 1).to_radians().sin_cos();
                let offsets = samples.iter().map(|sample| sample.pixel_offset);
                let covered = offsets.filter(|[x, y]| x * cosine + y * sine > 0.0).count();
                let error = (covered as f64 / f64::from(count) - 0.5).abs();
                assert!(error <= 0.55 / f64::from(count).sqrt(), "{count} at {degrees}: {error}");
            }
            let mean_time = samples.iter().map(|sample| sample.time_offset).sum::<f64>() / f64::from(count);
            assert!((mean_time - 0.01).abs() < 1e-9);
        }
    }
}
