//! The Phaser Compact Texture atlas, version 1.0, as Phaser's own decoder reads it.
//!
//! The format has no escaping. The writer finds a safe form for every name that has one, and refuses the rest.

mod name;
mod read;
mod write;

pub use name::check_name;
pub use read::read;
pub use write::write;

pub(crate) use read::page_names;

use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use crate::Result;

/// The format `pct`.
pub(super) struct Pct;

impl AtlasFormat for Pct {
    fn extension(&self) -> &str {
        "pct"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        write(atlas)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { several_pages: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        check_name(frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "Phaser's compact text format: one descriptor for all pages.",
            engine: "Phaser",
            resource_type: "pct",
            has_blocks: true,
            has_runtime_settings: true,
            has_animation_file: true,
            ..Loader::PLAIN
        }
    }
}
