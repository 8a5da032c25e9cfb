//! An output that takes long to write. Only one run at a time may write it, and it replaces an earlier file only when
//! complete.

use std::fs::{File, TryLockError};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, folder_of};

use super::{TempFile, hidden_prefix, unfinished_in};
use crate::{Error, code};

/// The lock is a separate file, since Windows would keep GStreamer from writing to a locked output.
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
    pub(crate) temp: TempFile,
    /// Why the file is incomplete, although no write failed.
    shortfall: Option<String>,
    _lock: Lock,
}

impl PendingFile {
    pub(crate) fn new(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
        let (temp, file) = TempFile::create(path)?;
        let prefix = hidden_prefix(&temp.destination);
        let folder = folder_of(&temp.destination);
        let lock_path = folder.join(format!("{prefix}lock"));
        let lock_file = temp.check(File::options().create(true).append(true).read(true).open(&lock_path))?;
        match lock_file.try_lock() {
            Ok(()) => {
                for (hidden, name) in unfinished_in(folder) {
                    let is_own = hidden.file_name() == temp.hidden.file_name();
                    if !is_own && temp.destination.file_name() == Some(name.as_ref()) {
                        _ = std::fs::remove_file(hidden);
                    }
                }
            }
            Err(TryLockError::WouldBlock) => {
                return Err(temp.error(&Error::new(code::OUTPUT_IN_USE, "another run is writing it")));
            }
            // Some network drives have no locks. There, the run that ends last wins.
            Err(TryLockError::Error(_)) => {}
        }
        Ok((Self { temp, shortfall: None, _lock: Lock { path: lock_path, _file: lock_file } }, file))
    }

    /// Records how many frames or samples the writer was given, and how many the file holds.
    pub fn count(&mut self, noun: &str, given: u64, written: u64) {
        if given != written {
            self.shortfall.get_or_insert(format!("it should have {given} {noun}, and has {written}"));
        }
    }

    /// Gives the file its final name. If frames or samples are missing, sets the file aside and fails instead.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        let Some(shortfall) = self.shortfall.take() else { return self.persist() };
        let error = self.temp.error(&Error::new(code::INCOMPLETE_OUTPUT, shortfall));
        Err(error.hint(self.set_aside().ok()))
    }

    fn persist(self) -> Result<(), Diagnostic> {
        // Without a sync, a power cut could leave neither the old contents nor the new.
        let file = File::options().append(true).open(&self.temp.hidden);
        self.temp.check(file.and_then(|file| file.sync_all()))?;
        self.temp.finish()
    }

    /// Keeps an incomplete file under an unused name that ends in `.partial`. Returns a note that tells the user.
    pub fn set_aside(mut self) -> Result<String, Diagnostic> {
        let endings =
            std::iter::once("partial".into()).chain((2..).map(|number| format!("{number}.partial")));
        let mut names = endings.map(|ending| self.temp.destination.with_added_extension(ending));
        let aside = names.find(|name| name.symlink_metadata().is_err()).expect("the numbers have no end");
        let note = format!("what there is so far plays from `{}`", aside.display());
        self.temp.destination = aside;
        self.persist().map(|()| note)
    }
}
