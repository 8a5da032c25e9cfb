//! One draw call, or one dispatch.

use grimoire_diagnostics::{FileId, Span};
use grimoire_glsl::interface::{Stage, Topology};

use super::handle::{List, ResourceId, SamplerId};
use super::{Parameter, SizeExpression, Supplied};

pub use grimoire_glsl::interface::{Blend, BlendFactor, Comparison, DepthTest, Filter, Sampling, Wrap};

#[derive(Clone)]
pub struct Pass {
    pub number: usize,
    /// How messages speak of it, such as "pass 2".
    pub label: String,
    pub span: Option<Span>,
    /// `None` is the screen.
    pub target: Option<ResourceId>,
    /// `None` is a triangle that covers the target.
    pub vertex: Option<Code>,
    /// `None` is the dialect's own.
    pub fragment: Option<Code>,
    /// It runs in place of a draw.
    pub compute: Option<Compute>,
    /// Comes before the code of each stage.
    pub common: Vec<FileId>,
    pub dialect: Option<(String, Option<Span>)>,
    /// It was written in the comment of a shader file.
    pub is_embedded: bool,
    pub defines: Vec<(String, String)>,
    pub samplers: List<SamplerId, Sampler>,
    pub parameters: Vec<Parameter>,
    /// By the name of the uniform.
    pub supplied: Vec<(String, Supplied)>,
    pub draw: Draw,
    pub blend: Option<Blend>,
    pub depth: Option<DepthTest>,
    pub clear: Clear,
    /// How often it runs in a frame; 0 when it is disabled.
    pub iterations: u32,
    /// It runs no more often than this.
    pub iteration_limit: Option<SizeExpression>,
    /// The name of a uniform that holds the number of the turn.
    pub counter: Option<String>,
    /// It draws over what the target held two draws ago, as Shadertoy does.
    pub alternates: bool,
    /// It makes the scene's sound instead of a picture.
    pub is_sound: bool,
    /// If it does not compile, the scene runs without it.
    pub is_optional: bool,
    /// Its one file is named as a stage, and may well be meant for a partner that we are not shown.
    pub is_lone_stage: bool,
}

impl Pass {
    /// As a file is read that no table describes. A sampler that is bound already stays as it is.
    pub fn bind_file(&mut self, sampler: &str, resource: ResourceId) {
        if self.sampler(sampler).is_none() {
            self.samplers.push(Sampler::new(sampler, resource, Sampling::PLAIN));
        }
    }

    pub fn sampler(&self, name: &str) -> Option<&Sampler> {
        self.samplers.iter().find(|bound| bound.name == name)
    }

    /// That of the last stage that it names.
    pub fn last_code(&self) -> Option<&Code> {
        self.stages().iter().rev().find_map(|&stage| self.code(stage))
    }

    pub fn stages(&self) -> &'static [Stage] {
        if self.compute.is_some() { &[Stage::Compute] } else { &[Stage::Vertex, Stage::Fragment] }
    }

    /// `None` is the dialect's own.
    pub fn code(&self, stage: Stage) -> Option<&Code> {
        match stage {
            Stage::Vertex => self.vertex.as_ref(),
            Stage::Fragment => self.fragment.as_ref(),
            Stage::Compute => self.compute.as_ref().map(|compute| &compute.code),
        }
    }

    pub fn new(number: usize, span: Option<Span>) -> Self {
        Self {
            number,
            label: format!("pass {number}"),
            span,
            target: None,
            vertex: None,
            fragment: None,
            compute: None,
            common: Vec::new(),
            dialect: None,
            is_embedded: false,
            defines: Vec::new(),
            samplers: List::new(),
            parameters: Vec::new(),
            supplied: Vec::new(),
            draw: Draw::TRIANGLE,
            blend: None,
            depth: None,
            clear: Clear::default(),
            iterations: 1,
            iteration_limit: None,
            counter: None,
            alternates: false,
            is_sound: false,
            is_optional: false,
            is_lone_stage: false,
        }
    }
}

#[derive(Clone)]
pub struct Code {
    pub file: FileId,
    /// Macros that pick this stage out of a file that holds the whole scene. Empty for a file of its own.
    pub selectors: Vec<String>,
}

impl Code {
    pub fn file(file: FileId) -> Self {
        Self { file, selectors: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Compute {
    pub code: Code,
    pub dispatch: Dispatch,
    /// Of the dispatch.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Workgroups([u32; 3]),
    /// An invocation for each texel of a buffer, or for each element in storage.
    Covering(ResourceId),
}

impl Dispatch {
    /// Along each axis. Every adapter allows as many, and Direct3D no more.
    pub const MAX_WORKGROUPS: u32 = 65_535;
}

/// What a pass binds to a name: a sampler, an image or a storage block, as its shader declares it.
#[derive(Clone)]
pub struct Sampler {
    /// That of an array's element ends in its index, as `layers[2]` does.
    pub name: String,
    /// `None` only after a fault.
    pub resource: Option<ResourceId>,
    /// The one after the last colour is depth.
    pub attachment: u32,
    pub sampling: Sampling,
    /// If the pass writes it, it is zeroed first.
    pub clears: bool,
    /// It joins the passes that a host makes of one shader, so no file from outside may take its place.
    pub is_internal: bool,
    /// `None` unless the scene's file binds it.
    pub span: Option<Span>,
}

impl Sampler {
    pub fn new(name: &str, resource: ResourceId, sampling: Sampling) -> Self {
        Self {
            name: name.into(),
            resource: Some(resource),
            attachment: 0,
            sampling,
            clears: false,
            is_internal: false,
            span: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draw {
    Vertices {
        topology: Topology,
        vertices: u32,
        instances: u32,
    },
    /// The part of a model that has this topology.
    Model {
        resource: ResourceId,
        topology: Topology,
        instances: u32,
    },
}

impl Draw {
    pub const TRIANGLE: Self = Self::Vertices { topology: Topology::Triangles, vertices: 3, instances: 1 };

    pub fn topology(self) -> Topology {
        let (Self::Vertices { topology, .. } | Self::Model { topology, .. }) = self;
        topology
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Clear {
    pub colour: Clearing<[f64; 4]>,
    pub depth: Clearing<f32>,
}

impl Clear {
    pub const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    pub const FAR: f32 = 1.0;
    pub const NEVER: Self = Self { colour: Clearing::Never, depth: Clearing::Never };
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clearing<T> {
    /// Only the first pass into a target in each frame clears it.
    #[default]
    IfFirst,
    Never,
    To(T),
}
