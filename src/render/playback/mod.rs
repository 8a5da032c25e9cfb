//! Turns each frame's inputs into the values of uniforms and the pixels to upload. Playback needs no device.
//!
//! Start with [`Playback::advance`]. `streams` plays media, `scaled_pictures` draws SVGs, `input_textures`, `camera`,
//! `cursor` and `model_camera` follow the mouse and the keys, and `decks` gives each deck its own inputs. `uniforms` then fills the
//! uniform buffer, with built-in values from `semantics` and `time`. `resets` finds the buffers that must start again.

mod camera;
mod cursor;
mod decks;
mod input_textures;
mod model_camera;
mod resets;
mod scaled_pictures;
mod semantics;
mod streams;
mod time;
mod uniforms;

use std::collections::HashMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{Cue, MediaFrame, PlaybackOptions};

use super::{Frame, Inputs, View};
use crate::build::Scene;
use crate::build::data::Data;
use crate::build::plan::{Contents, FrameData, Moment, Scope};
use crate::scene::Values;
use crate::scene::handle::{DeckId, List, ResourceId, TargetId};
use decks::{DeckFrame, PlayingDeck, playing_decks};
use resets::Resets;
use scaled_pictures::ScaledPictures;
use semantics::UniformContext;
use streams::Streams;
use uniforms::UniformBytes;

pub use semantics::built_in_value;
pub use streams::unplayable;
pub use time::{DeckTime, WRAP_SECONDS, WrapSide, Wraps};

/// A scene as it plays: its media, and the state that it keeps from earlier inputs.
pub struct Playback {
    scene: Scene,
    streams: Streams,
    decks: List<DeckId, PlayingDeck>,
    /// The moment of each deck in the last frame, and the values of that frame, which [`FrameData`] borrows.
    moments: List<DeckId, Moment>,
    values: Values,
    uniforms: UniformBytes,
    scaled_pictures: ScaledPictures,
    resets: Resets,
    /// The targets that started again in the last drawing.
    reset_targets: Vec<TargetId>,
    /// The current frame of each resource whose pixels change.
    shown: List<ResourceId, Option<MediaFrame>>,
    /// The sizes of the external textures that replace resources.
    pub external_sizes: HashMap<ResourceId, [u32; 2]>,
    provoking_shift: usize,
}

/// The media cue for a new frame that follows the previous frame.
fn cue_of(frame: &Frame) -> Cue {
    Cue { time: frame.time, rate: frame.nominal_rate, advances: true, restarts: false }
}

