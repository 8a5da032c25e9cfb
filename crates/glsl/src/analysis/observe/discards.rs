//! Finds the comparisons that guard each `discard`, and which components of the colour outputs they test.

use foldhash::HashMap;
use grimoire_diagnostics::Sources;

use super::ReachableCode;
use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::interface::{AlphaComparison, Discard, Observed, OutputUse, Threshold};
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::tree::{Direction, Expr, FunctionId, Op, Stmt, VariableId};
use crate::ir::value::Value;

/// Each row has a comparison, that comparison with its operands swapped, and its negation.
const COMPARISONS: [[BinaryOp; 3]; 6] = {
    use BinaryOp::*;
    [
        [Less, Greater, GreaterEqual],
        [Greater, Less, LessEqual],
        [LessEqual, GreaterEqual, Greater],
        [GreaterEqual, LessEqual, Less],
        [Equal, Equal, NotEqual],
        [NotEqual, NotEqual, Equal],
    ]
};
/// How many assignments are followed back from an output to a tested value.
const MAX_HOPS: usize = 16;

/// A condition, and the value that it must have for the `discard` to run.
type Guard<'a> = (&'a Expr, bool);
/// A variable, and the index of one of its components.
type Lane = (VariableId, u8);

/// A test of the form `value op threshold`.
struct ThresholdTest<'a> {
    value: &'a Expr,
    op: BinaryOp,
    threshold: Threshold,
}

fn find<'a>(block: &'a [Stmt], guards: &mut Vec<Guard<'a>>, found: &mut Vec<(TokenRange, Vec<Guard<'a>>)>) {
    for statement in block {
        match statement {
            Stmt::Discard(at) => found.push((*at, guards.clone())),
            Stmt::If(condition, then, otherwise) => {
                for (block, holds) in [(then, true), (otherwise, false)] {
                    guards.push((condition, holds));
                    find(block, guards, found);
                    guards.pop();
                }
            }
            other => {
                for block in other.blocks() {
                    find(block, guards, found);
                }
            }
        }
    }
}

/// Splits a condition at `!`, `&&` and `||`, and appends the simple tests to `out`.
fn tests<'a>((condition, holds): Guard<'a>, out: &mut Vec<Guard<'a>>) {
    match condition.op {
        Op::Unary(UnaryOp::Not) => tests((&condition.operands[0], !holds), out),
        Op::Binary(BinaryOp::And | BinaryOp::Or) => {
            for part in &condition.operands {
                tests((part, holds), out);
            }
        }
        _ => out.push((condition, holds)),
    }
}

fn comparison<'a>(code: &ReachableCode, (test, holds): Guard<'a>) -> Option<ThresholdTest<'a>> {
    let row = |op: BinaryOp| COMPARISONS.into_iter().find(|row| row[0] == op);
    let (Op::Binary(op), [left, right]) = (&test.op, &test.operands[..]) else { return None };
    let [op, swapped, _] = row(row(*op)?[if holds { 0 } else { 2 }])?;
    let threshold = |side: &Expr| {
        if !side.ty.is_scalar() {
            return None;
        }
        let literal = side.as_constant().map(|values| match values[0] {
            // Use the shortest decimal that parses to this float, as the user would write it.
            Value::Float(number) => Threshold::Literal(number.to_string().parse().unwrap_or(number.into())),
            whole => Threshold::Literal(whole.as_number()),
        });
        literal.or_else(|| code.uniform_path(side).map(Threshold::Constant))
    };
    threshold(right)
        .map(|threshold| ThresholdTest { value: left, op, threshold })
        .or_else(|| threshold(left).map(|threshold| ThresholdTest { value: right, op: swapped, threshold }))
}

/// The variable component that component `lane` of `expr` reads unchanged, if there is one.
fn lane_of(expr: &Expr, lane: u8) -> Option<Lane> {
    match expr.op {
        Op::Variable(id) => Some((id, lane)),
        Op::Swizzle(lanes) => lane_of(&expr.operands[0], lanes[usize::from(lane)]),
        Op::Index if expr.operands[0].ty.width() > 1 => {
            lane_of(&expr.operands[0], expr.operands[1].as_constant()?[0].as_int() as u8)
        }
        Op::Construct if expr.operands.iter().all(|part| part.ty.width() > 0) => {
            let mut lanes = expr
                .operands
                .iter()
                .flat_map(|part| (0..part.ty.width()).map(move |lane| (part, lane)))
                .cycle();
            lanes.nth(lane.into()).and_then(|(part, lane)| lane_of(part, lane))
        }
        _ => None,
    }
}

