//! Who refers to whom. A file is renamed only when every reference to it can be rewritten, and a
//! rewrite changes the bytes of that reference alone.
//!
//! Commands get the graph from [`Context::references`](crate::Context::references) and move files with
//! [`Context::rename`](crate::Context::rename). A [`Reader`] teaches both a new file format.

mod ambiguous;
mod broken;
mod connect;
mod faults;
pub(crate) mod graph;
pub(crate) mod link;
mod loads;
mod order;
pub(crate) mod originals;
mod pin;
mod reach;
pub(crate) mod readers;
mod reencode;
pub(crate) mod resolve;
mod rewrite;
mod rules;
pub(crate) mod scan;
mod scripts;
pub(crate) mod site;
pub(crate) mod symbols;
pub(crate) mod uses;
mod verify;

pub use graph::{Reference, References};
pub use link::{Link, Reader, Syntax};
pub use order::Order;
pub use pin::Pin;
#[doc(hidden)]
pub use readers::script::tiles::{Argument, TileCode};
#[doc(hidden)]
pub use readers::script::top_level::TopLevel;
pub use reencode::Reliance;
#[doc(hidden)]
pub use scripts::{ScriptList, ScriptManifest};
pub use symbols::Use;
pub use uses::Uses;

pub(crate) use broken::BrokenReference;
pub(crate) use graph::Connections;
pub(crate) use link::Document;
pub(crate) use readers::inline_code;
pub(crate) use rewrite::Edited;
pub(crate) use rules::Rules;
pub(crate) use scan::{ParseCache, Scanner};
pub(crate) use site::{Site, within};
