//! What Phaser's asset packs and Pixi's manifests share. Both are named sections of entries, and both are called packs here.

pub mod assets;
pub mod convert;
mod document;
mod entry;
pub mod init;
pub mod links;
mod mount;
pub(crate) mod pixi_sources;
pub mod references;
mod replace;
mod section;
mod writer;

pub use document::Pack;
pub use entry::Entry;
pub(crate) use entry::{URL_KEYS, implied_extensions};
pub use section::Section;
pub use writer::{PackRules, Writer};
