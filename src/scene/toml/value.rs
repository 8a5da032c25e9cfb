//! Typed access to TOML values. A value of the wrong kind is reported at its place and read as absent.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Span, did_you_mean, list_of};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The TOML text's place in its file, and where its faults go.
pub struct Document {
    pub file: FileId,
    pub offset: usize,
    pub diagnostics: RefCell<Diagnostics>,
}

impl Document {
    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, self.offset + bytes.start..self.offset + bytes.end)
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    pub fn entries<'a>(&'a self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let entry = |(key, value): (&'a Spanned<_>, &'a Spanned<DeValue>)| Entry {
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
pub struct Entry<'a> {
    pub document: &'a Document,
    pub key: &'a str,
    pub key_span: Span,
    pub value: &'a DeValue<'a>,
    pub span: Span,
}

impl<'a> Entry<'a> {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(grimoire_diagnostics::code::TODO, message).at(self.span)
    }

    pub fn refuse<T>(&self, diagnostic: Diagnostic) -> Option<T> {
        self.document.report(diagnostic);
        None
    }

    pub fn expected<T>(&self, wanted: &str) -> Option<T> {
        self.refuse(self.error(format!("`{}` must be {wanted}", self.key)))
    }

    pub fn boolean(self) -> Option<bool> {
        self.value.as_bool().or_else(|| self.expected("`true` or `false`"))
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.as_str().or_else(|| self.expected("text in quotes"))
    }

    /// An integer or a float, since people write either for the other.
    pub fn as_number(self) -> Option<f64> {
        let number = match self.value {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix()).ok()? as f64,
            DeValue::Float(float) => float.as_str().parse().ok()?,
            _ => return None,
        };
        (number as f32).is_finite().then_some(number)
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

    /// One of some words, in any letter case.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let written = self.value.as_str().map(|text| text.trim().replace('_', "-"));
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
            self.refuse(self.error(message).hint(hint).note(format!("it can be {}", list_of(names, "or"))))
        })
    }

    pub fn table(self) -> Option<Table<'a>> {
        let table = self.value.as_table().or_else(|| self.expected("a table"))?;
        Some(Table { whole: self, rest: self.document.entries(table), known: Vec::new() })
    }
}

/// Whether a key is `name`, in any letter case and with `_` for `-`.
pub fn is_key(key: &str, name: &str) -> bool {
    key.replace('_', "-").eq_ignore_ascii_case(name)
}

/// A table whose keys are taken one by one, so that those left over are known to be strays.
pub struct Table<'a> {
    pub whole: Entry<'a>,
    pub rest: Vec<Entry<'a>>,
    known: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// It leaves the key to be taken.
    pub fn find(&self, name: &str) -> Option<Entry<'a>> {
        self.rest.iter().find(|entry| is_key(entry.key, name)).copied()
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Takes the key that has one of these names.
    pub fn take_any(&mut self, names: &[&'static str]) -> Option<Entry<'a>> {
        self.known.extend(names);
        let found: Vec<Entry> =
            self.rest.extract_if(.., |entry| names.iter().any(|name| is_key(entry.key, name))).collect();
        if let [first, second, ..] = found[..] {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` and `{}` are the same key", first.key, second.key),
            );
            first
                .document
                .report(error.at(second.key_span).label(first.key_span, "it is already given here"));
        }
        found.first().copied()
    }

    pub fn take(&mut self, name: &'static str) -> Option<Entry<'a>> {
        self.take_any(&[name])
    }

    pub fn require_any(&mut self, names: &[&'static str]) -> Option<Entry<'a>> {
        self.take_any(names).or_else(|| {
            let mut error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` needs the key `{}`", self.whole.key, names[0]),
            )
            .at(self.whole.key_span);
            let is_slip =
                |entry: &Entry| grimoire_diagnostics::nearest(entry.key, names.iter().copied()).is_some();
            if let Some(slip) = self.rest.iter().position(is_slip).map(|n| self.rest.remove(n)) {
                error = error.at(slip.key_span).note(format!("did you mean `{}`?", names[0]));
            }
            self.whole.refuse(error)
        })
    }

    pub fn require(&mut self, name: &'static str) -> Option<Entry<'a>> {
        self.require_any(&[name])
    }

    /// Reports each key that was not taken, as made by `Diagnostic::warning` or `Diagnostic::error`.
    pub fn finish(self, severity: fn(String) -> Diagnostic) {
        for entry in &self.rest {
            let known = self.known.iter().copied();
            let hint = did_you_mean(entry.key, known.clone())
                .unwrap_or_else(|| format!("the keys here are {}", list_of(known, "and")));
            let message = format!("`{}` is not a key of `{}`", entry.key, self.whole.key);
            entry.document.report(severity(message).at(entry.key_span).note(hint));
        }
    }
}
