//! The numbers for each thing that a dialect's uniform can mean.

use std::collections::HashMap;

use grimoire_glsl::interface::Dimension;
use grimoire_media::decode::audio::{SAMPLE_RATE, sample_at};
use grimoire_media::decode::stream::Shown;

use super::camera::Cameras;
use crate::build::plan::{Contents, Plan, Step};
use crate::render::{Inputs, View};
use crate::scene::dialect::{CameraMeaning, Meaning, SamplerMeaning};
use crate::scene::handle::{List, ResourceId, TargetId};
use crate::scene::sampler_dimension;

/// All that a uniform's value can depend on in one drawing.
pub struct Situation<'a> {
    pub plan: &'a Plan,
    pub inputs: &'a Inputs,
    pub view: &'a View,
    pub shown: &'a List<ResourceId, Option<Shown>>,
    pub cameras: &'a Cameras,
    pub lent_sizes: &'a HashMap<ResourceId, [u32; 2]>,
    pub corner_turn: usize,
}

/// What a shader can be told about a texture.
struct Facts {
    dimension: Dimension,
    size: [u32; 3],
    /// The position within a clip or a sound.
    time: f64,
    duration: f64,
    rate: f64,
    pixel_aspect: f64,
}

impl Facts {
    fn plane([width, height]: [u32; 2]) -> Self {
        Self::still(Dimension::Plane, [width, height, 1])
    }

    fn still(dimension: Dimension, size: [u32; 3]) -> Self {
        Self { dimension, size, time: 0.0, duration: 0.0, rate: 0.0, pixel_aspect: 1.0 }
    }
}

fn one(number: f64) -> [f64; 4] {
    [number, 0.0, 0.0, 0.0]
}

fn two([first, second]: [f64; 2]) -> [f64; 4] {
    [first, second, 0.0, 0.0]
}

fn with_aspect([width, height]: [f64; 2]) -> [f64; 4] {
    [width, height, width / height, 0.0]
}

/// What a built-in uniform is in a whole frame of this size. No media are opened.
pub fn built_in_value(
    meaning: Meaning,
    plan: &Plan,
    step: &Step,
    inputs: &Inputs,
    size: [u32; 2],
) -> [f64; 4] {
    let situation = Situation {
        plan,
        inputs,
        view: &View::whole(size),
        shown: &List::new(),
        cameras: &Cameras::default(),
        lent_sizes: &HashMap::new(),
        corner_turn: 0,
    };
    situation.built_in(meaning, step, 0)
}

