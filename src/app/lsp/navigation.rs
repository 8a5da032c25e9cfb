//! Definitions, references and highlights.

use std::collections::BTreeSet;

use gen_lsp_types::{Definition, DefinitionResponse, DocumentHighlight, Location};
use grimoire_diagnostics::Span;
use grimoire_glsl::ide::{Declaration, SymbolIndex};

use super::protocol::range;
use super::workspace::Query;

/// Where a name is declared. A name that the scene supplies is declared in the scene's file.
fn place_of(declaration: &Declaration, symbol_index: &SymbolIndex) -> Option<Span> {
    declaration.place.or_else(|| symbol_index.suppliers.get(&declaration.name)?.place)
}

pub fn definition(Query { cursor, symbol_index, sources, documents, .. }: Query) -> DefinitionResponse {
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
    Definition::LocationList(documents.locations(places, sources)).into()
}

fn occurrences(query: &Query) -> BTreeSet<Span> {
    let Query { cursor, symbol_index, sources, .. } = query;
    symbol_index
        .named_at(cursor, sources)
        .into_iter()
        .flat_map(|id| symbol_index.occurrences(id, sources))
        .collect()
}

pub fn references(query: Query, includes_declarations: bool) -> Vec<Location> {
    let mut places = occurrences(&query);
    if !includes_declarations {
        for declared in query.symbol_index.declarations.iter().filter_map(|declaration| declaration.place) {
            places.remove(&declared);
        }
    }
    let mut locations = query.documents.locations(places, query.sources);
    locations.sort_by(|one, other| one.uri.0.cmp(&other.uri.0));
    locations
}

pub fn highlights(query: Query) -> Vec<DocumentHighlight> {
    let in_file = occurrences(&query).into_iter().filter(|place| place.file == query.cursor.place.file);
    in_file.map(|place| DocumentHighlight { range: range(place, query.sources), kind: None }).collect()
}
