//! The phases of a load: read, bind inputs, choose dialects and expand, load data, compile, plan.

use std::path::Path;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Report, folder_of};
use grimoire_glsl::low_level::IncludePaths;
use grimoire_media::decode::{Cut, Media};

use super::Loader;
use crate::build::compile::{Compiler, ExpandedScene, Overrides, Program};
use crate::build::data::Data;
use crate::build::decks::Lineage;
use crate::build::effects::add_effects;
use crate::build::gate::Gate;
use crate::build::input_files::{CHANNELS, UnboundSamplers, bind_input_files};
use crate::build::plan::{Contents, Offsets, PassNode, Plan};
use crate::build::unused_values::warn_of_unused_values;
use crate::build::{AllData, LoadOptions, Loaded, Scene, code, loaded_data, untrusted};
use crate::scene::dialect::{Dialect, Presets};
use crate::scene::handle::{DeckId, ResourceId};
use crate::scene::{self, Drive, Resource, ResourceKind, Resources};

/// What the read phase finds besides the scene, for the phases that choose dialects.
pub struct Dialects {
    /// The dialect that the options state.
    pub stated: Option<Arc<Dialect>>,
    pub presets: Presets,
}

impl Loader {
    /// Runs the phases of a load. The caller fills in the result's report.
    pub(super) fn build(&mut self, lineage: &mut Lineage, diagnostics: &mut Diagnostics) -> Option<Loaded> {
        let own_folders = self.options.own_folders.clone();
        self.gate =
            Gate::new(own_folders.unwrap_or_else(|| untrusted::allowed_paths(&self.path, &self.options)));
        let (mut scene, mut dialects) = self.read(diagnostics)?;
        add_effects(&mut scene, &self.options.effects, &mut self.sources);
        // Input files come before expansion, since a dialect expands a pass according to what the pass binds.
        let (mut scene, input_cuts) = self.bind_inputs(scene, &mut dialects, diagnostics);
        set_texts(&mut scene.resources, &self.options.load);
        let mut expanded = self.expand(&scene, &mut dialects, diagnostics);
        let mut data = self.load_data(expanded.resources.all(), diagnostics);
        loaded_data::complete(&mut expanded, &mut data);
        let mut programs = self.compile(&scene.folder, &expanded, &data, &Offsets::default(), diagnostics);
        let mut offsets = Offsets::default();
        if !diagnostics.has_errors() {
            // Only a plan shows the padding of storage, and which buffers follow the offset of a sample.
            let has_grown = loaded_data::pad_storage(&scene.resources, &mut expanded, &data, &programs);
            offsets = self.offsets(expanded.resources.all(), &data, &programs);
            if has_grown || !offsets.resources.is_empty() {
                // The cache keeps the programs that this leaves unchanged.
                let mut found = Diagnostics::default();
                programs = self.compile(&scene.folder, &expanded, &data, &offsets, &mut found);
                diagnostics.extend(found.into_iter().filter(Diagnostic::is_error));
            }
        }
        let scene = scene::SceneDescription { resources: expanded.resources.into_all(), ..scene };

        lineage.files.push(scene::main_file(&self.path));
        let decks = self.decks.load(
            (&scene.resources, &offsets),
            &self.options,
            lineage,
            &mut self.sources,
            diagnostics,
        );
        lineage.files.pop();
        if diagnostics.has_errors() {
            // A shader that does not compile has no samplers to take the input files.
            let has_inputs = !self.options.input_files.is_empty();
            let is_misleading = |found: &Diagnostic| has_inputs && found.code == code::MISSING_INPUT;
            let found = std::mem::take(diagnostics);
            diagnostics.extend(found.into_iter().filter(|found| !is_misleading(found)));
            return None;
        }
        for (id, follower) in followers(&scene.resources) {
            data[id] = self.data(&follower, diagnostics);
        }
        self.data_cache.retain(&scene.resources);
        warn_of_unused_values(&self.options, &scene.resources, &programs, &decks, diagnostics);

        let (sounds, pictures): (Vec<_>, Vec<_>) =
            programs.into_iter().partition(|program| program.pass.makes_sound());
        let sound = (!sounds.is_empty()).then(|| self.sound_scene(&scene, &data, sounds));
        let needs = std::mem::take(&mut self.gate.needs);
        let scene_of_dialect = dialects.stated.and_then(|dialect| dialect.runtime().scene.clone());
        let mut loaded = Loaded {
            sound,
            decks,
            needs,
            scene_of_dialect,
            input_cuts,
            ..self.planned(&scene, data, pictures)
        };
        loaded.set_first_contents(diagnostics);
        if diagnostics.has_errors() {
            return None;
        }
        let draws_screen = loaded.plan.nodes.iter().any(PassNode::draws_screen);
        let is_lone_file =
            self.options.is_inspection_only && scene.passes.iter().any(|pass| pass.lone_file.is_some());
        if loaded.sound.is_none() && !draws_screen && !is_lone_file && self.options.outputs.is_empty() {
            let warning =
                Diagnostic::warning(code::BLANK_SCREEN, "no pass draws to the screen, so it stays black")
                    .at(scene.passes.last().and_then(|pass| pass.span))
                    .note("a pass without `buffer` does");
            diagnostics.push(warning);
        }
        Some(loaded)
    }

