//! Every built-in function, with all that the compiler knows of it.

use super::LookupKind::{self, *};
use super::folding::Folding::{AllFloats, AllValues, EachFloat, EachValue, Never};
use super::folding::*;
use super::{Derivatives, Forms, FunctionInfo, Lookup, MemoryAccess, Signature, signatures};
use crate::ir::types::Type;
use crate::ir::value::Value::{Bool, Float, Uint};

const EXTREME: &str = "F F F, F F float, I I I, I I int, U U U, U U uint";
const CLAMP: &str = "F F F F, F F float float, I I I I, I I int int, U U U U, U U uint uint";
const ORDERING: &str = "Bv Fv Fv, Bv Iv Iv, Bv Uv Uv";
const EQUALITY: &str = "Bv Fv Fv, Bv Iv Iv, Bv Uv Uv, Bv Bv Bv";
const DETERMINANT: &str = "float mat2, float mat3, float mat4";

const fn pure(name: &'static str, forms: &'static str, folding: Folding) -> FunctionInfo {
    FunctionInfo { name, forms: Forms::Listed(forms), folding, derivatives: Derivatives::Unused, outputs: 0 }
}

const fn of_matrices(
    name: &'static str,
    form: fn(&[&Type]) -> Option<Signature>,
    folding: Folding,
) -> FunctionInfo {
    FunctionInfo { forms: Forms::OfMatrices(form), ..pure(name, "", folding) }
}

const fn with_outputs(name: &'static str, forms: &'static str, outputs: usize) -> FunctionInfo {
    FunctionInfo { outputs, ..pure(name, forms, Never) }
}

const fn derivative(name: &'static str) -> FunctionInfo {
    FunctionInfo { derivatives: Derivatives::Needed, ..pure(name, "F F", EachFloat(|_| 0.0)) }
}

const fn texture(name: &'static str, lookup: Lookup) -> FunctionInfo {
    let derivatives = match lookup.access {
        Sample => Derivatives::Wanted,
        QueryLevel => Derivatives::Needed,
        _ => Derivatives::Unused,
    };
    FunctionInfo { forms: Forms::Texture(lookup), derivatives, ..pure(name, "", Never) }
}

const fn memory(name: &'static str, access: MemoryAccess) -> FunctionInfo {
    FunctionInfo { forms: Forms::Memory(access), ..pure(name, "", Never) }
}

impl Lookup {
    const fn of(access: LookupKind) -> Self {
        Self { access, is_projective: false, has_offset: false }
    }

    const fn projected(self) -> Self {
        Self { is_projective: true, ..self }
    }

    const fn offset(self) -> Self {
        Self { has_offset: true, ..self }
    }
}

macro_rules! functions {
    ($($variant:ident = $entry:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BuiltIn {
            $($variant),*
        }

        impl BuiltIn {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn entry(self) -> &'static FunctionInfo {
                static ENTRIES: &[FunctionInfo] = &[$($entry),*];
                &ENTRIES[self as usize]
            }
        }
    };
}

