//! The arguments of `grimoire allow`.

use std::path::PathBuf;

use clap::Args;

use super::common::LoadArguments;

#[derive(Args)]
pub struct AllowArguments {
    /// A folder with a grim.toml, a TOML file, a shader file, a Shadertoy export, or a take
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// Take back all that the scene has been allowed
    #[arg(long)]
    pub forget: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}
