//! Warns about an override, or a value in a deck's `set`, that names no uniform.

use grimoire_diagnostics::{Diagnostic, Diagnostics, did_you_mean};

use super::BuildOptions;
use super::compile::{Program, ValueOrigin};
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
