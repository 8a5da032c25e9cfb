//! Size expressions: lengths and counts that are computed from the screen's size and from uniforms.

use std::collections::BTreeMap;

use grimoire_diagnostics::{Diagnostic, Span, did_you_mean};
use grimoire_glsl::low_level::Formula;
use serde::Serialize;

use crate::scene::code;

/// The values of uniforms, by name.
pub type Values = BTreeMap<String, Vec<f64>>;

/// The variables that stand for the screen's size.
pub const SIDES: [&str; 2] = ["WIDTH", "HEIGHT"];
/// The screen size at which an expression is validated when it is read.
const USUAL_SCREEN: [u32; 2] = [768, 432];
/// Limits what a changed uniform can do, so that a slider cannot ask for a buffer that no adapter could hold.
const MAX_ADJUSTED_LENGTH: f64 = 8192.0;

#[derive(Clone, Debug, Serialize)]
pub struct SizeExpression {
    pub formula: Formula,
    #[serde(skip)]
    pub span: Option<Span>,
}

/// Ignores the span, so that an edit that only moves the expression does not count as a change.
impl PartialEq for SizeExpression {
    fn eq(&self, other: &Self) -> bool {
        self.formula == other.formula
    }
}

/// The error for an expression that cannot be read. Further lines of `cause` become notes.
pub fn invalid_size(cause: &str, span: Option<Span>) -> Diagnostic {
    Diagnostic::error_with_notes(code::INVALID_SIZE_EXPRESSION, &format!("this size is not valid: {cause}"))
        .at(span)
}

impl SizeExpression {
    /// The text may use `$WIDTH`, `$HEIGHT`, and `$name` for each of the `uniforms`.
    pub fn new(text: &str, uniforms: &[(String, f64)], span: Option<Span>) -> Result<Self, Diagnostic> {
        let mut variables: Vec<_> = SIDES.iter().map(|side| (side.to_string(), 0.0)).collect();
        variables.extend(uniforms.iter().filter(|(name, _)| !SIDES.contains(&name.as_str())).cloned());
        let refuse = |cause: String| {
            let known = variables.iter().map(|(name, _)| name.as_str());
            let mut written = text
                .split('$')
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
            let unknown = written.find(|name| known.clone().all(|other| other != *name));
            let typo = unknown.and_then(|name| did_you_mean(name, known)?.typo);
            Diagnostic { typo, ..invalid_size(&cause, span) }
        };
        let expression = Self { formula: Formula::new(text, &variables).map_err(refuse)?, span };
        expression.check(USUAL_SCREEN)?;
        Ok(expression)
    }

    /// For expressions that grimoire itself writes. Panics if the text is invalid.
    pub fn of_screen(text: &str) -> Self {
        Self::new(text, &[], None).expect("the program's own formulas are valid")
    }

    fn value(&self, screen: [u32; 2], values: &Values) -> Result<f64, &'static str> {
        self.formula.value(&|name| match SIDES.iter().position(|side| *side == name) {
            Some(axis) => Some(screen[axis].into()),
            None => values.get(name)?.first().copied(),
        })
    }

    /// Checks that the expression gives a size, with the uniforms' values as loaded.
    pub fn check(&self, screen: [u32; 2]) -> Result<(), Diagnostic> {
        let refuse = |cause| {
            Diagnostic::error(
                code::INVALID_SIZE_EXPRESSION,
                format!("`{}` is no size, since {cause}", self.formula.text()),
            )
            .at(self.span)
        };
        self.value(screen, &Values::new()).map(drop).map_err(refuse)
    }

    /// The value, rounded down. If `values` give no valid size, the values as loaded are used instead.
    pub fn at(&self, screen: [u32; 2], values: &Values) -> u32 {
        let loaded = self.value(screen, &Values::new()).unwrap_or(0.0);
        let adjusted = self.value(screen, values).unwrap_or(loaded);
        adjusted.min(loaded.max(MAX_ADJUSTED_LENGTH)) as u32
    }
}
