//! A length or a count that follows from the size of the screen, and from uniforms.

use std::collections::BTreeMap;

use grimoire_diagnostics::{Diagnostic, Span};
use grimoire_glsl::Formula;

/// The numbers of uniforms, by name.
pub type Values = BTreeMap<String, Vec<f64>>;

const SIDES: [&str; 2] = ["WIDTH", "HEIGHT"];
/// What `check` takes the screen for.
const USUAL_SCREEN: [u32; 2] = [768, 432];
/// A control must not turn a buffer into one that no adapter could hold.
const MAX_TURNED_LENGTH: f64 = 8192.0;

#[derive(Clone)]
pub struct SizeExpression {
    formula: Formula,
    span: Option<Span>,
}

/// An edit that only moves it does not make it another.
impl PartialEq for SizeExpression {
    fn eq(&self, other: &Self) -> bool {
        self.formula == other.formula
    }
}

impl std::fmt::Debug for SizeExpression {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.formula.fmt(out)
    }
}

impl SizeExpression {
    /// The text has `$WIDTH` and `$HEIGHT`, and `$` before the name of any of the `uniforms`.
    pub fn new(text: &str, uniforms: &[(String, f64)], span: Option<Span>) -> Result<Self, Diagnostic> {
        let mut variables: Vec<_> = SIDES.iter().map(|side| (side.to_string(), 0.0)).collect();
        variables.extend(uniforms.iter().filter(|(name, _)| !SIDES.contains(&name.as_str())).cloned());
        let refuse = |cause| {
            Diagnostic::error_with_notes(
                grimoire_diagnostics::code::TODO,
                &format!("this size is not valid: {cause}"),
            )
            .at(span)
        };
        let expression = Self { formula: Formula::new(text, &variables).map_err(refuse)?, span };
        expression.check(USUAL_SCREEN)?;
        Ok(expression)
    }

    /// For a text of our own.
    pub fn of_screen(text: &str) -> Self {
        Self::new(text, &[], None).expect("the program's own formulas are valid")
    }

    fn value(&self, screen: [u32; 2], values: &Values) -> Result<f64, &'static str> {
        self.formula.value(&|name| match SIDES.iter().position(|side| *side == name) {
            Some(axis) => Some(screen[axis].into()),
            None => values.get(name)?.first().copied(),
        })
    }

    /// With the uniforms as they were loaded.
    pub fn check(&self, screen: [u32; 2]) -> Result<(), Diagnostic> {
        let refuse = |cause| {
            Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` is no size, since {cause}", self.formula.text()),
            )
            .at(self.span)
        };
        self.value(screen, &Values::new()).map(drop).map_err(refuse)
    }

    /// Rounded down. Where `values` give no size, those that were loaded do.
    pub fn at(&self, screen: [u32; 2], values: &Values) -> u32 {
        let loaded = self.value(screen, &Values::new()).unwrap_or(0.0);
        let turned = self.value(screen, values).unwrap_or(loaded);
        turned.min(loaded.max(MAX_TURNED_LENGTH)) as u32
    }
}
