//! An output that takes long to write. One run at a time has it, and it replaces an earlier file only when it is whole.

use std::fs::{File, TryLockError};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use super::files::{Partial, folder_of, hidden_prefix, unfinished_in};
use crate::source::Diagnostic;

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

pub struct Claim {
    pub(super) partial: Partial,
    _lock: Lock,
}

impl Claim {
    pub(super) fn new(path: &Path) -> Result<(Self, BufWriter<File>), Diagnostic> {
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
        Ok((Self { partial, _lock: Lock { path: lock_path, _file: lock_file } }, file))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        // Otherwise a power cut could leave neither the old contents nor the new.
        let file = File::options().append(true).open(&self.partial.hidden);
        self.partial.check(file.and_then(|file| file.sync_all()))?;
        self.partial.finish()
    }

    /// Keeps a file that was cut short, under a name that says so. Returns that name.
    pub fn set_aside(mut self) -> Result<PathBuf, Diagnostic> {
        self.partial.destination.add_extension("partial");
        let aside = self.partial.destination.clone();
        self.finish().map(|()| aside)
    }
}
