//! What a scene may do only with the user's permission.
//!
//! The loader puts a placeholder in the place of each resource that lacks its permission. No later stage sees the real
//! resource, so none can open it by mistake.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{LoadOptions, Scene};
use crate::input::media::{file_at, unlisted_elements};
use crate::interface::Dimension;
use crate::scene::{Asset, Location, Media, MediaSource, PictureOptions, Resource, ResourceKind, StandIn};
use crate::source::{Diagnostic, Span, did_you_mean, list_of};

/// A kind of access that a scene gets only if it is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Permission {
    /// The camera.
    Camera,
    /// The microphone.
    Microphone,
    /// Any address that is not a file on this machine.
    Network,
    /// A GStreamer pipeline with an element that can do more than make or change pictures.
    Pipeline,
    /// Raw bytes from outside the scene's folder, or from a hidden file.
    Read,
}

impl Permission {
    /// Every permission.
    pub const ALL: &[Self] = &[Self::Camera, Self::Microphone, Self::Network, Self::Pipeline, Self::Read];

    /// The word that stands for the permission, such as `camera`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Camera => "camera",
            Self::Microphone => "microphone",
            Self::Network => "network",
            Self::Pipeline => "pipeline",
            Self::Read => "read",
        }
    }
}

impl FromStr for Permission {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|permission| permission.name().eq_ignore_ascii_case(word));
        found.copied().ok_or_else(|| {
            let names = Self::ALL.iter().map(|permission| permission.name());
            let hint = did_you_mean(word, names.clone());
            let hint = hint.unwrap_or_else(|| format!("there are {}", list_of(names, "and")));
            format!("`{word}` is not a permission; {hint}")
        })
    }
}

/// One exact thing that a scene asks for. It displays as words that can follow "it asks to".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The permission that covers the request.
    pub permission: Permission,
    /// The address, the pipeline's description or the file's real path. It is empty for a camera or a microphone.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
}

impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let subject = visible(&self.subject);
        match self.permission {
            Permission::Camera => write!(out, "use the camera"),
            Permission::Microphone => write!(out, "use the microphone"),
            Permission::Network => write!(out, "connect to `{subject}`"),
            Permission::Pipeline => write!(out, "run the pipeline `{subject}`"),
            Permission::Read => write!(out, "read the file `{subject}`"),
        }
    }
}

/// A stranger's text on one line, with escapes for the characters that could hide or reorder a part of it.
fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if character.is_ascii_graphic() {
            shown.push(character);
        } else {
            shown.extend(character.escape_debug());
        }
    }
    shown
}

/// What the user has said about single requests.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub granted: BTreeSet<Request>,
    /// These keep their placeholders, and raise no error and no further question.
    pub denied: BTreeSet<Request>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Allowed,
    Denied,
    Unanswered,
}

/// A request, with the resource that makes it.
#[derive(Clone)]
pub struct Need {
    pub request: Request,
    pub status: Status,
    pub resource_name: String,
    pub span: Option<Span>,
    /// The scene says that it can do without the resource.
    pub is_optional: bool,
    /// Why a pipeline needs permission, which its length might otherwise hide.
    pub reason: Option<String>,
}

impl Need {
    /// An error, or for an optional resource a warning, that the permission is lacking.
    pub fn refusal(&self) -> Diagnostic {
        let message = format!("`{}` needs permission to {}", visible(&self.resource_name), self.request);
        let error = Diagnostic::error(message).at(self.span).hint(self.reason.clone());
        if self.is_optional { error.into_warning().note("a placeholder takes its place") } else { error }
    }
}

/// Decides for each resource of one scene whether it is loaded as it is written.
#[derive(Default)]
pub struct Gate {
    /// The real paths of the folders whose raw bytes the scene may read.
    own_folders: Vec<PathBuf>,
    pub needs: Vec<Need>,
}

impl Gate {
    pub fn new(own_folders: Vec<PathBuf>) -> Self {
        Self { own_folders, needs: Vec::new() }
    }

