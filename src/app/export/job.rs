//! The settings of one export, and the frames that they select.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, count_of, folder_of};
use grimoire_media::code::OUTPUT_FORMAT_LIMIT;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::NumberedName;
use grimoire_media::encode::{
    Compression, Container, GifWriter, Metadata, PictureFormat, PixelLayout, SavedPicture, examine,
};

use super::loop_fade::LoopFade;
use super::parts::ScreenParts;
use super::{OutputKind, References, Supersampling, Variant, code};
use crate::app::code::WRONG_USAGE;
use crate::build::plan::ViewKinds;
use crate::render::Clock;
use crate::render::gpu::{Averaging, RenderOptions};

const DEFAULT_SECONDS: f64 = 5.0;
const MAX_PIXELS: u64 = 1 << 32;

/// A shard: one of `count` equal shares of a range of frames. Shards are numbered from 1, and 0 means the last, so
/// that counting from either 0 or 1 covers them all.
#[derive(Clone, Copy)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub(super) fn of(self, frames: &Range<u64>) -> Range<u64> {
        let number = if self.number == 0 { self.count } else { self.number };
        let bound = |number: u32| {
            frames.start + (frames.end - frames.start) * u64::from(number) / u64::from(self.count)
        };
        bound(number - 1)..bound(number)
    }
}

/// The settings of one export.
#[derive(Clone)]
pub struct Job {
    pub path: PathBuf,
    pub kind: OutputKind,
    /// How the frames in a folder are named, if not as `00000.png`.
    pub names: Option<NumberedName>,
    pub size: [u32; 2],
    pub clock: Clock,
    /// The frames as the user and the files number them, from the end of the warm-up. Every method of a job takes and gives
    /// the scene's own frame numbers, which count the warm-up too.
    pub frames: Option<Range<u64>>,
    /// The least number of seconds to simulate before frame 0.
    pub warm_up_seconds: f64,
    /// How long the end of a loop takes to dissolve into its start.
    pub loop_fade_seconds: f64,
    /// The size of the saved buffers. `None` if the job saves the screen alone.
    pub buffer_size: Option<[u32; 2]>,
    pub variant: Variant,
    pub shard: Option<Shard>,
    pub skips_existing: bool,
    /// Whether the job may replace read-only files, and files that the user did not name and that no export
    /// wrote.
    pub overwrites: bool,
    pub keeps_alpha: bool,
    pub colorspace: Colorspace,
    /// The metadata of frame 0.
    pub metadata: Metadata,
    /// Whether an MP4 may gain a row or a column, because the user did not ask for this exact size.
    pub may_pad: bool,
    pub compression: Compression,
    pub quality: Option<u8>,
    pub dpi: Option<u16>,
    pub sampling: Supersampling,
    pub tile_side: Option<u32>,
    /// Whether the job is one item of a batch, or one variant, so that the user has not named its file.
    pub is_in_batch: bool,
    /// If set, the frames are compared with these pictures, and `path` is the folder for the differences.
    pub references: Option<References>,
    /// The command-line arguments that chose the device, for a message that suggests another command.
    pub device_arguments: Vec<String>,
}

