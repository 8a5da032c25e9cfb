//! The plan: the pass graph that says what a device must hold, and what it must do in each frame.
//!
//! Start with [`Plan::new`]. A plan has a `node` for each pass and a `target` for each thing that passes
//! write. `draw`, `dispatch` and `stage` make the nodes, `snapshot` adds copies, `liveness` culls nodes and
//! finds state, `offsets` picks the buffers that anti-aliasing reaches, and `decks` and `deck_inputs` join the plans of nested scenes.
//! `outputs` names what an export saves. `optimize` makes the plan that usually runs in its
//! place.

mod deck_inputs;
mod decks;
mod dispatch;
mod draw;
mod first_contents;
mod liveness;
mod moment;
mod node;
mod offsets;
mod optimize;
mod outputs;
#[cfg(feature = "cli")]
mod sized_state;
mod snapshot;
mod stage;
mod storage_layout;
mod target;
mod traces;

use std::collections::HashMap;
use std::sync::Arc;

use grimoire_diagnostics::Span;
use grimoire_media::mesh::Mesh;
use grimoire_media::texels::{Pixels, Precision, Texels};

use super::AllData;
use super::compile::Program;
use super::data::Data;
use crate::scene::handle::{DeckId, List, NodeId, ResourceId, TargetId};
use crate::scene::{self, Buffer, ResourceKind, Values};
use decks::resources_of;

pub use decks::{Deck, PassAddress, Placement, qualified, unqualified};
pub use dispatch::{Dispatch, Extent};
pub use draw::{Draw, Geometry, Load};
pub use first_contents::FirstContents;
pub use moment::{Moment, Scope};
pub use node::{Origin, PassNode, PingPong, Read, Work, Write};
pub use offsets::Offsets;
pub use optimize::{DeviceFacts, DrawingFacts, Filters, Merge, OptimizedPlan, ViewKinds};
pub use outputs::{Output, OutputName};
pub use stage::{MemoryBinding, PlannedStage, SamplerBinding};
pub use storage_layout::StorageLayout;
pub use target::{Identity, Target};
pub use traces::invocation_grid;

/// The pass graph of a scene and of all its decks.
#[derive(Clone)]
pub struct Plan {
    pub decks: List<DeckId, Deck>,
    pub resources: List<ResourceId, Resource>,
    pub targets: List<TargetId, Target>,
    pub nodes: List<NodeId, PassNode>,
    /// What a frame must draw. With none, that is the screen.
    pub outputs: Vec<Output>,
    /// The size of the one buffer that holds the uniforms of all nodes.
    pub uniform_bytes: usize,
    /// Whether the picture depends on earlier frames.
    pub has_state: bool,
}

#[derive(Clone)]
pub struct Resource {
    pub name: String,
    pub deck: DeckId,
    pub span: Option<Span>,
    pub contents: Contents,
}

/// Where the contents of a resource come from.
#[derive(Clone)]
pub enum Contents {
    /// The resource has no texture, as is the case for a uniform.
    Nothing,
    Texels(Arc<Texels>),
    Mesh(Arc<Mesh>),
    /// The pixels come with each frame's [`FrameData`].
    Changing,
    Drawn(TargetId),
}

/// Everything that one drawing of a plan needs from outside the device.
pub struct FrameData<'a> {
    /// The contents of the uniform buffer.
    pub uniforms: &'a [u8],
    /// The pixels of each changing resource. Unchanged pixels keep their allocation, so they can be compared
    /// by pointer.
    pub pixels: Vec<(ResourceId, Option<&'a Arc<Pixels>>)>,
    /// The time of each model that moves.
    pub poses: Vec<(ResourceId, f64)>,
    /// The uniforms that differ from the loaded values. The size of a buffer may depend on them.
    pub values: &'a Values,
    /// The moment of each deck. A deck that an edit has just added starts afresh while the other decks
    /// continue.
    pub moments: &'a List<DeckId, Moment>,
    /// The targets that start again in this drawing, though their decks go on.
    pub resets: &'a [TargetId],
    pub scope: Scope,
    /// The first pixel of the part of the screen that is drawn.
    pub part_origin: [u32; 2],
    /// Whether pixels are sampled away from their centres.
    pub has_pixel_offset: bool,
}

