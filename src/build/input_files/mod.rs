//! Binds what is given from outside a scene to the scene's resources and unbound samplers: input files, and for a deck the
//! textures of the outer scene.
//!
//! `unbound` finds the samplers that are free, and `replacement` makes the resource for a file.

mod replacement;
mod unbound;

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Span, did_you_mean};
use grimoire_glsl::interface::Topology;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::{Cut, History, InputFile, InputKind, MediaSource};

use super::BuildOptions;
use crate::build::code;
use crate::scene::handle::ResourceId;
use crate::scene::{DrawCall, DrawTarget, Pass, Primitives, Resource, ResourceKind, SceneDescription};
use replacement::resource_for;
use unbound::{DefaultBinding, UnboundSampler};

pub use unbound::UnboundSamplers;

/// A shader may read these samplers without declaring them, as on Shadertoy, since binding a sampler declares it.
pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// A texture that the outer scene gives to a deck.
#[derive(Clone, Debug)]
pub struct OuterTexture {
    /// The deck's resource or sampler that gets the texture. With `None`, the first that fits gets it.
    pub name: Option<String>,
    pub outer_name: String,
    /// Whether the texture follows the sub-pixel offset of a sample.
    pub has_offset: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Copy)]
enum Input<'a> {
    /// With whether its sound is heard.
    File(&'a InputFile, bool),
    /// With its index among the deck's inputs.
    Outer(&'a OuterTexture, usize),
}

impl<'a> Input<'a> {
    fn name(self) -> Option<&'a str> {
        match self {
            Self::File(InputFile { name, .. }, _) | Self::Outer(OuterTexture { name, .. }, _) => {
                name.as_deref()
            }
        }
    }

    /// What messages call the input.
    fn label(self) -> String {
        match self {
            Self::File(file, _) => file.path.display().to_string(),
            Self::Outer(texture, _) => texture.outer_name.clone(),
        }
    }

    fn kind(self) -> InputKind {
        if let Self::File(file, _) = self { file.facts.kind } else { InputKind::Media }
    }

    fn has_sound(self) -> bool {
        matches!(self, Self::File(file, _) if file.facts.has_sound)
    }

    /// Whether the input can be a texture of its own.
    fn suits_sampler(self) -> bool {
        matches!(self.kind(), InputKind::Media | InputKind::Array | InputKind::Text)
    }

    fn can_replace(self, kind: &ResourceKind) -> bool {
        let is_still = matches!(self, Self::File(file, _) if file.facts.kind == InputKind::Media && file.source().is_none());
        match self.kind() {
            InputKind::Model => is_model(kind),
            InputKind::Lut => is_lut(kind),
            InputKind::Font => is_text(kind),
            InputKind::Array if kind.start().is_some() => true,
            InputKind::Media if kind.start().is_some() => is_still,
            InputKind::Media | InputKind::Array | InputKind::Text => {
                takes_a_file(kind) && !is_model(kind) && !is_lut(kind) && kind.start().is_none()
            }
        }
    }
}

/// Where an input can be bound.
#[derive(Clone, PartialEq)]
enum InputSlot {
    Resource(ResourceId),
    /// A sampler of this name, in each pass that leaves the sampler unbound.
    Sampler(String),
    /// Nowhere: a sound that no shader reads is still played.
    Soundtrack,
    /// The geometry of the first screen pass that has no vertex shader.
    Geometry,
}

fn is_audio(kind: &ResourceKind) -> bool {
    match kind {
        ResourceKind::Media(media) => media.source.is_audio(),
        ResourceKind::History(history) => *history != History::Touch,
        _ => false,
    }
}

fn is_clip(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Media(media) if media.gives_picture())
}

fn is_picture(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Picture(..))
}

fn is_model(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Model { .. })
}

fn is_lut(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Lut { .. })
}

fn is_text(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Text { .. })
}

/// An array as a texture, or a buffer or storage that starts from one.
fn has_array(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Array { .. }) || kind.start().is_some_and(|start| start.from.is_some())
}

fn takes_a_file(kind: &ResourceKind) -> bool {
    [is_audio, is_clip, is_picture, is_model, is_lut, is_text, has_array]
        .iter()
        .any(|is_of_kind| is_of_kind(kind))
}

/// Whether the user has named a file, so that reading it needs no permission.
pub fn is_input_file(path: &Path, inputs: &[InputFile]) -> bool {
    inputs.iter().any(|input| input.path == path)
}

struct InputBinder<'a> {
    scene: &'a mut SceneDescription,
    unbound: &'a UnboundSamplers,
    colorspace: Colorspace,
    /// Each slot that has an input, and whether that input is a font.
    taken: Vec<(InputSlot, bool)>,
}

