//! From the GLSL that people write to validated naga modules and their interfaces.
//!
//! [`analyse`] preprocesses, parses and checks one stage. [`link`] joins two, lowers each to a plain
//! subset of Vulkan GLSL, and hands that to naga. Metal and Direct3D get a stage that is adapted further.

mod analysis;
mod back;
mod check;
mod front;
pub mod ide;
pub mod instrument;
pub mod interface;
mod ir;
mod link;
mod lower;
pub mod meta;
#[cfg(test)]
mod testing;

use std::cell::Cell;

pub use analysis::points::NativePoints;
pub use back::adapt::Platform;
pub use back::hlsl::hlsl;
pub use back::translate::{Language, Translation};
pub use check::analyse::{DefaultMain, HostUniform, HostUniformType, Unit, analyse, names_in_use};
pub use check::formula::{Formula, constant_numbers};
pub use front::lex::is_identifier;
pub use front::preprocess::{IncludePaths, PragmaRule};
pub use front::survey::preprocessed;
pub use front::survey::{Declared, Survey, survey};
pub use front::version::Version;
pub use ir::built_ins::{all_summaries, summaries};
pub use ir::types::{is_type_name, value_type};
pub use link::{
    Assembly, Compiled, Linked, NO_SUCH_OUTPUT, PROVOKING_SHIFT, Primitive, Setup, TARGET_SIZE, VERTEX_COUNT,
    VIEW_MAPPING, VIEW_ORIGIN, link, meta_property,
};
pub use lower::veil_uniforms::veil_uniforms;
pub use lower::{Bound, Encoding, IMAGE_SIZE, Texel};
pub use meta::Meta;

/// The name that every translated stage starts at.
pub const ENTRY_POINT: &str = "main";

const MAX_NESTING: usize = 512;

/// Runs `work` where there is room for the deepest tree that the limits let through, in naga as well.
///
/// A call within a call stays on its thread.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const STACK_BYTES: usize = 512 << 20;
    thread_local!(static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) });
    if HAS_LARGE_STACK.get() {
        return work();
    }
    let work = || {
        HAS_LARGE_STACK.set(true);
        work()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("grimoire compiler".into()).stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, work).expect("the system can start a thread");
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
