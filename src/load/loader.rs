//! Loads one scene again and again, doing only what the edits in between call for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{LoadOptions, Loaded, Scene, untrusted};
use crate::dialect::Presets;
use crate::glsl::{self, IncludePaths};
use crate::input::{self, Data};
use crate::plan::{Plan, SCREEN};
use crate::program::{Cache, Compiler, Overrides, Program, split_models};
use crate::scene::{self, Resource, ResourceKind};
use crate::source::{Diagnostic, Diagnostics, Report, Sources, Stamp, did_you_mean};

pub struct Loader {
    path: PathBuf,
    options: LoadOptions,
    sources: Sources,
    programs: Cache,
    /// By the name of the resource.
    data: HashMap<String, (ResourceKind, Vec<Stamp>, Arc<Data>)>,
}

impl Loader {
    pub fn new(path: &Path, options: &LoadOptions) -> Self {
        let (sources, programs, data) = Default::default();
        Self { path: path.into(), options: options.clone(), sources, programs, data }
    }

    /// Every path that the last load depended on, whether or not it succeeded.
    pub fn stamps(&self) -> &BTreeMap<PathBuf, Stamp> {
        &self.sources.stamps
    }

    pub fn load(&mut self) -> Result<Scene, Box<Report>> {
        self.sources.begin_load();
        self.sources.allowed =
            self.options.is_untrusted.then(|| untrusted::allowed_paths(&self.path, &self.options));
        let mut diagnostics = Diagnostics::default();
        let loaded = glsl::on_large_stack(|| self.build(&mut diagnostics));
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: self.sources.clone(), diagnostics };
        match loaded {
            Some(loaded) => Ok(Scene(Arc::new(Loaded { report, ..loaded }))),
            None => Err(report.into()),
        }
    }

    fn data(&mut self, resource: &Resource, diagnostics: &mut Diagnostics) -> Option<Arc<Data>> {
        let Resource { name, kind, .. } = resource;
        if let Some(refusal) =
            self.options.is_untrusted.then(|| untrusted::refusal(resource, &self.sources)).flatten()
        {
            diagnostics.push(refusal);
            return None;
        }
        let mut stamps: Vec<_> = kind.assets().iter().map(|asset| self.sources.stamp(&asset.path)).collect();
        if let Some(sequence) = kind.sequence() {
            stamps.push(self.sources.stamp(&sequence.folder()));
        }
        if let Some((.., data)) = self.data.get(name).filter(|known| known.0 == *kind && known.1 == stamps) {
            return Some(data.clone());
        }
        let is_missing = || kind.assets().iter().any(|asset| !asset.path.exists());
        let data = Arc::new(match kind {
            ResourceKind::Media(media) if self.options.awaits_media && is_missing() => {
                Data::Media(media.clone())
            }
            _ => input::load(kind)?.map_err(|faults| diagnostics.extend(faults)).ok()?,
        });
        self.data.insert(name.clone(), (kind.clone(), stamps, data.clone()));
        Some(data)
    }

    fn build(&mut self, diagnostics: &mut Diagnostics) -> Option<Loaded> {
        let (mut presets, folder) = (Presets::default(), scene::folder_of(&scene::main_file(&self.path)));
        let named = self
            .options
            .dialect
            .as_ref()
            .map(|name| presets.named(name, None, Path::new(""), Some(&folder), &mut self.sources));
        let dialect = named.transpose().map_err(|error| diagnostics.push(*error)).ok()?;
        let mut scene = scene::read(
            &self.path,
            &self.options.media_folders,
            dialect.as_deref(),
            &mut self.sources,
            diagnostics,
        )?;
        let mut data: Vec<_> =
            scene.resources.iter().map(|resource| self.data(resource, diagnostics)).collect();
        scene.passes = split_models(&scene.passes, &data);

        let Self { options, sources, programs: cache, .. } = self;
        let &mut LoadOptions { version, ref defines, ref values, keeps_alpha, is_only_looking, .. } = options;
        let overrides = &Overrides { version, dialect, defines, values, keeps_alpha, is_only_looking };
        let include_paths = &IncludePaths::new(&scene.folder, &options.include_folders);
        let programs =
            Compiler { overrides, include_paths, cache, sources, diagnostics }.compile(&mut scene, presets);
        for implied in &scene.resources[data.len()..] {
            data.push(self.data(implied, diagnostics));
        }
        if diagnostics.has_errors() {
            return None;
        }
        let names: HashSet<_> = scene.resources.iter().map(|resource| &resource.name).collect();
        self.data.retain(|name, _| names.contains(name));
        warn_of_idle_values(&self.options, &scene.resources, &programs, diagnostics);

        let (sounds, pictures): (Vec<_>, Vec<_>) =
            programs.into_iter().partition(|program| program.pass.is_sound);
        let planned = |programs, data, report, sound| Loaded {
            plan: Plan::new(&scene.resources, programs),
            resources: scene.resources.clone(),
            restarts_on_save: scene.restarts_on_save,
            data,
            report,
            sound,
        };
        let sound = (!sounds.is_empty()).then(|| {
            let stills = scene
                .resources
                .iter()
                .zip(&data)
                .map(|(resource, data)| data.clone().filter(|_| resource.kind.is_still()));
            let report = Report { sources: self.sources.clone(), ..Report::default() };
            Scene(Arc::new(planned(sounds, stills.collect(), report, None)))
        });
        let loaded = planned(pictures, data, Report::default(), sound);
        if loaded.sound.is_none() && !loaded.plan.steps.iter().any(|step| step.target == SCREEN) {
            let warning = Diagnostic::warning("no pass draws to the screen, so it stays black");
            diagnostics.push(
                warning
                    .at(scene.passes.last().and_then(|pass| pass.span))
                    .note("a pass without `buffer` does"),
            );
        }
        Some(loaded)
    }
}

fn warn_of_idle_values(
    options: &LoadOptions,
    resources: &[Resource],
    programs: &[Program],
    diagnostics: &mut Diagnostics,
) {
    let stages = programs.iter().flat_map(|program| program.linked.stages());
    let in_scene = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Uniform(_)));
    let names = stages.flat_map(|stage| stage.interface.constants()).map(|constant| constant.name.as_str());
    let names = names.chain(in_scene.map(|resource| resource.name.as_str()));
    for (name, _) in options.values.iter().filter(|(name, _)| !names.clone().any(|known| known == name)) {
        let warning =
            Diagnostic::warning(format!("`--set` names `{name}`, but no pass reads such a uniform"));
        diagnostics.push(warning.hint(did_you_mean(name, names.clone())));
    }
}
