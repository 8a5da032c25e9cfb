//! Decides where each uniform and each sampler of a linked program gets its value.

use std::collections::HashMap;

use grimoire_diagnostics::{Code, Diagnostic, Diagnostics, Span, count_of, did_you_mean};
use grimoire_glsl::interface::{Constant, ConstantType, Dimension, ScalarType, Stage};
use grimoire_glsl::low_level::{Compiled, Linked};
use grimoire_glsl::meta;
use serde::Serialize;

use super::{ModelSemantic, PassInScene};
use crate::build::code;
use crate::scene::dialect::{CameraSemantic, SamplerSemantic, Semantic};
use crate::scene::handle::{ResourceId, SamplerId};
use crate::scene::{Drive, Keyframes, ResourceKind, SizeExpression, Supplied, reversed_limits};

/// A uniform that is declared along with each sampler of a pass.
pub struct Companion {
    /// The suffix that is appended to the sampler's name.
    pub suffix: &'static str,
    pub width: u8,
    pub semantic: SamplerSemantic,
}

pub const COMPANIONS: [Companion; 2] = [
    Companion { suffix: "_Resolution", width: 3, semantic: SamplerSemantic::SizeAndAspect },
    Companion { suffix: "_Time", width: 1, semantic: SamplerSemantic::Time },
];

/// Where a uniform's value comes from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum UniformSource {
    /// A constant that the user may adjust. Missing components are zero.
    Fixed(Vec<f64>),
    Keyed(Keyframes),
    /// The sound level that this uniform resource follows.
    Level(ResourceId),
    /// The count of beats so far, at this many beats per minute.
    Beats(f64),
    /// The index of the pass's iteration.
    Iteration,
    BuiltIn(Semantic),
    Camera(CameraSemantic),
    /// The camera or the bounds of this model.
    Model(ResourceId, ModelSemantic),
    /// A constant that the dialect sets, and that the user cannot adjust.
    Supplied(Vec<f64>),
    Size(SizeExpression),
    /// An array element for each resource, with zeros where no resource is bound.
    Resources(SamplerSemantic, Vec<Option<ResourceId>>),
}

impl UniformSource {
    /// Whether a new value restarts a target with `reset-on-change`. Time and what follows from it do not.
    pub fn counts_as_change(&self) -> bool {
        match self {
            Self::Fixed(_) | Self::Keyed(_) | Self::Camera(_) | Self::Model(..) | Self::Supplied(_) => true,
            Self::BuiltIn(semantic) => semantic.follows_pointer(),
            Self::Level(_) | Self::Beats(_) | Self::Iteration | Self::Size(_) | Self::Resources(..) => false,
        }
    }
}

