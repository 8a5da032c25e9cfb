//! The arguments of `grimoire check`.

use std::path::PathBuf;

use clap::Args;

use super::common::LoadArguments;

#[derive(Args)]
pub struct CheckArguments {
    /// Scene folders, TOML files, shader files or Shadertoy exports
    #[arg(value_name = "FILE", default_value = ".")]
    pub scenes: Vec<PathBuf>,
    /// Print the faults as JSON, for editors
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}
