//! Turns each frame's inputs into the values of uniforms and the pixels to upload. It needs no device.

mod camera;
mod decks;
mod semantics;
mod senses;
mod streams;
mod uniforms;

use std::collections::HashMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{Cue, Pace, Shown};

use super::{Frame, Inputs, View};
use crate::build::Scene;
use crate::build::data::Data;
use crate::build::plan::{Contents, FrameData, Moment, Scope};
use crate::scene::Values;
use crate::scene::handle::{DeckId, List, ResourceId};
use decks::{DeckFrame, PlayingDeck, playing_decks};
use semantics::Situation;
use streams::Streams;
use uniforms::Uniforms;

pub use semantics::built_in_value;
pub use streams::unplayable;

/// A scene as it plays: its media, and what it remembers of earlier inputs.
pub struct Playback {
    scene: Scene,
    streams: Streams,
    decks: List<DeckId, PlayingDeck>,
    /// The moment of each deck in the last frame, and the values of that frame, which [`FrameData`] borrows.
    moments: List<DeckId, Moment>,
    values: Values,
    uniforms: Uniforms,
    /// What each resource that changes holds now.
    shown: List<ResourceId, Option<Shown>>,
    /// The sizes of a host's textures that take the place of resources.
    pub lent_sizes: HashMap<ResourceId, [u32; 2]>,
    provoking_shift: usize,
}

/// The cue of a new frame that follows the last.
fn cue_of(frame: &Frame) -> Cue {
    Cue { time: frame.time, rate: frame.nominal_rate, advances: true, restarts: false }
}

