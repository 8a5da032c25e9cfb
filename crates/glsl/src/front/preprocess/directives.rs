//! Lines that start with `#`.

use std::rc::Rc;

use grimoire_diagnostics::{Diagnostic, Span, did_you_mean};

use super::expand::Macro;
use super::{Definition, Preprocessor, Stopped};
use crate::front::token::{Symbol, Token, TokenKind, sym};
use crate::front::version::Version;
use crate::{MAX_NESTING, code};

const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "pragma",
    "version",
    "extension",
    "line",
    "error",
];

struct Conditional {
    opening: Span,
    is_active: bool,
    /// No later branch can be active: a branch was already taken, or the whole conditional is being skipped.
    is_settled: bool,
    has_else: bool,
}

/// The conditionals that are open in one file.
#[derive(Default)]
pub struct Conditionals(Vec<Conditional>);

impl Conditionals {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|group| group.is_active)
    }

    pub fn innermost(&self) -> Option<Span> {
        self.0.last().map(|group| group.opening)
    }
}

impl Preprocessor<'_> {
    pub(super) fn directive(
        &mut self,
        line: &[Token],
        groups: &mut Conditionals,
        pending: &mut Vec<Token>,
    ) -> Result<(), Stopped> {
        let [hash, word, rest @ ..] = line else { return Ok(()) };
        let head = hash.span.to(word.span);
        let whole = hash.span.to(line[line.len() - 1].span);
        let name = self.stream.symbols.shared(word.symbol);
        if matches!(&*name, "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif") {
            self.note_tested(rest);
            return self.conditional(&name, head, rest, groups);
        }
        if !groups.is_active() {
            return Ok(());
        }
        self.flush(pending)?;
        match (&*name, rest) {
            ("define", _) => self.define_directive(head, rest)?,
            ("undef", _) => {
                let name = self.macro_name(head, rest)?;
                self.note_use(&rest[0]);
                self.macros.remove(&name);
            }
            ("include", _) => self.include(whole, rest)?,
            ("pragma", [verb, target @ ..]) if self.text(verb) == "include" => self.include(whole, target)?,
            ("pragma", _) => self.pragma(whole, rest)?,
            ("extension", _) => self.extension(whole, rest),
            ("version", _) => {
                let number = rest.first().and_then(|number| self.text(number).parse().ok());
                if number.and_then(Version::from_number).is_none() {
                    let error =
                        Diagnostic::error(code::INVALID_DIRECTIVE, "this is not a version of GLSL").at(whole);
                    self.report(error.note("the usual ones are `100`, `300 es`, `330`, and `400` to `460`"));
                }
            }
            ("line", _) => {
                let (line, source) = self.line_operands(head, rest)?;
                let next_line = self.sources.line(Span { start: whole.end, ..whole }) + 1;
                self.line_offsets.insert(whole.file, i64::from(line) - next_line as i64);
                if let Some(source) = source {
                    self.define("__FILE__", &source.to_string());
                }
            }
            ("error", _) => {
                let message = self.sources.snippet(whole).to_owned();
                self.report(Diagnostic::error(code::ERROR_DIRECTIVE, message).at(whole));
            }
            _ if self.host_directives.iter().any(|start| name.starts_with(start)) => {
                self.directives_for_host.push(word.span.to(whole));
            }
            _ => {
                let error =
                    Diagnostic::error(code::INVALID_DIRECTIVE, format!("`#{name}` is not a directive"))
                        .at(head);
                return Err(self.stop(error.hint(did_you_mean(&name, DIRECTIVES))));
            }
        }
        Ok(())
    }

    fn conditional(
        &mut self,
        name: &str,
        head: Span,
        rest: &[Token],
        groups: &mut Conditionals,
    ) -> Result<(), Stopped> {
        if name.starts_with("if") {
            if groups.0.len() >= MAX_NESTING {
                let message = format!("conditionals nest deeper than the limit of {MAX_NESTING}");
                return Err(self.stop(Diagnostic::error(code::LIMIT_EXCEEDED, message).at(head)));
            }
            let is_settled = !groups.is_active();
            groups.0.push(Conditional { opening: head, is_active: false, is_settled, has_else: false });
        }
        let Some(group) = groups.0.last_mut() else {
            return Err(self.stop(
                Diagnostic::error(code::INVALID_DIRECTIVE, format!("this `#{name}` has no `#if`")).at(head),
            ));
        };
        if name == "endif" {
            groups.0.pop();
            return Ok(());
        }
        if group.has_else {
            let error =
                Diagnostic::error(code::INVALID_DIRECTIVE, format!("`#{name}` cannot follow `#else`"))
                    .at(head);
            return Err(self.stop(error.label(group.opening, "in this conditional")));
        }
        group.has_else = name == "else";
        group.is_active = !group.is_settled
            && match name {
                "else" => true,
                "if" | "elif" => self.condition(head, rest)?,
                _ => {
                    let asked = self.macro_name(head, rest)?;
                    self.is_defined(asked) == (name == "ifdef")
                }
            };
        group.is_settled |= group.is_active;
        Ok(())
    }

    fn macro_name(&mut self, head: Span, rest: &[Token]) -> Result<Symbol, Stopped> {
        match rest.first() {
            Some(name) if name.kind == TokenKind::Word => Ok(name.symbol),
            other => {
                let place = other.map_or(head, |token| token.span);
                Err(self.stop(
                    Diagnostic::error(code::INVALID_DIRECTIVE, "expected the name of a macro").at(place),
                ))
            }
        }
    }

    fn define_directive(&mut self, head: Span, rest: &[Token]) -> Result<(), Stopped> {
        let name = self.macro_name(head, rest)?;
        let (parameters, body) = match &rest[1..] {
            [open, after @ ..] if open.symbol == sym::OPEN_PAREN && !open.follows_space => {
                let (parameters, body) = self.parameters(open.span, after)?;
                (Some(parameters), body)
            }
            body => (None, body),
        };
        if let Some(notes) = &mut self.notes {
            let listed =
                rest[1..rest.len() - body.len()].iter().filter(|token| token.kind == TokenKind::Word);
            let parameters = parameters.is_some().then(|| listed.copied().collect());
            notes.definitions.push(Definition { name: rest[0], parameters, body: body.to_vec() });
        }
        let definition = Rc::new(Macro { parameters, body: body.to_vec(), span: rest[0].span });
        if let Some(earlier) = self.macros.insert(name, definition.clone())
            && !earlier.is_identical_to(&definition)
            && !self.sources[earlier.span.file].is_host
        {
            let message = format!("`{}` is defined again, differently", self.text(&rest[0]));
            self.report(
                Diagnostic::warning(code::MACRO_REDEFINED, message)
                    .at(definition.span)
                    .label(earlier.span, "it was defined here"),
            );
        }
        Ok(())
    }

    fn parameters<'t>(
        &mut self,
        open: Span,
        tokens: &'t [Token],
    ) -> Result<(Vec<Symbol>, &'t [Token]), Stopped> {
        let mut names = Vec::new();
        let mut rest = tokens;
        loop {
            let (place, message) = match rest {
                [close, body @ ..] if close.symbol == sym::CLOSE_PAREN => {
                    return Ok((names, body));
                }
                [name, ..] if name.kind != TokenKind::Word => (name.span, "expected the name of a parameter"),
                [name, ..] if names.contains(&name.symbol) => {
                    (name.span, "the macro already has this parameter")
                }
                [name, ..] if names.len() >= MAX_NESTING => (name.span, "the macro has too many parameters"),
                [name, separator, after @ ..] => {
                    names.push(name.symbol);
                    rest = after;
                    match separator.symbol {
                        sym::CLOSE_PAREN => return Ok((names, rest)),
                        sym::COMMA => continue,
                        _ => (separator.span, "expected `,` or `)`"),
                    }
                }
                _ => (open, "this list of parameters is never closed"),
            };
            return Err(self.stop(Diagnostic::error(code::INVALID_MACRO, message).at(place)));
        }
    }
}
