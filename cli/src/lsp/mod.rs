//! `posec lsp`: the language server. It takes one message at a time, and checks the scripts once no edit is waiting.

mod calls;
mod complete;
mod describe;
mod documents;
mod index;
mod navigate;
mod project;
mod report;
mod resolve;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::project::Workspace;
use crate::error::Error;

/// Why a request has no answer, for the user.
type Answer = Result<Value, String>;

fn capabilities() -> Value {
    json!({
        "serverInfo": {"name": "posec", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "completionProvider": {"triggerCharacters": [".", "\""]},
            "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
            "renameProvider": {"prepareProvider": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

pub fn run(mut out: &mut dyn Write) -> Result<(), Error> {
    let (sender, inbox) = mpsc::channel();
    std::thread::spawn(move || {
        let mut messages =
            std::iter::from_fn(|| Message::read(&mut io::stdin().lock()).transpose());
        messages.all(|message| sender.send(message).is_ok())
    });
    let (mut workspace, mut is_shut_down) = (None::<Workspace>, false);
    loop {
        let message = match inbox.try_recv() {
            Ok(message) => message,
            Err(_) => {
                let published =
                    guarded(|| Ok(workspace.iter_mut().flat_map(report::publish).collect()));
                for params in
                    published.as_ref().ok().and_then(Value::as_array).into_iter().flatten()
                {
                    Message::from(Notification::new(
                        "textDocument/publishDiagnostics".into(),
                        params,
                    ))
                    .write(&mut out)?;
                }
                let Ok(message) = inbox.recv() else { return Ok(()) };
                message
            }
        };
        match message
            .map_err(|cause| Error::Usage(format!("the editor's message is not LSP: {cause}")))?
        {
            Message::Request(Request { id, method, params }) => {
                let refusal =
                    |code: ErrorCode, why: String| Response::new_err(id.clone(), code as i32, why);
                let response = match (&*method, &mut workspace) {
                    _ if is_shut_down => {
                        refusal(ErrorCode::InvalidRequest, "it has been shut down".into())
                    }
                    ("initialize", None) => {
                        workspace = Some(Workspace::new(&params));
                        Response::new_ok(id, capabilities())
                    }
                    (_, None) => {
                        refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first".into())
                    }
                    ("shutdown", _) => {
                        is_shut_down = true;
                        Response::new_ok(id, ())
                    }
                    (_, Some(workspace)) => match handler(&method)
                        .map(|handler| guarded(|| handler(workspace, &params)))
                    {
                        Some(Ok(result)) => Response::new_ok(id, result),
                        Some(Err(why)) => refusal(ErrorCode::RequestFailed, why),
                        None => {
                            refusal(ErrorCode::MethodNotFound, format!("`{method}` is not offered"))
                        }
                    },
                };
                Message::from(response).write(&mut out)?;
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                return if is_shut_down { Ok(()) } else { Err(Error::Reported) };
            }
            Message::Notification(Notification { method, params }) => {
                workspace.iter_mut().for_each(|workspace| workspace.notice(&method, &params));
            }
            Message::Response(_) => {}
        }
    }
}

fn handler(method: &str) -> Option<fn(&mut Workspace, &Value) -> Answer> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => complete::complete,
        "signatureHelp" => calls::signature_help,
        "hover" => describe::hover,
        "definition" => navigate::definition,
        "references" => navigate::references,
        "prepareRename" => navigate::prepare_rename,
        "rename" => navigate::rename,
        "documentSymbol" => navigate::outline,
        "formatting" => report::formatting,
        "codeAction" => report::quick_fixes,
        _ => return None,
    })
}

/// A fault of ours costs one answer, and not the editor's server.
fn guarded(answer: impl FnOnce() -> Answer) -> Answer {
    catch_unwind(AssertUnwindSafe(|| posec_lang::deeper(answer)))
        .unwrap_or_else(|_| Err("posec has a bug here".into()))
}
