//! One piece of a frame. All that the plan works out follows from what steps read and write, whatever their work.

use grimoire_diagnostics::{FileId, Span};
use grimoire_glsl::Linked;

use super::{Binding, Dispatch, Draw, MemoryBinding, Stage};
use crate::scene::handle::{DeckId, ResourceId, TargetId};
use crate::scene::{Parameter, SizeExpression, Values};

#[derive(Clone)]
pub struct PassNode {
    /// The scene that has the pass.
    pub deck: DeckId,
    /// What the user calls its pass, from 0.
    pub number: usize,
    pub label: String,
    pub span: Option<Span>,
    /// That of its last stage.
    pub file: Option<FileId>,
    pub dialect: String,
    pub reads: Vec<Read>,
    /// A draw's first is to its target.
    pub writes: Vec<Write>,
    /// That whose size its shaders are told.
    pub target: TargetId,
    pub stages: Vec<Stage>,
    pub work: Work,
    /// How often it runs in a frame.
    pub iterations: u32,
    /// It runs no more often than this.
    pub iteration_limit: Option<SizeExpression>,
    /// Those that its shader or its host describes.
    pub parameters: Vec<Parameter>,
    /// Each turn runs once for each, with uniforms of its own. A cube has six.
    pub layers: u32,
    /// The screen depends on it, in this frame or a later one.
    pub is_needed: bool,
    /// A held buffer depends on it.
    pub feeds_state: bool,
}

/// What the device does with a step's stages.
#[derive(Clone)]
pub enum Work {
    Draw(Draw),
    Dispatch(Dispatch),
    /// It has no stages. What it writes gets the texels of its one read.
    Copy,
    /// Like `Copy`, from the screen of a deck. The colours are clamped, and NaN becomes 0.
    CopyScreen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The attachment after the last colour is depth.
    Target { target: TargetId, attachment: usize },
    /// A resource that is not drawn into.
    Data(ResourceId),
}

#[derive(Clone, Debug)]
pub struct Read {
    /// What the step calls it.
    pub name: String,
    pub origin: Origin,
    pub needs_mipmaps: bool,
    /// Through a storage block or an image, and not as a texture.
    pub is_through_storage: bool,
}

impl Read {
    pub(super) fn new(name: &str, origin: Origin) -> Self {
        Self { name: name.into(), origin, needs_mipmaps: false, is_through_storage: false }
    }
}

/// Which of a target's textures a step writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PingPong {
    InPlace,
    /// The other one, since it reads the latest. Pixels that it keeps are copied across first.
    SwapAndCopy,
    /// The other one, as it is.
    Swap,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub target: TargetId,
    pub ping_pong: PingPong,
    /// What the target held before can outlast the step.
    pub keeps_colour: bool,
    pub keeps_depth: bool,
    pub blends: bool,
    pub tests_depth: bool,
    /// It can cover a part of a pixel.
    pub has_edges: bool,
}

impl Write {
    /// By a copy, or through a storage block or an image.
    pub(super) fn without_drawing(target: TargetId, keeps: bool) -> Self {
        Self {
            target,
            ping_pong: PingPong::InPlace,
            keeps_colour: keeps,
            keeps_depth: true,
            blends: false,
            tests_depth: false,
            has_edges: false,
        }
    }
}

impl PassNode {
    /// A node that runs once and has no shader. The caller adds its read and its write.
    pub(super) fn without_stages(label: String, work: Work, target: TargetId) -> Self {
        Self {
            deck: DeckId::ROOT,
            number: 0,
            label,
            span: None,
            file: None,
            dialect: String::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            target,
            stages: Vec::new(),
            work,
            iterations: 1,
            iteration_limit: None,
            parameters: Vec::new(),
            layers: 1,
            is_needed: true,
            feeds_state: false,
        }
    }

    /// What its reads and its samplers refer to.
    pub(super) fn origins_mut(&mut self) -> impl Iterator<Item = &mut Origin> {
        let bindings = self.stages.iter_mut().flat_map(|stage| &mut stage.bindings);
        self.reads
            .iter_mut()
            .map(|read| &mut read.origin)
            .chain(bindings.filter_map(|binding| binding.origin.as_mut()))
    }

    /// Makes the node read `to` wherever it reads `from`.
    pub(super) fn redirect(&mut self, from: Origin, to: Origin) {
        for origin in self.origins_mut().filter(|origin| **origin == from) {
            *origin = to;
        }
        for binding in self.stages.iter_mut().flat_map(|stage| &mut stage.memory) {
            if let Some((target, attachment)) = &mut binding.place
                && from == (Origin::Target { target: *target, attachment: *attachment })
                && let Origin::Target { target: new_target, attachment: new_attachment } = to
            {
                (*target, *attachment) = (new_target, new_attachment);
            }
        }
    }

    pub fn iterations_on(&self, screen: [u32; 2]) -> u32 {
        self.iteration_limit
            .as_ref()
            .map_or(self.iterations, |limit| limit.at(screen, &Values::new()).min(self.iterations))
    }

    /// The bytes of the plan's uniform buffer that bear on what it makes.
    pub fn own_uniforms(&self, uniforms: &[u8]) -> Vec<u8> {
        let mut own = Vec::new();
        for stage in &self.stages {
            for layer in 0..self.layers {
                let start = own.len();
                own.extend(&uniforms[stage.block_offset_bytes(layer)..stage.block_offset_bytes(layer + 1)]);
                if let Some(frame) = stage.frame_of_alarm() {
                    frame.write(&[0.0], &mut own[start..]);
                }
            }
        }
        own
    }

    pub fn draws_screen(&self) -> bool {
        self.draw().is_some() && self.target == TargetId::SCREEN
    }

    /// `None` for a copy.
    pub fn linked(&self) -> Option<&Linked> {
        match &self.work {
            Work::Draw(draw) => Some(&draw.linked),
            Work::Dispatch(dispatch) => Some(&dispatch.linked),
            Work::Copy | Work::CopyScreen => None,
        }
    }

    pub fn memory(&self) -> impl Iterator<Item = &MemoryBinding> + Clone {
        self.stages.iter().flat_map(|stage| &stage.memory)
    }

    pub fn draw(&self) -> Option<&Draw> {
        match &self.work {
            Work::Draw(draw) => Some(draw),
            Work::Dispatch(_) | Work::Copy | Work::CopyScreen => None,
        }
    }

    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.stages.iter().flat_map(|stage| &stage.bindings)
    }

    pub(super) fn targets_read(&self) -> impl Iterator<Item = TargetId> {
        self.reads.iter().filter_map(|read| match read.origin {
            Origin::Target { target, .. } => Some(target),
            Origin::Data(_) => None,
        })
    }
}
