//! Takes requests from tiny_http, and answers each on a thread of its own.

use std::io::Read;
use std::net::TcpListener;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use tiny_http::Request;

use super::builds::Build;
use super::http::{self, Answer, Fields, Reply, refusal};
use super::relay::{self, Exchange, Relay, listen};
use super::studio::Studio;
use crate::base::job::Job;
use crate::base::limits::grouped;

/// How long to leave a process that is out of file descriptors before starting tiny_http again.
const RESTART: Duration = Duration::from_millis(100);

/// Answers the clients of `listener` for ever.
pub fn serve(listener: &TcpListener, studio: &Studio) -> io::Result<()> {
    let inner = relay::without_delay(listen(0)?)?;
    let (relay, capacity, address) = (&Relay::default(), relay::capacity(listener), inner.local_addr()?);
    thread::scope(|scope| {
        scope.spawn(move || relay.run(listener, capacity, address));
        scope.spawn(|| studio.sessions.sweep());
        loop {
            // tiny_http gives up listening when the process runs out of file descriptors.
            if let Ok(Ok(server)) = inner.try_clone().map(|inner| tiny_http::Server::from_listener(inner, None)) {
                for request in server.incoming_requests() {
                    let exchange = request.remote_addr().and_then(|address| relay.exchange(address));
                    // With no thread to be had, the request is dropped, and tiny_http answers 500.
                    let _ = thread::Builder::new().spawn_scoped(scope, move || respond(studio, request, exchange));
                }
            }
            relay.close_all();
            thread::sleep(RESTART);
        }
    })
}

fn respond(studio: &Studio, mut request: Request, exchange: Option<Exchange>) {
    let outcome = catch_unwind(AssertUnwindSafe(|| answer(studio, &mut request, exchange.as_ref())));
    let answer = outcome.unwrap_or_else(|_| Err(refusal(500, "Undula has a bug here; its terminal says more")));
    answer.unwrap_or_else(Reply::from).send(request);
}

fn answer(studio: &Studio, request: &mut Request, exchange: Option<&Exchange>) -> Answer {
    http::check_sender(request.headers(), studio.port)?;
    let exchange = exchange.ok_or_else(|| refusal(403, format!("the studio is on port {}", studio.port)))?;
    let url = request.url().to_owned();
    let (path, query) = url.split_once('?').unwrap_or((&url, ""));
    let query = Fields::parse(query.as_bytes());
    let body = body(request, studio.largest_body(path, &query)?)?;
    let job =
        Job::new(studio.config.limits.clone()).with_cache(studio.cache.clone(), query.get("draft") == Some("true"));
    let build = Arc::new(Build::new(query.get("build"), job));
    exchange.attach(&build);
    studio.answer(request.method(), path, &query, &body, &build)
}

/// A request's whole body, if it has no more than `most` bytes. Half of a text must never be saved over the whole.
fn body(request: &mut Request, most: u64) -> Answer<Vec<u8>> {
    // tiny_http does not tell a body that ends inside a chunk from a whole one.
    if request.headers().iter().any(|header| header.field.equiv("Transfer-Encoding")) {
        return Err(refusal(411, "the request must give its `Content-Length`"));
    }
    let (length, mut body) = (request.body_length().unwrap_or(0) as u64, Vec::new());
    if length > most {
        return Err(refusal(413, format!("this is larger than the {} bytes allowed", grouped(most as f64))));
    }
    match request.as_reader().take(length).read_to_end(&mut body) {
        Ok(read) if read as u64 == length => Ok(body),
        _ => Err(refusal(400, "the request's body is shorter than its `Content-Length`")),
    }
}
