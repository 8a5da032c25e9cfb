//! Typed access to TOML values. A value of the wrong type is reported at its span and then treated as absent.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Hint, Severity, Span, did_you_mean, list_of};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::Key;
use super::legacy::{self, is_key};
use crate::scene::code;

/// Where the TOML text is in its file, and the diagnostics found in that text.
pub struct TomlDocument {
    pub file: FileId,
    pub offset: usize,
    pub diagnostics: RefCell<Diagnostics>,
}

impl TomlDocument {
    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, self.offset + bytes.start..self.offset + bytes.end)
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    pub fn entries<'a>(&'a self, table: &'a DeTable<'a>) -> Vec<TomlEntry<'a>> {
        let entry = |(key, value): (&'a Spanned<_>, &'a Spanned<DeValue>)| TomlEntry {
            document: self,
            key: AsRef::<str>::as_ref(key.get_ref()),
            key_span: self.span(key.span()),
            value: value.get_ref(),
            span: self.span(value.span()),
        };
        table.iter().map(entry).collect()
    }
}

/// A key and its value.
#[derive(Clone, Copy)]
pub struct TomlEntry<'a> {
    pub document: &'a TomlDocument,
    pub key: &'a str,
    pub key_span: Span,
    pub value: &'a DeValue<'a>,
    pub span: Span,
}

impl<'a> TomlEntry<'a> {
    /// Whether the entry has exactly this key. The keys of a pass are case-sensitive, since all others are samplers.
    pub fn is(&self, key: Key) -> bool {
        self.key == key.name()
    }

    pub fn error(&self, code: grimoire_diagnostics::Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.span)
    }

    pub fn refuse<T>(&self, diagnostic: Diagnostic) -> Option<T> {
        self.document.report(diagnostic);
        None
    }

    pub fn expected<T>(&self, wanted: &str) -> Option<T> {
        self.refuse(self.error(code::INVALID_VALUE, format!("`{}` must be {wanted}", self.key)))
    }

    pub fn boolean(self) -> Option<bool> {
        self.value.as_bool().or_else(|| self.expected("`true` or `false`"))
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.as_str().or_else(|| self.expected("text in quotes"))
    }

    /// Like [`Self::number`], but reports nothing.
    pub fn as_number(self) -> Option<f64> {
        number_of(self.value)
    }

    pub fn number(self) -> Option<f64> {
        self.as_number().or_else(|| self.expected("a finite number"))
    }

    pub fn within(self, range: RangeInclusive<f64>) -> Option<f64> {
        let number = self.as_number().filter(|number| range.contains(number));
        number.or_else(|| self.expected(&format!("a number from {} to {}", range.start(), range.end())))
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Option<u32> {
        let low = *range.start();
        let high = *range.end();
        let number = self
            .as_number()
            .filter(|number| number.fract() == 0.0 && (low.into()..=high.into()).contains(number));
        number
            .map(|number| number as u32)
            .or_else(|| self.expected(&format!("a whole number from {low} to {high}")))
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(self) -> Vec<Self> {
        let item = |item: &'a Spanned<DeValue>| Self {
            value: item.get_ref(),
            span: self.document.span(item.span()),
            ..self
        };
        self.value.as_array().map_or(vec![self], |items| items.iter().map(item).collect())
    }

    pub fn numbers(self, counts: RangeInclusive<usize>, wanted: &str) -> Option<Vec<f64>> {
        let numbers: Option<Vec<f64>> = self.items().into_iter().map(Self::as_number).collect();
        numbers.filter(|numbers| counts.contains(&numbers.len())).or_else(|| self.expected(wanted))
    }

    /// Reads one of a list of words, in any letter case.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let written = self.value.as_str().map(|text| legacy::with_hyphens(text.trim()));
        let found = choices
            .iter()
            .find(|(name, _)| written.as_ref().is_some_and(|text| text.eq_ignore_ascii_case(name)));
        found.map(|(_, value)| *value).or_else(|| {
            let names = choices.iter().map(|(name, _)| *name);
            let message = match &written {
                Some(text) => format!("`{}` cannot be `{text}`", self.key),
                None => format!("`{}` must be a word in quotes", self.key),
            };
            let hint = written.and_then(|text| did_you_mean(&text, names.clone()));
            self.refuse(
                self.error(code::INVALID_VALUE, message)
                    .hint(hint)
                    .note(format!("it can be {}", list_of(names, "or"))),
            )
        })
    }

    pub fn table(self) -> Option<TomlTable<'a>> {
        let table = self.value.as_table().or_else(|| self.expected("a table"))?;
        Some(TomlTable { whole: self, rest: self.document.entries(table), known: Vec::new() })
    }
}

