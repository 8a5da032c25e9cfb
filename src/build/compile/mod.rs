//! Each pass's stages: put together, compiled and linked. Passes that are alike share the result.

mod assemble;
mod cache;
mod choose;
mod claims;
mod memory;
mod models;
mod probe;
mod symbol_index;
mod uniform_sources;

use std::collections::HashSet;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, Sources};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::{IncludePaths, Linked, Setup, Unit, Version};
use grimoire_media::mesh::{Mesh, Vertex};

use super::expand::{Expander, Hosted};
use crate::scene::dialect::{Dialect, HostKind, Presets};
use crate::scene::handle::ResourceId;
use crate::scene::{Draw, Pass, Resources, Scene};
use choose::{Choice, Chooser};
use models::split_models;

pub use cache::Cache;
pub use probe::{Probe, is_probe_uniform};
pub use uniform_sources::{StageSources, UniformSource, setter_name};

/// What the user can say about every pass from outside the scene.
pub struct Overrides<'a> {
    pub version: Option<Version>,
    pub dialect: Option<Arc<Dialect>>,
    pub defines: &'a [(String, String)],
    pub values: &'a [(String, Vec<f64>)],
    /// How many of the first values come from the `set` of a deck.
    pub values_from_scene: usize,
    pub keeps_alpha: bool,
    pub allows_views: bool,
    /// Nothing will be drawn, so a lone stage needs no partner.
    pub is_only_looking: bool,
    /// Its first two pictures will be those of other scenes.
    pub is_transition: bool,
    pub probe: Option<&'a Probe>,
}

pub struct Program {
    pub pass: Pass,
    pub linked: Arc<Linked>,
    /// One for each stage.
    pub uniform_sources: Vec<StageSources>,
    pub dialect: String,
}

/// A pass, with all that decides its text and its values.
struct PassInScene<'a> {
    resources: &'a Resources,
    pass: &'a Pass,
    dialect: &'a Dialect,
    overrides: &'a Overrides<'a>,
}

