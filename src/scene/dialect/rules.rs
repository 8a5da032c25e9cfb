//! The tables of a preset that say which passes and resources a host creates from one shader.

use std::collections::BTreeMap;

use grimoire_glsl::interface::{Filter, Wrap};
use serde::Deserialize;

/// A host's additions to GLSL that a preset cannot describe, and that have code in `build/expand`.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostFormat {
    /// A JSON header that lists inputs and passes.
    Isf,
    /// A `config.json` beside the shader, spectrum textures, and pairs of storage images.
    Bonzomatic,
    /// Default values in comments, and two input pictures.
    Transition,
    /// `#iChannel0`, `#iUniform` and the like.
    Directives,
    /// A generated terminal as the picture, and that terminal's colours.
    Terminal,
}

/// The shaders belong to a sketch: a program that loads their vertex shader, draws a shape, and sets their other uniforms.
///
/// Each such uniform becomes a control, and each sampler an input.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sketch {
    /// The names of the position attribute. A vertex shader belongs to the host if it declares one of them.
    pub positions: Vec<String>,
    /// Whether it must also declare one of the host's matrices, since the names of the position are common ones.
    #[serde(default)]
    pub needs_matrix: bool,
    /// The names of the normal attribute. A vertex shader that declares one draws a sphere, and any other a rectangle.
    pub normals: Vec<String>,
    /// The samplers that take input files first.
    pub main_pictures: Vec<String>,
}

/// Feedback: a shader that reads any of these samplers draws into a buffer, which the samplers read in the next frame.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LastFrame {
    /// The sampler names for each attachment.
    pub samplers: Vec<Vec<String>>,
    #[serde(default)]
    pub is_float: bool,
    /// If set, the buffer has alpha only if the shader contains one of these identifiers.
    pub keeps_alpha_with: Option<Vec<String>>,
    pub filter: Filter,
    pub wrap: Wrap,
}

/// An image pyramid: a buffer is halved level by level, and then rebuilt from the smallest level up.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pyramid {
    pub kernel: Kernel,
    /// The names of the samplers for the larger level, and for the smaller level on the way up.
    pub finer: String,
    pub coarser: String,
    /// The names of the uniforms for the direction, the level's index and the number of levels.
    pub is_rising: String,
    pub level: String,
    pub levels: String,
}

/// Jump flooding: a buffer is redrawn from itself, once for each halving of its longer side and once more.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flood {
    pub kernel: Kernel,
    /// The name of the sampler that reads the buffer.
    pub source: String,
    /// The names of the uniforms for the iteration's index and the number of iterations.
    #[serde(rename = "turn")]
    pub iteration: String,
    #[serde(rename = "turns")]
    pub iterations: String,
}

/// The fragment shader of a pyramid's or a flood's passes: the user's file if that tests the macro, or else `shader`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    #[serde(rename = "macro")]
    pub macro_name: String,
    pub shader: String,
}

/// What the host adds to a pass that draws a model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelRules {
    pub defines: BTreeMap<String, String>,
    /// The macro under which the same file draws the background.
    pub background: String,
}

/// The pass draws into a buffer, and the same file under a macro then draws from that buffer to the target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Postprocessing {
    #[serde(rename = "macro")]
    pub macro_name: String,
    /// The names of the samplers for the buffer's colour and depth.
    pub colour: String,
    pub depth: String,
}
