//! Each pass's two stages: put together, compiled and linked. Passes that are alike share the result.

mod assemble;
mod bind_pictures;
mod cache;
mod choose;
mod feeds;
mod imply;
mod split_models;

use std::sync::Arc;

pub use cache::Cache;
pub use feeds::{Feed, Feeds};
pub use split_models::split_models;

use crate::dialect::{Dialect, HostKind, Presets};
use crate::glsl::{IncludePaths, Linked, Setup, Version};
use crate::input::model::Vertex;
use crate::interface::Stage;
use crate::scene::{Draw, Pass, Resource, ResourceKind, Scene};
use crate::source::{Diagnostic, Diagnostics, Sources};

use bind_pictures::bind_pictures;
use choose::Chooser;

/// What the user can say about every pass from outside the scene.
pub struct Overrides<'a> {
    pub version: Option<Version>,
    pub dialect: Option<Arc<Dialect>>,
    pub defines: &'a [(String, String)],
    pub values: &'a [(String, Vec<f64>)],
    pub keeps_alpha: bool,
    /// Nothing will be drawn, so a lone stage needs no partner.
    pub is_only_looking: bool,
}

pub struct Program {
    pub pass: Pass,
    pub linked: Arc<Linked>,
    pub feeds: Feeds,
    pub dialect: String,
}

/// A pass, with all that decides its text and its values.
struct PassInScene<'a> {
    resources: &'a [Resource],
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
        let (overrides, include_paths, scene_folder) =
            (self.overrides, self.include_paths, scene.folder.clone());
        let mut chooser =
            Chooser { overrides, include_paths, scene_folder, presets, surveys: Default::default() };
        let (mut passes, mut next_number) = (Vec::new(), scene.passes.len());
        for pass in scene.passes.iter().filter(|pass| pass.turns > 0) {
            match (chooser.choose(pass, self.sources), &pass.fragment) {
                (Err(error), _) => self.diagnostics.push(*error),
                (Ok(dialect), Some(code)) if dialect.runtime().implies_resources() && !pass.is_sound => {
                    let survey = chooser.survey(pass, code, self.sources);
                    let mut pass = pass.clone();
                    if dialect.runtime().pictures_in_comments {
                        bind_pictures(
                            &mut pass,
                            &survey,
                            &mut scene.resources,
                            self.sources,
                            self.diagnostics,
                        );
                    }
                    passes.extend(imply::imply(
                        pass,
                        &dialect,
                        &survey,
                        &mut next_number,
                        &mut scene.resources,
                        self.sources,
                    ));
                }
                (Ok(dialect), _) => passes.push((pass.clone(), dialect)),
            }
        }
        let names_passes = scene.passes.len() > 1 || passes.len() > 1;
        passes
            .into_iter()
            .filter_map(|(pass, dialect)| self.program(&scene.resources, pass, &dialect, names_passes))
            .collect()
    }

    fn program(
        &mut self,
        resources: &[Resource],
        pass: Pass,
        dialect: &Dialect,
        names_pass: bool,
    ) -> Option<Program> {
        let (overrides, mut found) = (self.overrides, Diagnostics::default());
        let placed = PassInScene { resources, pass: &pass, dialect, overrides };
        let units =
            [Stage::Vertex, Stage::Fragment].map(|stage| placed.stage(stage, self.sources, &mut found));
        let (linked, faults) = self.cache.link(units, setup(&placed), self.include_paths, self.sources);
        found.extend(faults);

        let wired = linked.map(|linked| (placed.feeds(&linked, &mut found), linked));
        let in_context = |diagnostic: Diagnostic| match diagnostic
            .hint(names_pass.then(|| format!("in {}", pass.label)))
        {
            error if pass.is_optional && error.is_error() => {
                error.into_warning().note("so the pass is left out")
            }
            other => other,
        };
        self.diagnostics.extend(found.into_iter().map(in_context));
        wired.map(|(feeds, linked)| Program { pass, linked, feeds, dialect: dialect.name.clone() })
    }
}

fn setup(&PassInScene { resources, pass, dialect, overrides }: &PassInScene) -> Setup {
    let attributes = if let Draw::Model { .. } = pass.draw { Vertex::ATTRIBUTES } else { &[] };
    let target = pass.target.and_then(|index| {
        if let ResourceKind::Buffer(buffer) = &resources[index].kind { Some(buffer) } else { None }
    });
    let colour_targets = target.map_or(1, |buffer| buffer.attachments.len() as u32);
    let has_depth = pass.depth.is_some() && target.is_none_or(|buffer| buffer.depth.is_some());
    let (stage, partner) = if pass.vertex.is_some() {
        (Stage::Vertex, HostKind::Fragment)
    } else {
        (Stage::Fragment, HostKind::Vertex)
    };
    // The standard dialect's partner is only a fallback, but any other's is the one that the shader is meant for.
    let has_partner = dialect.own_host(partner).is_some() && dialect.name != crate::dialect::standard().name;
    let lone_stage = (pass.is_lone_stage && overrides.is_only_looking && !has_partner).then_some(stage);
    Setup { topology: pass.draw.topology(), attributes, colour_targets, has_depth, lone_stage }
}
