//! Warns of a value from `--set`, or from a deck's `set`, that no uniform takes.

use grimoire_diagnostics::{Diagnostic, Diagnostics, did_you_mean};

use super::LoadOptions;
use super::compile::{Program, setter_name};
use crate::scene::{ResourceKind, Resources};

pub fn warn_of_unused_values(
    options: &LoadOptions,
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
    let is_idle = |name: &str| !is_of_deck(name) && names.clone().all(|known| known != name);
    for (position, (name, _)) in options.values.iter().enumerate().filter(|(_, (name, _))| is_idle(name)) {
        let setter = setter_name(position, options.values_from_scene);
        let warning = Diagnostic::warning(
            grimoire_diagnostics::code::TODO,
            format!("{setter} names `{name}`, but no pass reads such a uniform"),
        );
        diagnostics.push(warning.hint(did_you_mean(name, names.clone())));
    }
}
