//! What happens to a texture after a scene's passes: `blit` copies it, `accumulator` averages samples of it,
//! `nan_overlay` marks its NaNs, and `readback` brings it to the CPU. Start with `blit`, which the next two
//! draw with.

pub mod accumulator;
pub mod blit;
pub mod nan_overlay;
pub mod readback;
