//! Points that the device draws by itself. They take a quarter of the vertices of quads, and cover the same pixels.

mod interval;
mod size;

use std::sync::Arc;

use crate::check::analyse::Shader;
use crate::front::token::At;
use crate::ir::tree::{Expr, Op, Role, Variable};
use crate::ir::types::Type;
use crate::link::{Compiled, Linked};

pub use size::PointSize;

/// What a device's own points can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NativePoints {
    OnePixel,
    Sized,
}

impl NativePoints {
    /// Vulkan promises sizes to just under 64, and fitting a point to its pixels can add one.
    pub fn largest(self) -> f64 {
        match self {
            Self::OnePixel => 1.0,
            Self::Sized => 62.0,
        }
    }

    /// How many pixels the viewport must reach past each edge, since a device may drop a point whose centre is outside it.
    pub fn margin(self) -> u32 {
        match self {
            Self::OnePixel => 0,
            Self::Sized => 32,
        }
    }
}

impl Linked {
    /// The same stages, with one vertex for each point. An error is naga's, and our bug.
    pub fn with_native_points(&self, kind: NativePoints) -> Result<Self, String> {
        let vertex = &self.stages[0];
        let (lowered, translation) = vertex.lowered.edited(|shader| replace_quads(shader, kind))?;
        let vertex = Compiled {
            interface: vertex.interface.clone(),
            translation,
            lowered,
            format: vertex.format,
            meta: Vec::new(),
            declarations: Default::default(),
            trace: None,
        };
        Ok(Self { stages: vec![Arc::new(vertex), self.stages[1].clone()], point_size: None, ..*self })
    }
}

fn replace_quads(shader: &mut Shader, kind: NativePoints) {
    let role = if kind == NativePoints::Sized { Role::External } else { Role::Global };
    let side = shader.module.add_variable(Variable::new("gl_PointSize", Type::FLOAT, role, At::default()));
    shader.rewrite(|shader, _, mut expr| {
        let Op::Call(callee) = expr.op else { return expr };
        let at = expr.at;
        let function = &shader.module[callee];
        let replacement = match &*function.name {
            _ if !function.is_library => return expr,
            "order_points" => return expr.operands.swap_remove(0),
            "quad_coordinate" => "point_coordinate",
            "quad_corner" => {
                expr.operands.push(Expr::filled(&Type::FLOAT, kind.margin() as i32, at));
                expr.operands.push(shader.module.read(side, at));
                "point_centre"
            }
            _ => return expr,
        };
        // The number of the corner.
        expr.operands.remove(0);
        shader.library_call(replacement, expr.operands, expr.ty, at)
    });
}
