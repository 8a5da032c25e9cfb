//! Assembles the compiler's input for one stage: the dialect's text, the scene's declarations and the user's files.

use grimoire_diagnostics::{
    Diagnostic, Diagnostics, FileId, ReadError, Sources, Span, folder_of, resolve_path,
};
use grimoire_glsl::Version;
use grimoire_glsl::code::MISSING_VERTEX_OUTPUT;
use grimoire_glsl::interface::{Dimension, Stage, ValueType};
use grimoire_glsl::low_level::{DefaultMain, HostUniform, HostUniformType, Unit};

use super::{Overrides, PassInScene, uniform_sources};
use crate::scene::dialect::{Dialect, HostMain, MainKind, standard};
use crate::scene::handle::ResourceId;
use crate::scene::{DrawTarget, Pass, ResourceKind, Sampler, StageCode};

fn unit(stage: Stage, dialect: &Dialect, overrides: &Overrides, files: Vec<FileId>) -> Unit {
    let usual = if stage == Stage::Compute { Version { number: 430 } } else { dialect.version() };
    Unit::new(stage, overrides.version.unwrap_or(usual), files)
}

/// A unit with only the user's files and macros, and nothing from a dialect.
pub fn bare<Work>(pass: &Pass<Work>, code: &StageCode, overrides: &Overrides) -> Unit {
    // Detection runs with `GRIMOIRE` defined, so the macro stays defined in a detected dialect.
    let standard_macro = pass.dialect.is_none().then_some("GRIMOIRE");
    let selectors = code
        .selectors
        .iter()
        .map(String::as_str)
        .chain(standard_macro)
        .map(|name| (name.to_owned(), "1".to_owned()));
    Unit {
        defines: selectors.chain(pass.defines.iter().chain(overrides.defines).cloned()).collect(),
        ..unit(
            Stage::Fragment,
            standard(),
            overrides,
            pass.common.iter().copied().chain([code.file]).collect(),
        )
    }
}

/// Adds a preset's text as a source file. Messages name the file after the preset's file or name, and `what`.
fn add_text(dialect: &Dialect, what: &str, text: &str, sources: &mut Sources) -> FileId {
    sources.add_host(&format!("{} {what}", dialect.file_name.as_ref().unwrap_or(&dialect.name)), text)
}

fn preludes(dialect: &Dialect, stage: Stage, sources: &mut Sources) -> Vec<FileId> {
    let deck = dialect.deck.then(|| sources.add_host("deck.gl", include_str!("deck.glsl")));
    let sketch =
        dialect.runtime().sketch.as_ref().map(|_| sources.add_host("sketch", include_str!("sketch.glsl")));
    deck.into_iter()
        .chain(sketch)
        .chain([add_text(dialect, &format!("{} prelude", stage.name()), dialect.prelude(stage), sources)])
        .collect()
}

/// A dialect's `main` of a kind, or else the standard dialect's. Also returns the dialect that provides the `main`.
fn host(dialect: &Dialect, kind: MainKind) -> (&Dialect, &HostMain) {
    let mut owners = [dialect, standard()].into_iter();
    owners
        .find_map(|owner| Some((owner, owner.own_main(kind)?)))
        .expect("the standard dialect has every host")
}

