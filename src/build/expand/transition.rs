//! Expands a GL Transitions shader, which has two input pictures, and parameters whose defaults are in comments.

use grimoire_diagnostics::{Diagnostic, Span};
use grimoire_glsl::low_level::{
    CommentKind, DeclaredUniform, Survey, comments, constant_numbers, value_type,
};

use super::Expander;
use crate::build::code;
use crate::scene::{DrawPass, Parameter};

const PICTURES: [&str; 2] = ["from", "to"];

/// The comment that a text starts with, after any blanks.
fn leading_comment(text: &str) -> Option<(CommentKind, &str)> {
    let comment = comments(text).next()?;
    text[..comment.bytes.start].trim().is_empty().then(|| (comment.kind, &text[comment.inside]))
}

/// Finds a default such as `// = 0.5` in `rest`, the source after a uniform's name. A block comment directly after the
/// name applies to that name alone. A comment after the `;` applies to all names in the declaration.
fn default_in(rest: &str) -> Option<&str> {
    let comment = match leading_comment(rest) {
        Some((CommentKind::Block, comment)) => comment,
        _ => leading_comment(rest.split_once(';')?.1.lines().next()?)?.1,
    };
    let value = comment.trim_start().strip_prefix('=')?;
    Some(value.split(';').next()?.split("//").next()?.trim())
}

impl Expander<'_> {
    pub(super) fn transition(&mut self, pass: &mut DrawPass, survey: &Survey) {
        for name in PICTURES {
            self.bind_test_card(pass, name, None);
        }
        for uniform in &survey.uniforms {
            if uniform.is_sampler() {
                self.bind_test_card(pass, &uniform.name, Some(uniform.span));
            } else if let Some(value) = self.default_of(uniform) {
                pass.parameters.push(Parameter::new(&uniform.name, None, value));
            }
        }
    }

    fn default_of(&mut self, uniform: &DeclaredUniform) -> Option<Vec<f64>> {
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
            code::INVALID_DEFAULT,
            &format!("the default of `{}` is ignored: {cause}", uniform.name),
        );
        self.diagnostics
            .push(warning.into_warning().at(Span::new(uniform.span.file, start..start + written.len())));
        None
    }
}
