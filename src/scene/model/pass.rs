//! A pass: one draw call or one compute dispatch, with its shaders and bindings.

use std::num::NonZeroU32;

use grimoire_diagnostics::{FileId, Span};
use grimoire_glsl::interface::{Stage, Topology};

use super::{LoneFile, Parameter, SizeExpression, Supplied};
use crate::scene::handle::{List, ResourceId, SamplerId};

pub use grimoire_glsl::interface::{Blend, BlendFactor, Comparison, DepthTest, Filter, Sampling, Wrap};

/// What every kind of pass has. `work` holds the rest.
#[derive(Clone)]
pub struct Pass<Kind = PassWork> {
    pub number: usize,
    /// The pass's name in messages, such as "pass 2".
    pub label: String,
    pub span: Option<Span>,
    pub work: Kind,
    /// Files that are compiled before each stage's own code.
    pub common: Vec<FileId>,
    /// The stated dialect: a name or a preset's path. `None` leaves the dialect to detection.
    pub dialect: Option<(String, Option<Span>)>,
    /// Whether the pass is declared in a shader file's comment.
    pub is_embedded: bool,
    pub defines: Vec<(String, String)>,
    pub samplers: List<SamplerId, Sampler>,
    pub parameters: Vec<Parameter>,
    /// Values that the dialect sets for this pass, by uniform name.
    pub supplied: Vec<(String, Supplied)>,
    pub schedule: Schedule,
    /// An upper limit on the iterations, which depends on the screen's size.
    pub iteration_limit: Option<SizeExpression>,
    /// The name of a uniform that holds the index of the iteration.
    pub counter: Option<String>,
    /// If the pass does not compile, the scene runs without it.
    pub is_optional: bool,
    /// Set if the pass stands for a shader file that was loaded without a scene.
    pub lone_file: Option<LoneFile>,
}

/// A pass that is known to be a draw call.
pub type DrawPass = Pass<DrawCall>;

#[derive(Clone)]
pub enum PassWork {
    Draw(DrawCall),
    Compute(Compute),
}

/// Whether a pass runs, and how often.
#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    /// The number of iterations in each frame.
    Runs(NonZeroU32),
    /// The scene says `disable = true` or `loop = 0`.
    Disabled,
    /// The reader has reported an error that keeps the pass from being compiled.
    Invalid,
}

impl Schedule {
    pub const ONCE: Self = Self::Runs(NonZeroU32::MIN);

    pub fn with_iterations(count: u32) -> Self {
        NonZeroU32::new(count).map_or(Self::Disabled, Self::Runs)
    }

    pub fn runs(self) -> bool {
        matches!(self, Self::Runs(_))
    }

    pub fn iterations(self) -> u32 {
        if let Self::Runs(count) = self { count.get() } else { 0 }
    }
}

#[derive(Clone, Default)]
pub struct DrawCall {
    pub target: DrawTarget,
    /// `None` uses the dialect's vertex stage, which covers the target.
    pub vertex: Option<StageCode>,
    /// `None` uses the dialect's fragment stage.
    pub fragment: Option<StageCode>,
    pub primitives: Primitives,
    pub blend: Option<Blend>,
    pub depth: Option<DepthTest>,
    pub clear: Clear,
    /// Draws over what the target held two draws ago, as Shadertoy's ping-pong buffers do.
    pub alternates: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum DrawTarget {
    #[default]
    Screen,
    Buffer(ResourceId),
    /// The pixels are the samples of the scene's sound.
    Sound,
}

impl DrawCall {
    /// Runs a fragment shader over all of a target.
    pub fn covering(target: DrawTarget, fragment: FileId) -> Self {
        Self { target, fragment: Some(StageCode::file(fragment)), ..Self::default() }
    }
}

impl DrawTarget {
    pub fn buffer(self) -> Option<ResourceId> {
        if let Self::Buffer(id) = self { Some(id) } else { None }
    }
}

impl<Work> Pass<Work> {
    pub fn new(number: usize, span: Option<Span>, work: Work) -> Self {
        Self {
            number,
            label: format!("pass {number}"),
            span,
            work,
            common: Vec::new(),
            dialect: None,
            is_embedded: false,
            defines: Vec::new(),
            samplers: List::new(),
            parameters: Vec::new(),
            supplied: Vec::new(),
            schedule: Schedule::ONCE,
            iteration_limit: None,
            counter: None,
            is_optional: false,
            lone_file: None,
        }
    }

    pub fn map_work<Other>(self, change: impl FnOnce(Work) -> Other) -> Pass<Other> {
        Pass {
            number: self.number,
            label: self.label,
            span: self.span,
            work: change(self.work),
            common: self.common,
            dialect: self.dialect,
            is_embedded: self.is_embedded,
            defines: self.defines,
            samplers: self.samplers,
            parameters: self.parameters,
            supplied: self.supplied,
            schedule: self.schedule,
            iteration_limit: self.iteration_limit,
            counter: self.counter,
            is_optional: self.is_optional,
            lone_file: self.lone_file,
        }
    }

    /// Binds a file that no table describes, with plain sampling. Does nothing if the sampler is already bound.
    pub fn bind_file(&mut self, sampler: &str, resource: ResourceId) {
        if self.sampler(sampler).is_none() {
            self.samplers.push(Sampler::new(sampler, resource, Sampling::PLAIN));
        }
    }

