//! Writes frames and sound to files.
//!
//! `picture` writes PNG, JPEG, TIFF and EXR from [`Strips`] of rows, and [`npy`] writes NumPy's arrays. The `encoders`
//! feature adds `gif`, `wave`, `mp3` and `movie`, and a thread pool to encode on.

#[cfg(feature = "encoders")]
mod gif;
mod metadata;
#[cfg(feature = "encoders")]
mod movie;
#[cfg(all(feature = "encoders", feature = "gstreamer"))]
mod mp3;
pub mod npy;
mod picture;
#[cfg(feature = "encoders")]
mod pool;
mod strips;
#[cfg(feature = "encoders")]
mod wave;

#[cfg(feature = "encoders")]
pub use self::{
    gif::{GifWriter, PreparedFrame},
    movie::{Container, MovieSettings, MovieWriter, PixelLayout, copy_vp9, start_movie},
    pool::Pool,
    wave::Wave,
};
pub use crate::gstreamer::LivePipeline;
#[cfg(not(feature = "gstreamer"))]
pub use crate::gstreamer::mp3;
pub use metadata::Metadata;
#[cfg(all(feature = "encoders", feature = "gstreamer"))]
pub use mp3::mp3;
pub use picture::{
    Author, Layer, PictureFormat, PictureSettings, SavedPicture, examine, is_unedited, save, save_layers,
};
pub use strips::{STRIP_ROWS, Strips, side_by_side};

/// How much time an encoder spends on making a file smaller.
#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    /// The quickest, with the largest files.
    None,
    /// Nearly as quick as `None`.
    Fast,
    /// Smaller files than `Fast`, and several times slower.
    Balanced,
    /// The slowest, with the smallest files.
    Best,
}
