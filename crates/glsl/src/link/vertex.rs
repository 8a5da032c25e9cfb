//! The vertex stage's attributes and built-in variables, and the fragment built-ins that it emulates with varyings.

use std::collections::BTreeSet;

use grimoire_diagnostics::{Severity, list_of};

use super::varyings::{self, MAX_COMPONENTS, VaryingLeaf, leaves};
use super::wrapper::EntryWrapper;
use super::{Assembly, LinkOptions, PROVOKING_SHIFT, TARGET_SIZE, VERTEX_COUNT, VIEW_MAPPING};
use crate::check::error::Error;
use crate::code;
use crate::front::token::TokenRange;
use crate::interface::Topology;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Port, Role};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

const NO_MODEL: &str =
    "only a pass with `draw = { model = ... }` has attributes; `gl_VertexID` numbers the vertices";

fn drawn_number(vertex: &mut EntryWrapper) -> Expr {
    vertex.variable("gl_VertexIndex", Type::UINT, Role::External).cast(&Type::INT)
}

/// The number of the user's vertex that the drawn vertex maps to.
pub fn number(vertex: &mut EntryWrapper, assembly: Assembly) -> Expr {
    let mut corner = drawn_number(vertex);
    let Some(order) = assembly.order else { return corner };
    let count = vertex.variable(VERTEX_COUNT, Type::INT, Role::Uniform);
    if assembly.has_leading_vertex {
        let corners = Expr::int(assembly.vertices_per_primitive() as i32, vertex.at());
        let shift = vertex.variable(PROVOKING_SHIFT, Type::INT, Role::Uniform);
        corner = vertex.call("turn_corners", vec![corner, corners, shift], Type::INT);
    }
    vertex.call(order, vec![corner, count], Type::INT)
}

pub fn instance(vertex: &mut EntryWrapper) -> Expr {
    vertex.variable("gl_InstanceIndex", Type::UINT, Role::External).cast(&Type::INT)
}

pub fn wire(vertex: &mut EntryWrapper, fragment: &mut EntryWrapper, setup: &LinkOptions, assembly: Assembly) {
    let at = vertex.at();
    let drawn = drawn_number(vertex);
    if let Some(id) = vertex.built_in("gl_VertexID") {
        let number = number(vertex, assembly);
        vertex.before.push(id.store(number));
    }
    if let Some(id) = vertex.built_in("gl_InstanceID") {
        let instance = instance(vertex);
        vertex.before.push(id.store(instance));
    }
    if let Some(id) = fragment.built_in("gl_PrimitiveID") {
        let each = Expr::int(assembly.vertices_per_primitive() as i32, at);
        let primitive = match setup.topology {
            Topology::Points => number(vertex, assembly),
            _ => Expr::binary(BinaryOp::Divide, drawn, each),
        };
        let [from, to] = [primitive, id].map(|value| VaryingLeaf::new("gl_PrimitiveID", value));
        varyings::pass(vertex, from, fragment, to);
    }
    let mut position = vertex.built_in("gl_Position").unwrap_or_else(|| {
        vertex.report(
            Severity::Warning,
            Error::new(
                code::OUTPUT_NEVER_WRITTEN,
                at,
                "the vertex stage never sets `gl_Position`, so nothing is drawn",
            ),
        );
        Expr::filled(&Type::vec(4), 0, at)
    });
    let mapping = setup.follows_view.then(|| vertex.variable(VIEW_MAPPING, Type::vec(4), Role::Uniform));
    if setup.topology == Topology::Points {
        position = corner_of_point(vertex, fragment, position, mapping);
    } else if let Some(mapping) = mapping {
        position = vertex.call("view_position", vec![position, mapping], Type::vec(4));
    }
    let clip_position = vertex.call("clip_position", vec![position], Type::vec(4));
    let output = vertex.variable("gl_Position", Type::vec(4), Role::External);
    vertex.after.push(output.store(clip_position));
}

