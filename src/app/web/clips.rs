//! Packs moving pictures: frame by frame if they are small, and otherwise as a movie.

use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::LIMIT_EXCEEDED;
use grimoire_media::code::MISSING_PLUGIN;
use grimoire_media::decode::stream::{Cue, MediaFrame, PlaybackOptions, Player, TIME_TO_CLOSE, files_of};
use grimoire_media::decode::{Cut, InputFile, Length, Media, MediaSource};
use grimoire_media::encode::{Container, Metadata, MovieSettings, copy_vp9, start_movie};
use grimoire_media::texels::{Pixels, Precision};
use half::f16;
use image::{DynamicImage, Rgb, RgbImage, RgbaImage, imageops};
use serde_json::{Value, json};

use super::blobs::Blob;
use super::packer::{MAX_MINUTES, Packer, temporary_file_error, total_bytes};
use super::pictures::{EXACT, blob_of, shape_of, texels_of};
use crate::render::unplayable;
use crate::scene::Resource;

/// A browser holds all of an exact clip's frames in memory.
const MAX_EXACT_TEXEL_BYTES: usize = 256 << 20;
/// A clip whose frames differ in length, such as a GIF, is looked at this many times a second.
const SCAN_RATE: f64 = 1000.0;
const MAX_MOVIE_RATE: f64 = 120.0;
/// Encoders take no shorter side.
const LEAST_MOVIE_SIDE: u32 = 16;

/// Reads the frames of a clip's cut at a fixed rate, as a renderer would get them.
struct FrameReader<'a> {
    resource: &'a Resource,
    player: Option<Player>,
    /// The clip's cut. Once the file has ended, `end` is no later than that.
    cut: Cut,
    scene_rate: f64,
    rate: f64,
    /// The number of the next frame within the file.
    next: u64,
}

impl<'a> FrameReader<'a> {
    fn new(resource: &'a Resource, media: &Media, scene_rate: f64) -> Self {
        let whole = Media { cut: Cut::WHOLE, is_optional: false, ..media.clone() };
        let player = Some(Player::start(whole, PlaybackOptions::default()));
        Self { resource, player, cut: media.cut, scene_rate, rate: 1.0, next: 0 }
    }

    fn frame_at(&mut self, time: f64) -> grimoire_media::Result<MediaFrame> {
        let player = self.player.as_mut().expect("only dropping takes the player");
        player.send(Cue { time, rate: self.scene_rate, advances: true, restarts: false });
        player.receive(None);
        let error = || player.latest.error.clone().expect("a player has a frame or an error");
        player.latest.shown.clone().ok_or_else(error)
    }

    fn rewind(&mut self, rate: f64) {
        self.rate = rate;
        self.next = (self.cut.start * rate + 1e-6) as u64;
    }

    /// The next frame, with its time in the file. `None` after the last.
    fn next(&mut self) -> Result<Option<(f64, Arc<Pixels>)>, Diagnostic> {
        let time = self.next as f64 / self.rate;
        if time >= self.cut.end - 1e-9 {
            return Ok(None);
        }
        if time - self.cut.start > 60.0 * f64::from(MAX_MINUTES) {
            return Err(too_long(self.resource));
        }
        let frame = self.frame_at(time).map_err(|cause| unplayable(self.resource, &cause))?;
        let has_looped = frame.time < time - 0.5 / self.rate;
        if has_looped {
            self.cut.end = time - frame.time;
            return Ok(None);
        }
        self.next += 1;
        Ok(Some((time, frame.pixels)))
    }
}

impl Drop for FrameReader<'_> {
    fn drop(&mut self) {
        if let Some(player) = self.player.take() {
            player.close(Instant::now() + TIME_TO_CLOSE);
        }
    }
}

fn too_long(resource: &Resource) -> Diagnostic {
    let message =
        format!("cannot pack `{}`: it is longer than the limit of {MAX_MINUTES} minutes", resource.name);
    Diagnostic::error(LIMIT_EXCEEDED, message).at(resource.span).note("`start` and `end` choose a part")
}

