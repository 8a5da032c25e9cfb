//! A shader's interface as plain data. The renderer makes its layouts and bindings from this alone.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Fragment,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Interface {
    pub stage: Stage,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// Absent when the stage reads no uniform.
    pub constants: Option<ConstantBuffer>,
    pub textures: Vec<Texture>,
}

impl Interface {
    pub fn constants(&self) -> impl Iterator<Item = &Constant> + Clone {
        self.constants.iter().flat_map(|buffer| &buffer.constants)
    }
}

/// In the order in which GLSL converts numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ScalarType {
    /// Stored in a buffer as a 32-bit 0 or 1.
    Bool,
    Int,
    Uint,
    Float,
}

/// A scalar, or a vector of up to four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    pub scalar: ScalarType,
    pub width: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Perspective,
    Linear,
    Flat,
}

/// An attribute, a value passed between the stages, or a colour output.
#[derive(Clone, Debug)]
pub struct Varying {
    pub location: u32,
    pub value: ValueType,
    pub interpolation: Option<Interpolation>,
}

#[derive(Clone, Debug)]
pub struct ConstantBuffer {
    pub binding: u32,
    pub size_bytes: u32,
    pub constants: Vec<Constant>,
}

/// A uniform, or one field of it, such as `lights[1].colour`.
#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub offset_bytes: u32,
    pub value: ValueType,
    /// How many values there are: array elements times matrix columns.
    pub lines: u32,
    /// The components of its initialiser.
    pub initial: Option<Vec<f64>>,
}

impl Constant {
    pub const LINE_STRIDE_BYTES: u32 = 16;

    pub fn components(&self) -> usize {
        self.lines as usize * usize::from(self.value.width)
    }

    /// Stores numbers in this constant's place in a buffer, converted to its type. Surplus ones are ignored.
    pub fn write(&self, numbers: &[f64], buffer: &mut [u8]) {
        let width = usize::from(self.value.width);
        for (index, &number) in numbers.iter().take(self.components()).enumerate() {
            let line_start = self.offset_bytes as usize + index / width * Self::LINE_STRIDE_BYTES as usize;
            let bytes = match self.value.scalar {
                ScalarType::Bool => u32::from(number != 0.0).to_ne_bytes(),
                ScalarType::Int => (number as i32).to_ne_bytes(),
                ScalarType::Uint => (number as u32).to_ne_bytes(),
                ScalarType::Float => (number as f32).to_ne_bytes(),
            };
            buffer[line_start + index % width * 4..][..4].copy_from_slice(&bytes);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    Plane,
    Volume,
    Cube,
}

/// One GLSL sampler, which the graphics APIs bind as a texture and a sampler.
#[derive(Clone, Debug)]
pub struct Texture {
    pub name: String,
    pub dimension: Dimension,
    /// The code can read a level other than the first.
    pub reads_mipmaps: bool,
    pub texture_binding: u32,
    pub sampler_binding: u32,
}

/// How OpenGL would join a pass's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
}
