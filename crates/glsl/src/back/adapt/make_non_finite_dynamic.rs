//! Makes each constant infinity or NaN depend on an input.
//!
//! Metal's and Direct3D's compilers may miscompile code that visibly uses an infinity or a NaN, as `min(1. / 0., d)` does.
//! The hardware itself follows IEEE 754.

use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::interface::Stage;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Module, Op, Role, Variable};
use crate::ir::types::{Scalar, Type};

pub fn run(shader: &mut Shader) {
    let zero = runtime_zero(&mut shader.module, shader.stage);
    shader.rewrite(|shader, _, mut expr| {
        let Op::Call(callee) = expr.op else { return expr };
        let callee = &shader.module[callee];
        if callee.is_library && &*callee.name == "from_bits" {
            expr.operands[0] = Expr::binary(BinaryOp::BitOr, expr.operands[0].take(), zero.clone());
        }
        expr
    });
}

/// A zero that the compiler cannot fold: the top bit of a built-in input. No pixel has a negative x, and no pass has two
/// billion vertices or invocations in a row.
fn runtime_zero(module: &mut Module, stage: Stage) -> Expr {
    let at = TokenRange::default();
    let mut input = |name, ty| {
        let id = module.add_variable(Variable::new(name, ty, Role::External, at));
        module.read(id, at)
    };
    let bits = match stage {
        Stage::Vertex => input("gl_VertexIndex", Type::UINT),
        Stage::Compute => input("gl_GlobalInvocationID", Type::Vector(Scalar::Uint, 3)).leading(1),
        Stage::Fragment => {
            let x = input("gl_FragCoord", Type::vec(4)).leading(1);
            Expr::built_in(BuiltIn::FloatBitsToUint, vec![x], Type::UINT, at)
        }
    };
    Expr::binary(BinaryOp::ShiftRight, bits, Expr::filled(&Type::UINT, 31, at))
}
