//! Names for what textures and buffers hold.

use std::sync::atomic::{AtomicU64, Ordering};

/// Two that are equal stand for the same contents, whichever scene they are from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generation(u64);

impl Generation {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
