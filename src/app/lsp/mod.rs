//! `grimoire lsp`, a language server. Start at [`serve`].
//!
//! `server` follows the protocol's life cycle and hands out the requests, and `client` says what the editor understands.
//! `workspace` holds the open files and each scene's symbol index, from which `hover`, `completion`, `navigation`, `symbols`
//! and `rename` answer. `checker` finds diagnostics on a second thread, `publisher` sends them, and `fixes` corrects their
//! typos. `colours` finds the colours in a text.

mod checker;
mod client;
mod colours;
mod completion;
mod fixes;
mod hover;
mod navigation;
mod protocol;
mod publisher;
mod rename;
mod server;
mod symbols;
mod workspace;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::on_large_stack;
use lsp_server::Connection;

use crate::app::code;
use crate::build::BuildOptions;

/// A request's result, or the reason for refusing it, which the editor shows to the user.
type Reply<T> = Result<T, String>;

/// Serves an editor over standard input and output, until the editor shuts the server down.
pub fn serve(options: BuildOptions) -> Result<(), Diagnostic> {
    let (connection, threads) = Connection::stdio();
    let options = BuildOptions { is_inspection_only: true, is_check_only: true, ..options };
    let was_shut_down = on_large_stack(|| server::run(connection, options));
    // Joining lets the last answer reach the editor.
    let cause = match threads.join() {
        _ if was_shut_down => return Ok(()),
        Ok(()) => "it left without `shutdown`".into(),
        Err(error) => error.to_string(),
    };
    Err(Diagnostic::error(code::EDITOR_CONNECTION, format!("the editor broke off: {cause}"))
        .note("an editor starts this command; it is of no use in a terminal"))
}
