//! Turns diagnostics into text with excerpts.

use std::fmt;

use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};

use crate::{Diagnostic, Diagnostics, FileId, Message, Severity, Sources, Span};

const MAX_SHOWN: usize = 50;
/// Minified shaders have lines of any length, so an excerpt keeps this much around its labels.
const CONTEXT_BYTES: usize = 100;

/// Errors and warnings, with the source texts that they point into. Displays as text with excerpts.
#[derive(Clone, Default)]
pub struct Report {
    /// The texts that the diagnostics' spans refer to.
    pub sources: Sources,
    /// The errors and warnings.
    pub diagnostics: Diagnostics,
}

impl Report {
    /// The message of the first error, or nothing.
    pub fn first_error(&self) -> String {
        let error = self.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        error.map(|error| error.message.clone()).unwrap_or_default()
    }

    /// Whether any diagnostic is an error rather than a warning.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.has_errors()
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.iter().next().is_none()
    }

    /// A report with the same sources and with `found` as its only diagnostics.
    pub fn with(&self, found: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(found);
        Self { sources: self.sources.clone(), diagnostics }
    }

    /// The errors and warnings as data, in the order in which they were found.
    pub fn diagnostics(&self) -> impl Iterator<Item = Message> {
        self.diagnostics.iter().map(|diagnostic| self.sources.message(diagnostic))
    }

    /// The diagnostics as text with excerpts, errors first. `coloured` adds ANSI colours.
    pub fn render(&self, coloured: bool) -> String {
        let mut buffer = if coloured { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
        let mut sorted: Vec<_> = self.diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.severity == Severity::Warning);
        for diagnostic in sorted.iter().take(MAX_SHOWN) {
            let excerpts = Excerpts::new(&self.sources, diagnostic);
            term::emit_to_write_style(&mut buffer, &term::Config::default(), &excerpts, &convert(diagnostic))
                .expect("spans lie inside their files");
        }
        let mut text = String::from_utf8_lossy(buffer.as_slice()).into_owned();
        if sorted.len() > MAX_SHOWN {
            text += &format!("and {} more\n", sorted.len() - MAX_SHOWN);
        }
        text
    }
}

impl From<Diagnostic> for Report {
    /// Drops the diagnostic's span and labels, since the report has no sources for them to point into.
    fn from(diagnostic: Diagnostic) -> Self {
        Self::default().with([Diagnostic { span: None, labels: Vec::new(), ..diagnostic }])
    }
}

impl From<Diagnostic> for Box<Report> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(diagnostic.into())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.render(false).trim_end())
    }
}

/// The same text as `Display`, since `unwrap` and a `?` in `main` print this, and the sources are long.
impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}

fn convert(diagnostic: &Diagnostic) -> codespan::Diagnostic<FileId> {
    let label = |style, span: Span, text: &str| Label::new(style, span.file, span.bytes()).with_message(text);
    let mut labels = Vec::new();
    // A label with the same span as the diagnostic supplies the primary label's text.
    let own = |span| diagnostic.labels.iter().find(|(other, _)| *other == span).map_or("", |(_, text)| text);
    labels.extend(diagnostic.span.map(|span| label(LabelStyle::Primary, span, own(span))));
    let others = diagnostic.labels.iter().filter(|(span, _)| Some(*span) != diagnostic.span);
    labels.extend(others.map(|(span, text)| label(LabelStyle::Secondary, *span, text)));
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
    };
    codespan::Diagnostic::new(severity)
        .with_message(&diagnostic.message)
        .with_labels(labels)
        .with_notes(diagnostic.notes.clone())
}

/// The files as one diagnostic shows them: long lines are cut down to the part around its labels.
struct Excerpts<'a> {
    sources: &'a Sources,
    spans: Vec<Span>,
}

impl<'a> Excerpts<'a> {
    fn new(sources: &'a Sources, diagnostic: &Diagnostic) -> Self {
        let spans: Vec<Span> =
            diagnostic.span.into_iter().chain(diagnostic.labels.iter().map(|(span, _)| *span)).collect();
        Self { sources, spans }
    }
}

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<&'a str, files::Error> {
        Ok(&self.sources[file].name)
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, files::Error> {
        Ok(&self.sources[file].text)
    }

    fn line_index(&'a self, file: FileId, byte: usize) -> Result<usize, files::Error> {
        Ok(self.sources.line(Span::new(file, byte..byte)) - 1)
    }

    fn column_number(&'a self, file: FileId, _: usize, byte: usize) -> Result<usize, files::Error> {
        Ok(self.sources.position(file, byte)[1])
    }

    fn line_range(&'a self, file: FileId, line: usize) -> Result<std::ops::Range<usize>, files::Error> {
        let starts = self.sources[file].line_starts();
        let text = &self.sources[file].text;
        let bound = |line: usize| starts.get(line).copied().unwrap_or(text.len());
        let whole = bound(line)..bound(line + 1);
        let marks = self.spans.iter().filter(|span| span.file == file);
        let marks = marks.flat_map(|span| [span.start as usize, span.end as usize]);
        let marks = marks.filter(|mark| (whole.start..=whole.end).contains(mark));
        let first = marks.clone().min().unwrap_or(whole.start);
        let last = marks.max().unwrap_or(whole.start);
        let start = text.floor_char_boundary(first.saturating_sub(CONTEXT_BYTES)).max(whole.start);
        Ok(start..text.ceil_char_boundary(last + CONTEXT_BYTES).min(whole.end))
    }
}
