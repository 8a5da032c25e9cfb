//! What flows into a frame from outside the shaders: time, the mouse, the keyboard, pictures, models and media.

mod clock;
mod given;
pub mod history;
mod inputs;
mod keyboard;
pub mod media;
mod model;
mod mouse;
pub mod picture;
mod raw;
mod stand_in;
#[cfg_attr(not(feature = "media"), allow(dead_code))]
mod timecode;
mod unread;

use std::path::Path;
use std::sync::Arc;

pub use clock::{Clock, Frame};
pub use given::{Facts, Given, Length, Transparency};
pub use inputs::{Inputs, Values};
pub use keyboard::Keyboard;
pub use mouse::Mouse;
pub use stand_in::file_bytes as stand_in_bytes;
pub use timecode::Timecode;
pub use unread::is_named_as_picture;

use crate::mesh::Mesh;
use crate::scene::{Asset, History, Media, MediaSource, ResourceKind};
use crate::source::{Diagnostic, describe_io, similar_file};
use crate::texels::Texels;

/// The contents of a resource that is not drawn into.
pub enum Data {
    Texels(Arc<Texels>),
    Mesh(Arc<Mesh>),
    Keyboard {
        has_releases: bool,
    },
    Touch,
    /// Nothing is opened before a renderer plays it.
    Media(Media),
}

impl Data {
    fn still(texels: Texels) -> Self {
        Self::Texels(Arc::new(texels))
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }
}

type Loaded<T> = Result<T, Box<Diagnostic>>;

/// `None` for the kinds that have no contents to load. A cubemap can have a fault in each face.
pub fn load(kind: &ResourceKind) -> Option<Result<Data, Vec<Diagnostic>>> {
    let single = match kind {
        ResourceKind::Cubemap(faces, options) => {
            return Some(picture::cubemap(faces, *options).map(Data::still));
        }
        ResourceKind::Picture(asset, options) => picture::load(asset, *options).map(Data::still),
        ResourceKind::Raw(asset, layout) => raw::load(asset, layout).map(Data::still),
        ResourceKind::Volume(asset) => raw::load_volume(asset).map(Data::still),
        ResourceKind::Model { file, object } => {
            model::load(file, object.as_deref()).map(Arc::new).map(Data::Mesh)
        }
        &ResourceKind::Keyboard { has_releases } => Ok(Data::Keyboard { has_releases }),
        &ResourceKind::Silence { layout, bands } => Ok(Data::still(media::silence(layout, bands))),
        ResourceKind::History(History::Touch) => Ok(Data::Touch),
        ResourceKind::History(kind) => Ok(Data::still(history::at_rest(*kind, Media::USUAL_BANDS))),
        ResourceKind::Media(media) => find_files(media).map(|()| Data::Media(media.clone())),
        ResourceKind::Buffer(_)
        | ResourceKind::Storage { .. }
        | ResourceKind::Deck { .. }
        | ResourceKind::Uniform(_)
        | ResourceKind::Faulty => return None,
    };
    Some(single.map_err(|fault| vec![*fault]))
}

/// One that no scene names.
pub fn read_picture(path: &Path) -> Result<picture::Decoded, Diagnostic> {
    picture::open(&Asset { path: path.into(), span: None, stand_in: None }).map_err(|error| *error)
}

fn find_files(media: &Media) -> Loaded<()> {
    match (&media.source, media.source.file()) {
        (MediaSource::Sequence(sequence), _) => {
            sequence.files().map(drop).map_err(|cause| unreadable(&sequence.pattern, cause))
        }
        (_, Some(file)) => file_length(file).map(drop),
        (_, None) => Ok(()),
    }
}

fn unreadable(asset: &Asset, cause: impl std::fmt::Display) -> Box<Diagnostic> {
    let shown = asset.path.strip_prefix(".").unwrap_or(Path::new(&asset.path)).display();
    Box::new(
        Diagnostic::error_with_notes(&format!("cannot read `{shown}`: {cause}"))
            .at(asset.span)
            .hint(similar_file(&asset.path)),
    )
}

/// The length of an asset's file. Devices and pipes have none, and reading one might never end.
fn file_length(asset: &Asset) -> Loaded<u64> {
    let metadata = asset.path.metadata().map_err(|error| unreadable(asset, describe_io(&error)))?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(unreadable(asset, "it is not a file")) }
}

fn read(asset: &Asset) -> Loaded<Vec<u8>> {
    const MAX_BYTES: u64 = 4 << 30;
    if file_length(asset)? > MAX_BYTES {
        return Err(unreadable(asset, format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30)));
    }
    std::fs::read(&asset.path).map_err(|error| unreadable(asset, describe_io(&error)))
}
