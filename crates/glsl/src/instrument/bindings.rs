//! The buffers and uniforms that instruments add to a stage, which the host must supply.

use serde::Serialize;

use super::{CANVAS, FRAME, HEAT, LOCATION, PAINTED_ENTRY, PAINTED_RANGE, SPARED, TRACE};
use crate::interface::Resource;
use crate::link::Compiled;
use crate::lower::{BoundMemory, Encoding, IMAGE_SIZE, Texel};

/// A storage buffer that an instrument writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum ProbeBuffer {
    /// The trace itself, of [`Trace::words`](super::Trace::words) 32-bit words.
    Trace,
    /// An image with one `uint` for each pixel: the number of loop iterations there.
    Heat,
    /// An image with four half floats for each pixel: the watched value there. Alpha is 0 where there was no value.
    Canvas,
}

impl ProbeBuffer {
    const ALL: [Self; 3] = [Self::Trace, Self::Heat, Self::Canvas];

    /// Which probe buffer a stage's resource is. `None` for the user's own resources.
    pub fn of(resource: &Resource) -> Option<Self> {
        Self::ALL.into_iter().find(|buffer| buffer.name() == resource.provenance.name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Trace => TRACE,
            Self::Heat => HEAT,
            Self::Canvas => CANVAS,
        }
    }

    /// The formats of the probe's images, which lowering needs as it needs those of the user's images.
    pub(crate) fn images() -> [BoundMemory; 2] {
        [
            BoundMemory::image(
                Self::Heat.name(),
                Texel { encoding: Encoding::Integer, components: 1, words: 1 },
            ),
            BoundMemory::image(
                Self::Canvas.name(),
                Texel { encoding: Encoding::Half, components: 4, words: 2 },
            ),
        ]
    }
}

impl Compiled {
    /// The probe buffers that this stage uses, each with its resource in the interface.
    pub fn probe_buffers(&self) -> impl Iterator<Item = (ProbeBuffer, &Resource)> {
        self.interface.resources.iter().filter_map(|resource| Some((ProbeBuffer::of(resource)?, resource)))
    }
}

/// A uniform that an instrument reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProbeUniform {
    /// An `ivec2`, the probe location: the pixel, invocation or vertex to record. A negative x selects them all.
    Location,
    /// A `uint`, the number of the frame being drawn.
    Frame,
    /// A `uint`, how many NaN origins are left as they are before later results are made finite.
    SparedOrigins,
    /// An `int`, the index of the [`Series`](super::Series) to paint on the canvas.
    PaintedEntry,
    /// A `vec2`, the values that are painted as black and as white.
    PaintedRange,
    /// An `ivec2`, the size in texels of a probe buffer that is an image.
    ImageSize(ProbeBuffer),
}

impl ProbeUniform {
    /// Which probe uniform has this name in a stage's interface. `None` for all other uniforms.
    pub fn named(name: &str) -> Option<Self> {
        let settings =
            [Self::Location, Self::Frame, Self::SparedOrigins, Self::PaintedEntry, Self::PaintedRange];
        settings
            .into_iter()
            .chain(ProbeBuffer::ALL.map(Self::ImageSize))
            .find(|uniform| uniform.name() == name)
    }

    /// The uniform's name in a stage's interface.
    pub fn name(self) -> String {
        match self {
            Self::Location => LOCATION.into(),
            Self::Frame => FRAME.into(),
            Self::SparedOrigins => SPARED.into(),
            Self::PaintedEntry => PAINTED_ENTRY.into(),
            Self::PaintedRange => PAINTED_RANGE.into(),
            Self::ImageSize(buffer) => format!("{IMAGE_SIZE}{}", buffer.name()),
        }
    }
}