impl<'a> ReachableCode<'a> {
    fn writes_to(&self, (id, lane): Lane) -> Vec<(&'a Expr, &'a Expr)> {
        let is_touched = |place: &Expr| {
            (0..place.ty.width().max(1))
                .any(|n| lane_of(place, n).is_none_or(|written| written == (id, lane)))
        };
        self.writes.get(&id).into_iter().flatten().copied().filter(|(_, place)| is_touched(place)).collect()
    }

    /// Whether a variable's component is never written after position `at` in `function`.
    fn is_settled(&self, lane: Lane, function: FunctionId, at: TokenRange) -> bool {
        let writes = self.writes_to(lane);
        writes.iter().all(|&(write, _)| match self.homes[&std::ptr::from_ref(write)] == function {
            true => write.at.first <= at.first,
            false => writes.len() == 1,
        })
    }

    /// The chain of variable components that `output` is a plain copy of, starting with `output` itself.
    fn sources_of(&self, output: Lane) -> Vec<Lane> {
        let source = |&lane: &Lane| {
            let [(write, place)] = self.writes_to(lane)[..] else { return None };
            let position = (0..place.ty.width()).find(|&n| lane_of(place, n) == Some(lane))?;
            match write.op {
                // A source that is written twice may have changed since it was tested.
                Op::Assign(None) => {
                    lane_of(&write.operands[1], position).filter(|&from| self.writes_to(from).len() <= 1)
                }
                Op::Call(callee) => {
                    let (parameter, direction) = self.module[callee].parameters
                        [write.operands.iter().position(|argument| std::ptr::eq(argument, place))?];
                    (direction != Direction::In).then_some((parameter, position))
                }
                _ => None,
            }
        };
        std::iter::successors(Some(output), source).take(MAX_HOPS).collect()
    }
}

pub fn observe(
    code: &ReachableCode,
    shader: &Shader,
    colours: &[(u32, Expr)],
    sources: &Sources,
) -> (Vec<Discard>, Vec<OutputUse>) {
    let mut tested = HashMap::default();
    let mut discards = Vec::new();
    let found = code.functions.iter().flat_map(|&function| {
        let mut found = Vec::new();
        find(&code.module[function].body, &mut Vec::new(), &mut found);
        found.into_iter().map(move |(at, guards)| (function, at, guards))
    });
    for (function, at, guards) in found {
        let mut parts = Vec::new();
        for guard in guards {
            tests(guard, &mut parts);
        }
        let compared: Vec<_> = parts.iter().filter_map(|&part| comparison(code, part)).collect();
        tested.extend(
            compared
                .iter()
                .filter_map(|ThresholdTest { value, .. }| Some((lane_of(value, 0)?, (function, value.at)))),
        );
        let describe = |ThresholdTest { value, op, threshold }| {
            let value = sources.snippet(shader.stream.locate(value.at, sources).0).into();
            AlphaComparison { value, operator: op.text(), threshold }
        };
        let comparisons = if parts.is_empty() {
            Observed::NotShown("no `if` in its function stands around it")
        } else if compared.is_empty() {
            Observed::NotShown("its condition compares nothing with a constant")
        } else {
            Observed::Shown(compared.into_iter().map(describe).collect())
        };
        discards.push(Discard { place: shader.stream.place(at, sources), comparisons });
    }
    let output = |(target, colour): &(u32, Expr)| {
        let keeps_tested_value = |source: Lane| {
            tested.get(&source).is_some_and(|&(function, at)| code.is_settled(source, function, at))
        };
        let is_tested = |&lane: &u8| {
            lane_of(colour, lane)
                .is_some_and(|lane| code.sources_of(lane).into_iter().any(keeps_tested_value))
        };
        let lanes: Vec<u8> =
            (0..colour.ty.width()).filter(|lane| !tested.is_empty() && is_tested(lane)).collect();
        let discard_lanes = match lanes.is_empty() && !discards.is_empty() {
            true => Observed::NotShown("no discard tests a plain copy of one of its lanes"),
            false => Observed::Shown(lanes),
        };
        OutputUse { target: *target, discard_lanes, blend_weighs_by_alpha: false }
    };
    let outputs = colours.iter().map(output).collect();
    (discards, outputs)
}
