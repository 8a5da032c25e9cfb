//! Computes infinities and NaNs at run time, since naga allows neither in a constant.

use crate::check::analyse::Shader;
use crate::ir::tree::{Expr, Op};
use crate::ir::types::Type;
use crate::ir::value::Value;

pub fn rewrite(shader: &mut Shader, expr: Expr) -> Expr {
    let Some(values) = expr.as_constant().filter(|values| values.iter().any(|value| !value.is_finite()))
    else {
        return expr;
    };
    if expr.ty.is_scalar() {
        let bits = Expr::literal(Value::Uint(values[0].as_float().to_bits()), expr.at);
        return shader.library_call("from_bits", vec![bits], Type::FLOAT, expr.at);
    }
    let parts = expr.parts().into_iter().map(|part| rewrite(shader, part)).collect();
    Expr::new(Op::Construct, parts, expr.ty, expr.at)
}
