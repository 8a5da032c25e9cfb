//! Each pass's stages: put together, compiled and linked. Passes that are alike share the result.

mod assemble;
mod bind_pictures;
mod cache;
mod choose;
mod feeds;
mod imply;
mod memory;
mod split_models;

use std::collections::HashSet;
use std::sync::Arc;

pub use cache::Cache;
pub use feeds::{Feed, StageFeeds};
pub use split_models::split_models;

use crate::dialect::{Dialect, HostKind, Presets};
use crate::glsl::{self, IncludePaths, Linked, Outline, Setup, Version};
use crate::interface::Stage;
use crate::mesh::Vertex;
use crate::scene::{Draw, Pass, Resources, Scene};
use crate::source::{Diagnostics, Sources};

use bind_pictures::bind_pictures;
use choose::Chooser;

/// What the user can say about every pass from outside the scene.
pub struct Overrides<'a> {
    pub version: Option<Version>,
    pub dialect: Option<Arc<Dialect>>,
    pub defines: &'a [(String, String)],
    pub values: &'a [(String, Vec<f64>)],
    pub keeps_alpha: bool,
    pub allows_views: bool,
    /// Nothing will be drawn, so a lone stage needs no partner.
    pub is_only_looking: bool,
}

pub struct Program {
    pub pass: Pass,
    pub linked: Arc<Linked>,
    /// One for each stage.
    pub feeds: Vec<StageFeeds>,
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
    /// The passes that are to run, with those that their dialects imply. The scene gains the buffers of those.
    pub fn compile(mut self, scene: &mut Scene, presets: Presets) -> Vec<Program> {
        let passes = self.passes(scene, presets);
        let names_passes = scene.passes.len() > 1 || passes.len() > 1;
        let mut programs = Vec::new();
        for (pass, dialect) in passes {
            programs.extend(self.program(&scene.resources, pass, &dialect, names_passes));
        }
        programs
    }

    /// The names in the same passes.
    pub fn outline(mut self, scene: &mut Scene, presets: Presets) -> Outline {
        let mut outline = Outline::new();
        let mut seen = HashSet::new();
        for (pass, dialect) in &self.passes(scene, presets) {
            let placed =
                PassInScene { resources: &scene.resources, pass, dialect, overrides: self.overrides };
            for &stage in pass.stages() {
                let unit = placed.stage(stage, self.sources, self.diagnostics);
                if seen.insert(unit.clone()) {
                    glsl::add_to_outline(&mut outline, &unit, self.include_paths, self.sources);
                }
            }
        }
        outline
    }

    fn passes(&mut self, scene: &mut Scene, presets: Presets) -> Vec<(Pass, Arc<Dialect>)> {
        let mut chooser = Chooser {
            overrides: self.overrides,
            include_paths: self.include_paths,
            scene_folder: scene.folder.clone(),
            presets,
            surveys: Default::default(),
        };
        let resources = &mut scene.resources;
        let mut passes = Vec::new();
        let mut next_number = scene.passes.len();
        for pass in scene.passes.iter().filter(|pass| pass.turns > 0) {
            let chosen = chooser.choose(pass, self.sources);
            let Some(dialect) = self.diagnostics.keep_error(chosen.map_err(|error| *error)) else { continue };
            let implies_resources = dialect.runtime().implies_resources() && !pass.is_sound;
            let Some(code) = pass.fragment.as_ref().filter(|_| implies_resources) else {
                passes.push((pass.clone(), dialect));
                continue;
            };
            let survey = chooser.survey(pass, code, self.sources);
            let mut pass = pass.clone();
            if dialect.runtime().pictures_in_comments {
                bind_pictures(&mut pass, &survey, resources, self.sources, self.diagnostics);
            }
            passes.extend(imply::imply(pass, &dialect, &survey, &mut next_number, resources, self.sources));
        }
        passes
    }

    fn program(
        &mut self,
        resources: &Resources,
        mut pass: Pass,
        dialect: &Dialect,
        names_pass: bool,
    ) -> Option<Program> {
        let mut found = Diagnostics::default();
        let placed = PassInScene { resources, pass: &pass, dialect, overrides: self.overrides };
        let units =
            pass.stages().iter().map(|&stage| placed.stage(stage, self.sources, &mut found)).collect();
        let (linked, faults) = self.cache.link(units, setup(&placed), self.include_paths, self.sources);
        found.extend(faults);
        let feeds = linked.as_ref().map(|linked| placed.feeds(linked, &mut found));
        if let Some(dispatch) = linked.as_ref().and_then(|linked| placed.dispatch(linked, &mut found))
            && let Some(compute) = &mut pass.compute
        {
            compute.dispatch = dispatch;
        }
        for mut diagnostic in found {
            if names_pass {
                diagnostic = diagnostic.note(format!("in {}", pass.label));
            }
            if pass.is_optional && diagnostic.is_error() {
                diagnostic = diagnostic.into_warning().note("so the pass is left out");
            }
            self.diagnostics.push(diagnostic);
        }
        Some(Program { pass, linked: linked?, feeds: feeds?, dialect: dialect.name.clone() })
    }
}

fn setup(placed: &PassInScene) -> Setup {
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
    let has_partner = dialect.own_host(partner).is_some() && dialect.name != crate::dialect::standard().name;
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
    }
}
