//! Checks every float operation for a NaN origin: a NaN or an infinity that comes from finite operands.
//!
//! Many origins are harmless, as in `1.0 / direction`. So the stage spares its first N origins, and replaces the results of
//! later origins by finite numbers. The origin to blame is the Nth, for the smallest N at which an output is not finite.

use grimoire_diagnostics::Span;

use super::datum::Datum;
use super::operands::{SequenceBuilder, is_traceable, value_operands};
use super::outputs::{self, OutputCheck};
use super::runtime::{ProbeRuntime, float_leaves, resized};
use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::edit_statements;
use crate::lower::{name_samplers, path, to_bits};

/// How many vec4 columns are recorded for all of an operation's operands together.
const COLUMNS_KEPT: usize = 8;

/// Where a value comes from, for an operation that only reads it.
#[derive(Clone, PartialEq)]
pub enum ValueSource {
    /// A sampler, an image or a storage block, by its name in the stage's interface.
    Resource(String),
    /// An input of the stage, such as a varying.
    VertexStage,
}

/// An operation that can produce a NaN or an infinity.
#[derive(Clone)]
pub struct Operation {
    /// The span of the expression.
    pub span: Span,
    /// The macro invocation, if the operation is written in a macro's definition.
    pub macro_use: Option<Span>,
    /// The name of the function or the operator, or the source text of the value that is read.
    pub name: String,
    /// Where the value comes from, if the operation reads it from outside the stage.
    pub source: Option<ValueSource>,
    /// The span and the type of each recorded operand.
    operands: Vec<(Span, Type)>,
}

/// The reader of the trace of [`Instrument::NanOrigins`](super::Instrument::NanOrigins).
pub struct NanOrigins(Vec<Operation>);

/// What an invocation with a non-finite output recorded.
pub struct NanOrigin {
    /// The invocation's probe location, such as its pixel.
    pub location: [u32; 2],
    /// How many NaN origins the invocation had.
    pub count: u32,
    /// The operation of the last spared origin. `None` if the invocation had fewer origins than were spared.
    pub operation: Option<Operation>,
    /// The span and the value of each of the operation's operands.
    pub operands: Vec<(Span, Datum)>,
    /// Whether the operation's result was NaN rather than infinite.
    pub is_nan: bool,
}

struct Checks<'a> {
    shader: &'a mut Shader,
    runtime: &'a ProbeRuntime<'a>,
    function: FunctionId,
    checks_overflow: bool,
    operations: &'a mut Vec<Operation>,
}

/// Whether the function's result is finite whenever its operands are.
fn is_harmless(function: BuiltIn) -> bool {
    use BuiltIn::*;
    let rounds = matches!(function, Floor | Ceil | Trunc | Round | RoundEven | Fract);
    let picks = matches!(function, Abs | Sign | Step | Min | Max | Clamp | Transpose);
    rounds || picks || matches!(function, Sin | Cos | Tanh | Radians)
}

/// Whether `op` can leave the finite range only by overflow. Most operations are of this kind, and they are seldom to blame.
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

/// Splits a value into float columns. A scalar or a vector is a single column.
fn columns(value: Expr) -> Vec<Expr> {
    if value.ty.is_matrix() { value.parts() } else { vec![value.with_scalar(Scalar::Float)] }
}

fn greater(one: Expr, other: Expr) -> Expr {
    let ty = one.ty.clone();
    let at = one.at;
    Expr::built_in(BuiltIn::Max, vec![one, other], ty, at)
}

/// For each component of a result, the bits of the largest magnitude among the operand components that affect it.
fn taint(columns: &[Expr], mixes_lanes: bool, runtime: &ProbeRuntime) -> Expr {
    let magnitudes = |value: Expr| Expr::binary(BinaryOp::BitAnd, to_bits(value), runtime.uint(0x7fff_ffff));
    let mut parts = Vec::new();
    for column in columns {
        let lanes = if mixes_lanes && !column.ty.is_scalar() { column.parts() } else { vec![column.clone()] };
        parts.extend(lanes.into_iter().map(magnitudes));
    }
    let width = parts.iter().map(|part| part.ty.width()).max().unwrap_or(1);
    let greatest = parts.into_iter().map(|part| resized(part, width)).reduce(greater);
    resized(greatest.unwrap_or(runtime.uint(0)), 4)
}

/// Adds code that passes each part of `result` through `settle` in `probe.glsl`, and records the operands if this is the
/// last spared origin.
fn settle(
    site: u32,
    result: &Expr,
    operands: &[Expr],
    mixes_lanes: bool,
    runtime: &ProbeRuntime,
    steps: &mut SequenceBuilder,
) {
    let all_columns: Vec<_> = operands.iter().cloned().flat_map(columns).collect();
    for leaf in float_leaves(result.clone()) {
        let arguments =
            vec![runtime.uint(site), resized(leaf.clone(), 4), taint(&all_columns, mixes_lanes, runtime)];
        steps.push(leaf.clone().assign(runtime.call("settle", arguments).leading(leaf.ty.width())));
        for (number, column) in all_columns.iter().enumerate() {
            let kept = runtime.variable(&format!("column_{number}"));
            let lanes = resized(runtime.variable("is_last_spared"), column.ty.width());
            let choice = vec![kept.clone().leading(column.ty.width()), column.clone(), lanes];
            let chosen = Expr::built_in(BuiltIn::Mix, choice, column.ty.clone(), runtime.at);
            steps.push(kept.leading(column.ty.width()).assign(chosen));
        }
    }
}

