//! The targets that the probe's instruments write. No node reads or writes them in the graph, so a probe never changes which
//! passes run.

use grimoire_glsl::instrument::{ProbeBuffer, ProbeUniform, Trace};
use grimoire_glsl::interface::Constant;
use grimoire_media::texels::Precision;

use super::{Dispatch, Extent, Identity, PassNode, Plan, PlannedStage, Target, Work};
use crate::build::compile::UniformSource;
use crate::scene::Buffer;
use crate::scene::handle::{NodeId, TargetId};

impl PlannedStage {
    /// Sets the size of the probe's images, which is otherwise the size of the node's target.
    fn tell_size_of_probe_images(&mut self, size: [u32; 2]) {
        for (constant, source) in self.code.interface.constants().zip(&mut self.uniform_sources) {
            if let Some(ProbeUniform::ImageSize(_)) = ProbeUniform::named(&constant.name) {
                *source = UniformSource::Supplied(size.map(f64::from).into());
            }
        }
    }

    /// The uniform that gives the NaN check the frame's number, for each pass that is merged into the stage. Its value has
    /// no bearing on the picture.
    pub(super) fn frames_of_nan_checks(&self) -> impl Iterator<Item = &Constant> {
        let is_checked = !self.memory.is_empty() && matches!(self.code.trace, None | Some(Trace::NanCheck));
        let constants = self.code.interface.constants().take_while(move |_| is_checked);
        constants.filter(|constant| ProbeUniform::named(&constant.name) == Some(ProbeUniform::Frame))
    }

    /// The target behind one of the probe's buffers, if this stage writes that buffer.
    pub fn probe_target(&self, buffer: ProbeBuffer) -> Option<TargetId> {
        let (target, _) = self.memory.iter().find(|binding| binding.probe_buffer == Some(buffer))?.place?;
        Some(target)
    }
}

impl PassNode {
    /// Whether the node has an instrument that records a single run, and so must run in every frame.
    pub fn is_probed(&self) -> bool {
        self.fresh_probe_targets().next().is_some()
    }

    /// The probe's targets that are zeroed before each run of the node. The NaN check's target lasts through all frames.
    pub fn fresh_probe_targets(&self) -> impl Iterator<Item = TargetId> {
        let stages =
            self.stages.iter().filter(|stage| !matches!(stage.code.trace, None | Some(Trace::NanCheck)));
        let bindings =
            stages.flat_map(|stage| &stage.memory).filter(|binding| binding.probe_buffer.is_some());
        bindings.filter_map(|binding| Some(binding.place?.0))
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

/// The format and size of a probe buffer. The images have the size of `drawn`.
fn buffer_for(buffer: ProbeBuffer, trace: &Trace, drawn: &Buffer) -> Buffer {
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
    match buffer {
        ProbeBuffer::Canvas => like_drawn(Buffer::new(Precision::F16)),
        ProbeBuffer::Heat => like_drawn(Buffer::of_integers()),
        ProbeBuffer::Trace => Buffer { width: Some(trace.words()), height: Some(1), ..Buffer::of_integers() },
    }
}

impl Plan {
    /// Adds a target for each probe buffer. Call this last, when the plan knows which nodes are needed.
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
                for binding in &mut stage.memory {
                    let Some(probe_buffer) = binding.probe_buffer else { continue };
                    let buffer = buffer_for(probe_buffer, trace, &drawn);
                    let identity = Identity::Probe(probe_buffer, self.targets.len());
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

    /// Each instrumented stage, with its node.
    pub fn traced_stages(&self) -> impl Iterator<Item = (NodeId, &PlannedStage, &Trace)> {
        self.nodes.iter_enumerated().flat_map(|(id, node)| {
            node.stages.iter().filter_map(move |stage| Some((id, stage, stage.code.trace.as_ref()?)))
        })
    }
}
