//! Frames to picture and movie files, and samples to sound files.

#[cfg(feature = "cli")]
mod animation;
#[cfg(feature = "cli")]
mod claim;
#[cfg(all(feature = "cli", feature = "media"))]
mod edit_list;
mod files;
#[cfg(all(feature = "cli", feature = "media"))]
mod h264;
#[cfg(feature = "cli")]
#[cfg_attr(not(feature = "media"), path = "without_gstreamer.rs")]
mod movie;
#[cfg(feature = "cli")]
mod palette;
mod picture;
#[cfg(feature = "cli")]
mod planes;
#[cfg(feature = "cli")]
mod pool;
#[cfg(feature = "cli")]
mod wave;

#[cfg(feature = "cli")]
pub use animation::{Animation, Packed};
#[cfg(feature = "cli")]
pub use claim::Claim;
pub use files::{create_folder, folder_of, require_empty, require_no_input, unfinished_in, write_whole};
#[cfg(feature = "cli")]
pub use movie::Movie;
pub use picture::{Compression, PictureFormat, Saved, examine, save};
#[cfg(feature = "cli")]
pub use planes::planes;
#[cfg(feature = "cli")]
pub use pool::Pool;
#[cfg(feature = "cli")]
pub use wave::Wave;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Mp4,
    Webm,
}

impl Container {
    /// H.264 halves the resolution of colour only if both sides are even.
    pub fn has_full_colour(self, size: [u32; 2]) -> bool {
        self == Self::Mp4 && size.iter().any(|side| side % 2 == 1)
    }
}

/// What a movie is to hold.
#[cfg_attr(not(feature = "media"), allow(dead_code))]
pub struct MovieSettings {
    pub container: Container,
    pub size: [u32; 2],
    pub rate: f64,
    pub has_sound: bool,
    pub compression: Compression,
}