impl Playback {
    /// Starts the media. `corner_turn` is the device's, which stages with flat values are told.
    pub fn new(scene: &Scene, pace: Pace, provoking_shift: usize) -> Self {
        let mut streams = Streams::new(pace);
        streams.follow(scene.data());
        Self {
            scene: scene.clone(),
            streams,
            decks: playing_decks(scene.plan(), Vec::new()),
            moments: List::new(),
            values: Values::new(),
            uniforms: Uniforms::new(scene.plan()),
            shown: List::new(),
            lent_sizes: HashMap::new(),
            provoking_shift,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Carries on with an edited scene. Media that it still has play on.
    pub fn follow(&mut self, scene: &Scene) {
        self.lent_sizes.clear();
        self.streams.follow(scene.data());
        self.uniforms = Uniforms::new(scene.plan());
        let earlier = self.scene.plan().decks.iter().cloned().zip(std::mem::take(&mut self.decks));
        self.decks = playing_decks(scene.plan(), earlier.collect());
        self.scene = scene.clone();
    }

    pub fn advance(&mut self, inputs: &Inputs, view: &View, scope: Scope) -> FrameData<'_> {
        let cue = Cue {
            advances: view.moment != Moment::Same,
            restarts: view.moment == Moment::First,
            ..cue_of(&inputs.frame)
        };
        self.streams.cue(cue, false);
        let frames = self.deck_frames(inputs, view);
        let plan = self.scene.plan();
        for (deck, frame) in self.decks.iter_mut().zip(&frames) {
            deck.cameras.follow(&frame.inputs, frame.view.moment != Moment::Same);
        }
        self.shown.clear();
        for (id, data) in self.scene.data().iter_enumerated() {
            let deck = plan.resources[id].deck;
            let senses = &mut self.decks[deck].senses;
            let shown = match data.as_deref() {
                Some(&Data::Keyboard { has_releases }) => {
                    Some(senses.keyboard(inputs.keyboard, has_releases))
                }
                Some(Data::Touch) => Some(senses.touch(&frames[deck].inputs, frames[deck].view.size)),
                Some(Data::Media(_)) => self.streams.shown(id),
                Some(Data::Texels(_) | Data::Mesh(_)) | None => None,
            };
            self.shown.push(shown.cloned());
        }
        let situation = |deck: DeckId| {
            let DeckFrame { inputs, view } = &frames[deck];
            Situation {
                plan,
                deck,
                inputs,
                view,
                root: &frames[DeckId::ROOT],
                shown: &self.shown,
                cameras: &self.decks[deck].cameras,
                lent_sizes: &self.lent_sizes,
                provoking_shift: self.provoking_shift,
            }
        };
        self.uniforms.update(plan, &frames.keys().map(situation).collect());
        self.moments = frames.iter().map(|frame| frame.view.moment).collect();
        self.values.clone_from(&inputs.values);
        let mut pixels = Vec::new();
        for (id, resource) in plan.resources.iter_enumerated() {
            if let Contents::Changing = resource.contents {
                pixels.push((id, self.shown[id].as_ref().map(|shown| &shown.pixels)));
            }
        }
        FrameData {
            uniforms: &self.uniforms.bytes,
            values: &self.values,
            pixels,
            moments: &self.moments,
            scope,
        }
    }

    fn deck_frames(&mut self, inputs: &Inputs, view: &View) -> List<DeckId, DeckFrame> {
        let plan = self.scene.plan();
        let mut frames = List::<DeckId, _>::new();
        for (id, deck) in plan.decks.iter_enumerated() {
            frames.push(match &deck.placement {
                Some(placement) => self.decks[id].frame(
                    deck,
                    plan.screen_size(id, view.size),
                    inputs,
                    &frames[placement.parent],
                ),
                None => DeckFrame { inputs: inputs.clone(), view: *view },
            });
        }
        frames
    }

    /// What a uniform that follows a sound was in the last frame.
    pub fn level(&self, uniform: ResourceId) -> f64 {
        self.streams.shown(uniform).map_or(0.0, |shown| shown.level)
    }

    /// Whether a frame that is not drawn must still be passed to [`Self::skip`].
    pub fn hears_skipped_frames(&self) -> bool {
        self.streams.remembers()
    }

    pub fn skip(&mut self, frame: &Frame) {
        self.streams.cue(cue_of(frame), true);
    }

    /// What keeps media from playing, as of the last frame. A warning is about one that has a stand-in.
    pub fn faults(&self) -> Vec<Diagnostic> {
        self.streams.faults(self.scene.resources(), |id| !self.lent_sizes.contains_key(&id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Clock, LoadOptions};

    /// The floats that the fragment stage gets for `iTime`, `iMouse.x` and `gain`.
    fn floats(playback: &mut Playback, inputs: &Inputs) -> [f32; 3] {
        let scene = playback.scene().clone();
        let stage = &scene.plan().nodes.raw[0].stages[1];
        let frame_data = playback.advance(inputs, &View::whole([8, 8]), Scope::All);
        ["iTime", "iMouse", "gain"].map(|name| {
            let (constant, _) = stage.constants().find(|(constant, _)| constant.name == name).unwrap();
            let start = stage.block_offset_bytes(0) + constant.offset_bytes as usize;
            bytemuck::pod_read_unaligned(&frame_data.uniforms[start..start + 4])
        })
    }

    #[test]
    fn inputs_become_uniforms_with_no_device_and_a_value_lasts_one_frame() {
        let shader = "uniform float gain; void mainImage(out vec4 c, vec2 p) { c = iTime * gain * iMouse; }";
        let unsaved = vec![("a.glsl".into(), shader.into())];
        let scene = Scene::load("a.glsl", &LoadOptions { unsaved, ..LoadOptions::default() }).unwrap();
        let mut playback = Playback::new(&scene, Pace::default(), 0);
        let mut inputs = Inputs::from(Clock::default().frame(30));
        inputs.mouse.move_to([3.0, 4.0]);
        inputs.mouse.set_button(true);
        inputs.values.insert("gain".into(), vec![7.0]);
        assert_eq!(floats(&mut playback, &inputs), [0.5, 3.0, 7.0]);
        assert_eq!(floats(&mut playback, &Clock::default().frame(60).into()), [1.0, 0.0, 0.0]);
    }
}
