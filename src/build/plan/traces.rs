//! The targets that instruments write. They are no step's reads or writes, so a probe changes nothing of what is run.

use grimoire_glsl::IMAGE_SIZE;
use grimoire_glsl::instrument::{self, Trace};
use grimoire_glsl::interface::Constant;
use grimoire_media::texels::Precision;

use super::{Dispatch, Extent, Identity, PassNode, Plan, Stage, Target, Work};
use crate::build::compile::{UniformSource, is_probe_uniform};
use crate::scene::Buffer;
use crate::scene::handle::{NodeId, TargetId};

impl Stage {
    /// The probe's images otherwise have the size of the node's target.
    fn tell_size_of_probe_images(&mut self, size: [u32; 2]) {
        for (constant, source) in self.code.interface.constants().zip(&mut self.uniform_sources) {
            if constant.name.strip_prefix(IMAGE_SIZE).is_some_and(is_probe_uniform) {
                *source = UniformSource::Supplied(size.map(f64::from).into());
            }
        }
    }

    /// The uniform that tells an alarm which frame it is. It has no bearing on the picture.
    pub(super) fn frame_of_alarm(&self) -> Option<&Constant> {
        let Some(Trace::Alarm) = self.code.trace else { return None };
        self.code.interface.constants().find(|constant| constant.name == instrument::FRAME)
    }

    /// `name` is one of those in [`probe`].
    pub fn probe_target(&self, name: &str) -> Option<TargetId> {
        let (target, _) = self.memory.iter().find(|binding| binding.name == name)?.place?;
        Some(target)
    }
}

impl PassNode {
    /// It has an instrument whose trace tells of a single run.
    pub fn is_probed(&self) -> bool {
        self.fresh_probe_targets().next().is_some()
    }

    /// Those that start from zero each time that it runs. An alarm lasts.
    pub fn fresh_probe_targets(&self) -> impl Iterator<Item = TargetId> {
        let stages =
            self.stages.iter().filter(|stage| !matches!(stage.code.trace, None | Some(Trace::Alarm)));
        let bindings = stages.flat_map(|stage| &stage.memory);
        bindings
            .filter(|binding| binding.name.starts_with(instrument::PREFIX))
            .filter_map(|binding| Some(binding.place?.0))
    }
}

/// The width and height of the invocations of a dispatch that states its workgroups. The probe's images have one texel for each.
///
/// `None` for other nodes, whose invocations are the texels of their target, and for a grid that no image can show.
pub fn invocation_grid(node: &PassNode) -> Option<[u32; 2]> {
    const MAX_INVOCATIONS: u32 = 1 << 24;
    let Work::Dispatch(dispatch @ Dispatch { extent: Extent::Workgroups(counts), .. }) = &node.work else {
        return None;
    };
    let size = dispatch.linked.stages[0].interface.workgroup?.size;
    let [width, height, depth] = [0, 1, 2].map(|axis| counts[axis].saturating_mul(size[axis]));
    (depth == 1 && (1..=MAX_INVOCATIONS).contains(&width.saturating_mul(height))).then_some([width, height])
}

/// `drawn` is the step's own target, whose size an image has.
fn buffer_for(name: &str, trace: &Trace, drawn: &Buffer) -> Buffer {
    let like_drawn = |kind: Buffer| {
        let side = drawn.is_cube.then(|| drawn.width.or(drawn.height).unwrap_or(Buffer::CUBE_SIDE));
        let [width, height] = [drawn.width, drawn.height].map(|length| side.or(length));
        Buffer {
            width,
            height,
            size_expressions: drawn.size_expressions.clone(),
            scale: drawn.scale,
            depth: None,
            ..kind
        }
    };
    match name {
        instrument::CANVAS => like_drawn(Buffer::new(Precision::F16)),
        instrument::HEAT => like_drawn(Buffer::of_integers()),
        _ => Buffer { width: Some(trace.words()), height: Some(1), ..Buffer::of_integers() },
    }
}

impl Plan {
    /// It comes last, when all is known of what steps read and write.
    pub(super) fn add_traces(&mut self) {
        for node in &mut self.nodes {
            let grid = invocation_grid(node);
            if let Some(grid) = grid {
                node.stages[0].tell_size_of_probe_images(grid);
            }
            let drawn = match grid {
                Some([width, height]) => {
                    Buffer { width: Some(width), height: Some(height), ..Buffer::of_integers() }
                }
                None => self.targets[node.target].buffer.clone(),
            };
            for stage in &mut node.stages {
                let Some(trace) = &stage.code.trace else { continue };
                for binding in
                    stage.memory.iter_mut().filter(|binding| binding.name.starts_with(instrument::PREFIX))
                {
                    let buffer = buffer_for(&binding.name, trace, &drawn);
                    let identity = Identity::Probe(binding.name.clone(), self.targets.len());
                    let target = Target::new(identity, node.span, None, buffer);
                    let target = Target { has_storage_buffer: true, is_needed: node.is_needed, ..target };
                    binding.place = Some((self.targets.push_and_get_key(target), 0));
                }
            }
        }
    }

    /// Whether the screen's alpha is above 0 just where its colour was NaN.
    pub fn marks_nan(&self) -> bool {
        self.nodes.iter().filter_map(PassNode::linked).any(|linked| linked.marks_nan)
    }

    /// Each instrumented stage, with its step.
    pub fn traced_stages(&self) -> impl Iterator<Item = (NodeId, &Stage, &Trace)> {
        self.nodes.iter_enumerated().flat_map(|(id, node)| {
            node.stages.iter().filter_map(move |stage| Some((id, stage, stage.code.trace.as_ref()?)))
        })
    }
}
