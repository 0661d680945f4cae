//! Who refers to whom. A file is renamed only when every reference to it can be rewritten, and a
//! rewrite changes the bytes of that reference alone.
//!
//! Commands get the graph from [`Context::references`](crate::Context::references) and move files with
//! [`Context::rename`](crate::Context::rename). A [`Reader`] teaches both a new file format.

mod connect;
mod faults;
mod graph;
mod link;
mod order;
mod pin;
mod readers;
mod resolve;
mod rewrite;
mod scan;

pub use graph::{Reference, References};
pub use link::{Link, Reader, Syntax};
pub use order::Order;
pub use pin::Pin;

pub(crate) use link::Document;
pub(crate) use scan::{Recall, Scanner, Source};
