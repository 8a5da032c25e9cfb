//! Checks a stage's outputs for NaN and infinity, before an 8-bit target can turn a NaN into black.

use super::Trace;
use super::operands::{SequenceBuilder, is_traceable};
use super::runtime::{ProbeRuntime, float_leaves, resized};
use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op, Role, Variable};
use crate::ir::types::Type;

/// Every adapter that supports storage buffers can bind this many to a stage.
const SURE_MEMORY_BINDINGS: usize = 4;
/// The smallest float that rounds to infinity as a half float.
const LEAST_BEYOND_HALF: f32 = 65_520.0;

/// Which output values count as not finite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OutputCheck {
    /// How many leading channels of each output are checked.
    pub channels: u8,
    /// Whether the target holds half floats.
    pub is_half: bool,
}

/// An output that was NaN, infinite, or too large for its target.
#[derive(Clone, Copy)]
pub struct NonFiniteOutput {
    /// The output's pixel, which is reliable only for a fragment stage.
    pub pixel: [u32; 2],
    /// Whether the output was NaN rather than too large.
    pub is_nan: bool,
}

impl NonFiniteOutput {
    /// Reads the trace of [`Instrument::Outputs`](super::Instrument::Outputs). `None` if every output was finite.
    pub fn read(trace: &[u32]) -> Option<Self> {
        let rank = Some(trace[0]).filter(|&rank| rank != 0)?;
        Some(Self { pixel: [rank, rank >> 15].map(|bits| !bits & 0x7fff), is_nan: rank >> 31 == 1 })
    }
}

/// The latest frame in which an output was NaN, from the trace of [`Instrument::NanCheck`](super::Instrument::NanCheck).
pub fn frame_with_nan(trace: &[u32]) -> Option<u64> {
    trace[0].checked_sub(1).map(u64::from)
}

pub fn has_room_for_nan_check(shader: &Shader) -> bool {
    let bindings = |variable: &Variable| match variable.role {
        Role::Storage(_) => 1,
        Role::Uniform if variable.ty.has_sampler_that(|sampler| sampler.is_image) => variable.ty.components(),
        _ => 0,
    };
    let used = shader.module.variables_used(shader.entry);
    used.into_iter().map(|id| bindings(&shader.module[id])).sum::<usize>() < SURE_MEMORY_BINDINGS
}

fn notes(value: Expr, channels: u8, runtime: &ProbeRuntime) -> Vec<Expr> {
    let note = |leaf: Expr| {
        let counted = leaf.ty.width().min(channels);
        runtime.call("note_output", vec![resized(leaf.leading(counted), 4)])
    };
    float_leaves(value).map(note).collect()
}

fn note_at_end(shader: &mut Shader, runtime: &ProbeRuntime, outputs: &[Expr], check: OutputCheck) {
    for output in outputs.iter().filter(|output| is_traceable(&output.ty)) {
        for note in notes(output.clone(), check.channels, runtime) {
            runtime.run_last(shader, note);
        }
    }
}

/// Adds checks of the outputs, and of every value that is written to a storage block or an image.
pub fn note_all(shader: &mut Shader, runtime: &ProbeRuntime, outputs: &[Expr], check: OutputCheck) {
    shader.rewrite(|shader, function, mut expr| {
        let is_stored =
            |place: &Expr| place.root().is_some_and(|id| matches!(shader.module[id].role, Role::Storage(_)));
        let written = match expr.op {
            Op::Assign(_) if is_stored(&expr.operands[0]) => &mut expr,
            Op::BuiltIn(BuiltIn::ImageStore) => &mut expr.operands[2],
            _ => return expr,
        };
        if is_traceable(&written.ty) && written.ty != Type::UINT {
            let mut steps = SequenceBuilder::new(&mut shader.module, function);
            let value = steps.copy(written.take());
            for note in notes(value.clone(), 4, runtime) {
                steps.push(note);
            }
            *written = steps.give(value);
        }
        expr
    });
    note_at_end(shader, runtime, outputs, check);
}

pub fn add_nan_check(
    shader: &mut Shader,
    runtime: &ProbeRuntime,
    outputs: &[Expr],
    check: OutputCheck,
) -> Trace {
    note_at_end(shader, runtime, outputs, check);
    runtime.run_last(shader, runtime.call("finish_alarm", Vec::new()));
    Trace::NanCheck
}

pub fn add(shader: &mut Shader, runtime: &ProbeRuntime, outputs: &[Expr], check: OutputCheck) -> Trace {
    note_all(shader, runtime, outputs, check);
    let least_unfit = if check.is_half { LEAST_BEYOND_HALF } else { f32::INFINITY };
    runtime.run_last(shader, runtime.call("finish_outputs", vec![runtime.uint(least_unfit.to_bits())]));
    Trace::Outputs
}
