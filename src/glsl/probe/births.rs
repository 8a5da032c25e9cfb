//! Checks every operation on floats for a birth: a NaN or an infinity that comes from finite operands.
//!
//! Many are harmless, as in `1.0 / direction`. So the stage spares its first so many births and heals the rest. The one
//! that is to blame is the first with which an output is no longer finite.

use super::datum::Datum;
use super::kit::{Kit, float_leaves, resized};
use super::operands::{Steps, is_traceable, value_operands};
use super::outputs::{self, OutputCheck};
use crate::glsl::analyse::Shader;
use crate::glsl::built_ins::BuiltIn;
use crate::glsl::lower::{name_samplers, path};
use crate::glsl::token::At;
use crate::glsl::tree::{Expr, FunctionId, Op, Role, Stmt};
use crate::glsl::types::{Scalar, Type};
use crate::glsl::value::Value;
use crate::glsl::walk::edit_statements;
use crate::source::Span;

const MAT4: Type = Type::Matrix { columns: 4, rows: 4 };

/// Where an operation's value comes from, if it is only read.
#[derive(Clone, PartialEq)]
pub enum Source {
    /// A sampler, an image or a storage block, by the name that the stage's interface has for it.
    Resource(String),
    VertexStage,
}

#[derive(Clone)]
pub struct Operation {
    pub span: Span,
    /// The use of the macro in whose definition it stands.
    pub macro_use: Option<Span>,
    /// A function or an operator, or the text of what is read.
    pub name: String,
    pub source: Option<Source>,
    /// Each with its type.
    operands: Vec<(Span, Type)>,
}

pub struct Births(Vec<Operation>);

/// What an invocation with an output that is not finite has to say.
pub struct Birth {
    pub spot: [u32; 2],
    /// How many births it had.
    pub count: u32,
    /// The last that was spared, if it had that many.
    pub operation: Option<Operation>,
    pub operands: Vec<(Span, Datum)>,
    pub is_nan: bool,
}

struct Checks<'a> {
    shader: &'a mut Shader,
    kit: &'a Kit<'a>,
    function: FunctionId,
    operations: &'a mut Vec<Operation>,
}

/// Whether its result is finite whenever its operands are.
fn is_harmless(function: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        function,
        Abs | Sign | Floor | Ceil | Trunc | Round | RoundEven | Fract | Step | Min | Max | Clamp | Transpose
    )
}

fn mixes_lanes(op: &Op) -> bool {
    use BuiltIn::*;
    match op {
        Op::Binary(_) => false,
        Op::BuiltIn(function) => {
            matches!(function, Length | Distance | Dot | Normalize | Cross | Faceforward | Reflect | Refract)
                || function.lookup().is_some()
        }
        _ => true,
    }
}

fn as_vec4(value: Expr) -> Expr {
    resized(value.with_scalar(Scalar::Float), 4)
}

/// A vector becomes the first column.
fn as_mat4(value: Expr) -> Expr {
    let at = value.at;
    if value.ty.is_matrix() {
        return value.cast(&MAT4);
    }
    let zero = Expr::filled(&Type::vec(4), 0, at);
    Expr::construct(MAT4, vec![as_vec4(value), zero.clone(), zero.clone(), zero], at)
}

