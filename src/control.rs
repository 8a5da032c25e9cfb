//! The uniforms that a user may turn while a scene plays.

use crate::glsl::is_identifier;
use crate::interface::{ConstantType, ValueType};
use crate::meta;
use crate::plan::Plan;
use crate::program::Feed;
use crate::scene::{Resource, ResourceKind};

#[derive(Clone, PartialEq)]
pub struct Control {
    pub name: String,
    pub label: String,
    pub ty: ValueType,
    /// As the scene was loaded, with one number for each component.
    pub value: Vec<f64>,
    /// One number for all components, or one for each.
    pub min: Option<Vec<f64>>,
    pub max: Option<Vec<f64>>,
    pub step: Option<f64>,
}

/// Those of the scene file first, in its order. Arrays, matrices and structs get none.
pub fn controls(resources: &[Resource], plan: &Plan) -> Vec<Control> {
    let mut controls = Vec::<(usize, Control)>::new();
    let stages = plan.steps.iter().flat_map(|step| {
        step.linked.stages().into_iter().zip(&step.constants).map(move |stage| (step, stage))
    });
    let constants = stages.flat_map(|(step, (stage, feeds))| {
        stage.interface.constants().zip(feeds).map(move |fed| (step, fed))
    });
    for (step, (constant, feed)) in constants {
        let name = &constant.name;
        let (Feed::Fixed(numbers), &ConstantType::Value(ty)) = (feed, &constant.ty) else { continue };
        if !is_identifier(name) || controls.iter().any(|(_, other)| other.name == *name) {
            continue;
        }
        let stated = resources.iter().enumerate().find_map(|(index, resource)| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == *name => Some((index, uniform)),
            _ => None,
        });
        let text = |property| step.linked.meta_property(name, property).map(|(text, _)| text);
        let hinted = |property| meta::numbers(&text(property)?);
        let control = Control {
            name: name.clone(),
            label: text("label").unwrap_or(name.clone()),
            ty,
            value: numbers.iter().copied().chain([0.0; 4]).take(ty.width.into()).collect(),
            min: stated.and_then(|(_, uniform)| uniform.min.clone()).or_else(|| hinted("min")),
            max: stated.and_then(|(_, uniform)| uniform.max.clone()).or_else(|| hinted("max")),
            step: hinted("precision").map(|numbers| numbers[0]).filter(|&step| step > 0.0),
        };
        controls.push((stated.map_or(usize::MAX, |(index, _)| index), control));
    }
    controls.sort_by_key(|(index, _)| *index);
    controls.into_iter().map(|(_, control)| control).collect()
}
