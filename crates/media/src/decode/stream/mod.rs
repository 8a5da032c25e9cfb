//! Plays video, sound and devices, each on a [`Player`]'s thread.
//!
//! Media follow the scene's time, so pausing or seeking the scene also pauses or seeks them. This folder opens the
//! right reader for a resource, and applies its cut.

mod cut;
mod player;
mod playhead;
mod thread;
mod whole_sound;

use std::path::PathBuf;
use std::sync::Arc;

use super::audio::sound::amplified;
use super::audio::{AudioStream, EnvelopeFollower, SAMPLE_RATE, Sound, Tap};
use super::video::animation::AnimationStream;
use super::video::sequence::SequenceStream;
use super::{Media, MediaLocation, MediaSource};
use crate::gstreamer::{self, Speaker};
use crate::texels::Pixels;
use crate::{Error, Result, code};
use cut::{cut_picture, cut_sound};

pub use player::{Player, placeholder};
pub use playhead::Playhead;
pub use thread::{JoinOnDrop, TIME_TO_CLOSE};
pub use whole_sound::{WholeSound, whole_sound};

/// A request for the media's contents at one time.
#[derive(Clone, Copy)]
pub struct Cue {
    pub time: f64,
    /// The scene's frames per second.
    pub rate: f64,
    /// Whether this is a new frame, as opposed to the same frame drawn again.
    pub advances: bool,
    /// Whether to drop all state from earlier frames.
    pub restarts: bool,
}

/// The contents of one resource at a cue.
#[derive(Clone)]
pub struct MediaFrame {
    /// Stays the same `Arc` while the picture does not change.
    pub pixels: Arc<Pixels>,
    /// The position within the file, in seconds.
    pub time: f64,
    /// The length in seconds that a clip declares, or else zero.
    pub duration: f64,
    /// The frame rate that a clip declares, or else zero.
    pub rate: f64,
    /// A pixel's width over its height, as a player would show it.
    pub pixel_aspect: f64,
    /// The level of the resource's frequency band, if it has one.
    pub level: f64,
}

impl MediaFrame {
    pub fn new(pixels: Arc<Pixels>, time: f64) -> Self {
        Self { pixels, time, duration: 0.0, rate: 0.0, pixel_aspect: 1.0, level: 0.0 }
    }
}

/// An open resource. Calls may block, so each stream lives on a thread of its own.
pub(crate) trait Stream {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame>;

    /// Does work for the next cue ahead of time, while the frame that was just shown is drawn.
    fn work_ahead(&mut self) {}

    /// The length in seconds, once the end has been reached. `rate` is the scene's frame rate.
    fn length(&self, _rate: f64) -> Option<f64> {
        None
    }

    /// Why the resource may not look as the user expects, in words that can follow the resource's name.
    fn warning(&self) -> Option<Error> {
        None
    }
}

/// A stream whose contents never change.
struct Still(MediaFrame);

impl Stream for Still {
    fn show(&mut self, _: Cue) -> Result<MediaFrame> {
        Ok(self.0.clone())
    }
}

fn open(media: &Media, pace: &PlaybackOptions) -> Result<Box<dyn Stream>> {
    if let MediaSource::Placeholder { .. } = media.source {
        return Ok(Box::new(Still(player::placeholder(media))));
    }
    let playhead = match &pace.audience {
        Some(audience) if !media.is_muted => Some(audience.playhead.clone()),
        _ => None,
    };
    if !media.gives_picture() {
        let is_microphone = media.source == MediaSource::Microphone;
        let sound = match &pace.microphone {
            Some(tap) if is_microphone => Box::new(tap.clone()),
            _ => sound_of(media, SAMPLE_RATE, pace.is_realtime)?
                .ok_or_else(|| Error::new(code::MISSING_CONTENT, "the clip that it follows has no sound"))?,
        };
        return Ok(match media.band {
            Some(band) => Box::new(EnvelopeFollower::new(sound, band)),
            None => Box::new(AudioStream::new(media, sound, if is_microphone { None } else { playhead })),
        });
    }
    let picture = cut_picture(picture_of(media, pace.is_realtime)?, media.cut);
    let Some(playhead) = playhead else { return Ok(picture) };
    let sound = sound_of(media, SAMPLE_RATE, true)?;
    let speaker = sound.map(|sound| Speaker::new(amplified(sound, media.volume), playhead));
    Ok(Box::new(WithSound { picture, _speaker: speaker }))
}

