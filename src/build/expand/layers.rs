//! The passes that a host draws from the same shader file: a background behind a model, and postprocessing.

use grimoire_glsl::low_level::Survey;
use grimoire_media::texels::Precision;

use super::{DialectPass, Expander, internal};
use crate::scene::handle::ResourceId;
use crate::scene::{
    Blend, BlendFactor, Clear, Clearing, Comparison, DepthTest, DrawPass, DrawTarget, ResourceKind, Sampler,
    Sampling, Wrap,
};

const BY_ALPHA: Blend = Blend {
    colour: [BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha],
    alpha: [BlendFactor::One, BlendFactor::OneMinusSourceAlpha],
};

impl Expander<'_> {
    /// Creates and binds the buffer that postprocessing reads. `None` if the shader has no postprocessing.
    pub(super) fn bind_scene(&mut self, pass: &mut DrawPass, survey: &Survey) -> Option<ResourceId> {
        let rule = self.dialect.runtime().postprocessing.as_ref()?;
        let is_chosen_by_user = pass.defines.iter().any(|(name, _)| *name == rule.macro_name);
        if !survey.tested_macros.contains(&rule.macro_name)
            || is_chosen_by_user
            || pass.sampler(&rule.colour).is_some()
        {
            return None;
        }
        let kind = ResourceKind::Buffer(self.buffer_like_target(pass, Precision::U8));
        let scene = self.add(&rule.colour, pass, pass.span, kind);
        pass.samplers.push(internal(&rule.colour, scene, Sampling { wrap: Wrap::Repeat, ..Sampling::PLAIN }));
        if pass.sampler(&rule.depth).is_none() {
            pass.samplers.push(Sampler { attachment: 1, ..internal(&rule.depth, scene, Sampling::UNBOUND) });
        }
        Some(scene)
    }

    /// Returns the background pass, the pass itself and the postprocessing pass, as far as the shader has them.
    pub(super) fn layers(
        &mut self,
        mut pass: DrawPass,
        scene: Option<ResourceId>,
        survey: &Survey,
    ) -> Vec<DialectPass> {
        let runtime = self.dialect.runtime();
        let mut postprocessing = None;
        if let Some((rule, scene)) = runtime.postprocessing.as_ref().zip(scene) {
            let target = std::mem::replace(&mut pass.work.target, DrawTarget::Buffer(scene));
            let mut last = self.variant(&pass, &rule.macro_name, target);
            last.work.blend = pass.work.blend.take();
            last.work.clear = std::mem::take(&mut pass.work.clear);
            postprocessing = Some(last);
        }
        let mut background = None;
        if let Some(rule) = &runtime.model
            && pass.work.primitives.model().is_some()
        {
            if survey.tested_macros.contains(&rule.background) {
                background = Some(self.variant(&pass, &rule.background, pass.work.target));
                pass.work.clear = Clear { colour: Clearing::Never, depth: Clearing::To(Clear::FAR) };
            }
            pass.defines.splice(..0, rule.defines.clone());
            // A user who writes the vertex stage also chooses the depth test and the blending.
            if pass.work.vertex.is_none() {
                pass.work.depth.get_or_insert(DepthTest { comparison: Comparison::Less, writes: true });
                pass.work.blend.get_or_insert(BY_ALPHA);
            }
        }
        [background, Some(pass), postprocessing]
            .into_iter()
            .flatten()
            .map(|pass| self.in_dialect(pass))
            .collect()
    }
}
