//! Binds input files, which are given from outside the scene, to the scene's resources and unbound samplers.

use std::collections::BTreeSet;

use grimoire_diagnostics::{Diagnostic, Diagnostics, did_you_mean, extension_of};
use grimoire_glsl::interface::Topology;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Cut, History, InputFile, Media, MediaLocation, MediaSource};

use super::BuildOptions;
use super::compile::Program;
use crate::build::code;
use crate::scene::handle::ResourceId;
use crate::scene::{
    DrawCall, DrawTarget, Pass, Primitives, Resource, ResourceKind, Resources, SceneDescription,
};

/// A shader may read these samplers without declaring them, as on Shadertoy, since binding a sampler declares it.
pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Where an input file can be bound.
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

/// A sampler that a shader reads, and the scene's own file does not bind.
struct UnboundSampler {
    name: String,
    pass_number: usize,
    default_binding: DefaultBinding,
}

/// What the dialect binds to an unbound sampler.
#[derive(Clone, Copy, PartialEq)]
enum DefaultBinding {
    Nothing,
    Placeholder,
    Sound,
    /// A file that the shader names, or the last frame.
    Other,
}

impl DefaultBinding {
    fn of(kind: &ResourceKind) -> Self {
        match kind {
            ResourceKind::Picture(file, _) if file.placeholder.is_some() => Self::Placeholder,
            ResourceKind::Silence { .. } => Self::Sound,
            _ if is_audio(kind) => Self::Sound,
            _ => Self::Other,
        }
    }
}

/// The result of compiling a scene without its input files.
pub struct UnboundSamplers {
    unbound: Vec<UnboundSampler>,
    /// Whether the compilation failed. The cause may be an undeclared sampler, which binding a file would declare.
    pub has_failed: bool,
}

impl UnboundSamplers {
    /// `resources` are those of the expanded scene. `assumed_samplers` were declared for this compilation alone.
    pub fn new(
        scene: &SceneDescription,
        resources: &Resources,
        programs: &[Program],
        assumed_samplers: &[&str],
        has_failed: bool,
    ) -> Self {
        let mut unbound = Vec::new();
        for program in programs.iter().filter(|program| !program.pass.makes_sound()) {
            let is_own = |number| number == program.pass.number;
            let own = scene.passes.iter().find(|pass| is_own(pass.number));
            // A pass that a dialect has added has the span of the pass that it was made from.
            let origin = own.or_else(|| scene.passes.iter().find(|pass| pass.span == program.pass.span));
            let Some(pass_number) = origin.map(|pass| pass.number) else { continue };
            let mut names: Vec<_> =
                program.uniform_sources.iter().rev().flat_map(|stage| &stage.unbound).collect();
            // The shader's own samplers take files first, and then the assumed samplers in their order.
            names.sort_by_key(|name| assumed_samplers.iter().position(|assumed| assumed == name));
            for name in names {
                unbound.push(UnboundSampler {
                    name: name.clone(),
                    pass_number,
                    default_binding: DefaultBinding::Nothing,
                });
            }
            let read: BTreeSet<_> =
                program.uniform_sources.iter().flat_map(|stage| stage.samplers.values()).collect();
            for (id, sampler) in
                program.pass.samplers.iter_enumerated().filter(|(_, sampler)| !sampler.is_internal)
            {
                let Some(resource) = sampler.resource.filter(|&id| usize::from(id) >= scene.resources.len())
                else {
                    continue;
                };
                let default_binding = DefaultBinding::of(&resources[resource].kind);
                // An input that is declared but never read must still take its file, or later files would go to the
                // wrong inputs.
                if read.contains(&id) || default_binding == DefaultBinding::Placeholder {
                    unbound.push(UnboundSampler { name: sampler.name.clone(), pass_number, default_binding });
                }
            }
        }
        Self { unbound, has_failed }
    }

