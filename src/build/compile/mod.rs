//! Chooses each pass's dialect, expands the pass, and compiles and links its stages. Identical passes share a program.
//!
//! Start with `expand_scene`, which picks dialects through `choose` and `trial`. [`Compiler::compile`] then builds each
//! stage's text in `assemble`, and finds a value for each uniform in `uniform_sources`. `declared` has the GLSL
//! of LUTs and models. `lone_file` and `partner` deal with a shader file that has no scene.

mod assemble;
mod cache;
mod choose;
mod declared;
mod expand_scene;
mod lone_file;
mod memory;
mod models;
mod partner;
mod probe;
pub(super) mod resource_overlay;
mod symbol_index;
mod trial;
mod uniform_sources;

use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, Sources};
use grimoire_glsl::Version;
use grimoire_glsl::interface::{Stage, Topology};
use grimoire_glsl::low_level::{IncludePaths, LinkOptions, Linked, Unit};
use grimoire_media::mesh::Vertex;

use crate::build::AllData;
use crate::build::plan::Offsets;
use crate::scene::dialect::Dialect;
use crate::scene::{Pass, PassWork};
use resource_overlay::ResourceOverlay;

pub use cache::Cache;
pub use declared::ModelSemantic;
pub use expand_scene::ExpandedScene;
pub use probe::Probe;
pub use uniform_sources::{StageSources, UniformSource, ValueOrigin};

/// The settings from outside the scene that apply to every pass.
#[derive(Clone)]
pub struct Overrides<'a> {
    pub version: Option<Version>,
    pub dialect: Option<Arc<Dialect>>,
    /// 2D samplers to declare in each pass that does not bind them, to find out which of them the shaders read.
    pub assumed_samplers: &'a [&'a str],
    pub defines: &'a [(String, String)],
    pub values: &'a [(String, Vec<f64>)],
    /// How many of the first values come from the `set` of a deck.
    pub values_from_scene: usize,
    pub keeps_alpha: bool,
    pub allows_views: bool,
    pub offsets: &'a Offsets,
    /// Nothing will be drawn, so a lone stage need not link with another stage.
    pub is_inspection_only: bool,
    /// A file with no scene need not even be a stage that can be compiled.
    pub is_check_only: bool,
    /// The scene is a transition, so its first two pictures will come from other scenes.
    pub is_transition: bool,
    pub probe: Option<&'a Probe>,
}

/// A compiled pass.
#[derive(Clone)]
pub struct Program {
    pub pass: Pass,
    pub linked: Arc<Linked>,
    /// The sources of each stage's values, in stage order.
    pub uniform_sources: Vec<StageSources>,
    pub dialect: String,
}

/// A pass, with everything that determines its source text and its uniforms' values.
struct PassInScene<'a> {
    resources: &'a ResourceOverlay<'a>,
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
    /// Compiles each pass. A pass that fails has no program.
    pub fn compile(&mut self, scene: &ExpandedScene, data: &AllData) -> Vec<Program> {
        let resources = ResourceOverlay::new(&scene.resources);
        let mut passes = scene.passes.clone();
        for (pass, _) in &mut passes {
            declared::bind_luts(pass, scene, data);
        }
        let passes = self.split_models(passes, scene, data);
        let is_screen_blended = passes.iter().any(|(pass, _)| probe::blends_screen(pass));
        let names_passes = scene.declared_passes > 1 || passes.len() > 1;
        let mut programs = Vec::new();
        for (pass, dialect) in passes {
            let is_optional = pass.is_optional;
            let label = pass.label.clone();
            let mut found = Diagnostics::default();
            let draws_model = pass.model().is_some();
            let program = self.program(&resources, pass, &dialect, is_screen_blended, &mut found);
            if !(is_optional && found.has_errors()) {
                programs.extend(program);
            }
            for mut diagnostic in found {
                if !draws_model {
                    diagnostic.notes.extend(declared::material_hint(&diagnostic, &resources, self.sources));
                }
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

    fn program(
        &mut self,
        resources: &ResourceOverlay,
        mut pass: Pass,
        dialect: &Dialect,
        is_screen_blended: bool,
        found: &mut Diagnostics,
    ) -> Option<Program> {
        let placed = PassInScene { resources, pass: &pass, dialect, overrides: self.overrides };
        found.extend(placed.check_input_model());
        let marks_nan = placed.marks_nan(is_screen_blended);
        let mut units = Vec::new();
        for &stage in pass.stages() {
            units.push(Unit {
                instrument: placed.instrument(stage, marks_nan),
                ..placed.for_checking(placed.stage(stage, self.sources, found))
            });
        }
        let mut link = |setup| self.cache.link(units.clone(), setup, self.include_paths, self.sources);
        let (mut linked, mut errors) = link(setup(&placed, marks_nan));
        if placed.lacks_only_its_partner(&errors) {
            (linked, errors) =
                link(LinkOptions { lone_stage: Some(Stage::Fragment), ..setup(&placed, marks_nan) });
        }
        let errors = placed.judge(linked.as_deref(), errors);
        found.extend(errors.into_iter().map(|error| placed.with_host_advice(error)));
        let linked = linked?;
        let uniform_sources = placed.uniform_sources(&linked, found);
        if let Some(dispatch) = placed.dispatch(&linked, found)
            && let PassWork::Compute(compute) = &mut pass.work
        {
            compute.dispatch = dispatch;
        }
        Some(Program { pass, linked, uniform_sources, dialect: dialect.name.clone() })
    }
}

fn setup(placed: &PassInScene, marks_nan: bool) -> LinkOptions {
    let PassInScene { resources, pass, overrides, .. } = *placed;
    let call = pass.draw_call();
    let attributes = if pass.model().is_some() { Vertex::ATTRIBUTES } else { &[] };
    let target = pass.target().and_then(|id| resources[id].kind.buffer());
    let colour_targets = target.map_or(1, |buffer| buffer.attachments.len() as u32);
    let tests_depth = call.is_some_and(|call| call.depth.is_some());
    let has_depth = tests_depth && target.is_none_or(|buffer| buffer.depth.is_some());
    let follows_view = match pass.target() {
        Some(buffer) => overrides.offsets.resources.contains(&buffer),
        None => overrides.allows_views && !pass.makes_sound(),
    };
    LinkOptions {
        topology: call.map_or(Topology::Triangles, |call| call.primitives.topology()),
        attributes,
        colour_targets,
        has_depth,
        follows_view,
        offset_samplers: overrides.offsets.samplers.get(&pass.number).cloned().unwrap_or_default(),
        lone_stage: placed.stage_without_partner(),
        memory: placed.bound_memory(),
        marks_nan,
    }
}
