//! Decides between a pass's detected dialect and its candidates, by compiling the pass in each.

use std::collections::BTreeSet;
use std::sync::Arc;

use grimoire_glsl::code::UNBALANCED_BRACES;

use super::Compiler;
use super::choose::{Chooser, DialectChoice};
use super::expand_scene::PendingPass;
use super::probe::blends_screen;
use super::resource_overlay::ResourceOverlay;
use crate::build::expand::Expansion;
use crate::scene::dialect::{Dialect, Strength};

/// The outcome of compiling a pass in one dialect.
#[derive(Default)]
struct Trial {
    errors: usize,
    /// The uniforms and samplers that get no value.
    unset: BTreeSet<String>,
    /// Whether the part of the file that is not GLSL has errors, which no other dialect could report.
    has_format_errors: bool,
    /// Whether the braces do not fit, as when a library's functions are taken for the body of `main`. Such an error hides others.
    has_brace_errors: bool,
    draws_colour: bool,
}

impl Trial {
    fn is_clean(&self) -> bool {
        self.errors == 0 && self.unset.is_empty()
    }

    fn beats(&self, usual: &Self, candidate: &Dialect, strength: Strength) -> bool {
        let runs = self.errors == 0 && self.draws_colour;
        match strength {
            Strength::Strong => {
                self.has_format_errors && usual.errors > 0
                    || (self.errors, self.unset.len()) <= (usual.errors, usual.unset.len())
            }
            _ if self.has_brace_errors && !usual.has_brace_errors => false,
            Strength::Fair if usual.errors > 0 => self.errors <= usual.errors,
            // A lead of one error may be chance, as when the candidate happens to declare a mistyped name.
            Strength::Weak if usual.errors > 0 => runs || self.errors > 0 && self.errors + 1 < usual.errors,
            Strength::Fair | Strength::Weak => {
                let words = candidate.runtime().candidate_rules.iter().flat_map(|rules| &rules.words);
                let mut newly_set = usual.unset.difference(&self.unset);
                runs && self.unset.is_subset(&usual.unset)
                    && newly_set.any(|name| words.clone().any(|word| word == name))
            }
        }
    }
}

impl Compiler<'_> {
    /// Returns the dialect that wins. A trial's programs stay in the cache, so the winner is not compiled twice.
    pub(super) fn run_trials(
        &mut self,
        DialectChoice { dialect, candidates }: DialectChoice,
        pending: PendingPass,
        chooser: &mut Chooser,
    ) -> Arc<Dialect> {
        let mut attempt = |dialect: &Arc<Dialect>| self.trial(pending, dialect, chooser);
        let mut usual = None;
        for (candidate, strength) in candidates {
            if strength != Strength::Strong && usual.get_or_insert_with(|| attempt(&dialect)).is_clean() {
                break;
            }
            let trial = attempt(&candidate);
            let wins_outright = strength == Strength::Strong && trial.is_clean();
            if wins_outright
                || trial.beats(usual.get_or_insert_with(|| attempt(&dialect)), &candidate, strength)
            {
                return candidate;
            }
        }
        dialect
    }

    fn trial(&mut self, pending: PendingPass, dialect: &Arc<Dialect>, chooser: &mut Chooser) -> Trial {
        let Expansion { passes, resources, diagnostics: mut found, .. } =
            self.expand_pass(pending, dialect, chooser);
        let resources = &ResourceOverlay::with_added(pending.resources, resources);
        let mut trial = Trial { has_format_errors: found.has_errors(), ..Trial::default() };
        for (mut pass, dialect) in passes {
            // A file has the same dialect whether it is drawn or only checked.
            pass.lone_file = None;
            let is_blended = blends_screen(&pass);
            let Some(program) = self.program(resources, pass, &dialect, is_blended, &mut found) else {
                continue;
            };
            trial.draws_colour |=
                program.linked.stages().any(|stage| !stage.interface.facts.outputs.is_empty());
            trial.unset.extend(program.uniform_sources.into_iter().flat_map(|stage| stage.unset));
        }
        trial.errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
        trial.has_brace_errors = found.iter().any(|diagnostic| diagnostic.code == UNBALANCED_BRACES);
        trial
    }
}
