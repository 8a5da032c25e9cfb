//! `<meta id="name">data</meta>` in comments.

use std::fmt::Write;
use std::ops::Range;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Span};

/// One entry of a shader's metadata.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Meta {
    /// Its name, which has nothing to do with the names in the code.
    pub id: String,
    /// Its text, without the whitespace around it or at the start of its lines.
    pub data: String,
    #[serde(skip)]
    pub span: Span,
}

/// What lies between the marks of each comment.
fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            position += text.get(position..)?.find('/')? + 1;
            let rest = text.get(position + 1..).unwrap_or_default();
            let (length, closing) = match text.as_bytes().get(position)? {
                b'/' => (rest.find(['\n', '\r']), 1),
                b'*' => (rest.find("*/"), 2),
                _ => continue,
            };
            let inside = position + 1..position + 1 + length.unwrap_or(rest.len());
            position = inside.end + closing;
            return Some(inside);
        }
    })
}

/// The id, the text after the tag, and whether the tag closes itself. Any other `<meta`, such as HTML's, is just words.
fn opening_tag(text: &str) -> Option<(&str, &str, bool)> {
    let attribute = text.strip_prefix("<meta")?.strip_prefix(char::is_whitespace)?.trim_start();
    let quoted = attribute.strip_prefix("id")?.trim_start().strip_prefix('=')?.trim_start();
    let quote = quoted.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (id, rest) = quoted[1..].split_at(quoted[1..].find([quote, '\n', '<'])?);
    let rest = rest.strip_prefix(quote)?.trim_start();
    rest.strip_prefix('>')
        .map(|rest| (id, rest, false))
        .or(rest.strip_prefix("/>").map(|rest| (id, rest, true)))
}

fn is_malformed(tag: &str) -> bool {
    let after_id = tag.strip_prefix("<meta ").and_then(|rest| rest.trim_start().strip_prefix("id"));
    after_id.is_some_and(|rest| rest.trim_start().starts_with('=')) && opening_tag(tag).is_none()
}

pub fn scan(file: FileId, text: &str, diagnostics: &mut Diagnostics) -> Vec<Meta> {
    let mut entries = Vec::new();
    for comment in comments(text).filter(|comment| text[comment.clone()].contains("<meta")) {
        let inside = &text[comment.clone()];
        let starts = inside.match_indices("<meta").map(|(start, _)| start);
        for start in starts.clone().filter(|&start| is_malformed(&inside[start..])) {
            let warning = Diagnostic::warning(
                grimoire_diagnostics::code::TODO,
                "this tag is left out, since it is not written as `<meta id=\"name\">`",
            );
            let start = comment.start + start;
            diagnostics.push(warning.at(Span::new(file, start..start + "<meta".len())));
        }
        let mut tags = starts.filter_map(|start| Some((start, opening_tag(&inside[start..])?))).peekable();
        while let Some((start, (id, rest, is_empty))) = tags.next() {
            let data_start = inside.len() - rest.len();
            let span = Span::new(file, comment.start + start..comment.start + data_start);
            let before_next = &inside[data_start..tags.peek().map_or(inside.len(), |(next, _)| *next)];
            let Some(length) = (if is_empty { Some(0) } else { before_next.find("</meta>") }) else {
                let error = Diagnostic::error(
                    grimoire_diagnostics::code::TODO,
                    format!("the metadata `{id}` is never closed with `</meta>`"),
                )
                .at(span);
                let is_line_comment = text[..comment.start].ends_with('/');
                diagnostics.push(
                    error.hint(is_line_comment.then(|| "only in a block comment can it span lines".into())),
                );
                continue;
            };
            let lines: Vec<_> = rest[..length].trim().lines().map(str::trim_start).collect();
            entries.push(Meta { id: id.into(), data: lines.join("\n"), span });
        }
    }
    entries
}

fn wrapped(data: &str) -> String {
    format!("<meta>{data}</meta>")
}

