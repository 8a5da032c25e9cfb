//! The result of analysing a drawing program: its triangle, and a formula for the position of each texture read.

use foldhash::HashMap;

use crate::interface::{Constant, ConstantType};
use crate::link::triangle_covers_target;

/// The stride of an array's elements, and of a matrix's columns, in the uniform block.
pub(super) const SLOT_BYTES: u32 = 16;

/// A scalar component of a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformPart {
    /// The stage's index in the program.
    pub stage: usize,
    /// The uniform's index among the stage's constants.
    pub constant: usize,
    /// The element of an array or the column of a matrix, and otherwise 0.
    pub element: usize,
    /// The component of the vector.
    pub lane: usize,
}

impl UniformPart {
    /// Reads the number from the stage's uniform block. `constant` is the uniform that it is a part of.
    pub fn read(self, constant: &Constant, block: &[u8]) -> f64 {
        let offset_bytes = constant.offset_bytes + SLOT_BYTES * self.element as u32;
        let ty = ConstantType::Value(constant.ty.line());
        let vector = Constant { name: String::new(), offset_bytes, ty, initial: None, declared: None };
        vector.read(block).expect("a vector can be read")[self.lane]
    }
}

/// An operation in a formula. The operands are the indices of earlier steps.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Number(f64),
    /// The pixel's column or row.
    Pixel(usize),
    TargetSide(usize),
    TextureSide(String, usize),
    Uniform(UniformPart),
    /// A number that is the same in neighbouring pixels.
    SameInNeighbours {
        is_whole: bool,
    },
    Binary(Arithmetic, usize, usize),
    Floor(usize),
    Truncate(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

/// A call that reads a texture's texels.
#[derive(PartialEq)]
pub(super) struct TextureRead {
    pub kind: ReadKind,
    /// The steps that give the two coordinates, if they are known.
    pub position: Option<[usize; 2]>,
    /// The call adds a whole number of texels to the position.
    pub has_offset: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadKind {
    FetchFirstLevel,
    SampleFirstLevel,
    /// The level follows from how fast the position changes between pixels.
    SampleByDerivatives,
    /// Any other use of the texture, but for asking the size of its first level.
    Other,
}

/// The corners of a triangle in clip space, as x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub(super) [[f64; 3]; 3]);

impl Triangle {
    /// Whether the triangle covers every pixel.
    pub fn covers_target(&self) -> bool {
        self.0.iter().all(|[.., z]| 0.0 < *z && *z < 1.0)
            && triangle_covers_target(self.0.map(|[x, y, _]| [x, y]))
    }
}

/// What a drawing program's code shows of its pixels.
pub struct PixelAnalysis {
    /// The one triangle that the program draws, if its corners are constants.
    pub triangle: Option<Triangle>,
    /// A rough cost of one pixel, in additions.
    pub cost: f64,
    /// The most iterations that the loops of one pixel can run together, which may be infinite.
    pub most_iterations: f64,
    /// Whether the fragment stage calls `dFdx` or its like.
    pub takes_derivatives: bool,
    pub(super) steps: Vec<Step>,
    /// For each step, whether a device computes it with no rounding if its value is whole.
    pub(super) is_exact: Vec<bool>,
    /// The fragment stage's reads, by the name of the texture.
    pub(super) reads: HashMap<String, Vec<TextureRead>>,
}
