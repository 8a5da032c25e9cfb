//! Reads pictures, models, video and sound.

mod asset;
pub mod audio;
mod input_file;
pub mod model;
pub mod picture;
mod source;
pub mod stream;
#[cfg_attr(not(feature = "gstreamer"), allow(dead_code))]
mod timecode;
pub(crate) mod unread;
mod video;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use asset::{file_length, read, unreadable};

pub use asset::{Asset, Loaded, Placeholder};
pub use input_file::{Facts, InputFile, Length, Transparency};
pub use picture::placeholder::file_bytes as placeholder_bytes;
pub use source::{Band, Cut, History, Location, Magnitudes, Media, MediaSource, SoundLayout};
pub use timecode::Timecode;
pub use unread::is_named_as_picture;

/// One that no scene names.
pub fn read_picture(path: &Path) -> Result<picture::Decoded, Diagnostic> {
    picture::open(&Asset { path: path.into(), span: None, placeholder: None }).map_err(|error| *error)
}

pub fn find_files(media: &Media) -> Loaded<()> {
    match (&media.source, media.source.file()) {
        (MediaSource::Sequence(sequence), _) => {
            sequence.files().map(drop).map_err(|cause| unreadable(&sequence.pattern, cause))
        }
        (_, Some(file)) => file_length(file).map(drop),
        (_, None) => Ok(()),
    }
}
