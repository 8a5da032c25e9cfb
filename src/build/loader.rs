//! Loads one scene again and again, doing only what the edits in between call for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics, RecordedFiles, Report, Sources, Stamp, folder_of};
use grimoire_glsl::IncludePaths;
use grimoire_glsl::ide::SymbolIndex;
use grimoire_media::decode::{InputFile, Media, MediaSource};

use super::compile::{Cache, Compiler, Overrides, Probe, Program};
use super::data::Data;
use super::decks::{DeckLoaders, Lineage};
use super::gate::Gate;
use super::input_files::{UnboundSamplers, declare_channels, is_given, place_all};
use super::plan::{Contents, PassNode, Plan};
use super::unused_values::warn_of_unused_values;
use super::{AllData, Answers, LoadOptions, Loaded, Scene, untrusted};
use crate::Result;
use crate::scene::dialect::{Dialect, Presets};
use crate::scene::handle::ResourceId;
use crate::scene::{self, Drive, Resource, ResourceKind, Resources};

pub struct Loader {
    path: PathBuf,
    options: LoadOptions,
    sources: Sources,
    programs: Cache,
    /// By the name of the resource.
    known_data: HashMap<String, KnownData>,
    decks: DeckLoaders,
    gate: Gate,
}

/// A resource's contents, and what they were loaded from.
struct KnownData {
    kind: ResourceKind,
    stamps: Vec<Stamp>,
    data: Arc<Data>,
}

/// A scene as its file has it, with the dialect that the options state.
struct Read {
    scene: scene::Scene,
    dialect: Option<Arc<Dialect>>,
    presets: Presets,
}

impl Loader {
    pub fn new(path: &Path, options: &LoadOptions) -> Self {
        let mut sources = Sources::default();
        for (path, text) in &options.unsaved {
            sources.lay_over(path, text);
        }
        Self {
            path: path.into(),
            options: options.clone(),
            sources,
            programs: Cache::default(),
            known_data: HashMap::new(),
            decks: DeckLoaders::default(),
            gate: Gate::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn options(&self) -> &LoadOptions {
        &self.options
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// From here on, a file has this text.
    pub fn lay_over(&mut self, path: &Path, text: &str) {
        self.sources.lay_over(path, text);
    }

    /// From here on, these take the place of the disk.
    pub fn set_recorded(&mut self, files: Option<Arc<RecordedFiles>>) {
        self.sources.recorded = files;
    }

    /// Sets the files that are given from outside.
    pub fn give(&mut self, input_files: Vec<InputFile>) {
        self.options.input_files = input_files;
    }

    pub fn set_answers(&mut self, answers: Answers) {
        self.options.answers = answers;
    }

    pub(super) fn set_options(&mut self, options: LoadOptions) {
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
            let unbound = if self.options.input_files.is_empty() { None } else { self.unbound() };
            self.begin();
            self.build(unbound, &mut Lineage::default(), &mut diagnostics)
        });
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: self.sources.clone(), diagnostics };
        let Some(mut loaded) = loaded else { return Err(report.into()) };
        loaded.join_decks();
        let scene = Scene(Arc::new(Loaded { report, ..loaded }));
        if self.options.is_transition {
            scene.mixed_pictures()?;
        }
        Ok(scene)
    }

    /// As a part of another scene's load, with that scene's texts.
    pub(super) fn load_within(
        &mut self,
        lineage: &mut Lineage,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Scene> {
        std::mem::swap(&mut self.sources, sources);
        let loaded = self.build(None, lineage, diagnostics);
        std::mem::swap(&mut self.sources, sources);
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: sources.clone(), ..Report::default() };
        Some(Scene(Arc::new(Loaded { report, ..loaded? })))
    }

    /// It is empty if the scene's own file cannot be read.
    pub fn symbol_index(&mut self) -> SymbolIndex {
        grimoire_glsl::on_large_stack(|| {
            let diagnostics = &mut Diagnostics::default();
            self.begin();
            let Some(Read { mut scene, dialect, presets }) = self.read(diagnostics) else {
                return SymbolIndex::default();
            };
            let folder = scene.folder.clone();
            let symbol_index = self.with_compiler(&folder, dialect, diagnostics, |compiler| {
                compiler.symbol_index(&mut scene, presets)
            });
            self.programs.end_load(false);
            symbol_index
        })
    }

    fn begin(&mut self) {
        self.sources.begin_load();
        self.sources.allowed =
            self.options.is_untrusted.then(|| untrusted::allowed_paths(&self.path, &self.options));
    }

    fn read(&mut self, diagnostics: &mut Diagnostics) -> Option<Read> {
        let mut presets = Presets::default();
        let mut dialect = None;
        if let Some(name) = &self.options.dialect {
            let folder = folder_of(&scene::main_file(&self.path)).to_owned();
            let named = presets.named(name, None, Path::new(""), Some(&folder), &mut self.sources);
            dialect = Some(diagnostics.keep_error(named.map_err(|error| *error))?);
        }
        let media_folders = &self.options.media_folders;
        let scene =
            scene::read(&self.path, media_folders, dialect.as_deref(), &mut self.sources, diagnostics)?;
        Some(Read { scene, dialect, presets })
    }