/// A table whose keys are taken one at a time, so that the keys left over can be reported as unknown.
pub struct TomlTable<'a> {
    pub whole: TomlEntry<'a>,
    /// The entries that have not been taken.
    pub rest: Vec<TomlEntry<'a>>,
    /// The names that the reader has asked for, which the hint for an unknown key lists.
    known: Vec<&'static str>,
}

impl<'a> TomlTable<'a> {
    /// Looks at an entry without taking it.
    pub fn find(&self, key: Key) -> Option<TomlEntry<'a>> {
        self.rest.iter().find(|entry| is_key(entry.key, key.name())).copied()
    }

    pub fn has(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    /// Takes the entry that has this key, or a legacy alias of this key.
    pub fn take(&mut self, key: Key) -> Option<TomlEntry<'a>> {
        self.known.extend(legacy::spellings_of(key));
        let found: Vec<TomlEntry> = self
            .rest
            .extract_if(.., |entry| legacy::spellings_of(key).any(|name| is_key(entry.key, name)))
            .collect();
        if let [first, second, ..] = found[..] {
            let error = Diagnostic::error(
                code::CONFLICTING_KEYS,
                format!("`{}` and `{}` are the same key", first.key, second.key),
            );
            first
                .document
                .report(error.at(second.key_span).label(first.key_span, "it is already given here"));
        }
        found.first().copied()
    }

    /// Takes an entry, or reports that the key is missing.
    pub fn require(&mut self, key: Key) -> Option<TomlEntry<'a>> {
        if let Some(entry) = self.take(key) {
            return Some(entry);
        }
        let message = format!("`{}` needs the key `{}`", self.whole.key, key.name());
        let mut error = Diagnostic::error(code::MISSING_KEY, message).at(self.whole.key_span);
        let is_typo =
            |entry: &TomlEntry| grimoire_diagnostics::nearest(entry.key, legacy::spellings_of(key)).is_some();
        if let Some(position) = self.rest.iter().position(is_typo) {
            let misspelt = self.rest.remove(position);
            error = error.at(misspelt.key_span).note(Hint::of_typo(misspelt.key, key.name()));
        }
        self.whole.refuse(error)
    }

    /// Reports each key that was not taken.
    pub fn finish(self, severity: Severity) {
        for entry in &self.rest {
            let known = self.known.iter().copied();
            let hint = did_you_mean(entry.key, known.clone())
                .unwrap_or_else(|| format!("the keys here are {}", list_of(known, "and")).into());
            let message = format!("`{}` is not a key of `{}`", entry.key, self.whole.key);
            let unknown = Diagnostic::error(code::UNKNOWN_KEY, message).at(entry.key_span).note(hint);
            entry.document.report(Diagnostic { severity, ..unknown });
        }
    }
}

/// Accepts an integer or a float, since people write either for the other.
pub fn number_of(value: &DeValue) -> Option<f64> {
    let number = match value {
        DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix()).ok()? as f64,
        DeValue::Float(float) => float.as_str().parse().ok()?,
        _ => return None,
    };
    (number as f32).is_finite().then_some(number)
}