    /// Notes what the resource needs. Returns what is to be loaded for it, which may be a placeholder.
    pub fn admit(&mut self, resource: &Resource, options: &LoadOptions) -> ResourceKind {
        let mut kind = resource.kind.clone();
        if let ResourceKind::Media(media) = &mut kind {
            if matches!(media.source, MediaSource::Pipeline(_))
                && options.is_only_looking
                && !options.lists_needs
            {
                return placeholder(kind);
            }
            resolve_file_address(media, resource.span, options.allow.contains(&Permission::Network));
        }
        let (requests, reason) = self.requests_of(&kind);
        let mut is_allowed = true;
        for request in requests {
            let status = if options.answers.denied.contains(&request) {
                Status::Denied
            } else if options.allow.contains(&request.permission)
                || options.answers.granted.contains(&request)
            {
                Status::Allowed
            } else {
                Status::Unanswered
            };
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
        // A scene that is only looked at draws nothing from its data, and a fault in the data should still be found.
        let is_unused_data = options.is_only_looking && !matches!(kind, ResourceKind::Media(_));
        if is_allowed || is_unused_data { kind } else { placeholder(kind) }
    }

    /// Every kind is named, so that a new kind does not compile until someone has decided what it needs.
    fn requests_of(&self, kind: &ResourceKind) -> (Vec<Request>, Option<String>) {
        match kind {
            ResourceKind::Raw(file, _) | ResourceKind::Volume(file) => {
                (self.request_to_read(file).into_iter().collect(), None)
            }
            ResourceKind::Media(media) => requests_of_media(&media.source),
            // A decoder refuses any file that is not of its format, and a deck asks for itself.
            ResourceKind::Picture(..)
            | ResourceKind::Cubemap(..)
            | ResourceKind::Model { .. }
            | ResourceKind::Deck { .. }
            | ResourceKind::Buffer(_)
            | ResourceKind::Storage { .. }
            | ResourceKind::Keyboard { .. }
            | ResourceKind::Silence { .. }
            | ResourceKind::History(_)
            | ResourceKind::Uniform(_)
            | ResourceKind::Faulty => (Vec::new(), None),
        }
    }

    /// Hidden files count as outside, since a lone shader may have been saved in the home folder, beside `.ssh`.
    fn request_to_read(&self, file: &Asset) -> Option<Request> {
        if file.stand_in.is_some() {
            return None;
        }
        // A path that leads nowhere cannot be read, and gets the usual error.
        let real = file.path.canonicalize().ok()?;
        let is_visible = |below: &Path| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        if self.own_folders.iter().any(|folder| real.strip_prefix(folder).is_ok_and(is_visible)) {
            return None;
        }
        Some(Request {
            permission: Permission::Read,
            subject: dunce::simplified(&real).display().to_string(),
        })
    }
}

fn requests_of_media(source: &MediaSource) -> (Vec<Request>, Option<String>) {
    let request = |permission, subject: &str| Request { permission, subject: subject.into() };
    let mut requests = Vec::new();
    let mut reason = None;
    match source {
        MediaSource::Webcam => requests.push(request(Permission::Camera, "")),
        MediaSource::Microphone => requests.push(request(Permission::Microphone, "")),
        MediaSource::Video(Location::Uri(uri)) | MediaSource::Audio(Location::Uri(uri)) => {
            if !is_local_file(uri) {
                requests.push(request(Permission::Network, uri));
            }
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
        MediaSource::Video(Location::File(_))
        | MediaSource::Audio(Location::File(_))
        | MediaSource::Sequence(_)
        | MediaSource::Placeholder { .. } => {}
    }
    (requests, reason)
}

fn is_local_file(uri: &str) -> bool {
    file_at(uri).is_some()
}

/// Turns a `file:` address into a path. Only an address may be a playlist, whose entries can lie on the network.
fn resolve_file_address(media: &mut Media, span: Option<Span>, may_reach_network: bool) {
    if let MediaSource::Video(location) | MediaSource::Audio(location) = &mut media.source
        && let Location::Uri(uri) = location
        && !may_reach_network
        && let Some(path) = file_at(uri)
    {
        *location = Location::File(Asset { path, span, stand_in: None });
    }
}

fn placeholder(kind: ResourceKind) -> ResourceKind {
    let generated = |stand_in| Asset { path: PathBuf::new(), span: None, stand_in: Some(stand_in) };
    match kind {
        ResourceKind::Media(media) => {
            let source = MediaSource::Placeholder { is_sound: media.source.is_sound() };
            ResourceKind::Media(Media { source, ..media })
        }
        _ if kind.dimension() == Some(Dimension::Volume) => {
            ResourceKind::Volume(generated(StandIn::GreyVolume))
        }
        _ => ResourceKind::Picture(generated(StandIn::Picture), PictureOptions::UPRIGHT),
    }
}

impl Scene {
    /// All that the scene and its decks ask for, whether or not [`LoadOptions::allow`] covers it.
    pub fn requests(&self) -> Vec<Request> {
        self.needs().into_iter().map(|need| need.request.clone()).collect()
    }

    /// The needs of the scene and its decks, with one for each different request.
    pub(crate) fn needs(&self) -> Vec<&Need> {
        let mut needs: Vec<_> =
            self.family().into_iter().flat_map(|(_, member)| member.own_needs()).collect();
        needs.sort_by_key(|need| (&need.request, need.is_optional));
        needs.dedup_by_key(|need| need.request.clone());
        needs
    }

    pub(crate) fn own_needs(&self) -> &[Need] {
        &self.0.needs
    }

    /// The needs that are neither allowed nor denied.
    pub(crate) fn unanswered_needs(&self) -> Vec<&Need> {
        self.needs().into_iter().filter(|need| need.status == Status::Unanswered).collect()
    }
}

/// The flag that would allow all of these, such as `--allow camera,network`.
pub fn flag_for<'a>(needs: impl IntoIterator<Item = &'a Need>) -> String {
    let names: BTreeSet<_> = needs.into_iter().map(|need| need.request.permission.name()).collect();
    format!("--allow {}", Vec::from_iter(names).join(","))
}