    fn slots(&self, is_wanted: impl Fn(&UnboundSampler) -> bool) -> Vec<InputSlot> {
        let wanted = self.unbound.iter().filter(|unbound_sampler| is_wanted(unbound_sampler));
        wanted.map(|unbound_sampler| InputSlot::Sampler(unbound_sampler.name.clone())).collect()
    }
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

fn takes_a_file(kind: &ResourceKind) -> bool {
    is_audio(kind) || is_clip(kind) || is_picture(kind) || is_model(kind)
}

/// Whether a resource is an EXR or a Radiance file, or a sequence of those.
fn holds_linear_light(kind: &ResourceKind) -> bool {
    file_of(kind).is_some_and(|file| matches!(extension_of(&file.path).as_str(), "exr" | "hdr"))
}

fn file_of(kind: &ResourceKind) -> Option<&Asset> {
    kind.sequence().map(|sequence| &sequence.pattern).or(kind.assets().first())
}

/// How an input picture is decoded, from the stated colour space and from the resource that the input replaces.
fn picture_options(stated: Colorspace, replaced: Option<&Resource>) -> PictureOptions {
    let options = match replaced.map(|resource| &resource.kind) {
        Some(ResourceKind::Picture(_, options)) => *options,
        Some(ResourceKind::Media(media)) if media.gives_picture() => media.picture_options(),
        _ => PictureOptions::UPRIGHT,
    };
    // A Shadertoy export, whose resources have no span, means `raw` only for the site's own media.
    let has_raw_key =
        options.colorspace == Colorspace::Raw && replaced.is_some_and(|resource| resource.span.is_some());
    let colorspace = if stated == Colorspace::Raw || has_raw_key {
        Colorspace::Raw
    } else if replaced.is_some_and(|resource| holds_linear_light(&resource.kind)) {
        // The shader expects linear light, as from an environment map.
        Colorspace::Auto
    } else {
        Colorspace::AutoForInput
    };
    PictureOptions { colorspace, ..options }
}

/// The resource for an input file, which keeps the settings of the resource that it replaces.
fn resource_for(
    input: &InputFile,
    is_heard: bool,
    colorspace: Colorspace,
    replaced: Option<&Resource>,
) -> ResourceKind {
    if input.facts.is_model {
        return ResourceKind::Model { file: input.asset(), object: None };
    }
    let options = picture_options(colorspace, replaced);
    let replaced = replaced.map(|resource| &resource.kind);
    let Some(mut source) = input.source() else { return ResourceKind::Picture(input.asset(), options) };
    if replaced.is_some_and(is_audio) {
        source = MediaSource::Audio(MediaLocation::File(input.asset()));
    }
    let flip_v = options.flip_v && !source.is_audio();
    let mut media = match replaced {
        Some(ResourceKind::Media(media)) => Media { source, is_optional: false, ..media.clone() },
        Some(ResourceKind::History(history)) => Media { history: Some(*history), ..Media::new(source) },
        _ => Media::new(source),
    };
    media.flip_v = flip_v;
    media.colorspace = options.colorspace;
    media.is_muted = !is_heard;
    media.cut.loops &= !input.plays_once;
    ResourceKind::Media(media)
}

/// Whether a resource reads nothing but a file that the user has named.
pub fn is_input_file(kind: &ResourceKind, inputs: &[InputFile]) -> bool {
    takes_a_file(kind) && file_of(kind).is_some_and(|file| inputs.iter().any(|input| input.path == file.path))
}

struct InputBinder<'a> {
    scene: &'a mut SceneDescription,
    unbound: &'a UnboundSamplers,
    colorspace: Colorspace,
    taken: Vec<InputSlot>,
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
    fn named(&self, name: &str, input: &InputFile) -> Result<InputSlot, Diagnostic> {
        let resources = &self.scene.resources;
        let samplers = self.scene.passes.iter().flat_map(|pass| &pass.samplers);
        let bound = samplers.filter(|sampler| sampler.name == name).filter_map(|sampler| sampler.resource);
        let is_open = self.unbound.unbound.iter().any(|unbound_sampler| unbound_sampler.name == name);
        let own = resources.position(|resource| resource.name == name);
        let behind_sampler =
            if is_open { None } else { bound.min_by_key(|id| !takes_a_file(&resources[*id].kind)) };
        let Some(id) = own.or(behind_sampler) else {
            if (is_open || self.unbound.has_failed) && !input.facts.is_model {
                return Ok(InputSlot::Sampler(name.into()));
            }
            let slots = [self.resources(takes_a_file), self.unbound.slots(|_| true)].concat();
            let mut names: Vec<_> = slots.iter().filter_map(|slot| self.name_of(slot)).collect();
            names.dedup();
            let error = Diagnostic::error(
                code::UNKNOWN_INPUT_NAME,
                format!("an input names `{name}`, but no resource or sampler has that name"),
            );
            let all = (!names.is_empty()).then(|| format!("it can go to `{}`", names.join("`, `")));
            return Err(error.hint(did_you_mean(name, names).or(all)).about(name));
        };
        let resource = &resources[id];
        if !takes_a_file(&resource.kind) {
            let message =
                format!("an input cannot replace `{}`, which is no picture, video or sound", resource.name);
            return Err(Diagnostic::error(code::NOT_REPLACEABLE, message)
                .at(resource.span)
                .about(&resource.name));
        }
        let mistake = if is_model(&resource.kind) != input.facts.is_model {
            format!("only one of `{}` and `{}` is a model", resource.name, input.path.display())
        } else if is_audio(&resource.kind) && !input.facts.has_sound {
            format!("`{}` is a sound, and `{}` has none", resource.name, input.path.display())
        } else {
            return Ok(InputSlot::Resource(id));
        };
        Err(Diagnostic::error(code::UNUSABLE_INPUT, mistake).at(resource.span))
    }

