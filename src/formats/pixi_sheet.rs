//! Pixi's spritesheets: a JSON hash for each page, of which the first names the others.

use serde_json::json;

use super::atlas::Placement;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::json_hash::{self, JsonHash};
use crate::engines::gpu::GpuEngine;
use crate::{Diagnostic, Result};

/// The format `pixi`.
pub(super) struct PixiSheet;

impl AtlasFormat for PixiSheet {
    fn extension(&self) -> &str {
        "json"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let Placement { descriptors, index, is_listed, .. } = &atlas.placement;
        let others = match (index, is_listed) {
            // Only the first page names the others, because files in a cycle cannot be hashed.
            (0, _) => descriptors.iter().skip(1).map(|url| json!(url)).collect(),
            // When a manifest lists a later page, Pixi takes a cache key for each other page from `related_multi_packs`, and
            // throws without that field. So each key stands in a list of its own, which Pixi does not try to load.
            (_, true) => {
                (1..descriptors.len()).map(|other| json!([format!("{}:{other}", descriptors[*index])])).collect()
            }
            (_, false) => Vec::new(),
        };
        json_hash::write(&atlas.pages[0], others)
    }

    fn capabilities(&self) -> Capabilities {
        JsonHash.capabilities()
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        let error = || Diagnostic::error("Pixi cannot have a frame named \"__proto__\"").help("rename the image");
        if frame == "__proto__" { Err(error()) } else { Ok(()) }
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "Pixi's spritesheets: a descriptor for each page, of which the first loads the others.",
            engine: "Pixi",
            resource_type: "pixi",
            links_pages: true,
            reads_file_names: true,
            animates_by_default: true,
            gpu_engines: GpuEngine::PIXIS,
            ..Loader::PLAIN
        }
    }
}