/// Where one stage's uniforms and samplers get their values.
#[derive(Clone)]
pub struct StageSources {
    /// In the order of the stage's interface.
    pub constants: Vec<UniformSource>,
    /// Bindings by the sampler's name in the shader. A sampler that is not listed reads as black.
    pub samplers: HashMap<String, SamplerId>,
    /// Bindings of storage blocks and storage images, by name. Only a lone stage can leave any unbound.
    pub memory: HashMap<String, SamplerId>,
    /// The 2D samplers that the pass does not bind, by the names under which the pass would bind them.
    pub unbound: Vec<String>,
    /// The uniforms, and the samplers that the user has declared, that get no value.
    pub unset: Vec<String>,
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
            unset: Vec::new(),
        };
        for constant in stage.interface.constants() {
            diagnostics.extend(reversed_in_metadata(&constant.name, linked));
            let source = self.source(constant, declared(&constant.name), linked, diagnostics);
            uniform_sources.unset.extend(source.is_none().then(|| constant.name.clone()));
            uniform_sources.constants.push(source.unwrap_or(UniformSource::Fixed(Vec::new())));
        }
        for (name, texture) in stage.interface.textures() {
            let warned_at = if self.is_set_elsewhere(linked) { None } else { declared(name) };
            if let Some(sampler) = self.sampler_for(name, texture.dimension, warned_at, diagnostics) {
                uniform_sources.samplers.insert(name.into(), sampler);
            } else if declared(name).is_some() {
                uniform_sources.unset.push(name.into());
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
        if fits { self.sampler_named(name) } else { None }
    }

    /// Splits a name such as `iCh0.size` into the sampler that the struct describes, and the field's name.
    fn sampler_field<'n>(&self, name: &'n str) -> Option<(&str, &'n str)> {
        let (whole, field) = name.split_once('.')?;
        Some((self.dialect.runtime().sampler_structs.get(whole)?, field))
    }

    /// Whether the shader is only being checked, and another program will set its uniforms.
    fn is_set_elsewhere(&self, linked: &Linked) -> bool {
        let has_inputs = self.pass.lone_file.is_some_and(|file| file.has_inputs);
        let lacks_partner = linked.lone_stage.is_some_and(|stage| has_inputs || stage == Stage::Compute);
        lacks_partner || self.overrides.is_inspection_only && self.dialect.is_foreign()
    }

    /// Warns if the sampler is unbound, and the place where it is `declared` is given.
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
        let first_unit = if units.iter().any(|unit| unit == name_in_pass) { None } else { units.first() };
        let instead = first_unit.and_then(|unit| self.fitting_sampler(unit, dimension));
        if declared.is_some() {
            let samplers = &self.pass.samplers;
            let result = instead.map_or("as black".into(), |id| format!("`{}`", samplers[id].name));
            let message = format!("the pass binds nothing to `{name}`, so it samples {result}");
            let hint = did_you_mean(name, samplers.iter().map(|sampler| sampler.name.as_str()));
            diagnostics.push(Diagnostic::warning(code::UNBOUND_SAMPLER, message).at(declared).hint(hint));
        }
        instead
    }

    /// Finds a uniform's source, trying the possible sources in order of precedence.
    fn source(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> Option<UniformSource> {
        let found = self
            .set_by_override(constant, declared, diagnostics)
            .or_else(|| self.set_by_scene(&constant.name))
            .or_else(|| self.provided(&constant.name))
            .or_else(|| set_by_metadata(constant, linked, diagnostics))
            .or_else(|| set_by_initialiser(constant, linked))
            .or_else(|| self.set_by_default(constant))
            .or_else(|| self.set_by_model(&constant.name))
            .or_else(|| self.dialect.runtime().sketch.as_ref().map(|_| start_of_control(constant)));
        if found.is_none() && !self.is_set_elsewhere(linked) {
            diagnostics.push(self.unset_warning(&constant.name).at(declared));
        }
        if self.pass.makes_sound()
            && matches!(
                found,
                Some(UniformSource::Keyed(_) | UniformSource::Level(_) | UniformSource::Beats(_))
            )
        {
            let message =
                format!("a sound pass gets a new value of `{}` only three times a second", constant.name);
            let warning =
                Diagnostic::warning(code::ANIMATED_SOUND_UNIFORM, message).at(declared.or(self.pass.span));
            diagnostics
                .push(warning.note("a smooth change must be worked out from the time that it is given"));
        }
        found
    }

    /// The host's default, for a uniform that the shader's code does not initialise.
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
        // Name the whole struct or array, so that its members share a single warning.
        let whole = name.split(['.', '[']).next().unwrap_or(name);
        let near_name = did_you_mean(whole, self.dialect.runtime().uniforms.keys().map(String::as_str));
        let warning = Diagnostic::warning(
            code::UNSET_UNIFORM,
            format!("nothing sets the uniform `{whole}`, so it is zero"),
        );
        match near_name {
            Some(hint) => warning.note(hint),
            None => warning
                .note(format!("give it an initialiser, or a table `[{whole}]` with `uniform = ...`"))
                .about(whole),
        }
    }

    fn set_by_override(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<UniformSource> {
        let position = self.overrides.values.iter().rposition(|(name, _)| *name == constant.name)?;
        let (name, numbers) = &self.overrides.values[position];
        if numbers.len() != constant.ty.components() {
            let wanted = count_of(constant.ty.components(), "number");
            let origin = ValueOrigin::of(position, self.overrides.values_from_scene);
            let message = format!("`{name}` takes {wanted}, but {} gives {}", origin.name(), numbers.len());
            diagnostics.push(Diagnostic::error(origin.mismatch_code(), message).at(declared).about(name));
        }
        Some(UniformSource::Fixed(numbers.clone()))
    }

    fn set_by_scene(&self, name: &str) -> Option<UniformSource> {
        if self.pass.counter.as_deref() == Some(name) {
            return Some(UniformSource::Iteration);
        }
        self.resources.uniforms().find_map(|(id, resource)| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == name => Some(match &uniform.drive {
                None => UniformSource::Fixed(uniform.value.clone()),
                Some(Drive::Keyframes(keys)) => UniformSource::Keyed(keys.clone()),
                Some(Drive::Follow(..)) => UniformSource::Level(id),
                Some(Drive::Tempo(tempo)) => UniformSource::Beats(*tempo),
            }),
            _ => None,
        })
    }

    /// The value that the dialect, the pass's samplers or the linker gives to a name.
    fn provided(&self, name: &str) -> Option<UniformSource> {
        let runtime = self.dialect.runtime();
        // A header's input comes before the dialect's uniform of the same name.
        if self.pass.parameters.iter().any(|parameter| parameter.name == name && parameter.ty.is_some()) {
            return None;
        }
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
        if let Some(image) = name.strip_prefix(grimoire_glsl::low_level::IMAGE_SIZE) {
            return Some(UniformSource::Resources(SamplerSemantic::Size, vec![self.resource_of(image)]));
        }
        if let Some(source) = self.companion(name) {
            return Some(source);
        }
        let semantic = match name {
            grimoire_glsl::low_level::PROVOKING_SHIFT => Semantic::ProvokingShift,
            grimoire_glsl::low_level::VERTEX_COUNT => Semantic::VertexCount,
            grimoire_glsl::low_level::TARGET_SIZE => Semantic::TargetSize,
            grimoire_glsl::low_level::VIEW_ORIGIN => Semantic::ViewOrigin,
            grimoire_glsl::low_level::VIEW_MAPPING => Semantic::ViewMapping,
            grimoire_glsl::low_level::PIXEL_OFFSET => Semantic::PixelOffset,
            _ => *runtime.uniforms.get(name)?,
        };
        Some(UniformSource::BuiltIn(semantic))
    }

    /// The source of a uniform whose name is a bound sampler's name with a suffix, either ours or the dialect's.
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

