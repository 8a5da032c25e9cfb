//! The files of a scene as a take recorded them. A take's scenes are loaded from this record instead of the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A recorded file system. All paths are absolute, and have no links and no `..` before their last component.
#[derive(Debug, Default)]
pub struct RecordedFiles {
    /// The contents of each text file.
    pub texts: BTreeMap<PathBuf, Arc<str>>,
    /// Pictures, models and media, of which a take records only that they existed.
    pub others: BTreeSet<PathBuf>,
    /// Maps each link, or other spelling of a name, to its canonical path.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

/// Canonicalises `path` without touching the disk. `target_of` says where a link leads.
pub fn follow_links(path: &Path, mut target_of: impl FnMut(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or(path.into()).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                real = target_of(&real).unwrap_or(real);
            }
        }
    }
    real
}

impl RecordedFiles {
    /// Canonicalises `path` by the recorded links.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        follow_links(path, |link| self.links.get(link).cloned())
    }

    /// Whether a file of any kind was recorded at `path`.
    pub fn has(&self, path: &Path) -> bool {
        let real = self.real_path(path);
        self.texts.contains_key(&real) || self.others.contains(&real)
    }

    /// The names of the pictures, models, media and links that a folder had.
    pub fn names_in(&self, folder: &Path) -> BTreeSet<OsString> {
        let folder = self.real_path(folder);
        let paths = self.others.iter().chain(self.links.keys()).filter(|path| path.parent() == Some(&folder));
        paths.filter_map(|path| Some(path.file_name()?.into())).collect()
    }

    /// The paths at which a recursive walk of `folder`, following links, would find the recorded texts. Sorted.
    pub fn texts_below(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut walked = BTreeSet::new();
        let mut waiting = vec![(folder.to_owned(), self.real_path(folder))];
        while let Some((spelt, real)) = waiting.pop() {
            if !walked.insert(real.clone()) {
                continue;
            }
            let respelt =
                |path: &Path| Some(spelt.join(path.strip_prefix(&real).ok()?).components().collect());
            found.extend(self.texts.keys().filter_map(|text| respelt(text)));
            waiting.extend(
                self.links.iter().filter_map(|(link, target)| Some((respelt(link)?, target.clone()))),
            );
        }
        found.sort();
        found
    }
}
