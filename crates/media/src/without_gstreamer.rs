//! Stubs for the `gstreamer` module, for a build without the `gstreamer` feature.

use image::RgbaImage;

use crate::decode::audio::Sound;
use crate::decode::picture::{Decoded, Undecodable};
use crate::decode::stream::{Installed, Played, Playhead, Stream};
use crate::decode::{Facts, Location, Media};

pub(crate) const CAUSE: &str = "this grimoire was built without GStreamer; build it with the `media` feature";

pub(crate) fn picture(_: &Media, _: bool) -> Played<Box<dyn Stream>> {
    Err(CAUSE.into())
}

pub(crate) fn microphone(_: bool) -> Played<Box<dyn Sound>> {
    Err(CAUSE.into())
}

pub(crate) fn sound_file(_: &Location, _: u32, _: bool) -> Played<Box<dyn Sound>> {
    Err(CAUSE.into())
}

pub(crate) fn sound_of_clip(_: &Location, _: u32, _: bool) -> Played<Option<Box<dyn Sound>>> {
    Err(CAUSE.into())
}

pub(crate) fn facts_of_clip(_: &Location) -> Played<Facts> {
    Err(CAUSE.into())
}

pub(crate) fn facts_of_sound(_: &Location) -> Played<Facts> {
    Err(CAUSE.into())
}

pub(crate) fn stored_rate(_: &Location) -> Option<u32> {
    None
}

pub(crate) fn clip_has_transparency(_: &Location) -> Played<bool> {
    Err(CAUSE.into())
}

pub(crate) fn decode_heif(_: &[u8]) -> Result<Decoded, Undecodable> {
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

pub enum LivePipeline {}

impl LivePipeline {
    pub fn new(_: &str, _: f64) -> Played<Self> {
        Err(CAUSE.into())
    }

    pub fn writes_files(&self) -> bool {
        match *self {}
    }

    pub fn push(&mut self, _: RgbaImage) -> Played<bool> {
        match *self {}
    }

    pub fn finish(self) {}
}

pub fn file_at(_: &str) -> Option<std::path::PathBuf> {
    None
}

pub(crate) fn files_read_by(_: &str) -> Vec<std::path::PathBuf> {
    Vec::new()
}

/// No pipeline can be built, so no pipeline needs permission.
pub fn unlisted_elements(_: &str) -> Option<std::collections::BTreeSet<String>> {
    None
}
