//! Frames to picture and movie files, and samples to sound files.

#[cfg(feature = "cli")]
mod animation;
mod bands;
#[cfg(feature = "cli")]
mod claim;
#[cfg(feature = "window")]
#[cfg_attr(not(feature = "media"), path = "feed_without_gstreamer.rs")]
mod feed;
mod files;
mod metadata;
#[cfg(feature = "cli")]
mod movie;
#[cfg(feature = "cli")]
mod palette;
mod picture;
#[cfg(feature = "cli")]
mod pool;
#[cfg(feature = "cli")]
mod replace;
#[cfg(feature = "cli")]
mod wave;

#[cfg(feature = "cli")]
pub use animation::{Animation, Packed};
pub use bands::{BAND_ROWS, Bands, side_by_side};
#[cfg(feature = "cli")]
pub use claim::Claim;
#[cfg(feature = "window")]
pub use feed::Feed;
pub use files::{create_folder, folder_of, require_empty, unfinished_in, unwritable, write_whole};
pub use metadata::Metadata;
#[cfg(feature = "cli")]
pub use movie::{Container, Layout, MovieSettings, MovieWriter, start_movie};
pub use picture::{Maker, PictureFormat, PictureSettings, Saved, examine, is_unedited, save};
#[cfg(feature = "cli")]
pub use pool::Pool;
#[cfg(feature = "cli")]
pub use replace::{Protection, is_read_only};
#[cfg(feature = "cli")]
pub use wave::Wave;

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
