//! The `[grimoire]` table of a preset: what is needed to run a dialect's shaders, and not only to check them.

use std::collections::BTreeMap;

use grimoire_glsl::Version;
use grimoire_glsl::interface::{Filter, Stage};
use grimoire_glsl::low_level::Survey;
use grimoire_media::decode::SoundLayout;
use serde::{Deserialize, Serialize};

use super::{CandidateRules, Flood, HostFormat, LastFrame, ModelRules, Postprocessing, Pyramid, Sketch};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runtime {
    pub(super) version: Option<Version>,
    /// A shader that declares any of these uniforms is detected as this dialect.
    pub(super) detect_uniforms: Vec<String>,
    /// If set, detection also requires that the preprocessed shader has a `main` (true) or has none (false).
    pub(super) detect_main: Option<bool>,
    /// The stage of a shader file that is loaded without a scene.
    pub stage: Option<Stage>,
    /// Whether the last statement of that stage may lack its `;`.
    pub ends_last_statement: bool,
    /// The scene, in TOML, that surrounds a shader file that is loaded without a scene.
    pub scene: Option<String>,
    pub uniforms: BTreeMap<String, Semantic>,
    /// Uniforms with constant values.
    pub values: BTreeMap<String, Vec<f64>>,
    /// Values for uniforms that the shader does not initialise.
    pub defaults: BTreeMap<String, Vec<f64>>,
    pub sampler_uniforms: BTreeMap<String, SamplerUniform>,
    /// The semantic of a uniform whose name is a sampler's name followed by this suffix.
    pub sampler_suffixes: BTreeMap<String, SamplerSemantic>,
    /// Struct uniforms with the fields `sampler`, `size`, `time` and `loaded`, each with the sampler that it describes.
    pub sampler_structs: BTreeMap<String, String>,
    /// The host's samplers, by texture unit. OpenGL leaves every other sampler on the first unit.
    pub texture_units: Vec<String>,
    pub buffers: Vec<ImpliedBuffer>,
    /// Whether a comment after an unbound sampler names a picture to bind.
    pub pictures_in_comments: bool,
    pub(super) hosts: BTreeMap<MainKind, HostMain>,
    #[serde(rename = "claims")]
    pub candidate_rules: Option<CandidateRules>,
    /// The file format of the part of a shader that is not GLSL.
    pub reader: Option<HostFormat>,
    /// The prefixes of the preprocessor directives that belong to that format.
    pub directives: Vec<String>,
    /// Whether a fragment shader without `main` is taken as the body of `main`.
    pub may_be_body: bool,
    /// The clear colour, which shows where a shader discards.
    pub clear: Option<[f64; 4]>,
    pub last_frame: Option<LastFrame>,
    /// Uniforms that hold the level of the scene's sound.
    pub levels: Vec<String>,
    /// The texture layout of a sound that is given as an input file.
    pub sound_layout: Option<SoundLayout>,
    pub camera: BTreeMap<String, CameraSemantic>,
    pub model: Option<ModelRules>,
    pub postprocessing: Option<Postprocessing>,
    pub sketch: Option<Sketch>,
    /// The function of the prelude that gives each of these attributes and uniforms its value.
    pub computed: BTreeMap<String, String>,
    /// Whether a shader may assign to varyings and to `gl_FragCoord`.
    pub writable_inputs: bool,
}

impl Runtime {
    /// Whether the host adds passes, resources or state to a pass, so that the pass must be expanded.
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
            || self.sketch.is_some()
    }

    /// Whether a stage declares a matrix that the host computes.
    pub fn gives_matrix_to(&self, stage: &Survey) -> bool {
        stage.uniforms.iter().any(|uniform| uniform.ty == "mat4" && self.computed.contains_key(&uniform.name))
    }

    /// Whether a vertex shader is written for this host's sketches.
    pub fn takes_vertex_shader(&self, vertex: &Survey) -> bool {
        let Some(sketch) = &self.sketch else { return false };
        let knows_all = || {
            self.gives_matrix_to(vertex) && vertex.inputs.iter().all(|name| self.computed.contains_key(name))
        };
        sketch.positions.iter().any(|name| vertex.inputs.contains(name))
            && (!sketch.needs_matrix || knows_all())
    }
}

