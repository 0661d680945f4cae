//! What the servers of `watch` and `verify` share.

mod files;
mod response;

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::time::Duration;

use hyper::header;
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;

pub use self::files::{open, requested_file, send};
pub use self::response::{HttpRequest, Response, text, whole};

/// The bytes that a connection may hold, of a request or of an answer that its client has not read yet.
const LARGEST_BUFFER: usize = 128 << 10;

/// Answers on a thread of its own for as long as the process lives.
pub fn spawn<A: Future<Output = Response> + Send + 'static>(
    listener: TcpListener,
    answer: impl Fn(HttpRequest) -> A + Clone + Send + 'static,
) -> io::Result<()> {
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
            let (_, answer) = (stream.set_nodelay(true), answer.clone());
            let service = service_fn(move |request| {
                let response = answer(request);
                async { Ok::<_, Infallible>(response.await) }
            });
            tokio::spawn(
                http1::Builder::new().max_buf_size(LARGEST_BUFFER).serve_connection(TokioIo::new(stream), service),
            );
        }
    };
    std::thread::Builder::new().name("server".to_owned()).spawn(move || runtime.block_on(accept)).map(drop)
}

/// A site on the internet can point its own name at loopback, and would then be allowed to read what we answer. Any
/// port will do, since ports get forwarded.
pub fn names_this_machine(request: &HttpRequest) -> bool {
    let is_local = |authority: &Authority| {
        let host = authority.host().to_ascii_lowercase();
        !authority.as_str().contains('@')
            && (["localhost", "127.0.0.1", "[::1]"].contains(&&*host) || host.ends_with(".localhost"))
    };
    let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().collect();
    matches!(hosts[..], [host] if Authority::try_from(host.as_bytes()).is_ok_and(|host| is_local(&host)))
        && request.uri().authority().is_none_or(is_local)
}
