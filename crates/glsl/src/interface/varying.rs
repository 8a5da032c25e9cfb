//! What flows into and out of a stage.

use serde::Serialize;

use super::Place;

/// A component type. The variants are in the order of GLSL's implicit conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScalarType {
    /// Stored in a buffer as a 32-bit 0 or 1.
    Bool,
    /// A signed 32-bit integer.
    Int,
    /// An unsigned 32-bit integer.
    Uint,
    /// A 32-bit float, whatever precision the source states.
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ValueType {
    /// The type of each component.
    pub scalar: ScalarType,
    /// The number of components, from 1 to 4.
    pub width: u8,
}

impl ValueType {
    /// `bool`.
    pub const BOOL: Self = Self { scalar: ScalarType::Bool, width: 1 };
    /// `int`.
    pub const INT: Self = Self { scalar: ScalarType::Int, width: 1 };

    /// `float`, `vec2`, `vec3` or `vec4`.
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

/// Where in a pixel a varying is evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum InterpolationSampling {
    /// With no qualifier.
    #[default]
    Centre,
    /// `centroid`.
    Centroid,
    /// `sample`, which is compiled as `centroid`.
    Sample,
}

/// How a value gets from the vertices to a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Interpolation {
    /// How the value varies across the primitive.
    pub mode: InterpolationMode,
    /// Where in the pixel the value is evaluated.
    pub sampling: InterpolationSampling,
}

impl Interpolation {
    /// `flat`.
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

/// A varying's name in the source.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Label {
    /// The name, such as `uv` or `Surface.normal`.
    pub name: String,
    /// The element of an array or the column of a matrix, and otherwise 0.
    pub index: u32,
}

/// An input or an output that is a scalar or a vector. An array, a matrix or a block is listed part by part.
#[derive(Clone, Debug, Serialize)]
pub struct Varying {
    /// The name in the source.
    pub label: Label,
    /// Which built-in value this is. `None` for the user's own attributes and varyings.
    pub system: Option<SystemValue>,
    /// The type.
    pub value: ValueType,
    /// The interpolation. `None` unless the value passes between the stages, or the source states one.
    pub interpolation: Option<Interpolation>,
    /// Whether reachable code reads or writes the variable.
    pub used: bool,
    /// The location in the pipeline. `None` for a built-in value or an unused variable that needs no location.
    pub location: Option<u32>,
    /// Where the variable is declared. `None` if it is built in or the host declares it.
    pub declared: Option<Place>,
}