impl InputBinder<'_> {
    fn resources(&self, is_wanted: fn(&ResourceKind) -> bool) -> Vec<InputSlot> {
        let wanted = self.scene.resources.iter_enumerated().filter(|(_, resource)| is_wanted(&resource.kind));
        wanted.map(|(id, _)| InputSlot::Resource(id)).collect()
    }

    fn name_of<'a>(&'a self, slot: &'a InputSlot) -> Option<&'a str> {
        match slot {
            InputSlot::Resource(id) => Some(&self.scene.resources[*id].name),
            InputSlot::Sampler(name) => Some(name),
            InputSlot::Soundtrack | InputSlot::Geometry => None,
        }
    }

    /// The slot for an input file that names a resource or a sampler.
    fn named(&self, name: &str, input: Input) -> Result<InputSlot, Diagnostic> {
        let resources = &self.scene.resources;
        let samplers = self.scene.passes.iter().flat_map(|pass| &pass.samplers);
        let bound = samplers.filter(|sampler| sampler.name == name).filter_map(|sampler| sampler.resource);
        let is_open = self.unbound.unbound.iter().any(|unbound_sampler| unbound_sampler.name == name);
        let own = resources.position(|resource| resource.name == name);
        let behind_sampler =
            if is_open { None } else { bound.min_by_key(|id| !takes_a_file(&resources[*id].kind)) };
        let Some(id) = own.or(behind_sampler) else {
            if (is_open || self.unbound.has_failed) && input.suits_sampler() {
                return Ok(InputSlot::Sampler(name.into()));
            }
            let slots = [self.resources(takes_a_file), self.unbound.slots(|_| true)].concat();
            let mut names: Vec<_> = slots.iter().filter_map(|slot| self.name_of(slot)).collect();
            names.dedup();
            let error = Diagnostic::error(
                code::UNKNOWN_INPUT_NAME,
                format!("an input names `{name}`, but no resource or sampler has that name"),
            );
            let all = (!names.is_empty()).then(|| format!("it can go to `{}`", names.join("`, `")).into());
            return Err(error.hint(did_you_mean(name, names).or(all)).about(name));
        };
        let resource = &resources[id];
        let is_first_contents = input.kind() == InputKind::Array && resource.kind.start().is_some();
        if !takes_a_file(&resource.kind) && !is_first_contents {
            let message =
                format!("an input cannot replace `{}`, which does not come from a file", resource.name);
            return Err(Diagnostic::error(code::NOT_REPLACEABLE, message)
                .at(resource.span)
                .about(&resource.name));
        }
        let mistake = if !input.can_replace(&resource.kind) {
            format!(
                "`{}` is {}, which cannot replace `{}`",
                input.label(),
                input.kind().noun(),
                resource.name
            )
        } else if is_audio(&resource.kind) && !input.has_sound() {
            format!("`{}` is a sound, and `{}` has none", resource.name, input.label())
        } else {
            return Ok(InputSlot::Resource(id));
        };
        Err(Diagnostic::error(code::UNUSABLE_INPUT, mistake).at(resource.span))
    }

    /// The best free slot for an input file that has no name.
    fn first_fitting(&self, input: Input) -> Result<InputSlot, Diagnostic> {
        let unset =
            self.unbound.slots(|unbound_sampler| unbound_sampler.default_binding == DefaultBinding::Nothing);
        let awaiting = [
            self.unbound
                .slots(|unbound_sampler| unbound_sampler.default_binding == DefaultBinding::Placeholder),
            unset.clone(),
        ]
        .concat();
        // Some dialects bind the last frame to any sampler. A sampler with "buffer" in its name keeps that binding.
        let implied = self.unbound.slots(|unbound_sampler| {
            unbound_sampler.default_binding == DefaultBinding::Other
                && !unbound_sampler.name.to_lowercase().contains("buffer")
        });
        let sound_texture = self.unbound.slots(|unbound_sampler| {
            unbound_sampler.default_binding == DefaultBinding::Sound
                && CHANNELS.contains(&unbound_sampler.name.as_str())
        });
        let [sounds, clips, pictures] = [is_audio, is_clip, is_picture].map(|kind| self.resources(kind));
        let source = if let Input::File(file, _) = input { file.source() } else { None };
        let ranks = match source {
            _ if input.kind() == InputKind::Model => {
                vec![self.resources(is_model), vec![InputSlot::Geometry]]
            }
            _ if input.kind() == InputKind::Lut => vec![self.resources(is_lut)],
            _ if input.kind() == InputKind::Font => vec![self.resources(is_text)],
            _ if input.kind() == InputKind::Text => vec![self.resources(is_text), awaiting],
            _ if input.kind() == InputKind::Array => vec![self.resources(has_array), awaiting],
            Some(MediaSource::Audio(_)) => vec![sounds, sound_texture, unset, vec![InputSlot::Soundtrack]],
            Some(_) if input.has_sound() => vec![awaiting, clips, pictures, implied, sounds],
            Some(_) => vec![awaiting, clips, pictures, implied],
            None => vec![awaiting, pictures, clips, implied],
        };
        // A text takes both a font and its words.
        let is_free =
            |slot: &InputSlot| !self.taken.contains(&(slot.clone(), input.kind() == InputKind::Font));
        ranks.into_iter().flatten().find(is_free).ok_or_else(|| {
            let message = format!("nothing in the scene can take the input `{}`", input.label());
            Diagnostic::error(code::UNUSABLE_INPUT, message).note(match input.kind() {
                InputKind::Lut => "it replaces a `lut` resource; to grade the whole picture, use it as an effect",
                InputKind::Model => "it replaces a `model` resource, or is drawn by a screen pass with no vertex shader",
                InputKind::Font => "it replaces the font of a `text` resource",
                _ => "a shader reads it through a sampler that has nothing else, as in `texture(iChannel0, uv)`",
            })
        })
    }

    fn put(&mut self, input: Input, slot: &InputSlot) -> ResourceId {
        let resources = &mut self.scene.resources;
        let kind_for = |replaced| match input {
            Input::File(file, is_heard) => resource_for(file, is_heard, self.colorspace, replaced),
            Input::Outer(_, index) => ResourceKind::DeckInput(index),
        };
        if let InputSlot::Resource(id) = *slot {
            resources[id].kind = kind_for(Some(&resources[id]));
            return id;
        }
        let id =
            resources.push_and_get_key(Resource { name: input.label(), span: None, kind: kind_for(None) });
        let is_canvas = |call: &&mut DrawCall| call.target == DrawTarget::Screen && call.vertex.is_none();
        if *slot == InputSlot::Geometry
            && let Some(call) = self.scene.passes.iter_mut().filter_map(Pass::draw_call_mut).find(is_canvas)
        {
            call.primitives =
                Primitives::Model { resource: id, part: 0, topology: Topology::Triangles, instances: 1 };
        }
        let InputSlot::Sampler(name) = slot else { return id };
        for pass in &mut self.scene.passes {
            let is_here = |unbound_sampler: &UnboundSampler| {
                unbound_sampler.name == *name && unbound_sampler.pass_number == pass.number
            };
            if self.unbound.has_failed || self.unbound.unbound.iter().any(is_here) {
                pass.bind_file(name, id);
            }
        }
        id
    }
}

