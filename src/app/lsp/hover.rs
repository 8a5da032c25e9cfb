//! Hover text: a name's declaration, with its doc comment, its source in the scene, or the summary of a built-in.

use grimoire_diagnostics::{Sources, Span};
use grimoire_glsl::ide::{Declaration, Kind, SymbolIndex};
use grimoire_glsl::summaries;
use serde_json::{Value, json};

use super::protocol::{markdown, range};
use super::{Query, Reply};

const MAX_COMMENT_LINES: usize = 20;

/// The comment at the end of a declaration's line, or else the comment lines directly above the declaration.
fn comment_of(place: Span, sources: &Sources) -> Option<String> {
    let line = sources.line(place);
    let text_of = |line: usize| sources.snippet(sources.line_span(place.file, line));
    let clean = |text: &str| text.trim_end_matches("*/").trim_start_matches(['/', '*']).trim().to_owned();
    if let Some((_, after)) = text_of(line).split_once("//") {
        return Some(clean(after));
    }
    let mut lines = Vec::new();
    let mut is_in_block = false;
    for text in (1..line).rev().take(MAX_COMMENT_LINES).map(text_of) {
        is_in_block |= text.ends_with("*/") && (text.starts_with("/*") || !text.contains("/*"));
        if !is_in_block && !text.starts_with("//") {
            break;
        }
        lines.push(clean(text));
        is_in_block &= !text.starts_with("/*");
    }
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|comment| !comment.is_empty() && !is_in_block)
}

pub fn explanation(declaration: &Declaration, symbol_index: &SymbolIndex, sources: &Sources) -> String {
    // The comment above a function is not about its parameters.
    let is_global = declaration.scope.is_none() || declaration.kind == Kind::Constant;
    let comment = match declaration.place {
        Some(place) if is_global => comment_of(place, sources),
        _ => None,
    };
    let supplier = if declaration.kind == Kind::Interface {
        symbol_index.suppliers.get(&declaration.name)
    } else {
        None
    };
    comment
        .into_iter()
        .chain(supplier.map(|supplier| supplier.summary.clone()))
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// Wraps code in a Markdown fence that is too long for any backticks in the code to close.
fn code_block(code: &str) -> String {
    let fence = "`".repeat(3 + code.matches('`').count());
    format!("{fence}glsl\n{code}\n{fence}")
}

pub fn hover(Query { cursor, symbol_index, sources, .. }: Query) -> Reply {
    let Some(word) = cursor.word else { return Ok(Value::Null) };
    let mut sections = Vec::new();
    for declaration in
        symbol_index.named_at(&cursor, sources).into_iter().map(|id| &symbol_index.declarations[id])
    {
        let section = format!(
            "{}\n{}",
            code_block(&declaration.detail),
            explanation(declaration, symbol_index, sources)
        );
        if !sections.contains(&section) {
            sections.push(section);
        }
    }
    let typing = symbol_index.typings.get(&word);
    if sections.is_empty() && cursor.follows_dot() {
        sections.extend(typing.map(|typing| code_block(typing)));
    } else if sections.is_empty() {
        let argument_count =
            |typing: &String| typing.matches(',').count() + usize::from(!typing.ends_with("()"));
        for summary in summaries(sources.snippet(word)) {
            if typing.is_none_or(|typing| argument_count(typing) == summary.parameters.len()) {
                sections.push(format!("{}\n{}", code_block(typing.unwrap_or(&summary.detail)), summary.text));
            }
        }
    }
    if sections.is_empty() {
        return Ok(Value::Null);
    }
    let text = sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n");
    Ok(json!({ "contents": markdown(text), "range": range(word, sources) }))
}