impl Situation<'_> {
    pub fn time(&self) -> f64 {
        self.inputs.frame.time + self.view.time_offset
    }

    /// That of the sound which a uniform follows.
    pub fn level(&self, uniform: ResourceId) -> f64 {
        self.shown[uniform].as_ref().map_or(0.0, |shown| shown.level)
    }

    fn size_of(&self, target: TargetId) -> [u32; 2] {
        self.plan.targets[target].buffer.size(self.view.size, &self.inputs.values)
    }

    pub fn camera(&self, meaning: CameraMeaning) -> Vec<f64> {
        let [width, height] = self.view.size.map(f64::from);
        self.cameras.numbers(meaning, self.plan.model(), width / height)
    }

    pub fn built_in(&self, meaning: Meaning, step: &Step, layer: u32) -> [f64; 4] {
        let Inputs { frame, mouse, .. } = self.inputs;
        let time = self.time();
        let screen = self.view.size.map(f64::from);
        let [width, height] = self.size_of(step.target).map(f64::from);
        let pointer_share = mouse.pointer.map(|[x, y]| [x / screen[0], y / screen[1]]);
        match meaning {
            Meaning::Time => one(time),
            Meaning::TimeDelta => one(frame.time_delta),
            Meaning::TimeDeltaFrom0 => one(if frame.number == 0 { 0.0 } else { frame.time_delta }),
            Meaning::Sweep => one(1.0 - (time.rem_euclid(2.0) - 1.0).abs()),
            Meaning::Frame => one(frame.number as f64),
            Meaning::FrameFrom1 => one(frame.number as f64 + 1.0),
            Meaning::FrameRate => one(frame.rate),
            Meaning::SampleRate => one(SAMPLE_RATE.into()),
            Meaning::SampleOffset => one(sample_at(time) as f64),
            Meaning::VertexCount => one(step.draw().map_or(0, |draw| draw.geometry.vertices).into()),
            Meaning::CornerTurn => one(self.corner_turn as f64),
            Meaning::CubeFace => one(layer.into()),
            Meaning::ViewOrigin => two(self.view.origin()),
            Meaning::ViewMapping => self.view.clip_mapping(),
            Meaning::TargetSize => [width, height, 1.0, 0.0],
            Meaning::TargetSizeAndAspect => with_aspect([width, height]),
            Meaning::TargetAspect => one(width / height),
            Meaning::TexelSize => two([1.0 / width, 1.0 / height]),
            Meaning::ScreenSizeAndAspect => with_aspect(screen),
            Meaning::SurfaceSize => two([width / height, 1.0]),
            Meaning::Pointer => two(mouse.pointer.unwrap_or_default()),
            Meaning::PointerFrom0To1 => two(pointer_share.unwrap_or([0.5; 2])),
            Meaning::PointerShare => two(pointer_share.unwrap_or_default()),
            Meaning::MouseButton => one(mouse.is_held().into()),
            Meaning::PointerFromMinus1To1 => {
                two(pointer_share.unwrap_or([0.5; 2]).map(|share| 2.0 * share - 1.0))
            }
            Meaning::ClearColour => step.draw().map_or([0.0; 4], |draw| draw.clear_colour),
            Meaning::MousePress => mouse.uniform(false),
            Meaning::MouseClick => mouse.uniform(true),
            Meaning::Date => frame.date_parts(),
            Meaning::DateFromMonth0 => {
                let [year, month, day, seconds] = frame.date_parts();
                [year, month - 1.0, day, seconds]
            }
        }
    }

    /// `None` if it has no texels, or none yet.
    fn facts(&self, resource: ResourceId) -> Option<Facts> {
        if let Some(&size) = self.lent_sizes.get(&resource) {
            return Some(Facts::plane(size));
        }
        match &self.plan.resources[resource].contents {
            Contents::Drawn(target) => Some(Facts::plane(self.size_of(*target))),
            Contents::Texels(texels) => Some(Facts::still(sampler_dimension(texels.dimension), texels.size)),
            Contents::Changing => {
                let shown = self.shown[resource].as_ref()?;
                Some(Facts {
                    time: shown.time,
                    duration: shown.duration,
                    rate: shown.rate,
                    pixel_aspect: shown.pixel_aspect,
                    ..Facts::plane(shown.pixels.size)
                })
            }
            Contents::Mesh(_) | Contents::Nothing => None,
        }
    }

    pub fn about(&self, resource: ResourceId, meaning: SamplerMeaning) -> [f64; 4] {
        let Some(facts) = self.facts(resource) else { return [0.0; 4] };
        let [width, height, depth] = facts.size.map(f64::from);
        match (meaning, facts.dimension) {
            (SamplerMeaning::Time, _) => [facts.time; 4],
            (SamplerMeaning::Duration, _) => [facts.duration; 4],
            (SamplerMeaning::FrameRate, _) => [facts.rate; 4],
            (SamplerMeaning::Frame, _) => [facts.time * facts.rate; 4],
            (SamplerMeaning::FrameCount, _) => [(facts.duration * facts.rate).round(); 4],
            (SamplerMeaning::Size, Dimension::Cube) => [0.0; 4],
            (SamplerMeaning::IsBound, _) => [1.0; 4],
            (_, Dimension::Volume) => [width, height, depth, 0.0],
            (SamplerMeaning::Size, _) => [width, height, 1.0, 0.0],
            (SamplerMeaning::SizeAndAspect, _) => [width, height, facts.pixel_aspect * width / height, 0.0],
        }
    }
}
