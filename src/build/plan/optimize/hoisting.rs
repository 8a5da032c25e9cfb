//! Gives each draw the form of its fragment stage in which what depends only on uniforms is hoisted, where that pays.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use grimoire_glsl::low_level::{Hoisted, Linked};

use super::{DeviceFacts, OptimizedPlan, UniformCopy};
use crate::build::plan::{PassNode, Plan, PlannedStage, Work};
use crate::scene::Values;

/// Sizes are judged for this screen, since pipelines must not depend on the real one.
const USUAL_SCREEN: [u32; 2] = [1280, 720];
/// A smaller target is drawn in about the time that a dispatch takes.
const MIN_PIXELS_FOR_PRESHADER: u64 = 128 * 128;

/// A preshader runs once, so the uniforms must be the same in every layer and iteration.
fn allows_preshader(plan: &Plan, node: &PassNode, device: &DeviceFacts) -> bool {
    let [width, height] = plan.target_size(node.target, USUAL_SCREEN, &Values::new()).map(u64::from);
    device.runs_compute
        && node.layers == 1
        && node.stages[1].counter.is_none()
        && width * height >= MIN_PIXELS_FOR_PRESHADER
}

impl OptimizedPlan {
    pub(super) fn hoist(&mut self, device: &DeviceFacts) -> Result<(), String> {
        let plan = Arc::make_mut(&mut self.plan);
        // Each entry holds its program, so that no other program can get the same address.
        let mut known = HashMap::<(*const Linked, bool), (Arc<Linked>, Option<Hoisted>)>::new();
        for id in plan.nodes.keys() {
            let node = &plan.nodes[id];
            let Some(draw) = plan.optimizable_draw(node) else { continue };
            let key = (Arc::as_ptr(&draw.linked), allows_preshader(plan, node, device));
            if let Entry::Vacant(entry) = known.entry(key) {
                entry.insert((draw.linked.clone(), draw.linked.hoisted(key.1)?));
            }
            let Some(Hoisted { program: linked, preshader }) = known[&key].1.clone() else { continue };
            let earlier = node.stages[1].clone();
            let mut fragment = PlannedStage { code: linked.stages[1].clone(), ..earlier.clone() };
            // The results lengthen the uniform block, so it moves to the end of the buffer.
            if preshader.is_some() {
                let PlannedStage { block_start_bytes, block_stride_bytes, .. } =
                    plan.unbound_stage(&fragment.code, 1);
                let start = earlier.block_offset_bytes(0);
                let length = earlier.code.interface.uniform_bytes() as usize;
                self.uniform_copies.push(UniformCopy { from: start..start + length, to: block_start_bytes });
                fragment = PlannedStage { block_start_bytes, block_stride_bytes, ..fragment };
            }
            let node = &mut plan.nodes[id];
            node.stages[1] = fragment;
            if let Work::Draw(draw) = &mut node.work {
                (draw.linked, draw.preshader) = (linked, preshader);
            }
        }
        Ok(())
    }
}
