//! Source files, spans in them, and diagnostics with stable codes.
//!
//! [`Sources`] reads the files. A [`Diagnostic`] points into them with [`Span`]s, and a [`Report`] prints diagnostics
//! with excerpts. The crate also has the helpers for paths and wording that grimoire's messages share.

#![warn(missing_docs)]

pub mod code;
mod diagnostic;
mod files;
pub mod guard;
mod message;
mod recorded;
mod render;
mod stamp;
mod suggest;

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use code::Code;
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use files::{ReadError, SourceFile, Sources, decode_text};
pub use message::{Location, Message};
pub use recorded::{RecordedFiles, follow_links};
pub use render::Report;
pub use stamp::Stamp;
pub use suggest::{
    Hint, Typo, count_of, did_you_mean, list_of, nearest, nearest_or_all, shell_word, similar_file,
};

/// A handle to one file in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file that the offsets refer to.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of `bytes` in `file`.
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// The span as a range that can index the file's text.
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `other` lies within this span. An empty span at either end counts.
    pub fn touches(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// Extends this span to the end of `last`, if `last` ends later in the same file.
    pub fn to(self, last: Self) -> Self {
        if self.file == last.file && last.end > self.end { Self { end: last.end, ..self } } else { self }
    }
}

/// Describes an I/O error for a message, without the operating system's error number.
pub fn describe_io(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        // `ErrorKind::Uncategorized` cannot be named on stable Rust, so it is recognised by its text.
        _ if error.raw_os_error().is_some() && error.kind().to_string() != "uncategorized error" => {
            error.kind().to_string()
        }
        _ => error.to_string(),
    }
}

/// The folder that a file is in. A bare name gives `.`, since the system cannot open the empty path.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A path's extension in lower case, or an empty string if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `path` is a regular file whose first bytes are `text`.
pub fn file_starts_with(path: &Path, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == text.as_bytes()
}

/// Resolves a path from a scene or a shader against `folder`. The path may use backslashes.
///
/// The result never names another machine. Windows connects, and sends the user's credentials, as soon as it looks at
/// `\\server\share` or `\??\UNC\server\share`, so such paths are treated as folders of the current drive.
pub fn resolve_path(folder: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    let Some(below_root) = written.strip_prefix('/') else {
        return folder.strip_prefix(".").unwrap_or(folder).join(written).components().collect();
    };
    let below_root = below_root.trim_start_matches('/');
    let below_root = if cfg!(windows) { below_root.replace('?', "_") } else { below_root.into() };
    folder.join(format!("/{below_root}")).components().collect()
}
