//! The files of a scene as they were at one moment of a show. A take's scenes are loaded from these, and not from
//! today's folders.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// All paths in it are absolute, and have no links and no `..` before their last part.
#[derive(Debug, Default)]
pub struct RecordedFiles {
    pub texts: BTreeMap<PathBuf, Arc<str>>,
    /// Pictures, models and media, of which a take knows only that they were there.
    pub others: BTreeSet<PathBuf>,
    /// From a link, or another spelling of a name, to the real path.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

/// The real path that a path stands for. `target_of` says where a link leads, and nothing else is asked of the disk.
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
    pub fn real_path(&self, path: &Path) -> PathBuf {
        follow_links(path, |link| self.links.get(link).cloned())
    }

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

    /// The paths by which a walk through a folder, following its links, would come to the texts.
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
