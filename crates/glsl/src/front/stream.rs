//! A stage's preprocessed tokens, and how a token range maps back to the user's source text.

use foldhash::HashMap;
use grimoire_diagnostics::{Diagnostic, FileId, Sources, Span};

use super::token::{Symbols, Token, TokenRange, sym};
use crate::check::error::Error;
use crate::code;
use crate::interface::Place;

/// A stage's preprocessed tokens, with the tables that map each token back to its source.
#[derive(Default)]
pub struct TokenStream {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// The span of each outermost macro invocation. `Token::expansion` indexes this list from 1.
    pub expansions: Vec<Span>,
    pub included_from: HashMap<FileId, Span>,
    /// For each file that a pragma expanded to, the span of the user's pragma.
    pub pragma_sites: HashMap<FileId, Span>,
}

impl TokenStream {
    fn expansion(&self, token: &Token) -> Option<Span> {
        token.expansion.map(|number| self.expansions[number.get() as usize - 1])
    }

    /// An error if the token at `index` is a `;` that ends a macro's expansion, and otherwise `None`.
    pub fn semicolon_of_macro(&self, index: usize) -> Option<Error> {
        let [token, next] = self.tokens.get(index..)?.first_chunk()?;
        let ends_macro = token.expansion.is_some() && next.expansion != token.expansion;
        (token.symbol == sym::SEMICOLON && ends_macro).then(|| {
            Error::new(
                code::INVALID_MACRO,
                TokenRange::token(index),
                "this `;` is a part of the macro, so it ends the statement at each use",
            )
            .note("take it away: a `#define` ends with its line")
        })
    }

    /// The token's own span, or the span of the macro invocation that produced the token.
    pub fn visible_span(&self, token: &Token) -> Span {
        self.expansion(token).unwrap_or(token.span)
    }

    /// The span to underline. If that span is in a macro's definition, the macro's invocation is returned too.
    pub fn locate(&self, at: TokenRange, sources: &Sources) -> (Span, Option<Span>) {
        let run = &self.tokens[at.first as usize..=at.last as usize];
        let first = &run[0];
        let last = &run[run.len() - 1];
        let written_together = first.expansion == last.expansion
            && first.span.file == last.span.file
            && first.span.start <= last.span.start
            && !sources[first.span.file].is_host;
        let written = first.span.to(last.span);
        match self.expansion(first) {
            // The tokens are a macro argument, which lies inside the invocation.
            Some(site) if written_together && site.file == written.file && site.start <= written.start => {
                (written, None)
            }
            Some(site) if written_together && (site.file != written.file || written.end <= site.start) => {
                (written, Some(site))
            }
            _ => (self.visible_span(first).to(self.visible_span(last)), None),
        }
    }

    pub fn diagnose(&self, error: Error, sources: &Sources) -> Diagnostic {
        let (span, macro_use) = self.locate(error.at, sources);
        let mut diagnostic = Diagnostic::error(error.code, error.message).at(span);
        for (at, text) in error.labels {
            let (place, _) = self.locate(at, sources);
            let is_taken = diagnostic.labels.iter().any(|(other, _)| *other == place);
            if !sources[place.file].is_host && !is_taken {
                diagnostic = diagnostic.label(place, text);
            }
        }
        if let Some(site) = macro_use {
            diagnostic = diagnostic.label(site, "in this use of the macro");
        }
        diagnostic = error.notes.into_iter().fold(diagnostic, Diagnostic::note);
        let written = self.tokens[error.at.first as usize].span;
        if self.pragma_sites.contains_key(&written.file) {
            let line = sources[written.file].text.lines().nth(sources.line(written) - 1).unwrap_or_default();
            diagnostic = diagnostic.note(format!("the pragma expands to `{}`", line.trim()));
        }
        self.with_include_chain(diagnostic, sources)
    }

    /// Moves a diagnostic from a pragma's expansion, which the user never sees, to the pragma itself.
    pub fn at_pragma(&self, diagnostic: Diagnostic) -> Diagnostic {
        match diagnostic.span.and_then(|span| self.pragma_sites.get(&span.file)) {
            Some(&site) => Diagnostic { labels: Vec::new(), ..diagnostic }
                .at(site)
                .note("in the expansion of this pragma"),
            None => diagnostic,
        }
    }

    /// The file and line of a token range. `None` if the tokens are host code.
    pub fn place(&self, at: TokenRange, sources: &Sources) -> Option<Place> {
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
