//! The development server. It listens on loopback only, answers only requests that name this machine, and gives
//! nothing from outside the output folder.

mod files;
mod inject;
mod site;
mod version;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use hyper::header::{self, HeaderValue};
use hyper::{Method, StatusCode};

use self::inject::CLIENT;
pub use self::site::Server;
use crate::http::{self, HttpRequest, Response, names_this_machine, text, whole};
use crate::{Diagnostic, Result};

/// Without a port, the first free one of these is taken.
const PORTS: std::ops::Range<u16> = 8000..8100;
/// Where the client asks for changes.
const NEWS: &str = "/.aigrette/news";

/// The parts of the client share one scope, and add nothing to the page's.
const CLIENT_SOURCE: &str = concat!(
    "(() => {\n\"use strict\";\n",
    include_str!("../client/overlay.js"),
    include_str!("../client/engines.js"),
    include_str!("../client/egret-sheets.js"),
    include_str!("../client/egret.js"),
    include_str!("../client/phaser.js"),
    include_str!("../client/pixi.js"),
    include_str!("../client/main.js"),
    "})();\n"
);

/// Serves the folder `root` of the output.
pub fn start(port: Option<u16>, out: &Path, root: &str) -> Result<Arc<Server>> {
    let listener = listen(port)?;
    let site = Arc::new(Server::new(format!("http://{}/", listener.local_addr()?), out, root));
    let served = site.clone();
    http::spawn(listener, move |request| answer(request, served.clone()))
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

async fn answer(request: HttpRequest, site: Arc<Server>) -> Response {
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
    response
}
