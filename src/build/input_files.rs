//! Finds a place in a scene for each file that is given to it from outside.

use std::collections::BTreeSet;

use grimoire_diagnostics::{Diagnostic, Diagnostics, did_you_mean, extension_of};
use grimoire_glsl::interface::Topology;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Cut, History, InputFile, Location, Media, MediaSource};

use super::LoadOptions;
use super::compile::Program;
use crate::scene::handle::ResourceId;
use crate::scene::{Draw, Pass, Resource, ResourceKind, Scene};

/// A shader may read these without declaring them, as on Shadertoy, in any dialect that declares what is bound.
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Somewhere that a file can go.
#[derive(Clone, PartialEq)]
enum Place {
    Resource(ResourceId),
    /// Its name in the passes that leave it unbound.
    Sampler(String),
    /// A sound that nothing reads is still heard.
    Soundtrack,
    /// What the passes to the screen draw, if they have no vertex shader.
    Geometry,
}

/// A sampler that a shader reads, and the scene's own file does not bind.
struct UnboundSampler {
    name: String,
    pass_number: usize,
    filling: Filling,
}

/// What the dialect gives such a sampler to read.
#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Nothing,
    Placeholder,
    Sound,
    /// A file that the shader names, or the last frame.
    Other,
}

impl Filling {
    fn of(name: &str, kind: &ResourceKind) -> Self {
        match kind {
            ResourceKind::Picture(file, _) if file.placeholder.is_some() => Self::Placeholder,
            ResourceKind::Silence { .. } => Self::Sound,
            ResourceKind::Keyboard { .. } if CHANNELS.contains(&name) => Self::Nothing,
            _ if is_sound(kind) => Self::Sound,
            _ => Self::Other,
        }
    }
}

/// What compiling a scene with no such files has shown.
pub struct UnboundSamplers {
    unbound: Vec<UnboundSampler>,
    /// It may have failed for lack of a sampler, which binding one would declare.
    pub has_failed: bool,
}

/// For a trial, gives every pass the channels that it lacks.
pub fn declare_channels(scene: &mut Scene) {
    let resource =
        Resource { name: String::new(), span: None, kind: ResourceKind::Keyboard { has_releases: false } };
    let id = scene.resources.push_and_get_key(resource);
    for pass in scene.passes.iter_mut().filter(|pass| !pass.is_sound) {
        for name in CHANNELS {
            pass.bind_file(name, id);
        }
    }
}

impl UnboundSamplers {
    /// `own_resources` is how many the scene had before it was compiled.
    pub fn new(scene: &Scene, own_resources: usize, programs: &[Program], has_failed: bool) -> Self {
        let mut unbound = Vec::new();
        for program in programs.iter().filter(|program| !program.pass.is_sound) {
            let is_own = |number| number == program.pass.number;
            let own = scene.passes.iter().find(|pass| is_own(pass.number));
            // A pass that the dialect has added has the place of the one that it was made from.
            let origin = own.or_else(|| scene.passes.iter().find(|pass| pass.span == program.pass.span));
            let Some(pass_number) = origin.map(|pass| pass.number) else { continue };
            for name in program.uniform_sources.iter().rev().flat_map(|stage| &stage.unbound) {
                unbound.push(UnboundSampler { name: name.clone(), pass_number, filling: Filling::Nothing });
            }
            let read: BTreeSet<_> =
                program.uniform_sources.iter().flat_map(|stage| stage.samplers.values()).collect();
            for (id, sampler) in
                program.pass.samplers.iter_enumerated().filter(|(_, sampler)| !sampler.is_internal)
            {
                let Some(resource) = sampler.resource.filter(|&id| usize::from(id) >= own_resources) else {
                    continue;
                };
                let filling = Filling::of(&sampler.name, &scene.resources[resource].kind);
                // An input that the shader only declares must still take its file, or the next would go astray.
                if read.contains(&id) || filling == Filling::Placeholder {
                    unbound.push(UnboundSampler { name: sampler.name.clone(), pass_number, filling });
                }
            }
        }
        Self { unbound, has_failed }
    }

    fn places(&self, is_wanted: impl Fn(&UnboundSampler) -> bool) -> Vec<Place> {
        let wanted = self.unbound.iter().filter(|unbound_sampler| is_wanted(unbound_sampler));
        wanted.map(|unbound_sampler| Place::Sampler(unbound_sampler.name.clone())).collect()
    }
}

fn is_sound(kind: &ResourceKind) -> bool {
    match kind {
        ResourceKind::Media(media) => media.source.is_sound(),
        ResourceKind::History(history) => *history != History::Touch,
        _ => false,
    }
}

fn is_clip(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Media(media) if media.gives_picture())
}

fn is_still(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Picture(..))
}

fn is_model(kind: &ResourceKind) -> bool {
    matches!(kind, ResourceKind::Model { .. })
}

