//! What a stranger's scene may not do.

use std::path::{Path, PathBuf};

use super::LoadOptions;
use crate::scene::{Location, MediaSource, Resource, ResourceKind, folder_of, main_file};
use crate::source::{Diagnostic, ReadError, Sources};

/// The scene's folder, and what the user has named beside it.
pub fn allowed_paths(scene: &Path, options: &LoadOptions) -> Vec<PathBuf> {
    let preset = options.dialect.iter().map(PathBuf::from).filter(|path| path.extension().is_some());
    let named = options.include_folders.iter().chain(&options.media_folders).cloned().chain(preset);
    named
        .chain([Path::new(".").join(folder_of(&main_file(scene)))])
        .filter_map(|path| path.canonicalize().ok())
        .collect()
}

pub fn refusal(resource: &Resource, sources: &Sources) -> Option<Diagnostic> {
    if let Some(asset) =
        resource.kind.assets().iter().find(|asset| asset.stand_in.is_none() && !sources.allows(&asset.path))
    {
        return Some(
            Diagnostic::error(format!("cannot read `{}`: {}", asset.path.display(), ReadError::Outside))
                .at(asset.span),
        );
    }
    let ResourceKind::Media(media) = &resource.kind else { return None };
    let what = match &media.source {
        MediaSource::Sequence(sequence) => {
            let stays_inside = sources.allows(&sequence.pattern.path)
                && sequence.files().unwrap_or_default().values().all(|file| sources.allows(file));
            if stays_inside {
                return None;
            }
            "a sequence outside the scene's folder"
        }
        MediaSource::Video(Location::File(_)) | MediaSource::Audio(Location::File(_)) => return None,
        MediaSource::Video(_) | MediaSource::Audio(_) => "an address",
        MediaSource::Webcam => "a camera",
        MediaSource::Microphone => "a microphone",
        MediaSource::Pipeline(_) => "a pipeline",
    };
    Some(
        Diagnostic::error(format!("`{}` is {what}, which `--untrusted` forbids", resource.name))
            .at(resource.span),
    )
}
