//! What an exported picture says of the run that drew it. It is the same in every frame, range and shard.

use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::{Job, Sampling};
use crate::dialect::Meaning;
use crate::gpu::RenderOptions;
use crate::load::Scene;
use crate::program::Feed;
use crate::take::Take;

/// It rises when the same scene gets another fingerprint, so that older pictures are not taken for those of another.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Label {
    format_version: u32,
    /// Another release of the program takes other fingerprints of the same scene.
    release: String,
    pub size: [u32; 2],
    /// The times are text, since JSON need not give back the very same float.
    fps: String,
    start: String,
    fingerprint: String,
}

/// How a picture on the disk stands to the frames of this run.
#[derive(PartialEq)]
pub enum Kinship {
    Same,
    /// With how it was drawn otherwise.
    Foreign(String),
    Unknown,
}

fn with_job(mut fingerprint: Fingerprint, job: &Job) -> Fingerprint {
    let is_deep = job.is_float() && !job.keeps_range();
    fingerprint.add((is_deep, job.keeps_alpha));
    if (job.sampling, job.quality, job.dpi) != (Sampling::PLAIN, None, None) {
        fingerprint.add((job.sampling, job.quality, job.dpi));
    }
    fingerprint
}

impl Label {
    pub fn new(job: &Job, scene: &Scene, options: &RenderOptions) -> Self {
        let mut fingerprint = with_job(Fingerprint::of(scene), job);
        if scene.plan().has_edges_on_screen() {
            fingerprint.add(options.samples);
        }
        let mut feeds = scene.steps().flat_map(|step| &step.stages).flat_map(|stage| stage.constants());
        if feeds.any(|(_, feed)| matches!(feed, Feed::BuiltIn(Meaning::Date | Meaning::DateFromMonth0))) {
            fingerprint.add(job.clock.date);
        }
        Self::with(job, &fingerprint)
    }

    pub fn of_take(job: &Job, take: &Take) -> Self {
        let mut fingerprint = with_job(Fingerprint::of_file(&take.path), job);
        fingerprint.add((&take.options.defines, &take.options.values));
        Self::with(job, &fingerprint)
    }

    fn with(job: &Job, fingerprint: &Fingerprint) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            release: env!("CARGO_PKG_VERSION").into(),
            size: job.size,
            fps: job.clock.rate.to_string(),
            start: job.clock.start.to_string(),
            fingerprint: format!("{:016x}", fingerprint.number()),
        }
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
        } else if other.release != self.release || other.format_version != self.format_version {
            Kinship::Unknown
        } else if other.fingerprint != self.fingerprint {
            Kinship::Foreign("from another scene, from this one before an edit, or with other options".into())
        } else {
            Kinship::Same
        }
    }
}
