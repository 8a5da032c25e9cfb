//! Decides which existing files a run may replace. Each command checks before it starts its work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::Diagnostic;

use super::write_error;
use crate::{Error, code};

/// Guards the files at the paths that a run is about to write.
pub struct Protection {
    /// The canonical paths of all files that the run reads. These are never replaced, even with `overwrites`.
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
            let error = Error::new(code::OUTPUT_IS_INPUT, "it is also an input, which would be lost");
            return Err(write_error(output, &error.note("write to another name")));
        }
        Ok(())
    }

    /// Checks an output whose name the user has typed.
    pub fn check_named(&self, output: &Path) -> Result<(), Diagnostic> {
        self.check_is_no_input(output)?;
        if !self.overwrites && is_read_only(output) {
            return Err(protected(output, "it is read-only"));
        }
        Ok(())
    }

    /// Checks an output that may replace only what an earlier run wrote. `is_ours` is called only for a non-empty file.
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
            return Err(protected(
                output,
                "it is there already, and nothing shows that grimoire wrote it as it is",
            ));
        }
        Ok(())
    }
}

/// A refusal that `overwrites` would lift.
fn protected(output: &Path, cause: &str) -> Diagnostic {
    write_error(output, &Error::new(code::FILE_PROTECTED, cause))
}

pub fn is_read_only(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().readonly())
}
