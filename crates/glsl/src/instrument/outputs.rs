//! Looks at what a stage gives out, before a target of bytes can turn a NaN into black.

use super::Trace;
use super::kit::{Kit, float_leaves, resized};
use super::operands::{Steps, is_traceable};
use crate::check::analyse::Shader;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, Op, Role, Variable};
use crate::ir::types::Type;

/// Every adapter that has storage binds so much of it to a stage.
const SURE_MEMORY_BINDINGS: usize = 4;
/// It is rounded to infinity as a half float.
const LEAST_BEYOND_HALF: f32 = 65_520.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OutputCheck {
    /// How many of each output count.
    pub channels: u8,
    /// The target holds half floats.
    pub is_half: bool,
}

/// An output that was NaN, infinite, or too large for its target.
#[derive(Clone, Copy)]
pub struct Unfit {
    /// Only a fragment stage's is sure to be right.
    pub pixel: [u32; 2],
    pub is_nan: bool,
}

impl Unfit {
    pub fn read(trace: &[u32]) -> Option<Self> {
        let rank = Some(trace[0]).filter(|&rank| rank != 0)?;
        Some(Self { pixel: [rank, rank >> 15].map(|bits| !bits & 0x7fff), is_nan: rank >> 31 == 1 })
    }
}

/// From the trace of an alarm: the latest so far.
pub fn frame_with_nan(trace: &[u32]) -> Option<u64> {
    trace[0].checked_sub(1).map(u64::from)
}

pub fn has_room_for_alarm(shader: &Shader) -> bool {
    let bindings = |variable: &Variable| match variable.role {
        Role::Storage(_) => 1,
        Role::Uniform if variable.ty.has_sampler_that(|sampler| sampler.is_image) => variable.ty.components(),
        _ => 0,
    };
    let used = shader.module.variables_used(shader.entry);
    used.into_iter().map(|id| bindings(&shader.module[id])).sum::<usize>() < SURE_MEMORY_BINDINGS
}

fn notes(value: Expr, channels: u8, kit: &Kit) -> Vec<Expr> {
    let note = |leaf: Expr| {
        let counted = leaf.ty.width().min(channels);
        kit.call("note_output", vec![resized(leaf.leading(counted), 4)])
    };
    float_leaves(value).map(note).collect()
}

fn note_at_end(shader: &mut Shader, kit: &Kit, outputs: &[Expr], check: OutputCheck) {
    for output in outputs.iter().filter(|output| is_traceable(&output.ty)) {
        for note in notes(output.clone(), check.channels, kit) {
            kit.run_last(shader, note);
        }
    }
}

/// What is written to storage and images counts as an output too.
pub fn note_all(shader: &mut Shader, kit: &Kit, outputs: &[Expr], check: OutputCheck) {
    shader.rewrite(|shader, function, mut expr| {
        let is_stored =
            |place: &Expr| place.root().is_some_and(|id| matches!(shader.module[id].role, Role::Storage(_)));
        let written = match expr.op {
            Op::Assign(_) if is_stored(&expr.operands[0]) => &mut expr,
            Op::BuiltIn(BuiltIn::ImageStore) => &mut expr.operands[2],
            _ => return expr,
        };
        if is_traceable(&written.ty) && written.ty != Type::UINT {
            let mut steps = Steps::new(&mut shader.module, function);
            let value = steps.copy(written.take());
            for note in notes(value.clone(), 4, kit) {
                steps.push(note);
            }
            *written = steps.give(value);
        }
        expr
    });
    note_at_end(shader, kit, outputs, check);
}

pub fn add_alarm(shader: &mut Shader, kit: &Kit, outputs: &[Expr], check: OutputCheck) -> Trace {
    note_at_end(shader, kit, outputs, check);
    kit.run_last(shader, kit.call("finish_alarm", Vec::new()));
    Trace::Alarm
}

pub fn add(shader: &mut Shader, kit: &Kit, outputs: &[Expr], check: OutputCheck) -> Trace {
    note_all(shader, kit, outputs, check);
    let least_unfit = if check.is_half { LEAST_BEYOND_HALF } else { f32::INFINITY };
    kit.run_last(shader, kit.call("finish_outputs", vec![kit.uint(least_unfit.to_bits())]));
    Trace::Outputs
}
