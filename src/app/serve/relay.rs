//! A relay between the studio's port and tiny_http, which listens on another.
//!
//! tiny_http keeps its sockets to itself. It has no cap on connections, heads or waiting requests, drops a request whose
//! head is not ASCII, and does not tell when a client has gone. The relay holds the clients' sockets, and sees to these.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
#[cfg(unix)]
use std::os::fd::OwnedFd as Socket;
#[cfg(windows)]
use std::os::windows::io::OwnedSocket as Socket;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, percent_encode};

use super::builds::Build;
use crate::base::lock::lock;

/// Connections that are open at once.
const CONNECTIONS: usize = 128;

/// File descriptors that a connection takes: two here, and two in tiny_http.
const DESCRIPTORS: usize = 4;

/// File descriptors that are kept back for builds and files.
const SPARE: usize = 96;

/// Bytes in a request's head: twice what Chromium will send.
const LARGEST_HEAD: u64 = 512 << 10;

/// Bytes that are passed on at a time.
const BUFFER: usize = 64 << 10;

/// Bytes of stack for a thread that only copies.
const STACK: usize = 256 << 10;

/// How long a connection is safe from being closed to make room, after it opened or was last answered.
const GRACE: Duration = Duration::from_millis(500);

/// How long to wait before looking for room again.
const PAUSE: Duration = Duration::from_millis(10);

/// The open connections.
#[derive(Default)]
pub struct Relay(Mutex<Vec<Weak<Connection>>>);

/// A client's socket, and the one to tiny_http that stands for it.
struct Connection {
    client: TcpStream,
    server: TcpStream,
    /// Where tiny_http sees its requests come from.
    address: SocketAddr,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// When the connection opened, or its last answer was sent.
    answered: Instant,
    /// Whether a request has been passed on and not yet answered.
    busy: bool,
    build: Option<Arc<Build>>,
    gone: bool,
}

/// A request's hold on its connection. The next request is passed on when this is dropped.
pub struct Exchange(Arc<Connection>);

impl Exchange {
    /// Has `build` cancelled when the client goes, or now if it has gone.
    pub fn attach(&self, build: &Arc<Build>) {
        self.0.update(|state| state.build = Some(build.clone()));
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.0.update(|state| (state.answered, state.busy, state.build) = (Instant::now(), false, None));
    }
}

/// Makes the connections that `listener` accepts send at once. tiny_http writes a reply's head and body apart, and the
/// body would wait 40 ms for the head to be acknowledged.
pub fn without_delay(listener: TcpListener) -> io::Result<TcpListener> {
    let socket = TcpStream::from(Socket::from(listener));
    socket.set_nodelay(true)?;
    Ok(Socket::from(socket).into())
}

/// How many connections this process can afford. Some systems give it only 256 file descriptors.
pub fn capacity(listener: &TcpListener) -> usize {
    let free: Vec<_> = (0..DESCRIPTORS * CONNECTIONS + SPARE).map_while(|_| listener.try_clone().ok()).collect();
    (free.len().saturating_sub(SPARE) / DESCRIPTORS).max(8)
}

impl Relay {
    /// Relays each connection of `listener` to `server`, for ever.
    pub fn run(&self, listener: &TcpListener, capacity: usize, server: SocketAddr) {
        for client in listener.incoming() {
            self.make_room(capacity);
            if client.and_then(|client| self.connect(client, server)).is_err() {
                // Most likely the process is out of descriptors or threads.
                let open = self.open().len();
                self.make_room(open.max(1));
                thread::sleep(PAUSE);
            }
        }
    }

    /// The exchange of a request that tiny_http had from `address`, if it came through the relay.
    pub fn exchange(&self, address: &SocketAddr) -> Option<Exchange> {
        self.open().into_iter().rfind(|connection| connection.address == *address).map(Exchange)
    }

    pub fn close_all(&self) {
        self.open().iter().for_each(|connection| connection.close());
    }

    fn open(&self) -> Vec<Arc<Connection>> {
        let mut connections = lock(&self.0);
        connections.retain(|connection| connection.strong_count() > 0);
        connections.iter().filter_map(Weak::upgrade).collect()
    }

