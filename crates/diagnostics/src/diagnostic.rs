//! One diagnostic type for scene files, shaders and data.

use std::collections::HashMap;

use crate::Span;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// What was asked for cannot be done.
    Error,
    /// It is done, but perhaps not as it was meant.
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, message, span: None, labels: Vec::new(), notes: Vec::new() }
    }

    /// The first line is the message.
    pub fn error_with_notes(lines: &str) -> Self {
        let mut lines = lines.lines();
        let error = Self::error(lines.next().unwrap_or_default());
        lines.fold(error, Self::note)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::error(message).into_warning()
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self { span: span.into(), ..self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn note(self, text: impl Into<String>) -> Self {
        self.hint(Some(text.into()))
    }

    pub fn hint(mut self, text: Option<String>) -> Self {
        self.notes.extend(text);
        self
    }
}

/// Diagnostics in the order found. A file that several passes share has each fault told once, as an error if it is
/// one for any of them.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// The position in the list of each place and message.
    seen: HashMap<(Option<Span>, String), usize>,
    failed: bool,
}

impl Diagnostics {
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

    pub fn has_errors(&self) -> bool {
        self.failed
    }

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
