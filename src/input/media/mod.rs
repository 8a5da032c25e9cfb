//! Video, sound and devices. Media follow the scene's time, so whatever moves that moves them too.

mod analyser;
mod animation;
#[cfg_attr(not(feature = "media"), path = "without_gstreamer.rs")]
mod gstreamer;
mod player;
mod playhead;
mod sequence;
mod streams;

use std::path::PathBuf;
use std::sync::Arc;

pub use gstreamer::{Speaker, beside_main_loop, decode_avif, installed, silence_libraries};
#[cfg(feature = "media")]
pub use gstreamer::{advice, describe_error, launch, make, stereo};
pub use playhead::Playhead;
pub use streams::{Streams, unplayable};

use super::Frame;
use crate::scene::{Location, Media, MediaSource};
use crate::texels::Pixels;
use animation::Animation;
use sequence::Flipbook;

pub const SAMPLE_RATE: u32 = 44_100;

/// Left and right, from -1 to 1.
pub type Stereo = [f32; 2];

/// The error is the cause, in words that can follow "cannot play it: ".
pub type Played<T> = Result<T, String>;

pub trait Sound: Send {
    /// Fills `samples` from sample number `first` on. Before 0 there is silence.
    fn read(&mut self, first: i64, samples: &mut [Stereo]) -> Played<()> {
        let (silent, mut rest) = samples.split_at_mut((-first).clamp(0, samples.len() as i64) as usize);
        silent.fill([0.0; 2]);
        let mut next = first.max(0) as u64;
        while !rest.is_empty() {
            let count = self.read_some(next, rest)?;
            next += count as u64;
            rest = &mut rest[count..];
        }
        Ok(())
    }

    /// Returns how many it filled. That may be none, if the next call will get further.
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize>;
}

/// The number of the sample that starts at a time.
pub fn sample_at(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).clamp(-1e18, 1e18).round() as i64
}

/// The moment that media are to show.
#[derive(Clone, Copy)]
pub struct Cue {
    pub time: f64,
    /// The scene's frames in a second.
    pub rate: f64,
    /// It is a new frame, not the same one drawn again.
    pub advances: bool,
    /// What was remembered of earlier frames is dropped.
    pub restarts: bool,
}

impl Cue {
    /// For a new frame that follows the last.
    pub fn of(frame: &Frame) -> Self {
        Self { time: frame.time, rate: frame.nominal_rate, advances: true, restarts: false }
    }
}

/// What one resource holds at a cue.
#[derive(Clone)]
pub struct Shown {
    /// The same allocation for as long as the picture stays the same.
    pub pixels: Arc<Pixels>,
    /// The position within the file.
    pub time: f64,
    /// A pixel's width over its height, as a player would show it.
    pub pixel_aspect: f64,
}

impl Shown {
    pub fn new(pixels: Arc<Pixels>, time: f64) -> Self {
        Self { pixels, time, pixel_aspect: 1.0 }
    }
}

/// An open resource. Its calls may block, so it lives on a thread of its own.
trait Stream {
    fn show(&mut self, cue: Cue) -> Played<Shown>;

    /// Why it may not look as the user expects, in words that can follow its name. Further lines are advice.
    fn caution(&self) -> Option<String> {
        None
    }
}

fn open(media: &Media, pace: &Pace) -> Played<Box<dyn Stream>> {
    match &media.source {
        MediaSource::Sequence(sequence) => Ok(Box::new(Flipbook::open(sequence, media.flip_v)?)),
        MediaSource::Video(Location::File(file)) if Animation::reads(&file.path) => {
            Ok(Box::new(Animation::open(&file.path, media.flip_v)?))
        }
        _ => gstreamer::open(media, pace),
    }
}

/// What a resource adds to the sound of a movie.
pub fn soundtrack(media: &Media) -> Played<Option<Box<dyn Sound>>> {
    match &media.source {
        _ if media.is_muted => Ok(None),
        MediaSource::Audio(location) => gstreamer::sound_file(location).map(Some),
        MediaSource::Video(Location::File(file)) if Animation::reads(&file.path) => Ok(None),
        MediaSource::Video(location) => gstreamer::sound_of_clip(location),
        _ => Ok(None),
    }
}

/// The files on this machine that a resource plays.
pub fn files_of(media: &Media) -> Vec<PathBuf> {
    match &media.source {
        MediaSource::Video(location) | MediaSource::Audio(location) => match location {
            Location::File(file) => vec![file.path.clone()],
            Location::Uri(uri) => gstreamer::file_at(uri).into_iter().collect(),
        },
        MediaSource::Sequence(sequence) => sequence.files().unwrap_or_default().into_values().collect(),
        MediaSource::Pipeline(description) => gstreamer::files_read_by(description),
        MediaSource::Webcam | MediaSource::Microphone => Vec::new(),
    }
}

/// The default is that of an export: every frame gets exactly its own media, and nothing is heard.
#[derive(Clone, Default)]
pub struct Pace {
    /// A frame takes what is ready, and devices give their newest.
    pub never_waits: bool,
    pub audience: Option<Audience>,
}

/// A window that the media play to.
#[derive(Clone)]
pub struct Audience {
    pub playhead: Playhead,
    /// Called from any thread when there is something new to show.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// What this machine's GStreamer has, of the elements that the program can use.
#[derive(serde::Serialize)]
pub struct Installed {
    pub version: String,
    pub found: Vec<&'static str>,
    pub missing: Vec<MissingElement>,
}

#[derive(serde::Serialize)]
pub struct MissingElement {
    pub element: &'static str,
    pub purpose: &'static str,
    pub advice: String,
}
