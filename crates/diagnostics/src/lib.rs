//! Source files, places in them, and what we have to say about those places.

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
pub use suggest::shell_word;
pub use suggest::{count_of, did_you_mean, list_of, nearest, similar_file};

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

    /// Whether another lies within it, or at one of its ends.
    pub fn touches(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// Reaches to the end of `last` if that lies further on in the same file.
    pub fn to(self, last: Self) -> Self {
        if self.file == last.file && last.end > self.end { Self { end: last.end, ..self } } else { self }
    }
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

/// The folder that a file is in. For a bare name that is `.`, which the system can open, and not the empty path.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// In lower case, and empty if the name has none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a path leads to a plain file whose first bytes are this text.
pub fn file_starts_with(path: &Path, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == text.as_bytes()
}

/// A path as written in a scene or a shader, which may come from a system that uses backslashes.
///
/// No such path names another machine. Windows connects, and sends the user's credentials, as soon as it looks at
/// `\\server\share` or `\??\UNC\server\share`, so those are taken as folders of the present drive.
pub fn resolve_path(folder: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    let Some(below_root) = written.strip_prefix('/') else {
        return folder.strip_prefix(".").unwrap_or(folder).join(written).components().collect();
    };
    let below_root = below_root.trim_start_matches('/');
    let below_root = if cfg!(windows) { below_root.replace('?', "_") } else { below_root.into() };
    folder.join(format!("/{below_root}")).components().collect()
}
