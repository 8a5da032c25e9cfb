//! Decides whether the frames of a clip are shown at their timestamps or on a steady cadence, and then gives each its start.

use super::cadence::Cadence;
use super::frame::{DecodedFrame, TOLERANCE_SECONDS};

/// A clip whose first frames all keep its stated rate has that rate, and needs no measurement.
const TRUSTED_FRAMES: usize = 8;

/// How a clip's frames are timed. Only the first frames decide this, so the result is the same after any seek.
#[derive(Clone, Copy)]
pub enum Timing {
    /// This many frames after the first have kept the stated rate, and none has deviated.
    Undecided {
        steady_frames: usize,
    },
    /// Frames are moved to the slots of `cadence`, starting with the frame whose timestamp is `from`.
    Steady {
        cadence: Cadence,
        from: f64,
    },
    ByTimestamps,
}

impl Timing {
    /// Updates the decision with one more frame. `first_start` is the start of the clip's first frame.
    pub fn after(
        self,
        frame: &DecodedFrame,
        first_start: f64,
        measure_rate: impl FnOnce() -> Option<f64>,
    ) -> Self {
        let Self::Undecided { steady_frames } = self else { return self };
        let expected_after = |rate: &f64| (steady_frames + 1) as f64 / rate;
        let is_kept =
            |rate: &f64| (frame.timestamp - first_start - expected_after(rate)).abs() < TOLERANCE_SECONDS;
        let rate = match frame.stated_rate().filter(is_kept) {
            Some(_) if steady_frames < TRUSTED_FRAMES => {
                return Self::Undecided { steady_frames: steady_frames + 1 };
            }
            Some(stated) => Some(stated),
            None => measure_rate(),
        };
        rate.map_or(Self::ByTimestamps, |rate| Self::Steady {
            cadence: Cadence { rate },
            from: frame.timestamp,
        })
    }

    /// Gives a frame its start. `last` is the frame before, which is not known after a seek.
    pub fn place(self, frame: DecodedFrame, last: Option<&DecodedFrame>, first_start: f64) -> DecodedFrame {
        let Self::Steady { cadence, from } = self else { return frame };
        if frame.timestamp < from - TOLERANCE_SECONDS {
            return frame;
        }
        let Some(last) = last else { return DecodedFrame { is_certain: false, ..frame } };
        let timestamp = frame.timestamp - first_start;
        DecodedFrame {
            start: first_start + cadence.place(timestamp, last.start - first_start),
            is_certain: last.is_certain || cadence.is_certain_of(timestamp, last.timestamp - first_start),
            ..frame
        }
    }

    /// The time at which a clip's `last` frame ends, given that the frame lasts about `seconds`.
    pub fn end_of(self, last: &DecodedFrame, seconds: f64) -> f64 {
        if let Self::Steady { cadence, .. } = self {
            return last.start + cadence.nearest_slot(seconds).max(cadence.period());
        }
        // Snap to whole frames, or rounded times would drift further with each iteration of the loop.
        let end = last.start + seconds;
        let whole_frames = last.stated_rate().map(|rate| (end * rate).round() / rate);
        whole_frames.filter(|whole| (whole - end).abs() < 4.0 * TOLERANCE_SECONDS).unwrap_or(end)
    }
}
