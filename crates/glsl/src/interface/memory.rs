//! What a stage may write besides its outputs, and how a compute stage is run.

use serde::Serialize;

use super::ScalarType;

/// What the code does to a storage block or an image. An atomic function does both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Access {
    /// It takes a value from it.
    pub reads: bool,
    /// It changes it.
    pub writes: bool,
}

/// The layout of a `buffer` block.
#[derive(Clone, Debug, Serialize)]
pub struct StorageBlock {
    /// What the code does to it.
    pub access: Access,
    /// Up to its end, or to the start of an array that has no length.
    pub fixed_bytes: u64,
    /// From one element of that array to the next.
    pub stride_bytes: Option<u64>,
    /// In the order of their offsets.
    pub members: Vec<Member>,
}

impl StorageBlock {
    /// The least that storage must hold for it, which is one element of an array that has no length.
    pub fn least_bytes(&self) -> u64 {
        self.fixed_bytes + self.stride_bytes.unwrap_or(0)
    }
}

/// One member of a storage block.
#[derive(Clone, Debug, Serialize)]
pub struct Member {
    /// The user's own.
    pub name: String,
    /// As GLSL writes it, such as `Agent[]`.
    #[serde(rename = "type")]
    pub ty: String,
    /// From the start of the block.
    pub offset_bytes: u64,
}

/// A buffer as an image, or as a sampler of integers. It is bound as storage that holds the texels row by row.
#[derive(Clone, Debug, Serialize)]
pub struct Image {
    /// What the code does to it.
    pub access: Access,
    /// Of the values that the code loads and stores.
    pub scalar: ScalarType,
    /// As its `layout` states it, such as `rgba32f`.
    pub format: Option<String>,
}

/// The invocations that run together, and share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Workgroup {
    /// Along x, y and z.
    pub size: [u32; 3],
    /// Of the `shared` variables that the code uses.
    pub shared_bytes: u64,
}

/// How many workgroups a compute pass runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dispatch {
    /// Along x, y and z.
    Workgroups([u32; 3]),
    /// Enough for each texel of the buffer of this name.
    Covering(String),
}

/// What one storage block or image is bound to.
#[derive(Clone, Debug, Serialize)]
pub struct MemoryState {
    /// Its name in the shader.
    pub name: String,
    /// The scene's name for it. Absent in a lone stage.
    pub resource: Option<String>,
}
