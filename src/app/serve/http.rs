//! Requests and replies: who may ask, and the headers that every answer carries.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tiny_http::{Header, Request, Response};

use crate::base::diag::{Diagnostic, Error};

/// The policy of everything but the pages: it loads nothing, runs nothing and stands in no frame.
const INERT: &str = "default-src 'none'; frame-ancestors 'none'; sandbox";

/// An answer to a request.
pub struct Reply {
    status: u16,
    headers: Vec<Header>,
    body: Vec<u8>,
}

/// Why a request was not met, in words for the user.
#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub message: String,
}

pub type Answer<T = Reply> = Result<T, Refusal>;

pub fn refusal(status: u16, message: impl Into<String>) -> Refusal {
    Refusal { status, message: message.into() }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        refusal(422, error.to_string())
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Error::from(diagnostic).into()
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal { status, message }: Refusal) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", message) }
    }
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into() }
            .with("Content-Type", media_type)
            .with("Content-Security-Policy", INERT)
            .with("Cache-Control", "no-store")
            .with("Cross-Origin-Opener-Policy", "same-origin")
            .with("Cross-Origin-Resource-Policy", "same-origin")
            .with("Referrer-Policy", "same-origin")
            .with("X-Content-Type-Options", "nosniff")
    }

    pub fn json(value: serde_json::Value) -> Answer {
        Ok(Self::new("application/json", value.to_string()))
    }

    pub fn redirect(location: String) -> Self {
        Self::from(refusal(307, "")).with("Location", location)
    }

    /// Sets a header. Any of the user's text in `value` must be [`escaped`].
    pub fn with(mut self, name: &'static str, value: impl AsRef<str>) -> Self {
        self.headers.retain(|header| !header.field.equiv(name));
        self.headers.extend(Header::from_bytes(name, value.as_ref()));
        self
    }

    pub fn send(self, request: Request) {
        let response = Response::from_data(self.body).with_status_code(self.status).with_chunked_threshold(usize::MAX);
        // A client that has gone needs no answer.
        let _ = request.respond(self.headers.into_iter().fold(response, Response::with_header));
    }
}

/// `text` as it may stand in a URL or a header.
pub fn escaped(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The fields of a query or a posted form.
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn need(&self, name: &str) -> Answer<&str> {
        self.get(name).ok_or_else(|| refusal(400, format!("the request has no `{name}`")))
    }

    /// A field that is written in JSON, such as a number or a list of numbers.
    pub fn value<T: serde::de::DeserializeOwned>(&self, name: &str) -> Answer<T> {
        let text = self.get(name).unwrap_or("null");
        serde_json::from_str(text).map_err(|fault| refusal(400, format!("the request's `{name}` is wrong: {fault}")))
    }
}

/// Refuses all but the studio's own pages, an address that the user typed, and programs that are not browsers.
pub fn check_sender(headers: &[Header], port: u16) -> Answer<()> {
    let values = |name| headers.iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str());
    // Browsers leave out the port that goes without saying.
    let port = if port == 80 { String::new() } else { format!(":{port}") };
    let host = values("Host").collect::<Vec<_>>().join(",").to_ascii_lowercase();
    let origin = format!("http://{host}");
    let ours = matches!(host.strip_suffix(&port), Some("127.0.0.1" | "localhost"))
        && values("Origin").all(|value| value == origin)
        && values("Referer").all(|value| value.strip_prefix(&origin).is_some_and(|path| path.starts_with('/')))
        && values("Sec-Fetch-Site").all(|value| matches!(value, "same-origin" | "none"));
    let advice = format!("Undula answers its own pages only. Type http://127.0.0.1{port}/ into the address bar.");
    if ours { Ok(()) } else { Err(refusal(403, advice)) }
}

/// The media type of one of the page's or a library's files.
pub fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("lsys") => "text/plain; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}
