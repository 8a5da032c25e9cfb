//! What an export is asked for, and which frames that comes to.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::encode::{Animation, Compression, Container, PictureFormat, Saved, examine, folder_of};
use crate::input::Clock;
use crate::source::{Diagnostic, count_of};

const DEFAULT_SECONDS: f64 = 5.0;
/// A name with one of these is surely meant as a file, and must not silently become a folder.
const OTHER_FORMATS: [&str; 13] =
    ["jpg", "jpeg", "bmp", "tif", "tiff", "webp", "tga", "mov", "mkv", "avi", "mp3", "ogg", "flac"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Gets every frame, named by its number.
    Folder(PictureFormat),
    /// Gets the last frame.
    Picture(PictureFormat),
    Movie(Container),
    Gif,
    Wave,
}

impl Kind {
    pub fn of(path: &Path, format: Option<PictureFormat>) -> Result<Self, Diagnostic> {
        let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let extension =
            path.extension().filter(|_| !names_folder).unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = match extension.as_str() {
            "png" => Self::Picture(format.unwrap_or(PictureFormat::Png)),
            "exr" => Self::Picture(PictureFormat::Exr),
            "mp4" => Self::Movie(Container::Mp4),
            "webm" => Self::Movie(Container::Webm),
            "gif" => Self::Gif,
            "wav" => Self::Wave,
            other if OTHER_FORMATS.contains(&other) => {
                return Err(Diagnostic::error(format!("cannot write `.{extension}` files")).note(
                    "`--out` takes a folder, or a `.png`, `.exr`, `.mp4`, `.webm`, `.gif` or `.wav` file",
                ));
            }
            _ => return Ok(Self::Folder(format.unwrap_or(PictureFormat::Png))),
        };
        match format.filter(|format| format.extension() != extension) {
            Some(format) => Err(Diagnostic::error(format!(
                "this `--format` is written to a folder or a `.{}` file, not to a `.{extension}` file",
                format.extension()
            ))),
            None => Ok(kind),
        }
    }
}

/// One of `count` parts of a range. They are numbered from 1, and 0 is the last, so either way of counting covers all.
#[derive(Clone, Copy)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    fn of(self, frames: &Range<u64>) -> Range<u64> {
        let number = if self.number == 0 { self.count } else { self.number };
        let bound = |number: u32| {
            frames.start + (frames.end - frames.start) * u64::from(number) / u64::from(self.count)
        };
        bound(number - 1)..bound(number)
    }
}

pub struct Job {
    pub path: PathBuf,
    pub kind: Kind,
    pub clock: Clock,
    pub frames: Option<Range<u64>>,
    pub shard: Option<Shard>,
    pub skips_existing: bool,
    pub keeps_alpha: bool,
    pub compression: Compression,
}

impl Job {
    /// Refuses options that do not go together.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let mistake = match self.kind {
            Kind::Movie(_) | Kind::Wave if self.keeps_alpha => "`--alpha` needs PNG, EXR or GIF files",
            Kind::Folder(_) => return Ok(()),
            _ if self.shard.is_some() => "`--shard` needs a folder to write to",
            Kind::Picture(_) => return Ok(()),
            _ if self.skips_existing => {
                "`--skip-existing` needs pictures to write, since a movie cannot be continued"
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(mistake))
    }

    pub fn warning(&self, size: [u32; 2]) -> Option<Diagnostic> {
        let (message, advice) = match self.kind {
            Kind::Gif if self.clock.rate > Animation::MAX_RATE => (
                "browsers play a GIF of more than 50 frames a second too slowly",
                "try `--fps 50` or `--fps 25`",
            ),
            Kind::Movie(container) if container.has_full_colour(size) => (
                "an MP4 with an odd width or height has full-size colour, which some players refuse",
                "make both even",
            ),
            _ => return None,
        };
        Some(Diagnostic::warning(message).note(advice))
    }

    pub fn is_float(&self) -> bool {
        matches!(self.kind, Kind::Folder(format) | Kind::Picture(format) if format != PictureFormat::Png)
    }

    /// The frames of all shards together.
    pub fn whole_range(&self) -> Range<u64> {
        let usual = 0..((DEFAULT_SECONDS * self.clock.rate).round() as u64).max(1);
        match (self.kind, self.frames.clone()) {
            (Kind::Picture(_), frames) => frames.map_or(0..1, |frames| frames.end - 1..frames.end),
            (_, frames) => frames.unwrap_or(usual),
        }
    }

    /// The frames that end up in the output.
    pub fn range(&self) -> Range<u64> {
        let whole = self.whole_range();
        self.shard.map_or(whole.clone(), |shard| shard.of(&whole))
    }

    /// The one that is written into.
    pub fn folder(&self) -> &Path {
        if let Kind::Folder(_) = self.kind { &self.path } else { folder_of(&self.path) }
    }

    pub fn file_of(&self, number: u64) -> PathBuf {
        match self.kind {
            Kind::Folder(format) => self.path.join(format!("{number:05}.{}", format.extension())),
            _ => self.path.clone(),
        }
    }

    /// The frame of a folder that has this name.
    pub fn number_of(&self, name: &OsStr) -> Option<u64> {
        let number = Path::new(name).file_stem()?.to_str()?.parse().ok()?;
        let is_frame = matches!(self.kind, Kind::Folder(_)) && self.file_of(number).file_name() == Some(name);
        is_frame.then_some(number)
    }

    pub fn wants(&self, number: u64) -> bool {
        let is_there = || {
            let file = self.file_of(number);
            file.is_file() && !matches!(examine(&file), Saved::CutOff)
        };
        self.range().contains(&number) && !(self.skips_existing && is_there())
    }

    /// So many frames of it, in the user's terms.
    pub fn describe(&self, count: u64) -> String {
        match self.kind {
            Kind::Picture(_) if count > 0 => format!("frame {}", self.range().start),
            Kind::Wave => format!("{:.2} seconds", count as f64 / self.clock.rate),
            _ => count_of(count as usize, "frame"),
        }
    }
}
