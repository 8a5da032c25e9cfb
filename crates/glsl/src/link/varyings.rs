//! Matches the fragment stage's inputs to the vertex stage's outputs, one vector at a time.

use grimoire_diagnostics::{Severity, did_you_mean};

use super::wrapper::EntryWrapper;
use crate::check::error::Error;
use crate::code;
use crate::interface::{Interpolation, InterpolationMode, Stage};
use crate::ir::tree::{Expr, Port, Role};
use crate::ir::types::Scalar;

/// No adapter passes more components between the stages.
pub const MAX_COMPONENTS: usize = 128;

/// A single scalar or vector of a varying.
#[derive(Clone)]
pub struct VaryingLeaf {
    pub name: String,
    pub value: Expr,
    pub interpolation: Option<Interpolation>,
}

impl VaryingLeaf {
    pub fn new(name: &str, value: Expr) -> Self {
        Self { name: name.into(), value, interpolation: None }
    }
}

pub fn leaves(name: String, value: Expr, interpolation: Option<Interpolation>) -> Vec<VaryingLeaf> {
    if value.ty.width() > 0 {
        return vec![VaryingLeaf { name, value, interpolation }];
    }
    let stated = |n: usize| value.ty.fields().get(n).and_then(|field| field.interpolation).or(interpolation);
    let parts = value.ty.parts().into_iter().zip(value.parts()).enumerate();
    parts.flat_map(|(n, ((suffix, _), part))| leaves(format!("{name}{suffix}"), part, stated(n))).collect()
}

/// Connects one vertex output to one fragment input at the next free location, and returns their interpolation.
pub fn pass(
    vertex: &mut EntryWrapper,
    from: VaryingLeaf,
    fragment: &mut EntryWrapper,
    to: VaryingLeaf,
) -> Interpolation {
    let is_integer = to.value.ty.scalar() != Some(Scalar::Float);
    let stated = to.interpolation.or(from.interpolation).unwrap_or_default();
    let interpolation =
        if is_integer || stated.mode == InterpolationMode::Flat { Interpolation::FLAT } else { stated };
    let location = fragment.externals.inputs.len() as u32;
    let [from, to] = [from, to].map(|leaf| VaryingLeaf { interpolation: Some(interpolation), ..leaf });
    let output = vertex.port(true, location, vertex.varying(&from));
    let input = fragment.port(false, location, fragment.varying(&to));
    vertex.after.push(output.store(from.value));
    fragment.before.push(to.value.store(input));
    interpolation
}

/// Connects the varyings of a stage that has no real partner to placeholders, which write zeros or read nothing.
pub fn leave_open<'a>(vertex: &mut EntryWrapper<'a>, fragment: &mut EntryWrapper<'a>, stage: Stage) {
    let own = if stage == Stage::Vertex { &*vertex } else { &*fragment };
    let ports = own.ports(stage == Stage::Vertex).into_iter();
    let ports: Vec<_> =
        ports.filter(|(value, _)| own.is_used(value) && value.ty.components() <= MAX_COMPONENTS).collect();
    for leaf in ports.into_iter().flat_map(|(value, port)| leaves(port.link_name, value, port.interpolation))
    {
        let partner = |wrapper: &mut EntryWrapper| {
            VaryingLeaf::new(&leaf.name, wrapper.variable("open", leaf.value.ty.clone(), Role::Global))
        };
        let (from, to) = if stage == Stage::Vertex {
            (None, Some(partner(fragment)))
        } else {
            (Some(partner(vertex)), None)
        };
        if leaf.value.ty.scalar() == Some(Scalar::Bool) {
            (if stage == Stage::Vertex { &mut *vertex } else { &mut *fragment })
                .report(Severity::Error, no_bools(&leaf.value));
        } else {
            pass(vertex, from.unwrap_or(leaf.clone()), fragment, to.unwrap_or(leaf));
        }
    }
}

fn no_bools(varying: &Expr) -> Error {
    Error::new(code::VARYING_MISMATCH, varying.at, "a bool cannot pass between the stages")
        .note("use a `flat` int")
}

/// Connects each used fragment input to its vertex output. Returns whether any varying is flat.
pub fn connect(vertex: &mut EntryWrapper, fragment: &mut EntryWrapper) -> bool {
    let mut outputs = vertex.ports(true);
    outputs.retain(|(output, _)| output.ty.components() <= MAX_COMPONENTS);
    let mut has_flat = false;
    for (input, port) in fragment.ports(false) {
        if !fragment.is_used(&input) {
            continue;
        }
        let pairs = match partners(&input, &port, &outputs) {
            Ok(pairs) => pairs,
            Err(error) => {
                fragment.report(Severity::Error, error);
                continue;
            }
        };
        for (from, to) in pairs {
            has_flat |= pass(vertex, from, fragment, to) == Interpolation::FLAT;
        }
    }
    has_flat
}

fn partners(
    input: &Expr,
    port: &Port,
    outputs: &[(Expr, Port)],
) -> Result<Vec<(VaryingLeaf, VaryingLeaf)>, Error> {
    let name = &port.link_name;
    if input.ty.components() > MAX_COMPONENTS {
        return Err(Error::new(
            code::LIMIT_EXCEEDED,
            input.at,
            format!("`{name}` holds more than the {MAX_COMPONENTS} numbers that stages can pass on"),
        ));
    }
    let place = |port: &Port| Some((port.location?, port.component));
    let by_location = outputs.iter().find(|(_, other)| place(port).is_some() && place(other) == place(port));
    let name_of = |other: &Port| if by_location.is_some() { name.clone() } else { other.link_name.clone() };
    let candidates = by_location.map_or(outputs, std::slice::from_ref);
    let mut offered: Vec<VaryingLeaf> = candidates
        .iter()
        .flat_map(|(output, other)| leaves(name_of(other), output.clone(), other.interpolation))
        .collect();
    let names = outputs.iter().map(|(_, other)| other.link_name.as_str());
    let public_names = names.filter(|name| !name.starts_with(crate::PRIVATE_PREFIX));
    let pair = |wanted: VaryingLeaf| match offered.iter().position(|leaf| leaf.name == wanted.name) {
        _ if wanted.value.ty.scalar() == Some(Scalar::Bool) => Err(no_bools(input)),
        Some(n) if offered[n].value.ty == wanted.value.ty => Ok((offered.swap_remove(n), wanted)),
        found => {
            let whole = candidates.iter().find(|(_, other)| name_of(other) == *name && found.is_none());
            let types = found
                .map(|n| (&wanted.value.ty, &offered[n].value.ty))
                .or(whole.map(|(output, _)| (&input.ty, &output.ty)));
            Err(match types {
                Some((here, there)) => Error::new(
                    code::VARYING_MISMATCH,
                    input.at,
                    format!("`{name}` is {} here, but {} in the vertex stage", here.a(), there.a()),
                ),
                None => Error::new(
                    code::MISSING_VERTEX_OUTPUT,
                    input.at,
                    format!("the vertex stage has no output named `{name}`"),
                )
                .hint(did_you_mean(name, public_names.clone())),
            })
        }
    };
    leaves(name.clone(), input.clone(), port.interpolation).into_iter().map(pair).collect()
}