/// A frame as bytes, with its rows in the order of its texture.
fn as_bytes(pixels: &Pixels) -> RgbaImage {
    let texels = texels_of(pixels);
    let byte = |level: f32| (level * 255.0).round() as u8;
    let levels: Vec<u8> = match texels.precision {
        Precision::U8 => texels.bytes,
        Precision::F16 => {
            texels.bytes.as_chunks().0.iter().map(|half| byte(f16::from_le_bytes(*half).into())).collect()
        }
        Precision::F32 => {
            texels.bytes.as_chunks().0.iter().map(|float| byte(f32::from_le_bytes(*float))).collect()
        }
    };
    RgbaImage::from_raw(pixels.size[0], pixels.size[1], levels).expect("a clip's frames have four channels")
}

/// Where a clip's frames lie in those of its movie. No movie that all browsers play has alpha, so that goes below the colours.
#[derive(Clone, Copy)]
struct MovieLayout {
    size: [u32; 2],
    has_alpha: bool,
}

impl MovieLayout {
    fn padded(self) -> [u32; 2] {
        self.size.map(|side| side.max(LEAST_MOVIE_SIDE).next_multiple_of(2))
    }

    fn movie_size(self) -> [u32; 2] {
        let [width, height] = self.padded();
        [width, if self.has_alpha { 2 * height } else { height }]
    }

    fn arrange(self, pixels: &Pixels) -> DynamicImage {
        let [width, height] = self.size;
        let mut frame = as_bytes(pixels);
        if pixels.size != self.size {
            frame = imageops::resize(&frame, width, height, imageops::FilterType::Triangle);
        }
        let [movie_width, movie_height] = self.movie_size();
        let alpha_row = self.padded()[1];
        let pixel = |x: u32, y: u32| {
            let [red, green, blue, alpha] = frame[(x.min(width - 1), (y % alpha_row).min(height - 1))].0;
            Rgb(if y < alpha_row { [red, green, blue] } else { [alpha; 3] })
        };
        RgbImage::from_fn(movie_width, movie_height, pixel).into()
    }
}

