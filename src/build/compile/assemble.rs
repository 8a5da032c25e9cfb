//! The parts of one stage: the dialect's text, what the scene declares, and the user's files.

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Sources, Span, folder_of, resolve_path};
use grimoire_glsl::interface::{Stage, ValueType};
use grimoire_glsl::{DefaultMain, HostUniform, HostUniformType, NO_SUCH_OUTPUT, Unit, Version};

use super::{Overrides, PassInScene, uniform_sources};
use crate::scene::dialect::{Dialect, Host, HostKind, standard};
use crate::scene::handle::ResourceId;
use crate::scene::{Code, Pass, ResourceKind, Sampler};

fn unit(stage: Stage, dialect: &Dialect, overrides: &Overrides, files: Vec<FileId>) -> Unit {
    let usual = if stage == Stage::Compute { Version { number: 430 } } else { dialect.version() };
    let version = overrides.version.unwrap_or(usual);
    Unit {
        stage,
        version,
        host_defines: Vec::new(),
        defines: Vec::new(),
        pragma_rules: Vec::new(),
        host_directives: Vec::new(),
        given: Vec::new(),
        preludes: Vec::new(),
        files,
        ends_last_statement: false,
        may_be_body: false,
        default_mains: Vec::new(),
        instrument: None,
    }
}