impl PassInScene<'_> {
    pub fn stage(&self, stage: Stage, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Unit {
        let Self { pass, dialect, overrides, .. } = *self;
        let Some(code) = pass.code(stage) else {
            let kind = if stage == Stage::Vertex { self.vertex_main_kind() } else { MainKind::Fragment };
            let (owner, host) = host(dialect, kind);
            let what = if kind == MainKind::Model { "model" } else { stage.name() };
            let file = add_text(owner, &format!("{what} stage"), &host.main, sources);
            return Unit {
                preludes: preludes(owner, stage, sources),
                ..unit(stage, owner, overrides, vec![file])
            };
        };
        let Unit { defines, files, .. } = bare(pass, code, overrides);
        let defaults = dialect.defines.iter().map(|name| (name.0.clone(), "1".to_owned()));
        // The user's macros must not reach a bundled prelude, but a project's own prelude may depend on them.
        let shared = defines.iter().filter(|(name, _)| {
            dialect.file_name.is_some() || dialect.defines.iter().any(|own| own.0 == *name)
        });
        Unit {
            host_defines: defaults.chain(shared.cloned()).collect(),
            defines,
            pragma_rules: dialect.pragma_rules(stage),
            host_directives: dialect.runtime().directives.clone(),
            host_uniforms: self.host_uniforms(),
            computed: dialect.runtime().computed.clone().into_iter().collect(),
            has_writable_inputs: dialect.runtime().writable_inputs,
            may_be_body: dialect.runtime().may_be_body && stage == Stage::Fragment,
            ends_last_statement: dialect.runtime().ends_last_statement
                && dialect.runtime().stage == Some(stage),
            preludes: [preludes(dialect, stage, sources), self.preludes_of_resources(stage, sources)]
                .concat(),
            default_mains: self.default_mains(stage, code, sources),
            ..unit(
                stage,
                dialect,
                overrides,
                [self.library(stage, code, sources, diagnostics), files].concat(),
            )
        }
    }

    /// Adds the dialect's advice to an error about a varying that the dialect's own vertex stage does not write.
    pub fn with_host_advice(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.pass.code(Stage::Vertex).is_some() || diagnostic.code != MISSING_VERTEX_OUTPUT {
            return diagnostic;
        }
        let host = self.dialect.own_main(self.vertex_main_kind());
        diagnostic.hint(host.and_then(|host| host.advice.clone()))
    }

    fn default_mains(&self, stage: Stage, code: &StageCode, sources: &mut Sources) -> Vec<DefaultMain> {
        let Some(call) = self.pass.draw_call() else { return Vec::new() };
        let is_cube = |id: ResourceId| self.resources[id].kind.buffer().is_some_and(|buffer| buffer.is_cube);
        let kind = match call.target {
            _ if stage == Stage::Vertex => MainKind::Vertex,
            DrawTarget::Sound => MainKind::Sound,
            DrawTarget::Buffer(id) if is_cube(id) => MainKind::Cube,
            // A host's `main` for the screen may force alpha to 1, which would defeat blending.
            DrawTarget::Screen if call.blend.is_none() && !self.overrides.keeps_alpha => MainKind::Screen,
            DrawTarget::Screen | DrawTarget::Buffer(_) => MainKind::Buffer,
        };
        // A separate vertex shader file without `main` is a mistake, and not a request for the full-screen triangle.
        let is_own_vertex_file = stage == Stage::Vertex && code.selectors.is_empty();
        let takes_epilogue =
            is_own_vertex_file || stage == Stage::Fragment && self.dialect.own_main(kind).is_none();
        if takes_epilogue && let Some(epilogue) = &self.dialect.epilogue {
            return vec![DefaultMain {
                file: add_text(self.dialect, "epilogue", epilogue, sources),
                is_epilogue: true,
                calls: None,
            }];
        }
        if is_own_vertex_file {
            return Vec::new();
        }
        let (owner, host) = host(self.dialect, kind);
        let form = |(number, host): (usize, &HostMain)| DefaultMain {
            file: add_text(owner, &format!("{kind:?} host {number}"), &host.main, sources),
            is_epilogue: false,
            calls: host.calls.clone().zip(host.declaration.clone()),
        };
        host.forms().enumerate().map(form).collect()
    }

    fn library(
        &self,
        stage: Stage,
        code: &StageCode,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<FileId> {
        let Some(folder) = sources[code.file].path.as_deref().map(|path| folder_of(path).to_owned()) else {
            return Vec::new();
        };
        let read = |name: &String| {
            let missing = |cause: ReadError| {
                let message = format!(
                    "the dialect `{}` puts `{name}` before this shader, but {cause}",
                    self.dialect.name
                );
                diagnostics.push(Diagnostic::warning(cause.code(), message).at(Span::new(code.file, 0..0)));
            };
            sources.read(&resolve_path(&folder, name)).map_err(missing).ok()
        };
        self.dialect.library(stage).iter().filter_map(read).take_while(|&file| file != code.file).collect()
    }

    /// The uniforms that the scene declares for a pass: its own uniforms, the pass's parameters and iteration counter,
    /// and each sampler with its size and time.
    fn host_uniforms(&self) -> Vec<HostUniform> {
        let mut uniforms = Vec::new();
        let is_storage = |id: ResourceId| matches!(self.resources[id].kind, ResourceKind::Storage { .. });
        let textures = self.pass.samplers.iter().filter(|sampler| !sampler.resource.is_some_and(is_storage));
        let can_assume = |name: &&str| !self.pass.makes_sound() && self.pass.sampler(name).is_none();
        let assumed = self.overrides.assumed_samplers.iter().copied().filter(can_assume);
        let names = textures.clone().map(|sampler| sampler.name.as_str()).chain(assumed.clone());
        for sampler in names.filter(|name| !name.ends_with(']')) {
            for companion in uniform_sources::COMPANIONS {
                let name = format!("{sampler}{}", companion.suffix);
                uniforms.push(HostUniform { name, ty: HostUniformType::Floats(companion.width) });
            }
        }
        uniforms.extend(self.resources.uniforms().filter_map(|(_, resource)| {
            let ty = match &resource.kind {
                ResourceKind::Uniform(uniform) if uniform.is_bool => HostUniformType::Value(ValueType::BOOL),
                ResourceKind::Uniform(uniform) => HostUniformType::Floats(uniform.value.len() as u8),
                ResourceKind::Invalid => HostUniformType::Unknown,
                _ => return None,
            };
            Some(HostUniform { name: resource.name.clone(), ty })
        }));
        for parameter in &self.pass.parameters {
            uniforms.extend(
                parameter
                    .ty
                    .map(|ty| HostUniform { name: parameter.name.clone(), ty: HostUniformType::Value(ty) }),
            );
        }
        uniforms.extend(
            self.pass
                .counter
                .clone()
                .map(|name| HostUniform { name, ty: HostUniformType::Value(ValueType::INT) }),
        );
        uniforms.extend(textures.filter_map(|sampler| self.host_sampler(sampler)));
        uniforms.extend(assumed.map(|name| HostUniform {
            name: name.into(),
            ty: HostUniformType::Sampler(Dimension::Plane, None),
        }));
        uniforms
    }

    /// The declaration of a bound sampler. An array's first element declares the whole array, and the others give
    /// `None`.
    fn host_sampler(&self, sampler: &Sampler) -> Option<HostUniform> {
        let (name, length) = match sampler.name.split_once('[') {
            Some((name, "0]")) => {
                let is_element =
                    |other: &&Sampler| other.name.split_once('[').is_some_and(|(whole, _)| whole == name);
                (name, Some(self.pass.samplers.iter().filter(is_element).count() as u32))
            }
            Some(_) => return None,
            None => (sampler.name.as_str(), None),
        };
        let kind = sampler.resource.map(|id| &self.resources[id].kind);
        let ty = match kind.and_then(ResourceKind::dimension) {
            Some(_) if kind.is_some_and(ResourceKind::holds_integers) => {
                HostUniformType::IntegerSampler(length)
            }
            Some(dimension) => HostUniformType::Sampler(dimension, length),
            None => HostUniformType::Unknown,
        };
        Some(HostUniform { name: name.into(), ty })
    }
}
