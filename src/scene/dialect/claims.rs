//! How a dialect takes a shader from the one that was detected for it.
//!
//! It must not take a file that runs well as it is. So a claim is only a reason to compile the shader both ways, and
//! to keep the way that has fewer faults.

use serde::Deserialize;

use super::Clues;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Claims {
    /// The dialects that it may take a shader from.
    instead_of: Vec<String>,
    /// Text in the first block comment. It makes a strong claim, as a directive of the dialect does.
    header: Vec<String>,
    /// Declaring one of these makes a strong claim.
    uniforms: Vec<String>,
    /// Text anywhere, which makes a fair claim.
    text: Vec<String>,
    /// Words of the code, which make a weak claim.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// It wins if it has no errors or clearly fewer, or if it feeds one of its words that was unfed.
    Weak,
    /// It also wins if both ways have as many errors.
    Fair,
    /// It wins unless the other way has fewer faults.
    Strong,
}

impl Claims {
    /// `directives` are the dialect's own.
    pub(super) fn strength(&self, detected: &str, directives: &[String], clues: &Clues) -> Option<Strength> {
        if self.instead_of.iter().all(|name| name != detected) {
            return None;
        }
        let is_own = |line: &&str| directives.iter().any(|start| line.starts_with(start));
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
