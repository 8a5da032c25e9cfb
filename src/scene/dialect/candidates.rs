//! The rules that make a dialect a candidate for a shader that was detected as another dialect.
//!
//! A candidate must not take over a shader that runs well as detected. So a match is only a reason to compile the
//! shader in both dialects, and to keep the dialect that has fewer problems.

use serde::Deserialize;

use super::{Clues, Runtime, SketchClues};

/// A preset's `[grimoire.claims]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CandidateRules {
    /// The detected dialects that this dialect may replace.
    instead_of: Vec<String>,
    /// Text in the first block comment that makes a strong candidate. The dialect's own directives do so too.
    header: Vec<String>,
    /// Uniforms whose declaration makes a strong candidate.
    uniforms: Vec<String>,
    /// Varyings and macros that make a strong candidate of a dialect with a `sketch` table. So does a vertex shader beside
    /// the file that the table accepts.
    inputs: Vec<String>,
    macros: Vec<String>,
    /// Whether a `.pde` file around the shader does so too.
    in_processing_sketch: bool,
    /// Text anywhere in the shader that makes a fair candidate.
    text: Vec<String>,
    /// Identifiers that make a weak candidate.
    pub words: Vec<String>,
}

/// How a candidate's trial compilation must compare with the detected dialect's for the candidate to win.
#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// Wins with no errors or clearly fewer, or by setting a uniform among its `words` that was otherwise unset.
    Weak,
    /// Like `Weak`, but also wins if both dialects have the same number of errors.
    Fair,
    /// Wins unless the detected dialect has fewer errors, or as many errors and fewer unset uniforms.
    Strong,
}

impl CandidateRules {
    fn is_own_sketch(&self, runtime: &Runtime, clues: &SketchClues) -> bool {
        self.inputs.iter().any(|name| clues.fragment.inputs.contains(name))
            || self.macros.iter().any(|name| clues.fragment.macros.contains(name))
            || self.in_processing_sketch && clues.is_in_processing_sketch
            || clues.vertex.is_some_and(|vertex| runtime.takes_vertex_shader(vertex))
    }

    /// `None` if the dialect, whose table `runtime` is, is not a candidate.
    pub(super) fn strength(&self, detected: &str, runtime: &Runtime, clues: &Clues) -> Option<Strength> {
        if self.instead_of.iter().all(|name| name != detected) {
            return None;
        }
        if runtime.sketch.is_some() && self.is_own_sketch(runtime, clues.sketch.as_ref()?) {
            return Some(Strength::Strong);
        }
        let is_own = |line: &&str| runtime.directives.iter().any(|start| line.starts_with(start));
        if self.header.iter().any(|clue| clues.header.contains(clue))
            || self.uniforms.iter().any(|name| clues.uniforms.contains(&name.as_str()))
            || clues.directives.iter().any(is_own)
        {
            return Some(Strength::Strong);
        }
        if self.text.iter().any(|clue| clues.texts.iter().any(|text| text.contains(clue))) {
            return Some(Strength::Fair);
        }
        self.words.iter().any(|word| clues.words.contains(word)).then_some(Strength::Weak)
    }
}