pub struct Compiler<'a> {
    pub overrides: &'a Overrides<'a>,
    pub include_paths: &'a IncludePaths,
    pub cache: &'a mut Cache,
    pub sources: &'a mut Sources,
    pub diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    /// The passes that are to run, with those that their dialects imply. The scene gains the resources of those.
    pub fn compile<'m>(
        mut self,
        scene: &mut Scene,
        presets: Presets,
        mesh_of: impl Fn(ResourceId) -> Option<&'m Mesh>,
    ) -> Vec<Program> {
        let mut next_number = scene.passes.len();
        let passes = self.passes(scene, presets, &mut next_number, Self::settle_claims);
        let passes = split_models(passes, &mut next_number, mesh_of);
        let is_screen_blended = passes.iter().any(|(pass, _)| probe::blends_screen(pass));
        let names_passes = scene.passes.len() > 1 || passes.len() > 1;
        let mut programs = Vec::new();
        for (pass, dialect) in passes {
            let is_optional = pass.is_optional;
            let label = pass.label.clone();
            let mut found = Diagnostics::default();
            let program = self.program(&scene.resources, pass, &dialect, is_screen_blended, &mut found);
            if !(is_optional && found.has_errors()) {
                programs.extend(program);
            }
            for mut diagnostic in found {
                if names_passes {
                    diagnostic = diagnostic.note(format!("in {label}"));
                }
                if is_optional && diagnostic.is_error() {
                    diagnostic = diagnostic.into_warning().note("so the pass is left out");
                }
                self.diagnostics.push(diagnostic);
            }
        }
        programs
    }

    /// `settle` picks among the dialects that claim a pass.
    fn passes(
        &mut self,
        scene: &mut Scene,
        presets: Presets,
        next_number: &mut usize,
        settle: fn(&mut Self, Choice, &Pass, &mut Resources, usize, &mut Chooser) -> Arc<Dialect>,
    ) -> Vec<Hosted> {
        let mut chooser = Chooser::new(self.overrides, self.include_paths, scene.folder.clone(), presets);
        let resources = &mut scene.resources;
        let mut passes = Vec::new();
        for pass in scene.passes.iter().filter(|pass| pass.iterations > 0) {
            let chosen = chooser.choose(pass, resources, self.sources);
            let Some(choice) = self.diagnostics.keep_error(chosen.map_err(|error| *error)) else { continue };
            let dialect = settle(self, choice, pass, resources, *next_number, &mut chooser);
            let (expanded, faults) = self.expand(pass, &dialect, resources, next_number, &mut chooser);
            passes.extend(expanded);
            self.diagnostics.extend(faults);
        }
        passes
    }

    fn expand(
        &mut self,
        pass: &Pass,
        dialect: &Arc<Dialect>,
        resources: &mut Resources,
        next_number: &mut usize,
        chooser: &mut Chooser,
    ) -> (Vec<Hosted>, Diagnostics) {
        let mut diagnostics = Diagnostics::default();
        let runtime = dialect.runtime();
        let Some(code) = pass.fragment.as_ref().filter(|_| runtime.expands_passes() && !pass.is_sound) else {
            return (vec![(pass.clone(), dialect.clone())], diagnostics);
        };
        let mut in_use = HashSet::new();
        if runtime.last_frame.is_some() || !runtime.levels.is_empty() {
            let placed = PassInScene { resources, pass, dialect, overrides: self.overrides };
            let unit = placed.stage(Stage::Fragment, self.sources, &mut Diagnostics::default());
            in_use = chooser.names_in_use(unit, self.sources);
        }
        let expander = Expander {
            dialect,
            resources,
            sources: self.sources,
            diagnostics: &mut diagnostics,
            next_number,
            survey: &mut |pass, sources| {
                chooser.survey(pass, pass.fragment.as_ref().unwrap_or(code), sources)
            },
            in_use,
            values: self.overrides.values,
            unmissed_pictures: match self.overrides {
                Overrides { is_only_looking: true, .. } => usize::MAX,
                Overrides { is_transition: true, .. } => 2,
                _ => 0,
            },
        };
        (expander.expand(pass.clone()), diagnostics)
    }

    fn program(
        &mut self,
        resources: &Resources,
        mut pass: Pass,
        dialect: &Dialect,
        is_screen_blended: bool,
        found: &mut Diagnostics,
    ) -> Option<Program> {
        let placed = PassInScene { resources, pass: &pass, dialect, overrides: self.overrides };
        found.extend(placed.fault_of_given_model());
        let marks_nan = placed.marks_nan(is_screen_blended);
        let mut units = Vec::new();
        for &stage in pass.stages() {
            units.push(Unit {
                instrument: placed.instrument(stage, marks_nan),
                ..placed.stage(stage, self.sources, found)
            });
        }
        let (linked, faults) =
            self.cache.link(units, setup(&placed, marks_nan), self.include_paths, self.sources);
        found.extend(faults.into_iter().map(|fault| placed.with_advice_of_host(fault)));
        let linked = linked?;
        let uniform_sources = placed.uniform_sources(&linked, found);
        if let Some(dispatch) = placed.dispatch(&linked, found)
            && let Some(compute) = &mut pass.compute
        {
            compute.dispatch = dispatch;
        }
        Some(Program { pass, linked, uniform_sources, dialect: dialect.name.clone() })
    }
}

fn setup(placed: &PassInScene, marks_nan: bool) -> Setup {
    let PassInScene { resources, pass, dialect, overrides } = *placed;
    let attributes = if let Draw::Model { .. } = pass.draw { Vertex::ATTRIBUTES } else { &[] };
    let target = pass.target.and_then(|index| resources[index].kind.buffer());
    let colour_targets = target.map_or(1, |buffer| buffer.attachments.len() as u32);
    let has_depth = pass.depth.is_some() && target.is_none_or(|buffer| buffer.depth.is_some());
    let (stage, partner) = if pass.compute.is_some() {
        (Stage::Compute, HostKind::Fragment)
    } else if pass.vertex.is_some() {
        (Stage::Vertex, HostKind::Fragment)
    } else {
        (Stage::Fragment, HostKind::Vertex)
    };
    // The standard dialect's partner is only a fallback, but any other's is the one that the shader is meant for.
    let has_partner =
        dialect.own_host(partner).is_some() && dialect.name != crate::scene::dialect::standard().name;
    let lone_stage = (pass.is_lone_stage && overrides.is_only_looking && !has_partner).then_some(stage);
    let follows_view = overrides.allows_views && pass.target.is_none() && !pass.is_sound;
    Setup {
        topology: pass.draw.topology(),
        attributes,
        colour_targets,
        has_depth,
        follows_view,
        lone_stage,
        memory: placed.bound_memory(),
        marks_nan,
    }
}
