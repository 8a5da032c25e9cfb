//! Shader metadata, written as `<meta id="name">data</meta>` in comments.

use std::fmt::Write;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Span};

use crate::code;
use crate::front::lex::{CommentKind, comments};

/// An entry of a shader's metadata.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Meta {
    /// The entry's `id` attribute, which need not be a name in the code.
    pub id: String,
    /// The entry's text, trimmed, and without the indentation of its lines.
    pub data: String,
    /// The span of the opening tag.
    #[serde(skip)]
    pub span: Span,
}

struct OpeningTag<'a> {
    id: &'a str,
    /// The text after the tag.
    rest: &'a str,
    /// Whether the tag closes itself, with `/>`.
    is_empty: bool,
}

/// Parses an opening tag at the start of `text`. Any other `<meta`, such as HTML's, gives `None`.
fn opening_tag(text: &str) -> Option<OpeningTag<'_>> {
    let attribute = text.strip_prefix("<meta")?.strip_prefix(char::is_whitespace)?.trim_start();
    let quoted = attribute.strip_prefix("id")?.trim_start().strip_prefix('=')?.trim_start();
    let quote = quoted.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (id, rest) = quoted[1..].split_at(quoted[1..].find([quote, '\n', '<'])?);
    let rest = rest.strip_prefix(quote)?.trim_start();
    let is_empty = rest.starts_with('/');
    let rest = rest.strip_prefix(if is_empty { "/>" } else { ">" })?;
    Some(OpeningTag { id, rest, is_empty })
}

fn is_malformed(tag: &str) -> bool {
    let after_id = tag.strip_prefix("<meta ").and_then(|rest| rest.trim_start().strip_prefix("id"));
    after_id.is_some_and(|rest| rest.trim_start().starts_with('=')) && opening_tag(tag).is_none()
}

/// Finds the entries in the comments of `text`, which is the contents of `file`. Malformed tags are reported.
pub fn scan(file: FileId, text: &str, diagnostics: &mut Diagnostics) -> Vec<Meta> {
    let mut entries = Vec::new();
    if !text.contains("<meta") {
        return entries;
    }
    for comment in comments(text) {
        let inside = &text[comment.inside.clone()];
        let starts = inside.match_indices("<meta").map(|(start, _)| start);
        for start in starts.clone().filter(|&start| is_malformed(&inside[start..])) {
            let warning = Diagnostic::warning(
                code::INVALID_METADATA,
                "this tag is left out, since it is not written as `<meta id=\"name\">`",
            );
            let start = comment.inside.start + start;
            diagnostics.push(warning.at(Span::new(file, start..start + "<meta".len())));
        }
        let mut tags = starts.filter_map(|start| Some((start, opening_tag(&inside[start..])?))).peekable();
        while let Some((start, OpeningTag { id, rest, is_empty })) = tags.next() {
            let data_start = inside.len() - rest.len();
            let span = Span::new(file, comment.inside.start + start..comment.inside.start + data_start);
            let before_next = &inside[data_start..tags.peek().map_or(inside.len(), |(next, _)| *next)];
            let Some(length) = (if is_empty { Some(0) } else { before_next.find("</meta>") }) else {
                let error = Diagnostic::error(
                    code::INVALID_METADATA,
                    format!("the metadata `{id}` is never closed with `</meta>`"),
                )
                .at(span);
                let is_line_comment = comment.kind == CommentKind::Line;
                diagnostics
                    .push(error.hint(is_line_comment.then_some("only in a block comment can it span lines")));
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

/// Where the ids of a text's entries name a uniform: alone, or before a property, as in `cutoff_min`.
pub(crate) fn mentions(uniform: &str, file: FileId, text: &str) -> Vec<Span> {
    const SUFFIXES: [&str; 6] = ["", "_label", "_min", "_max", "_precision", "_default"];
    let mention = |entry: Meta| {
        entry.id.strip_prefix(uniform).filter(|suffix| SUFFIXES.contains(suffix))?;
        let tag = &text[entry.span.bytes()];
        let quote =
            ['"', '\''].into_iter().find_map(|quote| tag.find(&format!("{quote}{}{quote}", entry.id)))?;
        let start = entry.span.start as usize + quote + 1;
        Some(Span::new(file, start..start + uniform.len()))
    };
    scan(file, text, &mut Diagnostics::default()).into_iter().filter_map(mention).collect()
}

/// Parses a list of numbers or bools, such as `0.5`, `1 0.5 0`, `[1, 0.5, 0]` or `vec3(1, 0.5, 0)`.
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

/// Parses XML. Very deep nesting gives `None`, since the parser recurses.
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

/// Whether widely used parsers, such as Python's, accept the document. Such parsers allow fewer characters in names than
/// today's XML, and no namespace prefix with an empty URI.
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

/// Escapes non-ASCII characters, and the characters in `also`, as XML references. Characters that XML cannot hold at all
/// become U+FFFD.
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

/// Writes the entries as an XML document. The document is ASCII, declared as Latin-1, unless some markup has other
/// characters where references are not allowed. Then it is UTF-8.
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
