//! Warns about an override, or a value in a deck's `set`, that names no uniform.

use grimoire_diagnostics::{Diagnostic, Diagnostics, Report, did_you_mean};

use super::compile::{Program, ValueOrigin};
use super::{BuildOptions, Scene};
use crate::build::code;
use crate::scene::{ResourceKind, Resources};

pub fn warn_of_unused_values(
    options: &BuildOptions,
    resources: &Resources,
    programs: &[Program],
    diagnostics: &mut Diagnostics,
) {
    let stages = programs.iter().flat_map(|program| program.linked.stages());
    let in_scene = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Uniform(_)));
    let names = stages.flat_map(|stage| stage.interface.constants()).map(|constant| constant.name.as_str());
    let names = names.chain(in_scene.map(|resource| resource.name.as_str()));
    let parameters = programs.iter().flat_map(|program| &program.pass.parameters);
    let names = names.chain(parameters.map(|parameter| parameter.name.as_str()));
    let is_of_deck = |name: &str| {
        let mut decks =
            resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Deck { .. }));
        decks.any(|deck| name.strip_prefix(&deck.name).is_some_and(|rest| rest.starts_with('.')))
    };
    let is_unused = |name: &str| !is_of_deck(name) && names.clone().all(|known| known != name);
    for (position, (name, _)) in
        options.load.values.iter().enumerate().filter(|(_, (name, _))| is_unused(name))
    {
        let origin = ValueOrigin::of(position, options.values_from_scene);
        let code =
            if origin == ValueOrigin::Override { code::UNUSED_OVERRIDE } else { code::UNUSED_DECK_VALUE };
        let message = format!("{} names `{name}`, but no pass reads such a uniform", origin.name());
        diagnostics
            .push(Diagnostic::warning(code, message).hint(did_you_mean(name, names.clone())).about(name));
    }
}

/// The name of the override that a diagnostic reports as unused.
fn unused_override(diagnostic: &Diagnostic) -> Option<&str> {
    if diagnostic.code == code::UNUSED_OVERRIDE { diagnostic.subject.as_deref() } else { None }
}

impl Scene {
    /// The names of the overrides that the scene or one of its decks reads.
    pub(crate) fn used_overrides(&self) -> impl Iterator<Item = &str> {
        let is_unused =
            |name| self.warnings().diagnostics.iter().any(|other| unused_override(other) == Some(name));
        self.options().load.values.iter().map(|(name, _)| name.as_str()).filter(move |name| !is_unused(*name))
    }

    /// The warnings of a scene in a set. All scenes get the same overrides, so an override is unused only if no scene reads it.
    pub(crate) fn warnings_in_set(&self, is_used_in_set: impl Fn(&str) -> bool) -> Report {
        let all = self.warnings().diagnostics.iter();
        self.warnings()
            .with(all.filter(|warning| !unused_override(warning).is_some_and(&is_used_in_set)).cloned())
    }
}
