//! The texts that the editor has open, and the scene that each belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{FileId, Sources, Span, Stamp};
use grimoire_glsl::ide::{Cursor, SymbolIndex};
use serde_json::{Value, json};
use url::Url;

use super::protocol::{byte_at, range};
use crate::build::{BuildOptions, LoadOptions, Loader, scene_of_unloaded};

#[derive(Clone)]
pub struct OpenDocument {
    pub path: PathBuf,
    pub text: Arc<str>,
    pub version: Option<i64>,
    /// The scene that the file belongs to, or the file's own path if it stands alone.
    pub scene: PathBuf,
}

/// The open documents, by their URIs as the editor spells them.
#[derive(Clone, Default)]
pub struct OpenDocuments(pub BTreeMap<String, OpenDocument>);

impl OpenDocuments {
    /// Returns `None` for a source that has no file of its own.
    pub fn uri_of(&self, file: FileId, sources: &Sources) -> Option<String> {
        let path = sources[file].path.as_deref()?;
        let mut open = self.0.iter();
        match open.find(|(_, document)| document.path == path || sources.id_of(&document.path) == Some(file))
        {
            Some((uri, _)) => Some(uri.clone()),
            None => Url::from_file_path(dunce::canonicalize(path).ok()?).ok().map(String::from),
        }
    }

    pub fn location(&self, span: Span, sources: &Sources) -> Option<Value> {
        Some(json!({ "uri": self.uri_of(span.file, sources)?, "range": range(span, sources) }))
    }

    pub fn lay_over(&self, loader: &mut Loader) {
        for document in self.0.values() {
            loader.lay_over(&document.path, &document.text);
        }
    }
}

struct IndexedScene {
    loader: Loader,
    /// `None` after an edit.
    symbol_index: Option<SymbolIndex>,
}

impl IndexedScene {
    fn refresh(&mut self, documents: &OpenDocuments) -> (&mut SymbolIndex, &Sources) {
        if Stamp::any_changed(self.loader.stamps()) {
            self.symbol_index = None;
        }
        let symbol_index = self.symbol_index.get_or_insert_with(|| {
            documents.lay_over(&mut self.loader);
            self.loader.symbol_index()
        });
        (symbol_index, self.loader.sources())
    }
}

pub struct Workspace {
    options: BuildOptions,
    documents: OpenDocuments,
    /// By the path of the scene.
    indexed_scenes: HashMap<PathBuf, IndexedScene>,
}

/// An open file, with the symbol index and the sources of its scene.
pub struct IndexedFile<'a> {
    pub file: FileId,
    pub symbol_index: &'a mut SymbolIndex,
    pub sources: &'a Sources,
    pub documents: &'a OpenDocuments,
}

/// A request about a position in an open file, with all that is needed to answer it.
pub struct Query<'a> {
    pub parameters: &'a Value,
    pub cursor: Cursor,
    pub symbol_index: &'a mut SymbolIndex,
    pub sources: &'a Sources,
    pub documents: &'a OpenDocuments,
}

/// A document that was never saved gets a path in the working folder.
fn path_of(uri: &str) -> PathBuf {
    let path =
        Url::parse(uri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    path.unwrap_or_else(|| format!("{}.glsl", uri.replace(|c: char| !c.is_alphanumeric(), "-")).into())
}

impl Workspace {
    pub fn new(options: BuildOptions) -> Self {
        Self { options, documents: OpenDocuments::default(), indexed_scenes: HashMap::new() }
    }

    pub fn documents(&self) -> &OpenDocuments {
        &self.documents
    }

    fn find_scene(&self, path: &Path) -> PathBuf {
        let unsaved =
            self.documents.0.values().map(|document| (document.path.clone(), document.text.to_string()));
        let options = BuildOptions {
            load: LoadOptions { unsaved: unsaved.collect(), ..self.options.load.clone() },
            ..self.options.clone()
        };
        scene_of_unloaded(path, &options).unwrap_or(path.into())
    }

    pub fn set_text(&mut self, uri: &str, text: &str, version: Option<i64>) {
        for indexed in self.indexed_scenes.values_mut() {
            indexed.symbol_index = None;
        }
        if let Some(document) = self.documents.0.get_mut(uri) {
            document.text = text.into();
            document.version = version;
            return;
        }
        let path = path_of(uri);
        let alone = OpenDocument { scene: path.clone(), path, text: text.into(), version };
        self.documents.0.insert(uri.into(), alone.clone());
        self.documents.0.insert(uri.into(), OpenDocument { scene: self.find_scene(&alone.path), ..alone });
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.0.remove(uri);
        self.indexed_scenes.clear();
    }

    /// Finds each document's scene again, since a save may have moved files into or out of a scene.
    pub fn rescan_disk(&mut self) {
        self.indexed_scenes.clear();
        let scenes: Vec<_> =
            self.documents.0.values().map(|document| self.find_scene(&document.path)).collect();
        for (document, scene) in self.documents.0.values_mut().zip(scenes) {
            document.scene = scene;
        }
    }

    /// Looks up an open file, and brings its scene's symbol index up to date.
    pub fn symbol_index_of(&mut self, uri: &str) -> Option<IndexedFile<'_>> {
        let document = self.documents.0.get(uri)?;
        let new = || IndexedScene { loader: Loader::new(&document.scene, &self.options), symbol_index: None };
        let indexed = self.indexed_scenes.entry(document.scene.clone()).or_insert_with(new);
        let (symbol_index, sources) = indexed.refresh(&self.documents);
        Some(IndexedFile {
            file: sources.id_of(&document.path)?,
            symbol_index,
            sources,
            documents: &self.documents,
        })
    }

    pub fn query<'a>(&'a mut self, parameters: &'a Value) -> Option<Query<'a>> {
        let IndexedFile { file, symbol_index, sources, documents } =
            self.symbol_index_of(parameters["textDocument"]["uri"].as_str()?)?;
        let cursor = Cursor::new(file, byte_at(&parameters["position"], file, sources), sources);
        Some(Query { parameters, cursor, symbol_index, sources, documents })
    }
}
