//! Feedback: a shader that reads its last frame draws into a buffer, and an added pass copies the buffer to the target.

use grimoire_glsl::low_level::Survey;
use grimoire_media::texels::Precision;

use super::{DialectPass, Expander, internal};
use crate::scene::dialect::standard;
use crate::scene::handle::ResourceId;
use crate::scene::{
    Buffer, Clear, Clearing, DrawCall, DrawPass, DrawTarget, Pass, ResourceKind, Sampler, Sampling,
};

/// The name and the source of a fragment shader that draws a buffer to a target.
type BlitShader = (&'static str, &'static str);

pub const COPY: BlitShader = ("copy", include_str!("copy.frag"));
pub const STRETCH: BlitShader = ("stretch", include_str!("stretch.frag"));

impl Expander<'_> {
    /// Creates and binds the buffer for the last frame. `None` if the shader needs no such buffer.
    pub(super) fn bind_last_frame(&mut self, pass: &mut DrawPass, survey: &Survey) -> Option<ResourceId> {
        let rule = self.dialect.runtime().last_frame.as_ref()?;
        let mut read = Vec::new();
        for (attachment, names) in (0..).zip(&rule.samplers) {
            let is_wanted = |name: &&String| self.in_use.contains(*name) && pass.sampler(name).is_none();
            read.extend(names.iter().filter(is_wanted).map(|name| (name, attachment)));
        }
        // An export may draw the screen several times per frame, but a storage image must be written only once. So a
        // shader that has such images draws into a buffer too.
        let holds_integers = |id: ResourceId| self.resources[id].kind.holds_integers();
        let writes_images = pass.samplers.iter().filter_map(|sampler| sampler.resource).any(holds_integers);
        if read.is_empty() && !writes_images {
            return None;
        }
        let precision = if rule.is_float { Precision::F32 } else { Precision::U8 };
        let has_alpha = rule
            .keeps_alpha_with
            .as_ref()
            .is_none_or(|words| words.iter().any(|word| survey.words.contains(word)));
        let buffer = Buffer {
            attachments: vec![precision; read.last().map_or(1, |(_, attachment)| *attachment as usize + 1)],
            components: if has_alpha { 4 } else { 3 },
            ..self.buffer_like_target(pass, precision)
        };
        let id = self.add(
            read.first().map_or("frame", |(name, _)| name),
            pass,
            pass.span,
            ResourceKind::Buffer(buffer),
        );
        let sampling = Sampling { wrap: rule.wrap, filter: rule.filter };
        for (name, attachment) in read {
            pass.samplers.push(Sampler { attachment, ..internal(name, id, sampling) });
        }
        Some(id)
    }

    /// Redirects a pass into a buffer. Returns a pass that draws the buffer to the original target.
    pub(super) fn draw_through_buffer(
        &mut self,
        pass: &mut DrawPass,
        buffer: ResourceId,
        (name, shader): BlitShader,
    ) -> DialectPass {
        let target = std::mem::replace(&mut pass.work.target, DrawTarget::Buffer(buffer));
        let call = DrawCall {
            blend: pass.work.blend.take(),
            clear: std::mem::replace(&mut pass.work.clear, self.own_clear()),
            ..DrawCall::covering(target, self.sources.add_host(name, shader))
        };
        let blit = Pass {
            samplers: vec![internal("source", buffer, Sampling::PLAIN)].into(),
            ..self.new_pass(name, pass.span, call)
        };
        (blit.into(), standard().clone())
    }

    /// How the host clears a shader's target.
    pub(super) fn own_clear(&self) -> Clear {
        let colour = self.dialect.runtime().clear.map_or(Clearing::IfFirst, Clearing::To);
        Clear { colour, ..Clear::default() }
    }
}
