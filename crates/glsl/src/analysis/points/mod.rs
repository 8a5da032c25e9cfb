//! Native points, which the device rasterises itself. A native point needs one vertex where a quad needs four, and covers
//! the same pixels.

mod interval;
mod size;

use std::sync::Arc;

use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::ir::tree::{Expr, Op, Role, Variable};
use crate::ir::types::Type;
use crate::link::{Compiled, Linked};

pub use size::PointSize;

/// Which sizes of point a device can rasterise itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NativePoints {
    /// Only points of one pixel.
    OnePixel,
    /// Points with the size that `gl_PointSize` gives.
    Sized,
}

impl NativePoints {
    /// The largest point size to draw natively, in pixels. Vulkan guarantees sizes to just under 64, and fitting a point to
    /// its pixels can add 1.
    pub fn largest(self) -> f64 {
        match self {
            Self::OnePixel => 1.0,
            Self::Sized => 62.0,
        }
    }

    /// How many pixels the viewport must extend past each edge of the target, since a device may drop a point whose centre
    /// is outside the viewport.
    pub fn margin(self) -> u32 {
        match self {
            Self::OnePixel => 0,
            Self::Sized => 32,
        }
    }
}

impl Linked {
    /// A copy of the program that draws native points, with one vertex for each point. An error is naga's message, and means
    /// a bug in this crate.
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
    let side =
        shader.module.add_variable(Variable::new("gl_PointSize", Type::FLOAT, role, TokenRange::default()));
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
        // Drop the argument that numbers the quad's corner.
        expr.operands.remove(0);
        shader.library_call(replacement, expr.operands, expr.ty, at)
    });
}
