//! The variables and constants that GLSL provides.

use crate::interface::Stage;
use crate::ir::types::Type;

pub const MAX_COLOUR_OUTPUTS: u32 = 8;

pub struct BuiltInVariable {
    pub name: &'static str,
    ty: &'static str,
    pub stage: Stage,
    pub is_output: bool,
}

impl BuiltInVariable {
    pub fn ty(&self) -> Type {
        let ty = Type::named(self.ty).expect("the table names real types");
        if self.name == "gl_FragData" { ty.array(MAX_COLOUR_OUTPUTS) } else { ty }
    }
}

const fn entry(name: &'static str, ty: &'static str, stage: Stage, is_output: bool) -> BuiltInVariable {
    BuiltInVariable { name, ty, stage, is_output }
}

pub const VARIABLES: [BuiltInVariable; 16] = [
    entry("gl_VertexID", "int", Stage::Vertex, false),
    entry("gl_InstanceID", "int", Stage::Vertex, false),
    entry("gl_Position", "vec4", Stage::Vertex, true),
    entry("gl_PointSize", "float", Stage::Vertex, true),
    entry("gl_FragCoord", "vec4", Stage::Fragment, false),
    entry("gl_FrontFacing", "bool", Stage::Fragment, false),
    entry("gl_PointCoord", "vec2", Stage::Fragment, false),
    entry("gl_PrimitiveID", "int", Stage::Fragment, false),
    entry("gl_FragColor", "vec4", Stage::Fragment, true),
    entry("gl_FragData", "vec4", Stage::Fragment, true),
    entry("gl_FragDepth", "float", Stage::Fragment, true),
    entry("gl_NumWorkGroups", "uvec3", Stage::Compute, false),
    entry("gl_WorkGroupID", "uvec3", Stage::Compute, false),
    entry("gl_LocalInvocationID", "uvec3", Stage::Compute, false),
    entry("gl_GlobalInvocationID", "uvec3", Stage::Compute, false),
    entry("gl_LocalInvocationIndex", "uint", Stage::Compute, false),
];

pub fn variable(name: &str) -> Option<&'static BuiltInVariable> {
    let name = match name {
        "gl_FragDepthEXT" => "gl_FragDepth",
        "gl_VertexIndex" => "gl_VertexID",
        "gl_InstanceIndex" => "gl_InstanceID",
        other => other,
    };
    VARIABLES.iter().find(|variable| variable.name == name)
}

/// Desktop GLSL names that need features which wgpu lacks, or state which no host can set up.
const UNAVAILABLE: &str = "gl_ClipDistance gl_CullDistance gl_HelperInvocation gl_Layer gl_ViewportIndex \
    gl_NumSamples gl_SampleID gl_SamplePosition gl_SampleMask gl_SampleMaskIn \
    interpolateAtCentroid interpolateAtSample interpolateAtOffset textureGatherOffsets textureSamples \
    anyInvocation allInvocations allInvocationsEqual packDouble2x32 unpackDouble2x32 noise1 noise2 noise3 noise4 \
    sampler2DRect sampler2DRectShadow sampler2DMS sampler2DMSArray samplerBuffer samplerExternalOES \
    imageBuffer image2DRect image2DMS imageSamples atomic_uint atomicCounter atomicCounterIncrement \
    atomicCounterDecrement memoryBarrierAtomicCounter \
    subpassInput subpassInputMS subpassLoad textureBuffer nonuniformEXT gl_ViewIndex \
    ftransform gl_Vertex gl_Normal gl_Color gl_SecondaryColor gl_FogCoord gl_FogFragCoord gl_TexCoord gl_ClipVertex \
    gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor gl_NormalScale gl_ClipPlane gl_Point gl_Fog \
    gl_FrontMaterial gl_BackMaterial gl_LightSource gl_LightModel gl_FrontLightProduct gl_BackLightProduct \
    gl_FrontLightModelProduct gl_BackLightModelProduct gl_TextureEnvColor";

/// The beginnings of more such names, from OpenGL's fixed-function state.
const UNAVAILABLE_FAMILIES: [&str; 7] = [
    "gl_MultiTexCoord",
    "gl_ModelView",
    "gl_ProjectionMatrix",
    "gl_TextureMatrix",
    "gl_NormalMatrix",
    "gl_EyePlane",
    "gl_ObjectPlane",
];

pub fn is_unavailable(name: &str) -> bool {
    UNAVAILABLE.split(' ').any(|known| known == name)
        || UNAVAILABLE_FAMILIES.iter().any(|start| name.starts_with(start))
}

/// The value of a built-in constant. The `gl_Max...` limits are values that every adapter reaches.
pub fn constant(name: &str) -> Option<i32> {
    Some(match name {
        "gl_BaseVertex" | "gl_BaseInstance" | "gl_DrawID" => 0,
        "gl_MaxDrawBuffers" => MAX_COLOUR_OUTPUTS as i32,
        "gl_MaxVertexAttribs" | "gl_MaxVertexOutputVectors" => 16,
        "gl_MaxTextureImageUnits" | "gl_MaxVertexTextureImageUnits" => 16,
        "gl_MaxCombinedTextureImageUnits" => 32,
        "gl_MaxVaryingVectors" | "gl_MaxFragmentInputVectors" => 15,
        "gl_MaxVertexUniformVectors" | "gl_MaxFragmentUniformVectors" => 1024,
        "gl_MinProgramTexelOffset" => -8,
        "gl_MaxProgramTexelOffset" => 7,
        _ => return None,
    })
}
