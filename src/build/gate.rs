//! Enforces permissions: replaces each resource that lacks its permission by a placeholder. No later phase
//! sees the real resource, so none can open it by mistake.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Span, extension_of, folder_of, list_of};
use grimoire_glsl::interface::Dimension;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{
    Asset, InputFile, Media, MediaLocation, MediaSource, Placeholder, is_named_as_picture,
};
use grimoire_media::gstreamer::{file_at, unlisted_elements};

use super::input_files::is_input_file;
use super::{BuildOptions, Need, Permission, Request, Status};
use crate::scene::{Buffer, Resource, ResourceKind, Start};

const PLAYLIST_EXTENSIONS: [&str; 4] = ["m3u", "m3u8", "mpd", "sdp"];

/// Decides for each resource of one scene whether it is loaded as written.
#[derive(Default)]
pub struct Gate {
    /// The canonical paths of the folders whose raw bytes the scene may read.
    own_folders: Vec<PathBuf>,
    pub needs: Vec<Need>,
}

impl Gate {
    pub fn new(own_folders: Vec<PathBuf>) -> Self {
        Self { own_folders, needs: Vec::new() }
    }

    /// Records the permissions that the resource needs. Returns what to load for the resource, which may be a
    /// placeholder. `linked` are the files that the resource's own file names.
    pub fn admit(&mut self, resource: &Resource, linked: &[PathBuf], options: &BuildOptions) -> ResourceKind {
        let mut kind = resource.kind.clone();
        if let ResourceKind::Media(media) = &mut kind {
            if matches!(media.source, MediaSource::Pipeline(_))
                && options.is_inspection_only
                && !options.lists_permissions
            {
                return placeholder(kind);
            }
            resolve_file_address(media, resource.span);
        }
        let (requests, reason) = self.requests_of(&kind, linked, &options.input_files);
        let mut is_allowed = true;
        for request in requests {
            let status = status_of(&request, options);
            is_allowed &= status == Status::Allowed;
            self.needs.push(Need {
                request,
                status,
                resource_name: resource.name.clone(),
                span: resource.span,
                is_optional: matches!(&kind, ResourceKind::Media(media) if media.is_optional),
                reason: reason.clone(),
            });
        }
        if is_allowed { kind } else { placeholder(kind) }
    }

    /// The requests that a resource makes, and the reason to give the user. The match has no wildcard, so
    /// that a new kind of resource does not compile until someone has decided what it needs.
    fn requests_of(
        &self,
        kind: &ResourceKind,
        linked: &[PathBuf],
        inputs: &[InputFile],
    ) -> (Vec<Request>, Option<String>) {
        let to_read = |file: Option<&Asset>| {
            let file = file.filter(|file| file.placeholder.is_none() && !is_input_file(&file.path, inputs));
            (file.and_then(|file| self.request_to_read(&file.path, None)).into_iter().collect(), None)
        };
        match kind {
            ResourceKind::Raw(file, _) | ResourceKind::Volume(file) => to_read(Some(file)),
            ResourceKind::Array { array, .. } => to_read(Some(&array.file)),
            ResourceKind::Text { file, .. } => to_read(file.as_ref()),
            ResourceKind::Buffer(Buffer { start, .. }) | ResourceKind::Storage { start, .. } => to_read(
                start.from.as_ref().map(|from| &from.file).filter(|file| !is_named_as_picture(&file.path)),
            ),
            // A glTF buffer is raw bytes. Those beside the model are the model's own.
            ResourceKind::Model { file, .. } => {
                let folder = folder_of(&file.path).canonicalize().ok();
                let buffers = linked.iter().filter(|path| !is_named_as_picture(path));
                (buffers.filter_map(|path| self.request_to_read(path, folder.as_ref())).collect(), None)
            }
            ResourceKind::Media(media) => requests_of_media(&media.source),
            // A decoder refuses any file that is not of its format, and a deck makes its own requests.
            ResourceKind::Picture(..)
            | ResourceKind::Cubemap(..)
            | ResourceKind::Lut { .. }
            | ResourceKind::Embedded
            | ResourceKind::Deck(_)
            | ResourceKind::DeckInput(_)
            | ResourceKind::ScreenBeforeEffects
            | ResourceKind::Keyboard { .. }
            | ResourceKind::Silence { .. }
            | ResourceKind::History(_)
            | ResourceKind::Uniform(_)
            | ResourceKind::Invalid => (Vec::new(), None),
        }
    }

