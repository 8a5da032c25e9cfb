//! The protocol's life cycle, and the way from each message to its handler.

use std::path::Path;

use crossbeam_channel::{Sender, select};
use gen_lsp_types::{self as lsp, LspNotificationMethod, LspRequestMethod, MessageDirection};
use grimoire_diagnostics::guard::guarded;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::Value;

use super::checker::{BackgroundChecker, Findings};
use super::client::Client;
use super::protocol::path_of;
use super::publisher::Publisher;
use super::workspace::{Query, Workspace};
use super::{Reply, colours, completion, fixes, hover, navigation, rename, symbols};
use crate::build::BuildOptions;
use crate::scene::shader_extensions;

/// Our own request, for an editor's commands: which scene does an open file belong to?
enum SceneRequest {}

impl lsp::Request for SceneRequest {
    type Params = lsp::TextDocumentIdentifier;
    type Result = Option<lsp::TextDocumentIdentifier>;
    const METHOD: LspRequestMethod<'static> = LspRequestMethod::Custom("grimoire/scene");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ClientToServer;
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    BeforeInitialize,
    Serving,
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

struct Server {
    editor: Sender<Message>,
    phase: Phase,
    workspace: Workspace,
    checker: BackgroundChecker,
    publisher: Publisher,
}

/// Returns at `exit` or at the end of the input, with whether `shutdown` came before that.
pub fn run(Connection { sender, receiver }: Connection, options: BuildOptions) -> bool {
    let (checker, findings) = BackgroundChecker::start(options.clone());
    let mut server = Server {
        editor: sender,
        phase: Phase::BeforeInitialize,
        workspace: Workspace::new(options),
        checker,
        publisher: Publisher::default(),
    };
    loop {
        select! {
            recv(receiver) -> message => match message {
                Ok(Message::Request(request)) => server.respond(request),
                Ok(Message::Notification(notification)) => server.take_note(notification),
                Ok(Message::Response(_)) => {}
                // The thread that reads the input ends after `exit` too.
                Err(_) => return server.phase == Phase::ShutDown,
            },
            recv(findings) -> found => server.publish(found.expect("the checker outlives its panics")),
        }
    }
}

fn capabilities(client: &Client) -> lsp::ServerCapabilities {
    let characters = |all: [&str; 2]| Some(all.map(String::from).into());
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let with_preparation = lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() };
    let quick_fixes = lsp::CodeActionOptions {
        code_action_kinds: Some(vec![lsp::CodeActionKind::QuickFix]),
        ..Default::default()
    };
    lsp::ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        color_provider: Some(true.into()),
        code_action_provider: client.takes_code_actions.then(|| quick_fixes.into()),
        rename_provider: Some(if client.prepares_renames { with_preparation.into() } else { true.into() }),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: characters([".", "#"]),
            ..Default::default()
        }),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: characters(["(", ","]),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// Decodes a request's parameters, and encodes the handler's result.
fn answer<R: lsp::Request>(parameters: Value, handler: impl FnOnce(R::Params) -> Reply<R::Result>) -> Answer {
    let parameters =
        serde_json::from_value(parameters).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    let result = handler(parameters).map_err(|refusal| (ErrorCode::RequestFailed, refusal))?;
    Ok(serde_json::to_value(result).expect("a result is plain data"))
}

