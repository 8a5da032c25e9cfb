//! Reads pictures, models, video and sound.
//!
//! [`picture`] and [`model`] load a file once. [`stream`] plays whatever changes over time, and [`audio`] analyses
//! sound. [`Asset`] and [`Media`] describe what a scene asks for, and [`InputFile`] probes a file of unknown kind.

mod asset;
pub mod audio;
pub(crate) mod identify;
mod input_file;
pub mod model;
pub mod picture;
mod source;
pub mod stream;
mod timecode;
mod video;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use asset::{file_length, read, unreadable};

pub(crate) use asset::LoadResult;
pub use asset::{Asset, Placeholder};
pub use identify::is_named_as_picture;
pub use input_file::{InputFile, Length, MediaInfo, Transparency};
pub use picture::placeholder::file_bytes as placeholder_bytes;
pub use source::{Band, Cut, History, Magnitudes, Media, MediaLocation, MediaSource, SoundLayout};
pub use timecode::Timecode;

/// Reads a picture that is not part of a scene.
pub fn read_picture(path: &Path) -> Result<picture::Decoded, Diagnostic> {
    picture::open(&Asset { path: path.into(), span: None, placeholder: None }).map_err(|error| *error)
}

/// Checks that a media resource's files exist.
pub fn find_files(media: &Media) -> LoadResult<()> {
    match (&media.source, media.source.file()) {
        (MediaSource::Sequence(sequence), _) => {
            sequence.files().map(drop).map_err(|cause| unreadable(&sequence.pattern, cause))
        }
        (_, Some(file)) => file_length(file).map(drop),
        (_, None) => Ok(()),
    }
}
