//! `undula lsp`: the Language Server Protocol, over two streams.
//!
//! One thread reads messages and answers them from [`ide`](crate::language::ide), which takes no build. Another builds
//! the open grammars for their errors.

mod checker;
mod faults;
mod features;
mod lines;
mod transport;
mod workspace;

use std::io::{self, BufRead, Write};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notes, Notification as _};
use lsp_types::request::{self as requests, Request as _};
use lsp_types::{MessageType, ShowMessageParams, Uri};
use serde_json::{Value, json};

use crate::base::diag::{Diagnostic, Error, Result};
use checker::Checker;
use transport::{Incoming, Outbox};
pub use workspace::Config;
use workspace::{Refusal, Workspace};

/// Bytes of stack for a build, which is what the command's own thread has.
const STACK: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'a> {
    phase: Phase,
    workspace: Workspace,
    checker: &'a Checker,
    outbox: &'a Outbox<'a>,
}

/// Serves one editor, until it says `exit` or its stream ends.
pub fn serve(mut input: impl BufRead, mut output: impl Write + Send, config: Config) -> Result<()> {
    let (outbox, workspace) = (Outbox::new(&mut output), Workspace::new(config));
    let checker = Checker::new(workspace.clone());
    let unreadable = |fault: io::Error| {
        let fault = Diagnostic::error(format!("cannot read the editor's message: {fault}"));
        Error::from(fault.hint("`undula lsp` is for an editor to start; see docs/editors.md"))
    };
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || checker.run(&outbox)).map_err(unreadable)?;
        let _finish = checker.finish_on_drop();
        let mut server = Server { phase: Phase::Starting, workspace, checker: &checker, outbox: &outbox };
        while let Some(incoming) = transport::read(&mut input, &server.workspace.config.limits).map_err(unreadable)? {
            match incoming {
                Incoming::Message(Message::Request(request)) => server.answer(request),
                Incoming::Message(Message::Notification(note)) if note.method == notes::Exit::METHOD => {
                    checker.stop();
                    let early = Diagnostic::error("the editor said `exit` before `shutdown`");
                    return if server.phase == Phase::ShutDown { Ok(()) } else { Err(early.into()) };
                }
                Incoming::Message(Message::Notification(note)) => server.heed(note),
                Incoming::Message(Message::Response(_)) => {}
                Incoming::Garbled(why) => outbox.refuse(ErrorCode::ParseError, &why),
                Incoming::TooLarge(fault) => {
                    let why = Error::from(fault).to_string();
                    outbox.refuse(ErrorCode::InvalidRequest, &why);
                    server.complain(why);
                }
            }
        }
        Ok(())
    })
}

fn parse<P: serde::de::DeserializeOwned>(params: Value) -> Result<P, Refusal> {
    serde_json::from_value(params).map_err(|fault| (ErrorCode::InvalidParams, fault.to_string()))
}

impl Server<'_> {
    fn answer(&mut self, Request { id, method, params }: Request) {
        self.outbox.send(match self.result(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let workspace = &self.workspace;
        Ok(match (self.phase, method) {
            (Phase::Starting, requests::Initialize::METHOD) => {
                self.phase = Phase::Running;
                let about = json!({ "name": "undula", "version": env!("CARGO_PKG_VERSION") });
                json!({ "capabilities": features::capabilities(), "serverInfo": about })
            }
            (Phase::Starting, _) => return Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into())),
            (Phase::ShutDown, _) | (_, requests::Initialize::METHOD) => {
                return Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")));
            }
            (_, requests::Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                self.checker.stop();
                Value::Null
            }
            (_, requests::Completion::METHOD) => json!(workspace.complete(parse(params)?)?),
            (_, requests::HoverRequest::METHOD) => json!(workspace.hover(parse(params)?)?),
            (_, requests::GotoDefinition::METHOD) => json!(workspace.definitions(parse(params)?)?),
            (_, requests::References::METHOD) => json!(workspace.references(parse(params)?)?),
            (_, requests::PrepareRenameRequest::METHOD) => json!(workspace.prepare_rename(parse(params)?)?),
            (_, requests::Rename::METHOD) => json!(workspace.rename(parse(params)?)?),
            (_, requests::DocumentSymbolRequest::METHOD) => json!(workspace.outline(parse(params)?)?),
            (_, requests::DocumentColor::METHOD) => json!(workspace.swatches(parse(params)?)?),
            (_, requests::ColorPresentationRequest::METHOD) => json!(features::spellings(parse(params)?)),
            _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        })
    }

    fn heed(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Running
            && let Err((_, why)) = self.apply(&method, params)
        {
            self.complain(format!("`{method}` was not understood: {why}"));
        }
    }

    fn apply(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        let changed: Uri = match method {
            notes::DidOpenTextDocument::METHOD => {
                let opened = parse::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.open(&opened.uri, opened.version, &opened.text);
                opened.uri
            }
            notes::DidChangeTextDocument::METHOD => {
                let lsp_types::DidChangeTextDocumentParams { text_document, content_changes } = parse(params)?;
                self.workspace.change(&text_document.uri, text_document.version, content_changes)?;
                text_document.uri
            }
            notes::DidCloseTextDocument::METHOD => {
                let uri = parse::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.close(&uri);
                self.checker.update(&self.workspace, Some(&uri));
                self.outbox.publish(&uri, Vec::new(), None);
                return Ok(());
            }
            // What it includes may have changed on the disk.
            notes::DidSaveTextDocument::METHOD => {
                parse::<lsp_types::DidSaveTextDocumentParams>(params)?.text_document.uri
            }
            notes::DidChangeWatchedFiles::METHOD => {
                self.checker.update(&self.workspace, None);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.checker.update(&self.workspace, Some(&changed));
        Ok(())
    }

    fn complain(&self, message: String) {
        self.outbox.notify::<notes::ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
    }
}