/// Returns the scene with the files bound, and the part of each file that is played. Only the first file that has
/// sound is heard.
pub fn bind_input_files(
    mut scene: SceneDescription,
    options: &BuildOptions,
    unbound: &UnboundSamplers,
    diagnostics: &mut Diagnostics,
) -> (SceneDescription, Vec<Cut>) {
    let all = &options.input_files;
    let heard = all.iter().position(|input| input.facts.has_sound);
    let mut binder =
        InputBinder { scene: &mut scene, unbound, colorspace: options.input_colorspace, taken: Vec::new() };
    let mut cuts = vec![Cut::WHOLE; all.len()];
    let files = all.iter().enumerate().map(|(index, file)| (index, Input::File(file, heard == Some(index))));
    let textures = options
        .outer_textures
        .iter()
        .enumerate()
        .map(|(index, texture)| (index, Input::Outer(texture, index)));
    let mut named_first: Vec<_> = files.chain(textures).collect();
    named_first.sort_by_key(|(_, input)| input.name().is_none());
    for (index, input) in named_first {
        let slot = match input.name() {
            Some(name) => binder.named(name, input),
            None => binder.first_fitting(input),
        };
        // The shader's own error is more useful than this one.
        if slot.is_err() && unbound.has_failed {
            continue;
        }
        let slot = match input {
            Input::Outer(texture, _) => {
                slot.map_err(|error| Diagnostic { code: code::UNUSABLE_INPUT, ..error.at(texture.span) })
            }
            Input::File(..) => slot,
        };
        let Some(slot) = diagnostics.keep_error(slot) else { continue };
        let id = binder.put(input, &slot);
        if let ResourceKind::Media(media) = &binder.scene.resources[id].kind {
            cuts[index] = media.cut;
        }
        let filled =
            [InputSlot::Resource(id), slot].into_iter().filter(|slot| *slot != InputSlot::Soundtrack);
        binder.taken.extend(filled.map(|slot| (slot, input.kind() == InputKind::Font)));
    }
    (scene, cuts)
}
