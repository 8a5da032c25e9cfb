//! Controls: the uniforms that a user can adjust while a scene plays. Start at [`controls`].

use std::ops::RangeInclusive;

use grimoire_glsl::interface::{ConstantType, ScalarType, ValueType};
use grimoire_glsl::low_level::{is_identifier, meta_property};
use grimoire_glsl::meta;

use crate::build::Scene;
use crate::build::compile::UniformSource;
use crate::build::plan::PassNode;
use crate::scene::handle::DeckId;
use crate::scene::{Midi, Parameter, Remote, ResourceKind, Resources, Uniform, Widget};

#[derive(Clone, PartialEq)]
pub struct Control {
    /// The uniform's name. For a control of a deck, the name starts with `prefix`.
    pub name: String,
    pub prefix: String,
    pub label: String,
    pub ty: ValueType,
    /// The value that the scene was loaded with, with one number for each component.
    pub value: Vec<f64>,
    /// Another pass has a different value or type under this name. Each pass keeps its own until the control is
    /// adjusted.
    pub has_several_defaults: bool,
    /// `min` and `max` each have one number for all components, or one for each component.
    min: Option<Vec<f64>>,
    max: Option<Vec<f64>>,
    pub step: Option<f64>,
    pub widget: Widget,
    pub remote: Remote,
}

fn stated<'a>(name: &str, resources: &'a Resources) -> Option<&'a Uniform> {
    resources.iter().find_map(|resource| match &resource.kind {
        ResourceKind::Uniform(uniform) if resource.name == name => Some(uniform),
        _ => None,
    })
}

fn limit(limits: &Option<Vec<f64>>, component: usize) -> Option<f64> {
    limits.as_ref().and_then(|limits| limits.get(component).or(limits.first())).copied()
}

impl Control {
    /// The scene file takes precedence over the shader's metadata, and the metadata over the dialect's own parameters.
    fn new(name: &str, ty: ValueType, numbers: &[f64], node: &PassNode, stated: Option<&Uniform>) -> Self {
        let stages = || node.stages.iter().map(|stage| &*stage.code);
        let text = |property| meta_property(stages(), name, property).map(|(text, _)| text);
        let hinted = |property| meta::numbers(&text(property)?);
        let described = node.parameters.iter().find(|parameter| parameter.name == name).cloned();
        let described = described.unwrap_or(Parameter::new(name, None, Vec::new()));
        Self {
            name: name.into(),
            prefix: String::new(),
            label: text("label").or(described.label).unwrap_or(name.into()),
            ty,
            value: numbers.iter().copied().chain([0.0; 4]).take(ty.width.into()).collect(),
            has_several_defaults: false,
            min: stated.and_then(|uniform| uniform.min.clone()).or_else(|| hinted("min")).or(described.min),
            max: stated.and_then(|uniform| uniform.max.clone()).or_else(|| hinted("max")).or(described.max),
            step: hinted("precision").map(|numbers| numbers[0]).filter(|&step| step > 0.0).or(described.step),
            widget: described.widget,
            remote: stated
                .map_or(Remote { midi: described.midi, osc: None }, |uniform| uniform.remote.clone()),
        }
    }

    /// A component's range. Where the scene states no limit, the range leaves room around the loaded value.
    pub fn range(&self, component: usize) -> RangeInclusive<f64> {
        let value = self.value[component];
        let least = if matches!(self.ty.scalar, ScalarType::Int | ScalarType::Uint) { 10.0 } else { 1.0 };
        let reach = if value.abs() <= least { least } else { 2.0 * value.abs() };
        let min = limit(&self.min, component);
        let max = limit(&self.max, component);
        let low =
            min.unwrap_or(if value < 0.0 { -reach } else { 0.0 }.min(max.map_or(0.0, |max| max - least)));
        low..=max.unwrap_or(reach.max(low + least))
    }

    /// Whether the control is shown as a colour picker.
    pub fn is_colour(&self) -> bool {
        let is_unit = |component| self.range(component) == (0.0..=1.0);
        self.ty.scalar == ScalarType::Float
            && self.value.len() >= 3
            && (self.widget == Widget::Colour || (0..self.value.len()).all(is_unit))
    }

