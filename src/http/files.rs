//! Gives a file of a folder, whole or in part.

use std::io::{self, ErrorKind, SeekFrom};
use std::ops::Range;
use std::path::Path;

use http_body_util::BodyExt;
use http_body_util::channel::Channel;
use hyper::{Method, StatusCode, header};
use percent_encoding::percent_decode_str;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt};

use super::response::{HttpRequest, Response};
use crate::ProjectPath;
use crate::plugins::media::content_type;

/// A client that stops reading holds a few of these in memory.
const PIECE: u64 = 64 << 10;

/// `None` for a path that leaves the folder.
pub fn requested_file(request: &HttpRequest) -> Option<ProjectPath> {
    let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
    let index = if path.ends_with('/') { "index.html" } else { "" };
    ProjectPath::new(&format!(".{path}{index}")).ok()
}

/// `None` for a folder. A symbolic link that leads out of the folder is not followed.
pub async fn open(path: &ProjectPath, folder: &Path) -> io::Result<Option<File>> {
    let real = tokio::fs::canonicalize(path.under(folder)).await?;
    match tokio::fs::metadata(&real).await? {
        found if found.is_dir() && real.starts_with(folder) => Ok(None),
        found if found.is_file() && real.starts_with(folder) => File::open(real).await.map(Some),
        _ => Err(ErrorKind::NotFound.into()),
    }
}

pub async fn send(mut file: File, path: &ProjectPath, request: &HttpRequest) -> io::Result<Response> {
    let size = file.metadata().await?.len();
    let response = hyper::Response::builder().header(header::ACCEPT_RANGES, "bytes");
    let (response, range) = match wanted_range(request, size) {
        None => (response, 0..size),
        Some(range) if range.is_empty() => (
            response.status(StatusCode::RANGE_NOT_SATISFIABLE).header(header::CONTENT_RANGE, format!("bytes */{size}")),
            range,
        ),
        Some(range) => {
            let span = format!("bytes {}-{}/{size}", range.start, range.end - 1);
            (response.status(StatusCode::PARTIAL_CONTENT).header(header::CONTENT_RANGE, span), range)
        }
    };
    let (mut sender, body) = Channel::new(2);
    let response =
        response.header(header::CONTENT_TYPE, kind(path)).header(header::CONTENT_LENGTH, range.end - range.start);
    if request.method() == Method::GET {
        file.seek(SeekFrom::Start(range.start)).await?;
        tokio::spawn(async move {
            for start in range.clone().step_by(PIECE as usize) {
                let mut piece = vec![0; PIECE.min(range.end - start) as usize];
                if file.read_exact(&mut piece).await.is_err() || sender.send_data(piece.into()).await.is_err() {
                    break;
                }
            }
        });
    }
    response.body(body.boxed()).map_err(io::Error::other)
}

/// The one range that the request asks for, which is empty if the file has no such bytes. A header that is malformed
/// or lists several is ignored, as is one that depends on a validator, since we give none.
fn wanted_range(request: &HttpRequest, size: u64) -> Option<Range<u64>> {
    let header = request.headers().get(header::RANGE).filter(|_| !request.headers().contains_key(header::IF_RANGE))?;
    let ranges =
        http_range_header::parse_range_header(header.to_str().ok()?).ok().filter(|ranges| ranges.len() == 1)?;
    ranges.validate(size).map_or(Some(0..0), |ranges| ranges.first().map(|range| *range.start()..range.end() + 1))
}

fn kind(path: &ProjectPath) -> &'static str {
    // So that a descriptor with names in any script can be read in the browser.
    if path.has_extension(&["atlas", "fnt", "pct"]) { "text/plain; charset=utf-8" } else { content_type(path) }
}
