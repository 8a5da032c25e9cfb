//! Decides where each uniform and each sampler of a linked program gets its value.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Span, count_of, did_you_mean};
use grimoire_glsl::interface::{Constant, Dimension};
use grimoire_glsl::{Compiled, Linked, meta};

use super::PassInScene;
use crate::scene::dialect::{CameraMeaning, Meaning, SamplerMeaning};
use crate::scene::handle::{ResourceId, SamplerId};
use crate::scene::{Drive, Keys, Measure, ResourceKind, Supplied, reversed_limits};

/// A uniform that comes with each sampler of a pass.
pub struct Companion {
    /// What is added to the sampler's name.
    pub suffix: &'static str,
    pub width: u8,
    pub meaning: SamplerMeaning,
}

pub const COMPANIONS: [Companion; 2] = [
    Companion { suffix: "_Resolution", width: 3, meaning: SamplerMeaning::SizeAndAspect },
    Companion { suffix: "_Time", width: 1, meaning: SamplerMeaning::Time },
];

/// Where a uniform's value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    /// The numbers that are missing are zero.
    Fixed(Vec<f64>),
    Keyed(Keys),
    /// That of the sound which this uniform of the scene follows.
    Level(ResourceId),
    /// The beats so far, of which there are so many in a minute.
    Beats(f64),
    /// The number of the turn.
    Turn,
    BuiltIn(Meaning),
    Camera(CameraMeaning),
    /// It is the host's to set, and not the user's.
    Supplied(Vec<f64>),
    Measured(Measure),
    /// One line for each resource, and zeros where none is bound.
    Resources(SamplerMeaning, Vec<Option<ResourceId>>),
}

pub struct StageFeeds {
    /// In the order of the stage's interface.
    pub constants: Vec<Feed>,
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
    pub fn feeds(&self, linked: &Linked, diagnostics: &mut Diagnostics) -> Vec<StageFeeds> {
        linked.stages().map(|stage| self.stage_feeds(stage, linked, diagnostics)).collect()
    }

