//! Passes each sine and cosine through a function that does nothing else.
//!
//! WGSL allows both an error of 2^-11, and SwiftShader, the software driver of browsers, uses most of that. A hash such as
//! `fract(sin(x) * 43758.5)` then gives other numbers than on any other software driver. WGSL has no overloads of one's own,
//! so only with a function for each type can a host put more exact code in their place.

use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op};

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    let name = match expr.op {
        Op::BuiltIn(BuiltIn::Sin) => "sine",
        Op::BuiltIn(BuiltIn::Cos) => "cosine",
        _ => return expr,
    };
    shader.library_call(name, expr.operands, expr.ty, expr.at)
}
