//! A program's interface as plain data, tied to no graphics API. The renderer makes its layouts and bindings from it.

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

/// A stage of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Places the vertices.
    Vertex,
    /// Colours the pixels.
    Fragment,
    /// Runs by itself, in workgroups.
    Compute,
}

impl Stage {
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
    /// As messages name it.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// One stage.
#[derive(Clone, Debug, Serialize)]
pub struct Interface {
    /// Which it is.
    pub stage: Stage,
    /// Attributes or varyings, and the values that the pipeline supplies.
    pub inputs: Vec<Varying>,
    /// Varyings or colours, and the values that the pipeline takes.
    pub outputs: Vec<Varying>,
    /// Only those that the code reads.
    pub resources: Vec<Resource>,
    /// What the code shows.
    pub facts: Facts,
    /// Of a compute stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup: Option<Workgroup>,
}

impl Interface {
    /// Every uniform that the stage reads, other than samplers.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> + Clone {
        self.constant_buffer().into_iter().flat_map(|layout| &layout.constants)
    }

    /// A stage has at most one.
    pub fn constant_buffer(&self) -> Option<&BufferLayout> {
        self.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::ConstantBuffer { layout } => Some(layout),
            _ => None,
        })
    }

    /// Each with the name of its GLSL sampler.
    pub fn textures(&self) -> impl Iterator<Item = (&str, &Texture)> {
        self.resources.iter().filter_map(|resource| match &resource.kind {
            ResourceKind::Texture(texture) => Some((resource.provenance.name.as_str(), texture)),
            _ => None,
        })
    }

    /// Its storage blocks and images, each with what the code does to it.
    pub fn memory(&self) -> impl Iterator<Item = (&Resource, Access)> {
        self.resources.iter().filter_map(|resource| Some((resource, resource.kind.access()?)))
    }

    /// Whether the code writes through any name that has this binding.
    pub fn writes_binding(&self, binding: u32) -> bool {
        self.memory().any(|(resource, access)| access.writes && resource.provenance.binding == binding)
    }
}

/// One pass of a scene.
#[derive(Clone, Debug, Serialize)]
pub struct Pass {
    /// Its position in the scene, from 0.
    pub number: usize,
    /// As messages name it.
    pub name: String,
    /// The name of its dialect.
    pub dialect: String,
    /// The buffer that it draws into. `None` is the screen, or else the pass has a `dispatch`.
    pub target: Option<String>,
    /// Its fixed state.
    pub state: RenderState,
    /// Of a compute pass, which draws nothing. Of its state, only the samplers count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<Dispatch>,
    /// One for each storage block and image of its stages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<MemoryState>,
    /// The vertex stage and then the fragment stage, or the compute stage.
    pub stages: Vec<Program>,
}

/// A stage, with what is known of its code as a whole.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// What goes into it and comes out.
    #[serde(flatten)]
    pub interface: Interface,
    /// How its source is written.
    pub format: ShaderFormat,
    /// How large it is. `None` if it cannot be written as SPIR-V.
    pub instruction_count: Option<InstructionCount>,
}
