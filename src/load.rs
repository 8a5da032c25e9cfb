//! From a path to a scene that is ready to draw, or to all that is wrong with it. No GPU is involved.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::glsl::{self, Compiled, IncludePaths, Language, Version};
use crate::input::{self, Data};
use crate::plan::{Plan, SCREEN, Step};
use crate::program::{Cache, Compiler, Overrides, Program};
use crate::scene::{self, Pass, Resource, ResourceKind};
use crate::source::{Diagnostic, Diagnostics, Report, Sources, Stamp, did_you_mean};

/// What can be said about a scene from outside its files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The GLSL version of files that have no `#version`.
    pub version: Option<Version>,
    /// The dialect of passes that name none, in place of the detected one.
    pub dialect: Option<String>,
    /// Further folders to find includes in.
    pub include_folders: Vec<PathBuf>,
    /// Macros for every shader, each with its value.
    pub defines: Vec<(String, String)>,
    /// Folders that hold the media of a Shadertoy export.
    pub media_folders: Vec<PathBuf>,
    /// Uniforms, each with its components. They outrank every other source.
    pub values: Vec<(String, Vec<f64>)>,
    /// The screen gets the shader's alpha, even in a dialect whose host makes it opaque.
    pub(crate) keeps_alpha: bool,
}

/// A scene whose files are read and whose shaders are compiled. Clones share all of that.
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub resources: Vec<Resource>,
    /// In the order of the resources. What an edit does not concern is shared with the load before it.
    pub data: Vec<Option<Arc<Data>>>,
    pub plan: Plan,
    pub report: Report,
    /// The sound pass, as a scene of its own whose screen holds samples.
    pub sound: Option<Scene>,
    pub restarts_on_save: bool,
}

impl Scene {
    /// Loads a folder with a `grim.toml`, a TOML file, a shader file or a Shadertoy export.
    ///
    /// # Errors
    ///
    /// The report holds every fault that was found, and the warnings too.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Box<Report>> {
        Loader::new(path.as_ref(), options).load()
    }

    /// What is doubtful in the scene, but does not keep it from being drawn.
    pub fn warnings(&self) -> &Report {
        &self.0.report
    }

    /// Writes every stage of every pass in a language: for each pass, its vertex and then its fragment stage.
    ///
    /// # Errors
    ///
    /// The report names the first stage that the language cannot express.
    pub fn translate(&self, language: Language) -> Result<Vec<Vec<u8>>, Box<Report>> {
        let stages = self.steps().flat_map(|step| step.linked.stages().map(|stage| (step, stage)));
        glsl::on_large_stack(|| {
            stages.map(|(step, stage)| self.translate_stage(step, stage, language)).collect()
        })
    }

    /// Those that draw, and then the one that makes sound.
    pub(crate) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0.plan.steps.iter().chain(self.0.sound.iter().flat_map(|sound| &sound.0.plan.steps))
    }

    pub(crate) fn translate_stage(
        &self,
        step: &Step,
        stage: &Compiled,
        language: Language,
    ) -> Result<Vec<u8>, Box<Report>> {
        stage.translation.write(language).map_err(|detail| {
            let message = format!(
                "the {} stage of {} cannot be written as {language:?}",
                stage.interface.stage.name(),
                step.label
            );
            Box::new(self.0.report.with([
                Diagnostic::error(message).at(step.span).note(format!("the translator says: {detail}")),
            ]))
        })
    }
}

