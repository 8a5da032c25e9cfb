//! The `grimoire` program. Start at `cli`, which parses the arguments, calls the other modules and prints their
//! results.
//!
//! - `live` is the window, `export` is `grimoire render`, and `take` is the recorded performance that joins the two.
//! - `bench`, `probe`, `lsp` and `import` are the commands of those names.
//! - `self_test` is `grimoire adapters --test`, and `starter` is `grimoire new`.
//! - `permission_store` remembers what `grimoire allow` grants.
//! - `code` has the program's diagnostic codes, and `advice` adds notes about flags to the library's diagnostics.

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
