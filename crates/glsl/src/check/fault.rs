//! Faults found after preprocessing, and their way back to the text that the user wrote.

use foldhash::HashMap;
use grimoire_diagnostics::{Diagnostic, FileId, Sources, Span};

use crate::front::token::{At, Symbols, Token, sym};
use crate::interface::Place;

#[derive(Debug)]
pub struct Fault {
    pub at: At,
    pub message: String,
    pub labels: Vec<(At, String)>,
    pub notes: Vec<String>,
}

impl Fault {
    pub fn new(at: At, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), labels: Vec::new(), notes: Vec::new() }
    }

    pub fn label(mut self, at: At, text: impl ToString) -> Self {
        self.labels.push((at, text.to_string()));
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

/// One stage's preprocessed tokens, with what it takes to say where each came from.
#[derive(Default)]
pub struct Stream {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// Uses of macros in plain text. Tokens count them from 1.
    pub expansions: Vec<Span>,
    pub included_from: HashMap<FileId, Span>,
    /// From the text that a pragma expanded to, back to the user's pragma.
    pub pragma_sites: HashMap<FileId, Span>,
}

impl Stream {
    fn expansion(&self, token: &Token) -> Option<Span> {
        token.expansion.map(|number| self.expansions[number.get() as usize - 1])
    }

    /// The fault of a token that is a `;` at the end of a macro. `None` for any other.
    pub fn semicolon_of_macro(&self, index: usize) -> Option<Fault> {
        let [token, next] = self.tokens.get(index..)?.first_chunk()?;
        let ends_macro = token.expansion.is_some() && next.expansion != token.expansion;
        (token.symbol == sym::SEMICOLON && ends_macro).then(|| {
            Fault::new(
                At::token(index),
                "this `;` is a part of the macro, so it ends the statement at each use",
            )
            .note("take it away: a `#define` ends with its line")
        })
    }

    /// Where a token shows up in plain text: itself, or the use of the macro that brought it.
    pub fn visible_span(&self, token: &Token) -> Span {
        self.expansion(token).unwrap_or(token.span)
    }

    /// The place to underline, and the use of a macro if that place is in its definition.
    pub fn locate(&self, at: At, sources: &Sources) -> (Span, Option<Span>) {
        let run = &self.tokens[at.first as usize..=at.last as usize];
        let first = &run[0];
        let last = &run[run.len() - 1];
        let written_together = first.expansion == last.expansion
            && first.span.file == last.span.file
            && first.span.start <= last.span.start
            && !sources[first.span.file].is_host;
        let written = first.span.to(last.span);
        match self.expansion(first) {
            // An argument of the macro lies inside its use.
            Some(site) if written_together && site.file == written.file && site.start <= written.start => {
                (written, None)
            }
            Some(site) if written_together && (site.file != written.file || written.end <= site.start) => {
                (written, Some(site))
            }
            _ => (self.visible_span(first).to(self.visible_span(last)), None),
        }
    }

    pub fn diagnose(&self, fault: Fault, sources: &Sources) -> Diagnostic {
        let (span, macro_use) = self.locate(fault.at, sources);
        let mut diagnostic = Diagnostic::error(grimoire_diagnostics::code::TODO, fault.message).at(span);
        for (at, text) in fault.labels {
            let (place, _) = self.locate(at, sources);
            let is_taken = diagnostic.labels.iter().any(|(other, _)| *other == place);
            if !sources[place.file].is_host && !is_taken {
                diagnostic = diagnostic.label(place, text);
            }
        }
        if let Some(site) = macro_use {
            diagnostic = diagnostic.label(site, "in this use of the macro");
        }
        diagnostic.notes = fault.notes;
        let written = self.tokens[fault.at.first as usize].span;
        if self.pragma_sites.contains_key(&written.file) {
            let line = sources[written.file].text.lines().nth(sources.line(written) - 1).unwrap_or_default();
            diagnostic = diagnostic.note(format!("the pragma expands to `{}`", line.trim()));
        }
        self.with_include_chain(diagnostic, sources)
    }

    /// Moves a diagnostic out of a pragma's expansion, which the user never sees.
    pub fn at_pragma(&self, diagnostic: Diagnostic) -> Diagnostic {
        match diagnostic.span.and_then(|span| self.pragma_sites.get(&span.file)) {
            Some(&site) => Diagnostic { labels: Vec::new(), ..diagnostic }
                .at(site)
                .note("in the expansion of this pragma"),
            None => diagnostic,
        }
    }

    /// Where the user wrote something. `None` if it is the host's.
    pub fn place(&self, at: At, sources: &Sources) -> Option<Place> {
        let (span, _) = self.locate(at, sources);
        (!sources[span.file].is_host)
            .then(|| Place { file: sources[span.file].name.clone(), line: sources.line(span) })
    }

    pub fn with_include_chain(&self, mut diagnostic: Diagnostic, sources: &Sources) -> Diagnostic {
        let mut place = diagnostic.span;
        while let Some(&directive) = place.and_then(|span| self.included_from.get(&span.file)) {
            let name = &sources[directive.file].name;
            diagnostic = diagnostic.note(format!("included from {name}:{}", sources.line(directive)));
            place = Some(directive);
        }
        diagnostic
    }
}
