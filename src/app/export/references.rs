//! The reference pictures of `--compare`: which frames they show, and the size and format to draw those
//! frames in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, describe_io, extension_of};
use grimoire_media::colour::{Colorspace, Transfer};
use grimoire_media::decode::picture::{NumberedName, Sequence};
use grimoire_media::decode::read_picture;
use grimoire_media::encode::PictureFormat;

use super::code;
use super::label::RunLabel;
use super::sink::{ComparedFiles, Tolerance};

#[derive(Clone)]
pub struct References {
    path: PathBuf,
    /// Keyed by frame number. Empty if `path` is a single picture, which stands for the last frame.
    frames: BTreeMap<u64, PathBuf>,
    /// This field and the next three describe the first picture.
    pub size: [u32; 2],
    pub format: PictureFormat,
    pub has_alpha: bool,
    /// The colour space in the picture's label. `None` if the picture has no label.
    pub colorspace: Option<Colorspace>,
    pub tolerance: Tolerance,
    /// Whether frames that have no reference picture are skipped, and are not errors.
    pub may_have_gaps: bool,
}

fn refusal(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(code::BAD_REFERENCE, format!("cannot compare with `{}`: {cause}", path.display()))
}

fn numbered_pictures(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, Diagnostic> {
    let refuse = |cause: String| refusal(folder, &cause);
    let advice = format!("`grimoire render --out {}` stores the frames to compare with", folder.display());
    let entries = folder.read_dir().map_err(|error| refuse(describe_io(&error)).note(&advice))?;
    let mut frames = BTreeMap::new();
    for file in entries.flatten().map(|entry| entry.path()) {
        let number = file.file_stem().and_then(|stem| stem.to_str()?.parse::<u32>().ok());
        let Some(number) = number else { continue };
        if PictureFormat::of_extension(&extension_of(&file)).is_none() {
            continue;
        }
        if frames.insert(number.into(), file).is_some() {
            return Err(refuse(format!("it has two pictures of frame {number}")));
        }
    }
    if frames.is_empty() {
        return Err(refuse("it has no picture with a name such as `00000.png`".into()).note(advice));
    }
    Ok(frames)
}

impl References {
    pub fn open(path: &Path, tolerance: Tolerance, may_have_gaps: bool) -> Result<Self, Diagnostic> {
        let frames = if path.is_file() {
            BTreeMap::new()
        } else if let Some(sequence) = Sequence::at(path) {
            sequence.files().map_err(|error| refusal(path, &error.cause))?
        } else {
            numbered_pictures(path)?
        };
        let first = frames.values().next().map_or(path, PathBuf::as_path);
        let picture = read_picture(first)?;
        let format = match picture.colour.transfer {
            Transfer::SceneLinear => PictureFormat::Exr,
            _ if picture.is_deep() => PictureFormat::Png16,
            _ => PictureFormat::Png,
        };
        Ok(Self {
            path: path.into(),
            size: [picture.pixels.width(), picture.pixels.height()],
            format,
            has_alpha: picture.pixels.has_alpha(),
            colorspace: RunLabel::colorspace_of(first),
            frames,
            tolerance,
            may_have_gaps,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The frames from the first reference to the last. `None` for a single picture.
    pub fn range(&self) -> Option<Range<u64>> {
        Some(*self.frames.keys().next()?..self.frames.keys().next_back()? + 1)
    }

    pub fn wants(&self, number: u64) -> bool {
        !self.may_have_gaps || self.frames.is_empty() || self.frames.contains_key(&number)
    }

    /// The default folder for the differences, beside the reference pictures.
    pub fn default_folder(&self) -> PathBuf {
        if Sequence::is_meant_by(&self.path) {
            return self.path.with_file_name("differences");
        }
        let path = if self.path.file_name().is_some() {
            self.path.components().collect()
        } else {
            self.path.canonicalize().unwrap_or(self.path.clone())
        };
        let mut name = if self.frames.is_empty() { path.with_extension("") } else { path }.into_os_string();
        name.push("-differences");
        name.into()
    }

    /// The files for comparing one frame. `folder` gets the differences.
    pub fn files_of(&self, number: u64, folder: &Path) -> ComparedFiles {
        let reference = match self.frames.get(&number) {
            Some(file) => file.clone(),
            None if self.frames.is_empty() => self.path.clone(),
            None => match NumberedName::of_output(&self.path) {
                Some(names) if !self.path.is_dir() => self.path.with_file_name(names.with(number)),
                _ => self.path.join(format!("{number:05}.{}", self.format.extension())),
            },
        };
        let mut name = reference.file_stem().unwrap_or_default().to_owned();
        name.push(".difference.png");
        ComparedFiles { reference, difference: folder.join(name) }
    }
}
