//! Sound: the [`Sound`] trait for reading samples, resampling, the microphone, and the analysis that turns samples into
//! textures and levels for shaders.

mod analyser;
mod band_pass;
mod follower;
pub mod history;
mod magnitudes;
mod resample;
pub(crate) mod sound;
mod stream;
mod tap;
mod texture;

pub use band_pass::BandPass;
pub(super) use follower::EnvelopeFollower;
pub use resample::stretched;
pub use sound::{SAMPLE_RATE, Sound, Stereo, sample_at, sample_at_rate};
pub(super) use stream::AudioStream;
pub use tap::{Microphone, PcmSample, Tap};
pub(super) use texture::SoundTexture;
pub use texture::silence;
