//! What happens to a texture after the passes of a scene: copying, averaging samples, marking NaN and reading back.

pub mod accumulator;
pub mod blit;
pub mod nan_overlay;
pub mod readback;
