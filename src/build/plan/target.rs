//! What steps write: the screen, the buffers and storage.

use std::fmt;
use std::path::PathBuf;

use grimoire_diagnostics::Span;

use crate::scene::Buffer;
use crate::scene::handle::{DeckId, ResourceId};

/// What makes a target of an edited scene the same as one from before the edit. It displays as messages name it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    Screen,
    /// With its key in the scene, so that it may move or change its size.
    Buffer(String),
    Storage(String),
    /// A copy that is kept for the screen, with its place among the copies of that target.
    Snapshot(Box<Identity>, usize),
    /// What an instrument writes: its name, and its place among the targets.
    Probe(String, usize),
    /// The texture that a scene reads the deck with this name from.
    DeckPicture(String),
    /// A target of the deck with this name and file, which has the identity `own` within that deck.
    InDeck {
        deck: String,
        file: PathBuf,
        own: Box<Identity>,
    },
}

impl Identity {
    /// The identity within the target's own scene, which may be a deck.
    pub fn own(&self) -> &Self {
        if let Self::InDeck { own, .. } = self { own } else { self }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Screen => write!(out, "the screen"),
            Self::InDeck { deck, own, .. } => write!(out, "{own} of the deck `{deck}`"),
            Self::Buffer(name) | Self::Storage(name) | Self::DeckPicture(name) => write!(out, "`{name}`"),
            Self::Snapshot(original, _) => original.fmt(out),
            Self::Probe(..) => write!(out, "the probe's trace"),
        }
    }
}

#[derive(Clone)]
pub struct Target {
    /// The scene whose screen the size of the target follows.
    pub deck: DeckId,
    pub identity: Identity,
    pub span: Option<Span>,
    /// `None` for the screen.
    pub resource: Option<ResourceId>,
    /// It has depth only if a pass tests or reads that.
    pub buffer: Buffer,
    /// It has two sets of textures, to be read and drawn in one pass.
    pub is_paired: bool,
    /// A step draws into the older of its two textures, so what that held two runs ago can show.
    pub alternates: bool,
    pub is_blended: bool,
    /// Some stage has it as a storage block or an image.
    pub has_storage_buffer: bool,
    /// A step that the screen depends on writes it or reads it.
    pub is_needed: bool,
    /// It is part of a feedback loop, so drawing the same frame again leaves it alone.
    pub is_persistent: bool,
    /// Whether each colour attachment needs mipmaps, and then the same for depth if that is read at all.
    pub mipmaps: Vec<bool>,
}

impl Target {
    pub(super) fn new(
        identity: Identity,
        span: Option<Span>,
        resource: Option<ResourceId>,
        buffer: Buffer,
    ) -> Self {
        Self {
            is_needed: identity == Identity::Screen,
            mipmaps: vec![false; buffer.attachments.len()],
            deck: DeckId::ROOT,
            identity,
            span,
            resource,
            buffer,
            is_paired: false,
            alternates: false,
            is_blended: false,
            has_storage_buffer: false,
            is_persistent: false,
        }
    }

    pub fn layers(&self) -> u32 {
        if self.buffer.is_cube { 6 } else { 1 }
    }

    pub(super) fn depth_is_read(&self) -> bool {
        self.mipmaps.len() > self.buffer.attachments.len()
    }

    pub(super) fn note_read(&mut self, attachment: usize, needs_mipmaps: bool) {
        self.mipmaps.resize(self.mipmaps.len().max(attachment + 1), false);
        self.mipmaps[attachment] |= needs_mipmaps;
    }
}
