//! A shader that reads its last frame draws into a buffer, which a further pass shows.

use grimoire_glsl::Survey;
use grimoire_media::texels::Precision;

use super::{Expander, Hosted, internal};
use crate::scene::dialect::standard;
use crate::scene::handle::ResourceId;
use crate::scene::{Buffer, Clear, Clearing, Code, Pass, ResourceKind, Sampler, Sampling};

/// A name and a shader.
type Showing = (&'static str, &'static str);

pub const COPY: Showing = ("copy", include_str!("copy.frag"));
pub const STRETCH: Showing = ("stretch", include_str!("stretch.frag"));

impl Expander<'_> {
    /// `None` if the shader does not read it.
    pub(super) fn bind_last_frame(&mut self, pass: &mut Pass, survey: &Survey) -> Option<ResourceId> {
        let rule = self.dialect.runtime().last_frame.as_ref()?;
        let mut read = Vec::new();
        for (attachment, names) in (0..).zip(&rule.samplers) {
            let is_wanted = |name: &&String| self.in_use.contains(*name) && pass.sampler(name).is_none();
            read.extend(names.iter().filter(is_wanted).map(|name| (name, attachment)));
        }
        // An export may draw the screen several times in a frame, and an image must be written only once.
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

    /// Sends a pass into a buffer. Returns the pass that takes that to where it was going.
    pub(super) fn show_through(
        &mut self,
        pass: &mut Pass,
        buffer: ResourceId,
        (name, shader): Showing,
    ) -> Hosted {
        let showing = Pass {
            target: pass.target.replace(buffer),
            blend: pass.blend.take(),
            clear: pass.clear,
            fragment: Some(Code::file(self.sources.add_host(name, shader))),
            samplers: vec![internal("source", buffer, Sampling::PLAIN)].into(),
            ..self.new_pass(name, pass.span)
        };
        pass.clear = self.own_clear();
        (showing, standard().clone())
    }

    /// How the host clears what a shader draws into.
    pub(super) fn own_clear(&self) -> Clear {
        let colour = self.dialect.runtime().clear.map_or(Clearing::IfFirst, Clearing::To);
        Clear { colour, ..Clear::default() }
    }
}
