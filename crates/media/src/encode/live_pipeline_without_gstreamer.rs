//! Takes the place of the `live_pipeline` module in a build without the `media` feature.

use image::RgbaImage;

use crate::decode::stream::Played;

pub enum LivePipeline {}

impl LivePipeline {
    pub fn new(_: &str, _: f64) -> Played<Self> {
        Err("this grimoire was built without GStreamer; build it with the `media` feature".into())
    }

    pub fn writes_files(&self) -> bool {
        match *self {}
    }

    pub fn push(&mut self, _: RgbaImage) -> Played<bool> {
        match *self {}
    }

    pub fn finish(self) {}
}
