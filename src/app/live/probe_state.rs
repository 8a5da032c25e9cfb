//! What the user has selected in the probe window: a line, a pass that runs the line, and a pixel.

use grimoire_glsl::instrument::{Line, ProbeUniform};

use crate::build::Scene;
use crate::build::compile::Probe;
use crate::build::plan::PassAddress;
use crate::scene::Values;
use crate::scene::handle::NodeId;

const VALUES_KEPT: u32 = 500;

#[derive(Clone, PartialEq)]
pub struct ProbeState {
    pub is_open: bool,
    /// The index of the scene that has the line.
    pub scene: usize,
    pub line: Option<Line>,
    /// `None` selects the last pass that runs the line.
    pub pass: Option<PassAddress>,
    /// The pixel, as fractions of the picture's width and height from the lower left, so that it stays put in a target
    /// of any size.
    pub share: [f32; 2],
    /// The index of the line's variable that is painted in place of the picture.
    pub painted: Option<usize>,
    /// The values that are painted as black and as white.
    pub range: [f64; 2],
}

impl Default for ProbeState {
    fn default() -> Self {
        Self {
            is_open: false,
            scene: 0,
            line: None,
            pass: None,
            share: [0.5; 2],
            painted: None,
            range: [0.0, 1.0],
        }
    }
}

/// The instrumented pass nodes, which are those that run the selected line.
pub fn watched_nodes(scene: &Scene) -> impl Iterator<Item = NodeId> {
    scene.plan().traced_stages().map(|(node, ..)| node)
}

impl ProbeState {
    /// The instrumentation to build the scene with this index with.
    pub fn probe_for(&self, scene: usize) -> Option<Probe> {
        if !self.is_open || scene != self.scene {
            return None;
        }
        Some(Probe::Watch {
            lines: vec![self.line?],
            limit: VALUES_KEPT,
            paints: self.painted.is_some(),
            in_vertices: false,
        })
    }

    pub fn node(&self, scene: &Scene) -> Option<NodeId> {
        let plan = scene.plan();
        let is_chosen = |id: NodeId| Some(plan.address_of(&plan.nodes[id])) == self.pass;
        watched_nodes(scene).max_by_key(|&id| (is_chosen(id), plan.nodes[id].is_needed))
    }

    /// The selected pixel in the watched node's target, or in the screen if no node is watched.
    pub fn pixel(&self, scene: &Scene, screen: [u32; 2], values: &Values) -> [u32; 2] {
        let plan = scene.plan();
        let size =
            self.node(scene).map_or(screen, |id| plan.target_size(plan.nodes[id].target, screen, values));
        [0, 1].map(|axis| ((self.share[axis] * size[axis] as f32) as u32).min(size[axis] - 1))
    }

    /// Adds the instrumentation's uniforms to a frame's values.
    pub fn aim(&self, scene: &Scene, screen: [u32; 2], values: &mut Values) {
        if self.node(scene).is_none() {
            return;
        }
        let pixel = self.pixel(scene, screen, values);
        values.insert(ProbeUniform::Location.name(), pixel.map(f64::from).into());
        values.insert(ProbeUniform::PaintedEntry.name(), vec![self.painted.unwrap_or(0) as f64]);
        values.insert(ProbeUniform::PaintedRange.name(), self.range.into());
    }
}
