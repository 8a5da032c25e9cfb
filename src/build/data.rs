//! Loads the contents of the resources that no pass draws into.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::{self, history};
use grimoire_media::decode::picture::{self, raw};
use grimoire_media::decode::{History, Media, find_files, model};
use grimoire_media::mesh::Mesh;
use grimoire_media::texels::Texels;

use crate::scene::ResourceKind;

/// The contents of a resource that is not drawn into.
pub enum Data {
    Texels(Arc<Texels>),
    Mesh(Arc<Mesh>),
    Keyboard {
        has_releases: bool,
    },
    Touch,
    /// A video, a sound or a live source, which is not opened until a renderer plays it.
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

/// `None` for the kinds of resource that have no contents to load. A cubemap can have an error for each face.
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
        &ResourceKind::Silence { layout, bands } => Ok(Data::still(audio::silence(layout, bands))),
        ResourceKind::History(History::Touch) => Ok(Data::Touch),
        ResourceKind::History(kind) => Ok(Data::still(history::initial(*kind, Media::USUAL_BANDS))),
        ResourceKind::Media(media) => find_files(media).map(|()| Data::Media(media.clone())),
        ResourceKind::Buffer(_)
        | ResourceKind::Storage { .. }
        | ResourceKind::Deck { .. }
        | ResourceKind::Uniform(_)
        | ResourceKind::Invalid => return None,
    };
    Some(single.map_err(|error| vec![*error]))
}
