//! One piece of a frame. All that the plan works out follows from what steps read and write, whatever their work.

use grimoire_diagnostics::{FileId, Span};
use grimoire_glsl::Linked;

use super::{Binding, Dispatch, Draw, MemoryBinding, Stage};
use crate::scene::handle::{ResourceId, TargetId};
use crate::scene::{Parameter, SizeExpression, Values};

pub struct PassNode {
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
pub enum Work {
    Draw(Draw),
    Dispatch(Dispatch),
    /// It has no stages. What it writes gets the texels of its one read.
    Copy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The attachment after the last colour is depth.
    Target { target: TargetId, attachment: usize },
    /// A resource that is not drawn into.
    Data(ResourceId),
}

#[derive(Debug)]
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

#[derive(Debug)]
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
            Work::Copy => None,
        }
    }

    pub fn memory(&self) -> impl Iterator<Item = &MemoryBinding> + Clone {
        self.stages.iter().flat_map(|stage| &stage.memory)
    }

    pub fn draw(&self) -> Option<&Draw> {
        match &self.work {
            Work::Draw(draw) => Some(draw),
            Work::Dispatch(_) | Work::Copy => None,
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