    /// The lower and the upper limits of the components. Limits that are all equal collapse to one number.
    pub fn ends(&self) -> [Vec<f64>; 2] {
        let ends: (Vec<_>, Vec<_>) =
            (0..self.value.len()).map(|component| self.range(component).into_inner()).unzip();
        <[_; 2]>::from(ends).map(|all| if all.iter().all(|end| *end == all[0]) { vec![all[0]] } else { all })
    }

    /// The value at the fraction `share` of a component's range.
    pub fn at(&self, component: usize, share: f64) -> f64 {
        if let Widget::Menu(choices) = &self.widget {
            return choices[((share * choices.len() as f64) as usize).min(choices.len() - 1)].0;
        }
        let (low, high) = self.range(component).into_inner();
        let offset = share * (high - low);
        self.fitted(low + self.step.map_or(offset, |step| (offset / step).round() * step))
    }

    /// The fraction of a component's range at which a value lies, or the nearer end.
    pub fn share_of(&self, component: usize, value: f64) -> f64 {
        if let Widget::Menu(choices) = &self.widget {
            let chosen = choices.iter().position(|(number, _)| *number == value).unwrap_or(0);
            return (chosen as f64 + 0.5) / choices.len() as f64;
        }
        let (low, high) = self.range(component).into_inner();
        if high == low { 0.0 } else { ((value - low) / (high - low)).clamp(0.0, 1.0) }
    }

    /// The MIDI binding of a component. A single binding is for all components.
    pub fn midi_of(&self, component: usize) -> Option<Midi> {
        self.remote.midi.get(if self.remote.midi.len() == 1 { 0 } else { component }).copied()
    }

    /// Rounds a number to the nearest value of the control's type.
    pub fn fitted(&self, number: f64) -> f64 {
        match self.ty.scalar {
            ScalarType::Bool => f64::from(number >= 0.5),
            ScalarType::Int | ScalarType::Uint => number.round(),
            _ => number,
        }
    }
}

/// The scene's own controls, and then each deck's. Arrays, matrices and structs get no control.
pub fn controls(scene: &Scene) -> Vec<Control> {
    let mut all = Vec::new();
    for (prefix, member) in scene.with_decks() {
        all.extend(own_controls(member).into_iter().map(|control| Control {
            name: format!("{prefix}{}", control.name),
            prefix: prefix.clone(),
            ..control
        }));
    }
    all
}

/// The controls of a scene without its decks: first in the scene file's order, then in the order of the shaders'
/// headers.
fn own_controls(scene: &Scene) -> Vec<Control> {
    let resources = scene.resources();
    let nodes: Vec<_> = scene.plan().nodes.iter().filter(|node| node.deck == DeckId::ROOT).collect();
    let mut controls = Vec::<Control>::new();
    let mut add = |name: &str, ty, numbers: &[f64], node| {
        if !is_identifier(name) {
            return;
        }
        let control = Control::new(name, ty, numbers, node, stated(name, resources));
        match controls.iter_mut().find(|first| first.name == name) {
            Some(first) => first.has_several_defaults |= first.value != control.value,
            None => controls.push(control),
        }
    };
    for &node in &nodes {
        for (constant, source) in node.stages.iter().flat_map(|stage| stage.constants()) {
            if let (UniformSource::Fixed(numbers), &ConstantType::Value(ty)) = (source, &constant.ty) {
                add(&constant.name, ty, numbers, node);
            }
        }
    }
    // Add the parameters that no shader reads, since a buffer's size may depend on them.
    for &node in &nodes {
        for Parameter { name, ty, value, .. } in &node.parameters {
            let is_driven = stated(name, resources).is_some_and(|uniform| uniform.drive.is_some());
            if !is_driven && let Some(ty) = *ty {
                add(name, ty, value, node);
            }
        }
    }
    controls.sort_by_cached_key(|control| {
        let is_stated = stated(&control.name, resources).is_some();
        let in_scene =
            if is_stated { resources.position(|resource| resource.name == control.name) } else { None };
        let in_header =
            nodes.iter().flat_map(|node| &node.parameters).position(|listed| listed.name == control.name);
        (in_scene.is_none(), in_scene, in_header.is_none(), in_header)
    });
    controls
}