/// The text of the entry `NAME_property`, or else of the element `property` in the entry `NAME`.
pub fn property(entries: &[Meta], name: &str, property: &str) -> Option<(String, Span)> {
    let is_own =
        |entry: &&Meta| entry.id.strip_prefix(name).and_then(|rest| rest.strip_prefix('_')) == Some(property);
    entries.iter().find(is_own).map(|entry| (entry.data.clone(), entry.span)).or_else(|| {
        entries.iter().filter(|entry| entry.id == name).find_map(|entry| {
            let xml = wrapped(&entry.data);
            let document = parse(&xml)?;
            let child = document.root_element().children().find(|child| child.has_tag_name(property))?;
            Some((child.text().unwrap_or_default().trim().into(), entry.span))
        })
    })
}

/// Numbers or bools, as in `0.5`, `1 0.5 0`, `[1, 0.5, 0]` or `vec3(1, 0.5, 0)`.
pub fn numbers(text: &str) -> Option<Vec<f64>> {
    let inside = text.split_once('(').map_or(text, |(_, inside)| inside).trim_matches(['[', ']', ')']);
    let words = inside.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let number = |word: &str| {
        word.parse::<bool>()
            .map(f64::from)
            .ok()
            .or(word.parse().ok().filter(|&number: &f64| (number as f32).is_finite()))
    };
    words.map(number).collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty())
}

/// The parser recurses, so what nests very deeply is taken for text.
fn parse(xml: &str) -> Option<roxmltree::Document<'_>> {
    const MAX_DEPTH: usize = 256;
    let depths = xml.split('<').skip(1).scan(0usize, |depth, tag| {
        let is_closed =
            tag.starts_with(['!', '?']) || tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth =
            if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + usize::from(!is_closed) };
        Some(*depth)
    });
    (depths.max() <= Some(MAX_DEPTH)).then(|| roxmltree::Document::parse(xml).ok())?
}

/// Widely used parsers, Python's among them, know fewer names than XML has today, and no prefix without an address.
fn is_portable(document: &roxmltree::Document) -> bool {
    let is_old = |name: &str| name.chars().all(|c| c <= 'ÿ' || c <= '\u{d7a3}' && c.is_alphabetic());
    document.descendants().all(|node| {
        let mut names =
            node.attributes().map(|attribute| attribute.name()).chain(node.pi().map(|pi| pi.target));
        is_old(node.tag_name().name())
            && names.all(is_old)
            && node
                .namespaces()
                .all(|space| space.name().is_none_or(|name| is_old(name) && !space.uri().is_empty()))
    })
}

/// With references for all that is not ASCII. The characters that XML cannot hold at all are replaced.
fn referenced(text: &str, also: &str) -> String {
    text.chars().fold(String::new(), |mut out, character| {
        match character {
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out += "&#65533;",
            _ if !character.is_ascii() || also.contains(character) => match character {
                '<' => out += "&lt;",
                '>' => out += "&gt;",
                '&' => out += "&amp;",
                _ => _ = write!(out, "&#{};", u32::from(character)),
            },
            _ => out.push(character),
        }
        out
    })
}

/// It is ASCII, and so Latin-1, unless some markup has other characters where references are not allowed.
pub fn to_xml(shader_name: &str, entries: &[Meta]) -> String {
    let attribute = |text: &str| referenced(text, "<>&\"\t\n\r");
    let content = |data: &str| match referenced(data, "") {
        _ if !parse(&wrapped(data)).is_some_and(|document| is_portable(&document)) => {
            referenced(data, "<>&\r")
        }
        ascii if !data.contains("<![CDATA[") && parse(&wrapped(&ascii)).is_some() => ascii,
        _ => data.into(),
    };
    let element =
        |entry: &Meta| format!("  <meta id=\"{}\">{}</meta>\n", attribute(&entry.id), content(&entry.data));
    let elements: String = entries.iter().map(element).collect();
    let encoding = if elements.is_ascii() { "ISO-8859-1" } else { "UTF-8" };
    format!(
        "<?xml version='1.0' encoding='{encoding}' standalone='yes'?>\n<shader name=\"{}\">\n{elements}</shader>",
        attribute(shader_name)
    )
}
