//! Loads the scenes of the open files on a background thread, and publishes their diagnostics.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crossbeam_channel::{Sender, unbounded};
use grimoire_diagnostics::guard::guarded;
use grimoire_diagnostics::{Diagnostic, Sources};
use grimoire_glsl::on_large_stack;
use lsp_server::{Message, Notification};
use serde_json::{Value, json};

use super::protocol::range;
use super::workspace::OpenDocuments;
use crate::app::advice::with_advice;
use crate::build::{BuildOptions, Loader};

/// The most diagnostics that are published for one scene. More would swamp an editor.
const MAX_PUBLISHED: usize = 200;

pub struct BackgroundChecker(Sender<OpenDocuments>);

struct CheckerThread {
    editor: Sender<Message>,
    options: BuildOptions,
    /// By the path of the scene.
    loaders: HashMap<PathBuf, Loader>,
    /// The files that were open at the last check.
    open: BTreeSet<String>,
    /// The files that had diagnostics at the last check.
    with_diagnostics: BTreeSet<String>,
}

/// Converts a diagnostic to LSP. Also returns the URI of its file, if it has a file.
fn convert(diagnostic: &Diagnostic, sources: &Sources, documents: &OpenDocuments) -> (Option<String>, Value) {
    let placed =
        diagnostic.span.and_then(|span| Some((documents.uri_of(span.file, sources)?, range(span, sources))));
    let start = json!({ "line": 0, "character": 0 });
    let (uri, range) = placed.unzip();
    let others = diagnostic.labels.iter().filter(|(span, _)| Some(*span) != diagnostic.span);
    let related: Vec<_> = others
        .filter_map(|(span, text)| {
            Some(json!({ "location": documents.location(*span, sources)?, "message": text }))
        })
        .collect();
    let lines: Vec<&str> =
        std::iter::once(&diagnostic.message).chain(&diagnostic.notes).map(String::as_str).collect();
    let converted = json!({
        "range": range.unwrap_or(json!({ "start": start, "end": start })),
        "severity": if diagnostic.is_error() { 1 } else { 2 },
        "source": "grimoire",
        "code": diagnostic.code.name(),
        "message": lines.join("\n"),
        "relatedInformation": related,
    });
    (uri, converted)
}

impl CheckerThread {
    fn check_scene(
        &mut self,
        scene: &Path,
        documents: &OpenDocuments,
        found: &mut BTreeMap<String, Vec<Value>>,
    ) {
        let mut loader = self.loaders.remove(scene).unwrap_or_else(|| Loader::new(scene, &self.options));
        documents.lay_over(&mut loader);
        let Ok(loaded) = guarded(|| loader.load()) else { return };
        self.loaders.insert(scene.into(), loader);
        let report = loaded.map_or_else(|report| with_advice(&report), |scene| with_advice(scene.warnings()));
        let first_open = documents.0.iter().find(|(_, document)| document.scene == scene).map(|(uri, _)| uri);
        for diagnostic in report.diagnostics.iter().take(MAX_PUBLISHED) {
            let (uri, converted) = convert(diagnostic, &report.sources, documents);
            let Some(uri) = uri.or(first_open.cloned()) else { continue };
            let of_file = found.entry(uri).or_default();
            if !of_file.contains(&converted) {
                of_file.push(converted);
            }
        }
    }

    fn check(&mut self, documents: &OpenDocuments) {
        let open: BTreeSet<_> = documents.0.keys().cloned().collect();
        // A closed file's unsaved text must not linger in a loader.
        if !open.is_superset(&self.open) {
            self.loaders.clear();
        }
        self.open = open;
        let scenes: BTreeSet<_> = documents.0.values().map(|document| &document.scene).collect();
        self.loaders.retain(|scene, _| scenes.contains(scene));
        let mut found: BTreeMap<_, _> =
            self.with_diagnostics.union(&self.open).map(|uri| (uri.clone(), Vec::new())).collect();
        for scene in scenes {
            self.check_scene(scene, documents, &mut found);
        }
        self.with_diagnostics = found
            .iter()
            .filter(|(_, diagnostics)| !diagnostics.is_empty())
            .map(|(uri, _)| uri.clone())
            .collect();
        for (uri, diagnostics) in found {
            let mut parameters = json!({ "uri": uri, "diagnostics": diagnostics });
            if let Some(version) = documents.0.get(&uri).and_then(|document| document.version) {
                parameters["version"] = version.into();
            }
            _ = self
                .editor
                .send(Notification::new("textDocument/publishDiagnostics".into(), parameters).into());
        }
    }
}

impl BackgroundChecker {
    pub fn start(editor: Sender<Message>, options: BuildOptions) -> Self {
        let (sender, edits) = unbounded::<OpenDocuments>();
        std::thread::spawn(move || {
            on_large_stack(|| {
                let mut worker = CheckerThread {
                    editor,
                    options,
                    loaders: HashMap::new(),
                    open: BTreeSet::new(),
                    with_diagnostics: BTreeSet::new(),
                };
                while let Ok(documents) = edits.recv() {
                    worker.check(&edits.try_iter().last().unwrap_or(documents));
                }
            });
        });
        Self(sender)
    }

    /// Of the edits that come during a check, only the last is checked.
    pub fn check(&self, documents: OpenDocuments) {
        _ = self.0.send(documents);
    }
}