/// A picture stream whose sound plays until the stream is dropped.
struct WithSound {
    picture: Box<dyn Stream>,
    _speaker: Option<Speaker>,
}

impl Stream for WithSound {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        self.picture.show(cue)
    }

    fn work_ahead(&mut self) {
        self.picture.work_ahead();
    }

    fn warning(&self) -> Option<Error> {
        self.picture.warning()
    }
}

/// Opens the picture of the whole file, ignoring the cut.
fn picture_of(media: &Media, is_realtime: bool) -> Result<Box<dyn Stream>> {
    match &media.source {
        MediaSource::Sequence(sequence) => {
            Ok(Box::new(SequenceStream::open(sequence, media.picture_options())?))
        }
        MediaSource::Video(MediaLocation::File(file)) if AnimationStream::reads(&file.path) => {
            Ok(Box::new(AnimationStream::open(&file.path, media.picture_options())?))
        }
        _ => gstreamer::picture(media, is_realtime),
    }
}

/// The file or the address that a resource's sound would come from.
fn sound_location(media: &Media) -> Option<&MediaLocation> {
    match &media.source {
        MediaSource::Video(MediaLocation::File(file)) if AnimationStream::reads(&file.path) => None,
        MediaSource::Video(location) | MediaSource::Audio(location) => Some(location),
        _ => None,
    }
}

/// Opens a resource's sound with its cut applied, but not its volume. `None` if the resource has no sound.
fn sound_of(media: &Media, rate: u32, is_realtime: bool) -> Result<Option<Box<dyn Sound>>> {
    let whole = match (&media.source, sound_location(media)) {
        (MediaSource::Microphone, _) => Some(gstreamer::microphone(is_realtime)?),
        (MediaSource::Audio(_), Some(location)) => Some(gstreamer::sound_file(location, rate, is_realtime)?),
        (_, Some(location)) => gstreamer::sound_of_clip(location, rate, is_realtime)?,
        (_, None) => None,
    };
    Ok(whole.map(|sound| cut_sound(sound, media.cut, rate)))
}

/// Whether a resource could add to the sound of a movie.
pub fn may_be_heard(media: &Media) -> bool {
    !media.is_muted && sound_location(media).is_some()
}

/// The sound that a resource adds to an exported movie, at `rate` samples per second.
pub fn soundtrack(media: &Media, rate: u32) -> Result<Option<Box<dyn Sound>>> {
    if !may_be_heard(media) {
        return Ok(None);
    }
    Ok(sound_of(media, rate, false)?.map(|sound| amplified(sound, media.volume)))
}

/// The sample rate that a resource's sound is stored at. `None` if the sound is muted, missing or unplayable.
pub fn soundtrack_rate(media: &Media) -> Option<u32> {
    if media.is_muted {
        return None;
    }
    gstreamer::stored_rate(sound_location(media)?)
}

/// The files on this machine that a resource plays.
pub fn files_of(media: &Media) -> Vec<PathBuf> {
    match &media.source {
        MediaSource::Video(location) | MediaSource::Audio(location) => match location {
            MediaLocation::File(file) => vec![file.path.clone()],
            MediaLocation::Uri(uri) => gstreamer::file_at(uri).into_iter().collect(),
        },
        MediaSource::Sequence(sequence) => sequence.files().unwrap_or_default().into_values().collect(),
        MediaSource::Pipeline(description) => gstreamer::files_read_by(description),
        MediaSource::Webcam | MediaSource::Microphone | MediaSource::Placeholder { .. } => Vec::new(),
    }
}

/// How media are played. The default suits an export: each frame waits for exactly its own media, and the speakers are
/// silent.
#[derive(Clone, Default)]
pub struct PlaybackOptions {
    /// Whether playback is in real time: a frame takes what is ready, and devices give their newest data.
    pub is_realtime: bool,
    pub audience: Option<WindowOutput>,
    /// If set, microphone resources read this tap instead of the device.
    pub microphone: Option<Tap>,
}

/// A window that the media play to.
#[derive(Clone)]
pub struct WindowOutput {
    pub playhead: Playhead,
    /// Called from any thread when there is something new to show.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// Which of the elements that grimoire can use are in this machine's GStreamer.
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