fn takes_a_file(kind: &ResourceKind) -> bool {
    is_sound(kind) || is_clip(kind) || is_still(kind) || is_model(kind)
}

/// Whether a resource is an EXR or a Radiance file, or a sequence of those.
fn holds_linear_light(kind: &ResourceKind) -> bool {
    file_of(kind).is_some_and(|file| matches!(extension_of(&file.path).as_str(), "exr" | "hdr"))
}

fn file_of(kind: &ResourceKind) -> Option<&Asset> {
    kind.sequence().map(|sequence| &sequence.pattern).or(kind.assets().first())
}

/// How an input is read, from `--colorspace` and from the resource that it replaces.
fn picture_options(stated: Colorspace, replaced: Option<&Resource>) -> PictureOptions {
    let options = match replaced.map(|resource| &resource.kind) {
        Some(ResourceKind::Picture(_, options)) => *options,
        Some(ResourceKind::Media(media)) if media.gives_picture() => media.picture_options(),
        _ => PictureOptions::UPRIGHT,
    };
    // A saved Shadertoy shader, whose resources have no span, means `raw` for the site's own media alone.
    let has_raw_key =
        options.colorspace == Colorspace::Raw && replaced.is_some_and(|resource| resource.span.is_some());
    let colorspace = if stated == Colorspace::Raw || has_raw_key {
        Colorspace::Raw
    } else if replaced.is_some_and(|resource| holds_linear_light(&resource.kind)) {
        // The shader expects light, as from an environment map.
        Colorspace::Auto
    } else {
        Colorspace::AutoForInput
    };
    PictureOptions { colorspace, ..options }
}

/// The new resource keeps what the scene has said of the one that it replaces.
fn resource_for(
    given: &InputFile,
    is_heard: bool,
    colorspace: Colorspace,
    replaced: Option<&Resource>,
) -> ResourceKind {
    if given.facts.is_model {
        return ResourceKind::Model { file: given.asset(), object: None };
    }
    let options = picture_options(colorspace, replaced);
    let replaced = replaced.map(|resource| &resource.kind);
    let Some(mut source) = given.source() else { return ResourceKind::Picture(given.asset(), options) };
    if replaced.is_some_and(is_sound) {
        source = MediaSource::Audio(Location::File(given.asset()));
    }
    let flip_v = options.flip_v && !source.is_sound();
    let mut media = match replaced {
        Some(ResourceKind::Media(media)) => Media { source, is_optional: false, ..media.clone() },
        Some(ResourceKind::History(history)) => Media { history: Some(*history), ..Media::new(source) },
        _ => Media::new(source),
    };
    media.flip_v = flip_v;
    media.colorspace = options.colorspace;
    media.is_muted = !is_heard;
    media.cut.loops &= !given.plays_once;
    ResourceKind::Media(media)
}

/// Whether a resource reads nothing but a file that the user has named.
pub fn is_given(kind: &ResourceKind, given: &[InputFile]) -> bool {
    takes_a_file(kind) && file_of(kind).is_some_and(|file| given.iter().any(|given| given.path == file.path))
}

struct Placer<'a> {
    scene: &'a mut Scene,
    unbound: &'a UnboundSamplers,
    colorspace: Colorspace,
    taken: Vec<Place>,
}