    /// Waits until fewer than `most` connections are open, and closes those that have gone longest without an answer.
    fn make_room(&self, most: usize) {
        loop {
            let open = self.open();
            if open.len() < most {
                return;
            }
            let stalest = open.into_iter().min_by_key(|connection| lock(&connection.state).answered);
            match stalest.filter(|connection| lock(&connection.state).answered.elapsed() > GRACE) {
                Some(stale) => {
                    stale.close();
                    lock(&self.0).retain(|connection| connection.as_ptr() != Arc::as_ptr(&stale));
                }
                None => thread::sleep(PAUSE),
            }
        }
    }

    fn connect(&self, client: TcpStream, server: SocketAddr) -> io::Result<()> {
        let server = TcpStream::connect(server)?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let state = Mutex::new(State { answered: Instant::now(), busy: false, build: None, gone: false });
        let address = server.local_addr()?;
        let connection = Arc::new(Connection { client, server, address, state, changed: Condvar::new() });
        lock(&self.0).push(Arc::downgrade(&connection));
        for direction in [Connection::pass_requests, Connection::pass_replies] {
            let shared = connection.clone();
            let started = thread::Builder::new().stack_size(STACK).spawn(move || direction(&shared));
            started.inspect_err(|_| connection.close())?;
        }
        Ok(())
    }
}

impl Connection {
    fn pass_requests(&self) {
        match self.pass_each_request() {
            // A page that closes may have sent its unsaved text last, so tiny_http is left to finish with what it has.
            Ok(()) => self.update(|state| state.gone = true),
            Err(_) => self.close(),
        }
        let _ = self.server.shutdown(Shutdown::Write);
    }

    /// Passes on one request at a time, until the client sends no more.
    fn pass_each_request(&self) -> io::Result<()> {
        let (mut client, mut server) = (BufReader::with_capacity(BUFFER, &self.client), &self.server);
        while let Some(head) = read_head(&mut client)? {
            let waited = self.changed.wait_while(lock(&self.state), |state| state.busy && !state.gone);
            waited.unwrap_or_else(PoisonError::into_inner).busy = true;
            server.write_all(head.as_bytes())?;
            let Some(length) = body_length(&head) else {
                // It will be refused, and there is no telling where the next starts.
                server.shutdown(Shutdown::Write)?;
                return io::copy(&mut client, &mut io::sink()).map(drop);
            };
            io::copy(&mut client.by_ref().take(length), &mut server)?;
        }
        Ok(())
    }

    fn pass_replies(&self) {
        let _ = io::copy(&mut BufReader::with_capacity(BUFFER, &self.server), &mut &self.client);
        self.close();
    }

    fn close(&self) {
        for stream in [&self.client, &self.server] {
            let _ = stream.shutdown(Shutdown::Both);
        }
        self.update(|state| state.gone = true);
    }

    /// Changes the state, and cancels a build that no one waits for.
    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if let (true, Some(build)) = (state.gone, &state.build) {
            build.job.cancel();
        }
        self.changed.notify_all();
    }
}

/// The next request's head, with each byte that is not ASCII written as `%XX`. There is none if the input ends first.
fn read_head(client: &mut impl BufRead) -> io::Result<Option<String>> {
    let (mut client, mut head) = (client.take(LARGEST_HEAD), String::new());
    while !head.ends_with("\r\n\r\n") {
        let mut line = Vec::new();
        client.read_until(b'\n', &mut line)?;
        let Some(line) = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")) else {
            return if client.limit() == 0 { Err(io::ErrorKind::QuotaExceeded.into()) } else { Ok(None) };
        };
        head.extend(percent_encode(line, &AsciiSet::EMPTY));
        // Blank lines before a request mean nothing.
        head += if head.is_empty() { "" } else { "\r\n" };
    }
    Ok(Some(head))
}

/// How many bytes follow `head`, if it says. tiny_http refuses a head that gives two lengths, and reads no further.
fn body_length(head: &str) -> Option<u64> {
    let headers = head.lines().skip(1).filter_map(|line| line.trim().split_once(':'));
    let value = |name| headers.clone().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, it)| it.trim());
    value("Content-Length").unwrap_or("0").parse().ok().filter(|_| value("Transfer-Encoding").is_none())
}

pub fn listen(port: u16) -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
}
