//! What happens to a texture after the passes of a scene: copying, averaging samples, marking NaN and reading back.

pub mod blit;
pub mod hatching;
pub mod mean;
pub mod readback;
