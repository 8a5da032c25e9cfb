//! From one pass in a dialect to the passes, resources and parameters that its host would make of it.

mod bonzomatic;
mod buffers;
mod isf;
mod last_frame;
mod layers;
mod levels;
mod pictures;
mod sounds;
mod transition;
mod vscode;

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, FileId, Sources, Span, folder_of};
use grimoire_glsl::Survey;
use grimoire_media::texels::Precision;

use crate::scene::dialect::{Dialect, Reader};
use crate::scene::handle::ResourceId;
use crate::scene::{Buffer, Clear, Draw, Pass, Resource, ResourceKind, Resources, Sampler, Sampling};

pub type Hosted = (Pass, Arc<Dialect>);

pub struct Expander<'a> {
    pub dialect: &'a Arc<Dialect>,
    /// It only adds to them.
    pub resources: &'a mut Resources,
    pub sources: &'a mut Sources,
    pub diagnostics: &'a mut Diagnostics,
    /// For the next pass that is made.
    pub next_number: &'a mut usize,
    /// Of a pass's fragment shader.
    pub survey: &'a mut dyn FnMut(&Pass, &mut Sources) -> Rc<Survey>,
    /// The uniforms that the fragment shader can touch, if the dialect has a last frame or levels.
    pub in_use: HashSet<String>,
    /// Those that outrank every other source.
    pub values: &'a [(String, Vec<f64>)],
    /// So many of the first samplers may have a stand-in with no warning.
    pub unmissed_pictures: usize,
}

impl Expander<'_> {
    /// The pass must have a fragment shader. Returns those that take its place, in order.
    pub fn expand(mut self, mut pass: Pass) -> Vec<Hosted> {
        let runtime = self.dialect.runtime();
        let survey = (self.survey)(&pass, self.sources);
        if pass.clear == Clear::default() && pass.blend.is_none() {
            pass.clear = self.own_clear();
        }
        let mut passes = Vec::new();
        match runtime.reader {
            Some(Reader::Isf) => return self.isf(pass),
            Some(Reader::Directives) => return self.follow_directives(pass),
            Some(Reader::Bonzomatic) => passes = self.bonzomatic(&mut pass, &survey),
            Some(Reader::Transition) => self.transition(&mut pass, &survey),
            None => {}
        }
        if runtime.pictures_in_comments {
            self.bind_pictures_in_comments(&mut pass, &survey);
        }
        if let Some(layout) = runtime.sound_layout {
            self.lay_out_given_sounds(&mut pass, layout);
        }
        self.supply_levels(&mut pass, &runtime.levels);
        let scene = self.bind_scene(&mut pass, &survey);
        let implied = self.bind_buffers(&mut pass, &survey);
        let last_frame = implied.last_frame.or_else(|| self.bind_last_frame(&mut pass, &survey));
        for fill in implied.fills {
            passes.extend(self.fill(&pass, &fill, &survey));
        }
        let copy = last_frame.map(|buffer| self.show_through(&mut pass, buffer, last_frame::COPY));
        passes.extend(self.layers(pass, scene, &survey));
        passes.extend(copy);
        passes
    }

    fn hosted(&self, pass: Pass) -> Hosted {
        (pass, self.dialect.clone())
    }

    /// A pass with nothing in it yet, which messages call by a number and this name.
    fn new_pass(&mut self, name: &str, span: Option<Span>) -> Pass {
        let number = *self.next_number;
        *self.next_number += 1;
        Pass { label: format!("pass {number} ({name})"), ..Pass::new(number, span) }
    }

    /// The same shader with a macro defined, over all of a target.
    fn variant(&mut self, pass: &Pass, macro_name: &str, target: Option<ResourceId>) -> Pass {
        let Pass { number, label, .. } = self.new_pass(macro_name, pass.span);
        let mut variant =
            Pass { number, label, target, blend: None, clear: Clear::default(), ..pass.clone() };
        variant.defines.push((macro_name.into(), "1".into()));
        if let Draw::Model { .. } = pass.draw {
            variant = Pass { vertex: None, draw: Draw::TRIANGLE, depth: None, ..variant };
        }
        variant
    }

    /// It gets the name that is wished for, unless another has it.
    fn add(&mut self, wished: &str, pass: &Pass, span: Option<Span>, kind: ResourceKind) -> ResourceId {
        let further = (2..).map(|number| format!("{wished} {number} of {}", pass.label));
        let mut names = [wished.into(), format!("{wished} of {}", pass.label)].into_iter().chain(further);
        let name =
            names.find(|name| self.resources.iter().all(|other| other.name != *name)).unwrap_or_default();
        self.resources.push_and_get_key(Resource { name, span, kind })
    }

    /// Of the size of what a pass draws into.
    fn buffer_like_target(&self, pass: &Pass, precision: Precision) -> Buffer {
        let plain = Buffer::new(precision);
        match pass.target.and_then(|id| self.resources[id].kind.buffer()).filter(|target| !target.is_cube) {
            Some(&Buffer { width, height, scale, .. }) => Buffer { width, height, scale, ..plain },
            None => plain,
        }
    }

    /// `None` for a text from a saved export, which must not make us read the user's files.
    fn folder_of(&self, file: FileId) -> Option<PathBuf> {
        self.sources[file].path.as_deref().map(|path| folder_of(path).to_owned())
    }
}

/// In place of whatever the name was bound to.
fn bind(pass: &mut Pass, sampler: Sampler) {
    match pass.samplers.iter_mut().find(|bound| bound.name == sampler.name) {
        Some(bound) => *bound = sampler,
        None => pass.samplers.push(sampler),
    }
}

fn internal(name: &str, resource: ResourceId, sampling: Sampling) -> Sampler {
    Sampler { is_internal: true, ..Sampler::new(name, resource, sampling) }
}

fn shader_of(pass: &Pass) -> FileId {
    pass.fragment.as_ref().expect("only a pass with a fragment shader is expanded").file
}