    /// A request to read the file, if it lies outside the scene's own folders. Hidden files count as outside,
    /// since a lone shader may have been saved in the home folder, beside `.ssh`.
    pub(super) fn request_to_read(&self, path: &Path, further_folder: Option<&PathBuf>) -> Option<Request> {
        // A path that does not exist needs no permission, and gets the usual error when it is read.
        let real = path.canonicalize().ok()?;
        let is_visible = |below: &Path| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        if self
            .own_folders
            .iter()
            .chain(further_folder)
            .any(|folder| real.strip_prefix(folder).is_ok_and(is_visible))
        {
            return None;
        }
        Some(Request {
            permission: Permission::Read,
            subject: dunce::simplified(&real).display().to_string(),
        })
    }
}

pub(super) fn status_of(request: &Request, options: &BuildOptions) -> Status {
    if options.answers.denied.contains(request) {
        Status::Denied
    } else if options.load.allow.contains(&request.permission) || options.answers.granted.contains(request) {
        Status::Allowed
    } else {
        Status::Unanswered
    }
}

fn requests_of_media(source: &MediaSource) -> (Vec<Request>, Option<String>) {
    let request = |permission, subject: &str| Request { permission, subject: subject.into() };
    let mut requests = Vec::new();
    let mut reason = None;
    match source {
        MediaSource::Webcam => requests.push(request(Permission::Camera, "")),
        MediaSource::Microphone => requests.push(request(Permission::Microphone, "")),
        MediaSource::Video(MediaLocation::Uri(uri)) | MediaSource::Audio(MediaLocation::Uri(uri)) => {
            requests.push(request(Permission::Network, uri));
            if uri.to_lowercase().starts_with("v4l2:") {
                requests.push(request(Permission::Camera, ""));
            }
        }
        MediaSource::Pipeline(description) => {
            if let Some(elements) = unlisted_elements(description) {
                requests.push(request(Permission::Pipeline, description));
                let names = list_of(elements.iter().map(String::as_str), "and");
                let which = if names.is_empty() { names } else { format!("; this one has {names}") };
                reason = Some(format!("a pipeline can write files, open connections and use devices{which}"));
            }
        }
        MediaSource::Video(MediaLocation::File(_))
        | MediaSource::Audio(MediaLocation::File(_))
        | MediaSource::Sequence(_)
        | MediaSource::Placeholder { .. } => {}
    }
    (requests, reason)
}

/// Turns a `file:` address into a path, which never leads to the network. A playlist stays an address, and so
/// needs permission, since its entries can point anywhere.
fn resolve_file_address(media: &mut Media, span: Option<Span>) {
    if let MediaSource::Video(location) | MediaSource::Audio(location) = &mut media.source
        && let MediaLocation::Uri(uri) = location
        && let Some(path) = file_at(uri)
        && !PLAYLIST_EXTENSIONS.contains(&extension_of(&path).as_str())
    {
        *location = MediaLocation::File(Asset { path, span, placeholder: None });
    }
}

fn placeholder(kind: ResourceKind) -> ResourceKind {
    let generated = |placeholder| Asset { path: PathBuf::new(), span: None, placeholder: Some(placeholder) };
    match kind {
        ResourceKind::Media(media) => {
            let source = MediaSource::Placeholder { is_audio: media.source.is_audio() };
            ResourceKind::Media(Media { source, ..media })
        }
        ResourceKind::Buffer(buffer) => ResourceKind::Buffer(Buffer { start: Start::default(), ..buffer }),
        ResourceKind::Storage { bytes, .. } => ResourceKind::Storage { bytes, start: Start::default() },
        ResourceKind::Model { options, .. } => {
            ResourceKind::Model { file: generated(Placeholder::Nothing), options }
        }
        _ if kind.dimension() == Some(Dimension::Volume) => {
            ResourceKind::Volume(generated(Placeholder::GreyVolume))
        }
        _ => ResourceKind::Picture(generated(Placeholder::Picture), PictureOptions::UPRIGHT),
    }
}