/// Where an entry of [`Overrides::values`](super::Overrides::values) comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueOrigin {
    /// The `set` table of the deck that loads this scene.
    DeckSet,
    /// The program that loads the scene.
    Override,
}

impl ValueOrigin {
    pub fn of(position: usize, values_from_scene: usize) -> Self {
        if position < values_from_scene { Self::DeckSet } else { Self::Override }
    }

    /// The code of the error for a value that does not fit its uniform.
    pub fn mismatch_code(self) -> Code {
        if self == Self::Override { code::OVERRIDE_MISMATCH } else { code::DECK_VALUE_MISMATCH }
    }

    /// The origin's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::DeckSet => "`set`",
            Self::Override => "an override",
        }
    }
}

/// Where a uniform starts that only a sketch would set. Zero would blank many pictures, as a factor or as a divisor.
fn start_of_control(constant: &Constant) -> UniformSource {
    let line = constant.ty.line();
    let width = usize::from(line.width);
    let component = |index: usize| match line.scalar {
        _ if matches!(constant.ty, ConstantType::Matrix { .. }) => f64::from(index / width == index % width),
        ScalarType::Float if index % width == 3 => 1.0,
        ScalarType::Float => 0.5,
        ScalarType::Int | ScalarType::Uint => 1.0,
        ScalarType::Bool => 0.0,
    };
    UniformSource::Fixed((0..constant.ty.components()).map(component).collect())
}

fn reversed_in_metadata(name: &str, linked: &Linked) -> Option<Diagnostic> {
    let (min, span) = grimoire_glsl::low_level::meta_property(linked.stages(), name, "min")?;
    let (max, _) = grimoire_glsl::low_level::meta_property(linked.stages(), name, "max")?;
    Some(reversed_limits(name, meta::numbers(&min).as_deref(), meta::numbers(&max).as_deref())?.at(span))
}

/// The `default` in a uniform's `<meta>` entry. A single number is used for all components.
fn set_by_metadata(
    constant: &Constant,
    linked: &Linked,
    diagnostics: &mut Diagnostics,
) -> Option<UniformSource> {
    let name = &constant.name;
    let (text, span) = grimoire_glsl::low_level::meta_property(linked.stages(), name, "default")?;
    let count = constant.ty.components();
    let fits = |numbers: &Vec<f64>| numbers.len() == 1 || numbers.len() == count;
    let Some(numbers) = meta::numbers(&text).filter(fits) else {
        let message =
            format!("the default of `{name}` is not {}, so it is ignored", count_of(count, "number"));
        diagnostics.push(Diagnostic::warning(code::INVALID_DEFAULT, message).at(span));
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
