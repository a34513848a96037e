//! Messages on the wire. lsp-server's own reader takes as much memory as a header asks for, and ends at bad JSON.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::sync::Mutex;

use lsp_server::{ErrorCode, Message, Notification};
use lsp_types::{PublishDiagnosticsParams, Uri, notification};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::diag::Diagnostic;
use crate::base::limits::{Limit, Limits};
use crate::base::lock::lock;

/// The most bytes in all the headers of a message.
const LONGEST_HEAD: u64 = 4096;

/// What no URI may hold, though some editors leave it in a file's name.
const STRAY: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub enum Incoming {
    Message(Message),
    /// A body that is no message, and why.
    Garbled(String),
    /// A body that was passed over unread.
    TooLarge(Diagnostic),
}

/// The next message, unless the stream has ended. After a fault in the headers there is no telling where one starts.
pub fn read(input: &mut impl BufRead, limits: &Limits) -> io::Result<Option<Incoming>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let length = content_length(input)?;
    let (mut body, mut bytes) = (input.take(length), Vec::new());
    let within = limits.check(Limit::MessageSize, length as f64, "check that the file is a grammar");
    let read = if within.is_ok() { io::copy(&mut body, &mut bytes)? } else { io::copy(&mut body, &mut io::sink())? };
    if read < length {
        return Err(io::Error::new(ErrorKind::UnexpectedEof, "it is shorter than its `Content-Length`"));
    }
    Ok(Some(match within.map(|()| message(&bytes)) {
        Ok(Ok(message)) => Incoming::Message(message),
        Ok(Err(fault)) => Incoming::Garbled(format!("this is no JSON-RPC message: {fault}")),
        Err(fault) => Incoming::TooLarge(fault),
    }))
}

fn content_length(input: &mut impl BufRead) -> io::Result<u64> {
    let mut length = None;
    for line in input.take(LONGEST_HEAD).lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => return length.ok_or_else(|| io::Error::new(ErrorKind::InvalidData, "it has no `Content-Length`")),
        }
    }
    Err(io::Error::new(ErrorKind::InvalidData, "its headers do not end"))
}

fn message(bytes: &[u8]) -> serde_json::Result<Message> {
    let mut value: Value = serde_json::from_slice(bytes)?;
    if let Some(Value::String(uri)) = value.pointer_mut("/params/textDocument/uri") {
        *uri = utf8_percent_encode(uri, STRAY).to_string();
    }
    serde_json::from_value(value)
}

/// The stream to the editor, which both threads write to. An editor that has gone needs no answer.
pub struct Outbox<'a>(Mutex<&'a mut (dyn Write + Send)>);

impl<'a> Outbox<'a> {
    pub fn new(output: &'a mut (dyn Write + Send)) -> Self {
        Self(Mutex::new(output))
    }

    pub fn send(&self, message: impl Into<Message>) {
        let _ = message.into().write(&mut *lock(&self.0));
    }

    pub fn notify<N: notification::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    pub fn publish(&self, uri: &Uri, diagnostics: Vec<lsp_types::Diagnostic>, version: Option<i32>) {
        self.notify::<notification::PublishDiagnostics>(PublishDiagnosticsParams::new(
            uri.clone(),
            diagnostics,
            version,
        ));
    }

    /// Answers a message whose id is not known, which a [`Message`] cannot say.
    pub fn refuse(&self, code: ErrorCode, message: &str) {
        let body = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code as i32, "message": message } });
        let (body, mut output) = (body.to_string(), lock(&self.0));
        let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
    }
}
