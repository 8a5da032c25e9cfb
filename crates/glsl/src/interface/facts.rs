//! Facts that static analysis derives from a stage's code. Where the code does not show a fact, the reason is given instead
//! of a guess.

use serde::Serialize;

use super::Place;

/// A fact, or the reason why the code does not show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observed<T> {
    /// The code shows this fact.
    Shown(T),
    /// The code does not show the fact, for this reason.
    NotShown(&'static str),
}

/// What static analysis found in one stage's code.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    /// An entry for each matrix uniform that is read.
    pub matrices: Vec<MatrixUse>,
    /// An entry for each reachable `discard`.
    pub discards: Vec<Discard>,
    /// An entry for each colour output that is written.
    pub outputs: Vec<OutputUse>,
}

/// Whether the vectors that a matrix uniform stores act as columns or as rows, when the matrix is applied to a column
/// vector.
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
    /// The name of the uniform.
    pub constant: String,
    /// Whether the stored vectors act as rows or as columns.
    pub lines: Observed<MatrixLines>,
}

/// The value that a `discard` test compares with, which is the same for a whole draw.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Threshold {
    /// A number in the code.
    Literal(f64),
    /// A uniform, or a part of one, such as `limits.y`.
    Constant(String),
}

/// A comparison that leads towards a `discard` when it is true.
#[derive(Clone, Debug, Serialize)]
pub struct AlphaComparison {
    /// The source text of the tested value.
    pub value: String,
    /// The GLSL operator, with the tested value on its left.
    pub operator: &'static str,
    /// The operator's right operand.
    pub threshold: Threshold,
}

/// A `discard` statement.
#[derive(Clone, Debug, Serialize)]
pub struct Discard {
    /// Where the statement is written. `None` in host code.
    pub place: Option<Place>,
    /// The comparisons in the conditions of the enclosing `if` statements.
    pub comparisons: Observed<Vec<AlphaComparison>>,
}

/// What depends on one colour output.
#[derive(Clone, Debug, Serialize)]
pub struct OutputUse {
    /// The number of the attachment.
    pub target: u32,
    /// The components that a `discard` tests, with red as 0.
    pub discard_lanes: Observed<Vec<u8>>,
    /// Whether the pass's blend multiplies a colour by this output's alpha.
    pub blend_weighs_by_alpha: bool,
}

/// The language and version of a stage's source.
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
