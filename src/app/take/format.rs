//! The file format of a take: one line of JSON, and then a gzip stream of records. Each record is a kind, a length and
//! that many bytes.
//!
//! Paths are relative to *home*, the folder of the first scene. Every key is spelt out in an attribute, here and in the
//! types that these types hold, so that renaming a field changes no take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use grimoire_media::colour::Colorspace;
use serde::{Deserialize, Serialize};

use crate::build::Request;
use crate::build::plan::Moment;
use crate::render::{Frame, Keyboard, Mouse};
use crate::scene::Values;

/// Version 2 adds [`TakeEvent::Open`]. A take that has no use for that event is written as version 1.
pub const VERSION: u32 = 2;
pub const FIRST_VERSION: u32 = 1;
/// The most scenes that are loaded at once.
pub const MAX_SCENES: usize = 128;
/// The kind of a record that holds a [`TakeEvent`] as JSON.
pub const EVENT: u8 = b'J';
/// The kind of a record that holds a clock as an f64, and then stereo i16 samples at 44.1 kHz, all little-endian.
pub const SOUND: u8 = b'S';

#[derive(Serialize, Deserialize)]
pub struct TakeHeader {
    #[serde(rename = "grimoire")]
    pub grimoire: String,
    #[serde(rename = "format_version")]
    pub format_version: u32,
    /// The first scene's folder, relative to the take's own folder.
    #[serde(rename = "home")]
    pub home: String,
    /// The path for each scene number. An empty path keeps a number for scenes that are opened later.
    #[serde(rename = "scenes")]
    pub scenes: Vec<String>,
    #[serde(rename = "transition")]
    pub transition: Option<String>,
    /// Frames per second.
    #[serde(rename = "rate")]
    pub rate: f64,
    #[serde(rename = "multisamples")]
    pub multisamples: u32,
    #[serde(rename = "glsl_version")]
    pub glsl_version: Option<u32>,
    #[serde(rename = "dialect")]
    pub dialect: Option<String>,
    #[serde(rename = "include_folders")]
    pub include_folders: Vec<String>,
    #[serde(rename = "media_folders")]
    pub media_folders: Vec<String>,
    #[serde(rename = "defines")]
    pub defines: Vec<(String, String)>,
    #[serde(rename = "values")]
    pub values: Vec<(String, Vec<f64>)>,
    #[serde(rename = "texts", default, skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<(String, String)>,
    #[serde(rename = "effects", default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    #[serde(rename = "is_untrusted")]
    pub is_untrusted: bool,
    /// How the colours of input files were treated. A take without this key is from a release that converted no
    /// colours.
    #[serde(rename = "colorspace")]
    pub colorspace: Option<Colorspace>,
    /// The clock counts the frames that advance, as it does with `--record`. Any other frame has the clock of the next
    /// frame that advances.
    #[serde(rename = "counts_frames", default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_frames: bool,
}

#[derive(Serialize, Deserialize)]
pub enum TakeEvent {
    /// The text of a file. The scene's next load reads this text in place of the file.
    #[serde(rename = "text")]
    Text {
        #[serde(rename = "scene")]
        scene: usize,
        #[serde(rename = "path")]
        path: String,
        #[serde(rename = "text")]
        text: String,
    },
    /// From now on, a scene number stands for the scene at this path, which starts afresh.
    #[serde(rename = "open")]
    Open {
        #[serde(rename = "scene")]
        scene: usize,
        #[serde(rename = "path")]
        path: String,
    },
    #[serde(rename = "load")]
    Load(LoadRecord),
    #[serde(rename = "shot")]
    Frame(Box<FrameRecord>),
}

/// A scene was loaded, at the start or after an edit.
#[derive(Serialize, Deserialize)]
pub struct LoadRecord {
    #[serde(rename = "scene")]
    pub scene: usize,
    /// The input files, each as the name of the resource that it was given to, and its path.
    #[serde(rename = "given")]
    pub input_files: Vec<(Option<String>, String)>,
    /// The lengths of the files that the take does not hold, by path.
    #[serde(rename = "lengths")]
    pub lengths: BTreeMap<String, u64>,
    #[serde(rename = "may_be_heard")]
    pub may_be_heard: bool,
    /// The paths of the texts that this load read. `None` means all of the scene's texts so far.
    #[serde(rename = "texts", default)]
    pub texts: Option<BTreeSet<String>>,
    /// Maps each link on the way to the scene's files, and each other spelling of a path, to the real path.
    #[serde(rename = "links", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
    /// The permissions that the scene asked for and did not get, so that the performance had placeholders.
    #[serde(rename = "denied", default, skip_serializing_if = "BTreeSet::is_empty")]
    pub denied: BTreeSet<Request>,
}

/// A frame of the performance.
#[derive(Serialize, Deserialize)]
pub struct FrameRecord {
    /// Seconds from the take's start.
    #[serde(rename = "clock")]
    pub clock: f64,
    #[serde(rename = "size")]
    pub size: [u32; 2],
    #[serde(rename = "shown")]
    pub shown: usize,
    #[serde(rename = "mixed")]
    pub mixed: Option<[usize; 2]>,
    #[serde(rename = "is_playing")]
    pub is_playing: bool,
    #[serde(rename = "runs_idle_passes")]
    pub runs_culled_passes: bool,
    #[serde(rename = "drawings")]
    pub drawings: Vec<DrawingRecord>,
}

impl FrameRecord {
    /// Whether the picture moves on in this frame, and is not only drawn again.
    pub fn advances(&self) -> bool {
        self.drawings.iter().any(|drawing| drawing.scene == self.shown && drawing.moment != Moment::Same)
    }
}

/// A scene's part of a frame. Inputs are left out if they have not changed since the scene's previous drawing after
/// its last load.
#[derive(Serialize, Deserialize)]
pub struct DrawingRecord {
    #[serde(rename = "scene")]
    pub scene: usize,
    #[serde(rename = "moment")]
    pub moment: Moment,
    #[serde(rename = "frame")]
    pub frame: Frame,
    #[serde(rename = "mouse", default, skip_serializing_if = "Option::is_none")]
    pub mouse: Option<Mouse>,
    #[serde(rename = "keyboard", default, skip_serializing_if = "Option::is_none")]
    pub keyboard: Option<Keyboard>,
    #[serde(rename = "values", default, skip_serializing_if = "Values::is_empty")]
    pub values: Values,
    /// The uniforms that return to the values that each pass was loaded with.
    #[serde(rename = "unset", default, skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
}

/// Whether the name of a dialect is the path of a preset.
pub fn is_preset_file(dialect: &str) -> bool {
    Path::new(dialect).extension().is_some()
}
