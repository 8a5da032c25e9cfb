//! One draw call.

use crate::interface::Topology;
use crate::source::{FileId, Span};

/// Resources are named by their position in the scene's list.
pub struct Pass {
    pub number: usize,
    /// How messages speak of it, such as "pass 2".
    pub label: String,
    pub span: Option<Span>,
    /// `None` is the screen.
    pub target: Option<usize>,
    /// `None` is a triangle that covers the target.
    pub vertex: Option<Code>,
    /// `None` only after a fault.
    pub fragment: Option<Code>,
    /// Comes before the code of each stage.
    pub common: Vec<FileId>,
    pub dialect: Option<(String, Option<Span>)>,
    /// It was written in the comment of a shader file.
    pub is_embedded: bool,
    pub defines: Vec<(String, String)>,
    pub samplers: Vec<Sampler>,
    pub draw: Draw,
    pub blend: Option<Blend>,
    pub depth: Option<DepthTest>,
    pub clear: Clear,
    /// How often it runs in a frame; 0 when it is disabled.
    pub turns: u32,
    /// It draws over what the target held two draws ago, as Shadertoy does.
    pub alternates: bool,
    /// It makes the scene's sound instead of a picture.
    pub is_sound: bool,
    /// If it does not compile, the scene runs without it.
    pub is_optional: bool,
}

impl Pass {
    pub fn new(number: usize, span: Option<Span>) -> Self {
        Self {
            number,
            label: format!("pass {number}"),
            span,
            target: None,
            vertex: None,
            fragment: None,
            common: Vec::new(),
            dialect: None,
            is_embedded: false,
            defines: Vec::new(),
            samplers: Vec::new(),
            draw: Draw::TRIANGLE,
            blend: None,
            depth: None,
            clear: Clear::default(),
            turns: 1,
            alternates: false,
            is_sound: false,
            is_optional: false,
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

pub struct Sampler {
    pub name: String,
    /// `None` only after a fault.
    pub resource: Option<usize>,
    /// The one after the last colour is depth.
    pub attachment: u32,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub wrap: Wrap,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Draw {
    Vertices { topology: Topology, vertices: u32, instances: u32 },
    Model { resource: usize, instances: u32 },
}

impl Draw {
    pub const TRIANGLE: Self = Self::Vertices { topology: Topology::Triangles, vertices: 3, instances: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendFactor {
    Zero,
    One,
    SourceColour,
    OneMinusSourceColour,
    TargetColour,
    OneMinusTargetColour,
    SourceAlpha,
    OneMinusSourceAlpha,
    TargetAlpha,
    OneMinusTargetAlpha,
}

/// Each pair weighs the new value and then the one in the target.
#[derive(Clone, Copy, PartialEq)]
pub struct Blend {
    pub colour: [BlendFactor; 2],
    pub alpha: [BlendFactor; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub struct DepthTest {
    pub comparison: Comparison,
    pub writes: bool,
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
