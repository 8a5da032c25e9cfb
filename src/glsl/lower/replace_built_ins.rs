//! Replaces the built-in functions that naga lacks, or that some back end gets wrong.
//!
//! naga has no `modf`, `matrixCompMult` or `textureGather`, takes no scalars in geometric functions, and
//! ignores the offset of `texelFetchOffset`. Its Metal and HLSL writers have no `inverse` or `outerProduct`.

use crate::glsl::analyse::Shader;
use crate::glsl::operator::BinaryOp;
use crate::glsl::tree::{Expr, FunctionId, Op};
use crate::glsl::types::{Scalar, Type};
use crate::interface::Stage;

fn library_name(name: &str, arguments: &[Expr]) -> Option<&'static str> {
    let is_scalar = arguments[0].ty.is_scalar();
    Some(match name {
        "smoothstep" if rises(&arguments[0], &arguments[1]) != Some(true) => "smooth_step",
        "isnan" => "is_nan",
        "isinf" => "is_inf",
        "tanh" => "bounded_tanh",
        "asinh" => "symmetric_asinh",
        "modf" => "split_whole",
        "frexp" => "split_exponent",
        "reflect" if is_scalar => "scalar_reflect",
        "refract" if is_scalar => "scalar_refract",
        "faceforward" if is_scalar => "scalar_faceforward",
        "outerProduct" => "outer_product",
        "matrixCompMult" => "componentwise_product",
        "inverse" => "invert",
        "uaddCarry" => "add_with_carry",
        "usubBorrow" => "subtract_with_borrow",
        "umulExtended" | "imulExtended" => "multiply_wide",
        "textureQueryLod" => "query_level",
        _ => return None,
    })
}

/// Whether `low` is below `high` in every component, if both are constants.
fn rises(low: &Expr, high: &Expr) -> Option<bool> {
    Some(low.as_constant()?.iter().zip(high.as_constant()?).all(|(low, high)| low < high))
}

pub fn rewrite(shader: &mut Shader, function: FunctionId, expr: Expr) -> Expr {
    let Op::BuiltIn(name) = expr.op else { return expr };
    if shader.module[function].is_library {
        return expr;
    }
    let Expr { operands: mut arguments, ty, at, .. } = expr;
    // GPUs divide by the zero between equal edges and get a step, while lavapipe folds that division to nonsense.
    if name == "smoothstep" && arguments[0].as_constant().is_some() && arguments[0].op == arguments[1].op {
        arguments.remove(0);
        return Expr::built_in("step", arguments, ty, at);
    }
    if let Some(name) = library_name(name, &arguments) {
        return shader.library_call(name, arguments, ty, at);
    }
    let call = |name, arguments| Expr::built_in(name, arguments, ty.clone(), at);
    let first = arguments[0].ty.clone();
    match name {
        "length" if first.is_scalar() => call("abs", arguments),
        "normalize" if first.is_scalar() => call("sign", arguments),
        "dot" if first.is_scalar() => {
            Expr::binary(BinaryOp::Multiply, arguments.remove(0), arguments.remove(0))
        }
        "distance" if first.is_scalar() => {
            call("abs", vec![Expr::binary(BinaryOp::Subtract, arguments.remove(0), arguments.remove(0))])
        }
        // Crossed limits are undefined natively, and this is what browsers draw for them.
        "clamp" if rises(&arguments[1], &arguments[2]) != Some(true) => {
            let high = arguments.remove(2);
            call("min", vec![call("max", arguments), high])
        }
        "mix" if first.scalar() == Some(Scalar::Bool) => {
            arguments[..2].iter_mut().for_each(|side| *side = side.take().with_scalar(Scalar::Int));
            Expr::built_in(name, arguments, ty.with_scalar(Scalar::Int), at).cast(&ty)
        }
        "bitCount" => Expr::built_in(name, arguments, first, at).cast(&ty),
        "texelFetch" | "texelFetchOffset" => {
            if name == "texelFetchOffset" {
                arguments[1] = Expr::binary(BinaryOp::Add, arguments[1].take(), arguments.remove(3));
            }
            // The level must stay a constant, to show that no mipmap is read.
            let is_first_level = arguments.pop_if(|level| level.is_zero()).is_some();
            shader.library_call(
                if is_first_level { "fetch_first_or_zero" } else { "fetch_or_zero" },
                arguments,
                ty,
                at,
            )
        }
        "textureGather" | "textureGatherOffset" => {
            if name == "textureGather" {
                arguments.insert(2, Expr::filled(&Type::Vector(Scalar::Int, 2), 0, at));
            }
            arguments.resize(4, Expr::int(0, at));
            shader.library_call("gather", arguments, ty, at)
        }
        _ => match explicit_level_name(name).filter(|_| shader.stage == Stage::Vertex) {
            // Vertices have no neighbours to derive a level from, so OpenGL reads the first.
            Some(explicit) => {
                arguments.truncate(if name.ends_with("Offset") { 3 } else { 2 });
                arguments.insert(2, Expr::filled(&Type::FLOAT, 0, at));
                call(explicit, arguments)
            }
            None => Expr::new(Op::BuiltIn(name), arguments, ty, at),
        },
    }
}

fn explicit_level_name(name: &str) -> Option<&'static str> {
    match name {
        "texture" => Some("textureLod"),
        "textureOffset" => Some("textureLodOffset"),
        "textureProj" => Some("textureProjLod"),
        "textureProjOffset" => Some("textureProjLodOffset"),
        _ => None,
    }
}
