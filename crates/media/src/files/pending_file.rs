//! An output that takes long to write. One run at a time has it, and it replaces an earlier file only when it is whole.

use std::fs::{File, TryLockError};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, folder_of};

use super::{Partial, hidden_prefix, unfinished_in};

/// It is a file of its own, since Windows would keep GStreamer from writing to a locked one.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}

pub struct PendingFile {
    pub(crate) partial: Partial,
    /// Why the file is not whole, although nothing failed.
    shortfall: Option<String>,
    _lock: Lock,
}

impl PendingFile {
    pub(crate) fn new(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
        let (partial, file) = Partial::create(path)?;
        let prefix = hidden_prefix(&partial.destination);
        let folder = folder_of(&partial.destination);
        let lock_path = folder.join(format!("{prefix}lock"));
        let lock_file =
            partial.check(File::options().create(true).append(true).read(true).open(&lock_path))?;
        match lock_file.try_lock() {
            Ok(()) => {
                for (hidden, name) in unfinished_in(folder) {
                    let is_own = hidden.file_name() == partial.hidden.file_name();
                    if !is_own && partial.destination.file_name() == Some(name.as_ref()) {
                        _ = std::fs::remove_file(hidden);
                    }
                }
            }
            Err(TryLockError::WouldBlock) => return Err(partial.refuse("another run is writing it")),
            // Some network drives have no locks. There, the run that ends last wins.
            Err(TryLockError::Error(_)) => {}
        }
        Ok((Self { partial, shortfall: None, _lock: Lock { path: lock_path, _file: lock_file } }, file))
    }

    /// Notes how many frames or samples the writer was given, and how many the file holds.
    pub fn count(&mut self, noun: &str, given: u64, written: u64) {
        if given != written {
            self.shortfall.get_or_insert(format!("it should have {given} {noun}, and has {written}"));
        }
    }

    /// Gives the file its name, unless a count has shown that it is not whole.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        let Some(shortfall) = self.shortfall.take() else { return self.persist() };
        let error = self.partial.refuse(&shortfall);
        Err(error.hint(self.set_aside().ok()))
    }

    fn persist(self) -> Result<(), Diagnostic> {
        // Otherwise a power cut could leave neither the old contents nor the new.
        let file = File::options().append(true).open(&self.partial.hidden);
        self.partial.check(file.and_then(|file| file.sync_all()))?;
        self.partial.finish()
    }

    /// Keeps a file that was cut short, under a free name that says so. Returns the note that tells the user.
    pub fn set_aside(mut self) -> Result<String, Diagnostic> {
        let endings =
            std::iter::once("partial".into()).chain((2..).map(|number| format!("{number}.partial")));
        let mut names = endings.map(|ending| self.partial.destination.with_added_extension(ending));
        let aside = names.find(|name| name.symlink_metadata().is_err()).expect("the numbers have no end");
        let note = format!("what there is so far plays from `{}`", aside.display());
        self.partial.destination = aside;
        self.persist().map(|()| note)
    }
}