/// What a built-in uniform holds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Semantic {
    Time,
    TimeDelta,
    /// Like `TimeDelta`, but 0 in the first frame.
    #[serde(rename = "time-delta-from-0")]
    TimeDeltaFrom0,
    /// A triangle wave: rises from 0 to 1 in one second, and falls back in the next.
    Sweep,
    Frame,
    #[serde(rename = "frame-from-1")]
    FrameFrom1,
    FrameRate,
    SampleRate,
    VertexCount,
    CubeFace,
    #[serde(skip_deserializing)]
    ProvokingShift,
    #[serde(skip_deserializing)]
    ViewOrigin,
    #[serde(skip_deserializing)]
    ViewMapping,
    /// The sub-pixel offset of a sample.
    #[serde(skip_deserializing)]
    PixelOffset,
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
    /// xy is the pointer while the button is held. zw is where the button was pressed, negated after release.
    MousePress,
    /// Like `MousePress`, but w is positive only in the frame of the press.
    MouseClick,
    /// In pixels, whether or not a button is held.
    Pointer,
    #[serde(rename = "pointer-from-0-to-1")]
    PointerFrom0To1,
    /// Like `PointerFrom0To1`, but the initial position is 0 and not the centre.
    PointerShare,
    /// 1 while the button is held.
    MouseButton,
    #[serde(rename = "pointer-from-minus-1-to-1")]
    PointerFromMinus1To1,
    /// A terminal's cursor: its upper left corner and its size, in pixels.
    Cursor,
    PreviousCursor,
    /// The value that `Time` had when the cursor last changed.
    CursorChangeTime,
    /// Year, month, day and seconds.
    Date,
    #[serde(rename = "date-from-month-0")]
    DateFromMonth0,
}

/// What a camera uniform holds. The mouse orbits one camera around a model, and the keys fly a second camera.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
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
    /// Rotates directions from world space to view space.
    ViewRotation,
    /// Transforms from the flying camera's space to world space.
    Flight,
}

/// An array uniform with an element for each of the samplers in `of`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SamplerUniform {
    #[serde(rename = "meaning")]
    pub semantic: SamplerSemantic,
    pub of: Vec<String>,
}

/// What a uniform that describes a sampler's resource holds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SamplerSemantic {
    /// Width, height and depth; zero for a cubemap made from files.
    Size,
    /// Width, height, and the aspect ratio or a volume's depth.
    SizeAndAspect,
    Time,
    /// `Duration`, `FrameRate`, `Frame` and `FrameCount` are zero unless the resource is a clip.
    Duration,
    FrameRate,
    /// The frame's index, with the elapsed part of the frame as a fraction.
    Frame,
    FrameCount,
    IsBound,
}

/// A buffer that the host creates when a shader declares a matching sampler and the pass leaves that sampler unbound.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ImpliedBuffer {
    /// The prefix of the sampler's name.
    pub sampler: String,
    /// The prefix of the macro under which the same file fills the buffer. The rest of the sampler's name completes the
    /// macro's name. With `None`, the buffer holds the last frame.
    #[serde(rename = "macro")]
    pub macro_name: Option<String>,
    #[serde(default)]
    pub is_float: bool,
    pub filter: Filter,
    /// `pyramid` and `flood` process the buffer after it is filled.
    pub pyramid: Option<Pyramid>,
    pub flood: Option<Flood>,
}

/// Which of a dialect's default `main` functions a stage needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MainKind {
    /// The vertex stage of a pass without a vertex shader. The stage must cover the target.
    Vertex,
    /// The fragment stage of a pass without a fragment shader.
    Fragment,
    Screen,
    Buffer,
    Cube,
    Sound,
    /// The vertex stage of a pass that draws a model without a vertex shader.
    Model,
}

/// The `main` that a host provides for a stage that has no `main`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostMain {
    pub main: String,
    /// The name of the user's function that `main` calls, and that function's declaration for messages.
    pub calls: Option<String>,
    pub declaration: Option<String>,
    /// For a vertex stage: a note for the error that the stage does not write a varying.
    pub advice: Option<String>,
    /// An alternative `main`, for a user's function with a different number of parameters.
    otherwise: Option<Box<HostMain>>,
}

impl HostMain {
    pub fn forms(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |host| host.otherwise.as_deref())
    }
}
