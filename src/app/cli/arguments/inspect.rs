//! The arguments of `grimoire inspect`.

use std::path::PathBuf;

use clap::Args;
use grimoire_glsl::interface::Stage;

use super::common::LoadArguments;
use crate::app::cli::choices::{self, one_of};
use crate::app::cli::values;
use crate::build::plan::PassAddress;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Emit {
    /// Each pass's inputs, outputs, resources and state
    Interface,
    /// The <meta> tags, as XML
    Meta,
    /// The pass graph with its decks, for Graphviz. Dashed edges read the previous frame, and dashed passes do not run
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
    /// A folder with a grim.toml, a TOML file, a shader, or a Shadertoy export
    #[arg(default_value = ".", value_parser = values::scene())]
    pub scene: PathBuf,
    /// What to print
    #[arg(long, ignore_case = true, default_value = "interface")]
    pub emit: Emit,
    /// Print it as JSON
    #[arg(long)]
    pub json: bool,
    /// Write the code into this folder, one file for each stage. SPIR-V of several stages needs this
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace files that are read-only, or that grimoire did not write, or that have been edited
    #[arg(long, requires = "out")]
    pub overwrite: bool,
    /// Only this pass, counted from 0. A pass of a deck is DECK.N
    #[arg(long, value_name = "N")]
    pub pass: Option<PassAddress>,
    /// Only this stage
    #[arg(long, ignore_case = true, value_parser = one_of(choices::STAGES))]
    pub stage: Option<Stage>,
    /// Write the code with nothing hoisted out of its loops, and the graph with no passes merged
    #[arg(long)]
    pub no_optimize: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}