impl Plan {
    /// With `redraws_screen`, the screen's nodes can be run again after all other nodes, as parts and samples need.
    pub fn new(
        resources: &scene::Resources,
        data: &AllData,
        programs: Vec<Program>,
        redraws_screen: bool,
    ) -> Self {
        let mut plan = Self {
            decks: vec![Deck::root()].into(),
            resources: List::new(),
            targets: List::new(),
            nodes: List::new(),
            outputs: Vec::new(),
            uniform_bytes: 0,
            has_state: false,
        };
        plan.targets.push(Target::new(Identity::Screen, None, None, Buffer::new(Precision::U8)));
        for (id, resource) in resources.iter_enumerated() {
            let name = resource.name.clone();
            let contents = match &resource.kind {
                ResourceKind::Buffer(buffer) => {
                    let target =
                        Target::new(Identity::Buffer(name.clone()), resource.span, Some(id), buffer.clone());
                    Contents::Drawn(plan.targets.push_and_get_key(target))
                }
                // A storage block is held as a target with one row of integers.
                ResourceKind::Storage { bytes, start } => {
                    let row = Buffer {
                        width: Some((bytes / 4).max(1) as u32),
                        height: Some(1),
                        start: start.clone(),
                        ..Buffer::of_integers()
                    };
                    let target = Target::new(Identity::Storage(name.clone()), resource.span, Some(id), row);
                    Contents::Drawn(plan.targets.push_and_get_key(target))
                }
                // Joining the decks replaces these.
                ResourceKind::Deck(_) | ResourceKind::DeckInput(_) => Contents::Changing,
                _ => data[id].as_deref().map_or(Contents::Nothing, Data::contents),
            };
            plan.resources.push(Resource { name, deck: DeckId::ROOT, span: resource.span, contents });
        }
        let before_effects =
            resources.position(|resource| resource.kind == ResourceKind::ScreenBeforeEffects);
        let is_sound = programs.iter().any(|program| program.pass.makes_sound());
        plan.add_nodes(programs, if is_sound { None } else { before_effects });
        plan.fit_targets_to_nodes();
        // A paused frame is drawn again without the persistent targets, and a part or a sample may be drawn
        // without any other target.
        let outlasts_screen =
            if redraws_screen { plan.for_each_target(true) } else { plan.persistent_targets() };
        plan.add_snapshots(&outlasts_screen);
        plan.mark_needs_and_state();
        plan.add_traces();
        plan
    }

    /// With effects, the last program shows their result, and the other programs draw into `before_effects` in place of
    /// the screen.
    fn add_nodes(&mut self, programs: Vec<Program>, before_effects: Option<ResourceId>) {
        let mut targets: Vec<_> =
            programs.iter().map(|program| self.target_of(program.pass.target())).collect();
        let mut screen_copy = None;
        if let Some((resource, (_, own_targets))) = before_effects.zip(targets.split_last_mut()) {
            let screen = Target::new(Identity::ScreenBeforeEffects, None, None, Buffer::new(Precision::U8));
            let screen = self.targets.push_and_get_key(screen);
            for target in own_targets.iter_mut().filter(|target| **target == TargetId::SCREEN) {
                *target = screen;
            }
            screen_copy =
                Some(self.add_picture_of(screen, resource, "the copy of the screen for the effects".into()));
        }
        let mut writer_counts = HashMap::<_, usize>::new();
        for &target in &targets {
            *writer_counts.entry(target).or_default() += 1;
        }
        let mut is_written = self.for_each_target(false);
        let mut is_drawn = self.for_each_target(false);
        for (program, target) in programs.into_iter().zip(targets) {
            let place = draw::WriteOrder {
                target,
                is_first_writer: !is_written[target],
                is_first_draw: !is_drawn[target],
                is_only_writer: writer_counts[&target] == 1,
            };
            let node = match program.pass.work.clone() {
                scene::PassWork::Compute(compute) => self.dispatching_node(program, &compute),
                scene::PassWork::Draw(call) => self.drawing_node(program, &call, place),
            };
            for write in &node.writes {
                is_written[write.target] = true;
            }
            is_drawn[target] |= node.draw().is_some();
            self.nodes.push(node);
        }
        if let Some(copy) = screen_copy {
            let last = self.nodes.len() - 1;
            self.nodes.raw.insert(last, copy);
        }
    }

