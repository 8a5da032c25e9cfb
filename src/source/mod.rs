//! Source files, places in them, and what we have to say about those places.

mod diagnostic;
mod render;
mod suggest;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use render::Report;
pub use suggest::{count_of, did_you_mean, list_of, nearest, similar_file};

const MAX_SOURCE_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Reaches to the end of `last` if that lies further on in the same file.
    pub fn to(self, last: Self) -> Self {
        if self.file == last.file && last.end > self.end { Self { end: last.end, ..self } } else { self }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}", describe_io(.0))]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
}

/// An operating system's error without its error number.
pub fn describe_io(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ if error.raw_os_error().is_some() && error.kind().to_string() != "uncategorized error" => {
            error.kind().to_string()
        }
        _ => error.to_string(),
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: Arc<str>,
    /// The program supplied this text, so a user cannot mend it.
    pub is_host: bool,
}

/// Every text that one load has seen.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    by_real_path: HashMap<PathBuf, FileId>,
    host_by_name: HashMap<String, FileId>,
}

impl Sources {
    /// Reads a text file, once however its path is spelt.
    pub fn read(&mut self, path: &Path) -> Result<FileId, ReadError> {
        let real_path = path.canonicalize()?;
        if let Some(&known) = self.by_real_path.get(&real_path) {
            return Ok(known);
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(ReadError::TooLarge);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let shown: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
        let id = self.push(shown.display().to_string(), Some(path.into()), &text, false);
        self.by_real_path.insert(real_path, id);
        Ok(id)
    }

    /// Adds a user's text that has no file of its own.
    pub fn add(&mut self, name: String, text: &str) -> FileId {
        self.push(name, None, text, false)
    }

    /// Adds text that the program supplies. A name always stands for the same text.
    pub fn add_host(&mut self, name: &str, text: &str) -> FileId {
        if let Some(&known) = self.host_by_name.get(name) {
            return known;
        }
        let id = self.push(format!("<{name}>"), None, text, true);
        self.host_by_name.insert(name.into(), id);
        id
    }

    fn push(&mut self, name: String, path: Option<PathBuf>, text: &str, is_host: bool) -> FileId {
        self.files.push(SourceFile { name, path, text: text.into(), is_host });
        FileId(self.files.len() as u32 - 1)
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

/// A path as written in a scene or a shader, which may come from a system that uses backslashes.
pub fn resolve_path(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/")).components().collect()
}
