//! A pass's fixed state.

use serde::{Deserialize, Serialize};

/// How a pass draws and samples.
#[derive(Clone, Debug, Serialize)]
pub struct RenderState {
    /// How its vertices are joined.
    pub topology: Topology,
    /// Absent for an opaque pass.
    pub blend: Option<Blend>,
    /// Absent if it neither tests nor writes depth.
    pub depth: Option<DepthTest>,
    /// One for each texture that a stage reads.
    pub samplers: Vec<SamplerState>,
}

/// What one GLSL sampler is bound to.
#[derive(Clone, Debug, Serialize)]
pub struct SamplerState {
    /// Its name in the shader.
    pub name: String,
    /// The scene's name for what it reads. Absent if it is unbound.
    pub resource: Option<String>,
    /// Of a buffer. The one after the last colour is depth.
    pub attachment: usize,
    /// As it is bound: `mipmap` becomes `linear` where the code reads only the first level.
    #[serde(flatten)]
    pub sampling: Sampling,
}

/// How OpenGL would join a pass's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Sampling {
    /// Outside it.
    pub wrap: Wrap,
    /// Between its texels.
    pub filter: Filter,
}

impl Sampling {
    pub const PLAIN: Self = Self { wrap: Wrap::Clamp, filter: Filter::Linear };
    pub const UNBOUND: Self = Self { wrap: Wrap::Clamp, filter: Filter::Nearest };
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

/// What lies between texels. `Mipmap` is trilinear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

/// A weight in a blend. The source is the new value, and the target the one that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum BlendFactor {
    Zero,
    One,
    SourceColour,
    OneMinusSourceColour,
    TargetColour,
    OneMinusTargetColour,
    SourceAlpha,
    OneMinusSourceAlpha,
    TargetAlpha,
    OneMinusTargetAlpha,
}

/// A weighted sum. Each pair weighs the new value and then the one in the target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blend {
    /// For red, green and blue.
    pub colour: [BlendFactor; 2],
    /// For alpha.
    pub alpha: [BlendFactor; 2],
}

/// When a fragment's depth passes, against the one in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// The depth test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DepthTest {
    /// Which fragments pass.
    pub comparison: Comparison,
    /// Those that pass store their depth.
    pub writes: bool,
}
