//! What a host puts into one stage.

use grimoire_diagnostics::FileId;

use crate::front::preprocess::PragmaRule;
use crate::front::version::Version;
use crate::instrument::Instrument;
use crate::interface::{Dimension, Stage, ValueType};

/// Everything that goes into one stage: the user's files, macros, and the code and uniforms that the host program adds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unit {
    /// The stage to compile.
    pub stage: Stage,
    /// The GLSL version, unless the last of `files` has a `#version`.
    pub version: Version,
    /// Macros that are defined before the preludes, so that both the host's code and the user's see them.
    pub host_defines: Vec<(String, String)>,
    /// Macros that are defined after the preludes, so that only the user's code and an epilogue see them.
    pub defines: Vec<(String, String)>,
    /// The pragmas that the host expands.
    pub pragma_rules: Vec<PragmaRule>,
    /// Prefixes of directive names that the host handles. The preprocessor skips such directives.
    pub host_directives: Vec<String>,
    /// The uniforms that the host declares.
    pub host_uniforms: Vec<HostUniform>,
    /// Files of host declarations. Each prelude may shadow the names of earlier preludes, and the user's code may shadow
    /// them all.
    pub preludes: Vec<FileId>,
    /// The user's files, which are read as one text. There must be at least one.
    pub files: Vec<FileId>,
    /// Whether to insert a `;` before the last `}`, for hosts that let the last statement omit it.
    pub ends_last_statement: bool,
    /// Whether a text with no `main` is treated as the body of `main`.
    pub may_be_body: bool,
    /// Candidates for `main` if the user defines none. The first that matches a user function is used, or else the first of
    /// all.
    pub default_mains: Vec<DefaultMain>,
    /// Pairs of a name and a function of a prelude. An attribute or a uniform that the user declares under that name gets
    /// the function's result, and is no part of the interface.
    pub computed: Vec<(String, String)>,
    /// Whether code may assign to varyings and to built-in inputs such as `gl_FragCoord`.
    pub has_writable_inputs: bool,
    /// Whether a text with no `main` is valid. Such a text is checked, and gives no shader.
    pub may_be_library: bool,
    /// The text is a geometry or a tessellation shader, which is checked as far as a library is. `stage` must be the vertex
    /// stage.
    pub is_geometry_or_tessellation: bool,
    /// The debugging code to add, if any.
    pub instrument: Option<Instrument>,
}

impl Unit {
    /// A unit of the user's `files` and nothing else. `files` must not be empty.
    pub fn new(stage: Stage, version: Version, files: Vec<FileId>) -> Self {
        Self {
            stage,
            version,
            host_defines: Vec::new(),
            defines: Vec::new(),
            pragma_rules: Vec::new(),
            host_directives: Vec::new(),
            host_uniforms: Vec::new(),
            preludes: Vec::new(),
            files,
            ends_last_statement: false,
            may_be_body: false,
            default_mains: Vec::new(),
            computed: Vec::new(),
            has_writable_inputs: false,
            may_be_library: false,
            is_geometry_or_tessellation: false,
            instrument: None,
        }
    }

    /// Every file of the unit, without includes.
    pub fn parts(&self) -> impl Iterator<Item = FileId> {
        self.default_mains
            .iter()
            .map(|main| main.file)
            .chain(self.preludes.iter().chain(&self.files).copied())
    }
}

/// A uniform that the host declares. The declaration is data rather than GLSL text, so a name cannot inject code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HostUniform {
    /// The uniform's name.
    pub name: String,
    /// The uniform's type.
    pub ty: HostUniformType,
}

/// The type of a [`HostUniform`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HostUniformType {
    /// This many floats: a scalar or a vector up to four, and a matrix above four.
    Floats(u8),
    /// A scalar or a vector.
    Value(ValueType),
    /// A float sampler, with a length if it is an array.
    Sampler(Dimension, Option<u32>),
    /// A `usampler2D`, with a length if it is an array.
    IntegerSampler(Option<u32>),
    /// The host has already reported an error about this uniform. The stage then fails without further errors about it.
    Unknown,
}

/// Host code for a stage with no `main`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DefaultMain {
    /// The code, which defines `main`.
    pub file: FileId,
    /// Whether the file is preprocessed after the user's text, so that it sees the user's macros.
    pub is_epilogue: bool,
    /// The name and the expected declaration of the user function that this `main` calls, such as `mainImage`.
    pub calls: Option<(String, String)>,
}
