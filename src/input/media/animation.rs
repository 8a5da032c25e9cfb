//! Plays an animated GIF, PNG or WebP. It holds one frame, and decodes from the start to go back.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageFormat};

use super::{Cue, Played, Shown, Stream};
use crate::input::picture::{self, Undecodable};
use crate::input::{Facts, Length};
use crate::scene::PictureOptions;
use crate::source::describe_io;
use crate::texels::Pixels;

/// Browsers and ffmpeg show a frame for this long if it states a hundredth of a second or less.
const USUAL_DELAY: Duration = Duration::from_millis(100);
const SHORTEST_DELAY: Duration = Duration::from_millis(10);
const TOLERANCE_SECONDS: f64 = 1e-5;
const DEEP_APNG: &str = "an animated PNG can have only 8 bits a channel\n\
    ffmpeg can convert it: `ffmpeg -i FILE -c:v png out.mov`";

pub struct Animation {
    path: PathBuf,
    flips: bool,
    /// Those after the current one. A still picture has none.
    frames: Option<Frames<'static>>,
    current: Arc<Pixels>,
    /// The seconds of the file in which the current frame is shown.
    start: f64,
    end: f64,
    /// Known once the end has been seen.
    length: Option<f64>,
}

fn format_of(path: &Path) -> Option<ImageFormat> {
    let mut head = [0; 16];
    File::open(path).ok()?.read_exact(&mut head).ok()?;
    image::guess_format(&head).ok()
}

fn within_limits<T: ImageDecoder>(mut decoder: T) -> Result<T, Undecodable> {
    let (width, height) = decoder.dimensions();
    picture::check_size([width.into(), height.into()], 4)?;
    decoder.set_limits(picture::limits())?;
    Ok(decoder)
}

/// `None` for a still picture.
fn frames_of(path: &Path) -> Result<Option<Frames<'static>>, Undecodable> {
    let file = BufReader::new(File::open(path).map_err(|error| Undecodable::Other(describe_io(&error)))?);
    Ok(match format_of(path) {
        Some(ImageFormat::Gif) => Some(within_limits(GifDecoder::new(file)?)?.into_frames()),
        Some(ImageFormat::Png) => {
            let decoder = within_limits(PngDecoder::new(file)?)?;
            let is_deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
            if decoder.is_apng()? && is_deep {
                return Err(Undecodable::Other(DEEP_APNG.into()));
            }
            if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None }
        }
        _ => {
            let decoder = within_limits(WebPDecoder::new(file)?)?;
            decoder.has_animation().then(|| decoder.into_frames())
        }
    })
}

fn pixels(picture: DynamicImage, flips: bool) -> Arc<Pixels> {
    let texels = picture::plane(picture, PictureOptions { flip_v: false, ..PictureOptions::UPRIGHT });
    Arc::new(Pixels { is_flipped: flips, ..texels.into() })
}

/// The next frame, and its seconds.
fn next(frames: &mut Frames, flips: bool) -> Played<Option<(Arc<Pixels>, f64)>> {
    let Some(frame) = frames.next() else { return Ok(None) };
    let frame = frame.map_err(|error| Undecodable::from(error).to_string())?;
    // A `Duration` would round a thirtieth of a second.
    let (milliseconds, divisor) = frame.delay().numer_denom_ms();
    let stated = f64::from(milliseconds) / f64::from(divisor) / 1e3;
    let is_unstated = stated == 0.0 || stated == SHORTEST_DELAY.as_secs_f64();
    let seconds = if is_unstated { USUAL_DELAY.as_secs_f64() } else { stated };
    Ok(Some((pixels(frame.into_buffer().into(), flips), seconds)))
}

impl Animation {
    pub fn reads(path: &Path) -> bool {
        matches!(format_of(path), Some(ImageFormat::Gif | ImageFormat::Png | ImageFormat::WebP))
    }

    pub fn open(path: &Path, flips: bool) -> Played<Self> {
        let mut frames = frames_of(path).map_err(|cause| cause.to_string())?;
        let (current, end) = match &mut frames {
            Some(frames) => next(frames, flips)?.ok_or("it holds no picture")?,
            None => {
                let bytes = std::fs::read(path).map_err(|error| describe_io(&error))?;
                let still = picture::decode(path, &bytes).map_err(|cause| cause.to_string())?;
                (pixels(still, flips), f64::INFINITY)
            }
        };
        Ok(Self { path: path.into(), flips, frames, current, start: 0.0, end, length: None })
    }

    /// Returns false at the end.
    fn advance(&mut self) -> Played<bool> {
        let Some(frames) = &mut self.frames else { return Ok(false) };
        let Some((pixels, seconds)) = next(frames, self.flips)? else { return Ok(false) };
        self.current = pixels;
        self.start = self.end;
        self.end += seconds;
        Ok(true)
    }
}

/// `None` unless it is one of these with more than one picture. Its rate is that of the briefest.
pub fn facts_of_animation(path: &Path) -> Played<Option<Facts>> {
    if !Animation::reads(path) || frames_of(path).map_err(|cause| cause.to_string())?.is_none() {
        return Ok(None);
    }
    let mut animation = Animation::open(path, false)?;
    let mut briefest = animation.end;
    while animation.advance()? {
        briefest = briefest.min(animation.end - animation.start);
    }
    let size = Some(animation.current.size);
    let rate = Some((1e3 / briefest).round() / 1e3);
    let facts = Facts { size, rate, length: Some(Length::Seconds(animation.end)), ..Facts::default() };
    Ok(Some(facts).filter(|_| animation.start > 0.0))
}

impl Stream for Animation {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        let time = cue.time.max(0.0) + TOLERANCE_SECONDS;
        let position = self.length.map_or(time, |length| time % length);
        if position < self.start {
            *self = Self { length: self.length, ..Self::open(&self.path, self.flips)? };
        }
        while position >= self.end {
            if !self.advance()? {
                self.length = Some(self.end);
                return self.show(cue);
            }
        }
        Ok(Shown::new(self.current.clone(), (position - TOLERANCE_SECONDS).max(0.0)))
    }

    fn length(&self, _: f64) -> Option<f64> {
        self.length
    }
}
