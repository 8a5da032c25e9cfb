//! Which of the user's files a run may replace. Each command asks before it starts its work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::Diagnostic;

use super::unwritable;

const ADVICE: &str = "write somewhere else, or add `--overwrite` to replace it";

/// Protects what lies where a run is about to write.
pub struct Protection {
    /// The real paths of all that the run reads. Nothing lets it replace these.
    inputs: HashSet<PathBuf>,
    overwrites: bool,
}

impl Protection {
    pub fn new(inputs: impl IntoIterator<Item = PathBuf>, overwrites: bool) -> Self {
        Self {
            inputs: inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect(),
            overwrites,
        }
    }

    pub fn check_is_no_input(&self, output: &Path) -> Result<(), Diagnostic> {
        if output.canonicalize().is_ok_and(|real| self.inputs.contains(&real)) {
            return Err(unwritable(
                output,
                "it is also an input, which would be lost\nwrite to another name",
            ));
        }
        Ok(())
    }

    /// For an output whose name the user has typed.
    pub fn check_named(&self, output: &Path) -> Result<(), Diagnostic> {
        self.check_is_no_input(output)?;
        if !self.overwrites && is_read_only(output) {
            return Err(unwritable(output, "it is read-only").note(ADVICE));
        }
        Ok(())
    }

    /// For an output that may replace only what an earlier run wrote. `is_ours` is asked about a file that has contents.
    pub fn check_unnamed(
        &self,
        output: &Path,
        is_ours: impl FnOnce(&Path) -> bool,
    ) -> Result<(), Diagnostic> {
        self.check_named(output)?;
        let is_users = match output.metadata() {
            Ok(metadata) => metadata.is_file() && metadata.len() > 0 && !is_ours(output),
            Err(_) => output.is_symlink(),
        };
        if is_users && !self.overwrites {
            return Err(unwritable(
                output,
                "it is there already, and nothing shows that grimoire wrote it as it is",
            )
            .note(ADVICE));
        }
        Ok(())
    }
}

pub fn is_read_only(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().readonly())
}
