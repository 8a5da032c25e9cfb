//! Fills the uniform buffer with the values that are known beforehand, and lists the slots that the player must fill.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{Constant, ConstantType};
use serde_json::{Value, json};

use super::sizes;
use crate::build::compile::UniformSource;
use crate::build::plan::{PassNode, Plan, qualified};
use crate::render::{Clock, built_in_value};
use crate::scene::dialect::Semantic;
use crate::scene::handle::{NodeId, TargetId};
use crate::scene::{Ease, Keyframes};

/// The names of the uniforms that the compiler adds start with this.
const OWN_PREFIX: &str = "grimoire.";

/// A target with `reset-on-change`.
struct Watched {
    target: TargetId,
    /// The nodes that the target's contents depend on, and those of their slots that count as a change.
    nodes: Vec<NodeId>,
    slots: Vec<usize>,
}

pub struct Uniforms<'a> {
    plan: &'a Plan,
    pub bytes: Vec<u8>,
    pub slots: Vec<Value>,
    watched: Vec<Watched>,
}

/// Adds the index of the first word of each vector, column or element.
fn add_lines(ty: &ConstantType, offset_bytes: usize, lines: &mut Vec<usize>) {
    match ty {
        ConstantType::Value(_) => lines.push(offset_bytes / 4),
        ConstantType::Matrix { columns, line_stride_bytes, .. } => {
            lines.extend(
                (0..u32::from(*columns))
                    .map(|column| (offset_bytes + (column * line_stride_bytes) as usize) / 4),
            );
        }
        ConstantType::Array { element, length, stride_bytes } => {
            for index in 0..*length {
                add_lines(element, offset_bytes + (index * stride_bytes) as usize, lines);
            }
        }
    }
}

fn keys(keyframes: &Keyframes) -> Vec<Value> {
    let mut keys = Vec::new();
    for (index, key) in keyframes.all().iter().enumerate() {
        let velocity_at =
            |end| Vec::from_iter((0..key.value.len()).map(|component| keyframes.velocity(end, component)));
        keys.push(json!({
            "time": key.time,
            "value": key.value,
            "ease": if let Ease::Bezier(points) = key.ease { json!(points) } else { json!(key.ease) },
            "velocities": (key.ease == Ease::Spline && index > 0).then(|| [index - 1, index].map(velocity_at)),
        }));
    }
    keys
}

