//! A diagnostic as data, for programs that show it in their own way.

use crate::{Code, Diagnostic, Severity, Sources, Span};

/// A run of text in a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// As messages name it.
    pub file: String,
    /// The line and the column of its first character.
    pub start: [usize; 2],
    /// The line and the column after its last character.
    pub end: [usize; 2],
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Whether it keeps the scene from being drawn.
    pub severity: Severity,
    /// The kind of problem, as a name that stays the same between releases.
    pub code: Code,
    /// What is wrong, on one line.
    pub text: String,
    /// `None` if it is about no place in a file.
    pub location: Option<Location>,
    /// Other places that bear on it, each with how.
    pub related: Vec<(Location, String)>,
    /// Causes and advice.
    pub notes: Vec<String>,
}

impl Sources {
    /// The file name, lines and columns of a span.
    pub fn location(&self, span: Span) -> Location {
        Location {
            file: self[span.file].name.clone(),
            start: self.position(span.file, span.start as usize),
            end: self.position(span.file, span.end as usize),
        }
    }

    pub(super) fn message(&self, diagnostic: &Diagnostic) -> Message {
        Message {
            severity: diagnostic.severity,
            code: diagnostic.code,
            text: diagnostic.message.clone(),
            location: diagnostic.span.map(|span| self.location(span)),
            related: diagnostic
                .labels
                .iter()
                .map(|(span, text)| (self.location(*span), text.clone()))
                .collect(),
            notes: diagnostic.notes.clone(),
        }
    }
}