functions! {
    Radians = pure("radians", "F F", EachFloat(|x| x[0].to_radians()));
    Degrees = pure("degrees", "F F", EachFloat(|x| x[0].to_degrees()));
    Sin = pure("sin", "F F", EachFloat(|x| x[0].sin()));
    Cos = pure("cos", "F F", EachFloat(|x| x[0].cos()));
    Tan = pure("tan", "F F", EachFloat(|x| x[0].tan()));
    Asin = pure("asin", "F F", EachFloat(|x| x[0].asin()));
    Acos = pure("acos", "F F", EachFloat(|x| x[0].acos()));
    Sinh = pure("sinh", "F F", EachFloat(|x| x[0].sinh()));
    Cosh = pure("cosh", "F F", EachFloat(|x| x[0].cosh()));
    Tanh = pure("tanh", "F F", EachFloat(|x| x[0].tanh()));
    Asinh = pure("asinh", "F F", EachFloat(|x| x[0].asinh()));
    Acosh = pure("acosh", "F F", EachFloat(|x| x[0].acosh()));
    Atanh = pure("atanh", "F F", EachFloat(|x| x[0].atanh()));
    Exp = pure("exp", "F F", EachFloat(|x| x[0].exp()));
    Log = pure("log", "F F", EachFloat(|x| x[0].ln()));
    Exp2 = pure("exp2", "F F", EachFloat(|x| x[0].exp2()));
    Log2 = pure("log2", "F F", EachFloat(|x| x[0].log2()));
    Sqrt = pure("sqrt", "F F", EachFloat(|x| x[0].sqrt()));
    Inversesqrt = pure("inversesqrt", "F F", EachFloat(|x| x[0].sqrt().recip()));
    Floor = pure("floor", "F F", EachFloat(|x| x[0].floor()));
    Ceil = pure("ceil", "F F", EachFloat(|x| x[0].ceil()));
    Trunc = pure("trunc", "F F", EachFloat(|x| x[0].trunc()));
    Round = pure("round", "F F", EachFloat(|x| x[0].round_ties_even()));
    RoundEven = pure("roundEven", "F F", EachFloat(|x| x[0].round_ties_even()));
    Fract = pure("fract", "F F", EachFloat(|x| x[0] - x[0].floor()));
    Atan = pure("atan", "F F, F F F", EachFloat(|x| if x.len() == 1 { x[0].atan() } else { x[0].atan2(x[1]) }));
    Pow = pure("pow", "F F F", EachFloat(|x| x[0].powf(x[1])));
    Mod = pure("mod", "F F F, F F float", EachFloat(|x| x[0] - x[1] * (x[0] / x[1]).floor()));
    Step = pure("step", "F F F, F float F", EachFloat(|x| f32::from(x[1] >= x[0])));
    Smoothstep = pure("smoothstep", "F F F F, F float float F", EachFloat(smoothstep));
    Fma = pure("fma", "F F F F", EachFloat(|x| x[0].mul_add(x[1], x[2])));
    Ldexp = pure("ldexp", "F F I", EachFloat(|x| x[0] * x[1].exp2()));

    Abs = pure("abs", "F F, I I", EachValue(abs));
    Sign = pure("sign", "F F, I I", EachValue(sign));
    Min = pure("min", EXTREME, EachValue(|x| min(x[0], x[1])));
    Max = pure("max", EXTREME, EachValue(|x| max(x[0], x[1])));
    Clamp = pure("clamp", CLAMP, EachValue(|x| min(max(x[0], x[1]), x[2])));
    Mix = pure("mix", "F F F F, F F F float, F F F B, I I I B, U U U B, B B B B", EachValue(mix));
    Isnan = pure("isnan", "B F", EachValue(|x| Bool(x[0].as_float().is_nan())));
    Isinf = pure("isinf", "B F", EachValue(|x| Bool(x[0].as_float().is_infinite())));
    LessThan = pure("lessThan", ORDERING, EachValue(|x| Bool(x[0] < x[1])));
    LessThanEqual = pure("lessThanEqual", ORDERING, EachValue(|x| Bool(x[0] <= x[1])));
    GreaterThan = pure("greaterThan", ORDERING, EachValue(|x| Bool(x[0] > x[1])));
    GreaterThanEqual = pure("greaterThanEqual", ORDERING, EachValue(|x| Bool(x[0] >= x[1])));
    Equal = pure("equal", EQUALITY, EachValue(|x| Bool(x[0] == x[1])));
    NotEqual = pure("notEqual", EQUALITY, EachValue(|x| Bool(x[0] != x[1])));
    Not = pure("not", "Bv Bv", EachValue(|x| Bool(!x[0].as_bool())));
    Any = pure("any", "bool Bv", AllValues(|x| vec![Bool(x.contains(&Bool(true)))]));
    All = pure("all", "bool Bv", AllValues(|x| vec![Bool(!x.contains(&Bool(false)))]));

    FloatBitsToInt = pure("floatBitsToInt", "I F", EachValue(|x| Uint(x[0].as_float().to_bits())));
    FloatBitsToUint = pure("floatBitsToUint", "U F", EachValue(|x| Uint(x[0].as_float().to_bits())));
    IntBitsToFloat = pure("intBitsToFloat", "F I", EachValue(|x| Float(f32::from_bits(x[0].as_uint()))));
    UintBitsToFloat = pure("uintBitsToFloat", "F U", EachValue(|x| Float(f32::from_bits(x[0].as_uint()))));
    BitfieldExtract = pure("bitfieldExtract", "I I int int, U U int int", EachValue(extract_field));
    BitfieldInsert = pure("bitfieldInsert", "I I I int int, U U U int int", EachValue(insert_field));
    BitfieldReverse = pure("bitfieldReverse", "I I, U U", EachValue(|x| Uint(x[0].as_uint().reverse_bits())));
    BitCount = pure("bitCount", "I I, I U", EachValue(|x| Uint(x[0].as_uint().count_ones())));
    FindLsb = pure("findLSB", "I I, I U", EachValue(lowest_bit));
    FindMsb = pure("findMSB", "I I, I U", EachValue(highest_bit));
    PackSnorm2x16 = pure("packSnorm2x16", "uint vec2", AllValues(|x| pack(PackedFormat::Signed, x)));
    PackUnorm2x16 = pure("packUnorm2x16", "uint vec2", AllValues(|x| pack(PackedFormat::Unsigned, x)));
    PackHalf2x16 = pure("packHalf2x16", "uint vec2", AllValues(|x| pack(PackedFormat::Half, x)));
    PackSnorm4x8 = pure("packSnorm4x8", "uint vec4", AllValues(|x| pack(PackedFormat::Signed, x)));
    PackUnorm4x8 = pure("packUnorm4x8", "uint vec4", AllValues(|x| pack(PackedFormat::Unsigned, x)));
    UnpackSnorm2x16 = pure("unpackSnorm2x16", "vec2 uint", AllValues(|x| unpack(PackedFormat::Signed, x[0], 2)));
    UnpackUnorm2x16 = pure("unpackUnorm2x16", "vec2 uint", AllValues(|x| unpack(PackedFormat::Unsigned, x[0], 2)));
    UnpackHalf2x16 = pure("unpackHalf2x16", "vec2 uint", AllValues(|x| unpack(PackedFormat::Half, x[0], 2)));
    UnpackSnorm4x8 = pure("unpackSnorm4x8", "vec4 uint", AllValues(|x| unpack(PackedFormat::Signed, x[0], 4)));
    UnpackUnorm4x8 = pure("unpackUnorm4x8", "vec4 uint", AllValues(|x| unpack(PackedFormat::Unsigned, x[0], 4)));

    Length = pure("length", "float F", AllFloats(|x, _| vec![dot(&x[0], &x[0]).sqrt()]));
    Distance = pure("distance", "float F F", AllFloats(|x, _| vec![distance(&x[0], &x[1])]));
    Dot = pure("dot", "float F F", AllFloats(|x, _| vec![dot(&x[0], &x[1])]));
    Normalize = pure("normalize", "F F", AllFloats(|x, _| normalize(&x[0])));
    Cross = pure("cross", "vec3 vec3 vec3", AllFloats(|x, _| cross(&x[0], &x[1])));
    Faceforward = pure("faceforward", "F F F F", AllFloats(|x, _| face_forward(&x[0], &x[1], &x[2])));
    Reflect = pure("reflect", "F F F", AllFloats(|x, _| reflect(&x[0], &x[1])));
    Refract = pure("refract", "F F F float", AllFloats(|x, _| refract(&x[0], &x[1], x[2][0])));
    Determinant = pure("determinant", DETERMINANT, AllFloats(|x, _| vec![determinant(&x[0])]));
    Inverse = pure("inverse", "mat2 mat2, mat3 mat3, mat4 mat4", AllFloats(|x, rows| inverse(&x[0], rows)));
    Transpose = of_matrices("transpose", signatures::transpose, AllFloats(|x, rows| transpose(&x[0], rows)));
    OuterProduct = of_matrices("outerProduct", signatures::outer_product, AllFloats(|x, _| outer_product(&x[0], &x[1])));
    MatrixCompMult = of_matrices("matrixCompMult", signatures::componentwise_product, EachFloat(|x| x[0] * x[1]));

    Modf = with_outputs("modf", "F F F", 1);
    Frexp = with_outputs("frexp", "F F I", 1);
    UaddCarry = with_outputs("uaddCarry", "U U U U", 1);
    UsubBorrow = with_outputs("usubBorrow", "U U U U", 1);
    UmulExtended = with_outputs("umulExtended", "void U U U U", 2);
    ImulExtended = with_outputs("imulExtended", "void I I I I", 2);

    Dfdx = derivative("dFdx");
    Dfdy = derivative("dFdy");
    Fwidth = derivative("fwidth");
    DfdxFine = derivative("dFdxFine");
    DfdyFine = derivative("dFdyFine");
    FwidthFine = derivative("fwidthFine");
    DfdxCoarse = derivative("dFdxCoarse");
    DfdyCoarse = derivative("dFdyCoarse");
    FwidthCoarse = derivative("fwidthCoarse");

    Texture = texture("texture", Lookup::of(Sample));
    TextureLod = texture("textureLod", Lookup::of(SampleAtLevel));
    TextureGrad = texture("textureGrad", Lookup::of(SampleWithGradients));
    TextureOffset = texture("textureOffset", Lookup::of(Sample).offset());
    TextureLodOffset = texture("textureLodOffset", Lookup::of(SampleAtLevel).offset());
    TextureGradOffset = texture("textureGradOffset", Lookup::of(SampleWithGradients).offset());
    TextureProj = texture("textureProj", Lookup::of(Sample).projected());
    TextureProjLod = texture("textureProjLod", Lookup::of(SampleAtLevel).projected());
    TextureProjGrad = texture("textureProjGrad", Lookup::of(SampleWithGradients).projected());
    TextureProjOffset = texture("textureProjOffset", Lookup::of(Sample).projected().offset());
    TextureProjLodOffset = texture("textureProjLodOffset", Lookup::of(SampleAtLevel).projected().offset());
    TextureProjGradOffset = texture("textureProjGradOffset", Lookup::of(SampleWithGradients).projected().offset());
    TexelFetch = texture("texelFetch", Lookup::of(Fetch));
    TexelFetchOffset = texture("texelFetchOffset", Lookup::of(Fetch).offset());
    TextureGather = texture("textureGather", Lookup::of(Gather));
    TextureGatherOffset = texture("textureGatherOffset", Lookup::of(Gather).offset());
    TextureSize = texture("textureSize", Lookup::of(Size));
    TextureQueryLevels = texture("textureQueryLevels", Lookup::of(CountLevels));
    TextureQueryLod = texture("textureQueryLod", Lookup::of(QueryLevel));

    AtomicAdd = memory("atomicAdd", MemoryAccess::Atomic);
    AtomicMin = memory("atomicMin", MemoryAccess::Atomic);
    AtomicMax = memory("atomicMax", MemoryAccess::Atomic);
    AtomicAnd = memory("atomicAnd", MemoryAccess::Atomic);
    AtomicOr = memory("atomicOr", MemoryAccess::Atomic);
    AtomicXor = memory("atomicXor", MemoryAccess::Atomic);
    AtomicExchange = memory("atomicExchange", MemoryAccess::Atomic);
    AtomicCompSwap = memory("atomicCompSwap", MemoryAccess::Atomic);

    ImageLoad = memory("imageLoad", MemoryAccess::ImageLoad);
    ImageStore = memory("imageStore", MemoryAccess::ImageStore);
    ImageSize = memory("imageSize", MemoryAccess::ImageSize);
    ImageAtomicAdd = memory("imageAtomicAdd", MemoryAccess::ImageAtomic(BuiltIn::AtomicAdd));
    ImageAtomicMin = memory("imageAtomicMin", MemoryAccess::ImageAtomic(BuiltIn::AtomicMin));
    ImageAtomicMax = memory("imageAtomicMax", MemoryAccess::ImageAtomic(BuiltIn::AtomicMax));
    ImageAtomicAnd = memory("imageAtomicAnd", MemoryAccess::ImageAtomic(BuiltIn::AtomicAnd));
    ImageAtomicOr = memory("imageAtomicOr", MemoryAccess::ImageAtomic(BuiltIn::AtomicOr));
    ImageAtomicXor = memory("imageAtomicXor", MemoryAccess::ImageAtomic(BuiltIn::AtomicXor));
    ImageAtomicExchange = memory("imageAtomicExchange", MemoryAccess::ImageAtomic(BuiltIn::AtomicExchange));
    ImageAtomicCompSwap = memory("imageAtomicCompSwap", MemoryAccess::ImageAtomic(BuiltIn::AtomicCompSwap));

    Barrier = memory("barrier", MemoryAccess::Barrier);
    GroupMemoryBarrier = memory("groupMemoryBarrier", MemoryAccess::Fence);
    MemoryBarrier = memory("memoryBarrier", MemoryAccess::Fence);
    MemoryBarrierBuffer = memory("memoryBarrierBuffer", MemoryAccess::Fence);
    MemoryBarrierImage = memory("memoryBarrierImage", MemoryAccess::Fence);
    MemoryBarrierShared = memory("memoryBarrierShared", MemoryAccess::Fence);
}
