//! Takes the place of the `gstreamer` module in a build without the `media` feature.

use super::{Installed, Pace, Played, Playhead, Sound, Stream};
use crate::scene::Media;

const CAUSE: &str = "this grimoire was built without GStreamer; build it with the `media` feature";

pub(super) fn open(_: &Media, _: &Pace) -> Played<Box<dyn Stream>> {
    Err(CAUSE.into())
}

pub fn soundtrack(_: &Media) -> Played<Option<Box<dyn Sound>>> {
    Err(CAUSE.into())
}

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
