//! Builds the symbol index of a scene's shaders, with descriptions of the uniforms that the scene and the dialect set.

use std::collections::HashSet;
use std::sync::Arc;

use grimoire_glsl::ide::{HostNameInfo, SymbolIndex};
use grimoire_glsl::interface::Stage;
use grimoire_media::mesh::Vertex;

use super::choose::{Chooser, DialectChoice};
use super::expand_scene::PendingPass;
use super::resource_overlay::ResourceOverlay;
use super::uniform_sources::COMPANIONS;
use super::{Compiler, PassInScene};
use crate::scene::dialect::{Dialect, Presets};
use crate::scene::{ResourceKind, SceneDescription, Schedule};

impl PassInScene<'_> {
    /// Describes what sets each uniform. A later entry overrides an earlier entry of the same name.
    fn suppliers(&self) -> Vec<(String, HostNameInfo)> {
        let runtime = self.dialect.runtime();
        let mut all = Vec::new();
        let mut add =
            |name: &str, summary: String, place| all.push((name.to_owned(), HostNameInfo { summary, place }));
        for (name, semantic) in &runtime.uniforms {
            add(name, semantic.summary().into(), None);
        }
        for (name, uniform) in &runtime.sampler_uniforms {
            add(name, format!("Each channel's {}.", uniform.semantic.summary()), None);
        }
        for (name, semantic) in &runtime.camera {
            add(name, semantic.summary().into(), None);
        }
        for name in &runtime.texture_units {
            add(name, "The scene binds nothing to it, so it reads as black.".into(), None);
        }
        for parameter in &self.pass.parameters {
            add(&parameter.name, format!("A control, which starts at {:?}.", parameter.value), None);
        }
        for sampler in &self.pass.samplers {
            let Some(resource) = sampler.resource.map(|id| &self.resources[id]) else { continue };
            let place = resource.span.or(sampler.span);
            add(&sampler.name, format!("The scene binds `{}` to it.", resource.name), place);
            for companion in COMPANIONS {
                let summary = format!("`{}`'s {}.", resource.name, companion.semantic.summary());
                add(&format!("{}{}", sampler.name, companion.suffix), summary, place);
            }
        }
        for (_, resource) in self.resources.uniforms() {
            if let ResourceKind::Uniform(uniform) = &resource.kind {
                add(&resource.name, format!("The scene starts it at {:?}.", uniform.value), resource.span);
            }
        }
        if self.pass.model().is_some() {
            for name in
                Vertex::ATTRIBUTES.iter().flat_map(|(name, _)| [name.to_string(), format!("a_{name}")])
            {
                add(&name, "An attribute of the model.".into(), None);
            }
        }
        if let Some(name) = &self.pass.counter {
            add(name, "The number of the pass's iteration, from 0.".into(), self.pass.span);
        }
        all
    }
}

impl Compiler<'_> {
    /// Reuses the winner of earlier trials, since a trial compiles the whole shader and is too slow for each keystroke.
    fn run_trials_once(
        &mut self,
        choice: DialectChoice,
        pending: PendingPass,
        chooser: &mut Chooser,
    ) -> Arc<Dialect> {
        if choice.candidates.is_empty() {
            return choice.dialect;
        }
        let rivals = choice.candidates.iter().map(|(candidate, _)| candidate).chain([&choice.dialect]);
        let key = (pending.pass.number, rivals.map(|dialect| dialect.name.clone()).collect());
        let known = self.cache.winners.get(&key).cloned();
        let winner = known.unwrap_or_else(|| self.run_trials(choice, pending, chooser));
        self.cache.winners.insert(key, winner.clone());
        winner
    }

    pub fn symbol_index(mut self, mut scene: SceneDescription, presets: &mut Presets) -> SymbolIndex {
        let mut symbol_index = SymbolIndex::default();
        let mut seen = HashSet::new();
        // A disabled pass may be enabled again, so its uses of a name count too.
        for pass in scene.passes.iter_mut().filter(|pass| pass.schedule == Schedule::Disabled) {
            pass.schedule = Schedule::ONCE;
        }
        let expanded = self.expand_scene_with(&scene, presets, Self::run_trials_once);
        let resources = &ResourceOverlay::new(&expanded.resources);
        for (pass, dialect) in &expanded.passes {
            let placed = PassInScene { resources, pass, dialect, overrides: self.overrides };
            for (name, supplier) in placed.suppliers() {
                let is_better_known =
                    symbol_index.suppliers.get(&name).is_some_and(|known| known.place.is_some());
                if supplier.place.is_some() || !is_better_known {
                    symbol_index.suppliers.insert(name, supplier);
                }
            }
            let macros = pass.defines.iter().chain(self.overrides.defines);
            symbol_index.host_macros.extend(macros.map(|(name, _)| name.clone()));
            // The dialect's own vertex stage is indexed too, since the varyings that it writes must keep their names.
            let is_indexed = |stage: &&Stage| {
                pass.code(**stage).is_some() || **stage == Stage::Vertex && !dialect.is_standard()
            };
            for &stage in pass.stages().iter().filter(is_indexed) {
                let unit = placed.for_checking(placed.stage(stage, self.sources, self.diagnostics));
                if seen.insert(unit.clone()) {
                    symbol_index.add(&unit, self.include_paths, self.sources);
                }
            }
        }
        symbol_index
    }
}
