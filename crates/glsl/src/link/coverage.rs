//! Tells whether a vertex stage's first triangle covers the whole target, by interpreting the stage on constants.
//!
//! Scenes often bring a full-screen vertex stage of their own. The interpreter gives up at any branch, loop or built-in
//! function.

use foldhash::HashMap;

use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, VariableId};

const MAX_STATEMENTS: usize = 64;

struct Interpreter<'a> {
    module: &'a Module,
    vertex: i32,
    /// Each variable's value, or `None` once a non-constant has been assigned to it.
    values: HashMap<VariableId, Option<Expr>>,
    statements: usize,
}

pub fn covers_target(module: &Module, entry: FunctionId, position: &Expr) -> bool {
    let corner = |vertex| {
        let mut interpreter = Interpreter { module, vertex, values: HashMap::default(), statements: 0 };
        interpreter.block(&module[entry].body)?;
        let &[x, y, z, w] = interpreter.value(position)?.as_constant()? else { return None };
        let [x, y, z, w] = [x, y, z, w].map(|value| value.as_number());
        (w == 1.0 && z.abs() < 1.0).then_some([x, y])
    };
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(corner) else { return false };
    triangle_covers_target([a, b, c])
}

/// Whether a triangle in clip space covers every pixel, and is small enough for any rasteriser to draw it exactly.
pub fn triangle_covers_target([a, b, c]: [[f64; 2]; 3]) -> bool {
    if [a, b, c].as_flattened().iter().any(|coordinate| coordinate.abs() >= 16.0) {
        return false;
    }
    let area = |[from, to, point]: [[f64; 2]; 3]| {
        (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
    };
    let whole = area([a, b, c]);
    let is_inside =
        |point| [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| area([from, to, point]) * whole >= 0.0);
    whole != 0.0 && [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].into_iter().all(is_inside)
}

impl Interpreter<'_> {
    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        for statement in block {
            self.statements += 1;
            match statement {
                _ if self.statements > MAX_STATEMENTS => return None,
                Stmt::Declare(id, _) => _ = self.values.insert(*id, None),
                Stmt::Eval(expr) => self.effect(expr)?,
                _ => return None,
            }
        }
        Some(())
    }

    fn effect(&mut self, expr: &Expr) -> Option<()> {
        match (&expr.op, expr.operands.as_slice()) {
            (Op::Call(callee), []) => self.block(&self.module[*callee].body),
            (Op::Assign(op), [place, value]) if self.only_reads(place) && self.only_reads(value) => {
                let id = place.root()?;
                let is_replaced = op.is_none() && place.op == Op::Variable(id);
                self.values.insert(id, if is_replaced { self.value(value) } else { None });
                Some(())
            }
            _ => None,
        }
    }

    fn only_reads(&self, expr: &Expr) -> bool {
        let mut has_effect = false;
        expr.visit(&mut |part| {
            has_effect |= matches!(part.op, Op::Call(_)) || self.module.written_by(part).next().is_some();
        });
        !has_effect
    }

    fn value(&self, expr: &Expr) -> Option<Expr> {
        let operands: Vec<_> =
            expr.operands.iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
        let value = match expr.op {
            Op::Variable(id) => self.variable(id)?,
            Op::Select => operands[if operands[0].as_constant()?[0].as_bool() { 1 } else { 2 }].clone(),
            // A device may compute a built-in function less exactly.
            Op::BuiltIn(_) => return None,
            _ => Expr::new(expr.op.clone(), operands, expr.ty.clone(), expr.at).refolded(),
        };
        value.as_constant().is_some().then_some(value)
    }

    fn variable(&self, id: VariableId) -> Option<Expr> {
        let variable = &self.module[id];
        match (self.values.get(&id), &variable.role) {
            (Some(value), _) => value.clone(),
            (None, Role::BuiltIn) if &*variable.name == "gl_VertexID" => {
                Some(Expr::int(self.vertex, variable.at))
            }
            (None, Role::Global) => variable.initialiser.clone(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::compile::link_vertex;
    use crate::interface::Topology;

    fn covers(code: &str) -> bool {
        let vertex = format!(
            "uniform float k; out vec2 uv; vec2 p; void shrink() {{ p *= .5; }} float spoil() {{ p.x = 0.; return 1.; }}
            void main() {{ p = vec2((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1); {code} }}"
        );
        link_vertex(&vertex, Topology::Triangles).covers_target
    }

    #[test]
    fn the_usual_triangles_cover_the_target() {
        for code in [
            "gl_Position = vec4(p, 0, 1);",
            "gl_Position = vec4(p.yx * 2., .5, 1); uv = sin(p * k);",
            "vec2 all[3] = vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3)); gl_Position = vec4(all[gl_VertexID], 0, 1);",
            "gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., p.y, 0, 1);",
        ] {
            assert!(covers(code), "{code}");
        }
    }

    #[test]
    fn any_that_might_not_is_not_taken_to() {
        for code in [
            "gl_Position = vec4(p * .99, 0, 1);",
            "gl_Position = vec4(p * k, 0, 1);",
            "gl_Position = vec4(p, 2, 1);",
            "gl_Position = vec4(p, 0, 2);",
            "gl_Position = vec4(p.xx, 0, 1);",
            "shrink(); gl_Position = vec4(p, 0, 1);",
            "uv.x = spoil(); gl_Position = vec4(p, 0, 1);",
            "gl_Position = vec4(p, 0, 1); gl_Position.x = 0.;",
            "if (k > 0.) return; gl_Position = vec4(p, 0, 1);",
        ] {
            assert!(!covers(code), "{code}");
        }
    }
}
