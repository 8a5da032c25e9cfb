//! Chooses the kind of output from the output's path.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, extension_of, folder_of};
use grimoire_media::decode::InputKind;
use grimoire_media::decode::picture::NumberedName;
use grimoire_media::encode::{Container, GifWriter, PictureFormat};

use super::code;
use crate::app::code::WRONG_USAGE;
use crate::render::Clock;

const ADVICE: &str = "`--out` takes a folder, or a `.png`, `.jpg`, `.tif`, `.exr`, `.npy`, `.mp4`, `.mov`, `.webm`, `.gif`, `.wav` or `.html` file";

#[derive(Clone, Copy, PartialEq)]
pub enum OutputKind {
    /// A folder that gets every frame, named by its number.
    Folder(PictureFormat),
    /// A single picture of the last frame.
    Picture(PictureFormat),
    Movie(Container),
    Gif,
    Wave,
    /// A web page that plays the scene live, with one frame as its still.
    Page,
}

/// Whether a name with this ending is meant as a file. The endings of `take.2` and `shot.v3` are not
/// extensions.
fn is_extension_of_file(ending: &str) -> bool {
    let is_number = ending.trim_start_matches('v').chars().all(|character| character.is_ascii_digit());
    ending.len() <= 5 && ending.chars().all(|character| character.is_ascii_alphanumeric()) && !is_number
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Where an export goes.
pub struct Destination {
    pub kind: OutputKind,
    /// The output file, or the folder if the frames are numbered.
    pub path: PathBuf,
    /// The pattern that the frames are named by, if the user gave one.
    pub names: Option<NumberedName>,
}

impl Destination {
    pub fn of(path: &Path, format: Option<PictureFormat>) -> Result<Self, Diagnostic> {
        let kind = OutputKind::of(path, format)?;
        let names = if names_folder(path) { None } else { NumberedName::of_output(path) };
        let Some(names) = names else {
            return Ok(Self { kind, path: path.into(), names: None });
        };
        let OutputKind::Picture(format) = kind else {
            let error = Diagnostic::error(
                WRONG_USAGE,
                format!("`{}` is a pattern for numbered pictures", path.display()),
            );
            return Err(
                error.note("end it with `.png`, `.jpg`, `.tif`, `.exr` or `.npy`, or leave out its number")
            );
        };
        Ok(Self { kind: OutputKind::Folder(format), path: folder_of(path).into(), names: Some(names) })
    }
}

impl OutputKind {
    fn of(path: &Path, format: Option<PictureFormat>) -> Result<Self, Diagnostic> {
        let extension = if names_folder(path) { String::new() } else { extension_of(path) };
        let picture = PictureFormat::of_extension(&extension);
        let is_stream = path.as_os_str() == "-";
        let kind = match (picture, extension.as_str()) {
            _ if is_stream => Self::Movie(Container::Stream { is_deep: false }),
            (Some(usual), _) => Self::Picture(format.unwrap_or(usual)),
            (_, "mp4") => Self::Movie(Container::Mp4),
            (_, "mov") => Self::Movie(Container::Mov),
            (_, "webm") => Self::Movie(Container::Webm),
            (_, "gif") => Self::Gif,
            (_, "wav") => Self::Wave,
            (_, "html" | "htm") => Self::Page,
            (_, other) if is_extension_of_file(other) => {
                let error = Diagnostic::error(
                    code::UNKNOWN_OUTPUT_FORMAT,
                    format!("cannot write `.{extension}` files"),
                )
                .note(ADVICE);
                let other_way = match InputKind::of(path) {
                    InputKind::Array => "numbers go into an `.npy` file, with `--buffer NAME`".into(),
                    _ => format!("ffmpeg makes the rest: `--out - | ffmpeg -i - out.{extension}`"),
                };
                return Err(error.note(other_way).note("for a folder of this name, end it with `/`"));
            }
            _ => return Ok(Self::Folder(format.unwrap_or(PictureFormat::Png))),
        };
        let Some(wanted) = format.map(PictureFormat::extension) else { return Ok(kind) };
        if picture.map(PictureFormat::extension) == Some(wanted) {
            return Ok(kind);
        }
        let output = if is_stream { "a stream".into() } else { format!("a `.{extension}` file") };
        Err(Diagnostic::error(
            WRONG_USAGE,
            format!("this `--format` is written to a folder or a `.{wanted}` file, not to {output}"),
        ))
    }

    pub fn picture_format(self) -> Option<PictureFormat> {
        match self {
            Self::Folder(format) | Self::Picture(format) => Some(format),
            Self::Movie(_) | Self::Gif | Self::Wave | Self::Page => None,
        }
    }

    /// Whether only the last of the frames is saved.
    pub fn has_one_frame(self) -> bool {
        matches!(self, Self::Picture(_) | Self::Page)
    }

    pub fn is_stream(self) -> bool {
        matches!(self, Self::Movie(Container::Stream { .. }))
    }

    /// The default frame rate of this kind of output. `of_source` is the frame rate of the input or the take,
    /// if there is one.
    pub fn default_rate(self, of_source: Option<f64>) -> f64 {
        let rate = of_source.unwrap_or(Clock::default().rate);
        match (self, of_source) {
            // Dividing the rate by a whole number keeps the motion even.
            (Self::Gif, Some(_)) => rate / (rate / GifWriter::MAX_RATE).ceil(),
            (Self::Gif, None) => rate.min(GifWriter::MAX_RATE),
            _ => rate,
        }
    }

    pub fn takes_alpha(self) -> bool {
        !matches!(self, Self::Movie(Container::Mp4) | Self::Wave)
            && self.picture_format() != Some(PictureFormat::Jpg)
    }

    pub fn takes_quality(self) -> bool {
        matches!(self, Self::Movie(_) | Self::Page if !self.is_stream())
            || self.picture_format() == Some(PictureFormat::Jpg)
    }

    pub fn takes_dpi(self) -> bool {
        self.picture_format().is_some_and(|format| !format.holds_floats())
    }

    /// The most pixels a side, and a phrase for the kind of file that has this limit.
    pub fn max_side(self) -> (u32, &'static str) {
        match self.picture_format() {
            Some(PictureFormat::Jpg) => (65_500, "a JPEG"),
            Some(PictureFormat::Npy) => (u32::MAX, "an array"),
            Some(_) => (1 << 18, "a picture"),
            None if self == Self::Page => (8192, "a page's still"),
            None => (16_384, "a movie"),
        }
    }
}
