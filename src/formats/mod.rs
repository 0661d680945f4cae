//! File formats: text in, data out, and back, with no I/O. Errors carry a position and leave the file's
//! name to the caller.

pub mod animation;
mod atlas;
pub mod compressed;
pub(crate) mod cutouts;
pub(crate) mod json;
mod json_frame;
pub mod json_hash;
mod list;
pub mod multiatlas;
pub(crate) mod names;
pub mod pack;
pub mod pct;
pub mod res;
pub mod sheet;
pub mod source_map;
pub mod tpsheet;
pub(crate) mod truncation;
pub(crate) mod url;
pub mod variant;

pub use atlas::{Atlas, Frame, Page, Pivot};
