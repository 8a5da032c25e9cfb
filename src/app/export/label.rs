//! The label in an exported picture, which identifies the run that drew it. Every frame, range and shard of a
//! run has the same label, apart from a checksum that is added when the picture is saved.

use std::collections::BTreeMap;
use std::path::Path;

use grimoire_media::colour::Colorspace;
use grimoire_media::encode::{SavedPicture, examine};
use serde::{Deserialize, Serialize};

use super::Job;
use super::fingerprint::Fingerprint;

/// Raise this when the same scene gets another fingerprint, so that older pictures are not mistaken for those
/// of another scene.
const FORMAT_VERSION: u32 = 7;

#[derive(Serialize, Deserialize)]
pub struct RunLabel {
    format_version: u32,
    /// The program's version. Another release may compute another fingerprint for the same scene.
    release: String,
    pub size: [u32; 2],
    /// The rate and the start are stored as text, since a float need not survive JSON exactly.
    fps: String,
    start: String,
    /// Labels before version 4 have no colour space, and come from runs that converted no colours.
    colorspace: Option<Colorspace>,
    fingerprint: String,
    /// The values that set this picture apart from the other variants of its run.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    values: BTreeMap<String, String>,
    /// Whether the frames of this run hold linear light.
    #[serde(skip)]
    is_linear: bool,
}

/// Whether a picture on the disk was drawn with the same scene and settings as this run.
#[derive(PartialEq)]
pub enum RunMatch {
    Same,
    /// With a phrase that says how the picture was drawn differently.
    Different(String),
    Unknown,
}

/// Cuts a long text, since a JPEG has room for only a short label.
fn shortened((name, value): &(String, String)) -> (String, String) {
    (name.clone(), value.chars().take(256).collect())
}

impl RunLabel {
    pub fn new(job: &Job, fingerprint: &Fingerprint) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            release: env!("CARGO_PKG_VERSION").into(),
            size: job.saved_size(),
            fps: job.clock.rate.to_string(),
            start: job.clock.start.to_string(),
            colorspace: Some(job.colorspace),
            fingerprint: format!("{:016x}", fingerprint.number()),
            values: job.variant.0.iter().map(shortened).collect(),
            is_linear: job.is_linear(),
        }
    }

    /// The `--colorspace` of the run that wrote a picture. `None` if the picture has no label.
    pub fn colorspace_of(picture: &Path) -> Option<Colorspace> {
        let SavedPicture::Picture { label: Some(text), .. } = examine(picture) else { return None };
        Some(serde_json::from_str::<Self>(&text).ok()?.colorspace.unwrap_or(Colorspace::Raw))
    }

    /// The label as JSON in ASCII, which the text fields of every format can hold.
    pub fn text(&self) -> String {
        let json = serde_json::to_string(self).expect("all keys are text");
        let escaped = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        json.encode_utf16().map(escaped).collect()
    }

    pub fn run_match(&self, size: [u32; 2], text: Option<&str>) -> RunMatch {
        if size != self.size {
            let [width, height] = size;
            let [own_width, own_height] = self.size;
            return RunMatch::Different(format!(
                "at a size of {width}x{height}, not {own_width}x{own_height}"
            ));
        }
        let Some(other) = text.and_then(|text| serde_json::from_str::<Self>(text).ok()) else {
            return RunMatch::Unknown;
        };
        if other.fps != self.fps {
            RunMatch::Different(format!("at a rate of {} frames a second, not {}", other.fps, self.fps))
        } else if other.start != self.start {
            RunMatch::Different(format!("from a start at {} seconds, not {}", other.start, self.start))
        } else if self.is_linear && other.colorspace != self.colorspace {
            RunMatch::Different("as with `--colorspace raw`, and not as linear light".into())
        } else if other.release != self.release || other.format_version != self.format_version {
            RunMatch::Unknown
        } else if other.fingerprint != self.fingerprint {
            RunMatch::Different(
                "from another scene, from this one before an edit, or with other options".into(),
            )
        } else {
            RunMatch::Same
        }
    }
}
