//! What passes draw into and read from.

use grimoire_diagnostics::Span;
use grimoire_glsl::interface::Dimension;
use grimoire_glsl::interface::Topology;
use grimoire_media::decode::Asset;
use grimoire_media::decode::picture::Sequence;
use grimoire_media::decode::picture::{PictureOptions, RawLayout};
use grimoire_media::decode::{Band, History, Location, Media, MediaSource, SoundLayout};
use grimoire_media::mesh::Primitive;
use grimoire_media::texels::{self, Precision};

use super::handle::{List, ResourceId};
use super::{Keys, Remote, SizeExpression, Values};

pub const MAX_ATTACHMENTS: u32 = 8;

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
    /// For storage blocks. It is a whole number of words.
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
        /// It has a fourth row, for the keys that were just let go.
        has_releases: bool,
    },
    /// The texture of a sound, where there is none to hear.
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
        /// Only its size counts.
        size: Buffer,
        /// The values of `set`, which outrank those in the deck's own file.
        values: Values,
    },
    Uniform(Uniform),
    Media(Media),
    /// Of the mouse, or of silence. That of a sound is among the media.
    History(History),
    /// It has been reported as wrong. Passes that use it raise no further errors.
    Faulty,
}

impl ResourceKind {
    /// `None` for what cannot be sampled.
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
            Self::Storage { .. } | Self::Model { .. } | Self::Uniform(_) | Self::Faulty => None,
        }
    }

    /// It is the same in every frame.
    pub fn is_still(&self) -> bool {
        !matches!(
            self,
            Self::Buffer(_)
                | Self::Storage { .. }
                | Self::Deck { .. }
                | Self::Keyboard { .. }
                | Self::Media(_)
                | Self::History(History::Touch)
        )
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

    /// The same files as [`Self::assets`], and the pattern of a sequence.
    pub fn assets_mut(&mut self) -> &mut [Asset] {
        match self {
            Self::Picture(file, _) | Self::Raw(file, _) | Self::Volume(file) | Self::Model { file, .. } => {
                std::slice::from_mut(file)
            }
            Self::Cubemap(faces, _) => &mut faces[..],
            Self::Media(Media {
                source:
                    MediaSource::Video(Location::File(file))
                    | MediaSource::Audio(Location::File(file))
                    | MediaSource::Sequence(Sequence { pattern: file, .. }),
                ..
            }) => std::slice::from_mut(file),
            _ => &mut [],
        }
    }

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
            | Self::Faulty => &[],
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Uniform {
    pub value: Vec<f64>,
    pub is_bool: bool,
    /// One number for all components, or one for each.
    pub min: Option<Vec<f64>>,
    pub max: Option<Vec<f64>>,
    pub drive: Option<Drive>,
    pub remote: Remote,
}

impl Uniform {
    /// One float.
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

/// What moves a uniform as the scene plays.
#[derive(Clone, PartialEq)]
pub enum Drive {
    Keys(Keys),
    /// The level of a band in the sound of a resource.
    Follow(ResourceId, Band),
    /// It counts the beats, of which there are so many in a minute.
    Tempo(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthFormat {
    U16,
    U24,
    F32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub attachments: Vec<Precision>,
    pub components: u8,
    /// Each follows the screen unless it is given.
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// For a side that is not given as a number.
    pub size_expressions: [Option<SizeExpression>; 2],
    pub scale: f32,
    pub depth: Option<DepthFormat>,
    pub is_cube: bool,
    /// Each channel is a 32-bit integer. It can be an image, and cannot be drawn into.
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

    /// How many channels a texel takes when the buffer is an image. No two texels may share a word.
    pub fn channels_as_image(&self, precision: Precision) -> u8 {
        self.components.next_power_of_two().max(4 / precision.bytes() as u8)
    }

    /// `values` are the uniforms that differ from the loaded ones.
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
        // A float cannot hold every length of storage.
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
