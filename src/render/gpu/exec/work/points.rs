//! Draws native points in place of quads, whenever a node's points are small enough for the device.

use std::ops::Range;

use grimoire_glsl::low_level::NativePoints;

use super::Iteration;
use crate::build::plan::{Draw, Geometry};
use crate::render::gpu::Gpu;
use crate::render::gpu::device::points::set_margin;
use crate::render::gpu::device::quirks::Quirk;

/// llvmpipe's setup data for this many points fits in the CPU's cache.
const POINTS_PER_BATCH: u32 = 6144;

#[derive(Clone)]
pub struct Points {
    raw: wgpu::RenderPipeline,
    kind: NativePoints,
    /// The largest side of a target that still leaves room for the viewport's margins.
    max_side: u32,
    is_batched: bool,
}

impl Points {
    pub fn new(gpu: &Gpu, raw: wgpu::RenderPipeline) -> Self {
        let kind = gpu.native_points();
        Self {
            raw,
            kind,
            max_side: gpu.max_side - 2 * kind.margin(),
            is_batched: gpu.has_quirk(Quirk::BatchPoints),
        }
    }

    /// Whether native points can draw this layer. `size` is the size of the target.
    pub fn can_draw(&self, draw: &Draw, iteration: &Iteration, layer: u32, size: [u32; 2]) -> bool {
        let Some(point_size) = &draw.linked.point_size else { return false };
        let uniform = |name: &str| iteration.node.stages[0].value_of(name, layer, iteration.uniforms);
        size.iter().all(|side| *side <= self.max_side)
            && point_size.largest(draw.geometry.vertices, uniform) <= self.kind.largest()
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, size: [u32; 2], vertices: Range<u32>, instances: u32) {
        pass.set_pipeline(&self.raw);
        set_margin(pass, size, self.kind.margin());
        pass.draw(vertices, 0..instances);
    }
}

/// Splits a draw's vertices into a range for each render pass. There is at least one range, and exactly one
/// without `points`.
pub fn batches(points: Option<&Points>, geometry: Geometry) -> impl Iterator<Item = Range<u32>> {
    let Geometry { vertices, instances, .. } = geometry;
    // Instances are not batched: each must finish before the next starts, since blending depends on the
    // order.
    let is_batched = points.is_some_and(|points| points.is_batched) && instances == 1;
    let length = if is_batched { POINTS_PER_BATCH } else { u32::MAX };
    let starts = (0..vertices.max(1)).step_by(length as usize);
    starts.map(move |start| start..vertices.min(start.saturating_add(length)))
}
