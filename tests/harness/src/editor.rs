//! The editor's end of the Language Server Protocol.

use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

pub struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    folder: PathBuf,
    /// Numbers both the requests and the versions of texts.
    counter: i32,
    /// The diagnostics that have come since the last text was sent.
    pub published: Vec<Value>,
    /// The server's own requests so far.
    pub requests: Vec<Request>,
}

/// What a current editor says that it understands.
pub fn usual_capabilities() -> Value {
    let kinds = json!({ "valueSet": Vec::from_iter(1..=25) });
    json!({
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true }, "symbol": { "symbolKind": kinds } },
        "textDocument": {
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "completion": { "completionItem": { "documentationFormat": ["markdown"] }, "completionItemKind": kinds },
            "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "publishDiagnostics": { "relatedInformation": true, "versionSupport": true },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
            "rename": { "prepareSupport": true },
        },
    })
}

impl Editor {
    /// Starts the server, and sends it nothing.
    pub fn connect(program: &str, folder: PathBuf) -> Self {
        let mut command = Command::new(program);
        let mut server =
            command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = server.stdin.take().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Self { server, input, output, folder, counter: 0, published: Vec::new(), requests: Vec::new() }
    }

    pub fn start(program: &str, folder: PathBuf) -> Self {
        let mut editor = Self::connect(program, folder);
        editor.initialize(usual_capabilities());
        editor
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let mut result =
            self.request("initialize", json!({ "processId": null, "capabilities": capabilities })).unwrap();
        self.notify("initialized", json!({}));
        result["capabilities"].take()
    }

    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.folder.join(name)).unwrap().into()
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters)).write(&mut self.input).unwrap();
    }

    /// Returns a response, or keeps a notification.
    fn receive(&mut self) -> Option<Result<Value, String>> {
        match Message::read(&mut self.output).unwrap().expect("the server is alive") {
            Message::Response(response) => {
                return Some(
                    response.response_result.map_err(|error| format!("{}: {}", error.code, error.message)),
                );
            }
            Message::Notification(notification) => self.published.push(notification.params),
            Message::Request(request) => self.requests.push(request),
        }
        None
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.into(), parameters))
            .write(&mut self.input)
            .unwrap();
        loop {
            if let Some(outcome) = self.receive() {
                return outcome;
            }
        }
    }

    /// The file is opened if it was not. Returns the position of a `‸` in the text, which is left out.
    pub fn write(&mut self, name: &str, marked: &str) -> Value {
        self.counter += 1;
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        let changes = json!([{ "text": marked.replace('‸', "") }]);
        self.published.clear();
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        let before = marked.split('‸').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    /// A request about the `‸` in a text.
    pub fn ask(
        &mut self,
        method: &str,
        name: &str,
        marked: &str,
        mut parameters: Value,
    ) -> Result<Value, String> {
        parameters["position"] = self.write(name, marked);
        parameters["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// Sends a file's text, and waits for its diagnostics.
    pub fn diagnostics(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.write(name, text);
        let version = self.counter;
        let uri = self.uri(name);
        self.wait_for(|news| news["uri"] == uri && news["version"] == version)
    }

    /// Waits for a matching notification of diagnostics, and returns its list.
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        loop {
            if let Some(found) = self.published.iter().find(|news| is_wanted(news)) {
                return found["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }

    /// Sends `exit`, and returns the server's exit status.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    pub fn quit(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        assert_eq!(self.exit(), Some(0));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