impl Checks<'_> {
    /// Its name and its source. `None` if it cannot make what is not finite.
    fn describe(&self, expr: &Expr) -> Option<(String, Option<Source>)> {
        let module = &self.shader.module;
        if !is_traceable(&expr.ty) || expr.ty.scalar().is_some_and(|scalar| scalar != Scalar::Float) {
            return None;
        }
        let text = || self.kit.text(self.shader, expr.at);
        let writes = (0..expr.operands.len()).any(|n| module.writes_operand(expr, n));
        match &expr.op {
            Op::Binary(op) => Some((op.text().into(), None)),
            Op::BuiltIn(function) if !writes && !is_harmless(*function) => {
                let sampler = expr.operands.iter().find(|operand| operand.ty.has_sampler());
                Some((function.name().into(), sampler.map(|sampler| Source::Resource(path(module, sampler)))))
            }
            // The user cannot look into a function of the host's, so its call is the operation.
            &Op::Call(callee) if !writes && !self.kit.is_users(self.shader, callee) => {
                let mut used = module.variables_used(callee).into_iter().map(|id| &module[id]);
                let sampler = used.find(|variable| variable.ty.has_sampler());
                let source = sampler.map(|sampler| Source::Resource(sampler.name.to_string()));
                Some((module[callee].name.to_string(), source))
            }
            Op::Constant(values) if !values.iter().all(|value| value.is_finite()) => Some((text(), None)),
            _ => {
                let variable = &module[expr.root()?];
                match variable.role {
                    Role::Storage(_) => Some((text(), Some(Source::Resource(variable.name.to_string())))),
                    Role::Input(_) => Some((text(), Some(Source::VertexStage))),
                    _ => None,
                }
            }
        }
    }

    fn expression(&mut self, expr: &mut Expr) {
        for operand in value_operands(&self.shader.module, expr) {
            self.expression(operand);
        }
        let Op::Assign(Some(op)) = expr.op else { return self.check(expr) };
        if expr.ty.scalar() != Some(Scalar::Float) {
            return;
        }
        let at = expr.at;
        let [mut target, value] = expr.take().into_operands();
        let mut steps = Steps::new(&mut self.shader.module, self.function);
        steps.pin(&mut target);
        let value = steps.keep(value);
        let prepared = steps.give(Expr::int(0, at));
        let mut result = Expr::binary(op, target.clone(), value).placed(at);
        self.check(&mut result);
        *expr = Expr::sequence(vec![prepared, target.assign(result)]).placed(at);
    }

    fn locate(&self, at: At) -> (Span, Option<Span>) {
        self.shader.stream.locate(at, self.kit.sources)
    }

    fn check(&mut self, expr: &mut Expr) {
        let Some((name, source)) = self.describe(expr) else { return };
        let (span, macro_use) = self.locate(expr.at);
        if self.kit.sources[span.file].is_host {
            return;
        }
        let is_read = expr.root().is_some();
        let shown: Vec<usize> = (0..expr.operands.len())
            .filter(|&n| !is_read && expr.operands[n].ty.scalar().is_some())
            .collect();
        let has_matrix = shown.iter().any(|&n| expr.operands[n].ty.is_matrix());
        let shown = &shown[..shown.len().min(if has_matrix { 2 } else { 3 })];
        let operands = shown.iter().map(|&n| &expr.operands[n]);
        let operands = operands.map(|operand| (self.locate(operand.at).0, operand.ty.clone())).collect();
        self.operations.push(Operation { span, macro_use, name, source, operands });
        let site = self.kit.uint(self.operations.len() as u32);

        let mixes_lanes = Expr::literal(Value::Bool(mixes_lanes(&expr.op)), expr.at);
        let mut steps = Steps::new(&mut self.shader.module, self.function);
        for operand in expr.operands.iter_mut().filter(|_| !is_read) {
            *operand = steps.keep(operand.take());
        }
        let zero = Expr::filled(&Type::FLOAT, 0, expr.at);
        let values = shown.iter().map(|&n| expr.operands[n].clone()).chain(std::iter::repeat(zero));
        let (checker, arguments): (_, Vec<_>) = if has_matrix {
            ("check_matrices", values.take(2).map(as_mat4).collect())
        } else {
            ("check_vectors", std::iter::once(mixes_lanes).chain(values.take(3).map(as_vec4)).collect())
        };
        let result = steps.copy(expr.take());
        for leaf in float_leaves(result.clone()) {
            let all = [vec![site.clone(), as_vec4(leaf.clone())], arguments.clone()].concat();
            let healed = self.kit.call(checker, all).leading(leaf.ty.width());
            steps.push(leaf.assign(healed));
        }
        *expr = steps.give(result);
    }
}

/// From the floats that `as_vec4` or `as_mat4` made of it.
fn read_operand(ty: &Type, floats: &[u32]) -> Datum {
    let (columns, rows) =
        if let Type::Matrix { columns, rows } = *ty { (columns, rows) } else { (1, ty.width()) };
    let numbers = floats.chunks(4).take(columns.into()).flat_map(|column| &column[..rows.into()]);
    let bits = |&word: &u32| match ty.scalar() {
        Some(Scalar::Float) => word,
        _ => f32::from_bits(word) as i64 as u32,
    };
    Datum::read(ty, &mut numbers.map(bits))
}

impl Births {
    pub(super) const WORDS: u32 = 41;

    pub(super) fn add(shader: &mut Shader, kit: &Kit, outputs: &[Expr], check: OutputCheck) -> Self {
        // Lowering meets the same fault again, and reports it.
        if name_samplers(shader).is_err() {
            return Self(Vec::new());
        }
        let mut operations = Vec::new();
        shader.edit(|shader, function, body| {
            if !kit.is_users(shader, function) {
                return;
            }
            let mut checks = Checks { shader, kit, function, operations: &mut operations };
            edit_statements(body, &mut |statement: &mut Stmt| {
                if let Some(expr) = statement.expr_mut() {
                    checks.expression(expr);
                }
            });
        });
        outputs::note_all(shader, kit, outputs, check);
        kit.run_last(shader, kit.call("finish_births", Vec::new()));
        Self(operations)
    }

    /// `None` if every output was finite.
    pub fn read(&self, trace: &[u32]) -> Option<Birth> {
        let &[1, x, y, count, site, ref rest @ ..] = trace else { return None };
        let (result, floats) = rest.split_at(4);
        let operation = site.checked_sub(1).and_then(|index| self.0.get(index as usize)).cloned();
        let mut operands = Vec::new();
        if let Some(operation) = &operation {
            let has_matrix = operation.operands.iter().any(|(_, ty)| ty.is_matrix());
            let slots = floats.chunks(if has_matrix { 16 } else { 4 });
            for ((span, ty), slot) in operation.operands.iter().zip(slots) {
                operands.push((*span, read_operand(ty, slot)));
            }
        }
        let is_nan = result.iter().any(|&bits| f32::from_bits(bits).is_nan());
        Some(Birth { spot: [x, y], count, operation, operands, is_nan })
    }
}