    /// The target of a buffer resource. `None` stands for the screen.
    fn target_of(&self, buffer: Option<ResourceId>) -> TargetId {
        match buffer.map(|id| &self.resources[id].contents) {
            None => TargetId::SCREEN,
            Some(&Contents::Drawn(target)) => target,
            Some(_) => unreachable!("a reader lets a pass draw only into a buffer"),
        }
    }

    fn for_each_target<T: Clone>(&self, value: T) -> List<TargetId, T> {
        vec![value; self.targets.len()].into()
    }

    /// Gives each target only the textures that its readers and writers need.
    fn fit_targets_to_nodes(&mut self) {
        let mut tests_depth = self.for_each_target(false);
        for node in &self.nodes {
            for write in &node.writes {
                self.targets[write.target].is_paired |= write.ping_pong != PingPong::InPlace;
                self.targets[write.target].alternates |= write.ping_pong == PingPong::Swap;
                self.targets[write.target].is_blended |= write.blends;
                self.targets[write.target].has_edges |= write.has_edges;
                tests_depth[write.target] |= write.tests_depth;
            }
            for binding in node.memory() {
                if let Some((target, _)) = binding.place {
                    self.targets[target].has_storage_buffer = true;
                    self.targets[target].is_written_as_storage |= binding.access.writes;
                }
            }
            for read in &node.reads {
                if let Origin::Target { target, attachment } = read.origin {
                    self.targets[target].note_read(attachment, read.needs_mipmaps);
                }
            }
        }
        for (id, target) in self.targets.iter_mut_enumerated() {
            if !tests_depth[id] && !target.depth_is_read() {
                target.buffer.depth = None;
            }
        }
    }

    /// Whether any buffer's size differs between two sets of uniform values.
    pub fn sizes_differ(&self, screen: [u32; 2], [one, other]: [&Values; 2]) -> bool {
        let differs =
            |target| self.target_size(target, screen, one) != self.target_size(target, screen, other);
        one != other && self.targets.keys().any(differs)
    }

    /// The first model that a deck draws.
    pub fn model(&self, deck: DeckId) -> Option<&Mesh> {
        let mut own_nodes = self.nodes.iter().filter(|node| node.deck == deck);
        self.mesh(own_nodes.find_map(|node| node.draw()?.geometry.model)?)
    }

    pub fn mesh(&self, resource: ResourceId) -> Option<&Mesh> {
        if let Contents::Mesh(mesh) = &self.resources[resource].contents { Some(mesh) } else { None }
    }

    /// Whether multisampling applies to a target: a screen, or a buffer with no feedback, that has edges to smooth.
    pub fn can_multisample(&self, id: TargetId) -> bool {
        let target = &self.targets[id];
        target.has_edges && (target.is_screen() || self.is_drawn_afresh(id))
    }

    pub fn can_multisample_any(&self) -> bool {
        self.targets.keys().any(|id| self.targets[id].is_needed && self.can_multisample(id))
    }

    /// The resources that are read but never drawn into, each with whether it needs mipmaps.
    pub fn data_reads(&self) -> HashMap<ResourceId, bool> {
        let mut needs = HashMap::new();
        for read in self.nodes.iter().flat_map(|node| &node.reads) {
            if let Origin::Data(resource) = read.origin {
                *needs.entry(resource).or_default() |= read.needs_mipmaps;
            }
        }
        needs
    }

    /// The resource that a read refers to. `None` for the screen.
    pub fn resource_of(&self, origin: Origin) -> Option<ResourceId> {
        match origin {
            Origin::Target { target, .. } => self.targets[target].resource,
            Origin::Data(resource) => Some(resource),
        }
    }
}
