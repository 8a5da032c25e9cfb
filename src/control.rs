//! The uniforms that a user may turn while a scene plays.

use crate::glsl::{is_identifier, meta_property};
use crate::interface::{ConstantType, ValueType};
use crate::meta;
use crate::plan::{Plan, Step};
use crate::program::Feed;
use crate::scene::{Parameter, ResourceKind, Resources, Uniform, Widget};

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
    pub widget: Widget,
}

fn stated<'a>(name: &str, resources: &'a Resources) -> Option<&'a Uniform> {
    resources.iter().find_map(|resource| match &resource.kind {
        ResourceKind::Uniform(uniform) if resource.name == name => Some(uniform),
        _ => None,
    })
}

impl Control {
    /// What the scene file states outranks the shader's metadata, which outranks its dialect's own description.
    fn new(name: &str, ty: ValueType, numbers: &[f64], step: &Step, stated: Option<&Uniform>) -> Self {
        let stages = || step.stages.iter().map(|stage| &*stage.code);
        let text = |property| meta_property(stages(), name, property).map(|(text, _)| text);
        let hinted = |property| meta::numbers(&text(property)?);
        let described = step.parameters.iter().find(|parameter| parameter.name == name).cloned();
        let described = described.unwrap_or(Parameter::new(name, None, Vec::new()));
        Self {
            name: name.into(),
            label: text("label").or(described.label).unwrap_or(name.into()),
            ty,
            value: numbers.iter().copied().chain([0.0; 4]).take(ty.width.into()).collect(),
            min: stated.and_then(|uniform| uniform.min.clone()).or_else(|| hinted("min")).or(described.min),
            max: stated.and_then(|uniform| uniform.max.clone()).or_else(|| hinted("max")).or(described.max),
            step: hinted("precision").map(|numbers| numbers[0]).filter(|&step| step > 0.0).or(described.step),
            widget: described.widget,
        }
    }
}

/// Those of the scene file first, in its order. Arrays, matrices and structs get none.
pub fn controls(resources: &Resources, plan: &Plan) -> Vec<Control> {
    let mut controls = Vec::<Control>::new();
    for step in &plan.steps {
        for (constant, feed) in step.stages.iter().flat_map(|stage| stage.constants()) {
            let name = &constant.name;
            if let Feed::Fixed(numbers) = feed
                && let ConstantType::Value(ty) = constant.ty
                && is_identifier(name)
                && controls.iter().all(|other| other.name != *name)
            {
                controls.push(Control::new(name, ty, numbers, step, stated(name, resources)));
            }
        }
    }
    // No code reads these, but the size of a buffer may follow them.
    for step in &plan.steps {
        for Parameter { name, ty, value, .. } in &step.parameters {
            let is_driven = stated(name, resources).is_some_and(|uniform| uniform.drive.is_some());
            if let Some(ty) = ty.filter(|_| !is_driven && controls.iter().all(|other| other.name != *name)) {
                controls.push(Control::new(name, ty, value, step, stated(name, resources)));
            }
        }
    }
    controls.sort_by_cached_key(|control| {
        let position = resources.position(|resource| resource.name == control.name);
        let position = position.filter(|_| stated(&control.name, resources).is_some());
        (position.is_none(), position)
    });
    controls
}
