//! Quick fixes: one for each "did you mean" that the editor has been sent.

use gen_lsp_types::{
    self as lsp, CodeActionKind, Location, Range, TextDocumentIdentifier, TextDocumentPositionParams,
};
use grimoire_glsl::ide::DeclarationKind;

use super::protocol::{path_of, span_of};
use super::publisher::Publisher;
use super::rename::edit_of;
use super::workspace::{Query, Workspace};

fn overlap(one: Range, other: Range) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// Every place where a misspelt uniform or varying stands, since its uses must change with its declaration.
fn places_of_declared(
    Query { cursor, symbol_index, sources, documents, .. }: Query,
) -> Option<Vec<Location>> {
    let [id] = symbol_index.named_at(&cursor, sources)[..] else { return None };
    let declaration = &symbol_index.declarations[id];
    let is_users = declaration.kind == DeclarationKind::Interface && declaration.place.is_some();
    is_users.then(|| documents.locations(symbol_index.occurrences(id, sources), sources))
}

pub fn code_actions(
    workspace: &mut Workspace,
    publisher: &Publisher,
    asked: &lsp::CodeActionParams,
) -> Vec<lsp::CodeActionResponse> {
    let uri = &asked.text_document.uri;
    let is_wanted = asked.context.only.as_ref().is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
    let Some(document) = workspace.document(uri).filter(|_| is_wanted) else { return Vec::new() };
    let (file, sources) = document.as_source();
    let mut actions = Vec::new();
    for published in publisher.of_file(&path_of(uri)) {
        let Some((typo, range)) = &published.typo else { continue };
        // The text may have been edited since it was checked.
        let is_current = sources.snippet(span_of(*range, file, &sources)) == typo.written;
        if !is_current || !overlap(published.diagnostic.range, asked.range) {
            continue;
        }
        let place = TextDocumentPositionParams {
            text_document: TextDocumentIdentifier { uri: uri.clone() },
            position: range.start,
        };
        let places = workspace.query(&place).and_then(places_of_declared);
        let action = lsp::CodeAction {
            title: format!("Change `{}` to `{}`", typo.written, typo.meant),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![published.diagnostic.clone()]),
            is_preferred: Some(true),
            edit: Some(edit_of(
                places.unwrap_or(vec![Location { uri: uri.clone(), range: *range }]),
                &typo.meant,
            )),
            ..Default::default()
        };
        actions.push(action.into());
    }
    actions
}
