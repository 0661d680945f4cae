//! Gives the files of the output. A page gets the client on its way out, and stays as it is on disk.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use hyper::StatusCode;
use hyper::header::{self, HeaderValue};
use tokio::fs::File;
use tokio::io::AsyncReadExt;

use super::inject::with_client;
use super::site::Server;
use super::version::address;
use crate::ProjectPath;
use crate::http::{HttpRequest, Response, open, requested_file, send, text, whole};

const MISSING_PAGE: &str =
    "<!doctype html><meta charset=\"utf-8\"><title>Not found</title><p>The output has no such page.";

pub async fn answer(request: &HttpRequest, site: &Server) -> Response {
    // Taken before any file is read, so a page is never older than the version that it is said to have.
    let (folders, version) = site.present();
    let Some(path) = requested_file(request).filter(|path| !path.as_str().starts_with(".aigrette")) else {
        return text(StatusCode::NOT_FOUND, "The output has no such file.\n");
    };
    let is_page = path.is_page();
    let page = |status, bytes: &[u8]| whole(status, "text/html", with_client(bytes, site.hold(version.as_ref())));
    let outcome = async {
        let Some(mut file) = open_first(&path, &folders).await? else {
            return Ok(redirect(&(address(path.as_str()) + "/"), request));
        };
        if !is_page {
            return send(file, &path, request).await;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).await?;
        Ok(page(StatusCode::OK, &bytes))
    };
    if let Ok(response) = outcome.await {
        return response;
    }
    match site.successor(&path).await {
        Some(address) => redirect(&address, request),
        // With the client it shows why the first build failed, and gives way to the page once that is there.
        None if is_page => page(StatusCode::NOT_FOUND, MISSING_PAGE.as_bytes()),
        None => text(StatusCode::NOT_FOUND, "The output has no such file.\n"),
    }
}

async fn open_first(path: &ProjectPath, folders: &[PathBuf]) -> io::Result<Option<File>> {
    for folder in folders {
        if let Ok(found) = open(path, folder).await {
            return Ok(found);
        }
    }
    Err(ErrorKind::NotFound.into())
}

fn redirect(address: &str, request: &HttpRequest) -> Response {
    let mut response = text(StatusCode::TEMPORARY_REDIRECT, "");
    let location = request.uri().query().map_or_else(|| address.to_owned(), |query| format!("{address}?{query}"));
    response.headers_mut().extend(HeaderValue::try_from(location).ok().map(|location| (header::LOCATION, location)));
    response
}
