//! The names in a scene's passes, and what the scene and the dialect say of those that they supply.

use std::collections::HashSet;
use std::sync::Arc;

use grimoire_glsl::ide::{Supplier, SymbolIndex};

use super::choose::{Choice, Chooser};
use super::uniform_sources::COMPANIONS;
use super::{Compiler, PassInScene};
use crate::scene::dialect::{Dialect, Presets};
use crate::scene::{Pass, ResourceKind, Resources, Scene};

impl PassInScene<'_> {
    /// Those that rank higher come later.
    fn suppliers(&self) -> Vec<(String, Supplier)> {
        let runtime = self.dialect.runtime();
        let mut all = Vec::new();
        let mut add =
            |name: &str, summary: String, place| all.push((name.to_owned(), Supplier { summary, place }));
        for (name, semantic) in &runtime.uniforms {
            add(name, semantic.summary().into(), None);
        }
        for (name, uniform) in &runtime.sampler_uniforms {
            add(name, format!("For each channel: {}", uniform.semantic.summary()), None);
        }
        for name in runtime.camera.keys() {
            add(name, "It follows the camera, which the mouse and the keys move.".into(), None);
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
                let summary = format!("Of `{}`: {}", resource.name, companion.semantic.summary());
                add(&format!("{}{}", sampler.name, companion.suffix), summary, place);
            }
        }
        for resource in self.resources {
            if let ResourceKind::Uniform(uniform) = &resource.kind {
                add(&resource.name, format!("The scene starts it at {:?}.", uniform.value), resource.span);
            }
        }
        if let Some(name) = &self.pass.counter {
            add(name, "The number of the pass's turn, from 0.".into(), self.pass.span);
        }
        all
    }
}

impl Compiler<'_> {
    /// A trial compiles the whole shader, which is too slow for each key that is typed.
    fn settle_claims_once(
        &mut self,
        choice: Choice,
        pass: &Pass,
        resources: &mut Resources,
        next_number: usize,
        chooser: &mut Chooser,
    ) -> Arc<Dialect> {
        if choice.claimants.is_empty() {
            return choice.dialect;
        }
        let rivals = choice.claimants.iter().map(|(claimant, _)| claimant).chain([&choice.dialect]);
        let key = (pass.number, rivals.map(|dialect| dialect.name.clone()).collect());
        let known = self.cache.winners.get(&key).cloned();
        let winner =
            known.unwrap_or_else(|| self.settle_claims(choice, pass, resources, next_number, chooser));
        self.cache.winners.insert(key, winner.clone());
        winner
    }

    pub fn symbol_index(mut self, scene: &mut Scene, presets: Presets) -> SymbolIndex {
        let mut symbol_index = SymbolIndex::default();
        let mut seen = HashSet::new();
        for (pass, dialect) in &self.passes(scene, presets, &mut scene.passes.len(), Self::settle_claims_once)
        {
            let placed =
                PassInScene { resources: &scene.resources, pass, dialect, overrides: self.overrides };
            for (name, supplier) in placed.suppliers() {
                let is_better_known =
                    symbol_index.suppliers.get(&name).is_some_and(|known| known.place.is_some());
                if supplier.place.is_some() || !is_better_known {
                    symbol_index.suppliers.insert(name, supplier);
                }
            }
            for &stage in pass.stages().iter().filter(|&&stage| pass.code(stage).is_some()) {
                let unit = placed.stage(stage, self.sources, self.diagnostics);
                if seen.insert(unit.clone()) {
                    symbol_index.add(&unit, self.include_paths, self.sources);
                }
            }
        }
        symbol_index
    }
}
