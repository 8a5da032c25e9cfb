//! The texts that a scene is made of.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileId, Span, Stamp, describe_io};

const MAX_SOURCE_BYTES: u64 = 32 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}", describe_io(.0))]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("it is not a file")]
    NotAFile,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: Arc<str>,
    /// The program supplied this text, so a user cannot mend it.
    pub is_host: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Identity {
    RealPath(PathBuf),
    /// The number tells apart texts of one load that have the same name.
    Added(String, usize),
    Host(String),
}

/// A file keeps its id from one load to the next, so that what was compiled from it can be used again.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    ids: HashMap<Identity, FileId>,
    /// What the present load has read.
    fresh: HashSet<FileId>,
    added_by_name: HashMap<String, usize>,
    /// Every path that the present load has looked at, missing ones too, as it was just before.
    pub stamps: BTreeMap<PathBuf, Stamp>,
    tracked: Vec<PathBuf>,
}

impl Sources {
    /// Files are read anew from here on.
    pub fn begin_load(&mut self) {
        self.fresh.clear();
        self.added_by_name.clear();
        self.stamps.clear();
        self.tracked.clear();
    }

    /// Notes that the load depends on a path.
    pub fn stamp(&mut self, path: &Path) -> Stamp {
        self.tracked.push(path.into());
        self.stamps.entry(path.into()).or_insert_with(|| Stamp::of(path)).clone()
    }

    pub fn exists(&mut self, path: &Path) -> bool {
        self.stamp(path);
        path.is_file()
    }

    /// Also returns the paths that `work` looked at.
    pub fn track<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<PathBuf>) {
        self.tracked.clear();
        (work(self), std::mem::take(&mut self.tracked))
    }

    /// Reads a text file, once in a load however its path is spelt.
    pub fn read(&mut self, path: &Path) -> Result<FileId, ReadError> {
        self.stamp(path);
        let identity = Identity::RealPath(path.canonicalize()?);
        if let Some(&known) = self.ids.get(&identity).filter(|id| self.fresh.contains(id)) {
            return Ok(known);
        }
        // Opening a named pipe would wait for ever.
        if !path.is_file() && !path.is_dir() {
            return Err(ReadError::NotAFile);
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(ReadError::TooLarge);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let shown: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
        Ok(self.store(identity, shown.display().to_string(), Some(path.into()), &text))
    }

    /// Adds a user's text that has no file of its own.
    pub fn add(&mut self, name: String, text: &str) -> FileId {
        let count = *self.added_by_name.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        self.store(Identity::Added(name.clone(), count), name, None, text)
    }

    /// Adds text that the program supplies. Within a load, a name always stands for the same text.
    pub fn add_host(&mut self, name: &str, text: &str) -> FileId {
        self.store(Identity::Host(name.into()), format!("<{name}>"), None, text)
    }

    fn store(&mut self, identity: Identity, name: String, path: Option<PathBuf>, text: &str) -> FileId {
        let is_host = matches!(identity, Identity::Host(_));
        let id = *self.ids.entry(identity).or_insert(FileId(self.files.len() as u32));
        if self.fresh.insert(id) {
            let known = self.files.get(id.0 as usize).map(|file| &file.text).filter(|old| ***old == *text);
            let file =
                SourceFile { name, path, text: known.cloned().unwrap_or_else(|| text.into()), is_host };
            match self.files.get_mut(id.0 as usize) {
                Some(place) => *place = file,
                None => self.files.push(file),
            }
        }
        id
    }

    pub fn snippet(&self, span: Span) -> &str {
        &self[span.file].text[span.bytes()]
    }

    /// The line that a span starts on, from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self[span.file].text[..span.start as usize].matches('\n').count()
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}
