//! A one-line summary of each built-in function and variable, for editors.

use std::sync::LazyLock;

use super::{BuiltIn, variable};
use crate::interface::Stage;

/// A one-line description of a built-in function or variable.
pub struct BuiltInSummary {
    /// The function's or variable's name.
    pub name: &'static str,
    /// The names of a function's parameters.
    pub parameters: Vec<&'static str>,
    /// A call with the names of its parameters, or the declaration of a variable.
    pub detail: String,
    /// What the function does, or what the variable holds.
    pub text: &'static str,
}

static ALL: LazyLock<Vec<BuiltInSummary>> =
    LazyLock::new(|| include_str!("summaries.txt").lines().map(BuiltInSummary::read).collect());

impl BuiltInSummary {
    fn read(line: &'static str) -> Self {
        let (head, text) = line.split_once(": ").expect("each line has a head and a text");
        let Some((name, listed)) = head.split_once('(') else {
            let ty = variable(head).expect("a head without brackets is a variable").ty();
            return Self { name: head, parameters: Vec::new(), detail: format!("{ty} {head}"), text };
        };
        let parameters = listed.trim_end_matches(')').split(", ").filter(|name| !name.is_empty()).collect();
        Self { name, parameters, detail: head.into(), text }
    }

    /// Whether this describes a function rather than a variable.
    pub fn is_function(&self) -> bool {
        BuiltIn::named(self.name).is_some()
    }

    /// Whether `stage` can use the function or the variable.
    pub fn exists_in(&self, stage: Stage) -> bool {
        match BuiltIn::named(self.name) {
            Some(function) => function.exists_in(stage),
            None => variable(self.name).is_some_and(|variable| variable.stage == stage),
        }
    }
}

/// The summaries of all built-in functions and variables.
pub fn all_summaries() -> &'static [BuiltInSummary] {
    &ALL
}

/// The summaries of a built-in name, one for each number of arguments. An old name such as `texture2D` gives the summaries
/// of its modern equivalent.
pub fn summaries(name: &str) -> impl Iterator<Item = &'static BuiltInSummary> + use<> {
    let name = BuiltIn::named(name).map(BuiltIn::name).or(variable(name).map(|variable| variable.name));
    ALL.iter().filter(move |summary| Some(summary.name) == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::built_ins::VARIABLES;
    use crate::ir::types::Type;

    #[test]
    fn every_form_of_every_built_in_has_a_summary() {
        for function in BuiltIn::ALL {
            assert!(summaries(function.name()).next().is_some(), "{}", function.name());
            for signature in function.signatures(&[&Type::vec(2)]) {
                let count = signature.parameters.len();
                let fits = |summary: &BuiltInSummary| summary.parameters.len() == count;
                assert!(summaries(function.name()).any(fits), "{} of {count}", function.name());
            }
        }
        assert!(VARIABLES.iter().all(|variable| summaries(variable.name).count() == 1));
    }
}