impl<'a> Uniforms<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let resets =
            |id: &TargetId| plan.targets[*id].is_needed && plan.targets[*id].buffer.start.resets_on_change;
        let watch = |target| Watched { target, nodes: plan.nodes_behind(target), slots: Vec::new() };
        let watched = plan.targets.keys().filter(resets).map(watch).collect();
        Self { plan, bytes: vec![0; plan.uniform_bytes], slots: Vec::new(), watched }
    }

    pub fn watched(&self) -> Vec<Value> {
        self.watched
            .iter()
            .map(|watched| json!({ "target": watched.target, "slots": watched.slots }))
            .collect()
    }

    pub fn add_node(&mut self, id: NodeId) -> Result<(), Diagnostic> {
        let node = &self.plan.nodes[id];
        for stage in &node.stages {
            for layer in 0..node.layers {
                let block = stage.block_offset_bytes(layer);
                for (constant, source) in stage.constants() {
                    if let Some(numbers) = self.known_value(source, node, layer) {
                        constant.write(&numbers, &mut self.bytes[block..]);
                    }
                    if let Some(described) = self.source(constant, source, node)? {
                        self.add_slot(id, constant, block, source, described);
                    }
                }
            }
        }
        Ok(())
    }

    fn known_value(&self, source: &UniformSource, node: &PassNode, layer: u32) -> Option<Vec<f64>> {
        match source {
            UniformSource::Fixed(numbers) | UniformSource::Supplied(numbers) => Some(numbers.clone()),
            UniformSource::BuiltIn(Semantic::CubeFace) => Some(vec![layer.into()]),
            UniformSource::BuiltIn(semantic) if is_constant(*semantic) => Some(
                built_in_value(*semantic, self.plan, node, &Clock::default().frame(0).into(), [1, 1]).into(),
            ),
            _ => None,
        }
    }

    /// `None` for a uniform that the player leaves alone.
    fn source(
        &self,
        constant: &Constant,
        source: &UniformSource,
        node: &PassNode,
    ) -> Result<Option<Value>, Diagnostic> {
        let plan = self.plan;
        Ok(Some(match source {
            UniformSource::Supplied(_) | UniformSource::Iteration => return Ok(None),
            UniformSource::Fixed(_) if constant.name.starts_with(OWN_PREFIX) => return Ok(None),
            UniformSource::BuiltIn(semantic) if is_constant(*semantic) => return Ok(None),
            UniformSource::Fixed(_) => json!({ "kind": "fixed" }),
            UniformSource::Keyed(keyframes) => json!({ "kind": "keyed", "keys": keys(keyframes) }),
            UniformSource::Level(resource) => json!({ "kind": "level", "resource": resource }),
            UniformSource::Beats(tempo) => json!({ "kind": "beats", "tempo": tempo }),
            UniformSource::Size(expression) => {
                json!({ "kind": "size", "term": sizes::term(expression, &plan.decks[node.deck].name)? })
            }
            UniformSource::BuiltIn(semantic) => {
                let uses = |watched: &Watched| {
                    let mut used = node.writes.iter().map(|write| write.target).chain(node.targets_read());
                    used.any(|target| target == watched.target)
                };
                let watched =
                    Vec::from_iter((0..self.watched.len()).filter(|&index| uses(&self.watched[index])));
                json!({ "kind": "built-in", "semantic": semantic, "target": node.target, "watched": watched })
            }
            UniformSource::Camera(semantic) => {
                json!({ "kind": "camera", "semantic": semantic, "bounds": plan.model(node.deck).map(|mesh| mesh.bounds) })
            }
            UniformSource::Model(resource, semantic) => {
                json!({ "kind": "model", "semantic": semantic, "resource": resource })
            }
            UniformSource::Resources(semantic, resources) => {
                json!({ "kind": "resources", "semantic": semantic, "resources": resources })
            }
        }))
    }

    fn add_slot(
        &mut self,
        node: NodeId,
        constant: &Constant,
        block: usize,
        source: &UniformSource,
        described: Value,
    ) {
        for watched in &mut self.watched {
            if source.counts_as_change() && watched.nodes.contains(&node) {
                watched.slots.push(self.slots.len());
            }
        }
        let deck = self.plan.nodes[node].deck;
        let can_be_set = matches!(
            source,
            UniformSource::Fixed(_)
                | UniformSource::Keyed(_)
                | UniformSource::Level(_)
                | UniformSource::Beats(_)
        );
        let mut lines = Vec::new();
        add_lines(&constant.ty, block + constant.offset_bytes as usize, &mut lines);
        self.slots.push(json!({
            "deck": deck,
            "name": can_be_set.then(|| qualified(&self.plan.decks[deck].name, &constant.name)),
            "scalar": constant.ty.line().scalar,
            "width": constant.ty.line().width,
            "lines": lines,
            "source": described,
        }));
    }
}

/// Whether a built-in has one value in all frames and at all sizes. `player/playback/semantics.js` has the others, and the
/// match has no wildcard, so that a new built-in does not compile until someone has thought of the player.
fn is_constant(semantic: Semantic) -> bool {
    use Semantic::*;
    match semantic {
        SampleRate | VertexCount | CubeFace | ProvokingShift | ClearColour => true,
        Time | TimeDelta | TimeDeltaFrom0 | Sweep | Frame | FrameFrom1 | FrameRate | SampleOffset | Date
        | DateFromMonth0 => false,
        ViewOrigin | ViewMapping | PixelOffset => false,
        TargetSize | TargetSizeAndAspect | TargetAspect | TexelSize | ScreenSizeAndAspect | SurfaceSize => {
            false
        }
        MousePress | MouseClick | MouseButton => false,
        Cursor | PreviousCursor | CursorChangeTime => false,
        Pointer | PointerFrom0To1 | PointerShare | PointerFromMinus1To1 => false,
    }
}
