//! Reads the lines such as `#iChannel0 "file://moss.png"` that VS Code's shader-toy extension adds to GLSL.

use std::collections::BTreeMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources, Span, did_you_mean, list_of};
use grimoire_glsl::interface::ValueType;
use grimoire_glsl::low_level::{constant_numbers, value_type};

use crate::scene::{Filter, Parameter, Sampling, Widget, Wrap, code, name_error, reversed_limits};

const CHANNELS: u8 = 10;
const SETTINGS: [&str; 4] = ["MinFilter", "MagFilter", "WrapMode", "Type"];
const FILTERS: [(&str, Filter); 6] = [
    ("Nearest", Filter::Nearest),
    ("Linear", Filter::Linear),
    ("NearestMipMapNearest", Filter::Mipmap),
    ("NearestMipMapLinear", Filter::Mipmap),
    ("LinearMipMapNearest", Filter::Mipmap),
    ("LinearMipMapLinear", Filter::Mipmap),
];
const WRAPS: [(&str, Wrap); 3] = [("Clamp", Wrap::Clamp), ("Repeat", Wrap::Repeat), ("Mirror", Wrap::Mirror)];
const UNIFORM_FORM: &str =
    "it is written as `#iUniform float name = 1.0 in { 0.0, 2.0 } step 0.1`; the last parts may be left out";

#[derive(Default)]
pub struct Directives {
    pub channels: BTreeMap<u8, Channel>,
    pub parameters: Vec<Parameter>,
    pub vertex: Option<DirectivePath>,
}

/// A path as written in a directive, without `file://`.
pub struct DirectivePath {
    pub path: String,
    pub span: Span,
}

#[derive(Default)]
pub struct Channel {
    pub source: Option<DirectivePath>,
    pub is_cube: bool,
    shrinking: Option<Filter>,
    magnifying: Option<Filter>,
    wrap: Option<Wrap>,
}

impl Channel {
    /// Our samplers have a single filter. Mipmapping wins if asked for, and then the magnification filter.
    pub fn sampling(&self) -> Sampling {
        let mipmaps = self.shrinking.filter(|filter| *filter == Filter::Mipmap);
        let filter = mipmaps.or(self.magnifying).or(self.shrinking).unwrap_or(Filter::Linear);
        Sampling { wrap: self.wrap.unwrap_or(Wrap::Repeat), filter }
    }
}

/// Parses the directives at these spans, which exclude the `#`.
pub fn read(lines: &[Span], sources: &Sources, diagnostics: &mut Diagnostics) -> Directives {
    let mut directives = Directives::default();
    for span in lines.iter().map(|&line| with_end_of_quote(line, sources)) {
        diagnostics.keep_error(directives.add(sources.snippet(span), span).map_err(|error| error.at(span)));
    }
    directives
}

/// Extends a span to its closing quote. GLSL has no single quotes, so the lexer took the `//` of a single-quoted URL
/// for a comment.
fn with_end_of_quote(line: Span, sources: &Sources) -> Span {
    let bytes = line.bytes();
    let rest = sources[line.file].text[bytes.end..].lines().next().unwrap_or_default();
    let has_open_quote = sources.snippet(line).matches('\'').count() == 1;
    match rest.find('\'') {
        Some(place) if has_open_quote => Span::new(line.file, bytes.start..bytes.end + place + 1),
        _ => line,
    }
}

/// The first word, and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text
        .split_at(text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len()));
    (word, rest.trim())
}

fn quoted(text: &str) -> Result<&str, Diagnostic> {
    let inside = ['"', '\'']
        .into_iter()
        .find_map(|quote| text.trim_end_matches(';').strip_prefix(quote)?.strip_suffix(quote));
    inside.ok_or_else(|| {
        Diagnostic::error(code::INVALID_HOST_DIRECTIVE, "this directive must end in text between quotes")
    })
}

fn named(text: &str, span: Span) -> Result<DirectivePath, Diagnostic> {
    let path = quoted(text)?;
    Ok(DirectivePath { path: path.strip_prefix("file://").unwrap_or(path).into(), span })
}

fn choice<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    let names = choices.iter().map(|(name, _)| *name);
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| *value);
    found.ok_or_else(|| {
        let error = Diagnostic::error(code::INVALID_HOST_DIRECTIVE, format!("this cannot be `{word}`"))
            .hint(did_you_mean(word, names.clone()));
        error.note(format!("it can be {}", list_of(names, "or")))
    })
}

impl Directives {
    fn add(&mut self, line: &str, span: Span) -> Result<(), Diagnostic> {
        let (word, rest) = split_word(line);
        if let Some(number) = word.strip_prefix("iChannel") {
            let number = number.parse().ok().filter(|number| *number < CHANNELS);
            let number = number.ok_or_else(|| {
                Diagnostic::error(code::INVALID_HOST_DIRECTIVE, format!("there is no `{word}`"))
                    .note("the channels are `iChannel0` to `iChannel9`")
            })?;
            return self.channels.entry(number).or_default().set(rest, span);
        }
        match word {
            "iUniform" => {
                let parameter = uniform(rest).map_err(|error| error.note(UNIFORM_FORM))?;
                let warning =
                    reversed_limits(&parameter.name, parameter.min.as_deref(), parameter.max.as_deref());
                self.parameters.push(parameter);
                return warning.map_or(Ok(()), Err);
            }
            "iVertex" => self.vertex = Some(named(rest, span)?),
            // The other directives enable features that are always on here.
            _ => {}
        }
        Ok(())
    }
}

