//! The functions, variables and constants that GLSL provides.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::tree::Direction;
use super::types::{Sampler, Scalar, Shape, Type};
use crate::interface::Stage;

/// Names, then their forms, each as a result and its parameters. `F`, `I`, `U` and `B` are floats, ints,
/// uints and bools of one common width; with a `v` that width is at least 2. `&` marks an output.
const FUNCTIONS: &[(&str, &str)] = &[
    ("radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh", "F F"),
    ("exp log exp2 log2 sqrt inversesqrt floor ceil trunc round roundEven fract normalize", "F F"),
    ("dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse", "F F"),
    ("atan", "F F, F F F"),
    ("pow reflect", "F F F"),
    ("abs sign", "F F, I I"),
    ("mod", "F F F, F F float"),
    ("modf", "F F &F"),
    ("min max", "F F F, F F float, I I I, I I int, U U U, U U uint"),
    ("clamp", "F F F F, F F float float, I I I I, I I int int, U U U U, U U uint uint"),
    ("mix", "F F F F, F F F float, F F F B, I I I B, U U U B, B B B B"),
    ("step", "F F F, F float F"),
    ("smoothstep", "F F F F, F float float F"),
    ("isnan isinf", "B F"),
    ("floatBitsToInt", "I F"),
    ("floatBitsToUint", "U F"),
    ("intBitsToFloat", "F I"),
    ("uintBitsToFloat", "F U"),
    ("fma faceforward", "F F F F"),
    ("frexp", "F F &I"),
    ("ldexp", "F F I"),
    ("packSnorm2x16 packUnorm2x16 packHalf2x16", "uint vec2"),
    ("packSnorm4x8 packUnorm4x8", "uint vec4"),
    ("unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16", "vec2 uint"),
    ("unpackSnorm4x8 unpackUnorm4x8", "vec4 uint"),
    ("length", "float F"),
    ("distance dot", "float F F"),
    ("cross", "vec3 vec3 vec3"),
    ("refract", "F F F float"),
    ("determinant", "float mat2, float mat3, float mat4"),
    ("inverse", "mat2 mat2, mat3 mat3, mat4 mat4"),
    ("lessThan lessThanEqual greaterThan greaterThanEqual", "Bv Fv Fv, Bv Iv Iv, Bv Uv Uv"),
    ("equal notEqual", "Bv Fv Fv, Bv Iv Iv, Bv Uv Uv, Bv Bv Bv"),
    ("any all", "bool Bv"),
    ("not", "Bv Bv"),
    ("uaddCarry usubBorrow", "U U U &U"),
    ("umulExtended", "void U U &U &U"),
    ("imulExtended", "void I I &I &I"),
    ("bitfieldExtract", "I I int int, U U int int"),
    ("bitfieldInsert", "I I I int int, U U U int int"),
    ("bitfieldReverse", "I I, U U"),
    ("bitCount findLSB findMSB", "I I, I U"),
    // The forms of these follow from their arguments.
    ("transpose outerProduct matrixCompMult", ""),
    ("texture textureLod textureGrad textureOffset textureLodOffset textureGradOffset", ""),
    (
        "textureProj textureProjLod textureProjGrad textureProjOffset textureProjLodOffset textureProjGradOffset",
        "",
    ),
    ("texelFetch texelFetchOffset textureSize textureQueryLevels textureQueryLod", ""),
    ("textureGather textureGatherOffset", ""),
];

type Forms = Vec<Vec<&'static str>>;

static BY_NAME: LazyLock<HashMap<&'static str, Forms>> = LazyLock::new(|| {
    let parse =
        |forms: &'static str| forms.split_terminator(", ").map(|form| form.split(' ').collect()).collect();
    FUNCTIONS
        .iter()
        .flat_map(|&(names, forms)| names.split(' ').map(move |name| (name, parse(forms))))
        .collect()
});

#[derive(Clone)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<(Type, Direction)>,
}

impl Signature {
    fn new(result: Type, parameters: impl IntoIterator<Item = Type>) -> Self {
        Self { result, parameters: parameters.into_iter().map(|ty| (ty, Direction::In)).collect() }
    }
}

pub fn function_names() -> impl Iterator<Item = &'static str> {
    BY_NAME.keys().copied()
}

/// Today's name for a function, which may be written as in ES 1.00: `texture2DLodEXT` is `textureLod`.
pub fn function(name: &str) -> Option<&'static str> {
    let known = |name: &str| BY_NAME.get_key_value(name).map(|(&name, _)| name);
    known(name).or_else(|| {
        let rest = ["texture2D", "texture3D", "textureCube"].iter().find_map(|old| name.strip_prefix(old))?;
        known(&format!("texture{}", rest.trim_end_matches("EXT").trim_end_matches("ARB")))
    })
}

pub fn writes_argument(name: &str, position: usize) -> bool {
    BY_NAME[name].first().and_then(|form| form.get(position + 1)).is_some_and(|word| word.starts_with('&'))
}

pub fn is_derivative(name: &str) -> bool {
    name.starts_with("dFd") || name.starts_with("fwidth")
}

