//! The time of a frame.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use serde::{Deserialize, Serialize};

/// The time of one frame, as made by [`Clock::frame`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// `iFrame`.
    #[serde(rename = "number")]
    pub number: u64,
    /// `iTime`, in seconds.
    #[serde(rename = "time")]
    pub time: f64,
    /// `iTimeDelta`, in seconds.
    #[serde(rename = "time_delta")]
    pub time_delta: f64,
    /// `iFrameRate`.
    #[serde(rename = "rate")]
    pub rate: f64,
    /// The frame rate that the clock aims at, which a window may not reach.
    #[serde(rename = "nominal_rate")]
    pub(crate) nominal_rate: f64,
    #[serde(rename = "date")]
    pub(crate) date: DateTime,
    /// The frame is of a show, so shaders get counts that wrap before they grow coarse.
    #[serde(rename = "wraps", default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) wraps: bool,
}

impl Frame {
    /// Year, month from 1, day, and seconds since midnight.
    pub(crate) fn date_parts(&self) -> [f64; 4] {
        let seconds = self.date.time().duration_since(civil::Time::midnight()).as_secs_f64();
        [self.date.year().into(), self.date.month().into(), self.date.day().into(), seconds]
    }
}

/// A clock with a fixed time step, so that a frame's time depends only on its number.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The time of frame 0, in seconds.
    pub start: f64,
    /// Frames per second.
    pub rate: f64,
    pub(crate) date: DateTime,
}

impl Default for Clock {
    /// 60 frames a second from time 0, at the start of the year 2020.
    fn default() -> Self {
        Self { start: 0.0, rate: 60.0, date: civil::datetime(2020, 1, 1, 0, 0, 0, 0) }
    }
}

impl Clock {
    /// The frame with this number.
    pub fn frame(&self, number: u64) -> Frame {
        let elapsed = number as f64 / self.rate;
        let date = self
            .date
            .saturating_add(SignedDuration::try_from_secs_f64(elapsed).unwrap_or(SignedDuration::MAX));
        Frame {
            number,
            time: self.start + elapsed,
            time_delta: 1.0 / self.rate,
            rate: self.rate,
            nominal_rate: self.rate,
            date,
            wraps: false,
        }
    }
}
