//! Warns about an override, or a value in a deck's `set`, that names no uniform and no text.

use grimoire_diagnostics::{Diagnostic, Diagnostics, Report, did_you_mean, list_of};

use super::compile::{Program, ValueOrigin};
use super::plan::qualified;
use super::{BuildOptions, LoadOptions, LoadedDeck, Scene};
use crate::build::code;
use crate::scene::{ResourceKind, Resources};

pub fn warn_of_unused_values(
    options: &BuildOptions,
    resources: &Resources,
    programs: &[Program],
    decks: &[LoadedDeck],
    diagnostics: &mut Diagnostics,
) {
    let stages = programs.iter().flat_map(|program| program.linked.stages());
    let in_scene = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Uniform(_)));
    let names = stages.flat_map(|stage| stage.interface.constants()).map(|constant| constant.name.as_str());
    let names = names.chain(in_scene.map(|resource| resource.name.as_str()));
    let parameters = programs.iter().flat_map(|program| &program.pass.parameters);
    let names = names.chain(parameters.map(|parameter| parameter.name.as_str()));
    let is_of_deck = |name: &str| {
        let mut decks = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Deck(_)));
        decks.any(|deck| name.strip_prefix(&deck.name).is_some_and(|rest| rest.starts_with('.')))
    };
    let texts = resources.iter().filter(|resource| matches!(resource.kind, ResourceKind::Text { .. }));
    let texts = texts.map(|resource| resource.name.as_str());
    let LoadOptions { values, texts: given_texts, .. } = &options.load;
    let numbers = (0..)
        .zip(values)
        .map(|(position, (name, _))| (name, ValueOrigin::of(position, options.values_from_scene), None));
    let words = (0..).zip(given_texts).filter(|(_, (name, _))| values.iter().all(|(other, _)| other != name));
    let words = words.map(|(position, (name, text))| {
        (name, ValueOrigin::of(position, options.texts_from_scene), Some(text))
    });
    for (name, origin, text) in numbers.chain(words) {
        if is_of_deck(name) || texts.clone().any(|known| known == name) {
            continue;
        }
        if names.clone().any(|known| known == name) {
            let mistake = |text| {
                format!("`{name}` takes numbers, as in 2 or 1,0.5,0, but {} gives `{text}`", origin.name())
            };
            diagnostics.extend(
                text.map(|text| Diagnostic::error(origin.mismatch_code(), mistake(text)).about(name)),
            );
            continue;
        }
        let code =
            if origin == ValueOrigin::Override { code::UNUSED_OVERRIDE } else { code::UNUSED_DECK_VALUE };
        let message = format!("{} names `{name}`, but no pass reads such a uniform", origin.name());
        let has_uniform = |deck: &&LoadedDeck| deck.scene.has_uniform(name);
        let in_decks =
            Vec::from_iter(decks.iter().filter(has_uniform).map(|deck| qualified(&deck.name, name)));
        let is_from_file =
            resources.iter().any(|resource| resource.name == *name && !resource.kind.assets().is_empty());
        let hint = match in_decks[..] {
            _ if is_from_file => Some(format!("`{name}` comes from a file, so an input replaces it").into()),
            [] => did_you_mean(name, names.clone().chain(texts.clone())),
            _ => Some(format!("did you mean {}?", list_of(in_decks.iter().map(String::as_str), "or")).into()),
        };
        diagnostics.push(Diagnostic::warning(code, message).hint(hint).about(name));
    }
}

/// The name of the override that a diagnostic reports as unused.
fn unused_override(diagnostic: &Diagnostic) -> Option<&str> {
    if diagnostic.code == code::UNUSED_OVERRIDE { diagnostic.subject() } else { None }
}

impl Scene {
    fn has_uniform(&self, name: &str) -> bool {
        self.nodes()
            .flat_map(|node| &node.stages)
            .flat_map(|stage| stage.constants())
            .any(|(constant, _)| constant.name == name)
    }

    /// The names of the overrides that the scene or one of its decks reads.
    pub(crate) fn used_overrides(&self) -> impl Iterator<Item = &str> {
        let is_unused =
            |name| self.warnings().diagnostics.iter().any(|other| unused_override(other) == Some(name));
        let LoadOptions { values, texts, .. } = &self.options().load;
        let names = values.iter().map(|(name, _)| name).chain(texts.iter().map(|(name, _)| name));
        names.map(String::as_str).filter(move |name| !is_unused(*name))
    }

    /// The warnings of a scene in a set. All scenes get the same overrides, so an override is unused only if no scene reads it.
    pub(crate) fn warnings_in_set(&self, is_used_in_set: impl Fn(&str) -> bool) -> Report {
        let all = self.warnings().diagnostics.iter();
        self.warnings()
            .with(all.filter(|warning| !unused_override(warning).is_some_and(&is_used_in_set)).cloned())
    }
}
