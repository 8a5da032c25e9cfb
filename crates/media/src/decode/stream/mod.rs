//! Video, sound and devices. Media follow the scene's time, so whatever moves that moves them too.

mod awaited;
mod cut;
mod player;
mod playhead;

use std::path::PathBuf;
use std::sync::Arc;

use super::audio::sound::amplified;
use super::audio::{Follower, Listener, SAMPLE_RATE, Sound, Tap};
use super::video::animation::Animation;
use super::video::flipbook::Flipbook;
use super::{Location, Media, MediaSource};
use crate::gstreamer::{self, Speaker};
use crate::texels::Pixels;
use cut::{cut_picture, cut_sound};

pub use awaited::{AwaitedThread, TIME_TO_CLOSE};
pub use player::Player;
pub use playhead::Playhead;

/// The error is the cause, in words that can follow "cannot play it: ".
pub type Played<T> = Result<T, String>;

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

/// What one resource holds at a cue.
#[derive(Clone)]
pub struct Shown {
    /// The same allocation for as long as the picture stays the same.
    pub pixels: Arc<Pixels>,
    /// The position within the file.
    pub time: f64,
    /// What a clip states of its length in seconds and of its frames in each, or else zero.
    pub duration: f64,
    pub rate: f64,
    /// A pixel's width over its height, as a player would show it.
    pub pixel_aspect: f64,
    /// That of the band which it was opened for, if any.
    pub level: f64,
}

impl Shown {
    pub fn new(pixels: Arc<Pixels>, time: f64) -> Self {
        Self { pixels, time, duration: 0.0, rate: 0.0, pixel_aspect: 1.0, level: 0.0 }
    }
}

/// An open resource. Its calls may block, so it lives on a thread of its own.
pub(crate) trait Stream {
    fn show(&mut self, cue: Cue) -> Played<Shown>;

    /// In seconds, once its end has been met. `rate` is that of the cues.
    fn length(&self, _rate: f64) -> Option<f64> {
        None
    }

    /// Why it may not look as the user expects, in words that can follow its name. Further lines are advice.
    fn caution(&self) -> Option<String> {
        None
    }
}

/// A stream that shows the same at any time.
struct Still(Shown);

impl Stream for Still {
    fn show(&mut self, _: Cue) -> Played<Shown> {
        Ok(self.0.clone())
    }
}

fn open(media: &Media, pace: &Pace) -> Played<Box<dyn Stream>> {
    if let MediaSource::Placeholder { .. } = media.source {
        return Ok(Box::new(Still(player::placeholder(media))));
    }
    let audience = pace.audience.as_ref().filter(|_| !media.is_muted);
    let playhead = audience.map(|audience| audience.playhead.clone());
    if !media.gives_picture() {
        let sound = match pace.microphone.clone().filter(|_| media.source == MediaSource::Microphone) {
            Some(tap) => Box::new(tap),
            None => sound_of(media, SAMPLE_RATE, pace.never_waits)?
                .ok_or("the clip that it follows has no sound")?,
        };
        return Ok(match media.band {
            Some(band) => Box::new(Follower::new(sound, band)),
            None => Box::new(Listener::new(
                media,
                sound,
                playhead.filter(|_| media.source != MediaSource::Microphone),
            )),
        });
    }
    let picture = cut_picture(picture_of(media, pace.never_waits)?, media.cut);
    let Some(playhead) = playhead else { return Ok(picture) };
    let sound = sound_of(media, SAMPLE_RATE, true)?;
    let speaker = sound.map(|sound| Speaker::new(amplified(sound, media.volume), playhead));
    Ok(Box::new(WithSound { picture, _speaker: speaker }))
}

/// A picture whose sound plays for as long as it is open.
struct WithSound {
    picture: Box<dyn Stream>,
    _speaker: Option<Speaker>,
}

impl Stream for WithSound {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        self.picture.show(cue)
    }

    fn caution(&self) -> Option<String> {
        self.picture.caution()
    }
}

/// All of the file, whatever its cut.
fn picture_of(media: &Media, is_hurried: bool) -> Played<Box<dyn Stream>> {
    match &media.source {
        MediaSource::Sequence(sequence) => Ok(Box::new(Flipbook::open(sequence, media.picture_options())?)),
        MediaSource::Video(Location::File(file)) if Animation::reads(&file.path) => {
            Ok(Box::new(Animation::open(&file.path, media.picture_options())?))
        }
        _ => gstreamer::picture(media, is_hurried),
    }
}

/// The file or the address that a resource's sound would come from.
fn sound_location(media: &Media) -> Option<&Location> {
    match &media.source {
        MediaSource::Video(Location::File(file)) if Animation::reads(&file.path) => None,
        MediaSource::Video(location) | MediaSource::Audio(location) => Some(location),
        _ => None,
    }
}

/// As it is cut, and at its own loudness. `None` if it has none.
fn sound_of(media: &Media, rate: u32, is_hurried: bool) -> Played<Option<Box<dyn Sound>>> {
    let whole = match (&media.source, sound_location(media)) {
        (MediaSource::Microphone, _) => Some(gstreamer::microphone(is_hurried)?),
        (MediaSource::Audio(_), Some(location)) => Some(gstreamer::sound_file(location, rate, is_hurried)?),
        (_, Some(location)) => gstreamer::sound_of_clip(location, rate, is_hurried)?,
        (_, None) => None,
    };
    Ok(whole.map(|sound| cut_sound(sound, media.cut, rate)))
}

/// Whether a resource could add to the sound of a movie.
pub fn may_be_heard(media: &Media) -> bool {
    !media.is_muted && sound_location(media).is_some()
}

/// What a resource adds to the sound of a movie, with so many samples in a second.
pub fn soundtrack(media: &Media, rate: u32) -> Played<Option<Box<dyn Sound>>> {
    if !may_be_heard(media) {
        return Ok(None);
    }
    Ok(sound_of(media, rate, false)?.map(|sound| amplified(sound, media.volume)))
}

/// The rate that it is stored with. `None` if there is no soundtrack, or it cannot be played.
pub fn soundtrack_rate(media: &Media) -> Option<u32> {
    gstreamer::stored_rate(sound_location(media).filter(|_| !media.is_muted)?)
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
        MediaSource::Webcam | MediaSource::Microphone | MediaSource::Placeholder { .. } => Vec::new(),
    }
}

/// The default is that of an export: every frame gets exactly its own media, and nothing is heard.
#[derive(Clone, Default)]
pub struct Pace {
    /// A frame takes what is ready, and devices give their newest.
    pub never_waits: bool,
    pub audience: Option<Audience>,
    /// It takes the place of the device.
    pub microphone: Option<Tap>,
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