    fn with_compiler<T>(
        &mut self,
        scene_folder: &Path,
        dialect: Option<Arc<Dialect>>,
        diagnostics: &mut Diagnostics,
        work: impl FnOnce(Compiler) -> T,
    ) -> T {
        let options = &self.options;
        let overrides = Overrides {
            version: options.version,
            dialect,
            defines: &options.defines,
            values: &options.values,
            values_from_scene: options.values_from_scene,
            keeps_alpha: options.keeps_alpha,
            allows_views: options.allows_views,
            is_only_looking: options.is_only_looking,
            is_transition: options.is_transition,
            probe: options.probe.as_ref(),
        };
        work(Compiler {
            overrides: &overrides,
            include_paths: &IncludePaths::new(scene_folder, &options.include_folders),
            cache: &mut self.programs,
            sources: &mut self.sources,
            diagnostics,
        })
    }

    /// Points a take's resource at the files that it had in the show. A file may still be there when the way to it,
    /// through the scene's folder or a link, is gone.
    fn located(&self, mut resource: Resource) -> Resource {
        let Some(recorded) = &self.sources.recorded else { return resource };
        for asset in resource.kind.assets_mut().iter_mut().filter(|asset| asset.placeholder.is_none()) {
            let real = recorded.real_path(&asset.path);
            if !asset.path.exists() && real.parent().is_some_and(Path::exists) {
                asset.path = real;
            }
        }
        if let ResourceKind::Media(Media { source: MediaSource::Sequence(sequence), .. }) = &mut resource.kind
        {
            sequence.recorded_names = Some(recorded.names_in(&sequence.folder()));
        }
        resource
    }

    fn data(&mut self, resource: &Resource, diagnostics: &mut Diagnostics) -> Option<Arc<Data>> {
        let resource = &self.located(resource.clone());
        if self.options.is_untrusted && !is_given(&resource.kind, &self.options.input_files) {
            diagnostics.keep_error(untrusted::check(resource, &self.sources))?;
        }
        let name = &resource.name;
        let kind = &self.gate.admit(resource, &self.options);
        let mut stamps: Vec<_> = kind.assets().iter().map(|asset| self.sources.stamp(&asset.path)).collect();
        if let Some(sequence) = kind.sequence() {
            stamps.push(self.sources.stamp(&sequence.folder()));
        }
        if let Some(known) = self.known_data.get(name)
            && known.kind == *kind
            && known.stamps == stamps
        {
            return Some(known.data.clone());
        }
        let is_missing = || kind.assets().iter().any(|asset| !asset.path.exists());
        let loaded = match kind {
            ResourceKind::Media(media) if self.options.awaits_media && is_missing() => {
                Ok(Data::Media(media.clone()))
            }
            _ => super::data::load(kind)?,
        };
        let data = match loaded {
            Ok(data) => Arc::new(data),
            Err(faults) => {
                diagnostics.extend(faults);
                return None;
            }
        };
        self.known_data.insert(name.clone(), KnownData { kind: kind.clone(), stamps, data: data.clone() });
        Some(data)
    }

    /// Adds the resources that its dialects imply.
    fn compile(&mut self, read: &mut Read, data: &AllData, diagnostics: &mut Diagnostics) -> Vec<Program> {
        let Read { scene, dialect, presets } = read;
        let mesh_of = |id: ResourceId| data.get(id)?.as_deref()?.mesh();
        let folder = scene.folder.clone();
        let presets = std::mem::take(presets);
        self.with_compiler(&folder, dialect.clone(), diagnostics, |compiler| {
            compiler.compile(scene, presets, mesh_of)
        })
    }

    /// Only compiling shows which samplers a shader reads. Its faults are left for the real load to report.
    fn unbound(&mut self) -> Option<UnboundSamplers> {
        let as_it_is = self.try_compiling(|_| {})?;
        if as_it_is.has_failed { self.try_compiling(declare_channels) } else { Some(as_it_is) }
    }

    fn try_compiling(&mut self, change: fn(&mut scene::Scene)) -> Option<UnboundSamplers> {
        self.begin();
        let mut read = self.read(&mut Diagnostics::default())?;
        let mut models = AllData::new();
        for resource in &read.scene.resources {
            let is_model = matches!(resource.kind, ResourceKind::Model { .. });
            models.push(if is_model { self.data(resource, &mut Diagnostics::default()) } else { None });
        }
        change(&mut read.scene);
        let mut faults = Diagnostics::default();
        let programs = self.compile(&mut read, &models, &mut faults);
        Some(UnboundSamplers::new(&read.scene, models.len(), &programs, faults.has_errors()))
    }

