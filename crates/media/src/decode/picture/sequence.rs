//! Numbered pictures, named as ffmpeg names them: `frames/%04d.png`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::decode::Asset;
use crate::{Error, Result, code};

#[derive(Clone, PartialEq)]
pub struct Sequence {
    pub pattern: Asset,
    /// Pictures per second. With `None`, each frame of the scene shows the next picture.
    pub rate: Option<f64>,
    /// In a replayed take, the file names that the folder had during recording. With `None`, the folder is listed.
    pub recorded_names: Option<BTreeSet<OsString>>,
}

/// A file name pattern: the text before and after the number.
#[derive(Clone)]
pub struct NumberedName {
    before: String,
    /// Shorter numbers are padded with zeros.
    digits: usize,
    after: String,
}

impl NumberedName {
    pub fn new(before: &str, digits: usize, after: &str) -> Self {
        Self { before: before.into(), digits, after: after.into() }
    }

    /// Parses the name of an output as a pattern.
    ///
    /// The name must have exactly one `%d` or `%04d` with no letter after it, and any other percent sign must be
    /// doubled. This is stricter than for inputs, where an existing file shows that a name is literal.
    pub fn of_output(path: &Path) -> Option<Self> {
        let parts: Vec<_> = path.file_name()?.to_str()?.split("%%").collect();
        let name = parts.join("\0");
        let (before, rest) = name.split_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        let digits = if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() };
        if after.contains('%') || after.starts_with(char::is_alphabetic) {
            return None;
        }
        Some(Self::new(&before.replace('\0', "%"), digits, &after.replace('\0', "%")))
    }

    /// The file name for `number`.
    pub fn with(&self, number: u64) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// This pattern in lower case.
    pub fn folded(&self) -> Self {
        Self::new(&self.before.to_lowercase(), self.digits, &self.after.to_lowercase())
    }

    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(start, _)| {
            let (digits, after) = name[start + 1..].split_once('d')?;
            let digits = if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() };
            Some(Self { before: name[..start].replace("%%", "%"), digits, after: after.replace("%%", "%") })
        })
    }

    /// The number in `name`, if `name` matches this pattern.
    pub fn number_in(&self, name: &str) -> Option<u64> {
        let written = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let number = written.parse().ok()?;
        (format!("{number:0width$}", width = self.digits) == written).then_some(number)
    }
}

impl Sequence {
    /// Whether `path` is a pattern. A path at which a file exists is not.
    pub fn is_meant_by(path: &Path) -> bool {
        NumberedName::of(path).is_some() && !path.exists()
    }

    /// The sequence that `path` names, for a path that does not come from a scene.
    pub fn at(path: &Path) -> Option<Self> {
        let pattern = Asset { path: path.into(), span: None, placeholder: None };
        Self::is_meant_by(path).then_some(Self { pattern, rate: None, recorded_names: None })
    }

    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(self.pattern.path.parent().unwrap_or(Path::new("")))
    }

    /// The sequence's files by number. Fails if there are none.
    pub fn files(&self) -> Result<BTreeMap<u64, PathBuf>> {
        let pattern = NumberedName::of(&self.pattern.path)
            .ok_or_else(|| Error::new(code::UNREADABLE_FILE, "its name has no `%d`"))?;
        let names = match &self.recorded_names {
            Some(names) => names.clone(),
            None => {
                let entries = self.folder().read_dir().map_err(Error::unreadable)?;
                entries.flatten().map(|entry| entry.file_name()).collect()
            }
        };
        let mut files = BTreeMap::new();
        for name in names {
            let Some(number) = name.to_str().and_then(|name| pattern.number_in(name)) else { continue };
            let file = self.pattern.path.with_file_name(&name);
            if file.is_file() {
                files.insert(number, file);
            } else if self.recorded_names.is_some() {
                return Err(Error::new(
                    code::UNREADABLE_FILE,
                    format!("`{}` was part of it in the show, and is gone", name.display()),
                ));
            }
        }
        if files.is_empty() {
            return Err(Error::new(
                code::UNREADABLE_FILE,
                format!("there is no file with a name like `{}`", pattern.with(1)),
            ));
        }
        Ok(files)
    }
}
