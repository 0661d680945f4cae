//! The development server. It listens on loopback only, answers only requests that name this machine, and gives
//! nothing from outside the output folder.

mod files;
mod inject;
mod response;
mod site;
mod version;

use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::TokioIo;

use self::inject::CLIENT;
use self::response::{HttpRequest, Response, text, whole};
pub use self::site::Server;
use crate::{Diagnostic, Result};

/// Without a port, the first free one of these is taken.
const PORTS: std::ops::Range<u16> = 8000..8100;
/// The bytes that a connection may hold, of a request or of an answer that its client has not read yet.
const LARGEST_BUFFER: usize = 128 << 10;

/// Where the client asks for changes.
const NEWS: &str = "/.aigrette/news";

/// The parts of the client share one scope, and add nothing to the page's.
const CLIENT_SOURCE: &str = concat!(
    "(() => {\n\"use strict\";\n",
    include_str!("../client/overlay.js"),
    include_str!("../client/phaser.js"),
    include_str!("../client/pixi.js"),
    include_str!("../client/main.js"),
    "})();\n"
);

/// Serves the folder `root` of the output.
pub fn start(port: Option<u16>, out: &Path, root: &str) -> Result<Arc<Server>> {
    let listener = listen(port)?;
    let site = Arc::new(Server::new(format!("http://{}/", listener.local_addr()?), out, root));
    spawn(listener, site.clone())
        .map_err(|error| Diagnostic::error(format!("cannot start the server: {error}")).help("run again"))?;
    Ok(site)
}

fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match port {
        Some(port) => bind(port),
        None => PORTS.map(bind).find(Result::is_ok).unwrap_or_else(|| Err(ErrorKind::AddrInUse.into())),
    };
    listener.map_err(|error| {
        Diagnostic::error(format!("cannot serve on port {}: {error}", port.unwrap_or(PORTS.start)))
            .help("give `--serve` another port, or 0 for any free one")
    })
}

/// Answers on a thread of its own for as long as the process lives.
fn spawn(listener: TcpListener, site: Arc<Server>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(4).build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let accept = async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Too many files are open.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let (_, site) = (stream.set_nodelay(true), site.clone());
            let service = service_fn(move |request| answer(request, site.clone()));
            tokio::spawn(
                http1::Builder::new().max_buf_size(LARGEST_BUFFER).serve_connection(TokioIo::new(stream), service),
            );
        }
    };
    std::thread::Builder::new().name("server".to_owned()).spawn(move || runtime.block_on(accept)).map(drop)
}

async fn answer(request: HttpRequest, site: Arc<Server>) -> Result<Response, Infallible> {
    let mut response = if !names_this_machine(&request) {
        text(StatusCode::FORBIDDEN, "This server answers only to localhost and 127.0.0.1.\n")
    } else if ![Method::GET, Method::HEAD].contains(request.method()) {
        let mut response = text(StatusCode::METHOD_NOT_ALLOWED, "This server only gives files.\n");
        response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
        response
    } else {
        match request.uri().path() {
            CLIENT => whole(StatusCode::OK, "text/javascript; charset=utf-8", CLIENT_SOURCE),
            NEWS => {
                let news = site.news(request.uri().query().unwrap_or_default()).await;
                whole(StatusCode::OK, "application/json", news.to_string())
            }
            _ => files::answer(&request, &site).await,
        }
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

/// A site on the internet can point its own name at loopback, and would then be allowed to read what we answer. Any
/// port will do, since ports get forwarded.
fn names_this_machine(request: &HttpRequest) -> bool {
    let is_local = |authority: &Authority| {
        let host = authority.host().to_ascii_lowercase();
        !authority.as_str().contains('@')
            && (["localhost", "127.0.0.1", "[::1]"].contains(&&*host) || host.ends_with(".localhost"))
    };
    let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().collect();
    matches!(hosts[..], [host] if Authority::try_from(host.as_bytes()).is_ok_and(|host| is_local(&host)))
        && request.uri().authority().is_none_or(is_local)
}
