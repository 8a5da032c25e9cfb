//! Definitions, references, symbols and renaming.

use std::collections::{BTreeMap, BTreeSet};

use grimoire_diagnostics::{Sources, Span};
use grimoire_glsl::ide::{Declaration, DeclarationKind, NameId, SymbolIndex};
use serde_json::{Value, json};

use super::protocol::range;
use super::workspace::{IndexedFile, OpenDocuments, Workspace};
use super::{Query, Reply};

/// Groups spans by file, so that each file's URI is computed once.
fn by_uri(
    places: impl IntoIterator<Item = Span>,
    documents: &OpenDocuments,
    sources: &Sources,
) -> BTreeMap<String, Vec<Value>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for place in places {
        by_file.entry(place.file).or_default().push(range(place, sources));
    }
    by_file
        .into_iter()
        .filter_map(|(file, ranges)| Some((documents.uri_of(file, sources)?, ranges)))
        .collect()
}

fn locations(places: impl IntoIterator<Item = Span>, documents: &OpenDocuments, sources: &Sources) -> Value {
    let mut all = Vec::new();
    for (uri, ranges) in by_uri(places, documents, sources) {
        all.extend(ranges.into_iter().map(|range| json!({ "uri": uri, "range": range })));
    }
    all.into()
}

/// Where a name is declared. A name that the scene supplies is declared in the scene's file.
fn place_of(declaration: &Declaration, symbol_index: &SymbolIndex) -> Option<Span> {
    declaration.place.or_else(|| symbol_index.suppliers.get(&declaration.name)?.place)
}

pub fn definition(Query { cursor, symbol_index, sources, documents, .. }: Query) -> Reply {
    let is_on_line =
        |name: &Span| name.file == cursor.place.file && sources.line(*name) == sources.line(cursor.place);
    let places: BTreeSet<_> = match symbol_index.includes.iter().find(|(name, _)| is_on_line(name)) {
        Some((_, &file)) => [Span::new(file, 0..0)].into(),
        None => symbol_index
            .named_at(&cursor, sources)
            .into_iter()
            .filter_map(|id| place_of(&symbol_index.declarations[id], symbol_index))
            .collect(),
    };
    Ok(locations(places, documents, sources))
}

fn occurrences(query: &Query) -> BTreeSet<Span> {
    let Query { cursor, symbol_index, sources, .. } = query;
    symbol_index
        .named_at(cursor, sources)
        .into_iter()
        .flat_map(|id| symbol_index.occurrences(id, sources))
        .collect()
}

pub fn references(query: Query) -> Reply {
    let mut places = occurrences(&query);
    if query.parameters["context"]["includeDeclaration"] == false {
        for declared in query.symbol_index.declarations.iter().filter_map(|declaration| declaration.place) {
            places.remove(&declared);
        }
    }
    Ok(locations(places, query.documents, query.sources))
}

pub fn highlights(query: Query) -> Reply {
    let in_file = occurrences(&query).into_iter().filter(|place| place.file == query.cursor.place.file);
    Ok(in_file.map(|place| json!({ "range": range(place, query.sources) })).collect())
}

fn only_name(Query { cursor, symbol_index, sources, .. }: &Query) -> Result<NameId, String> {
    match symbol_index.named_at(cursor, sources)[..] {
        [id] => Ok(id),
        [] => Err("nothing that the shader declares is named here".into()),
        _ => Err("this word names several things; rename one at its declaration".into()),
    }
}

pub fn prepare_rename(query: Query) -> Reply {
    query.symbol_index.renamable(only_name(&query)?, query.sources)?;
    Ok(query.cursor.word.map_or(Value::Null, |word| range(word, query.sources)))
}

pub fn rename(query: Query) -> Reply {
    let new_name = query.parameters["newName"].as_str().unwrap_or_default().trim();
    let places = query.symbol_index.rename(only_name(&query)?, new_name, query.sources)?;
    let mut changes = serde_json::Map::new();
    for (uri, ranges) in by_uri(places, query.documents, query.sources) {
        changes.insert(
            uri,
            ranges.into_iter().map(|range| json!({ "range": range, "newText": new_name })).collect(),
        );
    }
    Ok(json!({ "changes": changes }))
}

/// LSP's `SymbolKind` for a declaration, or `None` if the declaration is not listed.
fn symbol_kind(declaration: &Declaration) -> Option<u8> {
    match declaration.kind {
        _ if declaration.scope.is_some() => None,
        DeclarationKind::Field => Some(8),
        DeclarationKind::Function => Some(12),
        DeclarationKind::Variable | DeclarationKind::Interface => Some(13),
        DeclarationKind::Constant | DeclarationKind::Macro => Some(14),
        DeclarationKind::Struct => Some(23),
        DeclarationKind::MacroParameter => None,
    }
}

pub fn symbols(Query { cursor, symbol_index, sources, .. }: Query) -> Reply {
    let mut listed: Vec<_> = symbol_index
        .declarations
        .iter()
        .filter_map(|declaration| Some((declaration.place?, symbol_kind(declaration)?, declaration)))
        .filter(|(place, ..)| place.file == cursor.place.file)
        .collect();
    listed.sort_by_key(|(place, ..)| *place);
    let mut symbols = Vec::<(Span, Value)>::new();
    for (place, kind, declaration) in listed {
        let whole = declaration.whole.filter(|whole| whole.touches(place)).unwrap_or(place);
        let symbol = json!({
            "name": declaration.name,
            "detail": declaration.signature,
            "kind": kind,
            "range": range(whole, sources),
            "selectionRange": range(place, sources),
            "children": [],
        });
        let parent = symbols
            .last_mut()
            .filter(|(outer, _)| declaration.kind == DeclarationKind::Field && outer.touches(place));
        match parent.and_then(|(_, parent)| parent["children"].as_array_mut()) {
            Some(children) => children.push(symbol),
            None => symbols.push((whole, symbol)),
        }
    }
    Ok(symbols.into_iter().map(|(_, symbol)| symbol).collect())
}

/// The matching symbols in the scenes of all open files.
pub fn all_symbols(workspace: &mut Workspace, parameters: &Value) -> Value {
    let query = parameters["query"].as_str().unwrap_or_default().to_lowercase();
    let by_scene: BTreeMap<_, _> =
        workspace.documents().0.iter().map(|(uri, document)| (document.scene.clone(), uri.clone())).collect();
    let mut symbols = Vec::new();
    for uri in by_scene.into_values() {
        let Some(IndexedFile { symbol_index, sources, documents, .. }) = workspace.symbol_index_of(&uri)
        else {
            continue;
        };
        for declaration in symbol_index
            .declarations
            .iter()
            .filter(|declaration| declaration.name.to_lowercase().contains(&query))
        {
            let Some((kind, place)) = symbol_kind(declaration).zip(declaration.place) else { continue };
            let location = documents.location(place, sources);
            symbols.extend(
                location
                    .map(|location| json!({ "name": declaration.name, "kind": kind, "location": location })),
            );
        }
    }
    symbols.into()
}
