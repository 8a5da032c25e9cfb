//! Decides whether the frames of a clip are shown at their timestamps or on a steady cadence, and then gives each its start.

use super::cadence::Cadence;
use super::frame::{Frame, TOLERANCE_SECONDS};

/// A clip whose first frames all keep its stated rate has that rate, and needs no measurement.
const TRUSTED_FRAMES: usize = 8;

/// The first frames alone decide it, so it is the same after any seek.
#[derive(Clone, Copy)]
pub enum Timing {
    /// So many frames after the first have kept the stated rate, and none has strayed.
    Undecided {
        steady_frames: usize,
    },
    /// Frames are moved to their slots, from the one with this timestamp on.
    Evened {
        cadence: Cadence,
        from: f64,
    },
    ByTimestamps,
}

impl Timing {
    /// The timing once a further frame is known. `first_start` is that of the clip's first frame.
    pub fn after(self, frame: &Frame, first_start: f64, measure_rate: impl FnOnce() -> Option<f64>) -> Self {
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
        rate.map_or(Self::ByTimestamps, |rate| Self::Evened {
            cadence: Cadence { rate },
            from: frame.timestamp,
        })
    }

    /// Gives a frame its start. `last` is the frame before, which is not known after a seek.
    pub fn place(self, frame: Frame, last: Option<&Frame>, first_start: f64) -> Frame {
        let Self::Evened { cadence, from } = self else { return frame };
        if frame.timestamp < from - TOLERANCE_SECONDS {
            return frame;
        }
        let Some(last) = last else { return Frame { is_sure: false, ..frame } };
        let timestamp = frame.timestamp - first_start;
        Frame {
            start: first_start + cadence.place(timestamp, last.start - first_start),
            is_sure: last.is_sure || cadence.is_sure_of(timestamp, last.timestamp - first_start),
            ..frame
        }
    }

    /// When the last frame of a clip ends, if that lasts for about so many seconds.
    pub fn end_of(self, last: &Frame, seconds: f64) -> f64 {
        if let Self::Evened { cadence, .. } = self {
            return last.start + cadence.nearest_slot(seconds).max(cadence.period());
        }
        // Rounded times would put each turn of the loop a little further off.
        let end = last.start + seconds;
        let whole_frames = last.stated_rate().map(|rate| (end * rate).round() / rate);
        whole_frames.filter(|whole| (whole - end).abs() < 4.0 * TOLERANCE_SECONDS).unwrap_or(end)
    }
}
