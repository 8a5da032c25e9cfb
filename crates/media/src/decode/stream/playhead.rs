//! The scene's time, as threads that run between frames need it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// Clones share it.
#[derive(Clone, Default)]
pub struct Playhead(Arc<Mutex<Option<(f64, Instant)>>>);

impl Playhead {
    /// `None` is a paused scene.
    pub fn set(&self, time: Option<f64>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = time.map(|time| (time, Instant::now()));
    }

    #[cfg(feature = "gstreamer")]
    pub fn time(&self) -> Option<f64> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .map(|(time, at)| time + at.elapsed().as_secs_f64())
    }
}
