//! The parts of a preset that say which passes and resources a host makes of one shader.

use std::collections::BTreeMap;

use grimoire_glsl::interface::{Filter, Wrap};
use serde::Deserialize;

/// The formats that need code to be read.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reader {
    /// A header of JSON with inputs and passes.
    Isf,
    /// A `config.json` beside the shader, spectra, and pairs of images.
    Bonzomatic,
    /// Defaults in comments, and two pictures.
    Transition,
    /// `#iChannel0`, `#iUniform` and the like.
    Directives,
}

/// A shader that reads one of these samplers draws into a buffer, which it finds there in the next frame.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LastFrame {
    /// The names for each attachment.
    pub samplers: Vec<Vec<String>>,
    #[serde(default)]
    pub is_float: bool,
    /// It has no alpha, unless the shader has one of these words.
    pub keeps_alpha_with: Option<Vec<String>>,
    pub filter: Filter,
    pub wrap: Wrap,
}

/// A buffer is halved level by level, and then put together again from the smallest up.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pyramid {
    pub kernel: Kernel,
    /// The samplers for the larger level, and for the smaller one on the way up.
    pub finer: String,
    pub coarser: String,
    /// The uniforms.
    pub is_rising: String,
    pub level: String,
    pub levels: String,
}

/// A buffer is drawn from itself, once for each halving of its larger side and once more.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flood {
    pub kernel: Kernel,
    /// The sampler.
    pub source: String,
    /// The uniforms.
    pub turn: String,
    pub turns: String,
}

/// The fragment shader of each step: the user's under a macro if that is tested, or else the host's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    #[serde(rename = "macro")]
    pub macro_name: String,
    pub shader: String,
}

/// What a pass that draws a model gets.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelRules {
    pub defines: BTreeMap<String, String>,
    /// The macro under which the same file is drawn behind it.
    pub background: String,
}

/// The picture goes to a buffer, and the same file under a macro takes that to the target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Postprocessing {
    #[serde(rename = "macro")]
    pub macro_name: String,
    /// The samplers.
    pub colour: String,
    pub depth: String,
}
