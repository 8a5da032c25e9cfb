//! Replaces the built-in functions that naga lacks, or that some back end gets wrong.
//!
//! naga has no `modf`, `matrixCompMult` or `textureGather`, takes no scalars in geometric functions, and ignores the offset
//! of `texelFetchOffset`. naga's Metal and HLSL writers have no `inverse` or `outerProduct`.

use crate::check::analyse::Shader;
use crate::interface::Stage;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Op};
use crate::ir::types::{Scalar, Type};

fn library_name(built_in: BuiltIn, arguments: &[Expr]) -> Option<&'static str> {
    let is_scalar = arguments[0].ty.is_scalar();
    Some(match built_in {
        BuiltIn::Smoothstep if rises(&arguments[0], &arguments[1]) != Some(true) => "smooth_step",
        BuiltIn::Isnan => "is_nan",
        BuiltIn::Isinf => "is_inf",
        BuiltIn::Tanh => "bounded_tanh",
        BuiltIn::Asinh => "symmetric_asinh",
        BuiltIn::Modf => "split_whole",
        BuiltIn::Frexp => "split_exponent",
        BuiltIn::Reflect if is_scalar => "scalar_reflect",
        BuiltIn::Refract if is_scalar => "scalar_refract",
        BuiltIn::Faceforward if is_scalar => "scalar_faceforward",
        BuiltIn::OuterProduct => "outer_product",
        BuiltIn::MatrixCompMult => "componentwise_product",
        BuiltIn::Inverse => "invert",
        BuiltIn::UaddCarry => "add_with_carry",
        BuiltIn::UsubBorrow => "subtract_with_borrow",
        BuiltIn::UmulExtended | BuiltIn::ImulExtended => "multiply_wide",
        BuiltIn::TextureQueryLod => "query_level",
        _ => return None,
    })
}

/// Whether `low` is below `high` in every component, if both are constants.
fn rises(low: &Expr, high: &Expr) -> Option<bool> {
    Some(low.as_constant()?.iter().zip(high.as_constant()?).all(|(low, high)| low < high))
}

pub fn rewrite(shader: &mut Shader, function: FunctionId, expr: Expr) -> Expr {
    let Op::BuiltIn(built_in) = expr.op else { return expr };
    if shader.module[function].is_library || built_in.memory_access().is_some() {
        return expr;
    }
    let Expr { operands: mut arguments, ty, at, .. } = expr;
    // GPUs divide by the zero between equal edges and get a step, while lavapipe folds that division to nonsense.
    if built_in == BuiltIn::Smoothstep
        && arguments[0].as_constant().is_some()
        && arguments[0].op == arguments[1].op
    {
        arguments.remove(0);
        return Expr::built_in(BuiltIn::Step, arguments, ty, at);
    }
    if let Some(name) = library_name(built_in, &arguments) {
        return shader.library_call(name, arguments, ty, at);
    }
    assert!(!built_in.has_side_effects(), "only calls of the library may write their arguments");
    let call = |built_in, arguments| Expr::built_in(built_in, arguments, ty.clone(), at);
    let first = arguments[0].ty.clone();
    match built_in {
        BuiltIn::Length if first.is_scalar() => call(BuiltIn::Abs, arguments),
        BuiltIn::Normalize if first.is_scalar() => call(BuiltIn::Sign, arguments),
        BuiltIn::Dot if first.is_scalar() => {
            Expr::binary(BinaryOp::Multiply, arguments.remove(0), arguments.remove(0))
        }
        BuiltIn::Distance if first.is_scalar() => call(
            BuiltIn::Abs,
            vec![Expr::binary(BinaryOp::Subtract, arguments.remove(0), arguments.remove(0))],
        ),
        // The native `clamp` is undefined for crossed limits. Browsers compute `min(max(x, low), high)`.
        BuiltIn::Clamp if rises(&arguments[1], &arguments[2]) != Some(true) => {
            let high = arguments.remove(2);
            call(BuiltIn::Min, vec![call(BuiltIn::Max, arguments), high])
        }
        BuiltIn::Mix if first.scalar() == Some(Scalar::Bool) => {
            for side in arguments[..2].iter_mut() {
                *side = side.take().with_scalar(Scalar::Int);
            }
            Expr::built_in(built_in, arguments, ty.with_scalar(Scalar::Int), at).cast(&ty)
        }
        BuiltIn::BitCount => Expr::built_in(built_in, arguments, first, at).cast(&ty),
        BuiltIn::TexelFetch | BuiltIn::TexelFetchOffset => {
            if built_in == BuiltIn::TexelFetchOffset {
                arguments[1] = Expr::binary(BinaryOp::Add, arguments[1].take(), arguments.remove(3));
            }
            // Level 0 must stay a constant, so that the analysis of mipmap reads can see it.
            let is_first_level = arguments.pop_if(|level| level.is_zero()).is_some();
            shader.library_call(
                if is_first_level { "fetch_first_or_zero" } else { "fetch_or_zero" },
                arguments,
                ty,
                at,
            )
        }
        BuiltIn::TextureGather | BuiltIn::TextureGatherOffset => {
            if built_in == BuiltIn::TextureGather {
                arguments.insert(2, Expr::filled(&Type::Vector(Scalar::Int, 2), 0, at));
            }
            arguments.resize(4, Expr::int(0, at));
            shader.library_call("gather", arguments, ty, at)
        }
        // Only a fragment stage has derivatives to choose a level from. In other stages OpenGL reads the first level.
        _ if built_in.uses_derivatives() && shader.stage != Stage::Fragment => {
            let (explicit, kept_arguments) = at_explicit_level(built_in);
            arguments.truncate(kept_arguments);
            arguments.insert(2, Expr::filled(&Type::FLOAT, 0, at));
            call(explicit, arguments)
        }
        _ => Expr::new(Op::BuiltIn(built_in), arguments, ty, at),
    }
}

/// The explicit-level variant of a sampling function, and how many arguments the original takes before its bias.
fn at_explicit_level(built_in: BuiltIn) -> (BuiltIn, usize) {
    match built_in {
        BuiltIn::TextureOffset => (BuiltIn::TextureLodOffset, 3),
        BuiltIn::TextureProj => (BuiltIn::TextureProjLod, 2),
        BuiltIn::TextureProjOffset => (BuiltIn::TextureProjLodOffset, 3),
        _ => (BuiltIn::TextureLod, 2),
    }
}
