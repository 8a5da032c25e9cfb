//! Finds the plans whose simulation a change of resolution would spoil.

use super::{PassNode, Plan};
use crate::build::compile::UniformSource;
use crate::scene::Values;
use crate::scene::dialect::Semantic;

impl Plan {
    /// Whether any state is held at the screen's size, or is worked out from that size.
    pub fn has_sized_state(&self) -> bool {
        let follows_screen = |target| {
            let [small, large] =
                [[640, 360], [1920, 1080]].map(|screen| self.target_size(target, screen, &Values::new()));
            small != large
        };
        let reads_size = |node: &PassNode, source: &UniformSource| match source {
            UniformSource::BuiltIn(
                Semantic::TargetSize | Semantic::TargetSizeAndAspect | Semantic::TexelSize,
            ) => follows_screen(node.target),
            UniformSource::BuiltIn(Semantic::ScreenSizeAndAspect) | UniformSource::Size(_) => true,
            _ => false,
        };
        let is_disturbed = |node: &PassNode| {
            let mut constants = node.stages.iter().flat_map(|stage| stage.constants());
            node.writes.iter().any(|write| follows_screen(write.target))
                || constants.any(|(_, source)| reads_size(node, source))
        };
        self.has_state
            && self
                .nodes
                .iter()
                .any(|node| node.is_needed && self.writes_persistent(node) && is_disturbed(node))
    }
}
