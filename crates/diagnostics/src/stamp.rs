//! Tells whether a file has changed, without reading it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A snapshot of a file's metadata, to be compared with a later snapshot. All missing files have equal stamps.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp(Option<FileState>);

#[derive(Clone, Debug, PartialEq)]
struct FileState {
    real_path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// Stamps the file at `path` as it is now.
    pub fn of(path: &Path) -> Self {
        let stamp = || {
            let metadata = path.metadata().ok()?;
            Some(FileState {
                real_path: path.canonicalize().ok()?,
                length: metadata.len(),
                modified: metadata.modified().ok(),
            })
        };
        Self(stamp())
    }

    /// Whether any of these files has changed since it was stamped.
    pub fn any_changed(files: &BTreeMap<PathBuf, Self>) -> bool {
        files.iter().any(|(path, stamp)| Self::of(path) != *stamp)
    }
}
