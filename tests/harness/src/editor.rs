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
    published: Vec<Value>,
}

impl Editor {
    pub fn start(program: &str, folder: PathBuf) -> Self {
        let mut command = Command::new(program);
        let mut server =
            command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = server.stdin.take().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, input, output, folder, counter: 0, published: Vec::new() };
        editor.request("initialize", json!({ "capabilities": {} })).unwrap();
        editor.notify("initialized", json!({}));
        editor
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
                return Some(response.response_result.map_err(|error| error.message));
            }
            Message::Notification(notification) => self.published.push(notification.params),
            Message::Request(_) => {}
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
        loop {
            if let Some(found) =
                self.published.iter().find(|news| news["uri"] == uri && news["version"] == version)
            {
                return found["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }

    pub fn quit(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
