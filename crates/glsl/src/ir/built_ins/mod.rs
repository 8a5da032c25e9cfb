//! The functions, variables and constants that GLSL provides.

mod folding;
mod signatures;
mod summaries;
mod table;
mod variables;

use std::sync::LazyLock;

use foldhash::HashMap;

use super::types::Type;
use super::value::Value;
use crate::interface::Stage;
use folding::Folding;

pub use signatures::Signature;
pub use summaries::{BuiltInSummary, all_summaries, summaries};
pub use table::BuiltIn;
pub use variables::{MAX_COLOUR_OUTPUTS, VARIABLES, constant, is_unavailable, variable};

/// Everything that the compiler knows about one built-in function.
#[derive(Clone, Copy)]
struct FunctionInfo {
    name: &'static str,
    forms: Forms,
    folding: Folding,
    derivatives: Derivatives,
    /// How many of the last parameters are `out`.
    outputs: usize,
}

/// A function's overloads.
#[derive(Clone, Copy)]
enum Forms {
    /// Overloads separated by commas, each a result type and then the parameter types. `F`, `I`, `U` and `B` are floats,
    /// ints, uints and bools of one common width. With a `v`, that width is at least 2.
    Listed(&'static str),
    /// The signature is computed from the argument types.
    OfMatrices(fn(&[&Type]) -> Option<Signature>),
    Texture(Lookup),
    Memory(MemoryAccess),
}

/// What a function does to memory that other invocations see.
#[derive(Clone, Copy, PartialEq)]
pub enum MemoryAccess {
    /// An atomic operation on the first argument.
    Atomic,
    ImageLoad,
    ImageStore,
    ImageSize,
    /// Applies the given atomic function to a texel.
    ImageAtomic(BuiltIn),
    /// Waits for the rest of the workgroup, and makes its writes visible.
    Barrier,
    /// Orders memory accesses without waiting.
    Fence,
}

/// Whether a function compares a pixel with its neighbours.
#[derive(Clone, Copy, PartialEq)]
enum Derivatives {
    Unused,
    /// The function uses derivatives in a fragment stage. Other stages read the texture's first level instead.
    Wanted,
    Needed,
}

/// How a function reads a texture.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub access: LookupKind,
    pub is_projective: bool,
    pub has_offset: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LookupKind {
    /// Samples at the level that the derivatives select.
    Sample,
    SampleAtLevel,
    SampleWithGradients,
    Fetch,
    Gather,
    Size,
    CountLevels,
    QueryLevel,
}

static BY_NAME: LazyLock<HashMap<&'static str, BuiltIn>> =
    LazyLock::new(|| BuiltIn::ALL.iter().map(|&function| (function.name(), function)).collect());

impl BuiltIn {
    /// Looks up a function by name, including the names of ES 1.00: `texture2DLodEXT` gives `textureLod`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(&function) = BY_NAME.get(name) {
            return Some(function);
        }
        let rest = ["texture1D", "texture2D", "texture3D", "textureCube"]
            .iter()
            .find_map(|old| name.strip_prefix(old))?;
        let modern = format!("texture{}", rest.trim_end_matches("EXT").trim_end_matches("ARB"));
        BY_NAME.get(modern.as_str()).copied()
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// The overloads that could match these argument types.
    pub fn signatures(self, arguments: &[&Type]) -> Vec<Signature> {
        signatures::of(self, arguments)
    }

    pub fn exists_in(self, stage: Stage) -> bool {
        match self.memory_access() {
            Some(MemoryAccess::Barrier) => stage == Stage::Compute,
            _ => stage == Stage::Fragment || self.entry().derivatives != Derivatives::Needed,
        }
    }

    pub fn uses_derivatives(self) -> bool {
        self.entry().derivatives != Derivatives::Unused
    }

    pub fn has_side_effects(self) -> bool {
        self.entry().outputs > 0
            || self.writes_memory()
            || self.memory_access() == Some(MemoryAccess::Barrier)
    }

    /// Whether the function writes the memory or the image that is its first argument.
    pub fn writes_memory(self) -> bool {
        use MemoryAccess::{Atomic, ImageAtomic, ImageStore};
        matches!(self.memory_access(), Some(Atomic | ImageStore | ImageAtomic(_)))
    }

    pub fn memory_access(self) -> Option<MemoryAccess> {
        if let Forms::Memory(access) = self.entry().forms { Some(access) } else { None }
    }

    /// Whether the function writes the argument at `position`, in a call with `count` arguments.
    pub fn writes_argument(self, position: usize, count: usize) -> bool {
        position + self.entry().outputs >= count || position == 0 && self.writes_memory()
    }

    /// How the function reads a texture. `None` if it reads no texture.
    pub fn lookup(self) -> Option<Lookup> {
        match self.entry().forms {
            Forms::Texture(lookup) => Some(lookup),
            Forms::Listed(_) | Forms::OfMatrices(_) | Forms::Memory(_) => None,
        }
    }

    /// The result for constant arguments. `None` for functions that are never folded.
    pub fn fold(self, arguments: &[&[Value]], result: &Type) -> Option<Vec<Value>> {
        self.entry().folding.apply(arguments, result)
    }
}
