//! A transition has two pictures, and parameters whose defaults stand in comments.

use grimoire_diagnostics::{Diagnostic, Span};
use grimoire_glsl::{Declared, Survey, constant_numbers, value_type};

use super::Expander;
use crate::scene::{Parameter, Pass};

const PICTURES: [&str; 2] = ["from", "to"];

/// The text after `=` in the comment in `rest`, which follows a uniform's name. A block comment is for that name alone,
/// and a line comment for all the names of the statement.
fn default_in(rest: &str) -> Option<&str> {
    let comment = match rest.trim_start().strip_prefix("/*") {
        Some(inside) => inside.split("*/").next()?,
        None => {
            let line = rest.split_once(';')?.1.lines().next()?.trim_start();
            line.strip_prefix("//").or_else(|| line.strip_prefix("/*")?.split("*/").next())?
        }
    };
    let value = comment.trim_start().strip_prefix('=')?;
    Some(value.split(';').next()?.split("//").next()?.trim())
}

impl Expander<'_> {
    pub(super) fn transition(&mut self, pass: &mut Pass, survey: &Survey) {
        for name in PICTURES {
            self.await_input(pass, name, None);
        }
        for uniform in &survey.uniforms {
            if uniform.is_sampler() {
                self.await_input(pass, &uniform.name, Some(uniform.span));
            } else if let Some(value) = self.default_of(uniform) {
                pass.parameters.push(Parameter::new(&uniform.name, None, value));
            }
        }
    }

    fn default_of(&mut self, uniform: &Declared) -> Option<Vec<f64>> {
        let width = usize::from(value_type(&uniform.ty)?.width);
        let text = &self.sources[uniform.span.file].text;
        let written = default_in(&text[uniform.span.bytes().end..])?;
        let cause = match constant_numbers(written) {
            Ok(numbers) if numbers.len() == 1 || numbers.len() == width => return Some(numbers),
            Ok(_) => format!("it is no {}", uniform.ty),
            Err(cause) => cause,
        };
        let start = written.as_ptr().addr() - text.as_ptr().addr();
        let warning = Diagnostic::error_with_notes(
            grimoire_diagnostics::code::TODO,
            &format!("the default of `{}` is ignored: {cause}", uniform.name),
        );
        self.diagnostics
            .push(warning.into_warning().at(Span::new(uniform.span.file, start..start + written.len())));
        None
    }
}
