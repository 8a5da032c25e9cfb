//! Multiplies out `pow` with a small whole exponent.
//!
//! GLSL leaves a negative base undefined, but FXC and Mesa multiply, so `pow(x, 2.)` is everywhere in real shaders.
//! Metal and DXC go through a logarithm, and would give NaN.

use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op};

/// Each exponent, and the function of `library.glsl` that computes its power. `opaque` returns its argument.
const POWERS: [(f32, &str); 8] = [
    (1.0, "opaque"),
    (2.0, "power_2"),
    (3.0, "power_3"),
    (4.0, "power_4"),
    (5.0, "power_5"),
    (6.0, "power_6"),
    (7.0, "power_7"),
    (8.0, "power_8"),
];

fn library_name(exponent: &Expr) -> Option<&'static str> {
    let lanes = exponent.as_constant()?;
    let (_, name) = POWERS.iter().find(|(power, _)| lanes.iter().all(|lane| lane.as_float() == *power))?;
    Some(name)
}

pub fn rewrite(shader: &mut Shader, mut expr: Expr) -> Expr {
    if expr.op == Op::BuiltIn(BuiltIn::Pow)
        && let Some(name) = library_name(&expr.operands[1])
    {
        expr.operands.truncate(1);
        return shader.library_call(name, expr.operands, expr.ty, expr.at);
    }
    expr
}
