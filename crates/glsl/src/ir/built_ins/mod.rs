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
pub use summaries::{all_summaries, summaries};
pub use table::BuiltIn;
pub use variables::{MAX_COLOUR_OUTPUTS, VARIABLES, constant, is_unavailable, variable};

/// All that is known of one function.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    forms: Forms,
    folding: Folding,
    derivatives: Derivatives,
    /// How many of its last arguments it writes.
    outputs: usize,
}

/// The types that a function takes and gives.
#[derive(Clone, Copy)]
enum Forms {
    /// Each is a result and then the parameters. `F`, `I`, `U` and `B` are floats, ints, uints and bools of one
    /// common width. With a `v`, that width is at least 2.
    Listed(&'static str),
    /// They follow from the types of the arguments.
    OfMatrices(fn(&[&Type]) -> Option<Signature>),
    Texture(Lookup),
    Memory(MemoryAccess),
}

/// What a function does to memory that other invocations see.
#[derive(Clone, Copy, PartialEq)]
pub enum MemoryAccess {
    /// On its first argument.
    Atomic,
    ImageLoad,
    ImageStore,
    ImageSize,
    /// It does to a texel what this function does to a variable.
    ImageAtomic(BuiltIn),
    /// It waits for the rest of the workgroup, and then sees what they wrote.
    Barrier,
    /// It orders accesses, and waits for nobody.
    Fence,
}

/// Whether a function compares a pixel with its neighbours.
#[derive(Clone, Copy, PartialEq)]
enum Derivatives {
    Unused,
    /// A stage without pixels reads the first level of the texture instead.
    Wanted,
    Needed,
}

/// How a function reads a texture.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub access: Access,
    pub is_projective: bool,
    pub has_offset: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// At a level that follows from the neighbouring pixels.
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
    /// The name may be one of ES 1.00: `texture2DLodEXT` is `textureLod`.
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

    /// The forms that come into question for these arguments.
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

    /// That of its first argument.
    pub fn writes_memory(self) -> bool {
        use MemoryAccess::{Atomic, ImageAtomic, ImageStore};
        matches!(self.memory_access(), Some(Atomic | ImageStore | ImageAtomic(_)))
    }

    pub fn memory_access(self) -> Option<MemoryAccess> {
        if let Forms::Memory(access) = self.entry().forms { Some(access) } else { None }
    }

    /// `count` is how many arguments the call has.
    pub fn writes_argument(self, position: usize, count: usize) -> bool {
        position + self.entry().outputs >= count || position == 0 && self.writes_memory()
    }

    /// `None` unless it reads a texture.
    pub fn lookup(self) -> Option<Lookup> {
        match self.entry().forms {
            Forms::Texture(lookup) => Some(lookup),
            Forms::Listed(_) | Forms::OfMatrices(_) | Forms::Memory(_) => None,
        }
    }

    /// Its result for constant arguments. `None` for the functions whose results are never constant.
    pub fn fold(self, arguments: &[&[Value]], result: &Type) -> Option<Vec<Value>> {
        self.entry().folding.apply(arguments, result)
    }
}
