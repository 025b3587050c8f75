//! The studio's HTTP. Any page in the browser can reach a port on this machine, so each request must have our token, our own host, and
//! no other origin.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;
use tungstenite::WebSocket;
use tungstenite::protocol::{Role, WebSocketConfig};

use super::project::Project;
use super::session;
use crate::error::Error;
use crate::script::Play;
use crate::text::Text;

const MOST_CONNECTIONS: usize = 64;
/// In bytes, for a request's head and for a message from the page.
const LONGEST_REQUEST: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

const SAFETY: &str = "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\nConnection: close\r\n\
    Content-Security-Policy: default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n";

macro_rules! page {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = page![
    "index.html",
    "style.css",
    "main.js",
    "dom.js",
    "link.js",
    "camera.js",
    "gl.js",
    "shaders.js",
    "props.js",
    "view.js",
    "controls.js",
    "steering.js",
    "machines.js",
    "inspector.js",
    "source.js",
    "rewind.js",
    "timeline.js",
    "tracks.js",
    "crowd.js",
    "header.js",
    "layout.js",
    "overlay.js",
    "panels.js"
];

pub struct Server {
    port: u16,
    token: String,
    project: Project,
    play: Play,
    connections: AtomicUsize,
}

enum Reply {
    /// A status, a media type and a body.
    Text(&'static str, &'static str, String),
    /// With the key of the handshake.
    Socket(String),
}

fn refusal(status: &'static str, why: &str) -> Reply {
    Reply::Text(status, "text/plain", format!("{why}\n"))
}

impl Server {
    pub fn new(port: u16, project: Project, play: Play) -> Result<Self, Error> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|cause| Error::Files(format!("cannot make a token: {cause}")))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        Ok(Self { port, token, project, play, connections: AtomicUsize::new(0) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub fn serve(&self, listener: &TcpListener) {
        /// Gives a connection's place back, also on a panic.
        struct Place<'a>(&'a AtomicUsize);
        impl Drop for Place<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        std::thread::scope(|scope| {
            for stream in listener.incoming().flatten() {
                let (others, place) =
                    (self.connections.fetch_add(1, Relaxed), Place(&self.connections));
                if others < MOST_CONNECTIONS {
                    // A connection that breaks is only the end of that connection.
                    scope.spawn(move || {
                        (posec_lang::deeper(|| self.converse(stream)).is_ok(), drop(place))
                    });
                }
            }
        });
    }

    fn converse(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let (start, mut head, mut chunk) = (Instant::now(), Vec::new(), [0; 4096]);
        let reply = loop {
            stream.set_read_timeout(Some(PATIENCE.saturating_sub(start.elapsed())))?;
            match stream.read(&mut chunk)? {
                0 => return Ok(()),
                count => head.extend(&chunk[..count]),
            }
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&head) {
                Ok(status) if status.is_complete() => break self.reply(&request),
                Ok(_) if head.len() < LONGEST_REQUEST => {}
                _ => {
                    break refusal(
                        "400 Bad Request",
                        "This is not a request that the studio understands.",
                    );
                }
            }
        };
        match reply {
            Reply::Text(status, kind, body) => {
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}",
                    body.len()
                );
                stream.write_all(format!("{head}\r\n{SAFETY}\r\n{body}").as_bytes())
            }
            Reply::Socket(key) => {
                let head =
                    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade";
                stream.write_all(
                    format!("{head}\r\nSec-WebSocket-Accept: {key}\r\n\r\n").as_bytes(),
                )?;
                let limits = WebSocketConfig::default()
                    .max_message_size(Some(LONGEST_REQUEST))
                    .max_frame_size(Some(LONGEST_REQUEST));
                session::serve(
                    WebSocket::from_raw_socket(stream, Role::Server, Some(limits)),
                    &self.project,
                    &self.play,
                )
            }
        }
    }

    fn reply(&self, request: &httparse::Request) -> Reply {
        let header = |name: &str| -> Vec<&[u8]> {
            request
                .headers
                .iter()
                .filter(|header| header.name.eq_ignore_ascii_case(name))
                .map(|header| header.value)
                .collect()
        };
        let (hosts, origins) = (header("Host"), header("Origin"));
        let own = ["127.0.0.1", "localhost"].map(|name| {
            if self.port == 80 { name.into() } else { format!("{name}:{}", self.port) }
        });
        let Some(host) = own.iter().find(|own| hosts == [own.as_bytes()]) else {
            return refusal(
                "403 Forbidden",
                "The studio answers only to the address that it printed.",
            );
        };
        if origins.iter().any(|&origin| origin != format!("http://{host}").as_bytes()) {
            return refusal("403 Forbidden", "The studio answers only to its own page.");
        }
        let target = request.path.unwrap_or_default().trim_start_matches('/');
        let (token, path) = target.split_once('/').unwrap_or((target, "?"));
        // Every byte is compared, so that the time taken tells nothing.
        let difference = token
            .bytes()
            .zip(self.token.bytes())
            .fold(token.len() ^ self.token.len(), |all, (a, b)| all | usize::from(a ^ b));
        if difference != 0 || path == "?" {
            return refusal(
                "403 Forbidden",
                "Open the whole address that `posec studio` printed. It is new each time.",
            );
        } else if request.method != Some("GET") {
            return refusal("405 Method Not Allowed", "The studio takes only GET.");
        }
        match (path, &header("Sec-WebSocket-Key")[..]) {
            ("socket", [key]) if !origins.is_empty() => {
                Reply::Socket(tungstenite::handshake::derive_accept_key(key))
            }
            ("socket", _) => refusal("403 Forbidden", "This is for the studio's own page."),
            _ if let Some(name) = path.strip_prefix("source?file=") => {
                self.source(&percent_decode_str(name).decode_utf8_lossy())
            }
            _ => {
                let name = if path.is_empty() { "index.html" } else { path };
                let kinds =
                    [(".html", "text/html"), (".css", "text/css"), (".js", "text/javascript")];
                match PAGE
                    .iter()
                    .find(|file| file.0 == name)
                    .zip(kinds.iter().find(|kind| name.ends_with(kind.0)))
                {
                    Some((file, kind)) => Reply::Text("200 OK", kind.1, file.1.into()),
                    None => refusal("404 Not Found", "The studio has no such page."),
                }
            }
        }
    }

    fn source(&self, name: &str) -> Reply {
        let library = posec_stdlib::text(name).map(str::to_owned);
        match library.or_else(|| Some(Text::read(&self.project.find(name)?).ok()?.text)) {
            Some(text) => Reply::Text("200 OK", "text/plain", text),
            None => refusal(
                "403 Forbidden",
                "That is not one of this project's scripts. `--project FOLDER` widens the project.",
            ),
        }
    }
}
