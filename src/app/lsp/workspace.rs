//! The texts that the editor has open, and the scene that each belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{Location, TextDocumentPositionParams, Uri};
use grimoire_diagnostics::{FileId, Sources, Span, Stamp, follow_links};
use grimoire_glsl::ide::{Cursor, SymbolIndex};

use super::client::Client;
use super::protocol::{byte_at, file_of, path_of, range, uri_of_file};
use crate::build::{BuildOptions, LoadOptions, Loader, scene_of_unloaded};
use crate::scene::{Format, is_scene_text};

#[derive(Clone)]
pub struct OpenDocument {
    /// As the editor spells it.
    pub uri: Uri,
    pub text: Arc<str>,
    pub version: i32,
    /// The scene that the file belongs to, or the file's own path if it stands alone. `None` for a TOML file that is not a
    /// scene, since an editor may send all of them.
    pub scene: Option<PathBuf>,
}

impl OpenDocument {
    /// The document's text as the only source, for converting positions.
    pub fn as_source(&self) -> (FileId, Sources) {
        let mut sources = Sources::default();
        (sources.add(String::new(), &self.text), sources)
    }
}

/// The open documents, by their paths. Editors differ in which characters of a URI they escape, so a URI is never a key.
#[derive(Clone, Default)]
pub struct OpenDocuments(pub BTreeMap<PathBuf, OpenDocument>);

impl OpenDocuments {
    /// The path under which the editor knows a source, or would open it. `None` for a source that has no file of its own.
    pub fn path_of(&self, file: FileId, sources: &Sources) -> Option<PathBuf> {
        let path = sources[file].path.as_deref()?;
        if let Some(open) = self.0.keys().find(|open| *open == path || sources.id_of(open) == Some(file)) {
            return Some(open.clone());
        }
        // Links stay as they are where that is possible, since the editor may have opened its folder through one.
        let plain = follow_links(&std::path::absolute(path).ok()?, |_| None);
        if sources.id_of(&plain) == Some(file) { Some(plain) } else { dunce::canonicalize(path).ok() }
    }

    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        self.0.get(path).map(|document| document.uri.clone()).or_else(|| uri_of_file(path))
    }

    pub fn location(&self, span: Span, sources: &Sources) -> Option<Location> {
        Some(Location { uri: self.uri_of(&self.path_of(span.file, sources)?)?, range: range(span, sources) })
    }

    /// Like [`Self::location`], but works out each file's URI only once.
    pub fn locations(&self, places: impl IntoIterator<Item = Span>, sources: &Sources) -> Vec<Location> {
        let mut uris = HashMap::new();
        let locate = |place: Span| {
            let uri =
                uris.entry(place.file).or_insert_with(|| self.uri_of(&self.path_of(place.file, sources)?));
            Some(Location { uri: uri.clone()?, range: range(place, sources) })
        };
        places.into_iter().filter_map(locate).collect()
    }

    pub fn lay_over(&self, loader: &mut Loader) {
        for (path, document) in &self.0 {
            loader.lay_over(path, &document.text);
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
    pub client: Client,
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
    pub client: &'a Client,
}

/// A request about a position in an open file, with all that is needed to answer it.
pub struct Query<'a> {
    pub cursor: Cursor,
    pub symbol_index: &'a mut SymbolIndex,
    pub sources: &'a Sources,
    pub documents: &'a OpenDocuments,
    pub client: &'a Client,
}

impl Workspace {
    pub fn new(options: BuildOptions) -> Self {
        Self {
            client: Client::default(),
            options,
            documents: OpenDocuments::default(),
            indexed_scenes: HashMap::new(),
        }
    }

    pub fn documents(&self) -> &OpenDocuments {
        &self.documents
    }

    pub fn document(&self, uri: &Uri) -> Option<&OpenDocument> {
        self.documents.0.get(&path_of(uri))
    }

    /// The URI of the scene that an open file belongs to. `None` for a document that has no file.
    pub fn scene_uri(&self, uri: &Uri) -> Option<Uri> {
        file_of(uri)?;
        self.documents.uri_of(self.document(uri)?.scene.as_ref()?)
    }

    /// The options with which a load reads the editor's texts in place of their files.
    pub fn options_with_texts(&self) -> BuildOptions {
        let unsaved =
            self.documents.0.iter().map(|(path, document)| (path.clone(), document.text.to_string()));
        BuildOptions {
            load: LoadOptions { unsaved: unsaved.collect(), ..self.options.load.clone() },
            ..self.options.clone()
        }
    }

    fn find_scene(&mut self, path: &Path) {
        let scene = if Format::of(path) == Format::Toml {
            is_scene_text(path, &self.documents.0[path].text).then(|| path.into())
        } else {
            Some(scene_of_unloaded(path, &self.options_with_texts()).unwrap_or(path.into()))
        };
        self.documents.0.get_mut(path).expect("the file is open").scene = scene;
    }

    pub fn set_text(&mut self, uri: Uri, text: &str, version: i32) {
        for indexed in self.indexed_scenes.values_mut() {
            indexed.symbol_index = None;
        }
        let path = path_of(&uri);
        let known = self.documents.0.get(&path).and_then(|document| document.scene.clone());
        let scene = known.clone().or(Some(path.clone()));
        self.documents.0.insert(path.clone(), OpenDocument { uri, text: text.into(), version, scene });
        if known.is_none() {
            self.find_scene(&path);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.0.remove(&path_of(uri));
        self.forget_indices();
    }

    pub fn forget_indices(&mut self) {
        self.indexed_scenes.clear();
    }

    /// Finds each document's scene again, since a save may have moved files into or out of a scene.
    pub fn rescan_disk(&mut self) {
        self.forget_indices();
        for path in Vec::from_iter(self.documents.0.keys().cloned()) {
            self.find_scene(&path);
        }
    }

    /// Looks up an open file, and brings its scene's symbol index up to date.
    pub fn indexed_file(&mut self, path: &Path) -> Option<IndexedFile<'_>> {
        let scene = self.documents.0.get(path)?.scene.as_ref()?;
        let new = || IndexedScene { loader: Loader::new(scene, &self.options), symbol_index: None };
        let (symbol_index, sources) =
            self.indexed_scenes.entry(scene.clone()).or_insert_with(new).refresh(&self.documents);
        Some(IndexedFile {
            file: sources.id_of(path)?,
            symbol_index,
            sources,
            documents: &self.documents,
            client: &self.client,
        })
    }

    /// `None` unless the position is in a shader.
    pub fn query(&mut self, place: &TextDocumentPositionParams) -> Option<Query<'_>> {
        let path =
            Some(path_of(&place.text_document.uri)).filter(|path| Format::of(path) == Format::Shader)?;
        let IndexedFile { file, symbol_index, sources, documents, client } = self.indexed_file(&path)?;
        let cursor = Cursor::new(file, byte_at(place.position, file, sources), sources);
        Some(Query { cursor, symbol_index, sources, documents, client })
    }
}