impl Server {
    fn send(&self, message: impl Into<Message>) {
        _ = self.editor.send(message.into());
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        let answer =
            guarded(|| self.answer_in_phase(method.as_str().into(), params)).unwrap_or_else(|panic| {
                self.workspace.forget_indices();
                Err((ErrorCode::InternalError, format!("please report this bug of grimoire: {panic}")))
            });
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn answer_in_phase(&mut self, method: LspRequestMethod, parameters: Value) -> Answer {
        match (self.phase, method) {
            (Phase::BeforeInitialize, LspRequestMethod::Initialize) => Ok(self.initialize(&parameters)),
            (Phase::BeforeInitialize, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
            }
            (Phase::Serving, LspRequestMethod::Initialize) => {
                Err((ErrorCode::InvalidRequest, "the server is initialized already".into()))
            }
            (Phase::Serving, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Serving, method) => self.answer(method, parameters),
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has been shut down".into())),
        }
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        // An editor whose capabilities cannot be read is still served, with the protocol's plainest forms.
        let stated = lsp::ClientCapabilities::deserialize(&parameters["capabilities"]).unwrap_or_default();
        self.workspace.client = Client::new(stated);
        self.phase = Phase::Serving;
        let server_info =
            lsp::ServerInfo { name: "grimoire".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        let result = lsp::InitializeResult {
            capabilities: capabilities(&self.workspace.client),
            server_info: Some(server_info),
        };
        serde_json::to_value(result).expect("a result is plain data")
    }

    fn answer(&mut self, method: LspRequestMethod, parameters: Value) -> Answer {
        use LspRequestMethod::*;
        let Self { workspace, publisher, .. } = self;
        match method {
            TextDocumentHover => answer::<lsp::HoverRequest>(parameters, |asked| {
                Ok(workspace.query(&asked.text_document_position_params).and_then(hover::hover))
            }),
            TextDocumentDefinition => answer::<lsp::DefinitionRequest>(parameters, |asked| {
                Ok(workspace.query(&asked.text_document_position_params).map(navigation::definition))
            }),
            TextDocumentReferences => answer::<lsp::ReferencesRequest>(parameters, |asked| {
                let references =
                    |query: Query| navigation::references(query, asked.context.include_declaration);
                Ok(workspace.query(&asked.text_document_position_params).map(references))
            }),
            TextDocumentDocumentHighlight => answer::<lsp::DocumentHighlightRequest>(parameters, |asked| {
                Ok(workspace.query(&asked.text_document_position_params).map(navigation::highlights))
            }),
            TextDocumentDocumentSymbol => answer::<lsp::DocumentSymbolRequest>(parameters, |asked| {
                Ok(workspace.indexed_file(&path_of(&asked.text_document.uri)).map(symbols::of_file))
            }),
            WorkspaceSymbol => answer::<lsp::WorkspaceSymbolRequest>(parameters, |asked| {
                Ok(Some(symbols::of_workspace(workspace, &asked.query).into()))
            }),
            TextDocumentPrepareRename => answer::<lsp::PrepareRenameRequest>(parameters, |asked| {
                workspace.query(&asked.text_document_position_params).map_or(Ok(None), rename::prepare)
            }),
            TextDocumentRename => {
                answer::<lsp::RenameRequest>(parameters, |asked| rename::rename(workspace, &asked))
            }
            TextDocumentCompletion => answer::<lsp::CompletionRequest>(parameters, |asked| {
                Ok(workspace.query(&asked.text_document_position_params).map(completion::completions))
            }),
            TextDocumentSignatureHelp => answer::<lsp::SignatureHelpRequest>(parameters, |asked| {
                Ok(workspace.query(&asked.text_document_position_params).and_then(completion::signature_help))
            }),
            TextDocumentCodeAction => answer::<lsp::CodeActionRequest>(parameters, |asked| {
                Ok(Some(fixes::code_actions(workspace, publisher, &asked)))
            }),
            TextDocumentDocumentColor => answer::<lsp::DocumentColorRequest>(parameters, |asked| {
                Ok(workspace.document(&asked.text_document.uri).map(colours::swatches).unwrap_or_default())
            }),
            TextDocumentColorPresentation => answer::<lsp::ColorPresentationRequest>(parameters, |asked| {
                let document = workspace.document(&asked.text_document.uri);
                Ok(Vec::from_iter(document.and_then(|document| colours::presentation(document, &asked))))
            }),
            _ if method == <SceneRequest as lsp::Request>::METHOD => {
                answer::<SceneRequest>(parameters, |asked| {
                    Ok(workspace.scene_uri(&asked.uri).map(|uri| lsp::TextDocumentIdentifier { uri }))
                })
            }
            _ => Err((ErrorCode::MethodNotFound, format!("grimoire does not offer `{method}`"))),
        }
    }

    fn take_note(&mut self, Notification { method, params }: Notification) {
        if self.phase != Phase::Serving {
            return;
        }
        // After a panic, the check shows whether the scene is at fault.
        let has_changed =
            guarded(|| self.apply(method.as_str().into(), params)).map_or(true, |done| done.is_some());
        if has_changed {
            self.checker.check(self.workspace.documents().clone());
        }
    }

    /// Returns `None` if the documents and the disk are as they were.
    fn apply(&mut self, method: LspNotificationMethod, parameters: Value) -> Option<()> {
        use LspNotificationMethod::*;
        match method {
            Initialized => {
                self.register_watchers();
                return None;
            }
            TextDocumentDidOpen => {
                let item = lsp::DidOpenTextDocumentParams::deserialize(parameters).ok()?.text_document;
                self.workspace.set_text(item.uri, &item.text, item.version);
            }
            TextDocumentDidChange => {
                let lsp::DidChangeTextDocumentParams { text_document, mut content_changes } =
                    serde_json::from_value(parameters).ok()?;
                let lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) =
                    content_changes.pop()?
                else {
                    return None;
                };
                self.workspace.set_text(
                    text_document.text_document_identifier.uri,
                    &whole.text,
                    text_document.version,
                );
            }
            TextDocumentDidClose => {
                self.workspace
                    .close(&lsp::DidCloseTextDocumentParams::deserialize(parameters).ok()?.text_document.uri);
            }
            TextDocumentDidSave => self.workspace.rescan_disk(),
            WorkspaceDidChangeWatchedFiles => {
                let changes = lsp::DidChangeWatchedFilesParams::deserialize(parameters).ok()?.changes;
                changes.iter().find(|change| !self.is_open(&path_of(&change.uri)))?;
                self.workspace.rescan_disk();
            }
            _ => return None,
        }
        Some(())
    }

    /// An open file's text comes from the editor, so what happens to it on disk changes nothing.
    fn is_open(&self, path: &Path) -> bool {
        self.workspace.documents().0.contains_key(path)
    }

    /// Asks to hear of new files, which may be a missing include or a scene. The checker sees for itself when a file that it
    /// has read changes.
    fn register_watchers(&self) {
        if !self.workspace.client.watches_files {
            return;
        }
        let watcher = |extension| lsp::FileSystemWatcher {
            glob_pattern: format!("**/*.{extension}").into(),
            kind: None,
        };
        let watchers = shader_extensions().chain(["toml"]).map(watcher).collect();
        let registration = lsp::Registration {
            id: "files".into(),
            method: LspNotificationMethod::WorkspaceDidChangeWatchedFiles.to_string(),
            register_options: serde_json::to_value(lsp::DidChangeWatchedFilesRegistrationOptions {
                watchers,
            })
            .ok(),
        };
        let method = LspRequestMethod::ClientRegisterCapability.to_string();
        self.send(Request::new(
            0.into(),
            method,
            lsp::RegistrationParams { registrations: vec![registration] },
        ));
    }

    fn publish(&mut self, findings: Findings) {
        if self.phase != Phase::Serving {
            return;
        }
        for parameters in self.publisher.update(findings, &self.workspace) {
            self.send(Notification::new(
                LspNotificationMethod::TextDocumentPublishDiagnostics.to_string(),
                parameters,
            ));
        }
    }
}
