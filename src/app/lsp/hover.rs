//! Hover text: a name's declaration, with its doc comment, its source in the scene, or the summary of a built-in.

use std::collections::HashMap;

use gen_lsp_types::Hover;
use grimoire_diagnostics::{FileId, Sources, Span};
use grimoire_glsl::ide::{Declaration, DeclarationKind, SymbolIndex};
use grimoire_glsl::low_level::{Comment, CommentKind, comments, summaries};

use super::protocol::{markup, range};
use super::workspace::Query;

const MAX_COMMENT_LINES: usize = 20;

/// The comments of each file that a request has asked about. A completion asks about every name in scope.
#[derive(Default)]
pub struct CommentCache(HashMap<FileId, Vec<Comment>>);

/// The comment at the end of a declaration's line, or else the comment lines directly above the declaration.
fn comment_of(place: Span, sources: &Sources, cache: &mut CommentCache) -> Option<String> {
    let text = &sources[place.file].text;
    let line = sources.line_span(place.file, sources.line(place)).bytes();
    let all = cache.0.entry(place.file).or_insert_with(|| comments(text).collect());
    let nearby = &all[..all.partition_point(|comment| comment.bytes.start < line.end)];
    let clean = |comment: &Comment| {
        let lines = text[comment.inside.clone()]
            .lines()
            .map(|line| line.trim().trim_start_matches(['/', '*']).trim());
        Vec::from_iter(lines.map(String::from))
    };
    if let Some(last) = nearby.last()
        && last.kind == CommentKind::Line
        && last.bytes.start > line.start
    {
        return Some(clean(last).join("\n"));
    }
    let mut above = Vec::new();
    let mut next_start = line.start;
    for comment in nearby.iter().rev().filter(|comment| comment.bytes.end <= line.start) {
        let gap = &text[comment.bytes.end..next_start];
        let starts_its_line =
            text[..comment.bytes.start].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
        let lines = clean(comment);
        let is_adjacent = gap.trim().is_empty() && gap.matches('\n').count() <= 1;
        if !starts_its_line || !is_adjacent || above.len() + lines.len() > MAX_COMMENT_LINES {
            break;
        }
        above.splice(0..0, lines);
        next_start = comment.bytes.start;
    }
    Some(above.join("\n").trim().to_owned()).filter(|description| !description.is_empty())
}

pub fn explanation(
    declaration: &Declaration,
    symbol_index: &SymbolIndex,
    sources: &Sources,
    cache: &mut CommentCache,
) -> String {
    // The comment above a function is not about its parameters.
    let is_global = declaration.scope.is_none() || declaration.kind == DeclarationKind::Constant;
    let comment = match declaration.place {
        Some(place) if is_global => comment_of(place, sources, cache),
        _ => None,
    };
    let supplier = if declaration.kind == DeclarationKind::Interface {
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
fn fenced(code: &str) -> String {
    let fence = "`".repeat(3 + code.matches('`').count());
    format!("{fence}glsl\n{code}\n{fence}")
}

pub fn hover(Query { cursor, symbol_index, sources, client, .. }: Query) -> Option<Hover> {
    let word = cursor.word?;
    let is_markdown = client.has_markdown_in_hovers;
    let code_block = |code: &str| if is_markdown { fenced(code) } else { code.into() };
    let mut sections = Vec::new();
    for declaration in
        symbol_index.named_at(&cursor, sources).into_iter().map(|id| &symbol_index.declarations[id])
    {
        let section = format!(
            "{}\n{}",
            code_block(&declaration.detail),
            explanation(declaration, symbol_index, sources, &mut CommentCache::default())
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
        return None;
    }
    let text = sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n");
    Some(Hover { contents: markup(text, is_markdown).into(), range: Some(range(word, sources)) })
}
