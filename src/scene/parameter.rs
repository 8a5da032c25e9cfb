//! The uniforms that belong to one pass, as its shader or its host describes them.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::ValueType;

use super::handle::ResourceId;
use super::{Midi, SizeExpression};

/// One that a user may turn. A uniform of the scene with its name outranks it.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// `None` if the shader's code declares it.
    pub ty: Option<ValueType>,
    /// Each of these is one number for all components, or one for each.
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

#[derive(Clone, PartialEq)]
pub enum Widget {
    /// That of its type and its limits.
    Usual,
    Colour,
    /// Each value has a label.
    Menu(Vec<(f64, String)>),
    /// It is true for one frame.
    Button,
}

/// The value of one that tells a pass about its place among others.
#[derive(Clone)]
pub enum Supplied {
    Numbers(Vec<f64>),
    SizeExpression(SizeExpression),
    /// That of the sound which this uniform of the scene follows.
    Level(ResourceId),
}

/// A warning if the least value of a control is above its greatest. Each is one number for all components, or one for each.
pub fn reversed_limits(name: &str, min: Option<&[f64]>, max: Option<&[f64]>) -> Option<Diagnostic> {
    let (min, max) = min.zip(max)?;
    let mut pairs = min.iter().cycle().zip(max.iter().cycle()).take(min.len().max(max.len()));
    let (low, high) = pairs.find(|(low, high)| low > high)?;
    let message = format!("the `min` of `{name}` is {low}, which is above its `max` of {high}");
    Some(Diagnostic::warning(grimoire_diagnostics::code::TODO, message).note("so its control runs backwards"))
}
