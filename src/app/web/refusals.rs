//! What a page cannot hold, and what it holds only with permission.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::{MediaLocation, MediaSource};
use grimoire_media::gstreamer::file_at;

use crate::Result;
use crate::app::export::code::UNFIT_FOR_PAGE;
use crate::build::{BuildOptions, Need, Permission, Request, Scene};
use crate::scene::{Resource, ResourceKind};

/// Options under which the export opens no camera, microphone, address or pipeline. The still must not show its author.
pub fn without_devices(mut options: BuildOptions) -> BuildOptions {
    options.load.allow.retain(|permission| *permission == Permission::Read);
    options.answers.granted.retain(|request| request.permission == Permission::Read);
    for permission in [Permission::Camera, Permission::Microphone] {
        options.answers.denied.insert(Request { permission, subject: String::new() });
    }
    options
}

fn refusal(resource: &Resource) -> Option<Diagnostic> {
    let ResourceKind::Media(media) = &resource.kind else { return None };
    let name = &resource.name;
    let error = |message| Diagnostic::error(UNFIT_FOR_PAGE, message).at(resource.span);
    match &media.source {
        MediaSource::Pipeline(_) => Some(
            error(format!("`{name}` is a `pipeline`, which no browser can run"))
                .note("record it to a file, and name that file as a `video`"),
        ),
        MediaSource::Video(MediaLocation::Uri(address)) | MediaSource::Audio(MediaLocation::Uri(address))
            if file_at(address).is_none() =>
        {
            let error = error(format!("`{name}` is an address, and a page asks no server for anything"))
                .note("download it, and name the file in its place");
            Some(if media.is_optional {
                error.into_warning().note("a placeholder takes its place")
            } else {
                error
            })
        }
        _ => None,
    }
}

/// The permissions that publishing the scene needs, and the warnings about what is left out. Fails if no page can play it.
pub fn needs_of_page(scene: &Scene) -> Result<(Vec<Need>, Vec<Diagnostic>)> {
    let refusals = Vec::from_iter(scene.resources().iter().filter_map(refusal));
    if refusals.iter().any(Diagnostic::is_error) {
        return Err(scene.report(refusals));
    }
    Ok((scene.needs_to_publish(), refusals))
}