    fn stage_feeds(&self, stage: &Compiled, linked: &Linked, diagnostics: &mut Diagnostics) -> StageFeeds {
        let declared = |name: &str| stage.declarations.get(name).copied();
        let mut feeds = StageFeeds {
            constants: Vec::new(),
            samplers: HashMap::new(),
            memory: self.memory_feeds(stage, linked, diagnostics),
            unbound: Vec::new(),
            unfed: Vec::new(),
        };
        for constant in stage.interface.constants() {
            diagnostics.extend(reversed_in_metadata(&constant.name, linked));
            let feed = self.feed(constant, declared(&constant.name), linked, diagnostics);
            feeds.unfed.extend(feed.is_none().then(|| constant.name.clone()));
            feeds.constants.push(feed.unwrap_or(Feed::Fixed(Vec::new())));
        }
        for (name, texture) in stage.interface.textures() {
            if let Some(sampler) = self.sampler_for(name, texture.dimension, declared(name), diagnostics) {
                feeds.samplers.insert(name.into(), sampler);
            } else if declared(name).is_some() {
                feeds.unfed.push(name.into());
            }
            let name_in_pass = self.name_in_pass(name);
            if texture.dimension == Dimension::Plane && self.sampler_named(name_in_pass).is_none() {
                feeds.unbound.push(name_in_pass.into());
            }
        }
        feeds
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
            diagnostics.push(Diagnostic::warning(message).at(declared).hint(hint));
        }
        instead
    }

    /// The sources are asked in the order of their rank.
    fn feed(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> Option<Feed> {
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
        if self.pass.is_sound && matches!(found, Some(Feed::Keyed(_) | Feed::Level(_) | Feed::Beats(_))) {
            let message =
                format!("a sound pass gets a new value of `{}` only three times a second", constant.name);
            let warning = Diagnostic::warning(message).at(declared.or(self.pass.span));
            diagnostics
                .push(warning.note("a smooth change must be worked out from the time that it is given"));
        }
        found
    }

    /// What the host gives where the shader's code says nothing.
    fn set_by_default(&self, constant: &Constant) -> Option<Feed> {
        let name = &constant.name;
        let runtime = self.dialect.runtime();
        if let Some(parameter) = self.pass.parameters.iter().find(|parameter| parameter.name == *name) {
            return Some(Feed::Fixed(
                parameter.value.iter().copied().cycle().take(constant.ty.components()).collect(),
            ));
        }
        let camera = runtime.camera.get(name).copied().map(Feed::Camera);
        camera.or_else(|| runtime.defaults.get(name).cloned().map(Feed::Fixed))
    }

    fn unset_warning(&self, name: &str) -> Diagnostic {
        // One warning is enough for all the fields of a struct.
        let whole = name.split(['.', '[']).next().unwrap_or(name);
        let near_name = did_you_mean(whole, self.dialect.runtime().uniforms.keys().map(String::as_str));
        let advice = format!("give it an initialiser, a table `[{whole}]` with `uniform = ...`, or `--set`");
        Diagnostic::warning(format!("nothing sets the uniform `{whole}`, so it is zero"))
            .note(near_name.unwrap_or(advice))
    }

    fn set_by_option(
        &self,
        constant: &Constant,
        declared: Option<Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Feed> {
        let position = self.overrides.values.iter().rposition(|(name, _)| *name == constant.name)?;
        let (name, numbers) = &self.overrides.values[position];
        if numbers.len() != constant.ty.components() {
            let wanted = count_of(constant.ty.components(), "number");
            let setter = setter_name(position, self.overrides.values_from_scene);
            let message = format!("`{name}` takes {wanted}, but {setter} gives {}", numbers.len());
            diagnostics.push(Diagnostic::error(message).at(declared));
        }
        Some(Feed::Fixed(numbers.clone()))
    }

    fn set_by_scene(&self, name: &str) -> Option<Feed> {
        if self.pass.counter.as_deref() == Some(name) {
            return Some(Feed::Turn);
        }
        self.resources.iter_enumerated().find_map(|(id, resource)| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == name => Some(match &uniform.drive {
                None => Feed::Fixed(uniform.value.clone()),
                Some(Drive::Keys(keys)) => Feed::Keyed(keys.clone()),
                Some(Drive::Follow(..)) => Feed::Level(id),
                Some(Drive::Tempo(tempo)) => Feed::Beats(*tempo),
            }),
            _ => None,
        })
    }

    /// The value that the dialect, the pass's samplers or the linker gives to a name.
    fn provided(&self, name: &str) -> Option<Feed> {
        let runtime = self.dialect.runtime();
        if let Some((_, supplied)) = self.pass.supplied.iter().rfind(|(uniform, _)| uniform == name) {
            return Some(match supplied.clone() {
                Supplied::Numbers(numbers) => Feed::Supplied(numbers),
                Supplied::Measure(measure) => Feed::Measured(measure),
                Supplied::Level(uniform) => Feed::Level(uniform),
            });
        }
        if let Some(numbers) = runtime.values.get(name) {
            return Some(Feed::Fixed(numbers.clone()));
        }
        if let Some(uniform) = runtime.sampler_uniforms.get(name) {
            let resources = uniform.of.iter().map(|sampler| self.resource_of(sampler)).collect();
            return Some(Feed::Resources(uniform.meaning, resources));
        }
        if let Some((sampler, field)) = self.sampler_field(name) {
            let meaning = match field {
                "size" => SamplerMeaning::Size,
                "time" => SamplerMeaning::Time,
                "loaded" => SamplerMeaning::IsBound,
                _ => return None,
            };
            return Some(Feed::Resources(meaning, vec![self.resource_of(sampler)]));
        }
        if let Some(feed) = super::probe::feed_of(name) {
            return Some(feed);
        }
        if let Some(image) = name.strip_prefix(grimoire_glsl::IMAGE_SIZE) {
            return Some(Feed::Resources(SamplerMeaning::Size, vec![self.resource_of(image)]));
        }
        if let Some(feed) = self.companion(name) {
            return Some(feed);
        }
        let meaning = match name {
            grimoire_glsl::CORNER_TURN => Meaning::CornerTurn,
            grimoire_glsl::VERTEX_COUNT => Meaning::VertexCount,
            grimoire_glsl::TARGET_SIZE => Meaning::TargetSize,
            grimoire_glsl::VIEW_ORIGIN => Meaning::ViewOrigin,
            grimoire_glsl::VIEW_MAPPING => Meaning::ViewMapping,
            _ => *runtime.uniforms.get(name)?,
        };
        Some(Feed::BuiltIn(meaning))
    }

    /// For a name that is a bound sampler's with one of our endings, or one of the dialect's.
    fn companion(&self, name: &str) -> Option<Feed> {
        let ours = COMPANIONS.iter().map(|companion| (companion.suffix, companion.meaning));
        let suffixes = &self.dialect.runtime().sampler_suffixes;
        let of_dialect = suffixes.iter().map(|(suffix, meaning)| (suffix.as_str(), *meaning));
        for (suffix, meaning) in ours.chain(of_dialect) {
            if let Some(resource) = name.strip_suffix(suffix).and_then(|sampler| self.resource_of(sampler)) {
                return Some(Feed::Resources(meaning, vec![Some(resource)]));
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
fn set_by_metadata(constant: &Constant, linked: &Linked, diagnostics: &mut Diagnostics) -> Option<Feed> {
    let name = &constant.name;
    let (text, span) = grimoire_glsl::meta_property(linked.stages(), name, "default")?;
    let count = constant.ty.components();
    let fits = |numbers: &Vec<f64>| numbers.len() == 1 || numbers.len() == count;
    let Some(numbers) = meta::numbers(&text).filter(fits) else {
        let message =
            format!("the default of `{name}` is not {}, so it is ignored", count_of(count, "number"));
        diagnostics.push(Diagnostic::warning(message).at(span));
        return None;
    };
    Some(Feed::Fixed(numbers.into_iter().cycle().take(count).collect()))
}

/// A uniform belongs to the whole program, so an initialiser in either stage counts.
fn set_by_initialiser(constant: &Constant, linked: &Linked) -> Option<Feed> {
    let of_program = linked.stages().flat_map(|stage| stage.interface.constants());
    let twins = of_program.filter(|other| other.name == constant.name);
    std::iter::once(constant).chain(twins).find_map(|twin| twin.initial.clone()).map(Feed::Fixed)
}
