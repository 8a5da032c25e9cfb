//! The arguments of `grimoire inspect`.

use std::path::PathBuf;

use clap::Args;
use grimoire_glsl::interface::Stage;

use super::common::LoadArguments;
use crate::app::cli::choices::{self, one_of};
use crate::build::plan::PassAddress;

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
pub struct InspectArguments {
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
    /// Only this pass, counted from 0. A pass of a deck is DECK.N
    #[arg(long, value_name = "N")]
    pub pass: Option<PassAddress>,
    /// Only this stage
    #[arg(long, ignore_case = true, value_parser = one_of(choices::STAGES))]
    pub stage: Option<Stage>,
    #[command(flatten)]
    pub load: LoadArguments,
}
