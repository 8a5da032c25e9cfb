//! Decides where each uniform and each sampler of a linked program gets its value.

use super::PassInScene;
use crate::dialect::{Meaning, SamplerMeaning};
use crate::glsl::{CORNER_TURN, Compiled, Linked, TARGET_SIZE, VERTEX_COUNT};
use crate::interface::{Constant, Texture};
use crate::meta;
use crate::scene::ResourceKind;
use crate::source::{Diagnostic, Diagnostics, count_of, did_you_mean};

/// The uniforms that come with each sampler of a pass: the end of the name, the width, and the meaning.
pub const COMPANIONS: [(&str, u8, SamplerMeaning); 2] =
    [("_Resolution", 3, SamplerMeaning::SizeAndAspect), ("_Time", 1, SamplerMeaning::Time)];

const STRUCT_FIELDS: [(&str, SamplerMeaning); 3] =
    [("size", SamplerMeaning::Size), ("time", SamplerMeaning::Time), ("loaded", SamplerMeaning::IsBound)];

#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    Fixed(Vec<f64>),
    BuiltIn(Meaning),
    /// One line for each resource, and zeros where none is bound.
    Resources(SamplerMeaning, Vec<Option<usize>>),
}

/// In the order of the stage's interface.
pub struct StageFeeds {
    pub constants: Vec<Feed>,
    /// Positions in the pass's list of samplers.
    pub textures: Vec<Option<usize>>,
}

/// For the vertex stage, then the fragment stage.
pub type Feeds = [StageFeeds; 2];