/// Loads one scene again and again, doing only what the edits in between call for.
pub(crate) struct Loader {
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
        let mut diagnostics = Diagnostics::default();
        let loaded = glsl::on_large_stack(|| self.build(&mut diagnostics));
        self.programs.end_load(loaded.is_none());
        let report = Report { sources: self.sources.clone(), diagnostics };
        match loaded {
            Some(loaded) => Ok(Scene(Arc::new(Loaded { report, ..loaded }))),
            None => Err(report.into()),
        }
    }

    fn data(
        &mut self,
        Resource { name, kind, .. }: &Resource,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Data>> {
        let stamps: Vec<Stamp> = kind.assets().iter().map(|asset| self.sources.stamp(&asset.path)).collect();
        if let Some((.., data)) = self.data.get(name).filter(|known| known.0 == *kind && known.1 == stamps) {
            return Some(data.clone());
        }
        let data = Arc::new(input::load(kind)?.map_err(|faults| diagnostics.extend(faults)).ok()?);
        self.data.insert(name.clone(), (kind.clone(), stamps, data.clone()));
        Some(data)
    }

    fn build(&mut self, diagnostics: &mut Diagnostics) -> Option<Loaded> {
        let scene = scene::read(&self.path, &self.options.media_folders, &mut self.sources, diagnostics)?;
        let data: Vec<_> = scene.resources.iter().map(|resource| self.data(resource, diagnostics)).collect();

        let Self { options, sources, .. } = self;
        let LoadOptions { version, dialect, defines, values, keeps_alpha, .. } = &*options;
        let overrides = Overrides {
            version: *version,
            dialect: dialect.as_deref(),
            defines,
            values,
            keeps_alpha: *keeps_alpha,
        };
        let include_paths = IncludePaths::new(&scene.folder, &options.include_folders);
        let mut compiler = Compiler::new(&scene, &overrides, include_paths, &mut self.programs);
        let mut programs = Vec::new();
        for pass in scene.passes.iter().filter(|pass| pass.turns > 0) {
            let mut found = Diagnostics::default();
            programs.extend(compiler.compile(pass, sources, &mut found).map(|program| (pass, program)));
            let soften = |error: Diagnostic| error.into_warning().note("so the pass is left out");
            diagnostics.extend(
                found
                    .into_iter()
                    .map(|fault| if pass.is_optional && fault.is_error() { soften(fault) } else { fault }),
            );
        }
        if diagnostics.has_errors() {
            return None;
        }
        let names: std::collections::HashSet<_> =
            scene.resources.iter().map(|resource| &resource.name).collect();
        self.data.retain(|name, _| names.contains(name));
        warn_of_idle_values(options, &scene.resources, &programs, diagnostics);

        let (sounds, pictures): (Vec<_>, Vec<_>) = programs.into_iter().partition(|(pass, _)| pass.is_sound);
        let planned = |programs, data, report, sound| Loaded {
            plan: Plan::new(&scene.resources, programs),
            resources: scene.resources.clone(),
            restarts_on_save: scene.restarts_on_save,
            data,
            report,
            sound,
        };
        let sound = (!sounds.is_empty()).then(|| {
            let stills = scene.resources.iter().zip(&data);
            let stills =
                stills.map(|(resource, data)| data.clone().filter(|_| resource.kind.is_still())).collect();
            let report = Report { sources: sources.clone(), ..Report::default() };
            Scene(Arc::new(planned(sounds, stills, report, None)))
        });
        let loaded = planned(pictures, data, Report::default(), sound);
        if loaded.sound.is_none() && !loaded.plan.steps.iter().any(|step| step.target == SCREEN) {
            let warning = Diagnostic::warning("no pass draws to the screen, so it stays black")
                .at(scene.passes.last().and_then(|pass| pass.span));
            diagnostics.push(warning.note("a pass without `buffer` does"));
        }
        Some(loaded)
    }
}

fn warn_of_idle_values(
    options: &LoadOptions,
    resources: &[Resource],
    programs: &[(&Pass, Program)],
    diagnostics: &mut Diagnostics,
) {
    let stages = programs.iter().flat_map(|(_, program)| program.linked.stages());
    let in_scene = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Uniform(_)));
    let names = stages.flat_map(|stage| stage.interface.constants()).map(|constant| constant.name.as_str());
    let names = names.chain(in_scene.map(|resource| resource.name.as_str()));
    for (name, _) in options.values.iter().filter(|(name, _)| !names.clone().any(|known| known == name)) {
        let warning =
            Diagnostic::warning(format!("`--set` names `{name}`, but no pass reads such a uniform"));
        diagnostics.push(warning.hint(did_you_mean(name, names.clone())));
    }
}
