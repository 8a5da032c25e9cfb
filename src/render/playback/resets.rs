//! Finds when a target with `reset-on-change` must start again: when anything but time has changed in the passes that the
//! target is drawn from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use grimoire_glsl::instrument::ProbeUniform;

use crate::build::plan::{Contents, Identity, Moment, Origin, PassNode, Plan};
use crate::scene::handle::{DeckId, List, NodeId, TargetId};

struct WatchedTarget {
    target: TargetId,
    identity: Identity,
    /// The nodes that the target's contents depend on.
    nodes: Vec<NodeId>,
    /// A hash of the code and the files of those nodes.
    scene_hash: u64,
    /// A hash of that and of the uniforms, in the last frame.
    last_hash: Option<u64>,
    /// The frame at which the target last started again.
    first_frame: u64,
}

#[derive(Default)]
pub struct Resets(Vec<WatchedTarget>);

fn hash_of_scene(plan: &Plan, nodes: &[NodeId]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for node in nodes.iter().map(|&id| &plan.nodes[id]) {
        for stage in &node.stages {
            stage.code.translation.text.hash(&mut hasher);
        }
        for read in &node.reads {
            // A load keeps the allocation of each file that has not changed.
            match read.origin {
                Origin::Data(id) if let Contents::Texels(texels) = &plan.resources[id].contents => {
                    Arc::as_ptr(texels).hash(&mut hasher)
                }
                Origin::Data(id) if let Contents::Mesh(mesh) = &plan.resources[id].contents => {
                    Arc::as_ptr(mesh).hash(&mut hasher)
                }
                _ => {}
            }
        }
    }
    hasher.finish()
}

impl Resets {
    /// The targets of a plan take over the state of the `earlier` targets with the same identities.
    pub fn new(plan: &Plan, earlier: &Self) -> Self {
        let mut watched = Vec::new();
        for (target, planned) in
            plan.targets.iter_enumerated().filter(|(_, planned)| planned.buffer.start.resets_on_change)
        {
            let nodes = plan.nodes_behind(target);
            let known = earlier.0.iter().find(|known| known.identity == planned.identity);
            watched.push(WatchedTarget {
                target,
                identity: planned.identity.clone(),
                scene_hash: hash_of_scene(plan, &nodes),
                nodes,
                last_hash: known.and_then(|known| known.last_hash),
                first_frame: known.map_or(0, |known| known.first_frame),
            });
        }
        Self(watched)
    }

    /// The targets that start again in this drawing. `frames` has each deck's moment and frame number.
    pub fn update(
        &mut self,
        plan: &Plan,
        uniforms: &[u8],
        frames: &List<DeckId, (Moment, u64)>,
        size_of: impl Fn(TargetId) -> [u32; 2],
    ) -> Vec<TargetId> {
        let mut targets = Vec::new();
        for watched in &mut self.0 {
            let (moment, number) = frames[plan.targets[watched.target].deck];
            if moment == Moment::Same {
                continue;
            }
            let mut hasher = DefaultHasher::new();
            (watched.scene_hash, size_of(watched.target)).hash(&mut hasher);
            for stage in watched.nodes.iter().flat_map(|&id| &plan.nodes[id].stages) {
                for (constant, source) in stage.constants() {
                    if source.counts_as_change() && ProbeUniform::named(&constant.name).is_none() {
                        let numbers =
                            constant.read(&uniforms[stage.block_offset_bytes(0)..]).unwrap_or_default();
                        hasher.write(bytemuck::cast_slice(&numbers));
                    }
                }
            }
            let earlier = watched.last_hash.replace(hasher.finish());
            if moment == Moment::First {
                watched.first_frame = 0;
            } else if earlier.is_some() && earlier != watched.last_hash {
                watched.first_frame = number;
                targets.push(watched.target);
            }
        }
        targets
    }

    /// The frame that a node counts its frames from: the latest start of any watched target that it writes or reads.
    pub fn first_frame_of(&self, node: &PassNode) -> u64 {
        let is_used = |watched: &&WatchedTarget| {
            node.writes
                .iter()
                .map(|write| write.target)
                .chain(node.targets_read())
                .any(|used| used == watched.target)
        };
        self.0.iter().filter(is_used).map(|watched| watched.first_frame).max().unwrap_or(0)
    }
}