/// The user's text and macros, with nothing of a dialect's.
pub fn bare(pass: &Pass, code: &Code, overrides: &Overrides) -> Unit {
    // Detection sees the text with the standard macro defined, so a detected dialect keeps it.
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

/// Messages about a project's preset name its file and the key.
fn add_text(dialect: &Dialect, what: &str, text: &str, sources: &mut Sources) -> FileId {
    sources.add_host(&format!("{} {what}", dialect.file_name.as_ref().unwrap_or(&dialect.name)), text)
}

fn preludes(dialect: &Dialect, stage: Stage, sources: &mut Sources) -> Vec<FileId> {
    let deck = dialect.deck.then(|| sources.add_host("deck.gl", include_str!("deck.glsl")));
    deck.into_iter()
        .chain([add_text(dialect, &format!("{} prelude", stage.name()), dialect.prelude(stage), sources)])
        .collect()
}

/// The standard dialect fills any gap.
fn host(dialect: &Dialect, kind: HostKind) -> (&Dialect, &Host) {
    let mut owners = [dialect, standard()].into_iter();
    owners
        .find_map(|owner| Some((owner, owner.own_host(kind)?)))
        .expect("the standard dialect has every host")
}

impl PassInScene<'_> {
    pub fn stage(&self, stage: Stage, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Unit {
        let Self { pass, dialect, overrides, .. } = *self;
        let Some(code) = pass.code(stage) else {
            let kind = if stage == Stage::Vertex { self.vertex_host() } else { HostKind::Fragment };
            let (owner, host) = host(dialect, kind);
            let what = if kind == HostKind::Model { "model" } else { stage.name() };
            let file = add_text(owner, &format!("{what} stage"), &host.main, sources);
            return Unit {
                preludes: preludes(owner, stage, sources),
                ..unit(stage, owner, overrides, vec![file])
            };
        };
        let Unit { defines, files, .. } = bare(pass, code, overrides);
        let defaults = dialect.defines.iter().map(|name| (name.0.clone(), "1".to_owned()));
        // A bundled host must be safe from the user's macros. A project's own prelude may well ask for them.
        let shared = defines.iter().filter(|(name, _)| {
            dialect.file_name.is_some() || dialect.defines.iter().any(|own| own.0 == *name)
        });
        Unit {
            host_defines: defaults.chain(shared.cloned()).collect(),
            defines,
            pragma_rules: dialect.pragma_rules(stage),
            host_directives: dialect.runtime().directives.clone(),
            given: self.given(),
            may_be_body: dialect.runtime().may_be_body && stage == Stage::Fragment,
            ends_last_statement: dialect.runtime().ends_last_statement
                && dialect.runtime().stage == Some(stage),
            preludes: preludes(dialect, stage, sources),
            default_mains: self.default_mains(stage, code, sources),
            ..unit(
                stage,
                dialect,
                overrides,
                [self.library(stage, code, sources, diagnostics), files].concat(),
            )
        }
    }

    pub fn with_advice_of_host(&self, fault: Diagnostic) -> Diagnostic {
        let is_about_host = self.pass.vertex.is_none() && fault.message.starts_with(NO_SUCH_OUTPUT);
        let host = self.dialect.own_host(self.vertex_host()).filter(|_| is_about_host);
        fault.hint(host.and_then(|host| host.advice.clone()))
    }

    fn default_mains(&self, stage: Stage, code: &Code, sources: &mut Sources) -> Vec<DefaultMain> {
        if stage == Stage::Compute {
            return Vec::new();
        }
        let pass = self.pass;
        let target = self.pass.target.map(|index| &self.resources[index].kind);
        let kind = match target {
            _ if stage == Stage::Vertex => HostKind::Vertex,
            _ if pass.is_sound => HostKind::Sound,
            Some(ResourceKind::Buffer(buffer)) if buffer.is_cube => HostKind::Cube,
            // A host may make the screen opaque, which would defeat blending.
            None if pass.blend.is_none() && !self.overrides.keeps_alpha => HostKind::Screen,
            _ => HostKind::Buffer,
        };
        // A vertex shader in a file of its own that has no `main` is a mistake, not a wish for the triangle.
        let is_own_vertex_file = stage == Stage::Vertex && code.selectors.is_empty();
        let takes_epilogue =
            is_own_vertex_file || stage == Stage::Fragment && self.dialect.own_host(kind).is_none();
        if let Some(epilogue) = self.dialect.epilogue.as_ref().filter(|_| takes_epilogue) {
            return vec![DefaultMain {
                file: add_text(self.dialect, "epilogue", epilogue, sources),
                is_epilogue: true,
                calls: None,
            }];
        }
        let (owner, host) = host(self.dialect, kind);
        let form = |(number, host): (usize, &Host)| DefaultMain {
            file: add_text(owner, &format!("{kind:?} host {number}"), &host.main, sources),
            is_epilogue: false,
            calls: host.calls.clone().zip(host.declaration.clone()),
        };
        host.forms().filter(|_| !is_own_vertex_file).enumerate().map(form).collect()
    }

    fn library(
        &self,
        stage: Stage,
        code: &Code,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<FileId> {
        let Some(folder) = sources[code.file].path.as_deref().map(|path| folder_of(path).to_owned()) else {
            return Vec::new();
        };
        let read = |name: &String| {
            let missing = |cause| {
                let message = format!(
                    "the dialect `{}` puts `{name}` before this shader, but {cause}",
                    self.dialect.name
                );
                diagnostics.push(
                    Diagnostic::warning(grimoire_diagnostics::code::TODO, message)
                        .at(Span::new(code.file, 0..0)),
                );
            };
            sources.read(&resolve_path(&folder, name)).map_err(missing).ok()
        };
        self.dialect.library(stage).iter().filter_map(read).take_while(|&file| file != code.file).collect()
    }

    /// What the scene declares for a pass: its uniforms, its counter, and each sampler with its size and time.
    fn given(&self) -> Vec<HostUniform> {
        let mut given = Vec::new();
        let is_storage = |id: ResourceId| matches!(self.resources[id].kind, ResourceKind::Storage { .. });
        let textures = self.pass.samplers.iter().filter(|sampler| !sampler.resource.is_some_and(is_storage));
        for sampler in textures.clone().filter(|sampler| !sampler.name.ends_with(']')) {
            for companion in uniform_sources::COMPANIONS {
                let name = format!("{}{}", sampler.name, companion.suffix);
                given.push(HostUniform { name, ty: HostUniformType::Floats(companion.width) });
            }
        }
        given.extend(self.resources.iter().filter_map(|resource| {
            let ty = match &resource.kind {
                ResourceKind::Uniform(uniform) if uniform.is_bool => HostUniformType::Value(ValueType::BOOL),
                ResourceKind::Uniform(uniform) => HostUniformType::Floats(uniform.value.len() as u8),
                ResourceKind::Faulty => HostUniformType::Unknown,
                _ => return None,
            };
            Some(HostUniform { name: resource.name.clone(), ty })
        }));
        for parameter in &self.pass.parameters {
            given.extend(
                parameter
                    .ty
                    .map(|ty| HostUniform { name: parameter.name.clone(), ty: HostUniformType::Value(ty) }),
            );
        }
        given.extend(
            self.pass
                .counter
                .clone()
                .map(|name| HostUniform { name, ty: HostUniformType::Value(ValueType::INT) }),
        );
        given.extend(textures.filter_map(|sampler| self.host_sampler(sampler)));
        given
    }

    /// The first element of an array stands for all.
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
