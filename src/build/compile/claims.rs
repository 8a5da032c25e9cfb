//! Tries the dialects that claim a shader against the one that was detected for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Compiler;
use super::choose::{Choice, Chooser};
use super::probe::blends_screen;
use crate::scene::dialect::{Dialect, Strength};
use crate::scene::{Pass, Resources};

/// What goes wrong when a pass is compiled in one dialect.
#[derive(Default)]
struct Trial {
    errors: usize,
    /// The uniforms and samplers that nothing feeds.
    unfed: BTreeSet<String>,
    /// What is not GLSL in the file is faulty, which no other dialect could tell.
    is_misread: bool,
    draws_colour: bool,
}

impl Trial {
    fn is_clean(&self) -> bool {
        self.errors == 0 && self.unfed.is_empty()
    }

    fn beats(&self, usual: &Self, claimant: &Dialect, strength: Strength) -> bool {
        let runs = self.errors == 0 && self.draws_colour;
        match strength {
            Strength::Strong => {
                self.is_misread && usual.errors > 0
                    || (self.errors, self.unfed.len()) <= (usual.errors, usual.unfed.len())
            }
            Strength::Fair if usual.errors > 0 => self.errors <= usual.errors,
            // One error less may be chance, as where a mistyped name is one of the claimant's.
            Strength::Weak if usual.errors > 0 => runs || self.errors > 0 && self.errors + 1 < usual.errors,
            Strength::Fair | Strength::Weak => {
                let words = claimant.runtime().claims.iter().flat_map(|claims| &claims.words);
                let mut newly_fed = usual.unfed.difference(&self.unfed);
                runs && self.unfed.is_subset(&usual.unfed)
                    && newly_fed.any(|name| words.clone().any(|word| word == name))
            }
        }
    }
}

impl Compiler<'_> {
    /// What a trial compiles stays in the cache, so the winner is not compiled twice.
    pub(super) fn settle_claims(
        &mut self,
        Choice { dialect, claimants }: Choice,
        pass: &Pass,
        resources: &mut Resources,
        next_number: usize,
        chooser: &mut Chooser,
    ) -> Arc<Dialect> {
        let mut attempt = |dialect: &Arc<Dialect>| self.trial(pass, dialect, resources, next_number, chooser);
        let mut usual = None;
        for (claimant, strength) in claimants {
            if strength != Strength::Strong && usual.get_or_insert_with(|| attempt(&dialect)).is_clean() {
                break;
            }
            let trial = attempt(&claimant);
            let is_beyond_doubt = strength == Strength::Strong && trial.is_clean();
            if is_beyond_doubt
                || trial.beats(usual.get_or_insert_with(|| attempt(&dialect)), &claimant, strength)
            {
                return claimant;
            }
        }
        dialect
    }

    fn trial(
        &mut self,
        pass: &Pass,
        dialect: &Arc<Dialect>,
        resources: &mut Resources,
        mut next_number: usize,
        chooser: &mut Chooser,
    ) -> Trial {
        let own_resources = resources.len();
        let (passes, mut found) = self.expand(pass, dialect, resources, &mut next_number, chooser);
        let mut trial = Trial { is_misread: found.has_errors(), ..Trial::default() };
        for (pass, dialect) in passes {
            let is_blended = blends_screen(&pass);
            let Some(program) = self.program(resources, pass, &dialect, is_blended, &mut found) else {
                continue;
            };
            trial.draws_colour |=
                program.linked.stages().any(|stage| !stage.interface.facts.outputs.is_empty());
            trial.unfed.extend(program.uniform_sources.into_iter().flat_map(|stage| stage.unfed));
        }
        resources.truncate(own_resources);
        trial.errors = found.iter().filter(|fault| fault.is_error()).count();
        trial
    }
}
