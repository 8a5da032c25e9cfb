//! Expands one pass in a dialect into the passes, resources and parameters that the dialect's host would create.
//!
//! `isf`, `vscode`, `bonzomatic`, `transition` and `terminal` each serve one host's format. The other modules implement rules that
//! any preset can use.

mod bonzomatic;
mod buffers;
mod isf;
mod last_frame;
mod layers;
mod levels;
mod pictures;
pub mod sketch;
mod sounds;
mod terminal;
mod transition;
mod vscode;

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, FileId, Sources, Span, folder_of};
use grimoire_glsl::low_level::Survey;
use grimoire_media::texels::Precision;

use super::compile::resource_overlay::ResourceOverlay;
use crate::scene::dialect::{Dialect, HostFormat};
use crate::scene::handle::ResourceId;
use crate::scene::{
    Buffer, Clear, DrawCall, DrawPass, DrawTarget, Pass, Primitives, Resource, ResourceKind, Sampler,
    Sampling,
};

/// A pass, and the dialect in which the pass is compiled.
pub type DialectPass = (Pass, Arc<Dialect>);

/// What takes the place of one pass.
#[derive(Default)]
pub struct Expansion {
    /// In the order in which they run.
    pub passes: Vec<DialectPass>,
    /// The resources to append to the scene's. The passes refer to them by the ids that they will then have.
    pub resources: Vec<Resource>,
    /// The first pass number that is still unused.
    pub next_number: usize,
    pub diagnostics: Diagnostics,
}

pub struct Expander<'a> {
    pub dialect: &'a Arc<Dialect>,
    pub resources: ResourceOverlay<'a>,
    pub sources: &'a mut Sources,
    pub diagnostics: Diagnostics,
    /// The number for the next pass that is created.
    pub next_number: usize,
    /// Surveys a pass's fragment shader.
    pub survey: &'a mut dyn FnMut(&DrawPass, &mut Sources) -> Rc<Survey>,
    /// The uniforms that the fragment shader can reach. Filled only if the dialect has a last frame or sound levels.
    pub in_use: HashSet<String>,
    /// What a sketch would draw, if the dialect has sketches and the pass needs a shape.
    pub sketch_shape: Option<sketch::SketchShape>,
    /// Uniform values that override every other source.
    pub values: &'a [(String, Vec<f64>)],
    /// How many of the first samplers may get a placeholder without a warning.
    pub optional_pictures: usize,
}

