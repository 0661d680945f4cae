//! Requests, and responses that are held in memory.

use std::io::{self};

use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};

pub type HttpRequest = hyper::Request<Incoming>;

pub type Response = hyper::Response<http_body_util::combinators::BoxBody<Bytes, io::Error>>;

pub fn whole(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).map_err(|never| match never {}).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

pub fn text(status: StatusCode, words: &'static str) -> Response {
    whole(status, "text/plain; charset=utf-8", words)
}
