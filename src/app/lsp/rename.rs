//! Renaming, in a scene's shaders and wherever scene files and metadata name a uniform.

use std::collections::HashMap;

use gen_lsp_types::{Location, PrepareRenameResult, RenameParams, TextEdit, WorkspaceEdit};
use grimoire_glsl::ide::{DeclarationKind, NameId};

use super::Reply;
use super::protocol::range;
use super::workspace::{Query, Workspace};
use crate::build::keys_of_uniform;

/// An edit that writes `text` at each place.
pub fn edit_of(places: Vec<Location>, text: &str) -> WorkspaceEdit {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for Location { uri, range } in places {
        changes.entry(uri).or_default().push(TextEdit { range, new_text: text.into() });
    }
    WorkspaceEdit { changes: Some(changes), ..Default::default() }
}

fn only_name(Query { cursor, symbol_index, sources, .. }: &Query) -> Reply<NameId> {
    match symbol_index.named_at(cursor, sources)[..] {
        [id] => Ok(id),
        [] => Err("nothing that the shader declares is named here".into()),
        _ => Err("this word names several things; rename one at its declaration".into()),
    }
}

pub fn prepare(query: Query) -> Reply<Option<PrepareRenameResult>> {
    query.symbol_index.renamable(only_name(&query)?, query.sources)?;
    Ok(query.cursor.word.map(|word| range(word, query.sources).into()))
}

pub fn rename(workspace: &mut Workspace, asked: &RenameParams) -> Reply<Option<WorkspaceEdit>> {
    let place = &asked.text_document_position_params;
    let new_name = asked.new_name.trim();
    let options = workspace.options_with_texts();
    let scene = workspace.document(&place.text_document.uri).and_then(|document| document.scene.clone());
    let Some((query, scene)) = workspace.query(place).zip(scene) else { return Ok(None) };
    let id = only_name(&query)?;
    let Query { symbol_index, sources, documents, .. } = query;
    let mut places = documents.locations(symbol_index.rename(id, new_name, sources)?, sources);
    let declaration = &symbol_index.declarations[id];
    if declaration.kind == DeclarationKind::Interface {
        let (keys, scene_files) = keys_of_uniform(&scene, &declaration.name, &options);
        places.extend(documents.locations(keys, &scene_files));
    }
    Ok(Some(edit_of(places, new_name)))
}
