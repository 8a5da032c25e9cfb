//! Decides where each uniform and each sampler of a linked program gets its value.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Span, count_of, did_you_mean};
use grimoire_glsl::interface::{Constant, Dimension};
use grimoire_glsl::{Compiled, Linked, meta};

use super::PassInScene;
use crate::scene::dialect::{CameraSemantic, SamplerSemantic, Semantic};
use crate::scene::handle::{ResourceId, SamplerId};
use crate::scene::{Drive, Keys, ResourceKind, SizeExpression, Supplied, reversed_limits};

/// A uniform that comes with each sampler of a pass.
pub struct Companion {
    /// What is added to the sampler's name.
    pub suffix: &'static str,
    pub width: u8,
    pub semantic: SamplerSemantic,
}

pub const COMPANIONS: [Companion; 2] = [
    Companion { suffix: "_Resolution", width: 3, semantic: SamplerSemantic::SizeAndAspect },
    Companion { suffix: "_Time", width: 1, semantic: SamplerSemantic::Time },
];

/// Where a uniform's value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum UniformSource {
    /// The numbers that are missing are zero.
    Fixed(Vec<f64>),
    Keyed(Keys),
    /// That of the sound which this uniform of the scene follows.
    Level(ResourceId),
    /// The beats so far, of which there are so many in a minute.
    Beats(f64),
    /// The number of the turn.
    Iteration,
    BuiltIn(Semantic),
    Camera(CameraSemantic),
    /// It is the host's to set, and not the user's.
    Supplied(Vec<f64>),
    Size(SizeExpression),
    /// One line for each resource, and zeros where none is bound.
    Resources(SamplerSemantic, Vec<Option<ResourceId>>),
}

pub struct StageSources {
    /// In the order of the stage's interface.
    pub constants: Vec<UniformSource>,
    /// By the name in the shader. One that is not here reads as black.
    pub samplers: HashMap<String, SamplerId>,
    /// Likewise for storage blocks and images. Only a lone stage can lack one.
    pub memory: HashMap<String, SamplerId>,
    /// The flat samplers that the pass binds nothing to, by the names that it would use.
    pub unbound: Vec<String>,
    /// The user's own uniforms and samplers that nothing feeds.
    pub unfed: Vec<String>,
}

