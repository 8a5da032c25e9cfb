//! Writes files so that no reader ever sees half of one.

mod pending_file;
mod replace;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, describe_io, folder_of};
use tempfile::TempPath;

pub use pending_file::PendingFile;
pub use replace::{Protection, is_read_only};

const HIDDEN_MARK: &str = ".partial-";
const RANDOM_LETTERS: usize = 6;

/// Further lines of the cause become notes.
pub fn unwritable(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error_with_notes(
        grimoire_diagnostics::code::TODO,
        &format!("cannot write `{}`: {cause}", path.display()),
    )
}

pub fn create_folder(path: &Path) -> Result<(), Diagnostic> {
    if path.is_file() {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("cannot write into `{}`: it is a file, not a folder", path.display()),
        ));
    }
    std::fs::create_dir_all(path).map_err(|error| unwritable(path, &describe_io(&error)))
}

pub fn require_empty(folder: &Path) -> Result<(), Diagnostic> {
    // An empty path is the working folder, and `new/..` is one that exists as soon as `new` does.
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
            grimoire_diagnostics::code::TODO,
            format!("`{}` is not empty", folder.display()),
        )
        .note("name a new or empty folder, so that nothing is overwritten"));
    }
    Ok(())
}

/// The file that writing to a path replaces. A link stays, and leads to the new contents.
fn destination(path: &Path) -> Result<PathBuf, Diagnostic> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err(unwritable(path, "it is not a plain file")),
        Ok(_) if path.is_symlink() => {
            dunce::canonicalize(path).map_err(|error| unwritable(path, &describe_io(&error)))
        }
        _ => Ok(path.into()),
    }
}

/// How the hidden names of a file start. A long name is cut, to leave room for the rest.
pub fn hidden_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}{HIDDEN_MARK}", &name[..name.floor_char_boundary(200)])
}

/// The hidden files in a folder that are being written or were left by a killed run, each with its real name.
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

/// A file under a hidden name beside its real one. It is removed unless it is finished.
pub struct Partial {
    pub hidden: TempPath,
    /// As the user wrote it.
    path: PathBuf,
    pub destination: PathBuf,
}

impl Partial {
    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
        let destination = destination(path)?;
        let made = tempfile::Builder::new()
            .prefix(&hidden_prefix(&destination))
            .rand_bytes(RANDOM_LETTERS)
            .make_in(folder_of(&destination), |path| File::create_new(path));
        let (file, hidden) = made.map_err(|error| unwritable(path, &describe_io(&error)))?.into_parts();
        Ok((Self { hidden, path: path.into(), destination }, BufWriter::new(file)))
    }

    pub fn refuse(&self, cause: &str) -> Diagnostic {
        unwritable(&self.path, cause)
    }

    pub fn check<T>(&self, outcome: io::Result<T>) -> Result<T, Diagnostic> {
        outcome.map_err(|error| self.refuse(&describe_io(&error)))
    }

    /// A file that it replaces lends it its permissions.
    pub fn finish(self) -> Result<(), Diagnostic> {
        if let Ok(old) = self.destination.metadata() {
            self.check(std::fs::set_permissions(&self.hidden, old.permissions()))?;
        }
        self.hidden
            .persist(&self.destination)
            .map_err(|failure| unwritable(&self.path, &describe_io(&failure.error)))
    }
}

pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let (partial, mut file) = Partial::create(path)?;
    partial.check(write(&mut file).and_then(|()| file.flush()))?;
    drop(file);
    partial.finish()
}
