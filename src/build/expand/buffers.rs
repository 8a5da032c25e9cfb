//! The buffers that a dialect creates for a shader's unbound samplers, and the passes that fill those buffers.

use grimoire_glsl::low_level::Survey;
use grimoire_media::texels::Precision;

use super::{DialectPass, Expander};
use crate::scene::dialect::ImpliedBuffer;
use crate::scene::handle::ResourceId;
use crate::scene::{
    Buffer, DrawPass, DrawTarget, MAX_PASSES, MAX_SIDE, ResourceKind, Sampler, Sampling, Wrap,
};

#[derive(Default)]
pub struct Implied<'a> {
    pub fills: Vec<Fill<'a>>,
    pub last_frame: Option<ResourceId>,
}

/// A buffer that the same shader file fills when compiled with a macro defined.
pub struct Fill<'a> {
    rule: &'a ImpliedBuffer,
    macro_name: String,
    buffer: ResourceId,
}

/// A comment after the declaration may give a size, as `// 512x256`, or a scale, as `// 0.5`.
fn sized_by(comment: &str, precision: Precision) -> Buffer {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) =
        comment.split_once('x').and_then(|(width, height)| side(width).zip(side(height))).unzip();
    let scale = comment.parse().ok().filter(|scale: &f32| *scale > 0.0 && scale.is_finite()).unwrap_or(1.0);
    Buffer { width, height, scale, ..Buffer::new(precision) }
}

impl<'a> Expander<'a> {
    pub(super) fn bind_buffers(&mut self, pass: &mut DrawPass, survey: &Survey) -> Implied<'a> {
        let mut implied = Implied::default();
        let mut declared: Vec<_> = survey.uniforms.iter().filter(|uniform| uniform.is_sampler()).collect();
        declared.sort_by_key(|uniform| (uniform.name.len(), &uniform.name));
        declared.truncate(MAX_PASSES);
        for rule in &self.dialect.runtime().buffers {
            let precision = if rule.is_float { Precision::F32 } else { Precision::U8 };
            for uniform in &declared {
                if pass.sampler(&uniform.name).is_some() {
                    continue;
                }
                let Some(suffix) = uniform.name.strip_prefix(&rule.sampler) else { continue };
                let span = Some(uniform.span);
                let buffer = match rule.macro_name.as_ref().map(|start| format!("{start}{suffix}")) {
                    Some(macro_name) if survey.tested_macros.contains(&macro_name) => {
                        let kind = ResourceKind::Buffer(sized_by(uniform.comment(self.sources), precision));
                        let buffer = self.add(&uniform.name, pass, span, kind);
                        implied.fills.push(Fill { rule, macro_name, buffer });
                        buffer
                    }
                    Some(_) => continue,
                    None => *implied.last_frame.get_or_insert_with(|| {
                        let kind = ResourceKind::Buffer(self.buffer_like_target(pass, precision));
                        self.add(&uniform.name, pass, span, kind)
                    }),
                };
                let sampler =
                    Sampler::new(&uniform.name, buffer, Sampling { wrap: Wrap::Clamp, filter: rule.filter });
                pass.samplers.push(Sampler { is_internal: rule.macro_name.is_some(), ..sampler });
            }
        }
        implied
    }

    pub(super) fn fill(&mut self, pass: &DrawPass, fill: &Fill, survey: &Survey) -> Vec<DialectPass> {
        let mut passes = vec![self.variant(pass, &fill.macro_name, DrawTarget::Buffer(fill.buffer))];
        if let Some(rule) = &fill.rule.pyramid {
            passes.extend(self.pyramid(pass, fill.buffer, rule, survey));
        }
        if let Some(rule) = &fill.rule.flood {
            passes.push(self.flood(pass, fill.buffer, rule, survey));
        }
        passes.into_iter().map(|pass| self.in_dialect(pass)).collect()
    }
}
