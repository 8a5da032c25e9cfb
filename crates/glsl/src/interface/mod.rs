//! A compiled stage's inputs, outputs and resources as plain data, tied to no graphics API.
//!
//! Start at [`Interface`], which has what a pipeline layout and its bind group need. [`Pass`] and [`RenderState`] describe a
//! whole pass: the compiler does not produce them, but a host can fill them in.

mod facts;
mod memory;
mod resource;
mod state;
mod varying;

use serde::Serialize;

pub use facts::*;
pub use memory::*;
pub use resource::*;
pub use state::*;
pub use varying::*;

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// The vertex stage.
    Vertex,
    /// The fragment stage.
    Fragment,
    /// The compute stage.
    Compute,
}

impl Stage {
    /// The stage's name in lower case, as messages show it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }
}

/// A line in one of the user's files.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// The file's name, as diagnostics show it.
    pub file: String,
    /// The line number, from 1.
    pub line: usize,
}

/// The inputs, outputs and resources of one compiled stage.
#[derive(Clone, Debug, Serialize)]
pub struct Interface {
    /// Which stage this is.
    pub stage: Stage,
    /// The attributes or varyings that come in, and the built-in inputs.
    pub inputs: Vec<Varying>,
    /// The varyings or colours that go out, and the built-in outputs.
    pub outputs: Vec<Varying>,
    /// The resources to bind. Only resources that reachable code uses are listed.
    pub resources: Vec<Resource>,
    /// What static analysis found in the code.
    pub facts: Facts,
    /// The workgroup, for a compute stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup: Option<Workgroup>,
}

impl Interface {
    /// Every uniform that the stage reads, other than samplers.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> + Clone {
        self.constant_buffer().into_iter().flat_map(|layout| &layout.constants)
    }

    /// The size of the stage's uniform block, which is 0 if the stage has no uniforms.
    pub fn uniform_bytes(&self) -> u32 {
        self.constant_buffer().map_or(0, |block| block.size_bytes)
    }

    /// The layout of the stage's uniform block. A stage has at most one such block.
    pub fn constant_buffer(&self) -> Option<&BufferLayout> {
        self.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::ConstantBuffer { layout } => Some(layout),
            _ => None,
        })
    }

    /// The stage's textures, each with the name of its GLSL sampler.
    pub fn textures(&self) -> impl Iterator<Item = (&str, &Texture)> {
        self.resources.iter().filter_map(|resource| match &resource.kind {
            ResourceKind::Texture(texture) => Some((resource.provenance.name.as_str(), texture)),
            _ => None,
        })
    }

    /// The stage's storage blocks and images, each with how the code accesses it.
    pub fn memory(&self) -> impl Iterator<Item = (&Resource, Access)> {
        self.resources.iter().filter_map(|resource| Some((resource, resource.kind.access()?)))
    }

    /// Whether the code writes through any name that has this binding.
    pub fn writes_binding(&self, binding: u32) -> bool {
        self.memory().any(|(resource, access)| access.writes && resource.provenance.binding == binding)
    }
}

/// A pass of a scene.
#[derive(Clone, Debug, Serialize)]
pub struct Pass {
    /// The pass's position in the scene, from 0.
    pub number: usize,
    /// The pass's name, as diagnostics show it.
    pub name: String,
    /// The name of the pass's dialect.
    pub dialect: String,
    /// The buffer that the pass draws into. `None` for the screen, and for a compute pass.
    pub target: Option<String>,
    /// The pass's fixed-function state.
    pub state: RenderState,
    /// The dispatch of a compute pass. Such a pass draws nothing, so only the samplers of `state` apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<Dispatch>,
    /// An entry for each storage block and image of the pass's stages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<MemoryState>,
    /// The vertex stage and then the fragment stage, or the compute stage.
    pub stages: Vec<Program>,
}

/// A stage's interface, with the format and the size of its code.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// The stage's inputs, outputs and resources.
    #[serde(flatten)]
    pub interface: Interface,
    /// The language and version of the source.
    pub format: ShaderFormat,
    /// The size of the code. `None` if the stage cannot be written as SPIR-V.
    pub instruction_count: Option<InstructionCount>,
}
