//! Checks every operation on floats for a birth: a NaN or an infinity that comes from finite operands.
//!
//! Many are harmless, as in `1.0 / direction`. So the stage spares its first so many births and heals the rest. The one
//! that is to blame is the first with which an output is no longer finite.

use grimoire_diagnostics::Span;

use super::datum::Datum;
use super::kit::{Kit, float_leaves, resized};
use super::operands::{Steps, is_traceable, value_operands};
use super::outputs::{self, OutputCheck};
use crate::check::analyse::Shader;
use crate::front::token::At;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::edit_statements;
use crate::lower::{name_samplers, path, to_bits};

/// Of all operands together.
const COLUMNS_KEPT: usize = 8;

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

pub struct NanOrigins(Vec<Operation>);

/// What an invocation with an output that is not finite has to say.
pub struct NanOrigin {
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
    checks_overflow: bool,
    operations: &'a mut Vec<Operation>,
}

/// Whether its result is finite whenever its operands are.
fn is_harmless(function: BuiltIn) -> bool {
    use BuiltIn::*;
    let rounds = matches!(function, Floor | Ceil | Trunc | Round | RoundEven | Fract);
    let picks = matches!(function, Abs | Sign | Step | Min | Max | Clamp | Transpose);
    rounds || picks || matches!(function, Sin | Cos | Tanh | Radians)
}

/// Most operations are such, and they are seldom to blame.
fn can_only_overflow(op: &Op) -> bool {
    use BuiltIn::{Cross, Distance, Dot, Length, Mix, Reflect};
    matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply))
        || matches!(op, Op::BuiltIn(Cross | Distance | Dot | Length | Mix | Reflect))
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

/// A scalar or a vector is one column.
fn columns(value: Expr) -> Vec<Expr> {
    if value.ty.is_matrix() { value.parts() } else { vec![value.with_scalar(Scalar::Float)] }
}

fn greater(one: Expr, other: Expr) -> Expr {
    let ty = one.ty.clone();
    let at = one.at;
    Expr::built_in(BuiltIn::Max, vec![one, other], ty, at)
}

/// For each lane of a result, the bits of the largest magnitude among the operands that bear on it.
fn taint(columns: &[Expr], mixes_lanes: bool, kit: &Kit) -> Expr {
    let magnitudes = |value: Expr| Expr::binary(BinaryOp::BitAnd, to_bits(value), kit.uint(0x7fff_ffff));
    let mut parts = Vec::new();
    for column in columns {
        let lanes = if mixes_lanes && !column.ty.is_scalar() { column.parts() } else { vec![column.clone()] };
        parts.extend(lanes.into_iter().map(magnitudes));
    }
    let width = parts.iter().map(|part| part.ty.width()).max().unwrap_or(1);
    let greatest = parts.into_iter().map(|part| resized(part, width)).reduce(greater);
    resized(greatest.unwrap_or(kit.uint(0)), 4)
}

/// The steps that settle each part of a result, and keep the operands if it is the last birth to be spared.
fn settle(site: u32, result: &Expr, operands: &[Expr], mixes_lanes: bool, kit: &Kit, steps: &mut Steps) {
    let all_columns: Vec<_> = operands.iter().cloned().flat_map(columns).collect();
    for leaf in float_leaves(result.clone()) {
        let arguments = vec![kit.uint(site), resized(leaf.clone(), 4), taint(&all_columns, mixes_lanes, kit)];
        steps.push(leaf.clone().assign(kit.call("settle", arguments).leading(leaf.ty.width())));
        for (number, column) in all_columns.iter().enumerate() {
            let kept = kit.variable(&format!("column_{number}"));
            let lanes = resized(kit.variable("is_last_spared"), column.ty.width());
            let choice = vec![kept.clone().leading(column.ty.width()), column.clone(), lanes];
            let chosen = Expr::built_in(BuiltIn::Mix, choice, column.ty.clone(), kit.at);
            steps.push(kept.leading(column.ty.width()).assign(chosen));
        }
    }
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
            op if !self.checks_overflow && can_only_overflow(op) => None,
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
        let mut shown = Vec::new();
        let mut free_columns = COLUMNS_KEPT;
        for (n, operand) in expr.operands.iter().enumerate().filter(|_| !is_read) {
            let (needed, _) = shape(&operand.ty);
            if operand.ty.scalar().is_some() && needed <= free_columns {
                free_columns -= needed;
                shown.push(n);
            }
        }
        let operands = shown.iter().map(|&n| &expr.operands[n]);
        let mixes_lanes = mixes_lanes(&expr.op) || operands.clone().any(|operand| operand.ty.is_matrix());
        let operands = operands.map(|operand| (self.locate(operand.at).0, operand.ty.clone())).collect();
        self.operations.push(Operation { span, macro_use, name, source, operands });

        let mut steps = Steps::new(&mut self.shader.module, self.function);
        for operand in expr.operands.iter_mut().filter(|_| !is_read) {
            *operand = steps.keep(operand.take());
        }
        let operands: Vec<_> = shown.iter().map(|&n| expr.operands[n].clone()).collect();
        let result = steps.copy(expr.take());
        settle(self.operations.len() as u32, &result, &operands, mixes_lanes, self.kit, &mut steps);
        *expr = steps.give(result);
    }
}

/// Its columns and its rows.
fn shape(ty: &Type) -> (usize, usize) {
    if let Type::Matrix { columns, rows } = *ty {
        (columns.into(), rows.into())
    } else {
        (1, ty.width().into())
    }
}

/// It takes as many columns as it has.
fn read_operand<'a>(ty: &Type, kept: &mut impl Iterator<Item = &'a [u32]>) -> Datum {
    let (columns, rows) = shape(ty);
    let numbers: Vec<_> = kept.take(columns).flat_map(|column| &column[..rows]).collect();
    let bits = |&word: &u32| match ty.scalar() {
        Some(Scalar::Float) => word,
        _ => f32::from_bits(word) as i64 as u32,
    };
    Datum::read(ty, &mut numbers.into_iter().map(bits))
}

impl NanOrigins {
    pub(super) const WORDS: u32 = 5 + 4 * COLUMNS_KEPT as u32;

    pub(super) fn add(
        shader: &mut Shader,
        kit: &Kit,
        outputs: &[Expr],
        check: OutputCheck,
        checks_overflow: bool,
    ) -> Self {
        // Lowering meets the same fault again, and reports it.
        if name_samplers(shader).is_err() {
            return Self(Vec::new());
        }
        let mut operations = Vec::new();
        shader.edit(|shader, function, body| {
            if !kit.is_users(shader, function) {
                return;
            }
            let mut checks = Checks { shader, kit, function, checks_overflow, operations: &mut operations };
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
    pub fn read(&self, trace: &[u32]) -> Option<NanOrigin> {
        let &[1, x, y, count, last_site, ref kept @ ..] = trace else { return None };
        let operation = (last_site / 2).checked_sub(1).and_then(|index| self.0.get(index as usize)).cloned();
        let mut kept = kept.chunks(4);
        let mut operands = Vec::new();
        for (span, ty) in operation.iter().flat_map(|operation| &operation.operands) {
            operands.push((*span, read_operand(ty, &mut kept)));
        }
        let is_nan = last_site % 2 == 1;
        Some(NanOrigin { spot: [x, y], count, operation, operands, is_nan })
    }
}
