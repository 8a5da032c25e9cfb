//! Gives an instrument what only linking knows: which invocation is running, and what its outputs are.

use super::wrapper::EntryWrapper;
use super::{Assembly, vertex};
use crate::instrument::Trace;
use crate::interface::Stage;
use crate::ir::tree::{Expr, Role};
use crate::ir::types::{Scalar, Type};

const IVEC2: Type = Type::Vector(Scalar::Int, 2);

/// The ivec2 that identifies an invocation: its pixel, its global x and y, or its vertex and instance numbers.
fn place(wrapper: &mut EntryWrapper, assembly: Option<Assembly>) -> Expr {
    let place = match (wrapper.shader.stage, assembly) {
        (Stage::Vertex, Some(assembly)) => {
            let numbers = vec![vertex::number(wrapper, assembly), vertex::instance(wrapper)];
            return Expr::construct(IVEC2, numbers, wrapper.at());
        }
        (Stage::Fragment, _) => wrapper.variable("gl_FragCoord", Type::vec(4), Role::External),
        _ => wrapper.variable("gl_GlobalInvocationID", Type::Vector(Scalar::Uint, 3), Role::External),
    };
    place.leading(2).cast(&IVEC2)
}

/// Applies the stage's instrument, if it has one. Call this after the inputs and outputs are wired.
pub fn apply(wrapper: &mut EntryWrapper, assembly: Option<Assembly>) -> Option<Trace> {
    let instrument = wrapper.shader.instrument.take()?;
    let place = place(wrapper, assembly);
    let outputs: Vec<Expr> = if wrapper.shader.stage == Stage::Fragment {
        wrapper.colours.iter().map(|(_, colour)| colour.clone()).collect()
    } else {
        wrapper
            .ports(true)
            .into_iter()
            .map(|(output, _)| output)
            .filter(|output| wrapper.is_used(output))
            .collect()
    };
    instrument.apply(&mut wrapper.shader, place, &outputs, wrapper.sources)
}
