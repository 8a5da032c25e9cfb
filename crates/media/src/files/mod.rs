//! Writes files atomically, so that no reader ever sees a partial file.
//!
//! [`write_whole`] writes under a hidden name and then renames. `PendingFile` adds a lock and a completeness check for
//! long exports, and [`Protection`] decides which existing files a run may replace.

#[cfg(feature = "encoders")]
mod pending_file;
mod replace;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, describe_io, folder_of};
use tempfile::TempPath;

use crate::{Error, code};

#[cfg(feature = "encoders")]
pub use pending_file::PendingFile;
pub use replace::{Protection, is_read_only};

const HIDDEN_MARK: &str = ".partial-";
const RANDOM_LETTERS: usize = 6;

/// The error for a file that cannot be created or written.
pub fn unwritable(path: &Path, cause: &str) -> Diagnostic {
    write_error(path, &Error::new(code::UNWRITABLE_FILE, cause))
}

/// Like [`unwritable`], for a cause with a code or notes of its own.
pub(crate) fn write_error(path: &Path, error: &Error) -> Diagnostic {
    error.to_diagnostic(&format!("cannot write `{}`: ", path.display()))
}

pub fn create_folder(path: &Path) -> Result<(), Diagnostic> {
    if path.is_file() {
        return Err(Diagnostic::error(
            code::UNWRITABLE_FILE,
            format!("cannot write into `{}`: it is a file, not a folder", path.display()),
        ));
    }
    std::fs::create_dir_all(path).map_err(|error| unwritable(path, &describe_io(&error)))
}

/// Fails if `folder` exists and has anything in it.
pub fn require_empty(folder: &Path) -> Result<(), Diagnostic> {
    // An empty path means the working folder, and `new/..` names a folder that exists as soon as `new` is created.
    let mut real = PathBuf::from(".");
    for part in folder.components() {
        if part == Component::ParentDir && !real.exists() {
            real.pop();
        } else {
            real.push(part);
        }
    }
    if real.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Diagnostic::error(
            code::FOLDER_NOT_EMPTY,
            format!("`{}` is not empty", folder.display()),
        )
        .note("name a new or empty folder, so that nothing is overwritten"));
    }
    Ok(())
}

/// The file that writing to `path` replaces. A symbolic link is followed, so that the link itself is kept.
fn destination(path: &Path) -> Result<PathBuf, Diagnostic> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err(unwritable(path, "it is not a plain file")),
        Ok(_) if path.is_symlink() => {
            dunce::canonicalize(path).map_err(|error| unwritable(path, &describe_io(&error)))
        }
        _ => Ok(path.into()),
    }
}

/// The prefix of a file's hidden temporary names. A long name is shortened to leave room for the suffix.
fn hidden_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}{HIDDEN_MARK}", &name[..name.floor_char_boundary(200)])
}

/// The temporary files in `folder` that are being written or were left by a killed run, each with its final name.
pub fn unfinished_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let hidden = entry.file_name().to_string_lossy().into_owned();
        let parts = hidden.strip_prefix('.').and_then(|rest| rest.rsplit_once(HIDDEN_MARK));
        if let Some((name, _)) = parts.filter(|(_, random)| random.len() == RANDOM_LETTERS) {
            found.push((entry.path(), name.into()));
        }
    }
    found
}

/// A temporary file beside its destination. Dropping it removes the file, unless it was finished.
pub(crate) struct TempFile {
    pub hidden: TempPath,
    /// The destination as the user wrote it, for messages.
    path: PathBuf,
    pub destination: PathBuf,
}

impl TempFile {
    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
        let destination = destination(path)?;
        let made = tempfile::Builder::new()
            .prefix(&hidden_prefix(&destination))
            .rand_bytes(RANDOM_LETTERS)
            .make_in(folder_of(&destination), |path| File::create_new(path));
        let (file, hidden) = made.map_err(|error| unwritable(path, &describe_io(&error)))?.into_parts();
        Ok((Self { hidden, path: path.into(), destination }, BufWriter::new(file)))
    }

    pub fn error(&self, error: &Error) -> Diagnostic {
        write_error(&self.path, error)
    }

    pub fn check<T>(&self, outcome: io::Result<T>) -> Result<T, Diagnostic> {
        outcome.map_err(|error| self.error(&Error::new(code::UNWRITABLE_FILE, describe_io(&error))))
    }

    /// Renames the file to its destination, keeping the permissions of any file that was there.
    pub fn finish(self) -> Result<(), Diagnostic> {
        if let Ok(old) = self.destination.metadata() {
            self.check(std::fs::set_permissions(&self.hidden, old.permissions()))?;
        }
        self.hidden
            .persist(&self.destination)
            .map_err(|failure| unwritable(&self.path, &describe_io(&failure.error)))
    }
}

/// Writes a file through `write`, and replaces `path` only if all of the writing succeeds.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let (temp, mut file) = TempFile::create(path)?;
    temp.check(write(&mut file).and_then(|()| file.flush()))?;
    drop(file);
    temp.finish()
}
