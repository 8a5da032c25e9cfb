//! Takes the place of the `gstreamer` module in a build without the `media` feature.

use super::{Installed, Pace, Played, Playhead, Sound, Stream};
use crate::input::picture::Undecodable;
use crate::scene::{Location, Media};

const CAUSE: &str = "this grimoire was built without GStreamer; build it with the `media` feature";

pub(super) fn open(_: &Media, _: &Pace) -> Played<Box<dyn Stream>> {
    Err(CAUSE.into())
}

pub fn sound_file(_: &Location) -> Played<Box<dyn Sound>> {
    Err(CAUSE.into())
}

pub fn sound_of_clip(_: &Location) -> Played<Option<Box<dyn Sound>>> {
    Err(CAUSE.into())
}

pub fn decode_avif(_: &[u8]) -> Result<image::DynamicImage, Undecodable> {
    Err(Undecodable::UnsupportedKind("AVIF, in a build without the `media` feature".into()))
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
