//! Gives a shader the scene's sound in the form that its host has. Each form plays that sound for itself, unheard.

use grimoire_diagnostics::Span;
use grimoire_media::decode::{Band, Media, MediaSource, SoundLayout};

use super::{Expander, bind};
use crate::scene::handle::ResourceId;
use crate::scene::{Drive, Pass, Resource, ResourceKind, Sampler, Sampling, Supplied, Uniform};

const GIVEN_BANDS: u32 = 256;

/// A texture that a sound is to become.
pub struct Listening<'a> {
    pub sampler: &'a str,
    pub span: Option<Span>,
    pub layout: SoundLayout,
    pub bands: u32,
    pub sampling: Sampling,
}

/// Its sound alone.
fn sound_of(resource: &Resource) -> Option<Media> {
    let ResourceKind::Media(media) = &resource.kind else { return None };
    let source = match media.source.clone() {
        MediaSource::Video(location) => MediaSource::Audio(location),
        other => Some(other).filter(MediaSource::is_sound)?,
    };
    Some(Media { source, history: None, is_muted: true, flip_v: false, ..media.clone() })
}

fn is_sound(resource: &Resource) -> bool {
    matches!(&resource.kind, ResourceKind::Media(media) if media.source.is_sound())
}

impl Expander<'_> {
    /// The first sound, or else that of a video from outside, which is muted unless it has one.
    fn scene_sound(&self) -> Option<ResourceId> {
        let is_heard_video = |resource: &Resource| {
            resource.span.is_none() && matches!(&resource.kind, ResourceKind::Media(media) if !media.is_muted)
        };
        self.resources.position(is_sound).or_else(|| self.resources.position(is_heard_video))
    }

    /// It hears what the pass binds to it, or else the scene's sound, or else silence. A picture stays bound.
    pub(super) fn listen(&mut self, pass: &mut Pass, listening: Listening) {
        let Listening { sampler, span, layout, bands, sampling } = listening;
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

    /// What a scene's file binds stays as the manual describes it.
    pub(super) fn lay_out_given_sounds(&mut self, pass: &mut Pass, layout: SoundLayout) {
        for Sampler { name, resource, span, sampling, .. } in pass.samplers.clone() {
            if span.is_none() && resource.is_some_and(|id| is_sound(&self.resources[id])) {
                self.listen(pass, Listening { sampler: &name, span, layout, bands: GIVEN_BANDS, sampling });
            }
        }
    }

    pub(super) fn supply_levels(&mut self, pass: &mut Pass, names: &[String]) {
        for name in names {
            let Some(sound) = self.scene_sound().filter(|_| self.in_use.contains(name)) else {
                pass.supplied.push((name.clone(), Supplied::Numbers(vec![0.0])));
                continue;
            };
            let uniform = Uniform::driven(Drive::Follow(sound, Band::WHOLE));
            let level = self.add("sound level", pass, pass.span, ResourceKind::Uniform(uniform));
            pass.supplied.push((name.clone(), Supplied::Level(level)));
        }
    }
}
