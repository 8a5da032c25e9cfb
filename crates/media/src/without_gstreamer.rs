//! Stubs for the `gstreamer` module, for a build without the `gstreamer` feature.

use image::RgbaImage;

use crate::decode::audio::Sound;
use crate::decode::picture::{Decoded, Undecodable};
use crate::decode::stream::{Installed, Playhead, Stream};
use crate::decode::{Media, MediaInfo, MediaLocation};
use crate::{Error, Result, code};

pub(crate) fn unavailable() -> Error {
    Error::new(
        code::NO_GSTREAMER,
        "this grimoire was built without GStreamer; build it with the `media` feature",
    )
}

pub(crate) fn picture(_: &Media, _: bool) -> Result<Box<dyn Stream>> {
    Err(unavailable())
}

pub(crate) fn microphone(_: bool) -> Result<Box<dyn Sound>> {
    Err(unavailable())
}

pub(crate) fn sound_file(_: &MediaLocation, _: u32, _: bool) -> Result<Box<dyn Sound>> {
    Err(unavailable())
}

pub(crate) fn sound_of_clip(_: &MediaLocation, _: u32, _: bool) -> Result<Option<Box<dyn Sound>>> {
    Err(unavailable())
}

pub(crate) fn facts_of_clip(_: &MediaLocation) -> Result<MediaInfo> {
    Err(unavailable())
}

pub(crate) fn facts_of_sound(_: &MediaLocation) -> Result<MediaInfo> {
    Err(unavailable())
}

pub(crate) fn stored_rate(_: &MediaLocation) -> Option<u32> {
    None
}

pub(crate) fn clip_has_transparency(_: &MediaLocation) -> Result<bool> {
    Err(unavailable())
}

pub(crate) fn decode_heif(_: &[u8]) -> Result<Decoded, Undecodable> {
    let error = Undecodable::UnsupportedKind("AVIF or HEIC, in a build without the `media` feature".into());
    Err(Undecodable::Other(Error { code: code::NO_GSTREAMER, ..error.into() }))
}

pub fn mp3(_: &[crate::decode::audio::Stereo], _: u32) -> Result<Vec<u8>> {
    Err(unavailable())
}

#[cfg(feature = "encoders")]
pub fn copy_vp9(
    _: &crate::decode::Asset,
    _: crate::colour::Colorspace,
    _: &crate::encode::MovieSettings,
) -> Option<Vec<u8>> {
    None
}

pub fn silence_libraries() {}

pub fn installed() -> Result<Installed> {
    Err(unavailable())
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

    pub fn error(&self) -> Option<Error> {
        Some(unavailable())
    }
}

pub enum LivePipeline {}

impl LivePipeline {
    pub fn new(_: &str, _: f64) -> Result<Self> {
        Err(unavailable())
    }

    pub fn writes_files(&self) -> bool {
        match *self {}
    }

    pub fn push(&mut self, _: RgbaImage, _: [u32; 2]) -> Result<bool> {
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