impl Expander<'_> {
    /// The pass must have a fragment shader.
    pub fn expand(mut self, pass: DrawPass) -> Expansion {
        let passes = self.passes_for(pass);
        let Self { resources, next_number, diagnostics, .. } = self;
        Expansion { passes, resources: resources.into_added(), next_number, diagnostics }
    }

    fn passes_for(&mut self, mut pass: DrawPass) -> Vec<DialectPass> {
        let runtime = self.dialect.runtime();
        let survey = (self.survey)(&pass, self.sources);
        if pass.work.clear == Clear::default() && pass.work.blend.is_none() {
            pass.work.clear = self.own_clear();
        }
        let mut passes = Vec::new();
        match runtime.reader {
            Some(HostFormat::Isf) => return self.isf(pass),
            Some(HostFormat::Directives) => return self.follow_directives(pass),
            Some(HostFormat::Bonzomatic) => passes = self.bonzomatic(&mut pass, &survey),
            Some(HostFormat::Transition) => self.transition(&mut pass, &survey),
            Some(HostFormat::Terminal) => passes.extend(self.terminal(&mut pass)),
            None => {}
        }
        if let Some(sketch) = &runtime.sketch {
            self.sketch(&mut pass, &survey, sketch);
        }
        if runtime.pictures_in_comments {
            self.bind_pictures_in_comments(&mut pass, &survey);
        }
        if let Some(layout) = runtime.sound_layout {
            self.lay_out_input_sounds(&mut pass, layout);
        }
        self.supply_levels(&mut pass, &runtime.levels);
        let scene = self.bind_scene(&mut pass, &survey);
        let implied = self.bind_buffers(&mut pass, &survey);
        let last_frame = implied.last_frame.or_else(|| self.bind_last_frame(&mut pass, &survey));
        for fill in implied.fills {
            passes.extend(self.fill(&pass, &fill, &survey));
        }
        let copy = last_frame.map(|buffer| self.draw_through_buffer(&mut pass, buffer, last_frame::COPY));
        passes.extend(self.layers(pass, scene, &survey));
        passes.extend(copy);
        passes
    }

    fn in_dialect(&self, pass: DrawPass) -> DialectPass {
        (pass.into(), self.dialect.clone())
    }

    /// A new pass without bindings. Messages call the pass by the next unused number and `name`.
    fn new_pass<Work>(&mut self, name: &str, span: Option<Span>, work: Work) -> Pass<Work> {
        self.renumbered(Pass::new(0, span, work), name)
    }

    /// Gives a pass the next unused number, and a label made of that number and `name`.
    fn renumbered<Work>(&mut self, pass: Pass<Work>, name: &str) -> Pass<Work> {
        let number = self.next_number;
        self.next_number += 1;
        Pass { number, label: format!("pass {number} ({name})"), ..pass }
    }

    /// A pass that runs the same shader with a macro defined, over all of a target.
    fn variant(&mut self, pass: &DrawPass, macro_name: &str, target: DrawTarget) -> DrawPass {
        let mut variant = self.renumbered(pass.clone(), macro_name);
        variant.defines.push((macro_name.into(), "1".into()));
        variant.work = DrawCall { target, blend: None, clear: Clear::default(), ..variant.work };
        if let Primitives::Model { .. } = pass.work.primitives {
            variant.work =
                DrawCall { vertex: None, primitives: Primitives::TRIANGLE, depth: None, ..variant.work };
        }
        variant
    }

    /// Adds a resource. If the name `wished` is taken, the pass's label is appended to the name.
    fn add(&mut self, wished: &str, pass: &DrawPass, span: Option<Span>, kind: ResourceKind) -> ResourceId {
        let further = (2..).map(|number| format!("{wished} {number} of {}", pass.label));
        let mut names = [wished.into(), format!("{wished} of {}", pass.label)].into_iter().chain(further);
        let name = names.find(|name| !self.resources.has_name(name)).unwrap_or_default();
        self.resources.add(Resource { name, span, kind })
    }

    /// A buffer of the same size as a pass's target.
    fn buffer_like_target(&self, pass: &DrawPass, precision: Precision) -> Buffer {
        let plain = Buffer::new(precision);
        match pass
            .work
            .target
            .buffer()
            .and_then(|id| self.resources[id].kind.buffer())
            .filter(|target| !target.is_cube)
        {
            Some(&Buffer { width, height, scale, .. }) => Buffer { width, height, scale, ..plain },
            None => plain,
        }
    }

    /// The folder of a shader file. `None` for a shader from a saved export, which must not make us read the user's
    /// files.
    fn shader_folder(&self, file: FileId) -> Option<PathBuf> {
        self.sources[file].path.as_deref().map(|path| folder_of(path).to_owned())
    }
}

/// Binds a sampler, replacing any binding of the same name.
fn bind(pass: &mut DrawPass, sampler: Sampler) {
    match pass.samplers.iter_mut().find(|bound| bound.name == sampler.name) {
        Some(bound) => *bound = sampler,
        None => pass.samplers.push(sampler),
    }
}

/// A binding that no input file may replace.
fn internal(name: &str, resource: ResourceId, sampling: Sampling) -> Sampler {
    Sampler { is_internal: true, ..Sampler::new(name, resource, sampling) }
}

fn shader_of(pass: &DrawPass) -> FileId {
    pass.work.fragment.as_ref().expect("only a pass with a fragment shader is expanded").file
}
