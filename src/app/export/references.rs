//! The stored pictures of `--compare`: which frames they are, and how those must be drawn to be like them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, describe_io, extension_of};
use grimoire_media::colour::{Colorspace, Transfer};
use grimoire_media::decode::picture::{NumberedName, Sequence};
use grimoire_media::decode::read_picture;
use grimoire_media::encode::PictureFormat;

use super::label::Label;
use super::sink::{Pair, Tolerance};

#[derive(Clone)]
pub struct References {
    path: PathBuf,
    /// By the number of the frame. It is empty if `path` is one picture, which stands for the last frame.
    frames: BTreeMap<u64, PathBuf>,
    /// This field and the next three describe the first picture.
    pub size: [u32; 2],
    pub format: PictureFormat,
    pub has_alpha: bool,
    /// What its label says. `None` if it has none.
    pub colorspace: Option<Colorspace>,
    pub tolerance: Tolerance,
    /// Frames that have no picture are passed over, and are no fault.
    pub may_have_gaps: bool,
}

fn refusal(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(
        grimoire_diagnostics::code::TODO,
        format!("cannot compare with `{}`: {cause}", path.display()),
    )
}

fn numbered_pictures(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, Diagnostic> {
    let refuse = |cause: String| refusal(folder, &cause);
    let advice = format!("`grimoire render --out {}` stores the frames to compare with", folder.display());
    let entries = folder.read_dir().map_err(|error| refuse(describe_io(&error)).note(&advice))?;
    let mut frames = BTreeMap::new();
    for file in entries.flatten().map(|entry| entry.path()) {
        let number = file.file_stem().and_then(|stem| stem.to_str()?.parse::<u32>().ok());
        let Some(number) = number.filter(|_| PictureFormat::of_extension(&extension_of(&file)).is_some())
        else {
            continue;
        };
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
            colorspace: Label::colorspace_of(first),
            frames,
            tolerance,
            may_have_gaps,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` for one picture.
    pub fn range(&self) -> Option<Range<u64>> {
        Some(*self.frames.keys().next()?..self.frames.keys().next_back()? + 1)
    }

    pub fn wants(&self, number: u64) -> bool {
        !self.may_have_gaps || self.frames.is_empty() || self.frames.contains_key(&number)
    }

    /// Where differences go unless the user says: beside the pictures.
    pub fn usual_folder(&self) -> PathBuf {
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

    /// `folder` gets the differences.
    pub fn pair_of(&self, number: u64, folder: &Path) -> Pair {
        let reference = match self.frames.get(&number) {
            Some(file) => file.clone(),
            None if self.frames.is_empty() => self.path.clone(),
            None => match NumberedName::of_output(&self.path).filter(|_| !self.path.is_dir()) {
                Some(names) => self.path.with_file_name(names.with(number)),
                None => self.path.join(format!("{number:05}.{}", self.format.extension())),
            },
        };
        let mut name = reference.file_stem().unwrap_or_default().to_owned();
        name.push(".difference.png");
        Pair { reference, difference: folder.join(name) }
    }
}
