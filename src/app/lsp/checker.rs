//! Loads the scenes of the open files on a background thread: after each edit, and when a file that they read has changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use grimoire_diagnostics::code::INTERNAL_ERROR;
use grimoire_diagnostics::guard::guarded;
use grimoire_diagnostics::{Diagnostic, Report, Stamp};
use grimoire_glsl::on_large_stack;

use super::workspace::OpenDocuments;
use crate::app::advice::with_advice;
use crate::build::{BuildOptions, Loader};

/// How often the files are compared with their stamps. Some editors watch no files, and none watches an `-I` folder.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The result of one check.
pub struct Findings {
    /// The documents as they were checked.
    pub documents: OpenDocuments,
    /// The report of each scene, with the scene's path.
    pub reports: Vec<(PathBuf, Report)>,
}

pub struct BackgroundChecker(Sender<OpenDocuments>);

struct Checker {
    options: BuildOptions,
    documents: OpenDocuments,
    /// By the path of the scene.
    loaders: HashMap<PathBuf, Loader>,
}

/// Runs a check. The error is the report of a panic, since a file that could not be checked must not look clean.
fn outlive_panic(check: impl FnOnce() -> Report) -> Result<Report, Box<Report>> {
    guarded(check).map_err(|panic| {
        let error = Diagnostic::error(INTERNAL_ERROR, format!("this file could not be checked: {panic}"));
        Box::new(error.note("please report this bug of grimoire").into())
    })
}

impl Checker {
    fn check_scene(&mut self, scene: &Path) -> Report {
        let mut loader = self.loaders.remove(scene).unwrap_or_else(|| Loader::new(scene, &self.options));
        self.documents.lay_over(&mut loader);
        let load = || {
            loader.load().map_or_else(|report| with_advice(&report), |scene| with_advice(scene.warnings()))
        };
        let outcome = outlive_panic(load);
        if outcome.is_ok() {
            self.loaders.insert(scene.into(), loader);
        }
        outcome.unwrap_or_else(|report| *report)
    }

    fn set_documents(&mut self, documents: OpenDocuments) {
        // A closed file's unsaved text must not linger in a loader.
        if self.documents.0.keys().any(|path| !documents.0.contains_key(path)) {
            self.loaders.clear();
        }
        self.documents = documents;
    }

    fn check(&mut self) -> Findings {
        let scenes =
            BTreeSet::from_iter(self.documents.0.values().filter_map(|document| document.scene.clone()));
        self.loaders.retain(|scene, _| scenes.contains(scene));
        let reports = scenes.into_iter().map(|scene| (scene.clone(), self.check_scene(&scene))).collect();
        Findings { documents: self.documents.clone(), reports }
    }

    fn run(mut self, edits: &Receiver<OpenDocuments>, findings: &Sender<Findings>) {
        loop {
            match edits.recv_timeout(POLL_INTERVAL) {
                Ok(documents) => self.set_documents(edits.try_iter().last().unwrap_or(documents)),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(_) if self.loaders.values().any(|loader| Stamp::any_changed(loader.stamps())) => {}
                Err(_) => continue,
            }
            _ = findings.send(self.check());
        }
    }
}

impl BackgroundChecker {
    /// The thread is never joined, since a check of a huge shader must not keep the editor waiting.
    pub fn start(options: BuildOptions) -> (Self, Receiver<Findings>) {
        let (sender, edits) = unbounded();
        let (findings, received) = unbounded();
        let checker = Checker { options, documents: OpenDocuments::default(), loaders: HashMap::new() };
        std::thread::spawn(move || on_large_stack(|| checker.run(&edits, &findings)));
        (Self(sender), received)
    }

    /// Of the edits that come during a check, only the last is checked.
    pub fn check(&self, documents: OpenDocuments) {
        _ = self.0.send(documents);
    }
}

#[cfg(test)]
mod tests {
    use gen_lsp_types::DiagnosticSeverity;

    use super::super::publisher::Publisher;
    use super::super::workspace::Workspace;
    use super::*;

    #[test]
    fn a_panic_is_an_error_in_the_open_file() {
        let mut workspace = Workspace::new(BuildOptions::default());
        workspace.set_text("untitled:a".into(), "", 1);
        let documents = workspace.documents().clone();
        let scene = documents.0.keys().next().unwrap().clone();
        let report = *outlive_panic(|| panic!("out of luck")).unwrap_err();
        let published =
            Publisher::default().update(Findings { documents, reports: vec![(scene, report)] }, &workspace);
        let [error] = &published[0].diagnostics[..] else { panic!("{published:?}") };
        assert_eq!(
            (published[0].uri.as_ref(), error.severity),
            ("untitled:a", Some(DiagnosticSeverity::Error))
        );
        assert!(format!("{:?}", error.message).contains("could not be checked: out of luck"));
    }
}
