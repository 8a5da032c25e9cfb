//! The command line's grammar, with a file for each command. Start at [`Arguments`].
//!
//! The doc comments on the commands and their fields are the text of `--help`.

mod common;
mod drawing;
mod looking;
mod probing;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

pub use drawing::{Adapters, Bench, PerformingArguments, Play, Render};
pub use looking::{Allow, Check, Emit, Import, Inspect, Lsp};
pub use probing::Probe;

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
    pub play: Play,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw frames to pictures or a movie, with no display
    Render(Render),
    /// Time each pass of a scene on the GPU
    Bench(Bench),
    /// Report the faults in scenes and shaders, with no GPU
    Check(Check),
    /// Allow a scene for good all that it now asks for, such as the camera
    Allow(Allow),
    /// See the values inside a shader, find a NaN, or count the turns of its loops
    Probe(Probe),
    /// Serve an editor, by the Language Server Protocol
    Lsp(Lsp),
    /// Print a scene's interface, metadata, pass graph or translated code, with no GPU
    Inspect(Inspect),
    /// Turn a saved Shadertoy shader into a scene that can be edited
    Import(Import),
    /// Write a small scene to start from
    New {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// List the graphics adapters, best first, or test them
    Adapters(Adapters),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of grim.toml, for editors
    Schema,
}
