//! The outline of a file, and the search for a name in all open scenes.

use std::collections::BTreeMap;

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind,
};
use grimoire_diagnostics::Span;
use grimoire_glsl::ide::{Declaration, DeclarationKind};

use super::protocol::range;
use super::workspace::{IndexedFile, Workspace};

/// A declaration that is listed: one that the user has written, outside any function.
struct Symbol<'a> {
    declaration: &'a Declaration,
    place: Span,
    kind: SymbolKind,
}

/// The symbols of a file's whole scene, in source order.
fn listed<'a>(indexed: &'a IndexedFile, has_new_kinds: bool) -> Vec<Symbol<'a>> {
    let symbol = |declaration: &'a Declaration| {
        let kind = match declaration.kind {
            _ if declaration.scope.is_some() => return None,
            DeclarationKind::MacroParameter => return None,
            DeclarationKind::Field => SymbolKind::Field,
            DeclarationKind::Function => SymbolKind::Function,
            DeclarationKind::Variable | DeclarationKind::Interface => SymbolKind::Variable,
            DeclarationKind::Constant | DeclarationKind::Macro => SymbolKind::Constant,
            DeclarationKind::Struct if has_new_kinds => SymbolKind::Struct,
            DeclarationKind::Struct => SymbolKind::Class,
        };
        Some(Symbol { declaration, place: declaration.place?, kind })
    };
    let mut symbols = Vec::from_iter(indexed.symbol_index.declarations.iter().filter_map(symbol));
    symbols.sort_by_key(|symbol| symbol.place);
    symbols
}

// The struct has a field that the protocol has deprecated, and no default.
#[expect(deprecated)]
fn flat(symbol: &Symbol, indexed: &IndexedFile) -> Option<SymbolInformation> {
    let name = symbol.declaration.name.clone();
    Some(SymbolInformation {
        base_symbol_information: BaseSymbolInformation {
            name,
            kind: symbol.kind,
            tags: None,
            container_name: None,
        },
        location: indexed.documents.location(symbol.place, indexed.sources)?,
        deprecated: None,
    })
}

#[expect(deprecated)]
fn nested(symbols: Vec<Symbol>, indexed: &IndexedFile) -> Vec<DocumentSymbol> {
    let mut outline = Vec::<(Span, DocumentSymbol)>::new();
    for Symbol { declaration, place, kind } in symbols {
        let whole = declaration.whole.filter(|whole| whole.touches(place)).unwrap_or(place);
        let symbol = DocumentSymbol {
            name: declaration.name.clone(),
            detail: Some(declaration.signature.clone()),
            kind,
            range: range(whole, indexed.sources),
            selection_range: range(place, indexed.sources),
            children: None,
            tags: None,
            deprecated: None,
        };
        match outline.last_mut().filter(|(outer, _)| kind == SymbolKind::Field && outer.touches(place)) {
            Some((_, parent)) => parent.children.get_or_insert_default().push(symbol),
            None => outline.push((whole, symbol)),
        }
    }
    outline.into_iter().map(|(_, symbol)| symbol).collect()
}

pub fn of_file(indexed: IndexedFile) -> DocumentSymbolResponse {
    let mut symbols = listed(&indexed, indexed.client.has_new_symbol_kinds);
    symbols.retain(|symbol| symbol.place.file == indexed.file);
    if indexed.client.nests_symbols {
        nested(symbols, &indexed).into()
    } else {
        Vec::from_iter(symbols.iter().filter_map(|symbol| flat(symbol, &indexed))).into()
    }
}

/// The symbols whose names contain `query`, in the scenes of all open files.
pub fn of_workspace(workspace: &mut Workspace, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let documents = workspace.documents().0.iter();
    let by_scene =
        BTreeMap::from_iter(documents.map(|(path, document)| (document.scene.clone(), path.clone())));
    let mut found = Vec::new();
    for path in by_scene.into_values() {
        let Some(indexed) = workspace.indexed_file(&path) else { continue };
        let symbols = listed(&indexed, indexed.client.has_new_workspace_symbol_kinds);
        let matching =
            symbols.iter().filter(|symbol| symbol.declaration.name.to_lowercase().contains(&query));
        found.extend(matching.filter_map(|symbol| flat(symbol, &indexed)));
    }
    found
}
