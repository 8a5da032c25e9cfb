//! The `grimoire` program. Start at `cli`, which parses the arguments, calls the other modules and prints their
//! results.
//!
//! - `live` is the window, `export` is `grimoire render`, and `take` is the recorded performance that joins the two.
//! - `web` exports a scene as a page, and holds that page's player. `controls` lists what the window and a page let users adjust.
//! - `bench`, `probe`, `lsp` and `import` are the commands of those names.
//! - `self_test` is `grimoire adapters --test`, and `starter` is `grimoire new`.
//! - `permission_store` remembers what `grimoire allow` grants.
//! - `code` has the program's diagnostic codes, and `advice` adds notes about flags to the library's diagnostics.
//!
//! # Threads
//!
//! | Thread | Its work |
//! |---|---|
//! | main | events, and one submission for each frame |
//! | a reloader for each scene | watches, loads and makes pipelines. The main thread swaps the result in between frames |
//! | one for each media resource | finds the frame or the samples for a time. An export waits for it, and a window does not |
//! | one for each sound that is heard | feeds the device, and jumps when it strays from the scene's time |
//! | OSC; MIDI | fill an inbox of bounded size, which keeps a control's last value and is emptied before each frame |
//! | `--take`; `--send` | writes records; reads frames back and pushes them, or drops them |
//! | "Save to scene" | loads the new texts, and then writes them |
//! | `lsp` | one answers from symbol indices. Another loads the scenes for their errors, and skips outdated edits |
//! | a pool | reads frames back and encodes them. At most one more frame than it has workers is under way |
//!
//! A process that exits while a thread is in a driver or in GStreamer can crash, so closing waits a few seconds at most for such
//! threads. After Ctrl-C or SIGTERM, an export gives the device one second, then stops waiting for it, finishes its files and exits
//! without running the driver's destructors. A window gets three seconds to close.

mod advice;
mod bench;
mod cli;
mod code;
mod controls;
mod export;
mod import;
#[cfg(feature = "window")]
mod live;
mod lsp;
mod permission_store;
mod probe;
mod self_test;
mod sheet;
mod starter;
mod take;
mod web;
mod worker;

pub use cli::run;
