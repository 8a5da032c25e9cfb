//! Buffers: the textures that passes draw into.

use grimoire_media::texels::Precision;
use serde::Serialize;

use super::{ArrayFile, SizeExpression, Values};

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
    #[serde(skip)]
    pub start: Start,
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
            start: Start::default(),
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

/// What a buffer or storage starts from, and when it starts again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// With `None`, the contents start at zero.
    pub from: Option<ArrayFile>,
    pub resets_on_change: bool,
    /// After a resize, the buffer starts from its old picture stretched to the new size. Other buffers keep each texel in place.
    pub is_stretched: bool,
}
