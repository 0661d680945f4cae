//! What all atlas formats share. Each format has a file of its own in the folder above, with its reader beside its writer.

pub(super) mod fields;
mod format;
pub(super) mod json_frame;
mod model;
pub(super) mod names;
pub mod read;
pub(crate) mod regions;
pub(crate) mod signature;
mod table;

pub use format::{AtlasFormat, Capabilities, Loader};
pub(super) use model::PHASERS_NAMES;
pub use model::{Atlas, Frame, Page, Pivot, Placement};
pub use table::AtlasFormats;
