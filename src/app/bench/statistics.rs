//! Summaries of timings. They use only order statistics, so that a stray slow frame does not move them.

use serde::{Deserialize, Serialize};

/// Quantiles of a set of times, in milliseconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TimingSummary {
    pub median: f64,
    /// The 5th percentile. Older baselines lack it.
    #[serde(default)]
    pub p5: Option<f64>,
    pub p95: f64,
    /// The interquartile range.
    pub spread: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ratio {
    pub median: f64,
    /// The bounds of a 95% confidence interval.
    pub low: f64,
    pub high: f64,
}

fn sorted(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    (!values.is_empty()).then_some(values)
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share.clamp(0.0, 1.0) * (sorted.len() - 1) as f64;
    let [below, above] = [place.floor(), place.ceil()].map(|index| sorted[index as usize]);
    below + (above - below) * place.fract()
}

impl TimingSummary {
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values = sorted(values)?;
        let [p5, low, median, high, p95] =
            [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| quantile(&values, share));
        Some(Self { median, p5: Some(p5), p95, spread: high - low })
    }
}

impl Ratio {
    /// With fewer ratios, even the interval from the least to the greatest is not a 95% interval for the median.
    pub const MIN_COUNT: usize = 6;

    /// Uses the sign test's interval, which assumes nothing about how the ratios are distributed.
    pub fn of(ratios: impl Iterator<Item = f64>) -> Option<Self> {
        let ratios = sorted(ratios).filter(|ratios| ratios.len() >= Self::MIN_COUNT)?;
        let reach = 1.96 * 0.5 / (ratios.len() as f64).sqrt() + 0.5 / ratios.len() as f64;
        let [low, median, high] = [-reach, 0.0, reach].map(|offset| quantile(&ratios, 0.5 + offset));
        Some(Self { median, low, high })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_from_0_to_100_have_round_quantiles() {
        let summary = TimingSummary::of((0..=100).rev().map(f64::from)).unwrap();
        assert_eq!([summary.median, summary.p95, summary.spread], [50.0, 95.0, 50.0]);
        // Tables of the sign test give the 40th and the 61st of a hundred.
        let ratio = Ratio::of((1..=100).map(f64::from)).unwrap();
        assert_eq!([ratio.low.round(), ratio.median, ratio.high.round()], [40.0, 50.5, 61.0]);
        assert!(Ratio::of((1..=5).map(f64::from)).is_none());
    }
}
