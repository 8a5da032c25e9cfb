//! Shares the scene's time with threads that run between frames.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// The scene's time, extrapolated by the wall clock since the last frame. Clones share the time.
#[derive(Clone, Default)]
pub struct Playhead(Arc<Mutex<Option<(f64, Instant)>>>);

impl Playhead {
    /// Sets the scene's time. `None` means paused.
    pub fn set(&self, time: Option<f64>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = time.map(|time| (time, Instant::now()));
    }

    /// The scene's time now. `None` while paused.
    pub fn time(&self) -> Option<f64> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .map(|(time, at)| time + at.elapsed().as_secs_f64())
    }
}
