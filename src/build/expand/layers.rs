//! What a host draws from the same file behind a model, and over the finished picture.

use grimoire_glsl::Survey;
use grimoire_media::texels::Precision;

use super::{Expander, Hosted, internal};
use crate::scene::handle::ResourceId;
use crate::scene::{
    Blend, BlendFactor, Clear, Clearing, Comparison, DepthTest, Draw, Pass, ResourceKind, Sampler, Sampling,
    Wrap,
};

const BY_ALPHA: Blend = Blend {
    colour: [BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha],
    alpha: [BlendFactor::One, BlendFactor::OneMinusSourceAlpha],
};

impl Expander<'_> {
    /// The buffer that holds the picture for postprocessing, if the shader has that.
    pub(super) fn bind_scene(&mut self, pass: &mut Pass, survey: &Survey) -> Option<ResourceId> {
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

    /// The pass itself, with those that go before and after it.
    pub(super) fn layers(
        &mut self,
        mut pass: Pass,
        scene: Option<ResourceId>,
        survey: &Survey,
    ) -> Vec<Hosted> {
        let runtime = self.dialect.runtime();
        let mut postprocessing = None;
        if let Some((rule, scene)) = runtime.postprocessing.as_ref().zip(scene) {
            let target = pass.target.replace(scene);
            let last = self.variant(&pass, &rule.macro_name, target);
            postprocessing =
                Some(Pass { blend: pass.blend.take(), clear: std::mem::take(&mut pass.clear), ..last });
        }
        let mut background = None;
        if let (Some(rule), Draw::Model { .. }) = (&runtime.model, pass.draw) {
            if survey.tested_macros.contains(&rule.background) {
                background = Some(self.variant(&pass, &rule.background, pass.target));
                pass.clear = Clear { colour: Clearing::Never, depth: Clearing::To(Clear::FAR) };
            }
            pass.defines.splice(..0, rule.defines.clone());
            // Whoever writes the vertex stage chooses the rest too.
            if pass.vertex.is_none() {
                pass.depth.get_or_insert(DepthTest { comparison: Comparison::Less, writes: true });
                pass.blend.get_or_insert(BY_ALPHA);
            }
        }
        [background, Some(pass), postprocessing].into_iter().flatten().map(|pass| self.hosted(pass)).collect()
    }
}
