//! Resources: what passes draw into and read from.

use grimoire_diagnostics::Span;
use grimoire_glsl::interface::{Dimension, Topology};
use grimoire_media::decode::picture::{PictureOptions, RawLayout, Sequence};
use grimoire_media::decode::{Asset, Band, History, Media, MediaLocation, MediaSource, SoundLayout};
use grimoire_media::mesh::Primitive;
use grimoire_media::texels::{self, Precision};
use serde::Serialize;

use super::{Keyframes, Remote, SizeExpression, Values};
use crate::scene::handle::{List, ResourceId};

pub const MAX_ATTACHMENTS: u32 = 8;
/// The longest side of a texture. Adapters allow less; this limit only keeps arithmetic on sizes from overflowing.
pub const MAX_SIDE: u32 = 1 << 20;
/// The greatest width of a sound's texture.
pub const MAX_BANDS: u32 = 16_384;

pub type Resources = List<ResourceId, Resource>;

#[derive(Clone)]
pub struct Resource {
    pub name: String,
    pub span: Option<Span>,
    pub kind: ResourceKind,
}

#[derive(Clone, PartialEq)]
pub enum ResourceKind {
    Buffer(Buffer),
    /// A storage buffer. The size is a multiple of 4.
    Storage {
        bytes: u64,
    },
    Picture(Asset, PictureOptions),
    /// The faces in the order +X, -X, +Y, -Y, +Z, -Z.
    Cubemap(Box<[Asset; 6]>, PictureOptions),
    Raw(Asset, RawLayout),
    /// A volume in Shadertoy's format, whose header gives its layout.
    Volume(Asset),
    Keyboard {
        /// Adds a fourth row, for the keys that were released in this frame.
        has_releases: bool,
    },
    /// A sound's texture, for a shader that wants sound in a scene that has none.
    Silence {
        layout: SoundLayout,
        bands: u32,
    },
    Model {
        file: Asset,
        object: Option<String>,
    },
    /// The screen of another scene.
    Deck {
        file: Asset,
        /// Only the width, height and scale are used.
        size: Buffer,
        /// The values of `set`, which override the values in the deck's own file.
        values: Values,
    },
    Uniform(Uniform),
    Media(Media),
    /// The history of the mouse, or of silence. The history of a real sound is a [`Self::Media`].
    History(History),
    /// The declaration has an error, which has been reported. Passes that use the resource raise no further errors.
    Invalid,
}

impl ResourceKind {
    /// `None` for a resource that cannot be sampled.
    pub fn dimension(&self) -> Option<Dimension> {
        match self {
            Self::Buffer(Buffer { is_cube: true, .. }) | Self::Cubemap(..) => Some(Dimension::Cube),
            Self::Raw(_, layout) => Some(sampler_dimension(layout.dimension)),
            Self::Volume(_) => Some(Dimension::Volume),
            Self::Buffer(_)
            | Self::Picture(..)
            | Self::Deck { .. }
            | Self::Keyboard { .. }
            | Self::Silence { .. }
            | Self::Media(_)
            | Self::History(_) => Some(Dimension::Plane),
            Self::Storage { .. } | Self::Model { .. } | Self::Uniform(_) | Self::Invalid => None,
        }
    }

    /// Whether the contents are the same in every frame.
    pub fn is_still(&self) -> bool {
        match self {
            Self::Buffer(_)
            | Self::Storage { .. }
            | Self::Deck { .. }
            | Self::Keyboard { .. }
            | Self::Media(_) => false,
            Self::History(history) => *history != History::Touch,
            Self::Picture(..)
            | Self::Cubemap(..)
            | Self::Raw(..)
            | Self::Volume(_)
            | Self::Silence { .. }
            | Self::Model { .. }
            | Self::Uniform(_)
            | Self::Invalid => true,
        }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Buffer(buffer) = self { Some(buffer) } else { None }
    }