impl Placer<'_> {
    fn resources(&self, is_wanted: fn(&ResourceKind) -> bool) -> Vec<Place> {
        let wanted = self.scene.resources.iter_enumerated().filter(|(_, resource)| is_wanted(&resource.kind));
        wanted.map(|(id, _)| Place::Resource(id)).collect()
    }

    fn name_of<'a>(&'a self, place: &'a Place) -> Option<&'a str> {
        match place {
            Place::Resource(id) => Some(&self.scene.resources[*id].name),
            Place::Sampler(name) => Some(name),
            Place::Soundtrack | Place::Geometry => None,
        }
    }

    fn named(&self, name: &str, given: &InputFile) -> Result<Place, Diagnostic> {
        let resources = &self.scene.resources;
        let samplers = self.scene.passes.iter().flat_map(|pass| &pass.samplers);
        let bound = samplers.filter(|sampler| sampler.name == name).filter_map(|sampler| sampler.resource);
        let is_open = self.unbound.unbound.iter().any(|unbound_sampler| unbound_sampler.name == name);
        let own = resources.position(|resource| resource.name == name);
        let behind_sampler = bound.filter(|_| !is_open).min_by_key(|id| !takes_a_file(&resources[*id].kind));
        let Some(id) = own.or(behind_sampler) else {
            if (is_open || self.unbound.has_failed) && !given.facts.is_model {
                return Ok(Place::Sampler(name.into()));
            }
            let places = [self.resources(takes_a_file), self.unbound.places(|_| true)].concat();
            let mut names: Vec<_> = places.iter().filter_map(|place| self.name_of(place)).collect();
            names.dedup();
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`--input` names `{name}`, but no resource or sampler has that name"),
            );
            let all = (!names.is_empty()).then(|| format!("it can go to `{}`", names.join("`, `")));
            return Err(error.hint(did_you_mean(name, names).or(all)));
        };
        let resource = &resources[id];
        let mistake = if !takes_a_file(&resource.kind) {
            format!("`--input` cannot replace `{}`, which is no picture, video or sound", resource.name)
        } else if is_model(&resource.kind) != given.facts.is_model {
            format!("only one of `{}` and `{}` is a model", resource.name, given.path.display())
        } else if is_sound(&resource.kind) && !given.facts.has_sound {
            format!("`{}` is a sound, and `{}` has none", resource.name, given.path.display())
        } else {
            return Ok(Place::Resource(id));
        };
        Err(Diagnostic::error(grimoire_diagnostics::code::TODO, mistake).at(resource.span))
    }

    fn first_fitting(&self, given: &InputFile) -> Result<Place, Diagnostic> {
        let unfed = self.unbound.places(|unbound_sampler| unbound_sampler.filling == Filling::Nothing);
        let awaiting = [
            self.unbound.places(|unbound_sampler| unbound_sampler.filling == Filling::Placeholder),
            unfed.clone(),
        ]
        .concat();
        // Some dialects take any sampler for the last frame. One whose name says so is left alone.
        let implied = self.unbound.places(|unbound_sampler| {
            unbound_sampler.filling == Filling::Other
                && !unbound_sampler.name.to_lowercase().contains("buffer")
        });
        let listening = self.unbound.places(|unbound_sampler| {
            unbound_sampler.filling == Filling::Sound && CHANNELS.contains(&unbound_sampler.name.as_str())
        });
        let [sounds, clips, stills] = [is_sound, is_clip, is_still].map(|kind| self.resources(kind));
        let ranks = match given.source() {
            _ if given.facts.is_model => vec![self.resources(is_model), vec![Place::Geometry]],
            Some(MediaSource::Audio(_)) => vec![sounds, listening, unfed, vec![Place::Soundtrack]],
            Some(_) if given.facts.has_sound => vec![awaiting, clips, stills, implied, sounds],
            Some(_) => vec![awaiting, clips, stills, implied],
            None => vec![awaiting, stills, clips, implied],
        };
        ranks.into_iter().flatten().find(|place| !self.taken.contains(place)).ok_or_else(|| {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("nothing in the scene can take the input `{}`", given.path.display()),
            );
            error.note(
                "a shader reads it through a sampler that has nothing else, as in `texture(iChannel0, uv)`",
            )
        })
    }

    fn put(&mut self, given: &InputFile, is_heard: bool, place: &Place) -> ResourceId {
        let resources = &mut self.scene.resources;
        if let Place::Resource(id) = *place {
            resources[id].kind = resource_for(given, is_heard, self.colorspace, Some(&resources[id]));
            return id;
        }
        let name = given.path.display().to_string();
        let id = resources.push_and_get_key(Resource {
            name,
            span: None,
            kind: resource_for(given, is_heard, self.colorspace, None),
        });
        let is_canvas = |pass: &&mut Pass| {
            pass.target.is_none() && pass.vertex.is_none() && pass.compute.is_none() && !pass.is_sound
        };
        if let Some(pass) = self.scene.passes.iter_mut().find(is_canvas).filter(|_| *place == Place::Geometry)
        {
            pass.draw = Draw::Model { resource: id, topology: Topology::Triangles, instances: 1 };
        }
        let Place::Sampler(name) = place else { return id };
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

/// Returns the part of each file that is played. Only the first one with sound is heard.
pub fn place_all(
    scene: &mut Scene,
    options: &LoadOptions,
    unbound: &UnboundSamplers,
    diagnostics: &mut Diagnostics,
) -> Vec<Cut> {
    let all = &options.input_files;
    let heard = all.iter().position(|given| given.facts.has_sound);
    let mut placer = Placer { scene, unbound, colorspace: options.input_colorspace, taken: Vec::new() };
    let mut cuts = vec![Cut::WHOLE; all.len()];
    let mut named_first: Vec<_> = all.iter().enumerate().collect();
    named_first.sort_by_key(|(_, given)| given.name.is_none());
    for (index, given) in named_first {
        let place = match &given.name {
            Some(name) => placer.named(name, given),
            None => placer.first_fitting(given),
        };
        // The shader's own error says more.
        if place.is_err() && unbound.has_failed {
            continue;
        }
        let Some(place) = diagnostics.keep_error(place) else { continue };
        let id = placer.put(given, heard == Some(index), &place);
        if let ResourceKind::Media(media) = &placer.scene.resources[id].kind {
            cuts[index] = media.cut;
        }
        placer
            .taken
            .extend([Place::Resource(id), place].into_iter().filter(|place| *place != Place::Soundtrack));
    }
    cuts
}