impl PassInScene<'_> {
    pub fn uniform_sources(&self, linked: &Linked, diagnostics: &mut Diagnostics) -> Vec<StageSources> {
        linked.stages().map(|stage| self.stage_sources(stage, linked, diagnostics)).collect()
    }

    fn stage_sources(
        &self,
        stage: &Compiled,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> StageSources {
        let declared = |name: &str| stage.declarations.get(name).copied();
        let mut uniform_sources = StageSources {
            constants: Vec::new(),
            samplers: HashMap::new(),
            memory: self.memory_sources(stage, linked, diagnostics),
            unbound: Vec::new(),
            unfed: Vec::new(),
        };
        for constant in stage.interface.constants() {
            diagnostics.extend(reversed_in_metadata(&constant.name, linked));
            let source = self.source(constant, declared(&constant.name), linked, diagnostics);
            uniform_sources.unfed.extend(source.is_none().then(|| constant.name.clone()));
            uniform_sources.constants.push(source.unwrap_or(UniformSource::Fixed(Vec::new())));
        }
        for (name, texture) in stage.interface.textures() {
            if let Some(sampler) = self.sampler_for(name, texture.dimension, declared(name), diagnostics) {
                uniform_sources.samplers.insert(name.into(), sampler);
            } else if declared(name).is_some() {
                uniform_sources.unfed.push(name.into());
            }
            let name_in_pass = self.name_in_pass(name);
            if texture.dimension == Dimension::Plane && self.sampler_named(name_in_pass).is_none() {
                uniform_sources.unbound.push(name_in_pass.into());
            }
        }
        uniform_sources
    }

    fn name_in_pass<'n>(&'n self, sampler: &'n str) -> &'n str {
        self.sampler_field(sampler).map_or(sampler, |(whole, _)| whole)
    }

    pub(super) fn sampler_named(&self, name: &str) -> Option<SamplerId> {
        self.pass.samplers.position(|sampler| sampler.name == name)
    }

    fn resource_of(&self, sampler: &str) -> Option<ResourceId> {
        self.pass.samplers[self.sampler_named(sampler)?].resource
    }

    fn fitting_sampler(&self, name: &str, dimension: Dimension) -> Option<SamplerId> {
        let resource = &self.resources[self.resource_of(name)?];
        let fits = resource.kind.dimension() == Some(dimension) && !resource.kind.holds_integers();
        self.sampler_named(name).filter(|_| fits)
    }

    /// Splits a name such as `iCh0.size` into the sampler that it is about, and the field.
    fn sampler_field<'n>(&self, name: &'n str) -> Option<(&str, &'n str)> {
        let (whole, field) = name.split_once('.')?;
        Some((self.dialect.runtime().sampler_structs.get(whole)?, field))
    }

    fn is_fed_elsewhere(&self) -> bool {
        let is_lone_compute = self.pass.is_lone_stage && self.pass.compute.is_some();
        self.overrides.is_only_looking && (self.dialect.is_foreign() || is_lone_compute)
    }

    fn sampler_for(
        &self,
        name: &str,
        dimension: Dimension,
        declared: Option<Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<SamplerId> {
        let name_in_pass = self.name_in_pass(name);
        if let Some(bound) = self.fitting_sampler(name_in_pass, dimension) {
            return Some(bound);
        }
        let units = &self.dialect.runtime().texture_units;
        let first_unit = units.first().filter(|_| units.iter().all(|unit| unit != name_in_pass));
        let instead = first_unit.and_then(|unit| self.fitting_sampler(unit, dimension));
        if declared.is_some() && !self.is_fed_elsewhere() {
            let samplers = &self.pass.samplers;
            let result = instead.map_or("as black".into(), |id| format!("`{}`", samplers[id].name));
            let message = format!("the pass binds nothing to `{name}`, so it samples {result}");
            let hint = did_you_mean(name, samplers.iter().map(|sampler| sampler.name.as_str()));
            diagnostics
                .push(Diagnostic::warning(grimoire_diagnostics::code::TODO, message).at(declared).hint(hint));
        }
        instead
    }

    /// The sources are asked in the order of their rank.
    fn source(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> Option<UniformSource> {
        let found = self
            .set_by_option(constant, declared, diagnostics)
            .or_else(|| self.set_by_scene(&constant.name))
            .or_else(|| self.provided(&constant.name))
            .or_else(|| set_by_metadata(constant, linked, diagnostics))
            .or_else(|| set_by_initialiser(constant, linked))
            .or_else(|| self.set_by_default(constant));
        if found.is_none() && !self.is_fed_elsewhere() {
            diagnostics.push(self.unset_warning(&constant.name).at(declared));
        }
        if self.pass.is_sound
            && matches!(
                found,
                Some(UniformSource::Keyed(_) | UniformSource::Level(_) | UniformSource::Beats(_))
            )
        {
            let message =
                format!("a sound pass gets a new value of `{}` only three times a second", constant.name);
            let warning = Diagnostic::warning(grimoire_diagnostics::code::TODO, message)
                .at(declared.or(self.pass.span));
            diagnostics
                .push(warning.note("a smooth change must be worked out from the time that it is given"));
        }
        found
    }

    /// What the host gives where the shader's code says nothing.
    fn set_by_default(&self, constant: &Constant) -> Option<UniformSource> {
        let name = &constant.name;
        let runtime = self.dialect.runtime();
        if let Some(parameter) = self.pass.parameters.iter().find(|parameter| parameter.name == *name) {
            return Some(UniformSource::Fixed(
                parameter.value.iter().copied().cycle().take(constant.ty.components()).collect(),
            ));
        }
        let camera = runtime.camera.get(name).copied().map(UniformSource::Camera);
        camera.or_else(|| runtime.defaults.get(name).cloned().map(UniformSource::Fixed))
    }

    fn unset_warning(&self, name: &str) -> Diagnostic {
        // One warning is enough for all the fields of a struct.
        let whole = name.split(['.', '[']).next().unwrap_or(name);
        let near_name = did_you_mean(whole, self.dialect.runtime().uniforms.keys().map(String::as_str));
        let advice = format!("give it an initialiser, a table `[{whole}]` with `uniform = ...`, or `--set`");
        Diagnostic::warning(
            grimoire_diagnostics::code::TODO,
            format!("nothing sets the uniform `{whole}`, so it is zero"),
        )
        .note(near_name.unwrap_or(advice))
    }

    fn set_by_option(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<UniformSource> {
        let position = self.overrides.values.iter().rposition(|(name, _)| *name == constant.name)?;
        let (name, numbers) = &self.overrides.values[position];
        if numbers.len() != constant.ty.components() {
            let wanted = count_of(constant.ty.components(), "number");
            let setter = setter_name(position, self.overrides.values_from_scene);
            let message = format!("`{name}` takes {wanted}, but {setter} gives {}", numbers.len());
            diagnostics.push(Diagnostic::error(grimoire_diagnostics::code::TODO, message).at(declared));
        }
        Some(UniformSource::Fixed(numbers.clone()))
    }

    fn set_by_scene(&self, name: &str) -> Option<UniformSource> {
        if self.pass.counter.as_deref() == Some(name) {
            return Some(UniformSource::Iteration);
        }
        self.resources.iter_enumerated().find_map(|(id, resource)| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == name => Some(match &uniform.drive {
                None => UniformSource::Fixed(uniform.value.clone()),
                Some(Drive::Keys(keys)) => UniformSource::Keyed(keys.clone()),
                Some(Drive::Follow(..)) => UniformSource::Level(id),
                Some(Drive::Tempo(tempo)) => UniformSource::Beats(*tempo),
            }),
            _ => None,
        })
    }

    /// The value that the dialect, the pass's samplers or the linker gives to a name.
    fn provided(&self, name: &str) -> Option<UniformSource> {
        let runtime = self.dialect.runtime();
        if let Some((_, supplied)) = self.pass.supplied.iter().rfind(|(uniform, _)| uniform == name) {
            return Some(match supplied.clone() {
                Supplied::Numbers(numbers) => UniformSource::Supplied(numbers),
                Supplied::SizeExpression(expression) => UniformSource::Size(expression),
                Supplied::Level(uniform) => UniformSource::Level(uniform),
            });
        }
        if let Some(numbers) = runtime.values.get(name) {
            return Some(UniformSource::Fixed(numbers.clone()));
        }
        if let Some(uniform) = runtime.sampler_uniforms.get(name) {
            let resources = uniform.of.iter().map(|sampler| self.resource_of(sampler)).collect();
            return Some(UniformSource::Resources(uniform.semantic, resources));
        }
        if let Some((sampler, field)) = self.sampler_field(name) {
            let semantic = match field {
                "size" => SamplerSemantic::Size,
                "time" => SamplerSemantic::Time,
                "loaded" => SamplerSemantic::IsBound,
                _ => return None,
            };
            return Some(UniformSource::Resources(semantic, vec![self.resource_of(sampler)]));
        }
        if let Some(source) = super::probe::source_of_uniform(name) {
            return Some(source);
        }
        if let Some(image) = name.strip_prefix(grimoire_glsl::IMAGE_SIZE) {
            return Some(UniformSource::Resources(SamplerSemantic::Size, vec![self.resource_of(image)]));
        }
        if let Some(source) = self.companion(name) {
            return Some(source);
        }
        let semantic = match name {
            grimoire_glsl::PROVOKING_SHIFT => Semantic::ProvokingShift,
            grimoire_glsl::VERTEX_COUNT => Semantic::VertexCount,
            grimoire_glsl::TARGET_SIZE => Semantic::TargetSize,
            grimoire_glsl::VIEW_ORIGIN => Semantic::ViewOrigin,
            grimoire_glsl::VIEW_MAPPING => Semantic::ViewMapping,
            _ => *runtime.uniforms.get(name)?,
        };
        Some(UniformSource::BuiltIn(semantic))
    }

    /// For a name that is a bound sampler's with one of our endings, or one of the dialect's.
    fn companion(&self, name: &str) -> Option<UniformSource> {
        let ours = COMPANIONS.iter().map(|companion| (companion.suffix, companion.semantic));
        let suffixes = &self.dialect.runtime().sampler_suffixes;
        let of_dialect = suffixes.iter().map(|(suffix, semantic)| (suffix.as_str(), *semantic));
        for (suffix, semantic) in ours.chain(of_dialect) {
            if let Some(resource) = name.strip_suffix(suffix).and_then(|sampler| self.resource_of(sampler)) {
                return Some(UniformSource::Resources(semantic, vec![Some(resource)]));
            }
        }
        None
    }
}

/// What gave the value at a position among those from outside the scene's file.
pub fn setter_name(position: usize, values_from_scene: usize) -> &'static str {
    if position < values_from_scene { "`set`" } else { "`--set`" }
}

