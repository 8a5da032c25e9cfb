//! Names from HLSL, Metal and C, with their GLSL equivalents, for hints in errors.

/// The GLSL type for a name such as `float3`, `int2` or `half4x4`.
fn type_in_glsl(name: &str) -> Option<String> {
    let (scalar, shape) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let prefix = match scalar {
        "float" | "half" | "fixed" | "double" => "",
        "int" | "short" => "i",
        "uint" | "ushort" => "u",
        "bool" => "b",
        _ => return None,
    };
    match shape.as_bytes() {
        [] | [b'1'] if prefix.is_empty() => Some("float".into()),
        [b'2'..=b'4'] => Some(format!("{prefix}vec{shape}")),
        &[rows @ b'2'..=b'4', b'x', columns @ b'2'..=b'4'] if prefix.is_empty() => {
            Some(match rows == columns {
                true => format!("mat{}", char::from(rows)),
                false => format!("mat{}x{}", char::from(columns), char::from(rows)),
            })
        }
        _ => None,
    }
}

/// Advice about a type or a function that GLSL lacks.
pub fn advice(name: &str) -> Option<String> {
    let native = match name {
        "mul" => return Some("GLSL writes HLSL's `mul(a, b)` as `a * b`".into()),
        "fmod" => {
            return Some(
                "GLSL has `mod`, which takes the sign of the divisor where `fmod` takes that of the dividend"
                    .into(),
            );
        }
        "lerp" => "mix",
        "frac" => "fract",
        "atan2" => "atan(y, x)",
        "rsqrt" => "inversesqrt",
        "rcp" => "1.0 / x",
        "mad" => "a * b + c",
        "log10" => "log(x) / log(10.0)",
        "fabs" => "abs",
        "fmin" => "min",
        "fmax" => "max",
        "ddx" | "dfdx" => "dFdx",
        "ddy" | "dfdy" => "dFdy",
        "sincos" => "s = sin(x), c = cos(x)",
        "clip" => "if (x < 0.0) discard;",
        "asfloat" => "uintBitsToFloat",
        "asuint" => "floatBitsToUint",
        "asint" => "floatBitsToInt",
        "countbits" => "bitCount",
        "tex2D" | "tex3D" | "texCUBE" => "texture",
        "tex2Dlod" | "tex3Dlod" | "texCUBElod" => "textureLod",
        "tex2Dgrad" => "textureGrad",
        "Texture2D" | "SamplerState" => "uniform sampler2D",
        "Texture3D" => "uniform sampler3D",
        "TextureCube" | "samplerCUBE" => "uniform samplerCube",
        "RWTexture2D" => "uniform image2D",
        "GroupMemoryBarrierWithGroupSync" => "barrier",
        "InterlockedAdd" => "atomicAdd",
        "saturate" => "clamp(x, 0.0, 1.0)",
        _ => {
            let native = type_in_glsl(name)?;
            let order =
                if native.starts_with("mat") { ", and lists its columns where HLSL lists rows" } else { "" };
            return Some(format!("GLSL writes this as `{native}`{order}"));
        }
    };
    Some(format!("GLSL writes this as `{native}`"))
}
