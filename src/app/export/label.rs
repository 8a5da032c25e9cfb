//! What an exported picture says of the run that drew it. But for the checksum that is added when the
//! picture is saved, it is the same in every frame, range and shard.

use std::path::Path;

use grimoire_media::colour::Colorspace;
use grimoire_media::encode::{Saved, examine};
use serde::{Deserialize, Serialize};

use super::Job;
use super::fingerprint::Fingerprint;

/// It rises when the same scene gets another fingerprint, so that older pictures are not taken for those of another.
const FORMAT_VERSION: u32 = 4;

#[derive(Serialize, Deserialize)]
pub struct Label {
    format_version: u32,
    /// Another release of the program takes other fingerprints of the same scene.
    release: String,
    pub size: [u32; 2],
    /// The times are text, since JSON need not give back the very same float.
    fps: String,
    start: String,
    /// Labels before version 4 have none, and are of runs that converted no colours.
    colorspace: Option<Colorspace>,
    fingerprint: String,
    /// The frames of this run hold linear light.
    #[serde(skip)]
    is_linear: bool,
}

/// How a picture on the disk stands to the frames of this run.
#[derive(PartialEq)]
pub enum Kinship {
    Same,
    /// With how it was drawn otherwise.
    Foreign(String),
    Unknown,
}

impl Label {
    pub fn new(job: &Job, fingerprint: &Fingerprint) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            release: env!("CARGO_PKG_VERSION").into(),
            size: job.size,
            fps: job.clock.rate.to_string(),
            start: job.clock.start.to_string(),
            colorspace: Some(job.colorspace),
            fingerprint: format!("{:016x}", fingerprint.number()),
            is_linear: job.is_linear(),
        }
    }

    /// The `--colorspace` of the run that wrote a picture. `None` if it has no label.
    pub fn colorspace_of(picture: &Path) -> Option<Colorspace> {
        let Saved::Picture { label: Some(text), .. } = examine(picture) else { return None };
        Some(serde_json::from_str::<Self>(&text).ok()?.colorspace.unwrap_or(Colorspace::Raw))
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("all keys are text")
    }

    pub fn kinship(&self, size: [u32; 2], text: Option<&str>) -> Kinship {
        if size != self.size {
            let [width, height] = size;
            let [own_width, own_height] = self.size;
            return Kinship::Foreign(format!("at a size of {width}x{height}, not {own_width}x{own_height}"));
        }
        let Some(other) = text.and_then(|text| serde_json::from_str::<Self>(text).ok()) else {
            return Kinship::Unknown;
        };
        if other.fps != self.fps {
            Kinship::Foreign(format!("at a rate of {} frames a second, not {}", other.fps, self.fps))
        } else if other.start != self.start {
            Kinship::Foreign(format!("from a start at {} seconds, not {}", other.start, self.start))
        } else if self.is_linear && other.colorspace != self.colorspace {
            Kinship::Foreign("as with `--colorspace raw`, and not as linear light".into())
        } else if other.release != self.release || other.format_version != self.format_version {
            Kinship::Unknown
        } else if other.fingerprint != self.fingerprint {
            Kinship::Foreign("from another scene, from this one before an edit, or with other options".into())
        } else {
            Kinship::Same
        }
    }
}