/// The forms of a function that come into question for these arguments.
pub fn signatures(name: &str, arguments: &[&Type]) -> Vec<Signature> {
    let matrix = |columns, rows| Type::Matrix { columns, rows };
    match (name, arguments) {
        ("transpose", &[&Type::Matrix { columns, rows }]) => {
            vec![Signature::new(matrix(rows, columns), [matrix(columns, rows)])]
        }
        ("outerProduct", &[&Type::Vector(_, rows @ 2..), &Type::Vector(_, columns @ 2..)]) => {
            vec![Signature::new(matrix(columns, rows), [Type::vec(rows), Type::vec(columns)])]
        }
        ("matrixCompMult", &[&Type::Matrix { columns, rows }, ..]) => {
            vec![Signature::new(matrix(columns, rows), vec![matrix(columns, rows); 2])]
        }
        (_, [Type::Sampler(sampler), ..]) if name.starts_with("tex") => texture_signatures(name, *sampler),
        _ if name.starts_with("tex") => texture_signatures(name, Sampler::of(Shape::Plane)),
        _ => BY_NAME[name].iter().map(|form| instantiate(form, arguments)).collect(),
    }
}

fn instantiate(form: &[&str], arguments: &[&Type]) -> Signature {
    let generic = |word: &str| match word.trim_start_matches('&').as_bytes()[0] {
        b'F' => Some(Scalar::Float),
        b'I' => Some(Scalar::Int),
        b'U' => Some(Scalar::Uint),
        b'B' => Some(Scalar::Bool),
        _ => None,
    };
    let first_generic = form[1..].iter().zip(arguments).find(|(word, _)| generic(word).is_some());
    let width = first_generic.map_or(1, |(_, ty)| ty.width()).max(if form[1].ends_with('v') { 2 } else { 1 });
    let ty =
        |word: &str| generic(word).map(|scalar| Type::Vector(scalar, width)).or_else(|| Type::named(word));
    let ty = |word: &str| ty(word).expect("the table names real types");
    let direction = |word: &str| if word.starts_with('&') { Direction::Out } else { Direction::In };
    Signature {
        result: ty(form[0]),
        parameters: form[1..].iter().map(|word| (ty(word), direction(word))).collect(),
    }
}

fn texture_signatures(name: &str, sampler: Sampler) -> Vec<Signature> {
    let (axes, is_cube) = (sampler.axes(), sampler.shape == Shape::Cube);
    let ints = |width| Type::Vector(Scalar::Int, width);
    let addressed = axes + u8::from(sampler.is_array);
    let texel = if sampler.is_shadow { Type::FLOAT } else { Type::Vector(sampler.scalar, 4) };
    let offset = name.ends_with("Offset").then(|| ints(axes));
    let form = |result: &Type, rest: &[Type], last: Option<Type>| {
        let given = std::iter::once(Type::Sampler(sampler)).chain(rest.iter().cloned());
        Signature::new(result.clone(), given.chain(offset.clone()).chain(last))
    };
    let is_flat_only = offset.is_some() || name.contains("Proj") || name.starts_with("texel");
    match name {
        _ if is_cube && is_flat_only => Vec::new(),
        "textureSize" => vec![form(&ints(addressed - u8::from(is_cube)), &[Type::INT], None)],
        "textureQueryLevels" => vec![form(&Type::INT, &[], None)],
        "textureQueryLod" if is_cube => Vec::new(),
        "textureQueryLod" => vec![form(&Type::vec(2), &[Type::vec(axes)], None)],
        "texelFetch" | "texelFetchOffset" => vec![form(&texel, &[ints(addressed), Type::INT], None)],
        "textureGather" | "textureGatherOffset" if sampler != Sampler::of(Shape::Plane) => Vec::new(),
        "textureGather" | "textureGatherOffset" => {
            [None, Some(Type::INT)].map(|component| form(&texel, &[Type::vec(2)], component)).into()
        }
        _ => {
            let is_projective = name.contains("Proj");
            let narrowest = (addressed + u8::from(sampler.is_shadow) + u8::from(is_projective)).min(4);
            let widths = std::iter::once(narrowest).chain((is_projective && narrowest < 4).then_some(4));
            let level = match () {
                () if name.contains("Lod") => vec![Type::FLOAT],
                () if name.contains("Grad") => vec![Type::vec(axes); 2],
                () => Vec::new(),
            };
            let mut forms = Vec::new();
            for width in widths {
                let rest = [vec![Type::vec(width)], level.clone()].concat();
                forms.push(form(&texel, &rest, None));
                forms.extend(level.is_empty().then(|| form(&texel, &rest, Some(Type::FLOAT))));
            }
            forms
        }
    }
}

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

pub const VARIABLES: [BuiltInVariable; 11] = [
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

/// Names of desktop GLSL for what no scene can set up, or what wgpu lacks.
const UNAVAILABLE: &str = "gl_ClipDistance gl_CullDistance gl_HelperInvocation gl_Layer gl_ViewportIndex \
    gl_NumSamples gl_SampleID gl_SamplePosition gl_SampleMask gl_SampleMaskIn \
    interpolateAtCentroid interpolateAtSample interpolateAtOffset textureGatherOffsets textureSamples \
    anyInvocation allInvocations allInvocationsEqual packDouble2x32 unpackDouble2x32 noise1 noise2 noise3 noise4 \
    sampler2DRect sampler2DRectShadow sampler2DMS sampler2DMSArray samplerBuffer samplerExternalOES \
    image1D image2D image3D imageCube iimage2D uimage2D imageLoad imageStore imageSize atomic_uint";

pub fn is_unavailable(name: &str) -> bool {
    UNAVAILABLE.split(' ').any(|known| known == name)
}

/// The limits are values that every adapter reaches.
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
