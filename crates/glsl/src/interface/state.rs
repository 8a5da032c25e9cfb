//! A pass's fixed-function state.

use serde::{Deserialize, Serialize};

/// How a pass draws and samples.
#[derive(Clone, Debug, Serialize)]
pub struct RenderState {
    /// How the vertices form primitives.
    pub topology: Topology,
    /// The blend. `None` for an opaque pass.
    pub blend: Option<Blend>,
    /// The depth test. `None` if the pass neither tests nor writes depth.
    pub depth: Option<DepthTest>,
    /// An entry for each texture that a stage reads.
    pub samplers: Vec<SamplerState>,
}

/// What one GLSL sampler is bound to.
#[derive(Clone, Debug, Serialize)]
pub struct SamplerState {
    /// The sampler's name in the shader.
    pub name: String,
    /// The name of the scene resource that the sampler reads. `None` if the sampler is unbound.
    pub resource: Option<String>,
    /// Which attachment of a buffer is read. The number after the last colour attachment means depth.
    pub attachment: usize,
    /// The sampling in effect: `mipmap` becomes `linear` where the code reads only the first level.
    #[serde(flatten)]
    pub sampling: Sampling,
}

/// How vertices form primitives, with OpenGL's names.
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
    /// The address mode for coordinates outside the texture.
    pub wrap: Wrap,
    /// The filter between texels.
    pub filter: Filter,
}

impl Sampling {
    /// Clamped and linear.
    pub const PLAIN: Self = Self { wrap: Wrap::Clamp, filter: Filter::Linear };
    /// The sampling of a sampler that nothing is bound to: clamped and nearest.
    pub const UNBOUND: Self = Self { wrap: Wrap::Clamp, filter: Filter::Nearest };
}

/// The address mode for coordinates outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

/// A texture filter. `Mipmap` is trilinear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

/// A blend factor. The source is the fragment's colour, and the target is the colour already in the attachment.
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

/// An additive blend equation. Each pair has the source's factor and then the target's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blend {
    /// The factors for red, green and blue.
    pub colour: [BlendFactor; 2],
    /// The factors for alpha.
    pub alpha: [BlendFactor; 2],
}

/// How a fragment's depth must compare with the stored depth to pass.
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
    /// Whether fragments that pass write their depth.
    pub writes: bool,
}