impl Channel {
    fn set(&mut self, text: &str, span: Span) -> Result<(), Diagnostic> {
        let Some(setting) = text.strip_prefix("::") else {
            self.source = Some(named(text, span)?);
            return Ok(());
        };
        let (setting, value) = split_word(setting);
        match choice(setting, &SETTINGS.map(|name| (name, name)))? {
            "MinFilter" => self.shrinking = Some(choice(quoted(value)?, &FILTERS)?),
            "MagFilter" => self.magnifying = Some(choice(quoted(value)?, &FILTERS[..2])?),
            "WrapMode" => self.wrap = Some(choice(quoted(value)?, &WRAPS)?),
            _ => self.is_cube = choice(quoted(value)?, &[("Texture2D", false), ("CubeMap", true)])?,
        }
        Ok(())
    }
}

/// Splits around the last occurrence of `word` as a whole word.
fn split_at_word<'a>(text: &'a str, word: &str) -> (&'a str, Option<&'a str>) {
    let is_apart =
        |letter: Option<char>| letter.is_none_or(|letter| !letter.is_alphanumeric() && letter != '_');
    let mut places =
        text.rmatch_indices(word).map(|(start, _)| (&text[..start], &text[start + word.len()..]));
    let found =
        places.find(|(before, after)| is_apart(before.chars().next_back()) && is_apart(after.chars().next()));
    found.map_or((text, None), |(before, after)| (before, Some(after.trim())))
}

/// Evaluates a constant: one number for all components, or one number per component.
fn numbers(text: &str, ty: ValueType) -> Result<Vec<f64>, Diagnostic> {
    let refuse = |cause| {
        Diagnostic::error_with_notes(
            code::INVALID_HOST_DIRECTIVE,
            &format!("`{}` is no value for this uniform: {cause}", text.trim()),
        )
    };
    let numbers = constant_numbers(&text.replace("color3", "vec3")).map_err(refuse)?;
    let fits = numbers.len() == 1 || numbers.len() == usize::from(ty.width);
    if fits { Ok(numbers) } else { Err(refuse(format!("it has {} components", numbers.len()))) }
}

fn limits(text: &str, ty: ValueType) -> Result<[Vec<f64>; 2], Diagnostic> {
    let inside = text.strip_prefix('{').and_then(|inside| inside.strip_suffix('}')).unwrap_or_default();
    let is_outermost = |&(place, _): &(usize, &str)| {
        inside[..place].matches('(').count() == inside[..place].matches(')').count()
    };
    let comma = inside.match_indices(',').take(8).find(is_outermost);
    let (place, _) = comma.ok_or_else(|| {
        Diagnostic::error(code::INVALID_HOST_DIRECTIVE, "`in` needs two limits between braces")
    })?;
    Ok([numbers(&inside[..place], ty)?, numbers(&inside[place + 1..], ty)?])
}

fn uniform(text: &str) -> Result<Parameter, Diagnostic> {
    let (type_name, rest) = split_word(text.trim_end_matches(';'));
    let (name, rest) = split_word(rest);
    let is_colour = type_name == "color3";
    let ty = if is_colour { Some(ValueType::floats(3)) } else { value_type(type_name) };
    let ty = ty.ok_or_else(|| {
        Diagnostic::error(
            code::INVALID_HOST_DIRECTIVE,
            format!("`{type_name}` is not a number, a vector or `color3`"),
        )
    })?;
    if let Some(reason) = name_error(name) {
        return Err(Diagnostic::error(
            code::INVALID_NAME,
            format!("`{name}` cannot be the name of a uniform"),
        )
        .note(reason));
    }
    let (rest, step) = split_at_word(rest, "step");
    let (rest, range) = split_at_word(rest, "in");
    let (min, max) = range.map(|range| limits(range, ty)).transpose()?.map(<(_, _)>::from).unzip();
    let value = match rest.trim() {
        "" => min.clone().unwrap_or(vec![0.0]),
        initialiser => numbers(
            initialiser.strip_prefix('=').ok_or_else(|| {
                Diagnostic::error(code::INVALID_HOST_DIRECTIVE, format!("expected `=` after `{name}`"))
            })?,
            ty,
        )?,
    };
    let step =
        step.map(|step| numbers(step, ty)).transpose()?.map(|numbers| numbers[0]).filter(|step| *step > 0.0);
    let widget = if is_colour { Widget::Colour } else { Widget::Usual };
    Ok(Parameter { min, max, step, widget, ..Parameter::new(name, Some(ty), value) })
}
