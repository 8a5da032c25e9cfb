//! Frames to picture and movie files, and samples to sound files.

#[cfg(feature = "encoders")]
mod animation;
#[cfg(feature = "encoders")]
#[cfg_attr(not(feature = "gstreamer"), path = "live_pipeline_without_gstreamer.rs")]
mod live_pipeline;
mod metadata;
#[cfg(feature = "encoders")]
mod movie;
#[cfg(feature = "encoders")]
mod palette;
mod picture;
#[cfg(feature = "encoders")]
mod pool;
mod strips;
#[cfg(feature = "encoders")]
mod wave;

#[cfg(feature = "encoders")]
pub use animation::{Animation, Packed};
#[cfg(feature = "encoders")]
pub use live_pipeline::LivePipeline;
pub use metadata::Metadata;
#[cfg(feature = "encoders")]
pub use movie::{Container, Layout, MovieSettings, MovieWriter, start_movie};
pub use picture::{Maker, PictureFormat, PictureSettings, Saved, examine, is_unedited, save};
#[cfg(feature = "encoders")]
pub use pool::Pool;
pub use strips::{STRIP_ROWS, Strips, side_by_side};
#[cfg(feature = "encoders")]
pub use wave::Wave;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    /// The largest files
    None,
    /// Nearly as quick as none
    Fast,
    /// Smaller, and several times slower
    Balanced,
    /// The smallest files
    Best,
}