    /// Its report is left empty.
    fn build(
        &mut self,
        unbound: Option<UnboundSamplers>,
        lineage: &mut Lineage,
        diagnostics: &mut Diagnostics,
    ) -> Option<Loaded> {
        let mut read = self.read(diagnostics)?;
        let own_folders = self.options.own_folders.clone();
        self.gate =
            Gate::new(own_folders.unwrap_or_else(|| untrusted::allowed_paths(&self.path, &self.options)));
        let input_cuts = match &unbound {
            Some(unbound) => place_all(&mut read.scene, &self.options, unbound, diagnostics),
            None => Vec::new(),
        };
        let mut data: AllData =
            read.scene.resources.iter().map(|resource| self.data(resource, diagnostics)).collect();
        let programs = self.compile(&mut read, &data, diagnostics);
        let scene = read.scene;
        for implied in &scene.resources[data.next_key()..] {
            data.push(self.data(implied, diagnostics));
        }
        lineage.files.push(scene::main_file(&self.path));
        let decks = self.decks.load(&scene.resources, &self.options, lineage, &mut self.sources, diagnostics);
        lineage.files.pop();
        if diagnostics.has_errors() {
            return None;
        }
        for (id, follower) in followers(&scene.resources) {
            data[id] = self.data(&follower, diagnostics);
        }
        let names: HashSet<_> = scene.resources.iter().map(|resource| &resource.name).collect();
        self.known_data.retain(|name, _| names.contains(name));
        warn_of_unused_values(&self.options, &scene.resources, &programs, diagnostics);

        let (sounds, pictures): (Vec<_>, Vec<_>) =
            programs.into_iter().partition(|program| program.pass.is_sound);
        let sound = (!sounds.is_empty()).then(|| self.sound_scene(&scene, &data, sounds));
        let needs = std::mem::take(&mut self.gate.needs);
        let scene_of_dialect = read.dialect.and_then(|dialect| dialect.runtime().scene.clone());
        let loaded = Loaded {
            sound,
            decks,
            needs,
            scene_of_dialect,
            input_cuts,
            ..self.planned(&scene, data, pictures)
        };
        let draws_screen = loaded.plan.nodes.iter().any(PassNode::draws_screen);
        let is_lone_stage =
            self.options.is_only_looking && scene.passes.iter().any(|pass| pass.is_lone_stage);
        if loaded.sound.is_none() && !draws_screen && !is_lone_stage {
            let warning = Diagnostic::warning(
                grimoire_diagnostics::code::TODO,
                "no pass draws to the screen, so it stays black",
            )
            .at(scene.passes.last().and_then(|pass| pass.span))
            .note("a pass without `buffer` does");
            diagnostics.push(warning);
        }
        Some(loaded)
    }

    /// It gets only the resources that never change.
    fn sound_scene(&self, scene: &scene::Scene, data: &AllData, programs: Vec<Program>) -> Scene {
        let mut stills = AllData::new();
        for (id, resource) in scene.resources.iter_enumerated() {
            stills.push(data[id].clone().filter(|_| resource.kind.is_still()));
        }
        let report = Report { sources: self.sources.clone(), ..Report::default() };
        Scene(Arc::new(Loaded { report, ..self.planned(scene, stills, programs) }))
    }

    fn planned(&self, scene: &scene::Scene, data: AllData, programs: Vec<Program>) -> Loaded {
        let contents_of = |id: ResourceId| match data[id].as_deref() {
            Some(Data::Texels(texels)) => Contents::Texels(texels.clone()),
            Some(Data::Mesh(mesh)) => Contents::Mesh(mesh.clone()),
            Some(Data::Media(media)) if media.band.is_some() => Contents::Nothing,
            Some(Data::Keyboard { .. } | Data::Touch | Data::Media(_)) => Contents::Changing,
            None if matches!(scene.resources[id].kind, ResourceKind::Deck { .. }) => Contents::Changing,
            None => Contents::Nothing,
        };
        Loaded {
            plan: Arc::new(Plan::new(&scene.resources, contents_of, programs, self.options.allows_views)),
            resources: scene.resources.clone(),
            restarts_on_save: scene.restarts_on_save,
            options: self.options.clone(),
            needs: Vec::new(),
            scene_of_dialect: None,
            data,
            report: Report::default(),
            sound: None,
            decks: Vec::new(),
            file: scene::main_file(&self.path),
            snapshots: scene.snapshots.clone(),
            input_cuts: Vec::new(),
        }
    }
}

/// A uniform that follows a sound plays that for itself, unheard.
fn followers(resources: &Resources) -> impl Iterator<Item = (ResourceId, Resource)> {
    resources.iter_enumerated().filter_map(|(id, resource)| {
        let ResourceKind::Uniform(uniform) = &resource.kind else { return None };
        let Some(Drive::Follow(source, band)) = uniform.drive else { return None };
        let ResourceKind::Media(media) = &resources[source].kind else { return None };
        let kind = ResourceKind::Media(Media { band: Some(band), is_muted: true, ..media.clone() });
        Some((id, Resource { kind, ..resource.clone() }))
    })
}