impl Checks<'_> {
    /// The operation's name and source. `None` if the expression is not checked, as when it cannot produce a NaN or an
    /// infinity.
    fn describe(&self, expr: &Expr) -> Option<(String, Option<ValueSource>)> {
        let module = &self.shader.module;
        if !is_traceable(&expr.ty) || expr.ty.scalar().is_some_and(|scalar| scalar != Scalar::Float) {
            return None;
        }
        let text = || self.runtime.text(self.shader, expr.at);
        let writes = (0..expr.operands.len()).any(|n| module.writes_operand(expr, n));
        match &expr.op {
            op if !self.checks_overflow && can_only_overflow(op) => None,
            Op::Binary(op) => Some((op.text().into(), None)),
            Op::BuiltIn(function) if !writes && !is_harmless(*function) => {
                let sampler = expr.operands.iter().find(|operand| operand.ty.has_sampler());
                Some((
                    function.name().into(),
                    sampler.map(|sampler| ValueSource::Resource(path(module, sampler))),
                ))
            }
            // The user cannot see inside a host function, so the whole call counts as the operation.
            &Op::Call(callee) if !writes && !self.runtime.is_users(self.shader, callee) => {
                let mut used = module.variables_used(callee).into_iter().map(|id| &module[id]);
                let sampler = used.find(|variable| variable.ty.has_sampler());
                let source = sampler.map(|sampler| ValueSource::Resource(sampler.name.to_string()));
                Some((module[callee].name.to_string(), source))
            }
            Op::Constant(values) if !values.iter().all(|value| value.is_finite()) => Some((text(), None)),
            _ => {
                let variable = &module[expr.root()?];
                match variable.role {
                    Role::Storage(_) => {
                        Some((text(), Some(ValueSource::Resource(variable.name.to_string()))))
                    }
                    Role::Input(_) => Some((text(), Some(ValueSource::VertexStage))),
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
        let mut steps = SequenceBuilder::new(&mut self.shader.module, self.function);
        steps.pin(&mut target);
        let value = steps.keep(value);
        let prepared = steps.give(Expr::int(0, at));
        let mut result = Expr::binary(op, target.clone(), value).placed(at);
        self.check(&mut result);
        *expr = Expr::sequence(vec![prepared, target.assign(result)]).placed(at);
    }

    fn locate(&self, at: TokenRange) -> (Span, Option<Span>) {
        self.shader.stream.locate(at, self.runtime.sources)
    }

    fn check(&mut self, expr: &mut Expr) {
        let Some((name, source)) = self.describe(expr) else { return };
        let (span, macro_use) = self.locate(expr.at);
        if self.runtime.sources[span.file].is_host {
            return;
        }
        let mut shown = Vec::new();
        let mut free_columns = COLUMNS_KEPT;
        // The operands of an l-value are its base and its indices, which are not recorded.
        let operand_count = if expr.root().is_some() { 0 } else { expr.operands.len() };
        for (n, operand) in expr.operands[..operand_count].iter().enumerate() {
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

        let mut steps = SequenceBuilder::new(&mut self.shader.module, self.function);
        for operand in &mut expr.operands[..operand_count] {
            *operand = steps.keep(operand.take());
        }
        let operands: Vec<_> = shown.iter().map(|&n| expr.operands[n].clone()).collect();
        let result = steps.copy(expr.take());
        settle(self.operations.len() as u32, &result, &operands, mixes_lanes, self.runtime, &mut steps);
        *expr = steps.give(result);
    }
}

/// A type's numbers of columns and rows.
fn shape(ty: &Type) -> (usize, usize) {
    if let Type::Matrix { columns, rows } = *ty {
        (columns.into(), rows.into())
    } else {
        (1, ty.width().into())
    }
}

/// Reads one operand, consuming as many recorded columns as its type has.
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
        runtime: &ProbeRuntime,
        outputs: &[Expr],
        check: OutputCheck,
        checks_overflow: bool,
    ) -> Self {
        // Lowering hits the same error later, and reports it.
        if name_samplers(shader).is_err() {
            return Self(Vec::new());
        }
        let mut operations = Vec::new();
        shader.edit(|shader, function, body| {
            if !runtime.is_users(shader, function) {
                return;
            }
            let mut checks =
                Checks { shader, runtime, function, checks_overflow, operations: &mut operations };
            edit_statements(body, &mut |statement: &mut Stmt| {
                if let Some(expr) = statement.expr_mut() {
                    checks.expression(expr);
                }
            });
        });
        outputs::note_all(shader, runtime, outputs, check);
        runtime.run_last(shader, runtime.call("finish_births", Vec::new()));
        Self(operations)
    }

    /// Reads a trace. `None` if every output was finite.
    pub fn read(&self, trace: &[u32]) -> Option<NanOrigin> {
        let &[1, x, y, count, last_site, ref kept @ ..] = trace else { return None };
        let operation = (last_site / 2).checked_sub(1).and_then(|index| self.0.get(index as usize)).cloned();
        let mut kept = kept.chunks(4);
        let mut operands = Vec::new();
        for (span, ty) in operation.iter().flat_map(|operation| &operation.operands) {
            operands.push((*span, read_operand(ty, &mut kept)));
        }
        let is_nan = last_site % 2 == 1;
        Some(NanOrigin { location: [x, y], count, operation, operands, is_nan })
    }
}
