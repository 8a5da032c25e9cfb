//! Snaps the frames of a performance with `--fps` to that rate's grid.
//!
//! The window draws each frame a few milliseconds early or late. Without snapping, a render at the same rate would show
//! some frames twice and leave others out.

use super::format::FrameRecord;
use crate::build::plan::Moment;

/// A frame within this fraction of a step from the next grid point takes that point, and so leaves no gap.
const MAX_STRAY: f64 = 0.75;

pub struct FrameGrid {
    rate: f64,
    /// The grid point of the last snapped frame, in steps from the take's start.
    last_step: Option<f64>,
    last_clock: f64,
}

impl FrameGrid {
    pub fn new(rate: f64) -> Self {
        Self { rate, last_step: None, last_clock: 0.0 }
    }

    /// A frame's corrected clock. Frames must come in order. A frame that followed the wall clock is not snapped.
    pub fn clock_of(&mut self, frame: &FrameRecord) -> f64 {
        let shown = frame.drawings.iter().find(|drawing| drawing.scene == frame.shown);
        let is_fixed_step = shown.is_some_and(|shown| {
            shown.moment != Moment::Same && (shown.frame.time_delta * self.rate - 1.0).abs() < 1e-9
        });
        let mut clock = frame.clock;
        if is_fixed_step {
            let steps = clock * self.rate;
            let following =
                self.last_step.map(|last| last + 1.0).filter(|next| (steps - next).abs() <= MAX_STRAY);
            let step = following.unwrap_or(steps.round());
            self.last_step = Some(step);
            clock = step / self.rate;
        }
        self.last_clock = self.last_clock.max(clock);
        self.last_clock
    }
}
