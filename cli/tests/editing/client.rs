//! An editor, as `posec lsp` sees one.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Client {
    pub folder: TempDir,
    server: Child,
    output: BufReader<ChildStdout>,
    texts: BTreeMap<String, String>,
    version: i32,
}

impl Client {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_posec"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self {
            folder: crate::project(files),
            server,
            output,
            texts: BTreeMap::new(),
            version: 0,
        };
        let hello =
            client.request("initialize", json!({"rootUri": client.uri(""), "capabilities": {}}));
        assert_eq!(hello["result"]["serverInfo"]["name"], "posec");
        client.send(Notification::new("initialized".into(), json!({})));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name);
        let text = utf8_percent_encode(path.to_str().unwrap(), NON_ALPHANUMERIC).to_string();
        format!("file://{}", text.replace("%2F", "/").replace("%2E", "."))
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn wait(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = std::iter::repeat_with(|| {
            json!(Message::read(&mut self.output).unwrap().expect("the server goes on"))
        });
        messages.into_iter().find(wanted).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params));
        self.wait(|message| message["id"] == 1)
    }

    /// Opens or changes a file, without saving it, and gives its diagnostics.
    pub fn write(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let (uri, version) = (self.uri(name), self.version);
        let (method, params) = match self.texts.insert(name.into(), text.into()) {
            Some(_) => (
                "didChange",
                json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]}),
            ),
            None => (
                "didOpen",
                json!({"textDocument": {"uri": uri, "version": version, "languageId": "pose", "text": text}}),
            ),
        };
        self.send(Notification::new(format!("textDocument/{method}"), params));
        let published = self.wait(|message| message["params"]["version"] == version);
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Writes a text, and asks about the place of its `¦`. Gives the result or the error.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str, mut params: Value) -> Value {
        let (before, after) = marked.split_once('¦').expect("a cursor");
        let text = format!("{before}{after}");
        if self.texts.get(name) != Some(&text) {
            self.write(name, &text);
        }
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["position"] = json!({"line": before.matches('\n').count(), "character": column});
        params["range"] = json!({"start": params["position"], "end": params["position"]});
        params["textDocument"] = json!({"uri": self.uri(name)});
        let answer = self.request(&format!("textDocument/{method}"), params);
        answer.get("error").unwrap_or(&answer["result"]).clone()
    }

    /// Whether it ended well.
    pub fn quit(mut self) -> bool {
        self.request("shutdown", Value::Null);
        self.send(Notification::new("exit".into(), ()));
        self.server.wait().unwrap().success()
    }
}

/// The bytes of a range, whose columns count UTF-16.
pub fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|end| {
        let [line, column] =
            ["line", "character"].map(|part| range[end][part].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = text[start..].encode_utf16().take(column).collect();
        start + String::from_utf16(&units).unwrap().len()
    });
    start..end
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut edits: Vec<_> = edits
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (bytes(text, &it["range"]), it["newText"].as_str().unwrap()))
        .collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.0.start));
    let mut text = text.to_owned();
    edits.into_iter().for_each(|(range, new)| text.replace_range(range, new));
    text
}
