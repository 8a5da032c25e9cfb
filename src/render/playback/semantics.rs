//! Computes the value of each semantic: each meaning that a dialect can give to a built-in uniform.

use std::collections::HashMap;

use grimoire_glsl::interface::Dimension;
use grimoire_media::decode::audio::{SAMPLE_RATE, sample_at};
use grimoire_media::decode::stream::MediaFrame;

use super::camera::Cameras;
use super::cursor::TerminalCursor;
use super::decks::DeckFrame;
use super::model_camera;
use super::resets::Resets;
use super::time::{DeckTime, WrapSide, Wraps};
use crate::build::compile::ModelSemantic;
use crate::build::plan::{Contents, PassNode, Plan};
use crate::render::{Inputs, View};
use crate::scene::dialect::{CameraSemantic, SamplerSemantic, Semantic};
use crate::scene::handle::{DeckId, List, ResourceId, TargetId};
use crate::scene::sampler_dimension;

/// Everything that a uniform's value can depend on in one drawing of one deck.
pub struct UniformContext<'a> {
    pub plan: &'a Plan,
    pub deck: DeckId,
    /// The inputs and the view are the deck's own.
    pub inputs: &'a Inputs,
    pub view: &'a View,
    pub time: DeckTime,
    pub wraps: &'a Wraps,
    /// The root scene's frame, which the sizes of all targets follow from.
    pub root: &'a DeckFrame,
    pub shown: &'a List<ResourceId, Option<MediaFrame>>,
    pub cameras: &'a Cameras,
    pub cursor: &'a TerminalCursor,
    pub resets: &'a Resets,
    pub external_sizes: &'a HashMap<ResourceId, [u32; 2]>,
    pub provoking_shift: usize,
}

/// What a shader can be told about a texture.
struct TextureInfo {
    dimension: Dimension,
    size: [u32; 3],
    /// The playback position within a clip or a sound, in seconds.
    time: f64,
    duration: f64,
    rate: f64,
    pixel_aspect: f64,
}

impl TextureInfo {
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

/// The value of a built-in uniform in a whole frame of this size. No media are opened.
pub fn built_in_value(
    semantic: Semantic,
    plan: &Plan,
    node: &PassNode,
    inputs: &Inputs,
    size: [u32; 2],
) -> [f64; 4] {
    let context = UniformContext {
        plan,
        deck: node.deck,
        inputs,
        view: &View::whole(plan.screen_size(node.deck, size)),
        time: DeckTime::new(&inputs.frame, 0.0),
        wraps: &Wraps::new(WrapSide::After),
        root: &DeckFrame::of_root(plan, inputs, View::whole(size)),
        shown: &List::new(),
        cameras: &Cameras::default(),
        cursor: &TerminalCursor::default(),
        resets: &Resets::default(),
        external_sizes: &HashMap::new(),
        provoking_shift: 0,
    };
    context.built_in(semantic, node, 0)
}

impl UniformContext<'_> {
    /// The level of the sound that a uniform follows.
    pub fn level(&self, uniform: ResourceId) -> f64 {
        self.shown[uniform].as_ref().map_or(0.0, |shown| shown.level)
    }

    fn size_of(&self, target: TargetId) -> [u32; 2] {
        self.plan.target_size(target, self.root.view.size, &self.root.inputs.values)
    }

    /// Only the screen is drawn in parts. Every other target is drawn whole, with the same sub-pixel offset.
    fn view_of(&self, target: TargetId) -> View {
        if target == TargetId::SCREEN {
            return *self.view;
        }
        View { pixel_offset: self.view.pixel_offset, ..View::whole(self.size_of(target)) }
    }

    pub fn camera(&self, semantic: CameraSemantic) -> Vec<f64> {
        let [width, height] = self.view.size.map(f64::from);
        self.cameras.numbers(semantic, self.plan.model(self.deck), width / height)
    }

    pub fn model(&self, model: ResourceId, semantic: ModelSemantic) -> Vec<f64> {
        let [width, height] = self.view.size.map(f64::from);
        let numbers = |mesh| {
            model_camera::numbers(semantic, mesh, self.time.seconds, self.cameras.orbit, width / height)
        };
        self.plan.mesh(model).map(numbers).unwrap_or_default()
    }

