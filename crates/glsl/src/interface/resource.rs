//! What is bound to a stage, and how its uniforms are laid out.

use serde::Serialize;

use super::{Access, Image, Place, ScalarType, StorageBlock, ValueType};

/// A resource that must be bound to a stage.
#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    /// The resource's index in [`Interface::resources`](super::Interface::resources).
    pub id: usize,
    /// The kind of resource, with its layout.
    pub kind: ResourceKind,
    /// Always 1, since each element of an array of samplers is bound by itself.
    pub count: u32,
    /// The resource's name, declaration and binding.
    pub provenance: Provenance,
}

/// A resource's name and declaration in the source, and its binding in the pipeline.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    /// The name in the source, such as `lights[1].shadow`. Loose uniforms are gathered in a buffer called `uniforms`.
    pub name: String,
    /// Where the resource is declared. `None` if the host declares it.
    #[serde(flatten)]
    pub declared: Option<Place>,
    /// The binding number in bind group 0, which both stages share.
    pub binding: u32,
}

/// The kinds of resource. A GLSL sampler becomes two resources: a texture, and a sampler at the next binding.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResourceKind {
    /// The uniform buffer that holds all the stage's uniforms.
    ConstantBuffer {
        /// The offset and the type of each uniform.
        layout: BufferLayout,
    },
    /// A texture of filterable floats.
    Texture(Texture),
    /// The sampler for the texture at the previous binding.
    Sampler,
    /// A storage block. Blocks that are bound to the same buffer share a binding.
    Storage(StorageBlock),
    /// An image in a storage buffer. Images that are bound to the same buffer share a binding. A float image that is only
    /// read, and is not bound to a buffer, is listed as a texture instead.
    Image(Image),
}

impl ResourceKind {
    /// How the code accesses a storage block or an image. `None` for other resources.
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
    /// The texture's shape.
    pub dimension: Dimension,
    /// Whether the code can read a mipmap level other than the first.
    pub reads_mipmaps: bool,
    /// The code can read the texture through the sampler's filter, and not only by `texelFetch`.
    pub uses_filter: bool,
}

/// The contents of a constant buffer.
#[derive(Clone, Debug, Serialize)]
pub struct BufferLayout {
    /// The size of the buffer to bind.
    pub size_bytes: u32,
    /// The uniforms, in the order of their offsets.
    pub constants: Vec<Constant>,
}

/// A uniform, or one field of a struct uniform, such as `lights[1].colour`.
#[derive(Clone, Debug, Serialize)]
pub struct Constant {
    /// The name in the source. The names of uniforms that the compiler adds start with `grimoire.`.
    pub name: String,
    /// The offset from the start of the buffer.
    pub offset_bytes: u32,
    /// The uniform's type, with its strides.
    #[serde(rename = "type")]
    pub ty: ConstantType,
    /// The components of the uniform's initialiser, if it has one. The host must write them to the buffer.
    pub initial: Option<Vec<f64>>,
    /// Where the uniform is declared. `None` if the host or the compiler declares it.
    pub declared: Option<Place>,
}

/// The order in which a matrix is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Majorness {
    /// Column by column, as GLSL indexes a matrix.
    ColumnMajor,
}

/// A uniform's type, with its layout in the buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConstantType {
    /// A scalar or a vector.
    Value(ValueType),
    /// A matrix of floats.
    Matrix {
        /// The number of columns, from 2 to 4.
        columns: u8,
        /// The number of rows, from 2 to 4.
        rows: u8,
        /// The order in which the matrix is stored.
        majorness: Majorness,
        /// The distance from one stored column to the next.
        line_stride_bytes: u32,
    },
    /// An array of scalars, vectors, matrices or arrays.
    Array {
        /// The type of each element.
        element: Box<ConstantType>,
        /// The number of elements.
        length: u32,
        /// The distance from one element to the next.
        stride_bytes: u32,
    },
}

impl ConstantType {
    /// The size in bytes, without padding after the last column or element.
    pub fn size(&self) -> u32 {
        match self {
            Self::Value(value) => 4 * u32::from(value.width),
            Self::Matrix { columns, rows, line_stride_bytes, .. } => {
                u32::from(columns - 1) * line_stride_bytes + 4 * u32::from(*rows)
            }
            Self::Array { element, length, stride_bytes } => (length - 1) * stride_bytes + element.size(),
        }
    }

    /// The type of the innermost scalar or vector, such as a column of each matrix in an array.
    pub fn line(&self) -> ValueType {
        match self {
            Self::Value(value) => *value,
            Self::Matrix { rows, .. } => ValueType { scalar: ScalarType::Float, width: *rows },
            Self::Array { element, .. } => element.line(),
        }
    }

    /// The number of scalars in a value.
    pub fn components(&self) -> usize {
        match self {
            Self::Value(value) => value.width.into(),
            Self::Matrix { columns, rows, .. } => usize::from(columns * rows),
            Self::Array { element, length, .. } => *length as usize * element.components(),
        }
    }

    /// Writes `numbers` to the start of `bytes`, converting each to this type's scalar type. Surplus numbers are ignored.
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
    /// Reads the uniform's components from the uniform buffer. `None` unless the uniform is a scalar or a vector.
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

    /// Writes the uniform's components at its offset in the uniform buffer, converting each. A matrix is given column by
    /// column.
    pub fn write(&self, numbers: &[f64], buffer: &mut [u8]) {
        self.ty.write(numbers, &mut buffer[self.offset_bytes as usize..]);
    }
}