impl Job {
    /// Refuses options that do not go together.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let mistake = match self.kind {
            kind if self.keeps_alpha && !kind.takes_alpha() => {
                "`--alpha` needs PNG, TIFF, EXR, GIF, MOV or WebM files, or a stream"
            }
            kind if self.quality.is_some() && !kind.takes_quality() => {
                "`--quality` needs JPEG, MP4, MOV, WebM or HTML files"
            }
            kind if self.dpi.is_some() && !kind.takes_dpi() => "`--dpi` needs PNG, TIFF or JPEG files",
            OutputKind::Wave if self.sampling != Supersampling::PLAIN || self.tile_side.is_some() => {
                "`--samples`, `--shutter` and `--tile` are for pictures, and a WAV file has none"
            }
            _ if self.sampling.shutter > 0.0 && self.sampling.count == 1 => {
                "`--shutter` spreads samples over time, so it needs more than one, as with `--samples 16`"
            }
            OutputKind::Picture(_) if self.loop_fade_seconds > 0.0 => {
                "`--loop-fade` needs a movie or a folder of frames, and not a single picture"
            }
            OutputKind::Page if self.loop_fade_seconds > 0.0 || self.skips_existing => {
                "`--loop-fade` and `--skip-existing` are for frames, and a page plays live"
            }
            OutputKind::Folder(_) => return Ok(()),
            _ if self.shard.is_some() => "`--shard` needs a folder to write to",
            OutputKind::Picture(_) => return Ok(()),
            _ if self.skips_existing => {
                "`--skip-existing` needs pictures to write, since a movie cannot be continued"
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(WRONG_USAGE, mistake))
    }

    /// Refuses frames that the output cannot hold, and a loop that is shorter than its fade.
    pub fn check_frames(&self) -> Result<(), Diagnostic> {
        let frames = self.stated_range();
        if self.fade_length() > frames.end - frames.start {
            let seconds = (frames.end - frames.start) as f64 / self.clock.rate;
            let message = format!("`--loop-fade` is longer than the loop, which lasts {seconds:.2} seconds");
            return Err(Diagnostic::error(WRONG_USAGE, message));
        }
        let [width, height] = self.saved_size();
        let (max_side, what) = self.kind.max_side();
        let limit = if width.max(height) > max_side {
            format!("{max_side} pixels a side")
        } else if u64::from(width) * u64::from(height) > MAX_PIXELS {
            format!("{MAX_PIXELS} pixels")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(
            OUTPUT_FORMAT_LIMIT,
            format!("the size is {width}x{height}, but {what} can have at most {limit}"),
        ))
    }

    /// The views that scenes must be loaded for.
    pub fn views(&self) -> ViewKinds {
        ViewKinds {
            has_pixel_offsets: self.sampling.count > 1,
            has_parts: ScreenParts::may_be_needed(self.size),
        }
    }

    /// A warning if some players will have trouble with the output.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (message, advice) = match self.kind {
            OutputKind::Gif if self.clock.rate > GifWriter::MAX_RATE => (
                "browsers play a GIF of more than 50 frames a second too slowly",
                "try `--fps 50` or `--fps 25`",
            ),
            OutputKind::Movie(Container::Mp4)
                if Container::Mp4.layout(self.movie_size(), false) == PixelLayout::Yuv444 =>
            {
                (
                    "an MP4 with an odd width or height has full-size colour, which some players refuse",
                    "make both even",
                )
            }
            _ => return None,
        };
        Some(Diagnostic::warning(code::PLAYER_COMPATIBILITY, message).note(advice))
    }

    pub fn is_float(&self) -> bool {
        match self.kind {
            OutputKind::Folder(format) | OutputKind::Picture(format) => format.is_deep(),
            OutputKind::Movie(container) => container.layout(self.saved_size(), self.keeps_alpha).is_deep(),
            OutputKind::Gif | OutputKind::Wave | OutputKind::Page => false,
        }
    }

    /// Whether the exported files hold levels below 0 and above 1.
    pub fn keeps_range(&self) -> bool {
        self.kind.picture_format().is_some_and(PictureFormat::holds_floats)
    }

    /// Whether the exported files hold linear light, and not the screen's levels.
    pub fn is_linear(&self) -> bool {
        self.keeps_range()
            && self.kind.picture_format() != Some(PictureFormat::Npy)
            && self.colorspace != Colorspace::Raw
    }

    pub fn averaging(&self) -> Averaging {
        // In raw floats, the fourth component need not be an opacity.
        let is_data = self.keeps_range() && !self.is_linear();
        Averaging { clamps: !self.keeps_range(), weighs_by_alpha: self.keeps_alpha && !is_data }
    }

    /// The comment in a movie or a GIF, which names the variant.
    pub fn comment(&self) -> Option<String> {
        (!self.variant.0.is_empty()).then(|| self.variant.caption())
    }

    /// The size of a movie's frames. Most players accept H.264 only with even sides.
    pub fn movie_size(&self) -> [u32; 2] {
        let is_padded =
            (self.may_pad || self.buffer_size.is_some()) && self.kind == OutputKind::Movie(Container::Mp4);
        self.saved_size().map(|side| if is_padded { side.next_multiple_of(2) } else { side })
    }

    pub fn render_options(&self, of_device: RenderOptions) -> RenderOptions {
        RenderOptions { size: self.size, is_float: self.is_float(), ..of_device }
    }

    /// The size of the frames in the output.
    pub fn saved_size(&self) -> [u32; 2] {
        self.buffer_size.unwrap_or(self.size)
    }

    /// The whole number of frames that is nearest to a duration, and at least one unless the duration is 0.
    pub fn frames_in(&self, seconds: f64) -> u64 {
        ((seconds * self.clock.rate).round() as u64).max(u64::from(seconds > 0.0))
    }

    fn stated_range(&self) -> Range<u64> {
        match (self.kind, self.frames.clone()) {
            (kind, frames) if kind.has_one_frame() => {
                frames.map_or(0..1, |frames| frames.end - 1..frames.end)
            }
            (_, frames) => frames.unwrap_or(0..self.frames_in(DEFAULT_SECONDS)),
        }
    }

    fn fade_length(&self) -> u64 {
        self.frames_in(self.loop_fade_seconds)
    }

    /// The number of frames before frame 0 of the output. A loop's fade needs as many frames before the loop as it lasts.
    pub fn warm_up(&self) -> u64 {
        self.frames_in(self.warm_up_seconds).max(self.fade_length().saturating_sub(self.stated_range().start))
    }

    /// The time of frame 0 of the output.
    pub fn first_time(&self) -> f64 {
        self.clock.frame(self.warm_up()).time
    }

    pub fn loop_fade(&self) -> Option<LoopFade> {
        let length = self.fade_length();
        (length > 0).then(|| LoopFade { frames: self.whole_range(), length })
    }

    /// The frames of all shards together.
    pub fn whole_range(&self) -> Range<u64> {
        let Range { start, end } = self.stated_range();
        start + self.warm_up()..end + self.warm_up()
    }

    /// The frames that end up in the output.
    pub fn range(&self) -> Range<u64> {
        let whole = self.whole_range();
        self.shard.map_or(whole.clone(), |shard| shard.of(&whole))
    }

    pub fn seconds(&self) -> f64 {
        let range = self.range();
        (range.end - range.start) as f64 / self.clock.rate
    }

    /// The folder that the output is written into.
    pub fn folder(&self) -> &Path {
        if let OutputKind::Folder(_) = self.kind { &self.path } else { folder_of(&self.path) }
    }

    /// The pattern of the frames' file names. `None` unless the job writes numbered frames.
    fn frame_names(&self) -> Option<NumberedName> {
        let OutputKind::Folder(format) = self.kind else { return None };
        Some(
            self.names
                .clone()
                .unwrap_or_else(|| NumberedName::new("", 5, &format!(".{}", format.extension()))),
        )
    }

    pub fn file_of(&self, number: u64) -> PathBuf {
        self.frame_names()
            .map_or(self.path.clone(), |names| self.path.join(names.with(number - self.warm_up())))
    }

    /// The number of the frame with this file name. Letter case is ignored, as macOS and Windows ignore it.
    pub fn number_of(&self, name: &OsStr) -> Option<u64> {
        self.frame_names()?.folded().number_in(&name.to_str()?.to_lowercase())?.checked_add(self.warm_up())
    }

    /// Whether this frame is to be written or compared.
    pub fn wants(&self, number: u64) -> bool {
        let is_there = || {
            let file = self.file_of(number);
            file.is_file() && !matches!(examine(&file), SavedPicture::CutOff(_))
        };
        let is_compared =
            || self.references.as_ref().is_none_or(|references| references.wants(number - self.warm_up()));
        self.range().contains(&number) && is_compared() && !(self.skips_existing && is_there())
    }

    /// Whether the sink needs this frame: to write it, or to dissolve the end of the loop into it.
    pub fn captures(&self, number: u64) -> bool {
        self.wants(self.loop_fade().and_then(|fade| fade.frame_that_needs(number)).unwrap_or(number))
    }

    /// Describes `count` written frames for a message, such as "12 frames" or "0.20 seconds".
    pub fn describe(&self, count: u64) -> String {
        match self.kind {
            OutputKind::Picture(_) if count > 0 => format!("frame {}", self.stated_range().start),
            OutputKind::Page => "a page".into(),
            OutputKind::Wave => format!("{:.2} seconds", count as f64 / self.clock.rate),
            _ => count_of(count as usize, "frame"),
        }
    }
}
