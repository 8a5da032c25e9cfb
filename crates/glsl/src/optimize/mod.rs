//! Analyses and rewrites of linked programs that give the driver less to do. Each works on the lowered tree, and keeps
//! to the subset of GLSL that lowering produces.
//!
//! Start with `interpret`, which follows a stage's code and numbers its `values`. From those:
//!
//! - `coordinates` finds where each texture is read, which makes an `analysis`. `footprint` judges that for given sizes,
//!   with `polynomial`.
//! - `hoist` takes the values that depend only on uniforms out of the pixels, with `emit` and `preshader`.
//!
//! `merge` joins the programs of several passes into one.

mod analysis;
mod coordinates;
mod cost;
mod emit;
mod footprint;
mod hoist;
mod interpret;
mod merge;
mod polynomial;
mod preshader;
mod summary;
mod values;

use std::sync::Arc;

use crate::back::adapt::Lowered;
use crate::front::token::TokenRange;
use crate::instrument::Trace;
use crate::interface::{Interface, ResourceKind};
use crate::ir::tree::{Expr, Function, FunctionId, Op, Stmt};
use crate::ir::types::Type;
use crate::link::{Compiled, Linked};

pub use analysis::{PixelAnalysis, Triangle, UniformPart};
pub use footprint::{Bindings, Footprint};
pub use hoist::Hoisted;
pub use merge::{MERGED_AREA, Merged, MergedInput, MergedPass, Rounding, merge};
pub use polynomial::Polynomial;
pub use preshader::Preshader;

/// The size of the largest uniform block that every adapter allows.
pub const MAX_BLOCK_BYTES: u32 = 16 << 10;

/// A call of a function that has no parameters and no result.
fn call(function: FunctionId) -> Stmt {
    Stmt::Eval(Expr::new(Op::Call(function), Vec::new(), Type::Void, TokenRange::default()))
}

/// Whether this is the library's `texelFetch` for level 0, which checks its bounds.
fn is_guarded_fetch(function: &Function) -> bool {
    function.is_library && &*function.name == "fetch_first_or_zero"
}

impl Compiled {
    /// Translates a rewritten form of this stage. The uniform block in `interface` gets its new size.
    fn rebuilt(&self, lowered: Lowered, mut interface: Interface) -> Result<Self, String> {
        let translation = lowered.translation()?;
        for resource in &mut interface.resources {
            if let ResourceKind::ConstantBuffer { layout } = &mut resource.kind
                && let Some((_, size_bytes)) = translation.block_layout()
            {
                layout.size_bytes = size_bytes;
            }
        }
        Ok(Self {
            interface,
            translation,
            lowered,
            format: self.format,
            meta: Vec::new(),
            declarations: Default::default(),
            // The NaN check is the only instrument whose trace does not refer to the code as it was written.
            trace: matches!(self.trace, Some(Trace::NanCheck)).then_some(Trace::NanCheck),
        })
    }
}

impl Linked {
    fn with_fragment(&self, fragment: Compiled) -> Self {
        Self {
            stages: vec![self.stages[0].clone(), Arc::new(fragment)],
            point_size: self.point_size.clone(),
            ..*self
        }
    }
}
