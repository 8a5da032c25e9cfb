//! Uniforms that belong to one pass, and that its shader or its dialect describes.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::ValueType;

use super::{Midi, SizeExpression};
use crate::scene::code;
use crate::scene::handle::ResourceId;

/// A uniform with a default value and a control in the panel. A scene uniform of the same name overrides the parameter.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// `None` if the shader's GLSL declares the uniform.
    pub ty: Option<ValueType>,
    /// `value`, `min` and `max` each hold one number for all components, or one number per component.
    pub value: Vec<f64>,
    pub min: Option<Vec<f64>>,
    pub max: Option<Vec<f64>>,
    pub step: Option<f64>,
    pub label: Option<String>,
    pub widget: Widget,
    pub midi: Vec<Midi>,
}

impl Parameter {
    pub fn new(name: &str, ty: Option<ValueType>, value: Vec<f64>) -> Self {
        Self {
            name: name.into(),
            ty,
            value,
            min: None,
            max: None,
            step: None,
            label: None,
            widget: Widget::Usual,
            midi: Vec::new(),
        }
    }
}

/// The kind of control that the panel shows for a parameter.
#[derive(Clone, PartialEq)]
pub enum Widget {
    /// The default control for the parameter's type and limits.
    Usual,
    Colour,
    /// A choice among labelled values.
    Menu(Vec<(f64, String)>),
    /// A trigger: the uniform is true for one frame.
    Button,
}

/// The value of a uniform that a dialect sets for one pass, such as ISF's `PASSINDEX`. Users cannot adjust these.
#[derive(Clone)]
pub enum Supplied {
    Numbers(Vec<f64>),
    SizeExpression(SizeExpression),
    /// The sound level that this uniform resource follows.
    Level(ResourceId),
}

/// Warns if a control's `min` is above its `max`. Each limit is one number for all components, or one number per
/// component.
pub fn reversed_limits(name: &str, min: Option<&[f64]>, max: Option<&[f64]>) -> Option<Diagnostic> {
    let (min, max) = min.zip(max)?;
    let mut pairs = min.iter().cycle().zip(max.iter().cycle()).take(min.len().max(max.len()));
    let (low, high) = pairs.find(|(low, high)| low > high)?;
    let message = format!("the `min` of `{name}` is {low}, which is above its `max` of {high}");
    Some(Diagnostic::warning(code::REVERSED_LIMITS, message).note("so its control runs backwards"))
}