impl PassInScene<'_> {
    pub fn feeds(&self, linked: &Linked, diagnostics: &mut Diagnostics) -> Feeds {
        linked.stages().map(|stage| {
            let constants = stage.interface.constants();
            StageFeeds {
                constants: constants
                    .map(|constant| self.constant(constant, stage, linked, diagnostics))
                    .collect(),
                textures: stage
                    .interface
                    .textures()
                    .map(|texture| self.texture(texture, stage, diagnostics))
                    .collect(),
            }
        })
    }

    fn sampler(&self, name: &str) -> Option<usize> {
        self.pass.samplers.iter().position(|sampler| sampler.name == name)
    }

    fn resource(&self, sampler: &str) -> Option<usize> {
        self.pass.samplers[self.sampler(sampler)?].resource
    }

    /// Splits a name such as `iCh0.size` into the sampler that it is about, and the field.
    fn sampler_field<'n>(&self, name: &'n str) -> Option<(&str, &'n str)> {
        let (whole, field) = name.split_once('.')?;
        Some((self.dialect.runtime().sampler_structs.get(whole)?, field))
    }

    fn is_fed_elsewhere(&self) -> bool {
        self.overrides.is_only_looking && self.dialect.is_foreign()
    }

    fn texture(
        &self,
        (name, texture): (&str, &Texture),
        stage: &Compiled,
        diagnostics: &mut Diagnostics,
    ) -> Option<usize> {
        let dimension = |n: &usize| self.resources[self.pass.samplers[*n].resource?].kind.dimension();
        let find = |name| self.sampler(name).filter(|n| dimension(n) == Some(texture.dimension));
        let own = self.sampler_field(name).map_or(name, |(sampler, _)| sampler);
        if let Some(bound) = find(own) {
            return Some(bound);
        }
        let units = &self.dialect.runtime().texture_units;
        let first_unit = units.first().filter(|_| units.iter().all(|unit| unit != own));
        let instead = first_unit.and_then(|unit| find(unit));
        if let Some(&span) = stage.declarations.get(name).filter(|_| !self.is_fed_elsewhere()) {
            let hint = did_you_mean(name, self.pass.samplers.iter().map(|sampler| sampler.name.as_str()));
            let result = instead.map_or("as black".into(), |n| format!("`{}`", self.pass.samplers[n].name));
            let warning =
                Diagnostic::warning(format!("the pass binds nothing to `{name}`, so it samples {result}"));
            diagnostics.push(warning.at(span).hint(hint));
        }
        instead
    }

    fn constant(
        &self,
        constant: &Constant,
        stage: &Compiled,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> Feed {
        let (name, span) = (constant.name.as_str(), stage.declarations.get(&constant.name).copied());
        if let Some((_, numbers)) = self.overrides.values.iter().rev().find(|(other, _)| other == name) {
            if numbers.len() != constant.ty.components() {
                let wanted = count_of(constant.ty.components(), "number");
                diagnostics.push(
                    Diagnostic::error(format!(
                        "`{name}` takes {wanted}, but `--set` gives {}",
                        numbers.len()
                    ))
                    .at(span),
                );
            }
            return Feed::Fixed(numbers.clone());
        }
        let from_scene = self.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == name => {
                Some(Feed::Fixed(uniform.value.clone()))
            }
            _ => None,
        });
        // A uniform belongs to the whole program, so an initialiser in either stage counts.
        let twins = linked
            .stages()
            .into_iter()
            .flat_map(|stage| stage.interface.constants())
            .filter(|other| other.name == name);
        let initial =
            || std::iter::once(constant).chain(twins).find_map(|twin| twin.initial.clone()).map(Feed::Fixed);
        let stated =
            from_scene.or_else(|| self.provided(name)).or_else(|| default_of(constant, linked, diagnostics));
        stated.or_else(initial).or(self.is_fed_elsewhere().then_some(Feed::Fixed(Vec::new()))).unwrap_or_else(
            || {
                // One warning is enough for all the fields of a struct.
                let whole = name.split(['.', '[']).next().unwrap_or(name);
                let hint = did_you_mean(whole, self.dialect.runtime().uniforms.keys().map(String::as_str));
                let hint = hint.unwrap_or_else(|| {
                    format!("give it an initialiser, a table `[{whole}]` with `uniform = ...`, or `--set`")
                });
                diagnostics.push(
                    Diagnostic::warning(format!("nothing sets the uniform `{whole}`, so it is zero"))
                        .at(span)
                        .note(hint),
                );
                Feed::Fixed(Vec::new())
            },
        )
    }

    /// The value that the dialect, the pass's samplers or the linker gives to a name.
    fn provided(&self, name: &str) -> Option<Feed> {
        let runtime = self.dialect.runtime();
        if let Some(numbers) = runtime.values.get(name) {
            return Some(Feed::Fixed(numbers.clone()));
        }
        if let Some(uniform) = runtime.sampler_uniforms.get(name) {
            return Some(Feed::Resources(
                uniform.meaning,
                uniform.of.iter().map(|sampler| self.resource(sampler)).collect(),
            ));
        }
        if let Some((sampler, field)) = self.sampler_field(name) {
            let (_, meaning) = STRUCT_FIELDS.iter().find(|(other, _)| *other == field)?;
            return Some(Feed::Resources(*meaning, vec![self.resource(sampler)]));
        }
        let companion = |(suffix, meaning): (&str, _)| {
            Some(Feed::Resources(meaning, vec![Some(self.resource(name.strip_suffix(suffix)?)?)]))
        };
        let suffixes = runtime.sampler_suffixes.iter().map(|(suffix, meaning)| (suffix.as_str(), *meaning));
        COMPANIONS
            .into_iter()
            .map(|(suffix, _, meaning)| (suffix, meaning))
            .chain(suffixes)
            .find_map(companion)
            .or(match name {
                CORNER_TURN => Some(Feed::BuiltIn(Meaning::CornerTurn)),
                VERTEX_COUNT => Some(Feed::BuiltIn(Meaning::VertexCount)),
                TARGET_SIZE => Some(Feed::BuiltIn(Meaning::TargetSize)),
                _ => runtime.uniforms.get(name).copied().map(Feed::BuiltIn),
            })
    }
}

/// The value that the metadata gives. One number stands for all components.
fn default_of(constant: &Constant, linked: &Linked, diagnostics: &mut Diagnostics) -> Option<Feed> {
    let (text, span) = linked.meta_property(&constant.name, "default")?;
    let count = constant.ty.components();
    let numbers = meta::numbers(&text).filter(|numbers| numbers.len() == 1 || numbers.len() == count);
    if numbers.is_none() {
        let message = format!(
            "the default of `{}` is not {}, so it is ignored",
            constant.name,
            count_of(count, "number")
        );
        diagnostics.push(Diagnostic::warning(message).at(span));
    }
    Some(Feed::Fixed(numbers?.into_iter().cycle().take(count).collect()))
}