    /// The best free slot for an input file that has no name.
    fn first_fitting(&self, input: &InputFile) -> Result<InputSlot, Diagnostic> {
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
        let ranks = match input.source() {
            _ if input.facts.is_model => vec![self.resources(is_model), vec![InputSlot::Geometry]],
            Some(MediaSource::Audio(_)) => vec![sounds, sound_texture, unset, vec![InputSlot::Soundtrack]],
            Some(_) if input.facts.has_sound => vec![awaiting, clips, pictures, implied, sounds],
            Some(_) => vec![awaiting, clips, pictures, implied],
            None => vec![awaiting, pictures, clips, implied],
        };
        ranks.into_iter().flatten().find(|slot| !self.taken.contains(slot)).ok_or_else(|| {
            let error = Diagnostic::error(
                code::UNUSABLE_INPUT,
                format!("nothing in the scene can take the input `{}`", input.path.display()),
            );
            error.note(
                "a shader reads it through a sampler that has nothing else, as in `texture(iChannel0, uv)`",
            )
        })
    }

    fn put(&mut self, input: &InputFile, is_heard: bool, slot: &InputSlot) -> ResourceId {
        let resources = &mut self.scene.resources;
        if let InputSlot::Resource(id) = *slot {
            resources[id].kind = resource_for(input, is_heard, self.colorspace, Some(&resources[id]));
            return id;
        }
        let name = input.path.display().to_string();
        let id = resources.push_and_get_key(Resource {
            name,
            span: None,
            kind: resource_for(input, is_heard, self.colorspace, None),
        });
        let is_canvas = |call: &&mut DrawCall| call.target == DrawTarget::Screen && call.vertex.is_none();
        if *slot == InputSlot::Geometry
            && let Some(call) = self.scene.passes.iter_mut().filter_map(Pass::draw_call_mut).find(is_canvas)
        {
            call.primitives = Primitives::Model { resource: id, topology: Topology::Triangles, instances: 1 };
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
    let mut named_first: Vec<_> = all.iter().enumerate().collect();
    named_first.sort_by_key(|(_, input)| input.name.is_none());
    for (index, input) in named_first {
        let slot = match &input.name {
            Some(name) => binder.named(name, input),
            None => binder.first_fitting(input),
        };
        // The shader's own error is more useful than this one.
        if slot.is_err() && unbound.has_failed {
            continue;
        }
        let Some(slot) = diagnostics.keep_error(slot) else { continue };
        let id = binder.put(input, heard == Some(index), &slot);
        if let ResourceKind::Media(media) = &binder.scene.resources[id].kind {
            cuts[index] = media.cut;
        }
        binder.taken.extend(
            [InputSlot::Resource(id), slot].into_iter().filter(|slot| *slot != InputSlot::Soundtrack),
        );
    }
    (scene, cuts)
}
