//! A take is one line of JSON and then a gzip stream of records, each a kind, a length and that many bytes.
//!
//! Paths start from *home*, the folder of the first scene.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use grimoire_media::colour::Colorspace;
use serde::{Deserialize, Serialize};

use crate::build::Request;
use crate::build::plan::Moment;
use crate::render::{Frame, Keyboard, Mouse};
use crate::scene::Values;

pub const VERSION: u32 = 1;
/// A program change can choose among no more.
pub const MAX_SCENES: usize = 128;
/// Its bytes are the JSON of an [`Event`].
pub const EVENT: u8 = b'J';
/// Its bytes are a clock as an f64, and then pairs of i16 at 44.1 kHz, all little-endian.
pub const SOUND: u8 = b'S';

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub grimoire: String,
    pub format_version: u32,
    /// From the take's own folder.
    pub home: String,
    pub scenes: Vec<String>,
    pub transition: Option<String>,
    /// Frames in a second.
    pub rate: f64,
    pub multisamples: u32,
    pub glsl_version: Option<u32>,
    pub dialect: Option<String>,
    pub include_folders: Vec<String>,
    pub media_folders: Vec<String>,
    pub defines: Vec<(String, String)>,
    pub values: Vec<(String, Vec<f64>)>,
    pub is_untrusted: bool,
    /// For the files from outside. A take that states none is of a show that converted no colours.
    pub colorspace: Option<Colorspace>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// A scene's next load reads this in place of a file.
    Text {
        scene: usize,
        path: String,
        text: String,
    },
    Load(Load),
    #[serde(rename = "shot")]
    ShowFrame(Box<ShowFrame>),
}

#[derive(Serialize, Deserialize)]
pub struct Load {
    pub scene: usize,
    /// The files from outside, each with the name that it goes to.
    pub given: Vec<(Option<String>, String)>,
    /// Those of the files that the take does not hold.
    pub lengths: BTreeMap<String, u64>,
    pub may_be_heard: bool,
    /// The paths of the texts that this load read. With none stated, they are all of the scene's texts so far.
    #[serde(default)]
    pub texts: Option<BTreeSet<String>>,
    /// From each link on the way to its files, or other spelling of a path, to the real path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
    /// What the scene asked for and did not get, so that the show had placeholders.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub denied: BTreeSet<Request>,
}

#[derive(Serialize, Deserialize)]
pub struct ShowFrame {
    /// Seconds from the take's start.
    pub clock: f64,
    pub size: [u32; 2],
    pub shown: usize,
    pub mixed: Option<[usize; 2]>,
    pub is_playing: bool,
    #[serde(rename = "runs_idle_passes")]
    pub runs_culled_passes: bool,
    pub drawings: Vec<Drawing>,
}

/// It leaves out what is as it was in the last drawing since its scene was loaded.
#[derive(Serialize, Deserialize)]
pub struct Drawing {
    pub scene: usize,
    pub moment: Moment,
    pub frame: Frame,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mouse: Option<Mouse>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyboard: Option<Keyboard>,
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub values: Values,
    /// The names whose values are again those that each pass was loaded with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
}

/// Whether the name of a dialect is the path of a preset.
pub fn is_preset_file(dialect: &str) -> bool {
    Path::new(dialect).extension().is_some()
}
