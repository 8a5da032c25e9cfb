//! The fragment stage's built-in variables and colour outputs.

use std::collections::BTreeMap;

use grimoire_diagnostics::{Severity, count_of};

use super::varyings::VaryingLeaf;
use super::wrapper::EntryWrapper;
use super::{LinkOptions, VIEW_ORIGIN};
use crate::check::error::Error;
use crate::code;
use crate::interface::{SystemValue, Varying};
use crate::ir::built_ins::MAX_COLOUR_OUTPUTS;
use crate::ir::tree::{Expr, Role};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

pub fn wire(fragment: &mut EntryWrapper, setup: &LinkOptions) {
    let real_coordinate = fragment.variable("gl_FragCoord", Type::vec(4), Role::External);
    if let Some(coordinate) = fragment.built_in("gl_FragCoord") {
        let mut seen = real_coordinate.clone();
        if setup.follows_view {
            let origin = fragment.variable(VIEW_ORIGIN, Type::vec(2), Role::Uniform);
            seen = fragment.call("view_coordinate", vec![seen, origin], Type::vec(4));
        }
        fragment.before.push(coordinate.store(seen));
    }
    if let Some(facing) = fragment.built_in("gl_FrontFacing") {
        let real = fragment.variable("gl_FrontFacing", Type::BOOL, Role::External);
        fragment.before.push(facing.store(real));
    }
    if setup.has_depth
        && let Some(depth) = fragment.built_in("gl_FragDepth")
    {
        let real = fragment.variable("gl_FragDepth", Type::FLOAT, Role::External);
        fragment.before.push(depth.clone().store(real_coordinate.swizzle(&[2])));
        fragment.after.push(real.store(depth));
    }
    let mut colours = colours(fragment);
    let is_declared = |colour: &Expr| !fragment.name_of(colour).starts_with("gl_");
    let first = colours.first_key_value().map(|(&location, colour)| (location, colour.at));
    colours.retain(|&location, colour| {
        location < setup.colour_targets
            || setup.lone_stage.is_some() && location < MAX_COLOUR_OUTPUTS && is_declared(colour)
    });
    if colours.is_empty()
        && let Some((location, at)) = first
    {
        let targets = count_of(setup.colour_targets as usize, "attachment");
        let error = Error::new(
            code::OUTPUT_NOT_DRAWN,
            at,
            format!("this output has location {location}, so no colour is drawn"),
        );
        fragment.report(Severity::Warning, error.note(format!("the target has {targets}, counted from 0")));
    }
    for (location, colour) in colours {
        let at = colour.at;
        let varying = fragment.varying(&VaryingLeaf::new(
            &fragment.name_of(&colour),
            Expr { ty: Type::vec(4), ..colour.clone() },
        ));
        fragment.colours.push((location, colour.clone()));
        let padding = [0.0, 0.0, 0.0, 1.0].map(|number| Expr::literal(Value::Float(number), at));
        let parts = padding.into_iter().skip(colour.ty.components());
        let mut padded = Expr::construct(Type::vec(4), std::iter::once(colour).chain(parts).collect(), at);
        if setup.marks_nan {
            padded = fragment.call("with_nan_in_alpha", vec![padded], Type::vec(4));
        }
        let output =
            fragment.port(true, location, Varying { system: Some(SystemValue::Target(location)), ..varying });
        fragment.after.push(output.store(padded));
    }
}

/// The colour output for each location. Outputs with no stated location take the free locations, in declaration order.
fn colours(fragment: &mut EntryWrapper) -> BTreeMap<u32, Expr> {
    let mut outputs: Vec<_> =
        fragment.ports(true).into_iter().map(|(output, port)| (output, port.location)).collect();
    let uses_one = outputs.iter().any(|(output, _)| fragment.is_used(output));
    // A host may declare several outputs, and a shader may add its own. Drop the host's unused outputs.
    outputs.retain(|(output, _)| fragment.is_used(output) || fragment.is_users(output.at));
    // An unused output must not take location 0 from the only output that is written, such as a default `main`'s.
    if outputs.iter().filter(|(output, _)| fragment.is_used(output)).count() <= 1 {
        outputs.retain(|(output, _)| fragment.is_used(output));
    }
    if uses_one {
        for name in ["gl_FragColor", "gl_FragData"] {
            let Some(unread) = fragment.built_in(name) else { continue };
            let error = Error::new(
                code::OUTPUT_NOT_DRAWN,
                unread.at,
                format!("`{name}` is not drawn, since the shader has another output"),
            );
            let hint = "write the colour to that one: the variable or the parameter that is declared `out`";
            fragment.report(Severity::Warning, error.note(hint));
        }
    } else if let Some(data) = fragment.built_in("gl_FragData") {
        outputs.push((data, Some(0)));
    }
    if outputs.is_empty()
        && let Some(colour) = fragment.built_in("gl_FragColor")
    {
        return (0..MAX_COLOUR_OUTPUTS).map(|location| (location, colour.clone())).collect();
    }
    outputs.sort_by_key(|(_, location)| location.is_none());
    let mut colours = BTreeMap::<u32, Expr>::new();
    for (output, location) in outputs {
        let at = output.at;
        let first_free = (0..).find(|location| !colours.contains_key(location)).unwrap_or(0);
        let is_colour = |ty: &Type| matches!(ty, Type::Vector(Scalar::Float, _));
        let parts = match &output.ty {
            Type::Array(element, ..=MAX_COLOUR_OUTPUTS) if is_colour(element) => output.parts(),
            ty if is_colour(ty) => vec![output],
            ty => {
                let is_valid_glsl = matches!(ty, Type::Vector(Scalar::Int | Scalar::Uint, _));
                let error = Error::new(
                    if is_valid_glsl { code::UNSUPPORTED_GLSL } else { code::INVALID_FRAGMENT_OUTPUT },
                    at,
                    format!("a fragment output cannot be {}", ty.a()),
                );
                fragment.report(
                    Severity::Error,
                    error.note("buffers hold floats: use a float, vec2, vec3 or vec4"),
                );
                continue;
            }
        };
        for (n, part) in parts.into_iter().enumerate() {
            let location = location.unwrap_or(first_free).saturating_add(n as u32);
            if let Some(other) = colours.insert(location, part) {
                let error = Error::new(
                    code::INVALID_FRAGMENT_OUTPUT,
                    at,
                    format!("two outputs have location {location}"),
                );
                fragment.report(Severity::Error, error.label(other.at, "this is the other"));
            }
        }
    }
    colours
}