fn reversed_in_metadata(name: &str, linked: &Linked) -> Option<Diagnostic> {
    let (min, span) = grimoire_glsl::meta_property(linked.stages(), name, "min")?;
    let (max, _) = grimoire_glsl::meta_property(linked.stages(), name, "max")?;
    Some(reversed_limits(name, meta::numbers(&min).as_deref(), meta::numbers(&max).as_deref())?.at(span))
}

/// One number stands for all components.
fn set_by_metadata(
    constant: &Constant,
    linked: &Linked,
    diagnostics: &mut Diagnostics,
) -> Option<UniformSource> {
    let name = &constant.name;
    let (text, span) = grimoire_glsl::meta_property(linked.stages(), name, "default")?;
    let count = constant.ty.components();
    let fits = |numbers: &Vec<f64>| numbers.len() == 1 || numbers.len() == count;
    let Some(numbers) = meta::numbers(&text).filter(fits) else {
        let message =
            format!("the default of `{name}` is not {}, so it is ignored", count_of(count, "number"));
        diagnostics.push(Diagnostic::warning(grimoire_diagnostics::code::TODO, message).at(span));
        return None;
    };
    Some(UniformSource::Fixed(numbers.into_iter().cycle().take(count).collect()))
}

/// A uniform belongs to the whole program, so an initialiser in either stage counts.
fn set_by_initialiser(constant: &Constant, linked: &Linked) -> Option<UniformSource> {
    let of_program = linked.stages().flat_map(|stage| stage.interface.constants());
    let twins = of_program.filter(|other| other.name == constant.name);
    std::iter::once(constant).chain(twins).find_map(|twin| twin.initial.clone()).map(UniformSource::Fixed)
}