    pub(super) fn read(
        &mut self,
        diagnostics: &mut Diagnostics,
    ) -> Option<(scene::SceneDescription, Dialects)> {
        let mut presets = Presets::default();
        let mut stated = None;
        if let Some(name) = &self.options.load.dialect {
            let folder = folder_of(&scene::main_file(&self.path)).to_owned();
            let named = presets.named(name, None, Path::new(""), Some(&folder), &mut self.sources);
            stated = Some(diagnostics.keep_error(named)?);
        }
        let media_folders = &self.options.load.media_folders;
        let scene =
            scene::read(&self.path, media_folders, stated.as_deref(), &mut self.sources, diagnostics)?;
        Some((scene, Dialects { stated, presets }))
    }

    /// Returns the scene with the input files bound, and the part of each file that is played.
    fn bind_inputs(
        &mut self,
        scene: scene::SceneDescription,
        dialects: &mut Dialects,
        diagnostics: &mut Diagnostics,
    ) -> (scene::SceneDescription, Vec<Cut>) {
        if self.options.input_files.is_empty() && self.options.outer_textures.is_empty() {
            return (scene, Vec::new());
        }
        let mut unbound = self.unbound_samplers(&scene, dialects, &[]);
        if unbound.has_failed {
            // The shader may read a channel that nothing declares until a file is bound to that channel.
            unbound = self.unbound_samplers(&scene, dialects, &CHANNELS);
        }
        bind_input_files(scene, &self.options, &unbound, diagnostics)
    }

    /// Compiles the scene without its input files, since only compiling shows which samplers a shader reads.
    /// The diagnostics are dropped, because the real compilation reports them.
    fn unbound_samplers(
        &mut self,
        scene: &scene::SceneDescription,
        dialects: &mut Dialects,
        assumed_samplers: &[&str],
    ) -> UnboundSamplers {
        let found = &mut Diagnostics::default();
        let Dialects { stated, presets } = dialects;
        let mut expanded =
            self.with_compiler(&scene.folder, stated.clone(), assumed_samplers, found, |mut compiler| {
                compiler.expand_scene(scene, presets)
            });
        let mut data = AllData::new();
        for resource in expanded.resources.all() {
            let shapes_passes = matches!(
                resource.kind,
                ResourceKind::Model { .. }
                    | ResourceKind::Lut { .. }
                    | ResourceKind::Array { .. }
                    | ResourceKind::Storage { .. }
            );
            data.push(if shapes_passes { self.data(resource, &mut Diagnostics::default()) } else { None });
        }
        loaded_data::complete(&mut expanded, &mut data);
        let programs = self.with_compiler(&scene.folder, None, assumed_samplers, found, |mut compiler| {
            compiler.compile(&expanded, &data)
        });
        UnboundSamplers::new(scene, expanded.resources.all(), &programs, assumed_samplers, found.has_errors())
    }

    fn expand(
        &mut self,
        scene: &scene::SceneDescription,
        dialects: &mut Dialects,
        diagnostics: &mut Diagnostics,
    ) -> ExpandedScene {
        self.with_compiler(&scene.folder, dialects.stated.clone(), &[], diagnostics, |mut compiler| {
            compiler.expand_scene(scene, &mut dialects.presets)
        })
    }

    fn load_data(&mut self, resources: &Resources, diagnostics: &mut Diagnostics) -> AllData {
        self.gate.needs.clear();
        resources.iter().map(|resource| self.data(resource, diagnostics)).collect()
    }

