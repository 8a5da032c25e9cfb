//! Sound: its samples, and the textures and levels that shaders get of it.

mod analyser;
mod band_pass;
mod follower;
pub mod history;
mod layout;
mod listener;
mod magnitudes;
pub(crate) mod sound;
mod stretch;
mod tap;

pub(super) use follower::Follower;
pub(super) use layout::Painter;
pub use layout::silence;
pub(super) use listener::Listener;
pub use sound::{SAMPLE_RATE, Sound, Stereo, sample_at, sample_at_rate};
pub use stretch::stretched;
pub use tap::{Heard, Microphone, Tap};