/// The position of the current corner of a point's quad. This function also wires the fragment stage's `gl_PointCoord`.
fn corner_of_point(
    vertex: &mut EntryWrapper,
    fragment: &mut EntryWrapper,
    centre: Expr,
    mapping: Option<Expr>,
) -> Expr {
    let at = vertex.at();
    let whole_view = Expr::constant([1.0, 1.0, 0.0, 0.0].map(Value::Float), Type::vec(4), at);
    let point = vec![
        drawn_number(vertex),
        centre,
        vertex.built_in("gl_PointSize").unwrap_or(Expr::filled(&Type::FLOAT, 1, at)),
        vertex.variable(TARGET_SIZE, Type::vec(2), Role::Uniform),
        mapping.unwrap_or(whole_view),
    ];
    if let Some(coordinate) = fragment.built_in("gl_PointCoord") {
        let plane_value = vertex.call("quad_coordinate", point.clone(), Type::vec(3));
        let plane = fragment.variable("point_plane", Type::vec(3), Role::Global).placed(coordinate.at);
        let [from, to] = [plane_value, plane.clone()].map(|value| VaryingLeaf::new("gl_PointCoord", value));
        varyings::pass(vertex, from, fragment, to);
        let pixel = fragment.variable("gl_FragCoord", Type::vec(4), Role::External);
        let value = fragment.call("coordinate_in_point", vec![plane, pixel], Type::vec(2));
        fragment.before.push(coordinate.store(value));
    }
    vertex.call("quad_corner", point, Type::vec(4))
}

/// Gives each attribute a location and its declared type, for when the vertex buffer's layout is not known.
pub fn own_attributes(vertex: &mut EntryWrapper) {
    let used: Vec<_> = vertex
        .ports(false)
        .into_iter()
        .filter(|(input, _)| vertex.is_used(input) && input.ty.components() <= MAX_COMPONENTS)
        .collect();
    let mut taken = BTreeSet::new();
    let (placed, others): (Vec<_>, Vec<_>) = used.into_iter().partition(|(_, port)| port.location.is_some());
    for (input, port) in placed.into_iter().chain(others) {
        for leaf in leaves(port.link_name, input, None)
            .into_iter()
            .filter(|leaf| leaf.value.ty.scalar() != Some(Scalar::Bool))
        {
            let location =
                (port.location.unwrap_or(0)..).find(|&location| taken.insert(location)).unwrap_or(0);
            let real = vertex.port(false, location, vertex.varying(&leaf));
            vertex.before.push(leaf.value.store(real));
        }
    }
}

/// Reads the shader's attributes from the vertex buffer that `setup` describes.
pub fn attributes(vertex: &mut EntryWrapper, setup: &LinkOptions) {
    let location_of = |port: &Port| {
        setup
            .attributes
            .iter()
            .position(|(known, _)| *known == port.link_name)
            .or(port.location.map(|n| n as usize))
            .or_else(|| {
                setup
                    .attributes
                    .iter()
                    .position(|(known, _)| Some(*known) == port.link_name.strip_prefix("a_"))
            })
    };
    let mut buffer = Vec::new();
    for (location, &(name, width)) in setup.attributes.iter().enumerate() {
        let declared = vertex.ports(false).into_iter().find(|(_, port)| location_of(port) == Some(location));
        let (name, value) = declared
            .map_or((name.to_string(), Expr::error(TokenRange::default())), |(input, port)| {
                (port.link_name, input)
            });
        let varying = vertex.varying(&VaryingLeaf::new(&name, Expr { ty: Type::vec(width), ..value }));
        buffer.push(vertex.port(false, location as u32, varying));
    }
    for (input, port) in vertex.ports(false) {
        if !vertex.is_used(&input) {
            continue;
        }
        let name = &port.link_name;
        let at = input.at;
        let supplied =
            location_of(&port).and_then(|location| buffer.get(location)).cloned().unwrap_or_else(|| {
                let hint = match setup.attributes {
                    [] => NO_MODEL.into(),
                    known => format!("a model has {}", list_of(known.iter().map(|(name, _)| *name), "and")),
                };
                let message = format!("nothing feeds the attribute `{name}`, so it is zero");
                vertex.report(Severity::Warning, Error::new(code::UNBOUND_ATTRIBUTE, at, message).note(hint));
                Expr::filled(&Type::vec(3), 0, at)
            });
        if input.ty.width() > 0 {
            let padding = &[0.0, 0.0, 0.0, 1.0][usize::from(supplied.ty.width())..];
            let padding = padding.iter().map(|&number| Expr::literal(Value::Float(number), at));
            let padded =
                Expr::construct(Type::vec(4), std::iter::once(supplied).chain(padding).collect(), at);
            let value = padded.cast(&input.ty);
            vertex.before.push(input.store(value));
        }
    }
}