impl Packer<'_> {
    /// A clip that no pass samples is packed without its pixels. `None` for an optional clip that cannot be played.
    pub fn clip(
        &mut self,
        resource: &Resource,
        media: &Media,
        is_sampled: bool,
    ) -> Result<Option<Value>, Diagnostic> {
        let mut reader = FrameReader::new(resource, media, self.rate);
        let first = match reader.frame_at(media.cut.start) {
            Ok(first) => first,
            Err(cause) => return self.do_without(resource, media, &cause).map(|()| None),
        };
        if media.cut.end.min(first.duration) - media.cut.start > 60.0 * f64::from(MAX_MINUTES) {
            return Err(too_long(resource));
        }
        let file = match &media.source {
            MediaSource::Sequence(sequence) => &sequence.pattern,
            source => source.file().expect("any other source is refused, or is a placeholder"),
        };
        let input = InputFile::examine(None, file.path.clone())?;
        if input.facts.length.is_none() {
            reader.cut.end = reader.cut.start + 1.0 / SCAN_RATE;
        }
        reader.rewind(if first.rate > 0.0 { first.rate } else { SCAN_RATE });
        let mut packed =
            match self.exact_frames(&mut reader, is_sampled, self.room_for_exact(&files_of(media)))? {
                Some(frames) => json!({ "kind": "frames", "frames": frames }),
                None => {
                    let rate =
                        if first.rate > 0.0 { first.rate } else { input.facts.rate.unwrap_or(self.rate) };
                    let layout =
                        MovieLayout { size: first.pixels.size, has_alpha: input.has_transparency()? };
                    reader.rewind(rate.min(MAX_MOVIE_RATE));
                    self.movie(&mut reader, media, &input, layout)?
                }
            };
        packed["cut"] = json!(reader.cut);
        packed["stated"] =
            json!({ "duration": first.duration, "rate": first.rate, "pixelAspect": first.pixel_aspect });
        Ok(Some(packed))
    }

    /// `None` if the frames would take more than `room` bytes.
    fn exact_frames(
        &mut self,
        reader: &mut FrameReader,
        is_sampled: bool,
        room: usize,
    ) -> Result<Option<Vec<Value>>, Diagnostic> {
        let mut frames = Vec::new();
        let mut last = None;
        let (mut packed_bytes, mut texel_bytes) = (0, 0);
        while let Some((start, pixels)) = reader.next()? {
            self.check_room(packed_bytes)?;
            if last.replace(pixels.clone()).is_some_and(|last| Arc::ptr_eq(&last, &pixels) || !is_sampled) {
                continue;
            }
            let texels = texels_of(&pixels);
            let blob = if is_sampled { blob_of(&texels) } else { Blob::stored(Vec::new()) };
            packed_bytes += blob.bytes.len();
            texel_bytes += texels.bytes.len();
            if packed_bytes > room || texel_bytes > MAX_EXACT_TEXEL_BYTES {
                return Ok(None);
            }
            frames.push((start, shape_of(&texels), blob));
        }
        let mut packed = Vec::new();
        for (start, mut texels, blob) in frames {
            texels["blob"] = self.blobs.add(&blob).into();
            packed.push(json!({ "start": start, "texels": texels }));
        }
        self.list(reader.resource, if is_sampled { EXACT } else { "only its size and its length" })?;
        Ok(Some(packed))
    }

    fn movie(
        &mut self,
        reader: &mut FrameReader,
        media: &Media,
        input: &InputFile,
        layout: MovieLayout,
    ) -> Result<Value, Diagnostic> {
        let rate = reader.rate;
        let first_frame = reader.next;
        let whole_seconds =
            if let Some(Length::Seconds(seconds)) = input.facts.length { seconds } else { f64::INFINITY };
        let mut settings = MovieSettings {
            container: Container::Webm,
            size: layout.size,
            rate,
            seconds: (reader.cut.end.min(whole_seconds) - reader.cut.start)
                .min(60.0 * f64::from(MAX_MINUTES)),
            has_alpha: false,
            sample_rate: None,
            compression: self.compression,
            quality: self.quality,
            metadata: Metadata::NONE,
            comment: None,
        };
        let may_be_copied = settings.seconds == whole_seconds && !layout.has_alpha && self.quality.is_none();
        let copy = if may_be_copied { copy_vp9(&input.asset(), media.colorspace, &settings) } else { None };
        let is_copy = copy.is_some();
        let (bytes, frame_count) = match copy {
            Some(bytes) => {
                reader.cut.end = whole_seconds;
                (bytes, (whole_seconds * rate).round() as u64)
            }
            None => (self.encode(reader, layout, &mut settings)?, reader.next - first_frame),
        };
        let file_bytes = total_bytes(&files_of(media));
        let has_grown = !is_copy && self.quality.is_none() && bytes.len() as u64 > file_bytes;
        let blob = self.blobs.add(&Blob::stored(bytes));
        let (form, media_type) = match settings.container {
            Container::Mp4 => ("as H.264", "video/mp4"),
            _ => (if is_copy { "as its own VP9" } else { "as VP9" }, "video/webm"),
        };
        let why = if has_grown { " (it grew: only a whole VP9 WebM tagged as BT.709 is copied)" } else { "" };
        self.list(reader.resource, &format!("{form}{why}"))?;
        Ok(json!({
            "kind": "movie",
            "blob": blob,
            "type": media_type,
            "size": layout.size,
            "alphaRow": if layout.has_alpha { layout.padded()[1] } else { 0 },
            "isFlipped": is_copy && media.flip_v,
            "rate": rate,
            "firstFrame": first_frame,
            "frameCount": frame_count,
        }))
    }

    /// Encodes the reader's frames as an MP4, or as a WebM if there is no H.264 encoder. `settings` then say which.
    fn encode(
        &self,
        reader: &mut FrameReader,
        layout: MovieLayout,
        settings: &mut MovieSettings,
    ) -> Result<Vec<u8>, Diagnostic> {
        let folder = tempfile::tempdir().map_err(temporary_file_error)?;
        let path = folder.path().join("movie");
        (settings.container, settings.size) = (Container::Mp4, layout.movie_size());
        let mut writer = match start_movie(&path, settings) {
            Err(error) if error.code == MISSING_PLUGIN => {
                settings.container = Container::Webm;
                start_movie(&path, settings)?
            }
            started => started?,
        };
        while let Some((_, pixels)) = reader.next()? {
            self.observer.check()?;
            writer.push(settings.layout().arrange(layout.arrange(&pixels).into())?, &[])?;
        }
        writer.close()?.expect("the movie goes to a file").finish()?;
        std::fs::read(&path).map_err(temporary_file_error)
    }
}
