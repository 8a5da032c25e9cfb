//! What a program's code shows. Where it does not show something, that is said, and nothing is guessed.

use serde::Serialize;

use super::Place;

/// A fact, or the reason why the code does not show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observed<T> {
    /// The fact.
    Shown(T),
    /// The reason.
    NotShown(&'static str),
}

/// What one stage's code shows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    /// One for each matrix uniform that is read.
    pub matrices: Vec<MatrixUse>,
    /// One for each `discard` that can run.
    pub discards: Vec<Discard>,
    /// One for each colour that is written.
    pub outputs: Vec<OutputUse>,
}

/// What the stored lines of a matrix are, in the matrix that is applied to a column vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MatrixLines {
    /// As in `m * v`.
    Columns,
    /// As in `v * m`.
    Rows,
}

/// How a matrix uniform is applied.
#[derive(Clone, Debug, Serialize)]
pub struct MatrixUse {
    /// The name of the constant.
    pub constant: String,
    /// By rows or by columns.
    pub lines: Observed<MatrixLines>,
}

/// A value that is the same for a whole draw.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Threshold {
    /// A number in the code.
    Literal(f64),
    /// A uniform, or a part of one, such as `limits.y`.
    Constant(String),
}

/// A test that leads towards a `discard` when it holds.
#[derive(Clone, Debug, Serialize)]
pub struct AlphaComparison {
    /// The source text of what is tested.
    pub value: String,
    /// As in GLSL, with the value on its left.
    pub operator: &'static str,
    /// What it is compared with.
    pub threshold: Threshold,
}

/// One `discard`.
#[derive(Clone, Debug, Serialize)]
pub struct Discard {
    /// Where it is written.
    pub place: Option<Place>,
    /// Those in the conditions of the `if` statements around it.
    pub comparisons: Observed<Vec<AlphaComparison>>,
}

/// What hangs on one colour output.
#[derive(Clone, Debug, Serialize)]
pub struct OutputUse {
    /// The number of the attachment.
    pub target: u32,
    /// The lanes that a discard tests, with red as 0.
    pub discard_lanes: Observed<Vec<u8>>,
    /// The pass's blend weighs a colour by this output's alpha.
    pub blend_weighs_by_alpha: bool,
}

/// How a program's source is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShaderFormat {
    /// Desktop GLSL, with its version.
    Glsl(u32),
    /// GLSL ES, with its version.
    GlslEs(u32),
}

/// The size of a program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum InstructionCount {
    /// Instructions in the functions of its SPIR-V, before a driver optimises them.
    Spirv(usize),
}