    pub fn built_in(&self, semantic: Semantic, node: &PassNode, layer: u32) -> [f64; 4] {
        let Inputs { frame, mouse, .. } = self.inputs;
        let time = self.time.seconds;
        let frame_number = || {
            self.time.shader_frame(frame.number.saturating_sub(self.resets.first_frame_of(node)), self.wraps)
        };
        let screen = self.view.size.map(f64::from);
        let [width, height] = self.size_of(node.target).map(f64::from);
        let pointer_share = mouse.pointer.map(|[x, y]| [x / screen[0], y / screen[1]]);
        match semantic {
            Semantic::Time => one(self.time.shader_seconds(self.wraps)),
            Semantic::TimeDelta => one(frame.time_delta),
            Semantic::TimeDeltaFrom0 => one(if frame.number == 0 { 0.0 } else { frame.time_delta }),
            Semantic::Sweep => one(1.0 - (time.rem_euclid(2.0) - 1.0).abs()),
            Semantic::Frame => one(frame_number()),
            Semantic::FrameFrom1 => one(frame_number() + 1.0),
            Semantic::FrameRate => one(frame.rate),
            Semantic::SampleRate => one(SAMPLE_RATE.into()),
            Semantic::SampleOffset => one(sample_at(time) as f64),
            Semantic::VertexCount => one(node.draw().map_or(0, |draw| draw.geometry.vertices).into()),
            Semantic::ProvokingShift => one(self.provoking_shift as f64),
            Semantic::CubeFace => one(layer.into()),
            Semantic::ViewOrigin => two(self.view_of(node.target).origin()),
            Semantic::ViewMapping => self.view_of(node.target).clip_mapping(),
            Semantic::PixelOffset => two(self.view.pixel_offset),
            Semantic::TargetSize => [width, height, 1.0, 0.0],
            Semantic::TargetSizeAndAspect => with_aspect([width, height]),
            Semantic::TargetAspect => one(width / height),
            Semantic::TexelSize => two([1.0 / width, 1.0 / height]),
            Semantic::ScreenSizeAndAspect => with_aspect(screen),
            Semantic::SurfaceSize => two([width / height, 1.0]),
            Semantic::Pointer => two(mouse.pointer.unwrap_or_default()),
            Semantic::PointerFrom0To1 => two(pointer_share.unwrap_or([0.5; 2])),
            Semantic::PointerShare => two(pointer_share.unwrap_or_default()),
            Semantic::MouseButton => one(mouse.is_held().into()),
            Semantic::PointerFromMinus1To1 => {
                two(pointer_share.unwrap_or([0.5; 2]).map(|share| 2.0 * share - 1.0))
            }
            Semantic::ClearColour => node.draw().map_or([0.0; 4], |draw| draw.clear_colour),
            Semantic::MousePress => mouse.uniform(false),
            Semantic::MouseClick => mouse.uniform(true),
            Semantic::Cursor => self.cursor.last_jump(time).to.rectangle([width, height]),
            Semantic::PreviousCursor => self.cursor.last_jump(time).from.rectangle([width, height]),
            Semantic::CursorChangeTime => {
                one(self.time.shader_seconds(self.wraps) - self.cursor.last_jump(time).seconds_ago)
            }
            Semantic::Date => frame.date_parts(),
            Semantic::DateFromMonth0 => {
                let [year, month, day, seconds] = frame.date_parts();
                [year, month - 1.0, day, seconds]
            }
        }
    }

    /// `None` if the resource has no texels, or none yet.
    fn texture_info(&self, resource: ResourceId) -> Option<TextureInfo> {
        if let Some(&size) = self.external_sizes.get(&resource) {
            return Some(TextureInfo::plane(size));
        }
        match &self.plan.resources[resource].contents {
            Contents::Drawn(target) => Some(TextureInfo::plane(self.size_of(*target))),
            Contents::Texels(texels) => {
                Some(TextureInfo::still(sampler_dimension(texels.dimension), texels.size))
            }
            Contents::Changing => {
                let shown = self.shown[resource].as_ref()?;
                Some(TextureInfo {
                    time: shown.time,
                    duration: shown.duration,
                    rate: shown.rate,
                    pixel_aspect: shown.pixel_aspect,
                    ..TextureInfo::plane(shown.pixels.size)
                })
            }
            Contents::Mesh(_) | Contents::Nothing => None,
        }
    }

    pub fn sampler_value(&self, resource: ResourceId, semantic: SamplerSemantic) -> [f64; 4] {
        let Some(texture_info) = self.texture_info(resource) else { return [0.0; 4] };
        let [width, height, depth] = texture_info.size.map(f64::from);
        let seconds = || self.time.media_seconds(texture_info.time, self.wraps);
        match (semantic, texture_info.dimension) {
            (SamplerSemantic::Time, _) => [seconds(); 4],
            (SamplerSemantic::Duration, _) => [texture_info.duration; 4],
            (SamplerSemantic::FrameRate, _) => [texture_info.rate; 4],
            (SamplerSemantic::Frame, _) => [seconds() * texture_info.rate; 4],
            (SamplerSemantic::FrameCount, _) => [(texture_info.duration * texture_info.rate).round(); 4],
            (SamplerSemantic::Size, Dimension::Cube) => [0.0; 4],
            (SamplerSemantic::IsBound, _) => [1.0; 4],
            (_, Dimension::Volume) => [width, height, depth, 0.0],
            (SamplerSemantic::Size, _) => [width, height, 1.0, 0.0],
            (SamplerSemantic::SizeAndAspect, _) => {
                [width, height, texture_info.pixel_aspect * width / height, 0.0]
            }
        }
    }
}
