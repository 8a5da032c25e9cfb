//! What is bound to a stage, and how its uniforms are laid out.

use serde::Serialize;

use super::{Access, Image, Place, ScalarType, StorageBlock, ValueType};

/// One binding.
#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    /// Its position among the stage's resources.
    pub id: usize,
    /// What it is.
    pub kind: ResourceKind,
    /// Always 1, since each element of an array of samplers is bound by itself.
    pub count: u32,
    /// Where it comes from, and where it is bound.
    pub provenance: Provenance,
}

/// A resource's name and place in the source, and its place in the pipeline.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    /// The user's own, such as `lights[1].shadow`. Loose uniforms are gathered in a buffer called `uniforms`.
    pub name: String,
    /// Absent if the host declares it.
    #[serde(flatten)]
    pub declared: Option<Place>,
    /// In the one bind group, number 0, that both stages share.
    pub binding: u32,
}

/// A GLSL sampler is two resources: a texture, and the sampler that follows it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResourceKind {
    /// The stage's uniforms.
    ConstantBuffer {
        /// Where each lies.
        layout: BufferLayout,
    },
    /// Of floats that can be filtered.
    Texture(Texture),
    /// For the texture before it.
    Sampler,
    /// Names that are bound to the same storage share a binding.
    Storage(StorageBlock),
    /// Likewise. An image that is not a buffer can only be read, and is listed as a texture.
    Image(Image),
}

impl ResourceKind {
    /// `None` unless it is a storage block or an image.
    pub fn access(&self) -> Option<Access> {
        match self {
            Self::Storage(block) => Some(block.access),
            Self::Image(image) => Some(image.access),
            Self::ConstantBuffer { .. } | Self::Texture(_) | Self::Sampler => None,
        }
    }
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dimension {
    /// `sampler2D`.
    Plane,
    /// `sampler3D`.
    Volume,
    /// `samplerCube`.
    Cube,
}

/// How the code reads a texture.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Texture {
    /// Its shape.
    pub dimension: Dimension,
    /// The code can read a level other than the first.
    pub reads_mipmaps: bool,
}

/// The contents of a constant buffer.
#[derive(Clone, Debug, Serialize)]
pub struct BufferLayout {
    /// The size that it is bound with.
    pub size_bytes: u32,
    /// In the order of their offsets.
    pub constants: Vec<Constant>,
}

/// A uniform, or one field of it, such as `lights[1].colour`.
#[derive(Clone, Debug, Serialize)]
pub struct Constant {
    /// The user's own. Those that the compiler adds start with `grimoire.`.
    pub name: String,
    /// From the start of the buffer.
    pub offset_bytes: u32,
    /// Its type, with the strides within it.
    #[serde(rename = "type")]
    pub ty: ConstantType,
    /// The components of its initialiser.
    pub initial: Option<Vec<f64>>,
    /// Absent if the host declares it.
    pub declared: Option<Place>,
}

/// What the lines of a matrix in a buffer are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Majorness {
    /// Each line is a column, as GLSL indexes it.
    ColumnMajor,
}

/// A type as it lies in a buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConstantType {
    /// A scalar or a vector.
    Value(ValueType),
    /// Of floats.
    Matrix {
        /// From 2 to 4.
        columns: u8,
        /// From 2 to 4.
        rows: u8,
        /// What its lines are.
        majorness: Majorness,
        /// From one line to the next.
        line_stride_bytes: u32,
    },
    /// Of any of these.
    Array {
        /// The type of each.
        element: Box<ConstantType>,
        /// How many there are.
        length: u32,
        /// From one element to the next.
        stride_bytes: u32,
    },
}

impl ConstantType {
    /// The bytes from the first of its data to the last, with no padding after the last line or element.
    pub fn size(&self) -> u32 {
        match self {
            Self::Value(value) => 4 * u32::from(value.width),
            Self::Matrix { columns, rows, line_stride_bytes, .. } => {
                u32::from(columns - 1) * line_stride_bytes + 4 * u32::from(*rows)
            }
            Self::Array { element, length, stride_bytes } => (length - 1) * stride_bytes + element.size(),
        }
    }

    /// The type of each of its lines.
    pub fn line(&self) -> ValueType {
        match self {
            Self::Value(value) => *value,
            Self::Matrix { rows, .. } => ValueType { scalar: ScalarType::Float, width: *rows },
            Self::Array { element, .. } => element.line(),
        }
    }

    pub fn components(&self) -> usize {
        match self {
            Self::Value(value) => value.width.into(),
            Self::Matrix { columns, rows, .. } => usize::from(columns * rows),
            Self::Array { element, length, .. } => *length as usize * element.components(),
        }
    }

    /// Stores numbers, each converted to this type. Surplus ones are ignored.
    pub fn write(&self, numbers: &[f64], bytes: &mut [u8]) {
        let mut write_parts = |part: &Self, count: u32, stride: u32| {
            for (numbers, index) in numbers.chunks(part.components()).zip(0..count) {
                part.write(numbers, &mut bytes[(index * stride) as usize..]);
            }
        };
        match self {
            Self::Matrix { columns, line_stride_bytes, .. } => {
                write_parts(&Self::Value(self.line()), (*columns).into(), *line_stride_bytes)
            }
            Self::Array { element, length, stride_bytes } => write_parts(element, *length, *stride_bytes),
            Self::Value(value) => {
                for (place, &number) in
                    bytes.as_chunks_mut().0.iter_mut().zip(numbers).take(value.width.into())
                {
                    *place = match value.scalar {
                        ScalarType::Bool => u32::from(number != 0.0).to_ne_bytes(),
                        ScalarType::Int => (number as i32).to_ne_bytes(),
                        ScalarType::Uint => (number as u32).to_ne_bytes(),
                        ScalarType::Float => (number as f32).to_ne_bytes(),
                    };
                }
            }
        }
    }
}

impl Constant {
    /// `None` unless it is a scalar or a vector.
    pub fn read(&self, buffer: &[u8]) -> Option<Vec<f64>> {
        let ConstantType::Value(value) = self.ty else { return None };
        let number = |&bytes: &[u8; 4]| match value.scalar {
            ScalarType::Int => f64::from(i32::from_ne_bytes(bytes)),
            ScalarType::Bool | ScalarType::Uint => f64::from(u32::from_ne_bytes(bytes)),
            ScalarType::Float => f64::from(f32::from_ne_bytes(bytes)),
        };
        let (words, _) = buffer[self.offset_bytes as usize..].as_chunks();
        Some(words[..value.width.into()].iter().map(number).collect())
    }

    pub fn write(&self, numbers: &[f64], buffer: &mut [u8]) {
        self.ty.write(numbers, &mut buffer[self.offset_bytes as usize..]);
    }
}
