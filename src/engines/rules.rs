//! What the catalog asks of an engine. No code outside `engines/` knows which engine it works for.

use foldhash::HashMap;

use super::gpu::GpuEngine;
use super::pack::PackRules;
use crate::catalog::{Asset, Conventions};
use crate::formats::FileFormat;
use crate::{Context, Diagnostic, Result};

pub trait EngineRules: Sync {
    /// The atlas format that the engine loads with no help from us.
    fn atlas_format(&self) -> &'static str;

    /// The file name and the conventions of a manifest that `scan` makes.
    fn scanned_manifest(&self) -> (&'static str, Conventions) {
        ("assets.res.json", Conventions::NAMED_BY_PATH)
    }

    /// The resource type of a file that the engine loads as more than plain data.
    fn resource_type(&self, format: FileFormat) -> Option<&'static str> {
        common_type(format)
    }

    /// Whether a sheet makes the engine load the sheets in its `related_multi_packs`.
    fn loads_linked_sheets(&self) -> bool {
        false
    }

    /// The images among these assets that the engine's own tools need whole, each with the reason.
    fn whole_images(&self, _assets: &[&Asset]) -> HashMap<usize, String> {
        HashMap::default()
    }

    /// The versions of the engine that load GPU textures.
    fn gpu_engines(&self) -> &'static [GpuEngine] {
        &[]
    }

    /// Which of those versions the game has. It is an error if there is none, or if that is not certain.
    fn find_gpu_engine(&self, cx: &Context) -> Result<GpuEngine>;

    /// `None` for an engine that loads res manifests.
    fn pack(&self) -> Option<&dyn PackRules> {
        None
    }
}

/// The types that Egret's loader and ours have.
pub fn basic_type(format: FileFormat) -> Option<&'static str> {
    Some(match format {
        FileFormat::Image => "image",
        FileFormat::Sound => "sound",
        FileFormat::Font => "ttf",
        FileFormat::Pct => "pct",
        FileFormat::EgretSheet => "sheet",
        FileFormat::JsonAtlas | FileFormat::Aseprite => "atlas",
        _ => return None,
    })
}

/// The types that all other engines share.
pub fn common_type(format: FileFormat) -> Option<&'static str> {
    Some(match format {
        FileFormat::Video => "video",
        FileFormat::Multiatlas => "multiatlas",
        FileFormat::XmlFont | FileFormat::TextFont => "font",
        FileFormat::TiledMap => "tilemap",
        FileFormat::PhaserAnimations => "animation",
        FileFormat::SpineAtlas => "spineAtlas",
        FileFormat::SpineSkeleton => "spineJson",
        FileFormat::SpineBinary => "spineBinary",
        _ => return basic_type(format),
    })
}

/// A game with no engine, which loads its assets with our runtime.
pub struct NoEngine;

impl EngineRules for NoEngine {
    fn atlas_format(&self) -> &'static str {
        "pct"
    }

    fn find_gpu_engine(&self, _: &Context) -> Result<GpuEngine> {
        Err(Diagnostic::error("only Phaser and Pixi load GPU textures, and the config names neither")
            .help("set `engine` to \"phaser\" or \"pixi\", or choose another `encoding`"))
    }
}
