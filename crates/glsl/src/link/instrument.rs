//! Tells an instrument what only linking knows: which invocation is running, and what it gives out.

use super::edge::Edge;
use super::{Assembly, vertex};
use crate::instrument::Trace;
use crate::interface::Stage;
use crate::ir::tree::{Expr, Role};
use crate::ir::types::{Scalar, Type};

const IVEC2: Type = Type::Vector(Scalar::Int, 2);

/// A pixel, the x and y of an invocation, or a vertex and its instance.
fn place(edge: &mut Edge, assembly: Option<Assembly>) -> Expr {
    let place = match (edge.shader.stage, assembly) {
        (Stage::Vertex, Some(assembly)) => {
            let numbers = vec![vertex::number(edge, assembly), vertex::instance(edge)];
            return Expr::construct(IVEC2, numbers, edge.at());
        }
        (Stage::Fragment, _) => edge.variable("gl_FragCoord", Type::vec(4), Role::External),
        _ => edge.variable("gl_GlobalInvocationID", Type::Vector(Scalar::Uint, 3), Role::External),
    };
    place.leading(2).cast(&IVEC2)
}

/// To be called once the stage is wired.
pub fn apply(edge: &mut Edge, assembly: Option<Assembly>) -> Option<Trace> {
    let instrument = edge.shader.instrument.take()?;
    let place = place(edge, assembly);
    let outputs: Vec<Expr> = if edge.shader.stage == Stage::Fragment {
        edge.colours.iter().map(|(_, colour)| colour.clone()).collect()
    } else {
        edge.ports(true).into_iter().map(|(output, _)| output).filter(|output| edge.is_used(output)).collect()
    };
    instrument.apply(&mut edge.shader, place, &outputs, edge.sources)
}
