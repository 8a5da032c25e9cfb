//! The arguments of `grimoire lsp`.

use clap::Args;

use super::common::LoadArguments;

#[derive(Args)]
pub struct LspArguments {
    /// Talk over standard input and output, which is the only way
    #[arg(long)]
    pub stdio: bool,
    /// VS Code adds it
    #[arg(long = "clientProcessId", hide = true)]
    pub client_process_id: Option<u32>,
    #[command(flatten)]
    pub load: LoadArguments,
}
