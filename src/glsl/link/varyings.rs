//! Matches the fragment stage's inputs to the vertex stage's outputs, one vector at a time.

use super::edge::Edge;
use crate::glsl::fault::Fault;
use crate::glsl::tree::{Expr, Port};
use crate::glsl::types::Scalar;
use crate::interface::Interpolation;
use crate::source::{Severity, did_you_mean};

/// No adapter passes more between the stages.
const MAX_COMPONENTS: usize = 128;

/// One scalar or vector of a varying.
struct Leaf {
    name: String,
    value: Expr,
    interpolation: Option<Interpolation>,
}

fn leaves(name: String, value: Expr, interpolation: Option<Interpolation>) -> Vec<Leaf> {
    if value.ty.width() > 0 {
        return vec![Leaf { name, value, interpolation }];
    }
    let stated = |n: usize| value.ty.fields().get(n).and_then(|field| field.interpolation).or(interpolation);
    let parts = value.ty.parts().into_iter().zip(value.parts()).enumerate();
    parts.flat_map(|(n, ((suffix, _), part))| leaves(format!("{name}{suffix}"), part, stated(n))).collect()
}

/// Carries one value across.
pub fn pass(vertex: &mut Edge, value: Expr, fragment: &mut Edge, target: Expr, interpolation: Interpolation) {
    let location = fragment.externals.inputs.len() as u32;
    let output = vertex.port(true, location, &target.ty, Some(interpolation));
    let input = fragment.port(false, location, &target.ty, Some(interpolation));
    vertex.after.push(output.store(value));
    fragment.before.push(target.store(input));
}

/// Returns whether any varying is flat.
pub fn connect(vertex: &mut Edge, fragment: &mut Edge) -> bool {
    let mut outputs = vertex.ports(true);
    outputs.retain(|(output, _)| output.ty.components() <= MAX_COMPONENTS);
    let mut has_flat = false;
    for (input, port) in fragment.ports(false) {
        if !fragment.is_used(&input) {
            continue;
        }
        let pairs = match partners(&input, &port, &outputs) {
            Ok(pairs) => pairs,
            Err(fault) => {
                fragment.report(Severity::Error, fault);
                continue;
            }
        };
        for (from, to) in pairs {
            let is_integer = to.value.ty.scalar() != Some(Scalar::Float);
            let stated = to.interpolation.or(from.interpolation).unwrap_or(Interpolation::Perspective);
            let interpolation = if is_integer { Interpolation::Flat } else { stated };
            has_flat |= interpolation == Interpolation::Flat;
            pass(vertex, from.value, fragment, to.value, interpolation);
        }
    }
    has_flat
}

fn partners(input: &Expr, port: &Port, outputs: &[(Expr, Port)]) -> Result<Vec<(Leaf, Leaf)>, Fault> {
    let name = &port.link_name;
    if input.ty.components() > MAX_COMPONENTS {
        return Err(Fault::new(
            input.at,
            format!("`{name}` holds more than the {MAX_COMPONENTS} numbers that stages can pass on"),
        ));
    }
    let by_location =
        outputs.iter().find(|(_, other)| port.location.is_some() && other.location == port.location);
    let name_of = |other: &Port| if by_location.is_some() { name.clone() } else { other.link_name.clone() };
    let candidates = by_location.map_or(outputs, std::slice::from_ref);
    let mut offered: Vec<Leaf> = candidates
        .iter()
        .flat_map(|(output, other)| leaves(name_of(other), output.clone(), other.interpolation))
        .collect();
    let pair = |wanted: Leaf| match offered.iter().position(|leaf| leaf.name == wanted.name) {
        _ if wanted.value.ty.scalar() == Some(Scalar::Bool) => {
            Err(Fault::new(input.at, "a bool cannot pass between the stages").note("use a `flat` int"))
        }
        Some(n) if offered[n].value.ty == wanted.value.ty => Ok((offered.swap_remove(n), wanted)),
        found => {
            let whole = candidates.iter().find(|(_, other)| name_of(other) == *name && found.is_none());
            let types = found
                .map(|n| (&wanted.value.ty, &offered[n].value.ty))
                .or(whole.map(|(output, _)| (&input.ty, &output.ty)));
            Err(match types {
                Some((here, there)) => Fault::new(
                    input.at,
                    format!("`{name}` is {} here, but {} in the vertex stage", here.a(), there.a()),
                ),
                None => Fault::new(input.at, format!("the vertex stage has no output named `{name}`"))
                    .hint(did_you_mean(name, outputs.iter().map(|(_, other)| other.link_name.as_str()))),
            })
        }
    };
    leaves(name.clone(), input.clone(), port.interpolation).into_iter().map(pair).collect()
}
