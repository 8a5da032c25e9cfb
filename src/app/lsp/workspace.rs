//! The texts that the editor has open, and the scene that each belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{FileId, Sources, Span, Stamp};
use grimoire_glsl::ide::{Cursor, SymbolIndex};
use serde_json::{Value, json};
use url::Url;

use super::protocol::{byte_at, range};
use crate::build::{LoadOptions, Loader, scene_of_unloaded};

#[derive(Clone)]
pub struct Document {
    pub path: PathBuf,
    pub text: Arc<str>,
    pub version: Option<i64>,
    /// The scene that the file belongs to, or the file's own path if it stands alone.
    pub scene: PathBuf,
}

/// The open documents, by their URIs as the editor spells them.
#[derive(Clone, Default)]
pub struct Documents(pub BTreeMap<String, Document>);

impl Documents {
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

struct Project {
    loader: Loader,
    /// `None` after an edit.
    symbol_index: Option<SymbolIndex>,
}

impl Project {
    fn refresh(&mut self, documents: &Documents) -> (&mut SymbolIndex, &Sources) {
        if self.loader.stamps().iter().any(|(path, stamp)| Stamp::of(path) != *stamp) {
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
    options: LoadOptions,
    documents: Documents,
    /// By the path of the scene.
    projects: HashMap<PathBuf, Project>,
}

/// A request about a position in an open file, with all that is needed to answer it.
pub struct Question<'a> {
    pub parameters: &'a Value,
    pub cursor: Cursor,
    pub symbol_index: &'a mut SymbolIndex,
    pub sources: &'a Sources,
    pub documents: &'a Documents,
}

/// A document that was never saved gets a path in the working folder.
fn path_of(uri: &str) -> PathBuf {
    let path =
        Url::parse(uri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    path.unwrap_or_else(|| format!("{}.glsl", uri.replace(|c: char| !c.is_alphanumeric(), "-")).into())
}

impl Workspace {
    pub fn new(options: LoadOptions) -> Self {
        Self { options, documents: Documents::default(), projects: HashMap::new() }
    }

    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    fn find_scene(&self, path: &Path) -> PathBuf {
        let unsaved =
            self.documents.0.values().map(|document| (document.path.clone(), document.text.to_string()));
        let options = LoadOptions { unsaved: unsaved.collect(), ..self.options.clone() };
        scene_of_unloaded(path, &options).unwrap_or(path.into())
    }

    pub fn set_text(&mut self, uri: &str, text: &str, version: Option<i64>) {
        for project in self.projects.values_mut() {
            project.symbol_index = None;
        }
        if let Some(document) = self.documents.0.get_mut(uri) {
            document.text = text.into();
            document.version = version;
            return;
        }
        let path = path_of(uri);
        let alone = Document { scene: path.clone(), path, text: text.into(), version };
        self.documents.0.insert(uri.into(), alone.clone());
        self.documents.0.insert(uri.into(), Document { scene: self.find_scene(&alone.path), ..alone });
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.0.remove(uri);
        self.projects.clear();
    }

    /// Finds each document's scene again, since a save may have moved files into or out of a scene.
    pub fn look_at_disk(&mut self) {
        self.projects.clear();
        let scenes: Vec<_> =
            self.documents.0.values().map(|document| self.find_scene(&document.path)).collect();
        for (document, scene) in self.documents.0.values_mut().zip(scenes) {
            document.scene = scene;
        }
    }

    /// An open file, with the up-to-date symbol index of its scene.
    pub fn symbol_index_of(&mut self, uri: &str) -> Option<(FileId, &mut SymbolIndex, &Sources, &Documents)> {
        let document = self.documents.0.get(uri)?;
        let new = || Project { loader: Loader::new(&document.scene, &self.options), symbol_index: None };
        let project = self.projects.entry(document.scene.clone()).or_insert_with(new);
        let (symbol_index, sources) = project.refresh(&self.documents);
        Some((sources.id_of(&document.path)?, symbol_index, sources, &self.documents))
    }

    pub fn question<'a>(&'a mut self, parameters: &'a Value) -> Option<Question<'a>> {
        let (file, symbol_index, sources, documents) =
            self.symbol_index_of(parameters["textDocument"]["uri"].as_str()?)?;
        let cursor = Cursor::new(file, byte_at(&parameters["position"], file, sources), sources);
        Some(Question { parameters, cursor, symbol_index, sources, documents })
    }
}
