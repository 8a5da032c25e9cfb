//! What a scene says about how it is exported.

use std::ops::RangeInclusive;

pub const FRAME_RATES: RangeInclusive<f64> = 1e-3..=1e6;
pub const MAX_SAMPLES: u32 = 16_384;
pub const SHUTTER_DEGREES: RangeInclusive<f64> = 0.0..=360.0;
/// The longest duration or warm-up. With the highest frame rate, frame numbers still fit 64 bits.
pub const MAX_SECONDS: f64 = 1e6;

/// The latest time in the window: over 30 years. Much later, even 64 bits could not add a frame's length to it.
pub const MAX_SHOW_SECONDS: f64 = 1e9;
/// The shortest and the longest period, in seconds.
pub const PERIODS: RangeInclusive<f64> = 1e-3..=MAX_SECONDS;

/// A scene's own size, rate and length. An export uses each unless the user states another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RenderDefaults {
    pub size: Option<[u32; 2]>,
    /// Frames per second.
    pub rate: Option<f64>,
    /// In seconds.
    pub duration: Option<f64>,
    /// The seconds after which time starts again. Without a duration, an export lasts one period.
    pub period: Option<f64>,
    pub samples: Option<u32>,
    /// In degrees.
    pub shutter: Option<f64>,
    /// In seconds.
    pub warm_up: Option<f64>,
}

/// Parses a frame rate: a number, or a ratio such as 30000/1001.
pub fn frame_rate(text: &str) -> Option<f64> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.trim().parse::<f64>().ok()? / seconds.trim().parse::<f64>().ok()?;
    FRAME_RATES.contains(&rate).then_some(rate)
}