impl Playback {
    /// Starts the media, unless there is no `pace`. `provoking_shift` comes from the device, for stages that have `flat` outputs.
    pub fn new(scene: &Scene, pace: Option<PlaybackOptions>, provoking_shift: usize) -> Self {
        let mut streams = Streams::new(pace);
        streams.replace(scene.data());
        Self {
            scene: scene.clone(),
            streams,
            decks: playing_decks(scene.plan(), Vec::new()),
            moments: List::new(),
            values: Values::new(),
            uniforms: UniformBytes::new(scene.plan()),
            resets: Resets::new(scene.plan(), &Resets::default()),
            reset_targets: Vec::new(),
            scaled_pictures: ScaledPictures::default(),
            shown: List::new(),
            external_sizes: HashMap::new(),
            provoking_shift,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Switches to an edited scene. Media that the scene still has keep playing.
    pub fn replace(&mut self, scene: &Scene) {
        self.external_sizes.clear();
        self.streams.replace(scene.data());
        self.uniforms = UniformBytes::new(scene.plan());
        self.resets = Resets::new(scene.plan(), &self.resets);
        let earlier = self.scene.plan().decks.iter().cloned().zip(std::mem::take(&mut self.decks));
        self.decks = playing_decks(scene.plan(), earlier.collect());
        self.scene = scene.clone();
    }

    /// Moves media and cameras on to a frame, and returns what the device needs to draw it.
    pub fn advance(&mut self, inputs: &Inputs, view: &View, scope: Scope, wraps: &Wraps) -> FrameData<'_> {
        let cue = Cue {
            advances: view.moment != Moment::Same,
            restarts: view.moment == Moment::First,
            ..cue_of(&inputs.frame)
        };
        self.streams.cue(cue, false, self.scene.plan());
        let frames = self.deck_frames(inputs, view);
        let plan = self.scene.plan();
        for (deck, frame) in self.decks.iter_mut().zip(&frames) {
            deck.cameras.update(&frame.inputs, frame.view.moment != Moment::Same);
            deck.cursor.update(&frame.inputs, frame.time.seconds, frame.view.size);
        }
        self.shown.clear();
        for (id, data) in self.scene.data().iter_enumerated() {
            let deck = plan.resources[id].deck;
            let input_textures = &mut self.decks[deck].input_textures;
            let shown = match data.as_deref() {
                Some(&Data::Keyboard { has_releases }) => {
                    Some(input_textures.keyboard(inputs.keyboard, has_releases))
                }
                Some(Data::Touch) => Some(input_textures.touch(&frames[deck], wraps)),
                Some(Data::Media(_)) => self.streams.shown(id),
                Some(Data::Scalable(picture)) => {
                    Some(self.scaled_pictures.frame(picture, frames[deck].view.size))
                }
                Some(Data::Texels(_) | Data::Mesh(_) | Data::Lut(_) | Data::Array(_)) | None => None,
            };
            self.shown.push(shown.cloned());
        }
        self.scaled_pictures.drop_unused();
        self.fill_uniforms(&frames, wraps);
        let plan = self.scene.plan();
        let numbered = frames.iter().map(|frame| (frame.view.moment, frame.inputs.frame.number)).collect();
        let size_of = |target| plan.target_size(target, view.size, &inputs.values);
        self.reset_targets = self.resets.update(plan, &self.uniforms.bytes, &numbered, size_of);
        if !self.reset_targets.is_empty() {
            // The passes of those targets count their frames from 0 again.
            self.fill_uniforms(&frames, wraps);
        }
        let plan = self.scene.plan();
        self.moments = frames.iter().map(|frame| frame.view.moment).collect();
        self.values.clone_from(&inputs.values);
        let mut pixels = Vec::new();
        let mut poses = Vec::new();
        for (id, resource) in plan.resources.iter_enumerated() {
            match &resource.contents {
                Contents::Changing => pixels.push((id, self.shown[id].as_ref().map(|shown| &shown.pixels))),
                Contents::Mesh(mesh) if mesh.is_animated() => {
                    poses.push((id, frames[resource.deck].time.seconds))
                }
                _ => {}
            }
        }
        FrameData {
            uniforms: &self.uniforms.bytes,
            values: &self.values,
            pixels,
            poses,
            moments: &self.moments,
            resets: &self.reset_targets,
            scope,
            part_origin: view.part_origin,
            has_pixel_offset: view.pixel_offset != [0.0; 2],
        }
    }

    fn fill_uniforms(&mut self, frames: &List<DeckId, DeckFrame>, wraps: &Wraps) {
        let plan = self.scene.plan();
        let context = |deck: DeckId| {
            let DeckFrame { inputs, view, time } = &frames[deck];
            UniformContext {
                plan,
                deck,
                inputs,
                view,
                time: *time,
                wraps,
                root: &frames[DeckId::ROOT],
                shown: &self.shown,
                cameras: &self.decks[deck].cameras,
                cursor: &self.decks[deck].cursor,
                resets: &self.resets,
                external_sizes: &self.external_sizes,
                provoking_shift: self.provoking_shift,
            }
        };
        self.uniforms.update(plan, &frames.keys().map(context).collect());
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
                None => DeckFrame::of_root(plan, inputs, *view),
            });
        }
        frames
    }

    /// The level, in the last frame, of the sound that a uniform follows.
    pub fn level(&self, uniform: ResourceId) -> f64 {
        self.streams.shown(uniform).map_or(0.0, |shown| shown.level)
    }

    /// Whether a frame that is not drawn must still be passed to [`Self::skip`].
    pub fn needs_skipped_frames(&self) -> bool {
        self.streams.remembers()
    }

    pub fn skip(&mut self, frame: &Frame) {
        self.streams.cue(cue_of(frame), true, self.scene.plan());
    }

    /// Errors and warnings about media, as of the last frame. A resource that fails but has a placeholder
    /// gets only a warning.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.streams.diagnostics(self.scene.resources(), |id| !self.external_sizes.contains_key(&id))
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
        let frame_data =
            playback.advance(inputs, &View::whole([8, 8]), Scope::All, &Wraps::new(WrapSide::After));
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
        let mut playback = Playback::new(&scene, None, 0);
        let mut inputs = Inputs::from(Clock::default().frame(30));
        inputs.mouse.move_to([3.0, 4.0]);
        inputs.mouse.set_button(true);
        inputs.values.insert("gain".into(), vec![7.0]);
        assert_eq!(floats(&mut playback, &inputs), [0.5, 3.0, 7.0]);
        assert_eq!(floats(&mut playback, &Clock::default().frame(60).into()), [1.0, 0.0, 0.0]);
    }
}
