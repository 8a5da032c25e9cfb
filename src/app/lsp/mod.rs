//! `grimoire lsp`, a language server. Start at [`serve`].
//!
//! `workspace` holds the open files and each scene's symbol index, from which `hover`, `completion` and `navigation`
//! answer requests. `checker` publishes diagnostics from a second thread.

mod checker;
mod completion;
mod hover;
mod navigation;
mod protocol;
mod workspace;

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::guard::guarded;
use grimoire_glsl::on_large_stack;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::app::code;
use crate::build::BuildOptions;
use checker::BackgroundChecker;
use workspace::{Query, Workspace};

/// A request's result, or an error that the editor shows to the user.
type Reply = Result<Value, String>;

fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": [".", "#"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
    })
}

/// Returns `None` for an unsupported method.
fn answer(workspace: &mut Workspace, method: &str, parameters: &Value) -> Option<Reply> {
    let handler: fn(Query) -> Reply = match method {
        "textDocument/hover" => hover::hover,
        "textDocument/definition" => navigation::definition,
        "textDocument/references" => navigation::references,
        "textDocument/documentHighlight" => navigation::highlights,
        "textDocument/documentSymbol" => navigation::symbols,
        "textDocument/prepareRename" => navigation::prepare_rename,
        "textDocument/rename" => navigation::rename,
        "textDocument/completion" => completion::completions,
        "textDocument/signatureHelp" => completion::signature_help,
        "workspace/symbol" => return Some(Ok(navigation::all_symbols(workspace, parameters))),
        _ => return None,
    };
    Some(workspace.query(parameters).map_or(Ok(Value::Null), handler))
}

fn respond(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let (code, message) = match guarded(|| answer(workspace, &method, &params)) {
        Ok(Some(Ok(result))) => return Response::new_ok(id, result),
        Ok(Some(Err(refusal))) => (ErrorCode::RequestFailed, refusal),
        Ok(None) => (ErrorCode::MethodNotFound, format!("grimoire does not offer `{method}`")),
        Err(panic) => {
            workspace.rescan_disk();
            (ErrorCode::InternalError, format!("please report this bug of grimoire: {panic}"))
        }
    };
    Response::new_err(id, code as i32, message)
}

/// Applies a notification. Returns whether the documents may have changed.
fn handle_notification(workspace: &mut Workspace, Notification { method, params }: Notification) -> bool {
    let document = &params["textDocument"];
    let uri = document["uri"].as_str().unwrap_or_default();
    let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
    match (method.as_str(), last_change.unwrap_or(document)["text"].as_str()) {
        ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
            workspace.set_text(uri, text, document["version"].as_i64())
        }
        ("textDocument/didClose", _) => workspace.close(uri),
        ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => workspace.rescan_disk(),
        _ => return false,
    }
    true
}

fn run(connection: &Connection, options: BuildOptions) -> Result<(), lsp_server::ProtocolError> {
    let (id, _) = connection.initialize_start()?;
    let server = json!({ "name": "grimoire", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": server }))?;
    let checker = BackgroundChecker::start(connection.sender.clone(), options.clone());
    let mut workspace = Workspace::new(options);
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => _ = connection.sender.send(respond(&mut workspace, request).into()),
            Message::Notification(notification) => {
                if guarded(|| handle_notification(&mut workspace, notification)).unwrap_or(true) {
                    checker.check(workspace.documents().clone());
                }
            }
            Message::Response(_) => {}
        }
    }
    Ok(())
}

/// Serves an editor over standard input and output, until the editor shuts the server down.
pub fn serve(options: BuildOptions) -> Result<(), Diagnostic> {
    // The threads are not joined, since a check of a huge shader must not keep the editor waiting.
    let (connection, _threads) = Connection::stdio();
    let options = BuildOptions { is_inspection_only: true, ..options };
    on_large_stack(|| run(&connection, options)).map_err(|error| {
        Diagnostic::error(code::EDITOR_CONNECTION, format!("the editor broke off: {error}"))
            .note("an editor starts this command; it is of no use in a terminal")
    })
}
