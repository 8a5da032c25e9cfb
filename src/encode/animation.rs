//! A looping GIF. Each frame has a palette of its own.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use image::RgbaImage;

use super::Compression;
use super::files::{Partial, unwritable};
use crate::source::Diagnostic;

pub struct Animation {
    partial: Partial,
    encoder: gif::Encoder<BufWriter<File>>,
    rate: f64,
    frames: u64,
}

fn plain<T>(outcome: Result<T, gif::EncodingError>) -> io::Result<T> {
    outcome.map_err(
        |error| if let gif::EncodingError::Io(error) = error { error } else { io::Error::other(error) },
    )
}

impl Animation {
    /// Browsers show a frame that lasts under a fiftieth of a second for a tenth.
    pub const MAX_RATE: f64 = 50.0;

    pub fn create(path: &Path, size: [u32; 2], rate: f64) -> Result<Self, Diagnostic> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            return Err(unwritable(path, "a GIF has at most 65535 pixels a side"));
        };
        let (partial, file) = Partial::create(path)?;
        let mut encoder = partial.check(plain(gif::Encoder::new(file, width, height, &[])))?;
        partial.check(plain(encoder.set_repeat(gif::Repeat::Infinite)))?;
        Ok(Self { partial, encoder, rate, frames: 0 })
    }

    /// The slow part, which needs no other frame.
    pub fn prepare(mut image: RgbaImage, compression: Compression) -> gif::Frame<'static> {
        for pixel in image.pixels_mut().filter(|pixel| pixel[3] < 128) {
            pixel.0 = [0; 4];
        }
        let speed = if compression == Compression::Best { 1 } else { 10 };
        let mut frame =
            gif::Frame::from_rgba_speed(image.width() as u16, image.height() as u16, &mut image, speed);
        frame.dispose = gif::DisposalMethod::Background;
        frame.make_lzw_pre_encoded();
        frame
    }

    pub fn push(&mut self, frame: gif::Frame) -> Result<(), Diagnostic> {
        // Delays are whole hundredths of a second, so they vary to keep the sum right.
        let [start, end] =
            [self.frames, self.frames + 1].map(|number| (100.0 * number as f64 / self.rate).round());
        self.frames += 1;
        let frame = gif::Frame { delay: (end - start) as u16, ..frame };
        self.partial.check(plain(self.encoder.write_lzw_pre_encoded_frame(&frame)))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.partial.check(plain(self.encoder.into_inner()).and_then(|mut file| file.flush()))?;
        self.partial.finish()
    }
}
