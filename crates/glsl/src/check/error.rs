//! Errors and warnings that are found after preprocessing.

use grimoire_diagnostics::{Code, Hint};

use crate::front::token::TokenRange;

/// A diagnostic whose places are still token ranges. `TokenStream::diagnose` maps them to the source text.
#[derive(Debug)]
pub struct Error {
    pub code: Code,
    pub at: TokenRange,
    pub message: String,
    pub labels: Vec<(TokenRange, String)>,
    pub notes: Vec<Hint>,
}

impl Error {
    pub fn new(code: Code, at: TokenRange, message: impl Into<String>) -> Self {
        Self { code, at, message: message.into(), labels: Vec::new(), notes: Vec::new() }
    }

    pub fn label(mut self, at: TokenRange, text: impl ToString) -> Self {
        self.labels.push((at, text.to_string()));
        self
    }

    pub fn note(self, note: impl Into<Hint>) -> Self {
        self.hint(Some(note))
    }

    pub fn hint(mut self, note: Option<impl Into<Hint>>) -> Self {
        self.notes.extend(note.map(Into::into));
        self
    }
}
