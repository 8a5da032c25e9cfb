//! Gives a shader the scene's sound in the host's texture layouts. Each texture decodes its own muted copy of the
//! sound.

use grimoire_diagnostics::Span;
use grimoire_media::decode::{Band, Media, MediaSource, SoundLayout};

use super::{Expander, bind};
use crate::scene::handle::ResourceId;
use crate::scene::{DrawPass, Drive, Resource, ResourceKind, Sampler, Sampling, Supplied, Uniform};

const INPUT_BANDS: u32 = 256;

/// Describes a sound texture to bind.
pub struct SoundInput<'a> {
    pub sampler: &'a str,
    pub span: Option<Span>,
    pub layout: SoundLayout,
    pub bands: u32,
    pub sampling: Sampling,
}

/// A muted copy of a resource's audio track. `None` if the resource cannot have sound.
fn sound_of(resource: &Resource) -> Option<Media> {
    let ResourceKind::Media(media) = &resource.kind else { return None };
    let source = match media.source.clone() {
        MediaSource::Video(location) => MediaSource::Audio(location),
        other => Some(other).filter(MediaSource::is_audio)?,
    };
    Some(Media { source, history: None, is_muted: true, flip_v: false, ..media.clone() })
}

fn is_audio(resource: &Resource) -> bool {
    matches!(&resource.kind, ResourceKind::Media(media) if media.source.is_audio())
}

impl Expander<'_> {
    /// The scene's first sound, or else a video input file. Such a video is unmuted only if the video has sound.
    fn scene_sound(&self) -> Option<ResourceId> {
        let is_heard_video = |resource: &Resource| {
            resource.span.is_none() && matches!(&resource.kind, ResourceKind::Media(media) if !media.is_muted)
        };
        let first = |test: fn(&Resource) -> bool| self.resources.media().find(|(_, resource)| test(resource));
        first(is_audio).or_else(|| first(is_heard_video)).map(|(id, _)| id)
    }

    /// Binds a sound texture. The sound is the one already bound to the sampler, else the scene's sound, else silence.
    /// A picture that is bound to the sampler stays bound.
    pub(super) fn bind_sound(&mut self, pass: &mut DrawPass, sound_texture: SoundInput) {
        let SoundInput { sampler, span, layout, bands, sampling } = sound_texture;
        let bound = pass.sampler(sampler).map(|bound| bound.resource);
        let sound = bound.unwrap_or_else(|| self.scene_sound()).and_then(|id| sound_of(&self.resources[id]));
        let kind = match sound {
            Some(sound) => ResourceKind::Media(Media { layout, bands, ..sound }),
            None if bound.is_some() => return,
            None => ResourceKind::Silence { layout, bands },
        };
        let resource = self.add(sampler, pass, span, kind);
        bind(pass, Sampler::new(sampler, resource, sampling));
    }

    /// Converts the sounds that come from input files to the host's layout. Sounds that the scene's file binds keep the
    /// layout that the manual describes.
    pub(super) fn lay_out_input_sounds(&mut self, pass: &mut DrawPass, layout: SoundLayout) {
        for Sampler { name, resource, span, sampling, .. } in pass.samplers.clone() {
            if span.is_none() && resource.is_some_and(|id| is_audio(&self.resources[id])) {
                self.bind_sound(
                    pass,
                    SoundInput { sampler: &name, span, layout, bands: INPUT_BANDS, sampling },
                );
            }
        }
    }

    pub(super) fn supply_levels(&mut self, pass: &mut DrawPass, names: &[String]) {
        for name in names {
            let sound = match self.scene_sound() {
                Some(sound) if self.in_use.contains(name) => sound,
                _ => {
                    pass.supplied.push((name.clone(), Supplied::Numbers(vec![0.0])));
                    continue;
                }
            };
            let uniform = Uniform::driven(Drive::Follow(sound, Band::WHOLE));
            let level = self.add("sound level", pass, pass.span, ResourceKind::Uniform(uniform));
            pass.supplied.push((name.clone(), Supplied::Level(level)));
        }
    }
}
