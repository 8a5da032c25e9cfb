//! Tells whether a file has changed, without reading it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Where a path leads, and that file's length and time of change. It is empty for a missing file.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp(Option<(PathBuf, u64, Option<SystemTime>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let stamp = || {
            let metadata = path.metadata().ok()?;
            Some((path.canonicalize().ok()?, metadata.len(), metadata.modified().ok()))
        };
        Self(stamp())
    }
}