    pub fn holds_integers(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.holds_integers)
    }

    pub fn sequence(&self) -> Option<&Sequence> {
        match self {
            Self::Media(Media { source: MediaSource::Sequence(sequence), .. }) => Some(sequence),
            _ => None,
        }
    }

    /// The files of [`Self::assets`], and also the pattern of an image sequence.
    pub fn assets_mut(&mut self) -> &mut [Asset] {
        match self {
            Self::Picture(file, _) | Self::Raw(file, _) | Self::Volume(file) | Self::Model { file, .. } => {
                std::slice::from_mut(file)
            }
            Self::Cubemap(faces, _) => &mut faces[..],
            Self::Media(Media {
                source:
                    MediaSource::Video(MediaLocation::File(file))
                    | MediaSource::Audio(MediaLocation::File(file))
                    | MediaSource::Sequence(Sequence { pattern: file, .. }),
                ..
            }) => std::slice::from_mut(file),
            Self::Media(_)
            | Self::Buffer(_)
            | Self::Storage { .. }
            | Self::Deck { .. }
            | Self::Keyboard { .. }
            | Self::Silence { .. }
            | Self::History(_)
            | Self::Uniform(_)
            | Self::Invalid => &mut [],
        }
    }

    /// The files that the resource's contents are loaded from.
    pub fn assets(&self) -> &[Asset] {
        match self {
            Self::Picture(file, _) | Self::Raw(file, _) | Self::Volume(file) | Self::Model { file, .. } => {
                std::slice::from_ref(file)
            }
            Self::Cubemap(faces, _) => &faces[..],
            Self::Media(media) => media.source.file().map_or(&[], std::slice::from_ref),
            Self::Buffer(_)
            | Self::Storage { .. }
            | Self::Deck { .. }
            | Self::Keyboard { .. }
            | Self::Silence { .. }
            | Self::History(_)
            | Self::Uniform(_)
            | Self::Invalid => &[],
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Uniform {
    pub value: Vec<f64>,
    pub is_bool: bool,
    /// Each limit is one number for all components, or one number per component.
    pub min: Option<Vec<f64>>,
    pub max: Option<Vec<f64>>,
    pub drive: Option<Drive>,
    pub remote: Remote,
}

impl Uniform {
    /// A single float that `drive` animates.
    pub fn driven(drive: Drive) -> Self {
        Self {
            value: vec![0.0],
            is_bool: false,
            min: None,
            max: None,
            drive: Some(drive),
            remote: Remote::default(),
        }
    }
}

/// What animates a uniform.
#[derive(Clone, PartialEq)]
pub enum Drive {
    Keyframes(Keyframes),
    /// The level of a frequency band in a resource's sound.
    Follow(ResourceId, Band),
    /// The count of beats so far, at this many beats per minute.
    Tempo(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum DepthFormat {
    U16,
    U24,
    F32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Buffer {
    pub attachments: Vec<Precision>,
    pub components: u8,
    /// A side that is `None` follows the screen.
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// Used in place of the screen's width and height, for a side that is `None`.
    pub size_expressions: [Option<SizeExpression>; 2],
    pub scale: f32,
    pub depth: Option<DepthFormat>,
    pub is_cube: bool,
    /// Each channel is a 32-bit integer. Such a buffer can be a storage image, but not a draw target.
    pub holds_integers: bool,
}

impl Buffer {
    pub const CUBE_SIDE: u32 = 1024;

    pub fn new(precision: Precision) -> Self {
        let depth = Some(DepthFormat::U24);
        Self {
            attachments: vec![precision],
            components: 4,
            width: None,
            height: None,
            size_expressions: [None, None],
            scale: 1.0,
            depth,
            is_cube: false,
            holds_integers: false,
        }
    }

    pub fn of_integers() -> Self {
        Self { components: 1, depth: None, holds_integers: true, ..Self::new(Precision::F32) }
    }

    /// The number of channels in a texel when the buffer is a storage image. Texels must not share a 32-bit word.
    pub fn channels_as_image(&self, precision: Precision) -> u8 {
        self.components.next_power_of_two().max(4 / precision.bytes() as u8)
    }

    /// The size in texels. `values` are the uniforms that have changed since loading.
    pub fn size(&self, screen: [u32; 2], values: &Values) -> [u32; 2] {
        let screen = [0, 1].map(|axis| {
            self.size_expressions[axis]
                .as_ref()
                .map_or(screen[axis], |expression| expression.at(screen, values))
        });
        let unscaled = match self.is_cube {
            true => [self.width.or(self.height).unwrap_or(Self::CUBE_SIDE); 2],
            false => [self.width.unwrap_or(screen[0]), self.height.unwrap_or(screen[1])],
        };
        // Skip the multiplication, since an `f32` cannot represent the length of every storage buffer.
        if self.scale == 1.0 {
            return unscaled.map(|length| length.max(1));
        }
        unscaled.map(|length| ((length as f32 * self.scale) as u32).max(1))
    }
}

/// The kind of sampler that reads decoded texels of this dimension.
pub fn sampler_dimension(dimension: texels::Dimension) -> Dimension {
    match dimension {
        texels::Dimension::Plane => Dimension::Plane,
        texels::Dimension::Volume => Dimension::Volume,
        texels::Dimension::Cube => Dimension::Cube,
    }
}

/// The topology that draws a part of a model.
pub fn topology_of(primitive: Primitive) -> Topology {
    match primitive {
        Primitive::Triangles => Topology::Triangles,
        Primitive::Lines => Topology::Lines,
        Primitive::Points => Topology::Points,
    }
}