    /// Whether the pass is a single file such as `sky.vert`, whose other stage may be elsewhere.
    pub fn is_lone_stage(&self) -> bool {
        self.lone_file.is_some_and(LoneFile::is_stage)
    }

    pub fn sampler(&self, name: &str) -> Option<&Sampler> {
        self.samplers.iter().find(|bound| bound.name == name)
    }
}

impl From<DrawPass> for Pass {
    fn from(pass: DrawPass) -> Self {
        pass.map_work(PassWork::Draw)
    }
}

impl Pass {
    pub fn draw_call(&self) -> Option<&DrawCall> {
        if let PassWork::Draw(call) = &self.work { Some(call) } else { None }
    }

    pub fn draw_call_mut(&mut self) -> Option<&mut DrawCall> {
        if let PassWork::Draw(call) = &mut self.work { Some(call) } else { None }
    }

    pub fn compute(&self) -> Option<&Compute> {
        if let PassWork::Compute(compute) = &self.work { Some(compute) } else { None }
    }

    /// The buffer that the pass draws into. `None` for a screen pass, a sound pass or a compute pass.
    pub fn target(&self) -> Option<ResourceId> {
        self.draw_call()?.target.buffer()
    }

    pub fn draws_screen(&self) -> bool {
        self.draw_call().is_some_and(|call| call.target == DrawTarget::Screen)
    }

    pub fn makes_sound(&self) -> bool {
        self.draw_call().is_some_and(|call| call.target == DrawTarget::Sound)
    }

    pub fn blends(&self) -> bool {
        self.draw_call().is_some_and(|call| call.blend.is_some())
    }

    /// The model that the pass draws.
    pub fn model(&self) -> Option<ResourceId> {
        self.draw_call()?.primitives.model()
    }

    pub fn stages(&self) -> &'static [Stage] {
        match self.work {
            PassWork::Draw(_) => &[Stage::Vertex, Stage::Fragment],
            PassWork::Compute(_) => &[Stage::Compute],
        }
    }

    /// The user's code for a stage. `None` if the dialect provides the stage, or the pass has no such stage.
    pub fn code(&self, stage: Stage) -> Option<&StageCode> {
        match stage {
            Stage::Vertex => self.draw_call()?.vertex.as_ref(),
            Stage::Fragment => self.draw_call()?.fragment.as_ref(),
            Stage::Compute => Some(&self.compute()?.code),
        }
    }

    /// The user's code for the last stage that has any.
    pub fn last_code(&self) -> Option<&StageCode> {
        self.stages().iter().rev().find_map(|&stage| self.code(stage))
    }
}

/// Where the user's code for one stage is.
#[derive(Clone)]
pub struct StageCode {
    pub file: FileId,
    /// Macros that select this stage in a file that holds the whole scene. Empty if the stage has its own file.
    pub selectors: Vec<String>,
}

impl StageCode {
    pub fn file(file: FileId) -> Self {
        Self { file, selectors: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Compute {
    pub code: StageCode,
    pub dispatch: DispatchSize,
    /// The span of the `dispatch` value.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DispatchSize {
    Workgroups([u32; 3]),
    /// An invocation for each texel of a buffer, or for each element of a storage buffer.
    Covering(ResourceId),
}

impl DispatchSize {
    /// The limit along each axis. Every adapter allows this many, and Direct3D allows no more.
    pub const MAX_WORKGROUPS: u32 = 65_535;
}

/// Binds a resource to a name in a pass's shaders, which may declare a sampler, an image or a storage block.
#[derive(Clone)]
pub struct Sampler {
    /// An array element's name ends in its index, as in `layers[2]`.
    pub name: String,
    /// `None` only after an error has been reported.
    pub resource: Option<ResourceId>,
    /// The index of a buffer's attachment. The index after the last colour attachment is depth.
    pub attachment: u32,
    pub sampling: Sampling,
    /// Zeroes the resource before the pass runs, if the pass writes to the resource.
    pub clears: bool,
    /// The binding connects passes that a dialect made from one shader, so no input file may replace the resource.
    pub is_internal: bool,
    /// `None` unless the binding is written in the scene's file.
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

/// What a draw call draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitives {
    Vertices {
        topology: Topology,
        vertices: u32,
        instances: u32,
    },
    /// A part of a model.
    Model {
        resource: ResourceId,
        part: usize,
        topology: Topology,
        instances: u32,
    },
}

impl Default for Primitives {
    fn default() -> Self {
        Self::TRIANGLE
    }
}

impl Primitives {
    pub const TRIANGLE: Self = Self::Vertices { topology: Topology::Triangles, vertices: 3, instances: 1 };

    pub fn topology(self) -> Topology {
        let (Self::Vertices { topology, .. } | Self::Model { topology, .. }) = self;
        topology
    }

    pub fn model(self) -> Option<ResourceId> {
        if let Self::Model { resource, .. } = self { Some(resource) } else { None }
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
    /// Clears only if this is the frame's first pass into the target.
    #[default]
    IfFirst,
    Never,
    To(T),
}
