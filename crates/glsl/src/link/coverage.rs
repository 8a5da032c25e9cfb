//! Tells where a vertex stage puts its vertices, by interpreting the stage on constants.
//!
//! Scenes often bring a full-screen vertex stage of their own. The interpreter gives up at any branch, loop or built-in
//! function.

use foldhash::HashMap;

use crate::check::analyse::Shader;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, VariableId};
use crate::ir::types::Type;
use crate::ir::value::Value;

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
        Interpreter { module, vertex, values: HashMap::default(), statements: 0 }.run(entry, position)
    };
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(corner) else { return false };
    triangle_covers_target([a, b, c])
}

/// Where in clip space a vertex stage puts the vertex whose `attribute` is (x, y, 0, 1). `None` if that depends on anything
/// else, such as a uniform.
pub fn clip_position(shader: &Shader, attribute: &str, [x, y]: [f32; 2]) -> Option<[f64; 2]> {
    let Shader { module, entry, .. } = shader;
    let find = |name: &str| {
        module.variable_ids().find(|&id| *module[id].name == *name && !matches!(module[id].role, Role::Local))
    };
    let (input, position) = (find(attribute)?, find("gl_Position")?);
    let at = module[input].at;
    let whole = Expr::constant([x, y, 0.0, 1.0].map(Value::Float), Type::vec(4), at);
    let value = (module[input].ty.width() > 0).then(|| whole.cast(&module[input].ty));
    let values = HashMap::from_iter([(input, value)]);
    Interpreter { module, vertex: 0, values, statements: 0 }.run(*entry, &module.read(position, at))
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
    /// Runs the stage, and returns the x and y of a `position` that needs no division and is not clipped.
    fn run(mut self, entry: FunctionId, position: &Expr) -> Option<[f64; 2]> {
        self.block(&self.module[entry].body)?;
        let &[x, y, z, w] = self.value(position)?.as_constant()? else { return None };
        let [x, y, z, w] = [x, y, z, w].map(|value| value.as_number());
        (w == 1.0 && z.abs() < 1.0).then_some([x, y])
    }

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
                let result = op.map_or(value.clone(), |op| {
                    Expr::new(Op::Binary(op), vec![place.clone(), value.clone()], place.ty.clone(), expr.at)
                });
                self.values.insert(id, self.after_store(id, place, &result));
                Some(())
            }
            _ => None,
        }
    }

    /// The value of a variable after a store to `place`, which is a part of the variable.
    fn after_store(&self, id: VariableId, place: &Expr, stored: &Expr) -> Option<Expr> {
        let stored = self.value(stored)?;
        if place.op == Op::Variable(id) {
            return Some(stored);
        }
        let lanes = place.lanes().filter(|_| place.operands[0].op == Op::Variable(id))?;
        let whole = self.variable(id)?;
        let mut components = whole.as_constant()?.to_vec();
        for (&lane, &component) in lanes.iter().zip(stored.as_constant()?) {
            components[usize::from(lane)] = component;
        }
        Some(Expr::constant(components, whole.ty, whole.at))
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
            "gl_Position = vec4(p * .25, 0, 1); gl_Position.yx *= 4.;",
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