    fn compile(
        &mut self,
        scene_folder: &Path,
        scene: &ExpandedScene,
        data: &AllData,
        offsets: &Offsets,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Program> {
        self.with_compiler(scene_folder, None, &[], diagnostics, |compiler| {
            let overrides = &Overrides { offsets, ..compiler.overrides.clone() };
            Compiler { overrides, ..compiler }.compile(scene, data)
        })
    }

    /// The resources that follow the sub-pixel offset of a view, and the samplers that read them.
    fn offsets(&self, resources: &Resources, data: &AllData, programs: &[Program]) -> Offsets {
        if !self.options.load.allows_views || self.options.has_only_parts {
            return Offsets::default();
        }
        let is_from_other_scene = |id: &ResourceId| match resources[*id].kind {
            ResourceKind::Deck(_) | ResourceKind::ScreenBeforeEffects => true,
            ResourceKind::DeckInput(index) => self.options.outer_textures[index].has_offset,
            _ => false,
        };
        let pictures = programs.iter().filter(|program| !program.pass.makes_sound()).cloned().collect();
        Plan::new(resources, data, pictures, false)
            .offsets(resources.keys().filter(is_from_other_scene).collect())
    }

    pub(super) fn with_compiler<T>(
        &mut self,
        scene_folder: &Path,
        dialect: Option<Arc<Dialect>>,
        assumed_samplers: &[&str],
        diagnostics: &mut Diagnostics,
        work: impl FnOnce(Compiler) -> T,
    ) -> T {
        let options = &self.options;
        let overrides = Overrides {
            version: options.load.version,
            dialect,
            assumed_samplers,
            defines: &options.load.defines,
            values: &options.load.values,
            values_from_scene: options.values_from_scene,
            keeps_alpha: options.load.keeps_alpha,
            allows_views: options.load.allows_views,
            offsets: &Offsets::default(),
            is_inspection_only: options.is_inspection_only,
            is_check_only: options.is_check_only,
            is_transition: options.is_transition,
            probe: options.probe.as_ref(),
        };
        work(Compiler {
            overrides: &overrides,
            include_paths: &IncludePaths::new(scene_folder, &options.load.include_folders),
            cache: &mut self.programs,
            sources: &mut self.sources,
            diagnostics,
        })
    }

    fn data(&mut self, resource: &Resource, diagnostics: &mut Diagnostics) -> Option<Arc<Data>> {
        self.data_cache.load(resource, &self.options, &mut self.gate, &mut self.sources, diagnostics)
    }

    /// The scene that renders the sound pass, which gets only the resources that never change.
    fn sound_scene(&self, scene: &scene::SceneDescription, data: &AllData, programs: Vec<Program>) -> Scene {
        let mut stills = AllData::new();
        for (id, resource) in scene.resources.iter_enumerated() {
            stills.push(if resource.kind.is_still() { data[id].clone() } else { None });
        }
        let report = Report { sources: self.sources.clone(), ..Report::default() };
        Scene(Arc::new(Loaded { report, ..self.planned(scene, stills, programs) }))
    }

    fn planned(&self, scene: &scene::SceneDescription, data: AllData, programs: Vec<Program>) -> Loaded {
        let mut plan = Plan::new(&scene.resources, &data, programs, self.options.load.allows_views);
        plan.decks[DeckId::ROOT].period = scene.render_defaults.period;
        Loaded {
            plan: Arc::new(plan),
            resources: scene.resources.clone(),
            restarts_on_save: scene.restarts_on_save,
            credit: scene.credit.clone(),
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

/// Applies the overrides to the texts that they name.
fn set_texts(resources: &mut Resources, options: &LoadOptions) {
    for resource in resources {
        let ResourceKind::Text { text, file } = &mut resource.kind else { continue };
        if let Some((_, words)) = options.texts.iter().rfind(|(name, _)| *name == resource.name) {
            text.text.clone_from(words);
            *file = None;
        } else if let Some((_, numbers)) = options.values.iter().rfind(|(name, _)| *name == resource.name) {
            text.text = Vec::from_iter(numbers.iter().map(f64::to_string)).join(", ");
            *file = None;
        }
    }
}

impl Loaded {
    fn set_first_contents(&mut self, diagnostics: &mut Diagnostics) {
        for (id, data) in self.data.iter_enumerated() {
            if let Some(Data::Array(array)) = data.as_deref()
                && let Contents::Drawn(target) = self.plan.resources[id].contents
            {
                diagnostics.keep_error(Arc::make_mut(&mut self.plan).set_first_contents(target, array));
            }
        }
    }
}

/// For each uniform that follows a sound, a muted copy of that sound from which the level is measured.
fn followers(resources: &Resources) -> impl Iterator<Item = (ResourceId, Resource)> {
    resources.iter_enumerated().filter_map(|(id, resource)| {
        let ResourceKind::Uniform(uniform) = &resource.kind else { return None };
        let Some(Drive::Follow(source, band)) = uniform.drive else { return None };
        let ResourceKind::Media(media) = &resources[source].kind else { return None };
        let kind = ResourceKind::Media(Media { band: Some(band), is_muted: true, ..media.clone() });
        Some((id, Resource { kind, ..resource.clone() }))
    })
}
