//! The error of everything in this crate that reads or plays.

use std::{fmt, io};

use grimoire_diagnostics::{Code, Diagnostic, Hint, describe_io};

use crate::code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file, a device or a pipeline cannot be used.
///
/// The error does not name its subject, since only the caller knows what the user calls it. [`Self::to_diagnostic`] adds
/// that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The kind of problem, from [`code`].
    pub code: Code,
    /// What is wrong, in words that can follow "cannot play `x`: ".
    pub cause: String,
    /// Advice and further detail, one line each.
    pub notes: Vec<Hint>,
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), notes: Vec::new() }
    }

    /// A file that is missing, or that the system will not read.
    pub(crate) fn unreadable(error: io::Error) -> Self {
        Self::new(code::UNREADABLE_FILE, describe_io(&error))
    }

    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::new(code::DAMAGED_FILE, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(code::UNSUPPORTED_FORMAT, cause)
    }

    /// Adds a note.
    pub fn note(mut self, note: impl Into<Hint>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Puts `prefix` before the cause.
    pub(crate) fn prefixed(self, prefix: &str) -> Self {
        Self { cause: format!("{prefix}{}", self.cause), ..self }
    }

    /// A diagnostic whose message is `prefix` and then the cause. A typical prefix is "cannot play `x`: ".
    pub fn to_diagnostic(&self, prefix: &str) -> Diagnostic {
        // A cause that quotes another library may have several lines, and a diagnostic's message has one.
        let diagnostic = Diagnostic::error_with_notes(self.code, &format!("{prefix}{}", self.cause));
        self.notes.iter().cloned().fold(diagnostic, Diagnostic::note)
    }
}

/// The cause, and each note on a line of its own.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)?;
        self.notes.iter().try_for_each(|note| write!(formatter, "\n{}", note.text))
    }
}

impl std::error::Error for Error {}
