//! Plays an animated GIF, PNG or WebP. Only one frame is kept, so going back decodes again from the start.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageFormat};

use crate::colour::Colour;
use crate::decode::picture::{self, Decoded, PictureOptions, Undecodable};
use crate::decode::stream::{Cue, MediaFrame, Stream};
use crate::decode::{Length, MediaInfo, Transparency};
use crate::texels::Pixels;
use crate::{Error, Result, code};

/// Browsers and ffmpeg use this delay for a frame that declares a delay of 0 or 10 ms.
const USUAL_DELAY: Duration = Duration::from_millis(100);
const SHORTEST_DELAY: Duration = Duration::from_millis(10);
const TOLERANCE_SECONDS: f64 = 1e-5;

pub struct AnimationStream {
    path: PathBuf,
    options: PictureOptions,
    /// The frames after the current frame. `None` for a still picture.
    frames: Option<FrameDecoder>,
    current: Arc<Pixels>,
    /// The current frame is shown from `start` to `end`, in seconds of the file.
    start: f64,
    end: f64,
    /// The file's length in seconds, once its end has been reached.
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

/// The frames that are still to be decoded.
struct FrameDecoder {
    frames: Frames<'static>,
    colour: Colour,
}

impl FrameDecoder {
    /// `None` for a still picture.
    fn open(path: &Path) -> Result<Option<Self>, Undecodable> {
        let file = BufReader::new(File::open(path).map_err(Error::unreadable)?);
        let (frames, colour) = match format_of(path) {
            Some(ImageFormat::Gif) => {
                (within_limits(GifDecoder::new(file)?)?.into_frames(), Colour::UNTAGGED)
            }
            Some(ImageFormat::Png) => {
                let decoder = within_limits(PngDecoder::new(file)?)?;
                if !decoder.is_apng()? {
                    return Ok(None);
                }
                if crate::colour::is_deep(decoder.color_type()) {
                    return Err(Undecodable::Other(
                        Error::unsupported("an animated PNG can have only 8 bits a channel")
                            .note("ffmpeg can convert it: `ffmpeg -i FILE -c:v png out.mov`"),
                    ));
                }
                let colour =
                    picture::colour_of_png(BufReader::new(File::open(path).map_err(Error::unreadable)?));
                (decoder.apng()?.into_frames(), colour)
            }
            _ => {
                let mut decoder = within_limits(WebPDecoder::new(file)?)?;
                if !decoder.has_animation() {
                    return Ok(None);
                }
                let colour = decoder.icc_profile()?.and_then(|profile| Colour::from_profile(&profile));
                (decoder.into_frames(), colour.unwrap_or(Colour::UNTAGGED))
            }
        };
        Ok(Some(Self { frames, colour }))
    }

    /// The next frame, and its duration in seconds.
    fn next(&mut self) -> Result<Option<(Decoded, f64)>> {
        let Some(frame) = self.frames.next() else { return Ok(None) };
        let frame = frame.map_err(Undecodable::from)?;
        // A `Duration` would round a thirtieth of a second.
        let (milliseconds, divisor) = frame.delay().numer_denom_ms();
        let stated = f64::from(milliseconds) / f64::from(divisor) / 1e3;
        let is_unstated = stated == 0.0 || stated == SHORTEST_DELAY.as_secs_f64();
        let seconds = if is_unstated { USUAL_DELAY.as_secs_f64() } else { stated };
        Ok(Some((Decoded { pixels: frame.into_buffer().into(), colour: self.colour.clone() }, seconds)))
    }
}

fn pixels(picture: Decoded, options: PictureOptions) -> Arc<Pixels> {
    let texels = picture::plane(picture, PictureOptions { flip_v: false, ..options });
    Arc::new(Pixels { is_flipped: options.flip_v, ..texels.into() })
}

impl AnimationStream {
    pub fn reads(path: &Path) -> bool {
        matches!(format_of(path), Some(ImageFormat::Gif | ImageFormat::Png | ImageFormat::WebP))
    }

    pub fn open(path: &Path, options: PictureOptions) -> Result<Self> {
        let mut frames = FrameDecoder::open(path)?;
        let (first, end) = match &mut frames {
            Some(frames) => {
                frames.next()?.ok_or_else(|| Error::new(code::MISSING_CONTENT, "it holds no picture"))?
            }
            None => (picture::read_file(path)?, f64::INFINITY),
        };
        Ok(Self {
            path: path.into(),
            options,
            frames,
            current: pixels(first, options),
            start: 0.0,
            end,
            length: None,
        })
    }

    /// Moves to the next frame. Returns false at the end.
    fn advance(&mut self) -> Result<bool> {
        let Some(frames) = &mut self.frames else { return Ok(false) };
        let Some((picture, seconds)) = frames.next()? else { return Ok(false) };
        self.current = pixels(picture, self.options);
        self.start = self.end;
        self.end += seconds;
        Ok(true)
    }
}

/// Probes an animated GIF, PNG or WebP. `None` for other files and for single frames. The shortest frame sets the rate.
pub fn facts_of_animation(path: &Path) -> Result<Option<MediaInfo>> {
    if !AnimationStream::reads(path) {
        return Ok(None);
    }
    let Some(mut decoder) = FrameDecoder::open(path)? else {
        return Ok(None);
    };
    let mut facts = MediaInfo::default();
    let mut durations = Vec::new();
    while let Some((picture, seconds)) = decoder.next()? {
        facts.size = Some([picture.pixels.width(), picture.pixels.height()]);
        if picture.has_transparency() {
            facts.transparency = Transparency::Some;
        }
        durations.push(seconds);
    }
    let briefest = durations.iter().copied().fold(f64::INFINITY, f64::min);
    facts.rate = Some((1e3 / briefest).round() / 1e3);
    facts.length = Some(Length::Seconds(durations.iter().sum()));
    Ok((durations.len() > 1).then_some(facts))
}

impl Stream for AnimationStream {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let time = cue.time.max(0.0) + TOLERANCE_SECONDS;
        let position = self.length.map_or(time, |length| time % length);
        if position < self.start {
            *self = Self { length: self.length, ..Self::open(&self.path, self.options)? };
        }
        while position >= self.end {
            if !self.advance()? {
                self.length = Some(self.end);
                return self.show(cue);
            }
        }
        Ok(MediaFrame::new(self.current.clone(), (position - TOLERANCE_SECONDS).max(0.0)))
    }

    fn length(&self, _: f64) -> Option<f64> {
        self.length
    }
}
