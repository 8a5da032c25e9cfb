#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod analysis;
mod back;
mod check;
pub mod code;
mod compile;
mod front;
pub mod ide;
pub mod instrument;
pub mod interface;
mod ir;
mod link;
pub mod low_level;
mod lower;
pub mod meta;
mod optimize;

use std::cell::Cell;

pub use grimoire_diagnostics::{self as diagnostics, Code, Diagnostic, Report, Severity};
pub use naga;

pub use back::adapt::Platform;
pub use back::translate::Language;
pub use compile::{
    CompileOptions, CompiledStage, ComputeProgram, RenderProgram, ShaderSource, compile_compute,
    compile_fragment, compile_render,
};
pub use front::version::Version;

/// The name of the entry point of every compiled module.
pub const ENTRY_POINT: &str = "main";

const MAX_NESTING: usize = 512;
/// Starts each name that a host declares for its own use. Hints and completions leave such names out.
pub const PRIVATE_PREFIX: &str = "grimoire_";

/// Runs `work` on a thread whose stack is large enough for the deepest tree that the limits allow, in naga as well.
///
/// A nested call stays on the current thread.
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
