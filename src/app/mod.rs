//! The `grimoire` program. Each module is one of its commands, and `cli` reads the arguments and prints the results.

mod advice;
mod bench;
mod cli;
mod code;
mod export;
mod import;
#[cfg(feature = "window")]
mod live;
mod lsp;
mod permission_store;
mod probe;
mod self_test;
mod starter;
mod take;

pub use cli::run;
