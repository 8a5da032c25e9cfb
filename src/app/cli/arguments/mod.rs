//! The command line's grammar, with a file for each command. Start at [`Arguments`].
//!
//! The doc comments on the commands and their fields are the text of `--help`.

mod adapters;
mod allow;
mod bench;
mod check;
mod common;
mod import;
mod inspect;
mod lsp;
mod play;
mod probe;
mod render;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::console::MessageFormat;

pub use adapters::AdaptersArguments;
pub use allow::AllowArguments;
pub use bench::BenchArguments;
pub use check::CheckArguments;
pub use import::ImportArguments;
pub use inspect::{Emit, InspectArguments};
pub use lsp::LspArguments;
pub use play::{PerformingArguments, PlayArguments};
pub use probe::ProbeArguments;
pub use render::RenderArguments;

/// Live-code, render and benchmark GLSL shader art.
///
/// With no command, it plays SCENE in a window and follows each save. There, F1 pauses, F2 and F3 step,
/// F4 restarts, F5 opens the panel and F7 the probe, F11 fills the screen, F12 saves a screenshot and Esc quits.
/// With several scenes, 1 to 9, Page Up and Page Down switch between them.
#[derive(Parser)]
#[command(name = "grimoire", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub play: PlayArguments,
    /// How to write errors and warnings
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        ignore_case = true,
        default_value = "human",
        display_order = 900
    )]
    pub message_format: MessageFormat,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw frames to pictures or a movie, with no display
    Render(RenderArguments),
    /// Time each pass of a scene on the GPU
    Bench(BenchArguments),
    /// Report the errors in scenes and shaders, with no GPU
    Check(CheckArguments),
    /// Allow a scene for good all that it now asks for, such as the camera
    Allow(AllowArguments),
    /// See the values inside a shader, find a NaN, or count the iterations of its loops
    Probe(ProbeArguments),
    /// Serve an editor, by the Language Server Protocol
    Lsp(LspArguments),
    /// Print a scene's interface, metadata, pass graph or translated code, with no GPU
    Inspect(InspectArguments),
    /// Turn a saved Shadertoy shader into a scene that can be edited
    Import(ImportArguments),
    /// Write a small scene to start from
    New {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// List the graphics adapters, best first, or test them
    Adapters(AdaptersArguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of grim.toml, for editors
    Schema,
}
