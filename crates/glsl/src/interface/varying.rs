//! What flows into and out of a stage.

use serde::Serialize;

use super::Place;

/// In the order in which GLSL converts numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScalarType {
    /// Stored in a buffer as a 32-bit 0 or 1.
    Bool,
    /// 32 bits, with a sign.
    Int,
    /// 32 bits.
    Uint,
    /// 32 bits, whatever precision the source states.
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ValueType {
    /// Of each component.
    pub scalar: ScalarType,
    /// From 1 to 4.
    pub width: u8,
}

impl ValueType {
    pub const BOOL: Self = Self { scalar: ScalarType::Bool, width: 1 };
    pub const INT: Self = Self { scalar: ScalarType::Int, width: 1 };

    pub const fn floats(width: u8) -> Self {
        Self { scalar: ScalarType::Float, width }
    }
}

/// How a value varies across a primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum InterpolationMode {
    /// `smooth`.
    #[default]
    Perspective,
    /// `noperspective`.
    Linear,
    /// `flat`.
    Flat,
}

/// Where in a pixel a value is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum InterpolationSampling {
    /// With no qualifier.
    #[default]
    Centre,
    /// `centroid`.
    Centroid,
    /// `sample`. It is drawn as `centroid` is.
    Sample,
}

/// How a value gets from the vertices to a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Interpolation {
    /// Across the primitive.
    pub mode: InterpolationMode,
    /// Within the pixel.
    pub sampling: InterpolationSampling,
}

impl Interpolation {
    pub const FLAT: Self = Self { mode: InterpolationMode::Flat, sampling: InterpolationSampling::Centre };
}

/// A value that the pipeline supplies or takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SystemValue {
    /// `gl_VertexID`.
    VertexIndex,
    /// `gl_InstanceID`.
    InstanceIndex,
    /// `gl_Position`.
    ClipPosition,
    /// `gl_PointSize`.
    PointSize,
    /// `gl_FragCoord`.
    FragCoord,
    /// `gl_FrontFacing`.
    FrontFacing,
    /// `gl_PointCoord`.
    PointCoord,
    /// `gl_PrimitiveID`.
    PrimitiveIndex,
    /// `gl_FragDepth`.
    Depth,
    /// The colour for this attachment.
    Target(u32),
    /// `gl_NumWorkGroups`.
    WorkgroupCount,
    /// `gl_WorkGroupID`.
    WorkgroupId,
    /// `gl_LocalInvocationID`.
    LocalId,
    /// `gl_GlobalInvocationID`.
    GlobalId,
    /// `gl_LocalInvocationIndex`.
    LocalIndex,
}

/// The source's own name for a varying.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Label {
    /// Such as `uv` or `Surface.normal`.
    pub name: String,
    /// The element of an array or the column of a matrix, and otherwise 0.
    pub index: u32,
}

/// One scalar or vector. An array, a matrix or a block is listed part by part.
#[derive(Clone, Debug, Serialize)]
pub struct Varying {
    /// What the source calls it.
    pub label: Label,
    /// Absent for the user's own attributes and varyings.
    pub system: Option<SystemValue>,
    /// Its type.
    pub value: ValueType,
    /// Absent unless it passes between the stages, or the source states it.
    pub interpolation: Option<Interpolation>,
    /// Code that can run reads or writes the variable.
    pub used: bool,
    /// Where the pipeline carries it. Absent if it needs no place there.
    pub location: Option<u32>,
    /// Absent if the host declares it.
    pub declared: Option<Place>,
}
