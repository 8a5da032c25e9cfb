//! What a scene may do only with the user's permission, and the user's answers to its requests.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use grimoire_diagnostics::{Diagnostic, Span, did_you_mean, list_of};
use serde::{Deserialize, Serialize};

use super::{Scene, code};

/// A kind of access that a scene gets only if it is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Permission {
    /// Using the camera.
    #[serde(rename = "camera")]
    Camera,
    /// Using the microphone.
    #[serde(rename = "microphone")]
    Microphone,
    /// Opening any address that is not a file on this machine.
    #[serde(rename = "network")]
    Network,
    /// Running a GStreamer pipeline with an element that can do more than make or change pictures.
    #[serde(rename = "pipeline")]
    Pipeline,
    /// Reading raw bytes from outside the scene's folder, or from a hidden file.
    #[serde(rename = "read")]
    Read,
}

impl Permission {
    /// Every permission.
    pub const ALL: &[Self] = &[Self::Camera, Self::Microphone, Self::Network, Self::Pipeline, Self::Read];

    /// The permission's name, such as `camera`.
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
            let hint = hint.map_or_else(|| format!("there are {}", list_of(names, "and")), |hint| hint.text);
            format!("`{word}` is not a permission; {hint}")
        })
    }
}

/// A scene's request for a device, an address, a pipeline or a file. `Display` gives a phrase such as "use
/// the camera".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Request {
    /// The permission that covers the request.
    #[serde(rename = "permission")]
    pub permission: Permission,
    /// The address, the pipeline's description or the file's canonical path. Empty for a camera or a
    /// microphone.
    #[serde(rename = "subject", default, skip_serializing_if = "String::is_empty")]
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

/// Puts untrusted text on one line, and escapes the characters that could hide or reorder a part of it.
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

/// The user's answers to individual requests.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub granted: BTreeSet<Request>,
    /// The resource of a denied request keeps its placeholder, with no error and no further question.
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
    /// Whether the scene says that it can do without the resource.
    pub is_optional: bool,
    /// Why a pipeline needs permission, which is easy to miss in a long pipeline.
    pub reason: Option<String>,
}

impl Need {
    /// The error that the permission is lacking, or a warning if the resource is optional.
    pub fn refusal(&self) -> Diagnostic {
        let message = format!("`{}` needs permission to {}", visible(&self.resource_name), self.request);
        let error =
            Diagnostic::error(code::NEEDS_PERMISSION, message).at(self.span).hint(self.reason.clone());
        if self.is_optional { error.into_warning().note("a placeholder takes its place") } else { error }
    }
}

impl Scene {
    /// Everything that the scene and its decks request, whether or not
    /// [`LoadOptions::allow`](super::LoadOptions::allow) covers it.
    pub fn requests(&self) -> Vec<Request> {
        self.needs().into_iter().map(|need| need.request.clone()).collect()
    }

    /// The needs of the scene and its decks, with one need for each distinct request.
    pub(crate) fn needs(&self) -> Vec<&Need> {
        let mut needs: Vec<_> =
            self.with_decks().into_iter().flat_map(|(_, member)| member.own_needs()).collect();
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
