//! Chooses a dialect for each pass of a scene, and replaces each pass by its expansion in that dialect.

use std::collections::HashSet;
use std::sync::Arc;

use grimoire_diagnostics::Diagnostics;
use grimoire_glsl::interface::Stage;

use super::choose::{Chooser, DialectChoice};
use super::resource_overlay::{IndexedResources, ResourceOverlay};
use super::{Compiler, Overrides, PassInScene};
use crate::build::expand::{DialectPass, Expander, Expansion};
use crate::build::loaded_data::EmbeddedTextures;
use crate::scene::dialect::{Dialect, Presets};
use crate::scene::{Pass, PassWork, SceneDescription};

/// A scene with everything that its dialects imply.
pub struct ExpandedScene {
    /// The scene's own resources, under their old ids, and then the resources that dialects have added.
    pub resources: IndexedResources,
    /// The passes that run, in order.
    pub passes: Vec<DialectPass>,
    /// Empty until the data is loaded.
    pub embedded: EmbeddedTextures,
    /// How many passes the scene itself declares, whether or not they run.
    pub(super) declared_passes: usize,
    /// The first pass number that is still unused.
    pub(super) next_number: usize,
}

/// A pass that is about to be expanded, and the state of the scene after the earlier passes were expanded.
#[derive(Clone, Copy)]
pub(super) struct PendingPass<'a> {
    pub pass: &'a Pass,
    pub resources: &'a IndexedResources,
    next_number: usize,
}

impl Compiler<'_> {
    pub fn expand_scene(&mut self, scene: &SceneDescription, presets: &mut Presets) -> ExpandedScene {
        self.expand_scene_with(scene, presets, Self::run_trials)
    }

    /// `pick_dialect` decides between a pass's detected dialect and its candidates.
    pub(super) fn expand_scene_with(
        &mut self,
        scene: &SceneDescription,
        presets: &mut Presets,
        pick_dialect: fn(&mut Self, DialectChoice, PendingPass, &mut Chooser) -> Arc<Dialect>,
    ) -> ExpandedScene {
        let mut chooser = Chooser::new(self.overrides, self.include_paths, scene.folder.clone(), presets);
        let mut expanded = ExpandedScene {
            resources: IndexedResources::default(),
            passes: Vec::new(),
            embedded: EmbeddedTextures::default(),
            declared_passes: scene.passes.len(),
            next_number: scene.passes.len(),
        };
        expanded.resources.append(scene.resources.iter().cloned());
        for pass in scene.passes.iter().filter(|pass| pass.schedule.runs()) {
            let Some(pass) = &chooser.identify(pass, self.sources, self.diagnostics) else {
                continue;
            };
            let choice = chooser.choose(pass, expanded.resources.all(), self.sources);
            let Some(choice) = self.diagnostics.keep_error(choice) else { continue };
            let pending =
                PendingPass { pass, resources: &expanded.resources, next_number: expanded.next_number };
            let dialect = pick_dialect(self, choice, pending, &mut chooser);
            let expansion = self.expand_pass(pending, &dialect, &mut chooser);
            expanded.passes.extend(expansion.passes);
            expanded.resources.append(expansion.resources);
            expanded.next_number = expansion.next_number;
            self.diagnostics.extend(expansion.diagnostics);
        }
        expanded
    }

    pub(super) fn expand_pass(
        &mut self,
        pending: PendingPass,
        dialect: &Arc<Dialect>,
        chooser: &mut Chooser,
    ) -> Expansion {
        let PendingPass { pass, resources, next_number } = pending;
        let runtime = dialect.runtime();
        let is_expanded = runtime.expands_passes() && !pass.makes_sound();
        let (true, PassWork::Draw(call), Some(code)) = (is_expanded, &pass.work, pass.code(Stage::Fragment))
        else {
            return Expansion {
                passes: vec![(pass.clone(), dialect.clone())],
                next_number,
                ..Expansion::default()
            };
        };
        let resources = ResourceOverlay::new(resources);
        let mut in_use = HashSet::new();
        if runtime.last_frame.is_some() || !runtime.levels.is_empty() {
            let placed = PassInScene { resources: &resources, pass, dialect, overrides: self.overrides };
            let unit = placed.stage(Stage::Fragment, self.sources, &mut Diagnostics::default());
            in_use = chooser.names_in_use(unit, self.sources);
        }
        let sketch_shape = chooser.sketch_shape(pass, runtime, self.sources);
        let expander = Expander {
            dialect,
            resources,
            sources: self.sources,
            diagnostics: Diagnostics::default(),
            next_number,
            survey: &mut |pass, sources| {
                chooser.survey(pass, pass.work.fragment.as_ref().unwrap_or(code), sources)
            },
            in_use,
            sketch_shape,
            values: self.overrides.values,
            optional_pictures: match self.overrides {
                Overrides { is_inspection_only: true, .. } => usize::MAX,
                Overrides { is_transition: true, .. } => 2,
                _ => 0,
            },
        };
        expander.expand(pass.clone().map_work(|_| call.clone()))
    }
}
