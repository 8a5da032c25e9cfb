//! Writes size expressions as trees that `player/playback/sizes.js` evaluates.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::low_level::Term;
use serde_json::{Value, json};

use crate::app::export::code::UNFIT_FOR_PAGE;
use crate::build::plan::qualified;
use crate::scene::{Buffer, SIDES, SizeExpression};

/// The operators and the functions that the player has.
const OPERATORS: &str = "+ - * / < > <= >= == != && || ! ?: float int bool \
    abs ceil clamp cos exp exp2 floor fract log log2 max min mix mod pow round sign sin sqrt step trunc";

/// Gives each uniform the name that it has outside its deck. The error is an operator that the player lacks.
fn prepare(term: &mut Term, deck: &str) -> Result<(), String> {
    match term {
        Term::Variable { name, .. } if !SIDES.contains(&name.as_str()) => *name = qualified(deck, name),
        Term::Number(_) | Term::Variable { .. } => {}
        Term::Operation { operator, operands } => {
            if !OPERATORS.split(' ').any(|known| known == operator) {
                return Err(format!("`{operator}`"));
            }
            for operand in operands {
                prepare(operand, deck)?;
            }
        }
    }
    Ok(())
}

pub fn term(expression: &SizeExpression, deck: &str) -> Result<Term, Diagnostic> {
    let refuse = |what: String| {
        Diagnostic::error(UNFIT_FOR_PAGE, format!("a page cannot work out a size with {what}"))
            .at(expression.span)
    };
    let mut term = expression.formula.to_term().ok_or_else(|| refuse("vectors".into()))?;
    prepare(&mut term, deck).map_err(refuse)?;
    Ok(term)
}

/// The `SizeRule` of a buffer in the deck with this name.
pub fn rule(buffer: &Buffer, deck: &str) -> Result<Value, Diagnostic> {
    let cube_side = buffer.is_cube.then(|| buffer.width.or(buffer.height).unwrap_or(Buffer::CUBE_SIDE));
    let mut sides = Vec::new();
    for (axis, stated) in [buffer.width, buffer.height].into_iter().enumerate() {
        sides.push(match (cube_side.or(stated), &buffer.size_expressions[axis]) {
            (Some(length), _) => Term::Number(length.into()),
            (None, Some(expression)) => term(expression, deck)?,
            (None, None) => Term::Variable { name: SIDES[axis].into(), default: 0.0 },
        });
    }
    Ok(json!({ "sides": sides, "scale": buffer.scale }))
}
