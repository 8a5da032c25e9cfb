//! Numbered pictures, named as ffmpeg names them: `frames/%04d.png`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::describe_io;

use crate::decode::Asset;

#[derive(Clone, PartialEq)]
pub struct Sequence {
    pub pattern: Asset,
    /// Pictures in a second. With none, each frame of the scene takes the next.
    pub rate: Option<f64>,
    /// In a take, the names that its folder had in the show. Otherwise the folder is listed.
    pub recorded_names: Option<BTreeSet<OsString>>,
}

/// A file's name around its number.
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

    /// For a file that is still to be written, and so cannot show by its existence that it is no pattern. The name must
    /// have just one `%d` or `%04d` with no letter after it, and any other percent sign must be doubled.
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

    pub fn with(&self, number: u64) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// The same name in lower case.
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

    pub fn number_in(&self, name: &str) -> Option<u64> {
        let written = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let number = written.parse().ok()?;
        (format!("{number:0width$}", width = self.digits) == written).then_some(number)
    }
}

impl Sequence {
    /// A file that really has such a name is that file.
    pub fn is_meant_by(path: &Path) -> bool {
        NumberedName::of(path).is_some() && !path.exists()
    }

    /// The sequence that a path means, for a path that no scene states.
    pub fn at(path: &Path) -> Option<Self> {
        let pattern = Asset { path: path.into(), span: None, placeholder: None };
        Self::is_meant_by(path).then_some(Self { pattern, rate: None, recorded_names: None })
    }

    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(self.pattern.path.parent().unwrap_or(Path::new("")))
    }

    /// By their numbers. There is at least one, or else the error is the cause.
    pub fn files(&self) -> Result<BTreeMap<u64, PathBuf>, String> {
        let pattern = NumberedName::of(&self.pattern.path).ok_or("its name has no `%d`")?;
        let names = match &self.recorded_names {
            Some(names) => names.clone(),
            None => {
                let entries = self.folder().read_dir().map_err(|error| describe_io(&error))?;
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
                return Err(format!("`{}` was part of it in the show, and is gone", name.display()));
            }
        }
        if files.is_empty() {
            return Err(format!("there is no file with a name like `{}`", pattern.with(1)));
        }
        Ok(files)
    }
}
