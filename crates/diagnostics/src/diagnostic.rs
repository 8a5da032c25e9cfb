//! One diagnostic type for scene files, shaders and data.

use std::collections::HashMap;

use crate::{Code, Hint, Span, Typo};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// What was asked for cannot be done.
    Error,
    /// The work is done, but perhaps not as the user meant.
    Warning,
}

/// An error or a warning. Its text names no flag of the command line, since other programs show it too.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The kind of problem.
    pub code: Code,
    /// What is wrong, on one line.
    pub message: String,
    /// The place of the problem.
    pub span: Option<Span>,
    /// Other places that bear on the problem, each with an explanation.
    pub labels: Vec<(Span, String)>,
    /// Causes and advice.
    pub notes: Vec<String>,
    /// The name or path that a program needs to add advice of its own, such as the folder that has a missing include.
    // A thin pointer keeps this type under the 128 bytes at which clippy calls an error too large.
    pub subject: Option<Box<String>>,
    /// The correction that one of the notes suggests.
    pub typo: Option<Box<Typo>>,
}

impl Diagnostic {
    /// An error with no place and no notes.
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            span: None,
            labels: Vec::new(),
            notes: Vec::new(),
            subject: None,
            typo: None,
        }
    }

    /// An error whose message is the first of `lines`, and whose notes are the rest.
    pub fn error_with_notes(code: Code, lines: &str) -> Self {
        let mut lines = lines.lines();
        let error = Self::error(code, lines.next().unwrap_or_default());
        lines.fold(error, Self::note)
    }

    /// A warning with no place and no notes.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::error(code, message).into_warning()
    }

    /// Lowers the severity to a warning.
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Sets the place of the problem.
    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self { span: span.into(), ..self }
    }

    /// Sets the [`subject`](Self::subject).
    pub fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into().into()), ..self }
    }

    /// The [`subject`](Self::subject), as a plain string.
    pub fn subject(&self) -> Option<&str> {
        self.subject.as_deref().map(String::as_str)
    }

    /// Adds a place that bears on the problem.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Adds a note.
    pub fn note(mut self, note: impl Into<Hint>) -> Self {
        let Hint { text, typo } = note.into();
        self.notes.push(text);
        Self { typo: self.typo.or(typo), ..self }
    }

    /// Adds a note, if there is one.
    pub fn hint(self, note: Option<impl Into<Hint>>) -> Self {
        note.into_iter().fold(self, Self::note)
    }
}

/// Diagnostics in the order found, without repeats. A problem in a file that several passes share is kept once, and is an
/// error if it is an error for any of those passes.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// The position in the list of each place and message.
    seen: HashMap<(Option<Span>, String), usize>,
    failed: bool,
}

impl Diagnostics {
    /// Adds a diagnostic, unless there is already one with the same place and message.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.failed |= diagnostic.is_error();
        let position =
            *self.seen.entry((diagnostic.span, diagnostic.message.clone())).or_insert(self.list.len());
        match self.list.get_mut(position) {
            None => self.list.push(diagnostic),
            Some(earlier) if diagnostic.is_error() && !earlier.is_error() => *earlier = diagnostic,
            Some(_) => {}
        }
    }

    /// Returns the value, or else notes the error.
    pub fn keep_error<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(error) => {
                self.push(error);
                None
            }
        }
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.failed
    }

    /// The diagnostics, in the order in which they were found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<T: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: T) {
        for diagnostic in diagnostics {
            self.push(diagnostic);
        }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.push(diagnostic);
        diagnostics
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
