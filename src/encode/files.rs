//! Writes files so that no reader ever sees half of one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::source::{Diagnostic, describe_io};

/// Further lines of the cause become notes.
pub fn unwritable(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error_with_notes(&format!("cannot write `{}`: {cause}", path.display()))
}

pub fn create_folder(path: &Path) -> Result<(), Diagnostic> {
    if path.is_file() {
        return Err(Diagnostic::error(format!(
            "cannot write into `{}`: it is a file, not a folder",
            path.display()
        )));
    }
    std::fs::create_dir_all(path).map_err(|error| unwritable(path, &describe_io(&error)))
}

pub fn require_empty(folder: &Path) -> Result<(), Diagnostic> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Diagnostic::error(format!("`{}` is not empty", folder.display()))
            .note("name a new or empty folder, so that nothing is overwritten"));
    }
    Ok(())
}

/// A file under a hidden name beside its real one. It is removed unless it is finished.
pub struct Partial {
    pub hidden: TempPath,
    path: PathBuf,
}

impl Partial {
    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let made =
            tempfile::Builder::new().prefix(".partial-").make_in(folder, |path| File::create_new(path));
        let (file, hidden) = made.map_err(|error| unwritable(path, &describe_io(&error)))?.into_parts();
        Ok((Self { hidden, path: path.into() }, BufWriter::new(file)))
    }

    pub fn refuse(&self, cause: &str) -> Diagnostic {
        unwritable(&self.path, cause)
    }

    pub fn check<T>(&self, outcome: io::Result<T>) -> Result<T, Diagnostic> {
        outcome.map_err(|error| self.refuse(&describe_io(&error)))
    }

    /// A file that it replaces lends it its permissions.
    pub fn finish(self) -> Result<(), Diagnostic> {
        if let Ok(old) = self.path.metadata() {
            self.check(std::fs::set_permissions(&self.hidden, old.permissions()))?;
        }
        self.hidden
            .persist(&self.path)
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
