//! Loads a scene, and reloads it with only the work that the edits since the last load need.
//!
//! This file has what a loader keeps between loads, and `phases` has the work of one load.

mod phases;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, RecordedFiles, Report, Sources, Stamp};
use grimoire_glsl::ide::SymbolIndex;
use grimoire_media::decode::InputFile;

use super::compile::{Cache, Probe};
use super::data_cache::DataCache;
use super::decks::{DeckLoaders, Lineage};
use super::gate::Gate;
use super::{Answers, BuildOptions, Loaded, Scene, untrusted};
use crate::Result;
use crate::scene::{RenderDefaults, SceneDescription};
use phases::Dialects;

pub struct Loader {
    path: PathBuf,
    options: BuildOptions,
    sources: Sources,
    programs: Cache,
    data_cache: DataCache,
    decks: DeckLoaders,
    gate: Gate,
}

impl Loader {
    pub fn new(path: &Path, options: &BuildOptions) -> Self {
        let mut sources = Sources::default();
        for (path, text) in &options.load.unsaved {
            sources.lay_over(path, text);
        }
        Self {
            path: path.into(),
            options: options.clone(),
            sources,
            programs: Cache::default(),
            data_cache: DataCache::default(),
            decks: DeckLoaders::default(),
            gate: Gate::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn options(&self) -> &BuildOptions {
        &self.options
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes later loads use this text for a file, in place of the text on disk.
    pub fn lay_over(&mut self, path: &Path, text: &str) {
        self.sources.lay_over(path, text);
    }

    /// Makes later loads read a take's recorded files in place of the disk.
    pub fn set_recorded(&mut self, files: Option<Arc<RecordedFiles>>) {
        self.sources.recorded = files;
    }

    /// Sets the input files for later loads.
    pub fn set_input_files(&mut self, input_files: Vec<InputFile>) {
        self.options.input_files = input_files;
    }

    pub fn set_answers(&mut self, answers: Answers) {
        self.options.answers = answers;
    }

    pub fn set_options(&mut self, options: BuildOptions) {
        self.options = options;
    }

    pub fn set_probe(&mut self, probe: Option<Probe>) {
        self.options.probe = probe;
    }

    /// Every path that the last load depended on, whether or not it succeeded.
    pub fn stamps(&self) -> &BTreeMap<PathBuf, Stamp> {
        &self.sources.stamps
    }

    pub fn load(&mut self) -> Result<Scene> {
        let mut diagnostics = Diagnostics::default();
        let loaded = grimoire_glsl::on_large_stack(|| {
            self.begin();
            self.build(&mut Lineage::default(), &mut diagnostics)
        });
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: self.sources.clone(), diagnostics };
        let Some(mut loaded) = loaded else { return Err(report.into()) };
        loaded.join_decks();
        if !self.options.outputs.is_empty()
            && let Err(error) = Arc::make_mut(&mut loaded.plan).set_outputs(&self.options.outputs)
        {
            return Err(report.with([error]).into());
        }
        let scene = Scene(Arc::new(Loaded { report, ..loaded }));
        if self.options.is_transition {
            scene.mixed_pictures()?;
        }
        Ok(scene)
    }

    /// Loads the scene as a deck of another scene, sharing the outer scene's sources and diagnostics.
    pub(super) fn load_within(
        &mut self,
        lineage: &mut Lineage,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Scene> {
        std::mem::swap(&mut self.sources, sources);
        let loaded = self.build(lineage, diagnostics);
        std::mem::swap(&mut self.sources, sources);
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: sources.clone(), ..Report::default() };
        Some(Scene(Arc::new(Loaded { report, ..loaded? })))
    }

    /// The size, rate and length that the scene states. The next load reports any error.
    pub fn render_defaults(&mut self) -> RenderDefaults {
        self.description().render_defaults
    }

    /// The scene as its own file describes it, with nothing compiled. It is empty if that file cannot be read.
    pub fn description(&mut self) -> SceneDescription {
        self.begin();
        let read = grimoire_glsl::on_large_stack(|| self.read(&mut Diagnostics::default()));
        read.map(|(scene, _)| scene).unwrap_or_default()
    }

    /// Indexes the names in the scene's shaders. The index is empty if the scene's own file cannot be read.
    pub fn symbol_index(&mut self) -> SymbolIndex {
        grimoire_glsl::on_large_stack(|| {
            let diagnostics = &mut Diagnostics::default();
            self.begin();
            let Some((scene, Dialects { stated, mut presets })) = self.read(diagnostics) else {
                return SymbolIndex::default();
            };
            let symbol_index =
                self.with_compiler(&scene.folder.clone(), stated, &[], diagnostics, |compiler| {
                    compiler.symbol_index(scene, &mut presets)
                });
            self.programs.end_load(false);
            symbol_index
        })
    }

    fn begin(&mut self) {
        self.sources.begin_load();
        self.sources.allowed =
            self.options.load.is_untrusted.then(|| untrusted::allowed_paths(&self.path, &self.options));
    }
}
