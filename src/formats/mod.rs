//! File formats: text in, data out, and back, with no I/O. Errors carry a position and leave the file's
//! name to the caller.

mod atlas;
pub(crate) mod json;
pub mod json_hash;
pub(crate) mod names;
pub mod pct;
pub mod res;
pub mod sheet;
pub(crate) mod text;
pub(crate) mod url;
pub(crate) mod whole;

pub use atlas::{Atlas, Frame, Page};
