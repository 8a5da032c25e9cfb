//! Refuses the resources that an untrusted scene may not use.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::code::UNTRUSTED;
use grimoire_diagnostics::{Diagnostic, ReadError, Sources, folder_of};
use grimoire_media::decode::{Asset, MediaLocation, MediaSource};

use super::BuildOptions;
use crate::scene::{Resource, ResourceKind, main_file};

/// The paths that an untrusted scene may read: its own folder, and the folders and the preset that the user
/// has named.
pub fn allowed_paths(scene: &Path, options: &BuildOptions) -> Vec<PathBuf> {
    if let Some(allowed) = &options.allowed_paths {
        return allowed.clone();
    }
    let preset = options.load.dialect.iter().map(PathBuf::from).filter(|path| path.extension().is_some());
    let named = options.load.include_folders.iter().chain(&options.load.media_folders).cloned().chain(preset);
    named
        .chain([folder_of(&main_file(scene)).to_owned()])
        .filter_map(|path| path.canonicalize().ok())
        .collect()
}

/// The match has no wildcard, so that a new kind of resource does not compile until someone has decided
/// whether it is safe.
pub fn check(resource: &Resource, sources: &Sources) -> Result<(), Diagnostic> {
    match &resource.kind {
        ResourceKind::Buffer(_)
        | ResourceKind::Storage { .. }
        | ResourceKind::Keyboard { .. }
        | ResourceKind::Silence { .. }
        | ResourceKind::History(_)
        | ResourceKind::Uniform(_)
        | ResourceKind::Invalid => Ok(()),
        ResourceKind::Picture(file, _)
        | ResourceKind::Raw(file, _)
        | ResourceKind::Volume(file)
        | ResourceKind::Deck { file, .. }
        | ResourceKind::Model { file, object: _ } => check_file(file, sources),
        ResourceKind::Cubemap(faces, _) => faces.iter().try_for_each(|face| check_file(face, sources)),
        ResourceKind::Media(media) => check_media(&media.source, resource, sources),
    }
}

pub(super) fn check_file(file: &Asset, sources: &Sources) -> Result<(), Diagnostic> {
    if file.placeholder.is_some() || sources.allows(&file.path) {
        return Ok(());
    }
    let message = format!("cannot read `{}`: {}", file.path.display(), ReadError::Outside);
    Err(Diagnostic::error(UNTRUSTED, message).at(file.span))
}

fn check_media(source: &MediaSource, resource: &Resource, sources: &Sources) -> Result<(), Diagnostic> {
    let what = match source {
        MediaSource::Video(MediaLocation::File(file)) | MediaSource::Audio(MediaLocation::File(file)) => {
            return check_file(file, sources);
        }
        MediaSource::Sequence(sequence) => {
            let stays_inside = sources.allows(&sequence.pattern.path)
                && sequence.files().unwrap_or_default().values().all(|file| sources.allows(file));
            if stays_inside {
                return Ok(());
            }
            "a sequence outside the scene's folder"
        }
        MediaSource::Video(MediaLocation::Uri(_)) | MediaSource::Audio(MediaLocation::Uri(_)) => "an address",
        MediaSource::Placeholder { .. } => return Ok(()),
        MediaSource::Webcam => "a camera",
        MediaSource::Microphone => "a microphone",
        MediaSource::Pipeline(_) => "a pipeline",
    };
    let message = format!("`{}` is {what}, which an untrusted scene may not use", resource.name);
    Err(Diagnostic::error(UNTRUSTED, message).at(resource.span))
}
