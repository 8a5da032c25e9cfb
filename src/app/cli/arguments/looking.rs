//! The arguments of the commands that read a scene without drawing it.

use std::path::PathBuf;

use clap::Args;
use grimoire_glsl::interface::Stage;

use super::common::LoadArguments;
use crate::app::cli::choices::{self, one_of};
use crate::app::cli::values;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Emit {
    /// Inputs, outputs, resources, state, and what the code shows
    Interface,
    /// The <meta> tags, as XML
    Meta,
    /// The passes and what they read and write, for Graphviz
    Graph,
    /// The plain Vulkan GLSL that naga is given
    Glsl,
    Wgsl,
    Spirv,
    Msl,
    Hlsl,
}

#[derive(Args)]
pub struct Check {
    /// Scene folders, TOML files, shader files or Shadertoy exports
    #[arg(value_name = "FILE", default_value = ".")]
    pub scenes: Vec<PathBuf>,
    /// Print the faults as JSON, for editors
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Allow {
    /// A folder with a grim.toml, a TOML file, a shader file, a Shadertoy export, or a take
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// Take back all that the scene has been allowed
    #[arg(long)]
    pub forget: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Inspect {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// What to print
    #[arg(long, ignore_case = true, default_value = "interface")]
    pub emit: Emit,
    /// Print it as JSON
    #[arg(long)]
    pub json: bool,
    /// Write code to this folder, with one file for each stage
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace files that are read-only, or that you did not name and grimoire did not write
    #[arg(long, requires = "out")]
    pub overwrite: bool,
    /// Only this pass, counted from 0
    #[arg(long, value_name = "N")]
    pub pass: Option<usize>,
    /// Only this stage
    #[arg(long, ignore_case = true, value_parser = one_of(choices::STAGES))]
    pub stage: Option<Stage>,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Import {
    /// The saved JSON
    #[arg(value_name = "FILE.json")]
    pub export: PathBuf,
    /// A new or empty folder for the scene
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Look here for the export's pictures, videos and sounds, and copy them into the scene
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    pub media: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Lsp {
    /// Talk over standard input and output, which is the only way
    #[arg(long)]
    pub stdio: bool,
    /// VS Code adds it
    #[arg(long = "clientProcessId", hide = true)]
    pub client_process_id: Option<u32>,
    #[command(flatten)]
    pub load: LoadArguments,
}
