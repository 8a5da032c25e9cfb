//! Generations identify the contents of textures and buffers, so that unchanged work can be skipped.

use std::sync::atomic::{AtomicU64, Ordering};

/// Equal generations stand for the same contents, even across scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generation(u64);

impl Generation {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
