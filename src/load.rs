//! From a path to a scene that is ready to draw, or to all that is wrong with it. No GPU is involved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::glsl::{self, Compiled, IncludePaths, Language, Version};
use crate::input::{self, Data};
use crate::plan::{Plan, SCREEN, Step};
use crate::program::{Compiler, Overrides, Program};
use crate::scene::{self, Pass, Resource, ResourceKind};
use crate::source::{Diagnostic, Diagnostics, Report, did_you_mean};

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
}

/// A scene whose files are read and whose shaders are compiled. Clones share all of that.
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub resources: Vec<Resource>,
    /// In the order of the resources.
    pub data: Vec<Option<Data>>,
    pub plan: Plan,
    pub report: Report,
}

impl Scene {
    /// Loads a folder with a `grim.toml`, a TOML file, a shader file or a Shadertoy export.
    ///
    /// # Errors
    ///
    /// The report holds every fault that was found, and the warnings too.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Box<Report>> {
        let path = path.as_ref();
        glsl::on_large_stack(|| load(path, options)).map(|loaded| Self(Arc::new(loaded)))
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
        let stages =
            self.0.plan.steps.iter().flat_map(|step| step.linked.stages().map(|stage| (step, stage)));
        glsl::on_large_stack(|| {
            stages.map(|(step, stage)| self.translate_stage(step, stage, language)).collect()
        })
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

fn load(path: &Path, options: &LoadOptions) -> Result<Loaded, Box<Report>> {
    let mut report = Report::default();
    let Report { sources, diagnostics } = &mut report;
    let Some(scene) = scene::read(path, &options.media_folders, sources, diagnostics) else {
        return Err(report.into());
    };
    let load_data =
        |resource: &Resource| input::load(&resource.kind)?.map_err(|faults| diagnostics.extend(faults)).ok();
    let data = scene.resources.iter().map(load_data).collect();

    let LoadOptions { version, dialect, defines, values, .. } = options;
    let overrides = Overrides { version: *version, dialect: dialect.as_deref(), defines, values };
    let mut compiler =
        Compiler::new(&scene, &overrides, IncludePaths::new(&scene.folder, &options.include_folders));
    let enabled = scene.passes.iter().filter(|pass| pass.turns > 0);
    let programs: Vec<_> =
        enabled.filter_map(|pass| Some((pass, compiler.compile(pass, sources, diagnostics)?))).collect();
    if diagnostics.has_errors() {
        return Err(report.into());
    }
    warn_of_idle_values(options, &scene.resources, &programs, diagnostics);
    let plan = Plan::new(&scene, programs);
    if !plan.steps.iter().any(|step| step.target == SCREEN) {
        let warning = Diagnostic::warning("no pass draws to the screen, so it stays black")
            .at(scene.passes.last().and_then(|pass| pass.span));
        diagnostics.push(warning.note("a pass without `buffer` does"));
    }
    Ok(Loaded { resources: scene.resources, data, plan, report })
}

fn warn_of_idle_values(
    options: &LoadOptions,
    resources: &[Resource],
    programs: &[(&Pass, Program)],
    diagnostics: &mut Diagnostics,
) {
    let buffers = programs
        .iter()
        .flat_map(|(_, program)| program.linked.stages())
        .flat_map(|stage| &stage.interface.constants);
    let in_scene = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Uniform(_)));
    let names = buffers.flat_map(|buffer| &buffer.constants).map(|constant| constant.name.as_str());
    let names = names.chain(in_scene.map(|resource| resource.name.as_str()));
    for (name, _) in options.values.iter().filter(|(name, _)| !names.clone().any(|known| known == name)) {
        let warning =
            Diagnostic::warning(format!("`--set` names `{name}`, but no pass reads such a uniform"));
        diagnostics.push(warning.hint(did_you_mean(name, names.clone())));
    }
}
