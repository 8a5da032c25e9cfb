//! Takes the place of the `gstreamer` module in a build without the `media` feature.

use crate::decode::audio::Sound;
use crate::decode::picture::{Decoded, Undecodable};
use crate::decode::stream::{Installed, Played, Playhead, Stream};
use crate::decode::{Facts, Location, Media};

const CAUSE: &str = "this grimoire was built without GStreamer; build it with the `media` feature";

pub(super) fn picture(_: &Media, _: bool) -> Played<Box<dyn Stream>> {
    Err(CAUSE.into())
}

pub fn microphone(_: bool) -> Played<Box<dyn Sound>> {
    Err(CAUSE.into())
}

pub fn sound_file(_: &Location, _: u32, _: bool) -> Played<Box<dyn Sound>> {
    Err(CAUSE.into())
}

pub fn sound_of_clip(_: &Location, _: u32, _: bool) -> Played<Option<Box<dyn Sound>>> {
    Err(CAUSE.into())
}

pub fn facts_of_clip(_: &Location) -> Played<Facts> {
    Err(CAUSE.into())
}

pub fn facts_of_sound(_: &Location) -> Played<Facts> {
    Err(CAUSE.into())
}

pub fn stored_rate(_: &Location) -> Option<u32> {
    None
}

pub fn clip_has_transparency(_: &Location) -> Played<bool> {
    Err(CAUSE.into())
}

pub fn decode_heif(_: &[u8]) -> Result<Decoded, Undecodable> {
    Err(Undecodable::UnsupportedKind("AVIF or HEIC, in a build without the `media` feature".into()))
}

pub fn silence_libraries() {}

pub fn installed() -> Played<Installed> {
    Err(CAUSE.into())
}

pub fn beside_main_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

pub struct Speaker;

impl Speaker {
    pub fn new(_: Box<dyn Sound>, _: Playhead) -> Self {
        Self
    }

    pub fn change_to(&self, _: Box<dyn Sound>) {}

    pub fn fault(&self) -> Option<&str> {
        Some(CAUSE)
    }
}

pub fn file_at(_: &str) -> Option<std::path::PathBuf> {
    None
}

pub fn files_read_by(_: &str) -> Vec<std::path::PathBuf> {
    Vec::new()
}

/// No pipeline can be built, so none needs permission.
pub fn unlisted_elements(_: &str) -> Option<std::collections::BTreeSet<String>> {
    None
}
