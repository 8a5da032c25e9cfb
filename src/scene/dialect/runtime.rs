//! The `[grimoire]` table of a preset: what it takes to run a dialect's shaders, beyond checking them.

use std::collections::BTreeMap;

use grimoire_glsl::Version;
use grimoire_glsl::interface::{Filter, Stage};
use grimoire_media::decode::SoundLayout;
use serde::Deserialize;

use super::{Claims, Flood, LastFrame, ModelRules, Postprocessing, Pyramid, Reader};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runtime {
    pub(super) version: Option<Version>,
    /// Declaring one of these is a hit for detection.
    pub(super) detect_uniforms: Vec<String>,
    /// Detection passes over a source unless it has a `main` after preprocessing, or has none.
    pub(super) detect_main: Option<bool>,
    /// The stage that a shader file by itself is.
    pub stage: Option<Stage>,
    /// The last statement of that stage may lack its `;`.
    pub ends_last_statement: bool,
    /// The scene that a shader file by itself is, in TOML.
    pub scene: Option<String>,
    pub uniforms: BTreeMap<String, Semantic>,
    /// Uniforms that never change.
    pub values: BTreeMap<String, Vec<f64>>,
    /// The same, unless the shader gives them a value.
    pub defaults: BTreeMap<String, Vec<f64>>,
    pub sampler_uniforms: BTreeMap<String, SamplerUniform>,
    /// What a uniform means whose name is a sampler's with this ending.
    pub sampler_suffixes: BTreeMap<String, SamplerSemantic>,
    /// Structs with the fields `sampler`, `size`, `time` and `loaded`, and the sampler that each describes.
    pub sampler_structs: BTreeMap<String, String>,
    /// The host's samplers, by texture unit. OpenGL leaves every other on the first unit.
    pub texture_units: Vec<String>,
    pub buffers: Vec<ImpliedBuffer>,
    /// A comment after an unbound sampler names its picture.
    pub pictures_in_comments: bool,
    pub(super) hosts: BTreeMap<HostKind, Host>,
    pub claims: Option<Claims>,
    /// What reads the part of a shader that is not GLSL.
    pub reader: Option<Reader>,
    /// How the names of the directives start that the reader takes.
    pub directives: Vec<String>,
    /// A fragment shader with no `main` is the body of one.
    pub may_be_body: bool,
    /// What shows where a shader discards.
    pub clear: Option<[f64; 4]>,
    pub last_frame: Option<LastFrame>,
    /// Uniforms that hold the level of the scene's sound.
    pub levels: Vec<String>,
    /// What a sound that is given from outside becomes.
    pub sound_layout: Option<SoundLayout>,
    pub camera: BTreeMap<String, CameraSemantic>,
    pub model: Option<ModelRules>,
    pub postprocessing: Option<Postprocessing>,
}

impl Runtime {
    /// Whether its host makes more of a pass than one draw with what the scene binds.
    pub fn expands_passes(&self) -> bool {
        self.pictures_in_comments
            || !self.buffers.is_empty()
            || self.reader.is_some()
            || self.clear.is_some()
            || self.last_frame.is_some()
            || !self.levels.is_empty()
            || self.sound_layout.is_some()
            || self.model.is_some()
            || self.postprocessing.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Semantic {
    Time,
    TimeDelta,
    /// The same, except that it is 0 in the first frame.
    #[serde(rename = "time-delta-from-0")]
    TimeDeltaFrom0,
    /// It rises from 0 to 1 in a second, and falls back in the next.
    Sweep,
    Frame,
    #[serde(rename = "frame-from-1")]
    FrameFrom1,
    FrameRate,
    SampleRate,
    VertexCount,
    CubeFace,
    #[serde(skip)]
    ProvokingShift,
    #[serde(skip)]
    ViewOrigin,
    #[serde(skip)]
    ViewMapping,
    /// The number of the first sample of the block of sound being drawn.
    SampleOffset,
    /// Width, height and 1.
    TargetSize,
    TargetSizeAndAspect,
    TargetAspect,
    /// 1 over the width and the height.
    TexelSize,
    ScreenSizeAndAspect,
    /// The aspect ratio and 1.
    SurfaceSize,
    ClearColour,
    /// The pointer while held, then the place of the press, negated after release.
    MousePress,
    /// The same, except that w is positive only in the frame of the press.
    MouseClick,
    /// In pixels, whether or not a button is held.
    Pointer,
    #[serde(rename = "pointer-from-0-to-1")]
    PointerFrom0To1,
    /// The same, except that it starts at 0 and not in the middle.
    PointerShare,
    /// 1 while the button is held.
    MouseButton,
    #[serde(rename = "pointer-from-minus-1-to-1")]
    PointerFromMinus1To1,
    /// Year, month, day and seconds.
    Date,
    #[serde(rename = "date-from-month-0")]
    DateFromMonth0,
}

/// A fact about the camera that the mouse turns around a model, or about that which the keys fly.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CameraSemantic {
    Position,
    Target,
    Distance,
    NearClip,
    FarClip,
    /// How far the model's bounding box reaches from the origin.
    ModelRadius,
    View,
    InverseView,
    Projection,
    InverseProjection,
    ViewProjection,
    /// From the world's directions to the camera's.
    ViewRotation,
    /// From the space of the flying camera to that of the world.
    Flight,
}

/// A uniform with one element for each of some samplers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SamplerUniform {
    #[serde(rename = "meaning")]
    pub semantic: SamplerSemantic,
    pub of: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SamplerSemantic {
    /// Width, height and depth; zero for a cubemap made from files.
    Size,
    /// Width, height, and the aspect ratio or a volume's depth.
    SizeAndAspect,
    Time,
    /// This and the next three are zero unless it is a clip.
    Duration,
    FrameRate,
    /// With the share of it that has passed.
    Frame,
    FrameCount,
    IsBound,
}

/// A buffer that comes into being when a shader declares a sampler for it that the pass leaves unbound.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ImpliedBuffer {
    /// How the sampler's name starts.
    pub sampler: String,
    /// With the rest of that name, the macro under which the same file fills it. With none, it keeps the last frame.
    #[serde(rename = "macro")]
    pub macro_name: Option<String>,
    #[serde(default)]
    pub is_float: bool,
    pub filter: Filter,
    /// What is done to it once it is filled.
    pub pyramid: Option<Pyramid>,
    pub flood: Option<Flood>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostKind {
    /// The stage of a pass that names none. It must cover the target.
    Vertex,
    /// The stage of a pass that names none.
    Fragment,
    Screen,
    Buffer,
    Cube,
    Sound,
    /// The vertex stage of a pass that draws a model and names none.
    Model,
}

/// The `main` of a stage that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub main: String,
    /// The user's function that it calls, and how messages show that function.
    pub calls: Option<String>,
    pub declaration: Option<String>,
    /// For a vertex stage: where a varying that it lacks would come from.
    pub advice: Option<String>,
    /// For a user's function that has another number of parameters.
    otherwise: Option<Box<Host>>,
}

impl Host {
    pub fn forms(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |host| host.otherwise.as_deref())
    }
}
