//! What can make each pass run again.
//!
//! A pass whose inputs have not changed is skipped, which needs its buffer to stay as it is. So giving up a buffer, by
//! merging or by sharing memory, is free only if the pass that draws it runs whenever its readers do.

use std::collections::BTreeSet;

use super::ViewKinds;
use crate::build::compile::UniformSource;
use crate::build::plan::{Contents, Origin, PassNode, Plan};
use crate::scene::dialect::Semantic;
use crate::scene::handle::{DeckId, List, NodeId, ResourceId, TargetId};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// Each sample of a frame.
    Sample,
    /// Each frame, which covers every cause below.
    Frame,
    FrameRate,
    Pointer,
    /// A new frame of a clip, a sound or the keyboard.
    Pixels(ResourceId),
    /// A uniform that the user can adjust.
    Value(DeckId, String),
}

/// All that can change a node's result, or a target's contents.
#[derive(Clone, Default, PartialEq)]
pub struct CauseSet(BTreeSet<Cause>);

impl CauseSet {
    fn extend(&mut self, more: impl IntoIterator<Item = Cause>) {
        self.0.extend(more);
        if self.0.contains(&Cause::Frame) {
            self.0.retain(|cause| *cause <= Cause::Frame);
        }
    }

    /// Whether something with these causes changes whenever something with the `other` causes does.
    pub fn covers(&self, other: &Self) -> bool {
        let has_frames = self.0.contains(&Cause::Frame);
        other.0.iter().all(|cause| self.0.contains(cause) || has_frames && *cause != Cause::Sample)
    }
}

/// The causes of each needed node, with those of everything that the node reads.
pub struct Causes(pub List<NodeId, CauseSet>);

fn cause_of_semantic(semantic: Semantic) -> Option<Cause> {
    use Semantic::*;
    match semantic {
        Time | Sweep | Frame | FrameFrom1 | SampleOffset | Date | DateFromMonth0 => Some(Cause::Frame),
        Cursor | PreviousCursor | CursorChangeTime => Some(Cause::Frame),
        TimeDelta | TimeDeltaFrom0 | FrameRate => Some(Cause::FrameRate),
        Pointer | PointerFrom0To1 | PointerShare | PointerFromMinus1To1 | MouseButton | MousePress
        | MouseClick => Some(Cause::Pointer),
        SampleRate | VertexCount | ProvokingShift | CubeFace | ViewOrigin | ViewMapping | PixelOffset
        | TargetSize | TargetSizeAndAspect | TargetAspect | TexelSize | ScreenSizeAndAspect | SurfaceSize
        | ClearColour => None,
    }
}

impl Semantic {
    pub fn follows_pointer(self) -> bool {
        cause_of_semantic(self) == Some(Cause::Pointer) || matches!(self, Self::Cursor | Self::PreviousCursor)
    }
}

/// The causes of a node's uniforms, and of the resources that it reads and that no pass draws.
fn own_causes(plan: &Plan, node: &PassNode) -> Vec<Cause> {
    let changing = |id: ResourceId| {
        matches!(plan.resources[id].contents, Contents::Changing).then_some(Cause::Pixels(id))
    };
    let mut causes = Vec::new();
    for (constant, source) in node.stages.iter().flat_map(|stage| stage.constants()) {
        match source {
            // The compiler's own uniforms, such as tables, cannot be adjusted.
            UniformSource::Fixed(_) if constant.name.starts_with("grimoire.") => {}
            UniformSource::Fixed(_) => causes.push(Cause::Value(node.deck, constant.name.clone())),
            UniformSource::Keyed(_) | UniformSource::Level(_) | UniformSource::Beats(_) => {
                causes.push(Cause::Frame)
            }
            UniformSource::BuiltIn(semantic) => causes.extend(cause_of_semantic(*semantic)),
            UniformSource::Camera(_) => causes.push(Cause::Pointer),
            UniformSource::Model(model, _) => {
                let moves = plan.mesh(*model).is_some_and(|mesh| mesh.is_camera_animated());
                causes.push(if moves { Cause::Frame } else { Cause::Pointer });
            }
            UniformSource::Resources(_, resources) => {
                causes.extend(resources.iter().flatten().filter_map(|&id| changing(id)))
            }
            UniformSource::Iteration | UniformSource::Supplied(_) | UniformSource::Size(_) => {}
        }
    }
    for read in &node.reads {
        if let Origin::Data(resource) = read.origin {
            causes.extend(changing(resource));
            causes.extend(plan.mesh(resource).is_some_and(|mesh| mesh.is_animated()).then_some(Cause::Frame));
        }
    }
    causes
}

impl Causes {
    pub fn new(plan: &Plan, views: ViewKinds) -> Self {
        let first_causes =
            |is_persistent: bool| CauseSet(is_persistent.then_some(Cause::Frame).into_iter().collect());
        let mut of_targets: List<TargetId, _> =
            plan.targets.iter().map(|target| first_causes(target.is_persistent)).collect();
        let mut of_nodes = List::new();
        for node in &plan.nodes {
            let mut causes = CauseSet::default();
            if node.is_needed {
                causes.extend(own_causes(plan, node));
                causes.extend((views.has_pixel_offsets && node.follows_offset()).then_some(Cause::Sample));
                for target in node.targets_read().chain(plan.kept_targets(node)) {
                    causes.extend(of_targets[target].0.iter().cloned());
                }
                for write in &node.writes {
                    of_targets[write.target] = causes.clone();
                }
            }
            of_nodes.push(causes);
        }
        Self(of_nodes)
    }
}
